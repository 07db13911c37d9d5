"""The month and the day of the year of consecutive days. Regions mostly share their days."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from agrischolar.reading.dates import Times
from agrischolar.weather.record import Floats
from agrischolar.weather.solar import day_of_year, extraterrestrial_mj_m2

_Indices = NDArray[np.int64]
_LEAP_YEAR = np.datetime64("2020-01-01") + np.arange(366)


def month_indices(days: Times) -> _Indices:
    """0 for January."""
    return _calendar(days[0], len(days))[0]


def by_month(days: Times) -> tuple[_Indices, _Indices, _Indices]:
    """The order that puts all the Januaries first, and each month's start and size in it."""
    return _by_month(days[0], len(days))


@lru_cache(maxsize=16)
def _by_month(first: np.datetime64, count: int) -> tuple[_Indices, _Indices, _Indices]:
    month = _calendar(first, count)[0]
    order = np.argsort(month, kind="stable")
    _, starts, sizes = np.unique(month[order], return_index=True, return_counts=True)
    return order, starts, sizes


def top_of_atmosphere_mj_m2(days: Times, latitude: float) -> Floats:
    return extraterrestrial_mj_m2(_LEAP_YEAR, latitude)[_calendar(days[0], len(days))[1]]


@lru_cache(maxsize=16)
def _calendar(first: np.datetime64, count: int) -> tuple[_Indices, _Indices]:
    days = first + np.arange(count)
    return days.astype("datetime64[M]").astype(np.int64) % 12, day_of_year(days) - 1
