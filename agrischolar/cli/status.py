"""agrischolar status"""


def status() -> None:
    """Show how far a backtest has come."""
    raise NotImplementedError
