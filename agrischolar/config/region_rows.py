"""Each region's own settings and shape: from a table's rows, a file's features or a grid."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agrischolar.config.base import suggest
from agrischolar.config.region import Region
from agrischolar.config.region_source import Grid, RegionTable
from agrischolar.config.row_headings import header_score
from agrischolar.config.rows import Row, read_rows, rows_in
from agrischolar.errors import InputError
from agrischolar.geography.extra import require
from agrischolar.reading import limits
from agrischolar.reading.names import joined_name, listed
from agrischolar.reading.records import Column, Records
from agrischolar.reading.text import quoted

if TYPE_CHECKING:
    from agrischolar.geography.features import Features
    from agrischolar.geography.shapes import Shape

# An attribute's name is all that shows its unit.
_OTHER_UNITS = {
    "area_ha": r"acre|(?<![a-z])(ac|[km]ha|km|sq_?k?m)(?![a-z])|m[2²](?!\d)|(?<!\d)1?000|lakh",
    "elevation_m": r"(?<![a-z])(ft|feet)(?![a-z])",
}


@dataclass
class RegionRow:
    place: str
    """Where it was read, for messages."""
    settings: dict[str, Any]
    """Its own, without the defaults."""
    shape: "Shape | None" = None
    fault: str = ""
    """Why it can't be run, as the rest of a sentence that starts with its name."""

    @property
    def name(self) -> str:
        return joined_name([str(self.settings.get("name", ""))])


def own_rows(table: RegionTable) -> tuple[list[RegionRow], set[str]]:
    """The regions, and the names of those that `where` has passed over."""
    if table.grid:
        return _cells(table.grid), set()
    assert table.file  # the settings have one or the other
    if table.has_boundaries:
        return _features(table.file, table)
    rows = read_rows(table.file, table, Region.model_fields, "regions", "name,latitude,longitude")
    return [RegionRow(row.place, sound_settings(row)) for row in rows], set()


def sound_settings(row: Row) -> dict[str, Any]:
    if row.fault:
        raise row.fault
    return row.settings


def _cells(grid: Grid) -> list[RegionRow]:
    require("geopandas", "A grid of regions")
    from agrischolar.geography.shapes import grid_cells

    cells = grid_cells(grid.latitude, grid.longitude, grid.step_deg)
    return [_sited(f"the cell {name}", {"name": name}, cell) for name, cell in cells.items()]


def _sited(place: str, settings: dict[str, Any], shape: "Shape | str") -> RegionRow:
    from agrischolar.geography.shapes import site_in

    if isinstance(shape, str):
        return RegionRow(place, settings, fault=shape)
    latitude, longitude = site_in(shape)
    return RegionRow(place, {"latitude": latitude, "longitude": longitude} | settings, shape)


def _features(path: Path, table: RegionTable) -> tuple[list[RegionRow], set[str]]:
    require("geopandas", f"Reading {path.name}")
    from agrischolar.geography.features import Features

    features = Features(path, table.layer, table.crs)
    kept = _filtered(path, features, table)
    if len(kept) > limits.REGIONS:
        raise InputError(
            f"{path} has {len(kept):,} features, over the limit of {limits.REGIONS:,} regions. "
            "Choose some with `where`."
        )
    names = _names(path, features, table, kept)
    places = [f"{path}, {names[index]}" for index in kept]
    settings = _attribute_settings(path, features, table, kept, places)
    shapes = features.shapes(kept, table.repair)
    rows = [
        _sited(place, own | {"name": names[index]}, shape)
        for index, place, own, shape in zip(kept, places, settings, shapes, strict=True)
    ]
    return rows, set(names) - {row.name for row in rows}


def _filtered(path: Path, features: "Features", table: RegionTable) -> list[int]:
    kept = list(range(len(features)))
    for attribute, values in table.where.items():
        texts = features.texts(attribute)
        for value in values:
            if value not in texts:
                raise InputError(
                    f"{path}: no feature has {quoted(value)} as its {attribute}. Correct `where`; "
                    f"the values are {listed(sorted(set(texts) - {''}), 40)}."
                )
        kept = [index for index in kept if texts[index] in values]
    if not kept:
        raise InputError(f"{path}: no feature meets all of `where`. Remove a condition.")
    return kept


def _names(path: Path, features: "Features", table: RegionTable, kept: list[int]) -> list[str]:
    """Of every feature. Those that are kept must have one each."""
    if not table.name and "name" not in map(str.casefold, features.attributes):
        raise InputError(
            f"{path}: say which attribute names a region, as `name: ATTRIBUTE`. Choose from: "
            f"{', '.join(map(quoted, features.attributes)) or 'none, so add one'}."
        )
    attributes = table.name or ("name",)
    parts = list(zip(*map(features.texts, attributes), strict=True))
    names = [joined_name(own) for own in parts]
    if blank := [str(index + 1) for index in kept if not names[index]]:
        raise InputError(
            f"{path}: {attributes[0]} is blank in feature {listed(blank)}. Fill it in, choose "
            "another attribute as `name`, or pass those features over with `where`."
        )
    counts = Counter(names[index] for index in kept if names[index] not in table.leave_out)
    if repeated := [name for name, count in counts.items() if count > 1]:
        twice = [index for index in kept if counts[names[index]] > 1]
        remedy = "Merge or rename them, or list them under `leave_out`"
        # The attribute with the most letters wins, since words make better names than codes.
        others = {name: features.texts(name) for name in features.attributes}
        for other in sorted(others, key=lambda name: sum(map(str.isalpha, others[name][twice[0]]))):
            if len({(names[index], others[other][index]) for index in twice}) == len(twice):
                remedy = f"Tell them apart with `name: [{', '.join([*attributes, other])}]`"
        raise InputError(f"{path}: several features are named {listed(repeated)}. {remedy}.")
    return names


def _attribute_settings(
    path: Path, features: "Features", table: RegionTable, kept: list[int], places: list[str]
) -> list[dict[str, Any]]:
    """An attribute is read as a table's column is."""
    columns = []
    for key, attribute in table.attributes.items():
        if key == "name" or not header_score(Region.model_fields, [key]):
            remedy = suggest(key, [name for name in Region.model_fields if name != "name"])
            raise InputError(
                f"regions.attributes: {quoted(key)} is no key that an attribute can give. Write "
                f"the key first and then the attribute, as `area_ha: MAIZE_HA`. {remedy}"
            )
        if key in _OTHER_UNITS and re.search(_OTHER_UNITS[key], attribute, re.IGNORECASE):
            raise InputError(
                f"regions.attributes: by its name, {quoted(attribute)} is in another unit than "
                f"{key}, and is not converted. Convert it, or rename it if its name misleads."
            )
        texts = features.texts(attribute)
        columns.append(Column(key, [texts[index] for index in kept]))
    records = Records("regions.attributes", places, columns, table.date_order, in_workbook=False)
    rows = rows_in(records, table, path.parent, Region.model_fields)
    return [sound_settings(row) for row in rows]
