# The demo: three seasons. So that it ends in minutes, `guideline` has about a quarter of the
# paper's trials, and `tuned` and `foresight` search far less than they do by default.
name: demo
engine: dssat
seed: 42
oni: none
variants:
  - pop
  - guideline
  - fast
  - zero
  - threshold
  - {name: tuned, budget: 60}
  - {name: foresight, budget: 100}
search: {trials: 8, trials_per_week_left: 1}

regions:
  - name: hyderabad-irrigated
    latitude: 17.51
    longitude: 78.27
    elevation_m: 540
    years: 2008-2010
    water: irrigated
    weather: hyderabad.csv
    soil: alfisol
    crop: maize
