"""95 % intervals of mean differences, by resampling whole years."""

from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtr, stdtrit

from agrischolar.seeds import derive_seed
from agrischolar.weather.record import Floats

FEWEST_YEARS = 8
_RESAMPLES = 4000


def year_interval(differences: "pd.Series[float]") -> tuple[float, float]:
    """Of differences indexed by year, which may repeat. NaN under FEWEST_YEARS."""
    values = np.asarray(differences, np.float64)[:, None]
    low, high = year_intervals(differences.index, values)[:, 0]
    return float(low), float(high)


def year_intervals(years: ArrayLike, differences: Floats) -> Floats:
    """A row of lows and one of highs, for each column's mean.

    The rows of a year stay together, because neighbouring regions share a monsoon.
    """
    distinct, year_of, sizes = np.unique(np.asarray(years), return_inverse=True, return_counts=True)
    totals = np.zeros((len(distinct), differences.shape[1]))
    np.add.at(totals, year_of, differences)
    return ratio_intervals(totals, sizes)


def weighted_year_intervals(years: ArrayLike, differences: Floats, weights: Floats) -> Floats:
    """The same for weighted means. Years that bear little of the weight count as fewer."""
    distinct, year_of = np.unique(np.asarray(years), return_inverse=True)
    totals = np.zeros((len(distinct), differences.shape[1]))
    np.add.at(totals, year_of, differences * weights[:, None])
    sizes = np.bincount(year_of, weights)
    # Kish's effective sample size (Survey Sampling, 1965).
    return ratio_intervals(totals, sizes, round(sizes.sum() ** 2 / (sizes**2).sum()))


def ratio_intervals(totals: Floats, sizes: ArrayLike, effective_years: int | None = None) -> Floats:
    """Of each column's sum over the sum of `sizes`, given a row and a size for each year."""
    count = effective_years or len(totals)
    if count < FEWEST_YEARS:
        return np.full((2, totals.shape[1]), np.nan)
    drawn = _times_drawn(len(totals))
    means = np.sort(totals.T @ drawn / (np.asarray(sizes) @ drawn))
    # On few years the 2.5th and 97.5th percentiles miss the true mean about one time in ten, so
    # they move out to where a normal sample would give Student's interval.
    tail = ndtr(np.sqrt(count / (count - 1)) * stdtrit(count - 1, 0.025))
    rank = int(tail * _RESAMPLES)
    return means[:, [rank, -1 - rank]].T


@cache
def _times_drawn(count: int) -> Floats:
    """How often each year, a row, is in each resample."""
    generator = np.random.default_rng(derive_seed("bootstrap", count))
    return generator.multinomial(count, np.full(count, 1 / count), _RESAMPLES).T.astype(float)
