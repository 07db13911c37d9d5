"""From what the readers found to a checked and repaired record."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache

import numpy as np

from agrischolar.config.sources import ReadOptions, Units
from agrischolar.errors import InputError
from agrischolar.reading.dates import DAY_S
from agrischolar.reading.layout import option
from agrischolar.reading.text import quoted
from agrischolar.weather.daily import DailyColumns, DailySeries, to_days
from agrischolar.weather.findings import Findings
from agrischolar.weather.merge import Series, merge, usual_step_s
from agrischolar.weather.quality import STANDARD, check_anywhere, check_at_site, check_values
from agrischolar.weather.rain_checks import compare_with_record
from agrischolar.weather.readers.reading import Column, Location, Quantity, Reading
from agrischolar.weather.readers.remedies import name_column, state_unit
from agrischolar.weather.readers.units import Unit, dimension, parse_unit
from agrischolar.weather.record import Weather
from agrischolar.weather.repair import estimate_radiation, fill_gaps
from agrischolar.weather.site_checks import check_location
from agrischolar.weather.stamps import on_local_days

_NEEDED: dict[Quantity, str] = {
    "tmin": "minimum temperature (tmin)",
    "tmax": "maximum temperature (tmax)",
    "rain": "rain",
}
_ALL: tuple[Quantity, ...] = ("tmin", "tmax", "rain", "radiation", "sunshine")
_MOST_NOTES = 10
_STATE_HEADER = (
    f"If those aren't its headings, give their rows, as in {option('header_rows', '[1, 2]')}"
)
_MOST_METRES = 1  # of rain in a day


@dataclass(frozen=True)
class Assembled:
    weather: Weather
    warnings: tuple[str, ...]
    repairs: tuple[str, ...]
    origins: tuple[str, ...]
    """Which column, in which unit, gave each quantity."""


def assemble(
    readings: Sequence[Reading],
    source: str,
    options: ReadOptions,
    site: Location,
    climate: Weather | None = None,
    before: date | None = None,
    shared: bool = False,
) -> Assembled:
    """What `site` leaves unknown is taken from the files.

    `climate` is the site's record, against which a forecast is checked. Days from `before` on
    are dropped ahead of every check and repair. `shared` says that other sites may come with
    these same readings, so that what they have in common is worth keeping.
    """
    site = _completed(site, [reading.location for reading in readings if reading.columns])
    offset_h = options.utc_offset_h
    if offset_h is None and site.longitude is not None:
        offset_h = round(site.longitude / 15)
    latitude = site.latitude if not shared or _may_have_hourly_radiation(readings) else None
    for_any_site = _kept_for_any_site if shared else _for_any_site
    readings, record, warnings = for_any_site(
        tuple(readings), source, options, offset_h, latitude, climate, before
    )
    if shared:
        record = replace(record, values={key: own.copy() for key, own in record.values.items()})
    findings = Findings(source, list(warnings))
    check_location(site, [reading.location for reading in readings if reading.columns], findings)
    check_at_site(record, site, climate, findings)
    record = _trimmed(record, findings)
    fill_gaps(record, findings)
    angstrom = next((each.angstrom for each in readings if each.angstrom), None)
    estimate_radiation(record, site.latitude, angstrom, findings)
    values = np.column_stack([record.values[quantity] for quantity in _ALL[:4]])
    return Assembled(
        Weather(record.days[0].item(), values + 0.0),  # −0.0 would hash unlike 0.0
        tuple(dict.fromkeys(findings.warnings)),
        tuple(sorted(findings.repairs)),
        _origins(readings, options),
    )


def _for_any_site(
    readings: Sequence[Reading],
    source: str,
    options: ReadOptions,
    offset_h: float | None,
    latitude: float | None,
    climate: Weather | None,
    before: date | None,
) -> tuple[Sequence[Reading], DailyColumns, tuple[str, ...]]:
    """The readings that are used, their days, and the warnings so far.

    The latitude serves only to add up a day's hours of radiation.
    """
    findings = Findings(source)
    readings = [on_local_days(reading, options, offset_h, findings) for reading in readings]
    readings = _until(readings, before, source)
    _note_readings(readings, findings)
    columns = [column for reading in readings for column in reading.columns]
    merged = merge(columns, options.units, findings)
    _refuse_unfit(readings, merged, options, source)
    record = _on_one_calendar(to_days(merged, offset_h, latitude, findings))
    check_anywhere(record, climate, findings)
    return readings, record, tuple(findings.warnings)


_kept_for_any_site = lru_cache(maxsize=32)(_for_any_site)


def _may_have_hourly_radiation(readings: Sequence[Reading]) -> bool:
    return any(
        len(column.times) < 2 or usual_step_s(column.times) < DAY_S
        for reading in readings
        for column in reading.columns
        if column.quantity == "radiation"
    )


def check_gauge(gauge: dict[date, float], record: Weather) -> tuple[dict[date, float], list[str]]:
    """A rain gauge's days in mm, without those that the checks drop, and the warnings."""
    if not gauge:
        return {}, []
    findings = Findings("rain_gauge")
    times, rain_mm = np.array(list(gauge), "datetime64[s]"), np.array(list(gauge.values()), float)
    merged = merge(
        [Column("rain", "rain", findings.source, "mm", times, rain_mm)], Units(), findings
    )
    days = _on_one_calendar(to_days(merged, None, None, findings))
    check_values(days, Location(), record, findings)
    compare_with_record(days, record, findings)
    checked = zip(days.days.tolist(), days.values["rain"].tolist(), strict=True)
    return {day: mm for day, mm in checked if not np.isnan(mm)}, findings.warnings


