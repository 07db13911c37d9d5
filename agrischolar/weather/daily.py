"""From series at any time step to local days."""

import math
from dataclasses import dataclass, replace

import numpy as np

from agrischolar.errors import InputError
from agrischolar.reading.dates import DAY_S, Times
from agrischolar.weather.findings import Findings
from agrischolar.weather.merge import POSSIBLE, Series
from agrischolar.weather.readers.reading import Quantity
from agrischolar.weather.readers.remedies import name_column
from agrischolar.weather.readers.units import dimension
from agrischolar.weather.record import Floats
from agrischolar.weather.solar import daylight_h

_HOUR_S = 3600
_COARSEST_TEMPERATURE_S = 3 * _HOUR_S
_PACKING_NOISE = 0.02  # mm or MJ/m²
_ERA5_LAND_GRID_DEG = 0.1


@dataclass(frozen=True, eq=False)
class DailySeries:
    label: str
    days: Times
    values: Floats
    stated: bool


@dataclass(frozen=True, eq=False)
class DailyColumns:
    """Consecutive days. The checks and repairs change `values` in place."""

    days: Times
    values: dict[Quantity, Floats]
    columns: dict[Quantity, DailySeries]
    """What the values were read from; a quantity that the source lacks is absent."""


def to_days(
    merged: list[Series], utc_offset_h: float | None, latitude: float | None, findings: Findings
) -> dict[Quantity, DailySeries]:
    """Where a quantity comes both daily and hourly, the hours fill in for missing days."""
    found: dict[Quantity, DailySeries] = {}
    # Coarse steps first, and a day's extremes before those of its readings.
    for series in sorted(merged, key=lambda each: (each.quantity == "temperature", -each.step_s)):
        if series.quantity == "temperature" and series.step_s >= DAY_S:
            continue  # a daily mean
        if series.era5_grid_deg is not None:
            series = _per_step(series, findings.source)
        is_reading = series.quantity == "temperature"  # which gives the day's two extremes
        for quantity in ("tmin", "tmax") if is_reading else (series.quantity,):
            daily = _aggregate(series, quantity, utc_offset_h, latitude, findings.source)
            found[quantity] = _filled(found[quantity], daily) if quantity in found else daily
    if utc_offset_h is None and any(each.utc and each.step_s < DAY_S for each in merged):
        findings.warn(
            "its hours are in UTC and it gives no longitude, so its days are UTC days. Pass "
            "--longitude or --utc-offset-h."
        )
    return found


def _filled(first: DailySeries, second: DailySeries) -> DailySeries:
    days = np.union1d(first.days, second.days)
    values = np.full(len(days), np.nan)
    for each in (second, first):
        known = ~np.isnan(each.values)
        values[np.searchsorted(days, each.days[known])] = each.values[known]
    return replace(first, days=days, values=values, stated=first.stated and second.stated)


