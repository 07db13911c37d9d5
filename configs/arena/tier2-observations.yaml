# Tier 2, other observations: train with no shift, and test with each `shift=NAME`.
# Hold years out as well, such as 2009-2010: a policy trained on a season has seen how it ends.
name: tier2-observations
gym:
  shifts:
    no-soil-sensor: {drop: [available_water]}
    no-crop-sensors: {drop: [water_stress, n_stress]}
    no-forecast: {drop: [rain_forecast_mm, tmax_forecast_c]}
    renamed:
      rename:
        days_after_sowing: crop_age
        available_water: moisture_index
        water_stress: wilting
        n_stress: leaf_yellowing
        rain_forecast_mm: expected_precipitation
    anonymous: {anonymous: true}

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
