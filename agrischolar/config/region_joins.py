"""Settings that regions take from other files: a table joined by name, and rasters."""

from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agrischolar.config.region import Region
from agrischolar.config.region_rows import RegionRow, sound_settings
from agrischolar.config.region_source import RegionTable
from agrischolar.config.rows import Row, merged, read_rows
from agrischolar.errors import InputError
from agrischolar.geography.extra import require
from agrischolar.reading.layout import Layout
from agrischolar.reading.names import joined_name, listed

if TYPE_CHECKING:
    from agrischolar.geography.rasters import Raster

Soils = dict[str, Any]
"""The soil of each class. None stands for land that isn't farmed."""
# Any other key of a soil only adjusts one that is chosen elsewhere.
_CHOOSE_A_SOIL = {"preset", "file", "id", "sand_pct", "clay_pct", "layers"}


def join_table(rows: list[RegionRow], table: RegionTable, passed_over: set[str]) -> list[str]:
    """Add each region's row to its settings. Returns warnings."""
    if not table.table:
        return []
    path, example = table.table.file, "name,area_ha"
    read = read_rows(path, table.table, Region.model_fields, "regions", example, None, table.name)
    joined = _by_name(path, read)
    names = {row.name for row in rows}
    spare = [name for name in joined if name not in names and name not in passed_over]
    bare = [row.name for row in rows if row.name not in joined and not row.fault]
    if spare and bare:  # which is what a misspelt name looks like
        raise InputError(
            f"Names in {path} don't match the regions', and none is guessed.\n"
            f"Rows with no region: {listed(spare, None)}.\n"
            f"Regions with no row: {listed(bare, None)}.\n"
            "Spell them alike, or remove the rows that belong to no region."
        )
    for row in rows:
        if own := joined.get(row.name):
            row.settings = merged(row.settings, sound_settings(own))
            row.place = own.place
    if spare:
        return [f"{path.name} has rows for no region, which aren't used: {listed(spare)}."]
    return [f"{path.name} has no row for {listed(bare)}, so it gives them nothing."] if bare else []


def _by_name(path: Path, rows: Sequence[Row], noun: str = "name") -> dict[str, Row]:
    names = [joined_name([str(row.settings.get("name", ""))]) for row in rows]
    for name, row in zip(names, rows, strict=True):
        if not name:
            raise row.fault or InputError(f"{row.place} has no {noun}. Give one, under `{noun}`.")
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"{path} has several rows for {listed(repeated)}. Keep one for each.")
    return dict(zip(names, rows, strict=True))


def read_soil_classes(table: RegionTable) -> Soils:
    given = table.soil_classes
    if isinstance(given, Path):
        rows = read_rows(given, Layout(), ("name", "soil"), "soils", "class,soil", None, ["class"])
        by_class = _by_name(given, rows, "class")
        for row in by_class.values():
            if "soil" not in sound_settings(row):
                raise InputError(f"{row.place} has no soil. Write `null` if it isn't farmed.")
        given = {name: row.settings["soil"] for name, row in by_class.items()}
    no_soil = (None, "none", {"preset": None})
    return {_class(name): None if soil in no_soil else soil for name, soil in given.items()}


def _class(value: object) -> str:
    """One spelling for 7, 07 and 7.0, and for Black and black."""
    try:
        return f"{float(str(value)):.15g}"
    except ValueError:
        return str(value).casefold()


def map_soil_classes(rows: list[RegionRow], soils: Soils) -> None:
    """Where an attribute or a column holds a class in place of a soil's name."""
    for row in rows:
        soil = row.settings.get("soil")
        if isinstance(soil, dict) and (name := _class(soil.get("preset", ""))) in soils:
            if soils[name] is None:
                row.fault = row.fault or "has a class of soil that isn't farmed"
                continue
            others = {key: value for key, value in soil.items() if key != "preset"}
            row.settings["soil"] = _adjusted(soils[name], others)


def _adjusted(soil: Any, keys: dict[str, Any]) -> Any:
    chosen = {"preset": soil} if isinstance(soil, str) else soil
    return merged(chosen, keys) if keys else chosen


def read_rasters(rows: list[RegionRow], table: RegionTable, soils: Soils) -> list[str]:
    """Give each region what it lacks, or else a fault. Returns warnings."""
    warnings = []
    for key, source in table.rasters:
        if source is None:
            continue
        for module in ("rasterio", "geopandas"):
            require(module, f"Reading {source.file.name}")
        from agrischolar.geography.rasters import NoValueError, open_raster

        # A site that isn't two numbers is refused later, at its own place.
        lacking = [row for row in rows if not row.fault and _lacks(row, key) and _site(row)]
        with open_raster(source.file, source.band, source.crs) as raster:
            for row in lacking:
                try:
                    row.settings[key] = _value(raster, row, key, table, soils)
                except NoValueError as error:
                    row.fault = str(error)
        if key == "area_ha" and (none := [r.name for r in lacking if r.settings.get(key) == 0]):
            warnings.append(
                f"{source.file.name} shows none of the crop in {listed(none)}, so they have no "
                "weight in totals."
            )
    return warnings


def _lacks(row: RegionRow, key: str) -> bool:
    own = row.settings.get(key, {})
    return isinstance(own, dict) and not (own.keys() & _CHOOSE_A_SOIL if key == "soil" else own)


def _site(row: RegionRow) -> tuple[float, float] | None:
    north, east = row.settings.get("latitude"), row.settings.get("longitude")
    is_known = isinstance(north, int | float) and isinstance(east, int | float)
    return (row.settings["latitude"], row.settings["longitude"]) if is_known else None


def _value(raster: "Raster", row: RegionRow, key: str, table: RegionTable, soils: Soils) -> Any:
    from shapely import Point

    site = _site(row)
    assert site
    shape = Point(site[::-1]) if row.shape is None else row.shape
    if key == "elevation_m":
        return round(raster.at(*site), 1)
    if key == "area_ha":
        assert table.rasters.area_ha
        assert table.rasters.area_ha.unit
        return raster.crop_area_ha(shape, table.rasters.area_ha.unit)
    soil = _commonest_soil([_class(value) for value in raster.classes(shape)], soils)
    return _adjusted(soil, row.settings["soil"]) if "soil" in row.settings else soil


def _commonest_soil(classes: Collection[str], soils: Soils) -> Any:
    from agrischolar.geography.rasters import NoValueError

    for name in classes:
        if name not in soils:
            raise NoValueError(f"lies mostly on the class {name}, which `soil_classes` lacks")
        if soils[name] is not None:
            return soils[name]
    raise NoValueError("lies wholly on classes of soil that aren't farmed")
