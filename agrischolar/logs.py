"""Where the package's log goes while a backtest or a day's advisories run, and long counts."""

import logging
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")
_QUIET_S, _LINE_EVERY_S = 2.0, 5.0


@contextmanager
def log_to(handler: logging.Handler) -> Iterator[None]:
    """Give `handler` the package's notes and warnings.

    The program's own handlers get them too only if it has asked for the level INFO.
    """
    logger = logging.getLogger("agrischolar")
    level, propagate = logger.level, logger.propagate
    if not logger.isEnabledFor(logging.INFO):
        logger.setLevel(logging.INFO)
        logger.propagate = False
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
        logger.propagate = propagate


def counting(items: Sequence[T], done: str, visible: bool) -> Iterator[T]:
    """The items, with a count on standard error once they have taken a while."""
    on_terminal = sys.stderr.isatty()
    due_s = time.monotonic() + _QUIET_S
    for count, item in enumerate(items, 1):
        yield item
        if visible and time.monotonic() >= due_s:
            more = count < len(items)
            end = "\r" if on_terminal and more else "\n"
            if more or on_terminal:
                print(f"{count:,}/{len(items):,} {done}", end=end, file=sys.stderr, flush=True)
            due_s = 0.0 if on_terminal else time.monotonic() + _LINE_EVERY_S
