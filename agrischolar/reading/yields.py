"""Recorded yields by region and year, in a long table or a wide one."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import median

from agrischolar.errors import InputError
from agrischolar.reading import limits
from agrischolar.reading.cells import is_missing, is_nil, shown
from agrischolar.reading.headings import words_of
from agrischolar.reading.layout import Layout
from agrischolar.reading.names import find_columns, joined_name, listed
from agrischolar.reading.numbers import AmbiguousNumberError, Mark, decimal_mark, parse_number
from agrischolar.reading.records import Column, Records, read_records
from agrischolar.reading.text import quoted
from agrischolar.reading.yield_units import STATE_UNIT, kg_ha_in, without_unit

_EXAMPLE = "region,year,yield_kg_ha"
# Of those that a table has, the first names its regions.
_NAMES = ("region", "name", "district", "dist", "county", "site", "station", "location", "field")
_YEARS = ("year", "yr", "cropyear", "sowingyear", "harvestyear", "agriculturalyear", "years")
_CROPS = ("crop", "cropname", "commodity", "item")
_OF_ANY_CROP = {"yield", "yields", "grain", "observed", "recorded", "actual", "mean", "average"}
_OF_ANY_CROP |= {"crop", "dry", "matter", "dm"}
_YEAR = re.compile(r"[xy]?([12]\d{3})(?:[.,]0+|\s*[-–/_]\s*(\d\d|\d{4}))?(\s*[(\[].*)?", re.I)
_USUAL_KG_HA = (50, 200_000)


@dataclass(frozen=True)
class YieldOptions:
    """What a table may leave open."""

    name: Sequence[str] = ()
    column: str | None = None
    unit: str | None = None
    where: Mapping[str, str] = field(default_factory=dict)
    keep_zeros: bool = False


@dataclass(frozen=True)
class Recorded:
    place: str
    name: str
    year: int
    kg_ha: float | None
    """At the table's own moisture; None where it has no yield."""


@dataclass
class Yields:
    entries: list[Recorded] = field(default_factory=list)
    headings: list[str] = field(default_factory=list)
    """Of the column that was read, where there is one."""
    year_of: str | None = None
    """`sowing` or `harvest`, where the table shows which its years are."""
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Cell:
    row: int
    name: str
    year: str
    label: str
    text: str


def read_yields(
    path: Path, layout: Layout, crop: str, bushel_lb: float | None, options: YieldOptions
) -> Yields:
    found = Yields()
    score = partial(_header_score, [*options.name, options.column or "", *options.where])
    for table in read_records(path, score, limits.DATA_BYTES, _EXAMPLE, layout, "date"):
        cells = _cells(table, crop, options, found)
        mark = decimal_mark(cell.text for cell in cells)
        units = _column(table, ("unit", "units"))
        sizes_kg_ha: dict[str, float] = {}
        for cell in cells:
            place = table.places[cell.row]
            kg_ha = _number(cell.text, mark, layout, options.keep_zeros, place)
            if kg_ha is not None:
                unit = options.unit or (units and units.cells[cell.row]) or cell.label
                if unit not in sizes_kg_ha:
                    sizes_kg_ha[unit] = kg_ha_in(unit, bushel_lb, str(path))
                kg_ha *= sizes_kg_ha[unit]
            year, is_span = _year(cell.year, place)
            found.year_of = "sowing" if is_span else found.year_of
            found.entries.append(Recorded(place, cell.name, year, kg_ha))
    amounts = [entry.kg_ha for entry in found.entries if entry.kg_ha]
    if not amounts:
        raise InputError(f"{path} has no yield of {crop} above 0. Check the crop and the column.")
    if not _USUAL_KG_HA[0] <= median(amounts) <= _USUAL_KG_HA[1]:
        raise InputError(
            f"{path}: its usual yield would be {median(amounts):,.6g} kg/ha, so the unit or the "
            f"decimal mark is wrong. {STATE_UNIT}"
        )
    return found


def _plain(label: str) -> str:
    return "".join(words_of(label[:200]))


def _name_word(label: str) -> str:
    return _plain(label).removesuffix("name") or _plain(label)


def _header_score(named: Sequence[str], cells: Sequence[str]) -> int:
    wanted = {_plain(label) for label in named} - {""}
    words = sum(
        _name_word(cell) in (*_NAMES, *_YEARS) or _plain(cell) in wanted or "yield" in cell.lower()
        for cell in cells
        if len(cell) < 100 and not cell[:1].isdigit()
    )
    # Yields in kg/ha look like years, but don't rise by one from each to the next.
    years = [int(match[1]) for match in map(_YEAR.fullmatch, cells) if match]
    return words + 2 * any(abs(a - b) == 1 for a, b in pairwise(years))


def _column(table: Records, names: Sequence[str]) -> Column | None:
    by_name = {_name_word(column.label): column for column in reversed(table.columns)}
    return next((by_name[name] for name in names if name in by_name), None)