def _per_step(series: Series, source: str) -> Series:
    """ERA5's values cover the hour before their time; ERA5-Land's sums run on from 00 UTC.

    Files don't name their product, and either can be regridded, so the values decide: a running
    total never falls within its day. The times returned are the middles of the steps.
    """
    step = np.timedelta64(series.step_s, "s")
    values, since_midnight = series.values, series.times - series.times.astype("datetime64[D]")
    follows = np.r_[False, np.diff(series.times) == step]
    rises = np.r_[np.nan, np.diff(values)]
    restarts = (since_midnight - step).astype(np.int64) % DAY_S == 0
    is_sum = series.quantity in ("rain", "radiation")
    if series.step_s == DAY_S:
        on_land_grid = math.isclose(series.era5_grid_deg or 0, _ERA5_LAND_GRID_DEG, abs_tol=0.005)
        running = is_sum and on_land_grid and bool(restarts.all())
    else:
        falls = int((follows & ~restarts & (rises < -_PACKING_NOISE)).sum())
        # In hourly amounts a wet spell ends within its day far more often than at 00 UTC.
        resets = int((follows & restarts & (rises < -_PACKING_NOISE)).sum())
        running = is_sum and bool(restarts.any()) and falls <= resets / 50
    if running:
        values = np.where(restarts, values, np.where(follows, rises, np.nan))
    elif series.step_s != _HOUR_S:
        remedy = f", or if they are daily sums set `units: {{{series.quantity}: UNIT/day}}`"
        raise InputError(
            f"{source}: {series.label} comes every {series.step_s / _HOUR_S:g} hours, but each of "
            "ERA5's values covers only one, and ERA5-Land's need 00:00. Download all 24 hours"
            f"{remedy if is_sum and series.step_s == DAY_S else ''}."
        )
    return replace(series, times=series.times - step // 2, values=values)


def _is_running_total(series: Series) -> bool:
    """Amounts fall after about every other wet step; a counter only when it is reset."""
    before, after = series.values[:-1], series.values[1:]
    wet = (before > 5 * _PACKING_NOISE) & (after >= -_PACKING_NOISE)
    falls = wet & (after < before - _PACKING_NOISE)
    if wet.sum() < 24 or np.ptp(before[wet]) == 0:
        return False
    _, counts = np.unique(series.times[1:][falls].astype(np.int64) % DAY_S, return_counts=True)
    # Two times of day, because clocks change in summer.
    on_the_clock = falls.sum() >= 3 and np.sort(counts)[-2:].sum() >= 0.95 * falls.sum()
    return bool(falls.sum() <= wet.sum() / (3 if on_the_clock else 20))


def _aggregate(
    series: Series, quantity: Quantity, offset_h: float | None, latitude: float | None, source: str
) -> DailySeries:
    """A day that lacks any step is missing, because its sum or extreme would be too small."""
    times, values = series.times, series.values
    if series.step_s >= DAY_S:
        seconds = times.astype("datetime64[s]", copy=False).view(np.int64)
        days = (seconds // DAY_S).view("datetime64[D]")  # as astype does, but faster
        return DailySeries(series.label, days, values, series.stated)
    coarse = series.quantity == "temperature" and series.step_s > _COARSEST_TEMPERATURE_S
    if coarse or DAY_S % series.step_s:
        raise InputError(
            f"{source}: {series.label} comes every {series.step_s / _HOUR_S:.3g} hours, which "
            "gives no day's extremes or sum. Use hourly values, or daily Tmin, Tmax and rain."
        )
    if quantity == "rain" and _is_running_total(series):
        raise InputError(
            f"{source}: {series.label} seldom falls from one row to the next, so it is a running "
            "or daily total, and adding it up would count rain many times. Give each row's own "
            f"amount, or one row a day. {name_column('rain')}"
        )
    if series.utc:
        times = times + np.timedelta64(round(_HOUR_S * (offset_h or 0)), "s")
    if quantity in ("rain", "radiation"):
        values = np.where((values < 0) & (values >= -_PACKING_NOISE), 0, values)
    low, high = POSSIBLE[dimension(quantity)]
    wild = (values < low) | (values > high)
    days, starts, counts = np.unique(
        times.astype("datetime64[D]"), return_index=True, return_counts=True
    )
    reduce = {"tmin": np.minimum, "tmax": np.maximum}.get(quantity, np.add)
    daily = reduce.reduceat(values, starts).round(3)
    # An impossible hour stands for its day, so that it isn't hidden in a sum but reported.
    daily[np.searchsorted(starts, np.flatnonzero(wild), side="right") - 1] = values[wild]
    daily[counts != DAY_S // series.step_s] = np.nan
    if quantity == "radiation" and latitude is not None:
        for day in np.flatnonzero(np.isnan(daily)):
            steps = slice(starts[day], starts[day] + counts[day])
            daily[day] = _daylight_sum(times[steps], values[steps], series.step_s, latitude)
    return DailySeries(series.label, days, daily, series.stated)


def _daylight_sum(times: Times, values: Floats, step_s: int, latitude: float) -> float:
    """A day's radiation if only the night is blank, as many stations leave it; else NaN."""
    known = ~np.isnan(values)
    if not known.any():
        return math.nan
    day = times[:1].astype("datetime64[D]")
    first_s, last_s = (times[known] - day).astype(np.int64)[[0, -1]]
    unbroken = last_s - first_s == (known.sum() - 1) * step_s
    both_nights = first_s >= step_s and last_s + step_s < DAY_S
    beyond_daylight_h = known.sum() * step_s / _HOUR_S - daylight_h(day, latitude)[0]
    if unbroken and both_nights and -1.5 <= beyond_daylight_h <= 3:
        return float(values[known].sum().round(3))
    return math.nan
