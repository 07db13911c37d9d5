"""The sowing date, and the climate before it."""

from datetime import date
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agrischolar.config.sowing import Sowing
from agrischolar.errors import InputError
from agrischolar.farm.field import Climate
from agrischolar.weather.record import DAY, Floats, Weather


def sowing_date(weather: Weather, rule: Sowing, year: int) -> date:
    """The window's first day that meets the rule, else its last day. No later day is read."""
    first, last = rule.window(year)
    # Only days inside the window count, so a record that starts with it is enough.
    day = first + max(rule.rain_days - 1, rule.temperature_days * rule.by_temperature) * DAY
    while day < last:
        if _rain_suits(weather, rule, day) and _temperature_suits(weather, rule, day):
            return day
        day += DAY
    return last


def _rain_suits(weather: Weather, rule: Sowing, day: date) -> bool:
    spell = weather.rows(day - (rule.rain_days - 1) * DAY, day)
    rain_mm = round(float(weather.rain_mm[spell].sum()), 6)
    return rule.rain_mm <= rain_mm < (rule.rain_below_mm or np.inf)


def _temperature_suits(weather: Weather, rule: Sowing, day: date) -> bool:
    """Some days' mean of the air stands for the seedbed's, which few stations measure."""
    if not rule.by_temperature:
        return True
    spell = weather.between(day - rule.temperature_days * DAY, day - DAY)
    mean_c = round(float((spell.tmin_c + spell.tmax_c).mean()) / 2, 6)
    warm_enough = rule.warmer_than_c is None or mean_c > rule.warmer_than_c
    return warm_enough and (rule.cooler_than_c is None or mean_c < rule.cooler_than_c)


def climate_before(weather: Weather, day: date) -> Climate:
    """From the twelve monthly means of all days before `day`."""
    days, sums_c = _monthly_totals(weather, max((day - weather.start).days, 0))
    if days.min() < 20:
        raise InputError(
            f"The weather must cover every month of the year before {day}, because the "
            f"simulator's soil temperature needs the site's climate; it starts on {weather.start}. "
            "Add earlier weather, which the analog years need too."
        )
    return _climate(days, sums_c)


def climate_on_record(weather: Weather) -> Climate:
    """From whatever months it has, since a trial often comes with only its own season's."""
    return _climate(*_monthly_totals(weather, len(weather)))


def _climate(days: Floats, sums_c: Floats) -> Climate:
    monthly_c = sums_c[days > 0] / days[days > 0]
    return Climate(round(float(monthly_c.mean()), 1), round(float(np.ptp(monthly_c)), 1))


def _monthly_totals(weather: Weather, first_days: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """By month, the days with both temperatures, and the sum of their means."""
    months, known, mean_c = (column[:first_days] for column in _daily_means(weather))
    return np.bincount(months, known, minlength=12), np.bincount(months, mean_c, minlength=12)


@lru_cache(maxsize=2)  # a region's years are built one after another
def _daily_means(weather: Weather) -> tuple[NDArray[Any], ...]:
    months = weather.dates.astype("datetime64[M]").astype(np.int64) % 12
    mean_c = (weather.tmin_c + weather.tmax_c) / 2
    return months, 1.0 * ~np.isnan(mean_c), np.nan_to_num(mean_c)
