# Tier 1, one schema at other prices: train in `base`, and test in the other scenarios.
# Hold years out as well, such as 2009-2010: a policy trained on a season has seen how it ends.
name: tier1-price
variants: [pop, fast, foresight]
scenarios:
  - base
  - {name: dear-urea, prices: {urea_n_per_kg: +400%}}
  - {name: dear-water, prices: {water_per_mm: 50}}
  - {name: cheap-grain, prices: {grain_per_kg: -50%}}
gym:
  observations: # with the prices, or a policy couldn't answer them
    - days_after_sowing
    - days_since_flowering
    - available_water
    - water_stress
    - n_stress
    - rain_forecast_mm
    - n_applied_kg_ha
    - grain_price
    - n_price
    - water_price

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