def _until(readings: Sequence[Reading], before: date | None, name: str) -> Sequence[Reading]:
    if before is None:
        return readings
    cut = []
    for reading in readings:
        columns = [
            replace(column, times=column.times[kept], values=column.values[kept])
            for column in reading.columns
            if (kept := column.times < np.datetime64(before)).any()
        ]
        if columns or not reading.columns:
            cut.append(replace(reading, columns=columns))
    if not cut:
        raise InputError(f"{name} has no weather before {before}. Check the date, or add weather.")
    return cut


def _completed(site: Location, stated: list[Location]) -> Location:
    own = max(dict.fromkeys(stated), key=stated.count, default=Location())
    return Location(
        own.latitude if site.latitude is None else site.latitude,
        own.longitude if site.longitude is None else site.longitude,
        site.elevation_m,
    )


def _note_readings(readings: Sequence[Reading], findings: Findings) -> None:
    notes = [note for reading in readings for note in reading.notes]
    notes += [
        f"{reading.source} holds no weather that can be used, and is left out."
        for reading in readings
        if not reading.columns and not reading.notes
    ]
    findings.warnings += notes[:_MOST_NOTES]
    if len(notes) > _MOST_NOTES:
        findings.warn(f"{len(notes) - _MOST_NOTES:,} more notes like those are not shown.")


