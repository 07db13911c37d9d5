# Tier 2, other objectives: train with no shift, and test with each `shift=NAME`.
# Hold years out as well, such as 2009-2010: a policy trained on a season has seen how it ends.
name: tier2-objective
gym:
  objective: profit
  shifts:
    yield: {objective: yield}
    water: {objective: water}
    nitrogen: {objective: nitrogen}

regions:
  - name: hyderabad
    latitude: 17.51
    longitude: 78.27
    elevation_m: 540
    years: 2005-2010
    water: irrigated
    weather: ../hyderabad.csv
    soil: alfisol
    crop: maize
