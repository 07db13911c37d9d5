# Add these lines to an experiment file to use the services of compose.yaml.
tracking:
  prefect_url: http://prefect:4200/api
  mlflow_url: http://mlflow:5000
  optuna_url: postgresql://agrischolar@postgres/optuna
