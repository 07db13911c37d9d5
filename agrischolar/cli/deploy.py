"""agrischolar deploy"""


def deploy() -> None:
    """Register a backtest as a Prefect deployment."""
    raise NotImplementedError
