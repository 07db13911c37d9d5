"""agrischolar sync"""


def sync() -> None:
    """Give the trackers the seasons that they lack."""
    raise NotImplementedError
