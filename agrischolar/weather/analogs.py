"""The earlier years that most resemble this one so far (Agri-SCHOLAR, eq. 25-27)."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

import numpy as np

from agrischolar.config.weather import AnalogSettings
from agrischolar.errors import SeasonError
from agrischolar.weather.oni import Oni
from agrischolar.weather.record import DAY, Weather, join, shift_years

Features = list[tuple[float, float]]
"""Pairs of weight and value."""


@dataclass(frozen=True)
class SeasonDates:
    window_start: date
    """Its year names the season."""
    sowing: date
    horizon: date
    """The last day that a simulator may need."""


def features_start(dates: SeasonDates, settings: AnalogSettings) -> date:
    """The first day that any week's features read."""
    if settings.features == "three":
        return dates.sowing - 7 * settings.three_lookback_weeks * DAY
    return _month_start(dates.window_start, -len(settings.preseason.monthly_rain))


def analog_pool(
    observed: Weather, oni: Oni | None, dates: SeasonDates, settings: AnalogSettings
) -> list[int]:
    """The years whose whole season was on record before this one's sowing."""
    return list(whole_years(observed, oni, dates, settings))


def whole_years(
    observed: Weather, oni: Oni | None, dates: SeasonDates, settings: AnalogSettings
) -> Iterator[int]:
    """The pool, oldest first, for a caller that needs only a few."""
    this_year, start = dates.window_start.year, features_start(dates, settings)
    for year in range(max(observed.start.year, settings.first_year or 0), this_year):
        first, last = (shift_years(day, year - this_year) for day in (start, dates.horizon))
        # One day more, which a tail needs when only this season has a 29 February.
        if last + DAY >= dates.sowing or observed.first_missing(first, last + DAY) is not None:
            continue
        sowing = shift_years(dates.sowing, year - this_year)
        last_week = sowing + ((last - sowing).days - 1) // 7 * 7 * DAY
        if oni is None or oni.known_throughout(sowing, last_week):
            yield year


def rank_analogs(
    observed: Weather, oni: Oni | None, dates: SeasonDates, today: date, settings: AnalogSettings
) -> list[int]:
    """The pool, nearest first; the later year wins a tie. `observed` ends before `today`."""
    pool = analog_pool(observed, oni, dates, settings)
    if len(pool) < settings.min_years:
        raise SeasonError(f"Only {len(pool)} complete earlier years can serve as analogs.")
    shifts = [0, *(year - dates.window_start.year for year in pool)]
    table = np.array([_features(observed, oni, dates, today, by, settings) for by in shifts])
    weights, now, then = table[0, :, 0], table[0, :, 1], table[1:, :, 1]
    spread = then.std(axis=0)
    # A feature on which all earlier years agree can't tell them apart.
    gaps = np.divide(then - now, spread, out=np.zeros_like(then), where=spread > 1e-9)
    distances = np.sqrt((gaps**2 * weights / weights.sum()).sum(axis=1)).round(9)
    return sorted(pool, key=lambda year: (distances[pool.index(year)], -year))


def splice(
    observed: Weather, forecast: Weather, analog_year: int, start: date, dates: SeasonDates
) -> Weather:
    """Observed days from `start`, the forecast, then the analog to the horizon (eq. 17).

    The tail joins on the same calendar date and then runs day by day, so a 29 February in only
    one of the two years shifts it by a day instead of dropping or repeating one.
    """
    parts = [observed.between(start, observed.end), forecast]
    tail_days = (dates.horizon - forecast.end).days
    if tail_days > 0:
        first = shift_years(forecast.end + DAY, analog_year - dates.window_start.year)
        tail = observed.between(first, first + (tail_days - 1) * DAY)
        parts.append(Weather(forecast.end + DAY, tail.values))
    return join(parts)


def _features(
    observed: Weather,
    oni: Oni | None,
    dates: SeasonDates,
    today: date,
    years: int,
    settings: AnalogSettings,
) -> Features:
    def span(first: date, end: date) -> Weather:
        return observed.between(shift_years(first, years), shift_years(end, years) - DAY)

    if settings.features == "three":
        three, recent = settings.three, span(today - 7 * settings.three_lookback_weeks * DAY, today)
        oni_weight = three.oni
        features = [(three.rain, recent.rain_mm.sum()), (three.tmax, recent.tmax_c.mean())]
    elif today == dates.sowing:
        before = settings.preseason
        edges = [_month_start(dates.window_start, n) for n in range(-len(before.monthly_rain), 1)]
        oni_weight = before.oni
        features = [
            (weight, span(edges[index], edges[index + 1]).rain_mm.sum())
            for index, weight in enumerate(before.monthly_rain)
        ]
        features.append((before.tmax, span(edges[0], edges[-1]).tmax_c.mean()))
    else:
        during, so_far = settings.in_season, span(dates.sowing, today)
        wet_days = np.flatnonzero(so_far.rain_mm >= settings.wet_day_mm)
        oni_weight = during.oni
        features = [
            (during.rain, so_far.rain_mm.sum()),
            (during.wet_days, len(wet_days)),
            (during.dry_spell, np.diff([-1, *wet_days, len(so_far)]).max() - 1),
            (during.tmax, so_far.tmax_c.mean()),
        ]
    if oni is not None:
        day = shift_years(today, years)
        anomaly_c = oni.known_on(day)
        if anomaly_c is None:
            raise SeasonError(f"The ONI table lacks the value published by {day}.")
        features.append((oni_weight, anomaly_c))
    return features


def _month_start(day: date, months_later: int) -> date:
    year, month = divmod(12 * day.year + day.month - 1 + months_later, 12)
    return date(year, month + 1, 1)
