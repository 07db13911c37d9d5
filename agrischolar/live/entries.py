"""The farmer's log and rain gauge: dated entries, in the field file or in a table."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np

from agrischolar.advisory.units import HA_PER_ACRE, LITRES_PER_MM_HA, UREA_BAG_KG, urea_kg
from agrischolar.config.files import refusal
from agrischolar.errors import InputError
from agrischolar.farm.field import UREA_N_FRACTION
from agrischolar.farm.plan import NOUNS, UREA, WATER, Action, Input, Plan
from agrischolar.live.settings import Source
from agrischolar.reading import limits
from agrischolar.reading.dates import Order, order_in, parse_dates
from agrischolar.reading.numbers import AmbiguousNumberError, decimal_mark, parse_number
from agrischolar.reading.table import read_records
from agrischolar.reading.text import quoted

_MM_PER_INCH = 25.4
_BAG_N_KG = UREA_BAG_KG * UREA_N_FRACTION
# The input, its kg N or mm for each unit, and whether that is spread over the whole field.
_DOSES: dict[str, tuple[Input, float, bool]] = {
    "urea_kg_ha": (UREA, UREA_N_FRACTION, False),
    "urea_n_kg_ha": (UREA, 1, False),
    "urea_kg_acre": (UREA, UREA_N_FRACTION / HA_PER_ACRE, False),
    "urea_bags_ha": (UREA, _BAG_N_KG, False),
    "urea_bags_acre": (UREA, _BAG_N_KG / HA_PER_ACRE, False),
    "urea_bags": (UREA, _BAG_N_KG, True),
    "urea_kg": (UREA, UREA_N_FRACTION, True),
    "irrigation_mm": (WATER, 1, False),
    "irrigation_inches": (WATER, _MM_PER_INCH, False),
    "irrigation_litres": (WATER, 1 / LITRES_PER_MM_HA, True),
    "irrigation_m3": (WATER, 1000 / LITRES_PER_MM_HA, True),
}
_RAIN = {"rain_mm": 1, "rain_inches": _MM_PER_INCH}
# A day's dose outside these is far likelier a slip of the unit than a farm's practice.
_PLAUSIBLE: dict[Input, tuple[float, float]] = {UREA: (4.6, 250), WATER: (4, 200)}
_WETTEST_DAY_MM = 500
_STATE_ORDER = "Write dates as 2010-06-30, or head a table's column `date (dd/mm/yyyy)`."
_IGNORED = re.compile(r"#|(note|comment|remark)s?$", re.IGNORECASE)

Cells = dict[str, str]


@dataclass(frozen=True)
class _Entry:
    place: str
    day: date
    amounts: dict[str, float]


def read_log(source: Source, hectares: float | None, first: date, today: date) -> Plan:
    """What was applied from `first`, when the simulation starts, to `today`."""
    plan, problems = Plan(), []
    seen: dict[tuple[date, Input, float], str] = {}
    for entry in _entries(source, "log", _DOSES):
        place, day = entry.place, entry.day
        if day > today:
            problems.append(
                f"{place}: {day} is in the future, after the advisory's date of {today}. The log "
                "is for what was really done: correct the date, or remove the entry."
            )
        elif day < first:
            problems.append(
                f"{place}: {day} is before this season, which is simulated from {first}. Correct "
                "the date, or remove the entry."
            )
        for name in NOUNS:
            keys = [
                key for key, amount in entry.amounts.items() if amount and _DOSES[key][0] == name
            ]
            if len(keys) > 1:
                problems.append(f"{place} gives both {keys[0]} and {keys[1]}. Keep one.")
            elif keys:
                (key,), (_, factor, whole) = keys, _DOSES[keys[0]]
                if (area := hectares if whole else 1) is None:
                    raise InputError(
                        f"{place}: {key} is for the whole plot, whose size isn't given. Add "
                        "area_ha or area_acres, or give the dose per hectare."
                    )
                dose = round(entry.amounts[key] * factor / area, 1)
                plan += Plan([Action(day).with_amount(name, dose)])
                if doubt := implausible(name, plan.on(day).amount(name)):
                    problems.append(f"{place}: with {key} of {entry.amounts[key]:g}, {doubt}")
                elif other := seen.get((day, name, dose)):
                    problems.append(f"{place} repeats {other}. Remove one, or add them up.")
                seen[day, name, dose] = place
    if problems:
        raise refusal(problems)
    return plan


def implausible(name: Input, dose: float) -> str:
    """Why a day's dose looks like another unit; empty if it doesn't."""
    least, most = _PLAUSIBLE[name]
    if least <= dose <= most:
        return ""
    units = ", ".join(key for key, (own, _, _) in _DOSES.items() if own == name)
    if name == UREA:
        size = f"{urea_kg(dose):,.0f} kg of urea per hectare"
        usual = f"{urea_kg(least):.0f} to {urea_kg(most):.0f}"
    else:
        size, usual = f"{dose:,g} mm of water", f"{least:g} to {most:g}"
    return (
        f"the day's dose is {size}, which looks like the wrong unit ({usual} is taken). Check it "
        f"and the field's area. A log takes {units}."
    )


def read_gauge(source: Source, today: date) -> dict[date, float]:
    """The rain of each listed day before `today`, in mm."""
    rain_mm: dict[date, float] = {}
    for entry in _entries(source, "rain_gauge", _RAIN):
        for key, amount in entry.amounts.items() if entry.day < today else ():
            if entry.day in rain_mm:
                raise InputError(f"{entry.place} gives {entry.day} again. Keep one reading a day.")
            rain_mm[entry.day] = round(amount * _RAIN[key], 1)
            if rain_mm[entry.day] > _WETTEST_DAY_MM:
                raise InputError(
                    f"{entry.place}: {rain_mm[entry.day]:g} mm in a day looks like the wrong unit. "
                    f"A gauge takes {' or '.join(_RAIN)}."
                )
    return rain_mm


def _entries(source: Source, key: str, columns: Collection[str]) -> Iterator[_Entry]:
    given, order = source.values.get(key), None
    if isinstance(given, str):
        rows, order = _from_table(Path(source.folder, Path(given).expanduser()), columns)
    else:
        rows = _from_list(source, key, columns)
    places = [place for place, _ in rows]
    stamps = [cells.pop("date", "") for _, cells in rows]
    times = parse_dates(stamps, order, places.__getitem__, _STATE_ORDER).times
    mark = decimal_mark(cell for _, cells in rows for cell in cells.values())
    for (place, cells), stamp, time in zip(rows, stamps, times, strict=True):
        if np.isnat(time):
            raise InputError(f"{place}: {quoted(stamp)} is no date. {_STATE_ORDER}")
        amounts = {}
        for name, cell in cells.items():
            try:
                amount = parse_number(cell, mark)
            except AmbiguousNumberError as error:
                raise InputError(f"{place}, {name}: {error}.") from None
            if amount is None or amount < 0:
                fault = "is no number" if amount is None else "is negative"
                raise InputError(
                    f"{place}, {name}: {quoted(cell)} {fault}. Give a bare number of 0 or more."
                )
            amounts[name] = amount
        yield _Entry(place, time.item().date(), amounts)


def _from_list(source: Source, key: str, columns: Collection[str]) -> list[tuple[str, Cells]]:
    given = source.values.get(key) or []
    example = f"- {{date: 2010-06-30, {next(iter(columns))}: 40}}"
    if not isinstance(given, list):
        raise InputError(
            f"{source.locate([key])}: {key} takes a table's path, or lines as {example}"
        )
    rows = []
    for index, entry in enumerate(given):
        place = source.locate([key, index])
        if not isinstance(entry, dict):
            raise InputError(f"{place}: write each entry as {example}")
        names = _names(list(map(str, entry)), columns, place)
        # As text, so that both forms are read alike; four decimals show the point to be one.
        texts = (f"{one:.4f}" if isinstance(one, float) else one for one in entry.values())
        pairs = zip(names, texts, strict=True)
        rows.append((place, {name: str(one) for name, one in pairs if name and one is not None}))
    return rows


def _from_table(
    path: Path, columns: Collection[str]
) -> tuple[list[tuple[str, Cells]], Order | None]:
    sheet = read_records(
        path,
        lambda cells: len({_name(cell, columns) for cell in cells} - {None}),
        limits.SETTINGS_BYTES,
        f"date,{next(iter(columns))}",
    )
    (line, labels), *body = sheet.rows
    names = _names(labels, columns, sheet.place(line))
    if not any(name in columns for name in names):
        raise InputError(
            f"{sheet.place(line)} heads no column of amounts. Choose from: {', '.join(columns)}."
        )
    rows = [
        (
            sheet.place(line),
            {name: one for name, one in zip(names, cells, strict=True) if name and one},
        )
        for line, cells in body
    ]
    return rows, order_in(labels[names.index("date")])


def _names(labels: list[str], columns: Collection[str], place: str) -> list[str | None]:
    """None for a note. Anything else that is unknown may be a dose, so it is refused."""
    names = [_name(label, columns) for label in labels]
    for label, name in zip(labels, names, strict=True):
        if name is None and not _IGNORED.match(label):
            raise InputError(
                f"{place}: {quoted(label)} is unknown, or lacks its unit. Choose from: date, "
                f"{', '.join(columns)}, note."
            )
        if name and names.count(name) > 1:
            raise InputError(f"{place} gives {name} twice. Keep one.")
    if "date" not in names:
        raise InputError(f"{place} needs a date. {_STATE_ORDER}")
    return names


def _name(label: str, columns: Collection[str]) -> str | None:
    plain = re.sub(r"[\W_]|per", "", unicodedata.normalize("NFKC", label).lower())
    for spelling, usual in (
        ("liter", "litre"),
        ("hectare", "ha"),
        ("ha1", "ha"),
        ("kgn", "nkg"),
        ("rainfall", "rain"),
    ):
        plain = plain.replace(spelling, usual)
    if label.startswith("#"):
        return None
    if re.fullmatch(r"date([dmy]+|iso)?", plain):
        return "date"
    return next((key for key in columns if key.replace("_", "") == plain), None)