def _refuse_unfit(
    readings: Sequence[Reading], merged: list[Series], options: ReadOptions, source: str
) -> None:
    labels = list(dict.fromkeys(label for reading in readings for label in reading.labels))
    has = f" Its columns are {', '.join(map(quoted, labels[:25]))}." if labels else ""
    if not merged:
        raise InputError(
            f"{source} has no rows of daily weather under headings for the date, tmin, tmax and "
            f"rain.{has} {name_column('tmax')} {_STATE_HEADER}"
        )
    if (step_days := min(series.step_s for series in merged) // DAY_S) > 1:
        step = "a month" if 28 <= step_days <= 31 else f"{step_days:,} days"
        raise InputError(
            f"{source}: its values are {step} apart, and a simulator needs every day. Get daily "
            "or hourly weather."
        )
    if all(len(each.times) == 1 for each in merged) and any(each.utc for each in merged):
        raise InputError(
            f"{source} holds a single time step, {merged[0].times[0]}, and so no day's minimum and "
            "maximum temperature. Download every hour of the years that you need."
        )
    found = {series.quantity for series in merged}
    if any(series.quantity == "temperature" and series.step_s < DAY_S for series in merged):
        found |= {"tmin", "tmax"}
    if lacking := [quantity for quantity in _NEEDED if quantity not in found]:
        remedy = f" Is it there under another name? {name_column(lacking[0])}"
        if readings[0].kind == "table":
            remedy += f" {_STATE_HEADER}"
        if readings[0].kind == "NetCDF":
            remedy = " ERA5 needs t2m and tp for every hour; a daily t2m could be any statistic."
        raise InputError(
            f"{source} has no {' and no '.join(_NEEDED[each] for each in lacking)}.{has} Add what "
            f"is missing, or put a file that has it in the same folder.{remedy}"
        )
    for role, name in options.columns:
        if name and role == "radiation" and role not in found:
            raise InputError(f"{source} has no column {quoted(name)}.{has} Correct `columns`.")
    for reading in readings:
        if reading.deferred_error:
            raise InputError(reading.deferred_error)
    _refuse_bare_rain(readings, options)


def _refuse_bare_rain(readings: Sequence[Reading], options: ReadOptions) -> None:
    """Where temperature is in °F or tenths, rain is seldom in mm, and beside K it is often in m."""
    columns = [column for reading in readings for column in reading.columns]
    for rain in columns if not options.units.rain else ():
        if rain.quantity != "rain" or rain.unit:
            continue
        # A file of rain alone goes with the other files' temperature.
        warmth = [each for each in columns if dimension(each.quantity) == "temperature"]
        own = [each for each in warmth if each.source == rain.source]
        text = options.units.temperature or (own or warmth)[0].unit or "C"
        unit = parse_unit(text, "temperature") or Unit()
        fits_metres = 0 < np.fmax.reduce(rain.values, initial=0) < _MOST_METRES
        if (own and unit.scale != 1) or (unit.offset and fits_metres):
            raise InputError(
                f"{rain.source}: temperature is in {text}, so rain may not be in mm, and it has "
                f"no unit. {state_unit('rain')}"
            )


def _on_one_calendar(columns: dict[Quantity, DailySeries]) -> DailyColumns:
    first = min(column.days[0] for column in columns.values())
    last = max(column.days[-1] for column in columns.values())
    days = np.arange(first.astype(np.int64), last.astype(np.int64) + 1).view("datetime64[D]")
    values = {quantity: np.full(len(days), np.nan) for quantity in _ALL}
    for quantity, column in columns.items():
        offsets = column.days.view(np.int64) - first.astype(np.int64)
        values[quantity][offsets if len(offsets) < len(days) else slice(None)] = column.values
    return DailyColumns(days, values, columns)


def _trimmed(record: DailyColumns, findings: Findings) -> DailyColumns:
    """From the first complete day to the last. Nothing is invented beyond them."""
    known = {quantity: ~np.isnan(record.values[quantity]) for quantity in _NEEDED}
    complete = np.flatnonzero(np.logical_and.reduce(list(known.values())))
    if not len(complete):
        empty = [record.columns[each].label for each, mask in known.items() if not mask.any()]
        cause = f": {' and '.join(dict.fromkeys(empty))} is missing on every day" if empty else ""
        problem = f"{findings.source} has no whole day with tmin, tmax and rain{cause}."
        remedy = "Get a record in which they overlap."
        raise InputError(" ".join([problem, remedy, *findings.warnings[:3]]))
    kept = slice(complete[0], complete[-1] + 1)
    dropped = np.concatenate([record.days[: kept.start], record.days[kept.stop :]])
    findings.warn_of("the record's ends are incomplete, and left out,", dropped)
    values = {quantity: each[kept] for quantity, each in record.values.items()}
    return DailyColumns(record.days[kept], values, record.columns)


def _origins(readings: Sequence[Reading], options: ReadOptions) -> tuple[str, ...]:
    origins = []
    for reading in readings:
        for column in reading.columns:
            kind = dimension(column.quantity)
            unit = getattr(options.units, kind) or column.unit
            basis = f"in {unit}" if unit else f"taken as {STANDARD[kind]}"
            origins.append(f"{column.quantity}: {quoted(column.label)}, {basis}")
    return tuple(dict.fromkeys(origins))
