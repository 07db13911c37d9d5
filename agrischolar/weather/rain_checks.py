"""Whether a column holds each day's own rain, in the unit that it is taken to be in."""

import numpy as np

from agrischolar.errors import InputError
from agrischolar.weather.daily import DailyColumns
from agrischolar.weather.findings import Findings, long_runs, runs
from agrischolar.weather.readers.remedies import state_unit
from agrischolar.weather.record import Floats, Weather
from agrischolar.weather.site_checks import same_season

_WETTEST_USUAL_MM = 5000
_RISING_DAYS = 15
_LARGE_MM = 20
_WET_DAY_MM = 1  # a forecast repeats its drizzle
_MOST_INCHES = 5  # that a day often has
_MOST_METRES = 0.5
_BEYOND_THE_RECORD = 1.5  # times its wettest spell of the same length
_FEWEST_CLIMATE_DAYS = 3 * 365


def check_rain(record: DailyColumns, climate: Weather | None, findings: Findings) -> None:
    rain_mm, column = record.values["rain"], record.columns["rain"]
    wet_mm = rain_mm[rain_mm > 0]
    blank = np.isnan(rain_mm) & ~np.isnan(record.values["tmax"])
    if not (rain_mm == 0).any() and blank.sum() > max(3, len(wet_mm) / 4) and len(runs(blank)) > 1:
        raise InputError(
            f"{findings.source}: {column.label} is never 0 but is missing on {blank.sum():,} days. "
            "If those days were dry, write 0 in them."
        )
    if not len(wet_mm):
        return
    _check_running_total(record, findings)
    if not column.stated:
        _check_too_little(record, climate, findings)
    _check_too_much(record, climate, findings)


def _check_running_total(record: DailyColumns, findings: Findings) -> None:
    """A wet day is followed by a drier one more often than not. A total falls only when reset."""
    rain_mm, label = record.values["rain"], record.columns["rain"].label
    # Only steps between neighbouring days are proof: a gauge may list its wet days alone.
    rises, repeats = _steps_that_never_fall(rain_mm)
    # On a dry day a total repeats itself exactly, which a day's own rain hardly ever does.
    if min(rises, repeats) >= 2 or (rises and rises + repeats >= 7):
        raise InputError(
            f"{findings.source}: {label} hardly ever falls from one day to the next, so it is a "
            "running total, and adding it up would count rain many times. Give each day's own rain."
        )
    never_less = np.concatenate([[False], rain_mm[1:] >= rain_mm[:-1]])
    running = long_runs(never_less & (rain_mm > _LARGE_MM), _RISING_DAYS)
    if (missing := np.isnan(rain_mm)).any():
        rises, repeats = _steps_that_never_fall(rain_mm[~missing])
    if (repeats >= 2 and rises + repeats >= 3) or rises >= 5:
        running = rain_mm > 0
    findings.warn_of(
        f"{label} never falls, like a running total,", record.days[running], "It is kept."
    )


def _steps_that_never_fall(rain_mm: Floats) -> tuple[int, int]:
    """The rises and repeats after a wet day; none if falls are common or the rain is slight."""
    steps_mm = np.diff(rain_mm)[rain_mm[:-1] >= _WET_DAY_MM]
    falls, rises, repeats = (steps_mm < 0).sum(), (steps_mm > 0).sum(), (steps_mm == 0).sum()
    if falls > (falls + rises + repeats) / 10 or np.nanmax(rain_mm) <= _LARGE_MM:
        return 0, 0
    return int(rises), int(repeats)


def _check_too_little(record: DailyColumns, climate: Weather | None, findings: Findings) -> None:
    """For a column with no unit. Few wet days prove little, so their decimals must agree."""
    rain_mm = record.values["rain"]
    wet_mm = rain_mm[rain_mm > 0]
    doubt = f"{record.columns['rain'].label} has no unit, and"
    remedy = f"so it may be in inches or metres. {state_unit('rain')}"
    if len(wet_mm) >= 60 and np.percentile(wet_mm, 99) < _MOST_INCHES:
        raise InputError(f"{findings.source}: {doubt} hardly ever reaches 5, {remedy}")
    if wet_mm.max() >= _MOST_INCHES or len(wet_mm) < 2:
        return
    like_metres = wet_mm.max() < _MOST_METRES and _is_finer(wet_mm, decimals=2)
    usual_mm = same_season(climate, record.days)[:, 2] if climate else np.empty(0)
    if len(usual_mm) and usual_mm.mean() > max(1, 3 * np.nanmean(rain_mm)):
        doubt += (
            f" totals {wet_mm.sum():.3g} where the site's record usually has "
            f"{usual_mm.mean() * len(rain_mm):.0f} mm,"
        )
        if like_metres:
            raise InputError(f"{findings.source}: {doubt} {remedy}")
        if _is_finer(wet_mm, decimals=1):  # a model's drizzle in mm looks the same
            findings.warn(f"{doubt} {remedy}")
    elif like_metres:
        findings.warn(f"{doubt} never reaches {_MOST_METRES}, {remedy}")


def _is_finer(values: Floats, decimals: int) -> bool:
    """Millimetres are mostly written in tenths, inches in hundredths, and metres finer still."""
    return bool((np.abs(values - values.round(decimals)) > 1e-7).any())


def _check_too_much(record: DailyColumns, climate: Weather | None, findings: Findings) -> None:
    rain_mm, column = record.values["rain"], record.columns["rain"]
    if column.stated and climate is None:
        return
    known_mm = rain_mm[~np.isnan(rain_mm)]
    if not column.stated and len(known_mm) >= 365 and 365 * known_mm.mean() > _WETTEST_USUAL_MM:
        raise InputError(
            f"{findings.source}: {column.label} has no unit, and would be "
            f"{365 * known_mm.mean():,.0f} mm a year, so it may be in tenths. {state_unit('rain')}"
        )
    if climate is None or len(climate) < max(_FEWEST_CLIMATE_DAYS, len(rain_mm)):
        return
    spells_mm = np.convolve(np.nan_to_num(climate.rain_mm), np.ones(len(rain_mm)), "valid")
    if known_mm.sum() <= _BEYOND_THE_RECORD * spells_mm.max():
        return
    excess = (
        f"totals {known_mm.sum():,.0f} mm in {len(rain_mm)} day(s), where the site's record never "
        f"has over {spells_mm.max():,.0f}"
    )
    if not column.stated:
        raise InputError(
            f"{findings.source}: {column.label} has no unit, and {excess}, so it may be in tenths. "
            f"{state_unit('rain')}"
        )
    findings.warn(f"{column.label} {excess}. It is kept, but check its unit.")


def compare_with_record(gauge: DailyColumns, record: Weather, findings: Findings) -> None:
    """Storms are local, so only a difference as large as a wrong unit's is reported."""
    _, own, theirs = np.intersect1d(gauge.days, record.dates, return_indices=True)
    gauge_mm, record_mm = gauge.values["rain"][own], record.rain_mm[theirs]
    # A gauge that lists only its wet days has chosen them, and the record may have them a day off.
    spanned_mm, known = np.nansum(record_mm), ~np.isnan(gauge_mm + record_mm)
    total_mm, recorded_mm = gauge_mm[known].sum(), record_mm[known].sum()
    too_much = total_mm > 5 * spanned_mm + 150
    too_little = recorded_mm > 75 and 0 < total_mm < recorded_mm / 8
    if too_much or too_little:
        findings.warn(
            f"it totals {total_mm:,.1f} mm on days for which the weather record has "
            f"{recorded_mm:,.0f}. It is used, but check its unit, and that each reading is one "
            "day's own rain."
        )
