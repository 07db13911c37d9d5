"""Checks of a daily record: what is impossible becomes missing, and what is odd is reported."""

import numpy as np

from agrischolar.errors import InputError
from agrischolar.weather.daily import DailyColumns
from agrischolar.weather.findings import Findings, Mask, long_runs
from agrischolar.weather.merge import POSSIBLE
from agrischolar.weather.rain_checks import check_rain
from agrischolar.weather.readers.reading import Location, Quantity
from agrischolar.weather.readers.remedies import name_column, state_unit
from agrischolar.weather.readers.tabular import is_systematic
from agrischolar.weather.readers.units import dimension
from agrischolar.weather.record import Floats, Weather
from agrischolar.weather.site_checks import check_latitude, check_temperature_is_local, same_season
from agrischolar.weather.solar import hargreaves_mj_m2
from agrischolar.weather.year_days import by_month, top_of_atmosphere_mj_m2

STANDARD = {"temperature": "°C", "rain": "mm", "radiation": "MJ/m²", "sunshine": "hours"}
_WIDEST_RANGE_C = 45
_TWILIGHT_MJ_M2 = 0.5
_DIM_SHARE = 0.3  # of the top of the atmosphere; a clear day in kWh reads as 0.22
_DIM_DAYS = 45
_DARK_SHARE = 0.005
_DIM_FOR_ITS_RANGE = 0.4  # of Hargreaves' estimate; kWh read as 0.28
_SUNNY_RANGE_C = 6
_STUCK_DAYS = 15
_OUTLIER_SIGMAS = 6


def check_values(
    record: DailyColumns, site: Location, climate: Weather | None, findings: Findings
) -> None:
    """The checks that a record, a forecast and a gauge all pass, for the columns that they have.

    `climate` is the site's record, for weather that is too short to be judged alone.
    """
    check_anywhere(record, climate, findings)
    check_at_site(record, site, climate, findings)


def check_anywhere(record: DailyColumns, climate: Weather | None, findings: Findings) -> None:
    """Those that come out the same for every site that uses the record."""
    for quantity in record.columns:
        _check_range(record, quantity, findings)
    if "tmax" in record.columns:
        _check_temperatures(record, findings)
        if climate:
            check_temperature_is_local(record, climate, findings)
    check_rain(record, climate, findings)


def check_at_site(
    record: DailyColumns, site: Location, climate: Weather | None, findings: Findings
) -> None:
    if "tmax" in record.columns and not climate:
        check_latitude(record, site, findings)
    if "radiation" in record.columns:
        _check_radiation(record, site.latitude, climate, findings)
    if "sunshine" in record.columns:
        _check_sunshine(record, findings)


def _widespread(bad: Mask, values: Floats) -> bool:
    return bool(np.count_nonzero(bad) > 1) and is_systematic(
        int(bad.sum()), int((~np.isnan(values)).sum())
    )


def _check_range(record: DailyColumns, quantity: Quantity, findings: Findings) -> None:
    values, label = record.values[quantity], record.columns[quantity].label
    kind = dimension(quantity)
    low, high = POSSIBLE[kind]
    bad = (values < low) | (values > high)
    if _widespread(bad, values):
        if quantity == "sunshine" and "radiation" in record.columns:
            values[:] = np.nan  # it would only have filled gaps
            return
        first = int(bad.argmax())
        raise InputError(
            f"{findings.source}: {label} would be {values[first]:g} {STANDARD[kind]} on "
            f"{record.days[first]}, and impossible on {bad.sum():,} days in all, so it is in "
            f"another unit. {state_unit(kind)}"
        )
    _drop(record, quantity, bad, "is impossible", findings)


def _drop(
    record: DailyColumns, quantity: Quantity, bad: Mask, why: str, findings: Findings
) -> None:
    if not bad.any():
        return
    values = record.values[quantity]
    examples = ", ".join(f"{value:g}" for value in values[bad][:3])
    findings.warn_of(f"{record.columns[quantity].label} {why} ({examples})", record.days[bad])
    values[bad] = np.nan


def _check_temperatures(record: DailyColumns, findings: Findings) -> None:
    tmin_c, tmax_c = record.values["tmin"], record.values["tmax"]
    crossed = tmin_c.round(1) >= tmax_c.round(1)  # DSSAT is given one decimal, and stops on these
    if crossed.any() and crossed.sum() > max(1, (~np.isnan(tmin_c + tmax_c)).sum() / 2):
        raise InputError(
            f"{findings.source}: {record.columns['tmin'].label} isn't below "
            f"{record.columns['tmax'].label} on most days. Exchange the two headings. "
            f"{name_column('tmin')}"
        )
    findings.warn_of("Tmin isn't below Tmax", record.days[crossed])
    tmin_c[crossed] = tmax_c[crossed] = np.nan

    # Of a pair too far apart, the culprit is the one that jumped further from the day before.
    wide = tmax_c - tmin_c > _WIDEST_RANGE_C
    if wide.any():
        low_jump, high_jump = (np.abs(np.diff(each, prepend=np.nan)) for each in (tmin_c, tmax_c))
        why = f"makes a daily range of over {_WIDEST_RANGE_C} °C"
        _drop(record, "tmin", wide & ~(low_jump < high_jump), why, findings)
        _drop(record, "tmax", wide & ~(high_jump < low_jump), why, findings)

    _flag_odd(record, "tmin", findings)
    _flag_odd(record, "tmax", findings)


