"""agrischolar compare"""


def compare() -> None:
    """Set backtests side by side."""
    raise NotImplementedError
