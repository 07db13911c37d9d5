"""One series for each quantity, in standard units, from the columns of any number of files."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from agrischolar.config.sources import Units
from agrischolar.errors import InputError
from agrischolar.reading.dates import DAY_S, Times
from agrischolar.reading.layout import option
from agrischolar.reading.text import quoted
from agrischolar.weather.findings import Findings, list_days
from agrischolar.weather.readers.reading import Column, Quantity
from agrischolar.weather.readers.remedies import state_unit
from agrischolar.weather.readers.tabular import is_systematic
from agrischolar.weather.readers.units import Unit, dimension, parse_unit
from agrischolar.weather.record import Floats

POSSIBLE = {
    "temperature": (-70.0, 60.0),
    "rain": (0.0, 1825.0),  # the world record for a day
    "radiation": (0.0, 50.0),
    "sunshine": (0.0, 24.0),
}
_FILL_CODES = [
    sign * code
    for sign in (-1, 1)
    for code in (9, 9.9, 99, 99.9, 99.99, 999, 999.9, 999.99, 9999, 9999.9, 99999, 32767, 32768)
]
_SUSPECT_RAIN_MM = 990  # 999 is possible, but far likelier a code
# Codes that could be weather, and how far to look for the neighbours that real values would have.
_POSSIBLE_CODES = {
    "rain": ((99, 20), (99.9, 20), (99.99, 20)),
    "temperature": ((-9, 5), (-9.9, 5)),
}


@dataclass(frozen=True, eq=False)
class Series:
    quantity: Quantity
    label: str
    times: Times
    """Sorted and distinct."""
    values: Floats
    """An amount in each step, unless `era5_grid_deg` is set."""
    step_s: int
    stated: bool
    """Whether the unit is known rather than assumed."""
    utc: bool
    era5_grid_deg: float | None


@dataclass(frozen=True, eq=False)
class _Stamps:
    """The times of some columns, one column after another."""

    times: Times
    hourly: bool
    step_s: int
    in_order: bool


def merge(columns: Sequence[Column], units: Units, findings: Findings) -> list[Series]:
    """A series for each quantity and time step."""
    groups: dict[tuple[Quantity, bool, bool], list[Column]] = {}
    # A file's columns mostly share one array of times, which is then looked at once.
    steps_s = {
        key: usual_step_s(times) for key, times in {id(c.times): c.times for c in columns}.items()
    }
    for column in columns:
        if len(column.times):
            from_hours = column.era5_grid_deg is not None or (column.utc and len(column.times) == 1)
            hourly = from_hours or steps_s[id(column.times)] < DAY_S
            groups.setdefault((column.quantity, hourly, hourly and column.utc), []).append(column)
    repeated: list[Times] = []
    merged = []
    stamps: dict[tuple[int, ...], _Stamps] = {}
    for (_, hourly, _), group in groups.items():
        key = hourly, *(id(column.times) for column in group)
        stamps[key] = stamps.get(key) or _stamps(group, hourly)
        merged.append(_merge(group, stamps[key], units, findings, repeated))
    if repeated:
        findings.warn_of("rows are repeated", np.concatenate(repeated), "Each counts once.")
    return merged


def usual_step_s(times: Times) -> int:
    """The usual time between rows."""
    steps = np.diff(times.view(np.int64))
    if not (len(steps) and steps.min() == steps.max() > 0):  # most records are even, and in order
        steps = np.diff(np.sort(times.view(np.int64)))
        steps, counts = np.unique(steps[steps > 0], return_counts=True)
        steps = steps[counts == counts.max(initial=0)]
    step_s = int(steps[0]) if len(steps) else DAY_S
    return DAY_S if 0.9 * DAY_S < step_s < DAY_S else step_s


def _stamps(group: list[Column], hourly: bool) -> _Stamps:
    times = np.concatenate([column.times for column in group]).astype("datetime64[s]", copy=False)
    if not hourly:
        times = (times.view(np.int64) // DAY_S * DAY_S).view(times.dtype)
    in_order = bool((np.diff(times.view(np.int64)) > 0).all())
    return _Stamps(times, hourly, usual_step_s(times), in_order)


def _merge(
    group: list[Column], stamps: _Stamps, units: Units, findings: Findings, repeated: list[Times]
) -> Series:
    first = group[0]
    for column in group:
        if abs((column.era5_grid_deg or 0) - (first.era5_grid_deg or 0)) > 0.01:
            raise InputError(
                f"{first.source} and {column.source} are on different grids, as ERA5 and ERA5-Land "
                "are, which add up their hours differently. Keep one product."
            )
    times, step_s = stamps.times, stamps.step_s
    converted = [_convert(column, units, min(step_s, DAY_S)) for column in group]
    values = np.concatenate(converted)

    raw = np.concatenate([column.values for column in group])
    low, high = POSSIBLE[dimension(first.quantity)]
    coded = (values < low) | (values > min(high, _SUSPECT_RAIN_MM))
    if coded.any():
        coded &= np.isin(raw, _FILL_CODES)
    for code, near in _POSSIBLE_CODES.get(dimension(first.quantity), ()):
        count = np.count_nonzero(raw == code)
        if count >= 3 and count > (np.abs(raw - code) <= near).sum() - count:
            coded |= raw == code
    if coded.any():
        codes = ", ".join(f"{code:g}" for code in np.unique(raw[coded]))
        findings.warn_of(f"{first.label} is a fill code ({codes})", times[coded])
        values[coded] = np.nan

    if not stamps.in_order:
        times, values = _each_time_once(group, stamps.hourly, times, values, findings, repeated)
    override = getattr(units, dimension(first.quantity))
    series = Series(
        first.quantity,
        first.label,
        times,
        values,
        step_s,
        stated=bool(override) or all(column.unit for column in group),
        utc=first.utc,
        era5_grid_deg=first.era5_grid_deg,
    )
    unit = parse_unit(override or first.unit or "", first.quantity)
    # A rate, such as m/day, says what ERA5's bare metres leave open.
    return replace(series, era5_grid_deg=None) if unit and unit.per_s else series


def _each_time_once(
    group: list[Column],
    hourly: bool,
    times: Times,
    values: Floats,
    findings: Findings,
    repeated: list[Times],
) -> tuple[Times, Floats]:
    """In order. Where repeated rows disagree, the value is missing."""
    first = group[0]
    order = np.argsort(times, kind="stable")
    distinct, starts, counts = np.unique(times[order], return_index=True, return_counts=True)
    least, most = np.fmin.reduceat(values[order], starts), np.fmax.reduceat(values[order], starts)
    if (clash := most - least > 1e-6).any():
        if clash.sum() > 3 and is_systematic(int(clash.sum()), len(distinct)):
            when = distinct[clash][0]
            sources = [c.source for c in group if when in _at_resolution(c.times, hourly)]
            sheet = re.search(r", sheet '(.*)'$", sources[0]) if len({*sources}) > 1 else None
            raise InputError(
                f"{' and '.join(list(dict.fromkeys(sources))[:2]) or findings.source}: "
                f"{first.label} has different values for the same time on "
                f"{list_days(distinct[clash])}. Keep one station's record, and give hourly rows "
                "their times."
                + (f" Name its sheet with {option('sheet', sheet[1])}" if sheet else "")
            )
        findings.warn_of(
            f"repeated rows disagree on {first.label}", distinct[clash], "Neither is used."
        )
    if (counts > 1).any():
        repeated.append(distinct[counts > 1])
    return distinct, np.where(clash, np.nan, least)


def _at_resolution(times: Times, hourly: bool) -> Times:
    return times if hourly else times.astype("datetime64[D]")


def _convert(column: Column, units: Units, step_s: int) -> Floats:
    kind = dimension(column.quantity)
    text = getattr(units, kind) or column.unit
    # POWER has given hourly rain both per hour and per day.
    if not text and step_s < DAY_S and (kind == "radiation" or column.label.startswith("PRECTOT")):
        raise InputError(
            f"{column.source}: {column.label} has no unit, and hourly values come in several. "
            f"{state_unit(kind)}"
        )
    unit = parse_unit(text, column.quantity) if text else Unit()
    if unit is None:
        raise InputError(
            f"{column.source}: {column.label} is in {quoted(text or '')}, which is no known unit "
            f"of {kind}. {state_unit(kind)}"
        )
    scale = unit.scale * (step_s / unit.per_s if unit.per_s else 1)
    with np.errstate(over="ignore"):
        values = np.clip(column.values * scale + unit.offset, -1e12, 1e12)
    return values if (scale, unit.offset) == (1, 0) else values.round(6)