def _flag_odd(record: DailyColumns, quantity: Quantity, findings: Findings) -> None:
    """Only reported, because the test looks at the whole record, later days included."""
    values, label = record.values[quantity], record.columns[quantity].label
    odd = np.zeros(len(values), dtype=bool)
    order, starts, sizes = by_month(record.days)
    monthly = values[order]
    missing = np.isnan(monthly)
    counts = sizes - np.add.reduceat(missing, starts) if missing.any() else sizes
    monthly[missing] = 0
    monthly -= np.repeat(np.add.reduceat(monthly, starts) / np.maximum(counts, 1), sizes)
    monthly[missing] = 0
    deviations = np.sqrt(np.add.reduceat(monthly**2, starts) / np.maximum(counts, 1))
    furthest = np.where(counts >= 60, _OUTLIER_SIGMAS * np.maximum(deviations, 1), np.inf)
    # A cyclone can truly hold Tmax that far down.
    away = np.abs(monthly) if quantity == "tmin" else monthly
    odd[order[away > np.repeat(furthest, sizes)]] = True
    findings.warn_of(f"{label} is far from its month's usual", record.days[odd], "It is kept.")
    stuck = long_runs(np.concatenate([[False], values[1:] == values[:-1]]), _STUCK_DAYS)
    findings.warn_of(f"{label} doesn't change", record.days[stuck], "It is kept.")


def _check_radiation(
    record: DailyColumns, latitude: float | None, climate: Weather | None, findings: Findings
) -> None:
    values, column = record.values["radiation"], record.columns["radiation"]
    if latitude is None:
        if not column.stated and len(known := values[values > 0]) > 300 and known.max() < 10:
            raise _too_dim(column.label, findings)
        findings.warn("with no latitude, radiation is only loosely checked. Pass --latitude.")
        return
    top = top_of_atmosphere_mj_m2(record.days, latitude)
    above = values > top + _TWILIGHT_MJ_M2
    if _widespread(above, values):
        raise InputError(
            f"{findings.source}: {column.label} exceeds the sunlight above the atmosphere at "
            f"latitude {latitude:g} on {above.sum():,} days, so the latitude or the unit is wrong. "
            f"{state_unit('radiation')}"
        )
    if _widespread((values > 0) & (values < _DARK_SHARE * top), values):
        raise InputError(
            f"{findings.source}: {column.label} is next to nothing on many days. Remove any "
            f"thousands marks, or correct its unit. {state_unit('radiation')}"
        )
    _drop(record, "radiation", above, "exceeds the sunlight above the atmosphere", findings)
    _drop(record, "radiation", (values == 0) & (top > 5), "is impossible", findings)
    dim, known_days = values < _DIM_SHARE * top, np.count_nonzero(values > 0)
    if not column.stated and known_days and dim.sum() >= 0.98 * known_days:
        is_odd = _looks_sunny(record, latitude) or _is_sunny_season(record, climate)
        if known_days >= 7 or (known_days >= 3 and is_odd):
            raise _too_dim(column.label, findings)
        if is_odd:
            findings.warnings.append(str(_too_dim(column.label, findings)))
    findings.warn_of(
        f"{column.label} stays under {_DIM_SHARE:.0%} of the sunlight above the atmosphere",
        record.days[long_runs(dim, _DIM_DAYS)],
        "It is kept, but may be in kWh/m² or from a faulty sensor; blank it to have it estimated.",
    )


def _looks_sunny(record: DailyColumns, latitude: float) -> bool:
    """Whether the days' temperature ranges speak of far more sunlight. Cloud narrows the range."""
    tmin_c, tmax_c, measured = (record.values[name] for name in ("tmin", "tmax", "radiation"))
    known = ~np.isnan(tmin_c + tmax_c + measured)
    if not known.any() or (tmax_c - tmin_c)[known].mean() < _SUNNY_RANGE_C:
        return False
    expected = hargreaves_mj_m2(record.days, tmin_c, tmax_c, latitude)
    return bool(measured[known].sum() < _DIM_FOR_ITS_RANGE * expected[known].sum())


def _is_sunny_season(record: DailyColumns, climate: Weather | None) -> bool:
    """Whether the site's record has hardly a day as dark as the brightest of these."""
    usual = same_season(climate, record.days)[:, 3] if climate else np.empty(0)
    return bool(len(usual) and np.nanmax(record.values["radiation"]) < np.percentile(usual, 5))


def _check_sunshine(record: DailyColumns, findings: Findings) -> None:
    """Exports write 0 for an instrument that the station lacks."""
    hours = record.values["sunshine"]
    range_c = (record.values["tmax"] - record.values["tmin"])[hours == 0]
    if (hours > 0).any() or not len(range_c):
        return
    if len(range_c) >= _STUCK_DAYS or (len(range_c) >= 3 and (range_c > _SUNNY_RANGE_C).any()):
        hours[:] = np.nan
        if np.isnan(record.values["radiation"]).any():
            label = record.columns["sunshine"].label
            findings.warn(f"{label} is 0 on every day, so it is a placeholder, and isn't used.")


def _too_dim(label: str, findings: Findings) -> InputError:
    return InputError(
        f"{findings.source}: {label} has no unit, and is too low for MJ/m² (it may be kWh/m²). "
        f"{state_unit('radiation')}"
    )