def _named(table: Records, labels: Sequence[str], flag: str) -> list[Column]:
    indices = find_columns([column.label for column in table.columns], labels)
    if not indices:
        raise InputError(
            f"{table.header_place} lacks a column that {flag} names ({', '.join(labels)}). "
            f"Choose from: {_labels(table.columns)}."
        )
    return [table.columns[index] for index in indices]


def _labels(columns: Sequence[Column]) -> str:
    return listed([quoted(column.label) for column in columns], 40)


def _cells(table: Records, crop: str, options: YieldOptions, found: Yields) -> list[_Cell]:
    rows, years = _rows(table, crop, options), _column(table, _YEARS)
    if options.name:
        parts = _named(table, options.name, "--name")
    else:
        parts = [one] if (one := _column(table, _NAMES)) else []
    names = [
        joined_name(list(map(shown, own))) for own in zip(*(c.cells for c in parts), strict=True)
    ]
    if blank := [row for row in rows if names and not names[row]]:
        raise InputError(f"{table.places[blank[0]]} names no region. Give the name on every row.")
    if years and _plain(years.label) in ("sowingyear", "harvestyear"):
        found.year_of = _plain(years.label).removesuffix("year")
    by_year = [column for column in table.columns if _YEAR.fullmatch(column.label)]
    if parts and years:
        values = _yield_column(table, crop, options, found)
        found.headings.append(values.label)
        return [
            _Cell(row, names[row], shown(years.cells[row]), values.label, values.cells[row])
            for row in rows
        ]
    if parts and by_year:
        return [_Cell(r, names[r], c.label, c.label, c.cells[r]) for r in rows for c in by_year]
    others = [c for c in table.columns if not c.is_own and c is not years and _has_figures(c)]
    if years and others and not any("yield" in column.label.lower() for column in others):
        return [
            _Cell(row, without_unit(one.label), years.cells[row], one.label, one.cells[row])
            for row in rows
            for one in others
        ]
    remedy = "Head their column `year`" if parts else "Name their column with --name"
    raise InputError(
        f"{table.header_place} doesn't show the {'years' if parts else 'regions'}. {remedy}. Its "
        f"columns are {_labels(table.columns)}."
    )


def _has_figures(column: Column) -> bool:
    return any(cell[:1].isdigit() for cell in column.cells)


def _rows(table: Records, crop: str, options: YieldOptions) -> list[int]:
    """Those that meet `where`, and are of the crop if a column says which they are of."""
    wanted = [(_named(table, [label], "--where")[0], v) for label, v in options.where.items()]
    crops = _column(table, _CROPS)
    if crops and not any(column is crops for column, _ in wanted):
        wanted.append((crops, crop))
    rows = list(range(len(table.places)))
    for column, value in wanted:
        present = {shown(column.cells[row]) for row in rows}
        meant = {text for text in present if words_of(text) == words_of(value)}
        if not meant:
            raise InputError(
                f"{table.header_place}: no row has {quoted(value)} under {quoted(column.label)}. "
                f"Choose one with --where '{column.label}=VALUE', from: "
                f"{listed(sorted(present - {''}), 60)}."
            )
        rows = [row for row in rows if shown(column.cells[row]) in meant]
    return rows


def _yield_column(table: Records, crop: str, options: YieldOptions, found: Yields) -> Column:
    if options.column:
        return _named(table, [options.column], "--column")[0]
    columns = [column for column in table.columns if not column.is_own]
    yields = [column for column in columns if "yield" in column.label.lower()]
    subjects = [(one, set(words_of(without_unit(one.label))) - _OF_ANY_CROP) for one in yields]
    own = set(words_of(crop))
    fitting = [one for one, words in subjects if words == own]
    fitting = fitting or [one for one, words in subjects if not words]
    if len(fitting) != 1:
        raise InputError(
            f"{table.header_place}: no one column is plainly the yield of {crop}. Name it with "
            f"--column, from: {_labels(yields or columns)}."
        )
    if narrower := [one for one, words in subjects if words > own]:
        found.warnings.append(
            f"{quoted(fitting[0].label)} is read, and not {_labels(narrower)}. Choose another "
            "with --column."
        )
    return fitting[0]


def _year(text: str, place: str) -> tuple[int, bool]:
    """The year, and whether it is written as a span such as 2010-11, which starts with sowing."""
    match = _YEAR.fullmatch(text)
    if not match or (match[2] and not str(int(match[1]) + 1).endswith(match[2])):
        raise InputError(f"{place}: {quoted(text)} is no year. Write it as 2010 or 2010-11.")
    return int(match[1]), bool(match[2])


def _number(text: str, mark: Mark, layout: Layout, keep_zeros: bool, place: str) -> float | None:
    if is_missing(text, layout.missing):
        return None
    try:
        number = 0.0 if is_nil(text) else parse_number(text, mark)
    except AmbiguousNumberError as error:
        raise InputError(f"{place}: {error}.") from None
    if number is None:
        raise InputError(
            f"{place}: {quoted(text)} is no yield. Give a number, with its unit in the heading. "
            "If it stands for a missing one, say so with --layout missing=CODE."
        )
    return number if number > 0 or (keep_zeros and number == 0) else None
