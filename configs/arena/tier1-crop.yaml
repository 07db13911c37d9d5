# Tier 1, one schema on another crop: train on the region `maize`, and test on the others.
# Hold years out as well, such as 2009-2010: a policy trained on a season has seen how it ends.
name: tier1-crop
variants: [pop, fast, foresight]

regions:
  - &site
    name: maize
    latitude: 17.51
    longitude: 78.27
    elevation_m: 540
    years: 2005-2010
    water: irrigated
    weather: ../hyderabad.csv
    soil: alfisol
    crop: maize
  - {<<: *site, name: sorghum, crop: sorghum}
  - {<<: *site, name: pearl-millet, crop: pearl_millet}
  - {<<: *site, name: wheat, crop: wheat, years: 2006-2009} # it ripens in the next year
