"""agrischolar ui"""


def ui() -> None:
    """Browse a backtest in MLflow, optuna-dashboard and Prefect."""
    raise NotImplementedError
