"""agrischolar report"""


def report() -> None:
    """Write a backtest's report again."""
    raise NotImplementedError
