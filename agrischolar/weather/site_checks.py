"""Whether weather can be that of the site which it is used for."""

import math
from collections.abc import Sequence

import numpy as np

from agrischolar.errors import InputError
from agrischolar.reading.dates import Times
from agrischolar.weather.daily import DailyColumns
from agrischolar.weather.findings import Findings
from agrischolar.weather.readers.reading import Location
from agrischolar.weather.readers.remedies import state_unit
from agrischolar.weather.record import Floats, Weather
from agrischolar.weather.solar import day_of_year
from agrischolar.weather.year_days import month_indices

_APART_KM = 50
_APART_M = 500
_SEASON_WITHIN_DAYS = 15
_FEWEST_DAYS = 90
_BEYOND_THE_RECORD_C = 5
_AROUND_THE_SOLSTICES = [np.isin(np.arange(1, 13), of) for of in ((5, 6, 7, 8), (11, 12, 1, 2))]


def same_season(climate: Weather, days: Times) -> Floats:
    """The record's complete rows for that time of any year; none if they are too few to judge."""
    near = day_of_year(days)[:, None] + np.arange(-_SEASON_WITHIN_DAYS, _SEASON_WITHIN_DAYS + 1)
    rows = climate.values[np.isin(day_of_year(climate.dates) % 365, near % 365)]
    rows = rows[~np.isnan(rows).any(axis=1)]
    return np.asarray(rows if len(rows) >= _FEWEST_DAYS else rows[:0])


def check_temperature_is_local(record: DailyColumns, climate: Weather, findings: Findings) -> None:
    usual_c = same_season(climate, record.days)[:, 1]
    tmax_c, column = record.values["tmax"], record.columns["tmax"]
    if not len(usual_c) or np.isnan(tmax_c).all():
        return
    mean_c = np.nanmean(tmax_c)
    if usual_c.min() - _BEYOND_THE_RECORD_C <= mean_c <= usual_c.max() + _BEYOND_THE_RECORD_C:
        return
    odd = (
        f"averages {mean_c:.0f} °C, where the site's record has {usual_c.min():.0f} to "
        f"{usual_c.max():.0f} at that time of year"
    )
    if not column.stated:
        raise InputError(
            f"{findings.source}: {column.label} has no unit, and {odd}, so it may be in another "
            f"unit, or for another place. {state_unit('temperature')}"
        )
    findings.warn(f"{column.label} {odd}. It is kept, but may be for another place or date.")


def check_latitude(record: DailyColumns, site: Location, findings: Findings) -> None:
    """Only reported, because the test looks at the whole record, later days included."""
    if site.latitude is not None and (misfit := _misfit(record, site.latitude)):
        findings.warn(
            f"its weather doesn't fit latitude {site.latitude:g}: {misfit}. Check that latitude "
            "and longitude aren't swapped, that south is negative, and the temperature's unit."
        )


def _misfit(record: DailyColumns, latitude: float) -> str | None:
    """The limits are this project's. They lie some degrees beyond the most extreme climates, such
    as Yakutia's summers and winters and the Pacific coast's even year, to leave room for warming.
    """
    mean_c = (record.values["tmin"] + record.values["tmax"]) / 2
    known, poleward = ~np.isnan(mean_c), abs(latitude)
    if not known.any():
        return None
    if (high_c := record.values["tmax"][known].mean()) > 50 - 0.75 * (poleward - 45):
        return f"its days reach {high_c:.0f} °C on average"
    month = month_indices(record.days)
    june, december = (mean_c[known & season[month]] for season in _AROUND_THE_SOLSTICES)
    summer_c, winter_c = (june, december) if latitude >= 0 else (december, june)
    if len(winter_c) >= 30 and winter_c.mean() > 35 - 0.7 * (poleward - 25):
        return f"its winter averages {winter_c.mean():.0f} °C"
    if min(len(summer_c), len(winter_c)) < _FEWEST_DAYS:
        return None
    warmer_c = summer_c.mean() - winter_c.mean()
    least_c = 1.5 if poleward >= 30 else -3 if poleward >= 10 else -6 - poleward
    if least_c <= warmer_c <= 6 + 0.85 * poleward:
        return None
    than = "warmer" if warmer_c > 0 else "colder"
    return f"its summer is {abs(warmer_c):.0f} °C {than} than its winter"


def check_location(site: Location, stated: Sequence[Location], findings: Findings) -> None:
    """Compare what the files say of their site with the site that they are used for."""
    for own in dict.fromkeys(stated):
        if own.latitude is None or site.latitude is None:
            continue
        km, own_m, site_m = _distance_km(own, site), own.elevation_m, site.elevation_m
        if km > _APART_KM:
            findings.warn(
                f"it gives its site as {_written(own)}, which is {km:,.0f} km from "
                f"{_written(site)}. Check both, and their signs: south and west are negative."
            )
        # A region's elevation defaults to 0, and so do many files'.
        elif own_m and not -450 <= own_m <= 9000:
            findings.warn(f"its elevation of {own_m:g} m is impossible, and isn't used.")
        elif own_m and site_m and abs(own_m - site_m) > _APART_M:
            findings.warn(
                f"it gives its elevation as {own_m:g} m, not {site_m:g} m, so its temperatures "
                "may not be the site's."
            )


def _distance_km(a: Location, b: Location) -> float:
    """On a great circle; along the meridian if a longitude is unknown."""
    north_a, north_b = math.radians(a.latitude or 0), math.radians(b.latitude or 0)
    unknown = a.longitude is None or b.longitude is None
    east = 0 if unknown else math.radians((a.longitude or 0) - (b.longitude or 0))
    cosine = math.sin(north_a) * math.sin(north_b)
    cosine += math.cos(north_a) * math.cos(north_b) * math.cos(east)
    return 6371 * math.acos(max(-1, min(cosine, 1)))


def _written(place: Location) -> str:
    if place.longitude is None:
        return f"latitude {place.latitude:g}"
    return f"{place.latitude:g}, {place.longitude:g}"
