# Tier 2, other actions: train with no shift, and test with each `shift=NAME`.
# Hold years out as well, such as 2009-2010: a policy trained on a season has seen how it ends.
name: tier2-actions
gym:
  shifts:
    urea-only: {actions: {irrigation_mm: calendar}}
    water-only: {actions: {urea_n_kg_ha: calendar}}
    coarse: {actions: {urea_n_kg_ha: [0, 60], irrigation_mm: [0, 60]}}
    fine: {actions: {urea_n_kg_ha: [0, 20, 40, 60, 80, 100], irrigation_mm: [0, 15, 30, 45, 60]}}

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
