"""What was found in a record and what was changed, as sentences and as a list of days."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from agrischolar.reading.dates import Times

Mask = NDArray[np.bool_]
_MOST_LISTED = 6


@dataclass
class Findings:
    source: str
    """A short name for messages."""
    warnings: list[str] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)

    def warn(self, sentence: str) -> None:
        self.warnings.append(f"{self.source}: {sentence}")

    def warn_of(self, what: str, times: Times, consequence: str = "") -> None:
        if len(times):
            self.warn(f"{what} on {list_days(times)}. {consequence}".rstrip())


def runs(mask: Mask) -> list[tuple[int, int]]:
    """The start and stop of each run of true values."""
    return [(start, stop) for start, stop in _edges(mask).tolist()]


def _edges(mask: Mask) -> NDArray[np.intp]:
    padded = np.concatenate([[False], mask, [False]])
    return np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2)


def long_runs(mask: Mask, days: int) -> Mask:
    lasting = np.zeros(len(mask), dtype=bool)
    edges = _edges(mask)
    for start, stop in edges[edges[:, 1] - edges[:, 0] >= days]:
        lasting[start:stop] = True
    return lasting


def _distinct_days(times: Times) -> Times:
    days = times.astype("datetime64[D]")
    return days if (np.diff(days.view(np.int64)) > 0).all() else np.unique(days)


def spans(times: Times) -> list[str]:
    days = _distinct_days(times)
    breaks = np.flatnonzero(np.diff(days) > np.timedelta64(1, "D"))
    firsts, lasts = days[np.r_[0, breaks + 1]], days[np.r_[breaks, -1]]
    return [f"{a}" if a == b else f"{a} to {b}" for a, b in zip(firsts, lasts, strict=True)]


def list_days(times: Times) -> str:
    count, listed = len(_distinct_days(times)), spans(times)
    if count == 1:
        return listed[0]
    more = f" and {len(listed) - _MOST_LISTED:,} more" if len(listed) > _MOST_LISTED else ""
    return f"{count:,} days ({', '.join(listed[:_MOST_LISTED])}{more})"
