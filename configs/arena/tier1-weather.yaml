# Tier 1, one schema in another world: train in `regular`, and test in the other scenarios.
# Hold years out as well, such as 2009-2010: a policy trained on a season has seen how it ends.
name: tier1-weather
variants: [pop, fast, foresight]
scenarios:
  - {name: regular, weather: regular}
  - {name: perturbed, weather: perturbed}
  - {name: generated, weather: generated}
  - {name: warmer, weather: {shift: {temperature_c: 2}}}
  - {name: drier, weather: {shift: {rain: -30%}}}
  - {name: wetter, weather: {shift: {rain: +30%}}}
  - {name: heat, weather: heat}
  - {name: drought, weather: drought}
  - {name: flood, weather: flood}
  - {name: extreme, weather: extreme}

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
