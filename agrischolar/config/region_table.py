"""`regions:` as a list, or as a table, a file of boundaries or a grid over shared defaults."""

from pathlib import Path
from typing import Any

from pydantic import ValidationError, ValidationInfo

from agrischolar.config.base import suggest
from agrischolar.config.files import refusal
from agrischolar.config.problems import describe
from agrischolar.config.region import Region
from agrischolar.config.region_joins import (
    join_table,
    map_soil_classes,
    read_rasters,
    read_soil_classes,
)
from agrischolar.config.region_maker import RegionMaker
from agrischolar.config.region_origin import RegionOrigin, refusal_of
from agrischolar.config.region_rows import RegionRow, own_rows
from agrischolar.config.region_source import UNUSABLE, RegionTable
from agrischolar.config.row_headings import SHORT_FORMS
from agrischolar.config.rows import merged
from agrischolar.errors import InputError
from agrischolar.reading.text import quoted

# A row that uses one of a section's forms replaces a default that uses another.
_FORMS = {
    "weather": ({"file"}, {"source"}),
    "soil": ({"preset"}, {"file", "id"}, {"sand_pct", "clay_pct"}),
    "sowing": ({"date"}, {"start", "end"}),
}


class Expanded(tuple[Region, ...]):
    """Checked regions, with what the experiment takes over from their reading."""

    written: list[dict[str, Any]]
    """Each one's settings, before its crop's and profile's defaults."""
    origin = RegionOrigin()


def expand_regions(given: Any, info: ValidationInfo) -> Any:
    """The regions as `Expanded`, or `given` as it is for pydantic to check."""
    if isinstance(given, str | Path):
        given = {"file": given}
    if not isinstance(given, dict):
        return _from_list(given, info)
    if not given.keys() & {"file", "grid"}:
        raise ValueError("give a list, with '- ' before each region, or {file: regions.csv}")
    table = RegionTable.model_validate(given, context=info.context)
    rows, warnings = _rows(table)
    unusable = {row.name: row.fault for row in rows if row.fault}
    rows = [row for row in rows if not row.fault]
    if not rows:
        raise refusal_of(unusable, 0, leaves_out=False)
    written = [over(table.defaults, row.settings) for row in rows]
    regions, problems, make = [], [], RegionMaker(info.context)
    for row, settings in zip(rows, written, strict=True):
        try:
            regions.append(make(settings))
        except ValidationError as error:
            problems += [f"{row.place}, {each.text}" for each in describe(error.errors())]
    if problems:
        raise refusal(["A region is its row's cells over `regions.defaults`:", *problems])
    expanded = Expanded(regions)
    expanded.written = written
    leaves_out = UNUSABLE in table.leave_out
    expanded.origin = RegionOrigin(_boundaries(rows), unusable, leaves_out, tuple(warnings))
    return expanded


def _from_list(given: Any, info: ValidationInfo) -> Any:
    if not (given and isinstance(given, list) and all(isinstance(one, dict) for one in given)):
        return given
    try:
        expanded = Expanded(map(RegionMaker(info.context), given))
    except ValidationError:  # pydantic then finds every fault, each with its place in the list
        return given
    expanded.written = given
    return expanded


def _rows(table: RegionTable) -> tuple[list[RegionRow], list[str]]:
    """With every setting of their own, and the warnings."""
    rows, passed_over = own_rows(table)
    names, left_out = {row.name for row in rows}, set(table.leave_out) - {UNUSABLE}
    for name in sorted(left_out - names - passed_over):
        remedy = suggest(name, [UNUSABLE, *sorted(names)])
        raise InputError(f"regions.leave_out: no region is named {quoted(name)}. {remedy[:500]}")
    rows = [row for row in rows if row.name not in left_out]
    if not rows:
        raise InputError("regions.leave_out names every region. Keep at least one.")
    warnings = join_table(rows, table, passed_over | left_out)
    for row in rows:
        if row.settings.keys() >= {"latitude", "longitude"}:  # a site does without a boundary
            row.fault = ""
    soils = read_soil_classes(table)
    map_soil_classes(rows, soils)
    return rows, warnings + read_rasters(rows, table, soils)


def _boundaries(rows: list[RegionRow]) -> dict[str, str]:
    shapes = {row.name: row.shape for row in rows if row.shape is not None}
    if not shapes:
        return {}
    from agrischolar.geography.shapes import outlines

    return outlines(shapes)


def over(defaults: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    result = dict(defaults)
    for key, value in own.items():
        default = defaults.get(key)
        if isinstance(default, str) and key in SHORT_FORMS:
            default = {SHORT_FORMS[key]: default}
        if isinstance(default, dict) and isinstance(value, dict):
            forms = _FORMS.get(key, ())
            used = [[bool(form & side.keys()) for form in forms] for side in (default, value)]
            replaces_layers = "layers" in default and any(used[1])
            if replaces_layers or (any(used[0]) and any(used[1]) and used[0] != used[1]):
                default = None
        result[key] = merged(default, value)
    return result
