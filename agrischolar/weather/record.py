"""A run of daily weather."""

import hashlib
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
VARIABLES = ("tmin_c", "tmax_c", "rain_mm", "radiation_mj_m2")
DAY = timedelta(days=1)


@dataclass(frozen=True, eq=False)
class Weather:
    """Consecutive days from `start`. NaN marks a missing value, which no simulator is given."""

    start: date
    values: Floats
    """A row for each day and a column for each of VARIABLES."""

    def __post_init__(self) -> None:
        # A copy, because a numpy view would keep the rest of the record, future included.
        values = np.array(self.values, dtype=np.float64).reshape(-1, len(VARIABLES))
        values.flags.writeable = False
        object.__setattr__(self, "values", values)

    def __len__(self) -> int:
        return len(self.values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Weather) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.start.isoformat().encode() + self.values.tobytes()).hexdigest()

    @property
    def end(self) -> date:
        """The last day."""
        return self.start + (len(self) - 1) * DAY

    @property
    def dates(self) -> NDArray[np.datetime64]:
        return np.datetime64(self.start, "D") + np.arange(len(self))

    @property
    def tmin_c(self) -> Floats:
        return self.values[:, 0]

    @property
    def tmax_c(self) -> Floats:
        return self.values[:, 1]

    @property
    def rain_mm(self) -> Floats:
        return self.values[:, 2]

    @property
    def radiation_mj_m2(self) -> Floats:
        return self.values[:, 3]

    def between(self, first: date, last: date) -> "Weather":
        """The days from `first` to `last` inclusive, which must lie within the record."""
        return Weather(first, self.values[self.rows(first, last)])

    def rows(self, first: date, last: date) -> slice:
        """Where those days lie in `values`, for a caller that needs no copy."""
        start, stop = (first - self.start).days, (last - self.start).days + 1
        if start < 0 or stop > len(self.values):
            raise ValueError(f"{first} to {last} is outside {self.start} to {self.end}")
        return slice(start, stop)

    def before(self, day: date) -> "Weather":
        return Weather(self.start, self.values[: max((day - self.start).days, 0)])

    def overlaid(self, days: "Weather") -> "Weather":
        """With `days` in place of its own. They may start after its end, which leaves a gap."""
        offset = (days.start - self.start).days
        values = np.full((max(len(self), offset + len(days)), len(VARIABLES)), np.nan)
        values[: len(self)] = self.values
        values[offset : offset + len(days)] = days.values
        return Weather(self.start, values)

    def first_missing(self, first: date, last: date) -> date | None:
        """The first day in that span that is outside the record or lacks a value."""
        offset = (first - self.start).days
        if not 0 <= offset < len(self.values):
            return first
        gap = self._gaps[bisect_left(self._gaps, offset)]
        return self.start + gap * DAY if gap <= (last - self.start).days else None

    @cached_property
    def _gaps(self) -> list[int]:
        """The rows that lack a value, and the one after the last."""
        rows = np.flatnonzero(np.isnan(self.values)) // len(VARIABLES)
        return [*dict.fromkeys(rows.tolist()), len(self)]


def join(parts: Sequence[Weather]) -> Weather:
    """One record from parts that follow each other with no day lost or doubled."""
    expected = parts[0].start
    for part in parts:
        if part.start != expected:
            raise ValueError(f"a part starts on {part.start}, not {expected}")
        expected = part.end + DAY
    return Weather(parts[0].start, np.concatenate([part.values for part in parts]))


def shift_years(day: date, years: int) -> date:
    """The same calendar date in another year; 29 February becomes 1 March where there is none."""
    try:
        return day.replace(year=day.year + years)
    except ValueError:
        return date(day.year + years, 3, 1)
