"""The settings of `regions:` where it names a table, a file of boundaries or a grid."""

import math
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from agrischolar.config.base import ConfigPath, Number, Section, Whole
from agrischolar.config.layout import LayoutSettings, TableFile
from agrischolar.config.placed import refusal_at
from agrischolar.config.profile import Latitude, Longitude
from agrischolar.reading import limits
from agrischolar.reading.layout import Layout, Texts

UNUSABLE = "unusable"
_BOUNDARY_SUFFIXES = (".geojson", ".json", ".gpkg", ".shp", ".zip")
_BOUNDARY_KEYS = ("layer", "crs", "name", "where", "attributes", "repair")


class Grid(Section):
    """Square cells over a box, each of them a region."""

    latitude: tuple[Latitude, Latitude]
    """From south to north."""
    longitude: tuple[Longitude, Longitude]
    """From west to east."""
    step_deg: Annotated[Number, Field(ge=0.001, le=10)]
    """The side of a cell."""

    @model_validator(mode="after")
    def _is_a_box(self) -> Self:
        cells = 1
        for key, first in (("latitude", "south"), ("longitude", "west")):
            low, high = getattr(self, key)
            if low >= high:
                raise refusal_at((key,), f"write the {first} edge first, and then the other")
            cells *= math.ceil((high - low) / self.step_deg - 1e-6)
        if cells > limits.REGIONS:
            raise ValueError(f"{cells:,} cells are over the limit of {limits.REGIONS:,} regions")
        return self


class RasterFile(Section):
    """A raster's path, alone or with options."""

    file: ConfigPath
    """A GeoTIFF, or another raster that GDAL reads."""
    band: Annotated[Whole, Field(ge=1)] | None = None
    """Which to read, where it has several."""
    crs: str | None = None
    """Its coordinate reference system, as EPSG:4326, in place of the file's own."""

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, given: Any) -> Any:
        return {"file": given} if isinstance(given, str | Path) else given


class AreaRaster(RasterFile):
    unit: Literal["ha", "share", "pct"] | None = None
    """Whether a cell holds the crop's hectares, or its share of the cell from 0 to 1, or that
    share in percent. It must be given."""

    @model_validator(mode="after")
    def _has_unit(self) -> Self:
        if self.unit is None:
            raise ValueError(
                "say what a cell holds, as {file: FILE, unit: ha} for the crop's hectares, or "
                "`unit: share` or `unit: pct` for its part of the cell"
            )
        return self


class Rasters(Section):
    """Each serves the regions that have no value of their own."""

    soil: RasterFile | None = None
    """Of classes. A region takes the one that covers most of it."""
    elevation_m: RasterFile | None = None
    """Read at the site."""
    area_ha: AreaRaster | None = None
    """Added up within the boundary."""


class RegionTable(LayoutSettings):
    """Many regions at once, over shared defaults."""

    file: ConfigPath | None = None
    """A table with a row for each region, or their boundaries as GeoJSON, a GeoPackage or a
    shapefile, which may be zipped."""
    grid: Grid | None = None
    """In place of a file."""
    defaults: dict[str, Any] = {}  # noqa: RUF012 (pydantic copies defaults)
    """A region's keys, for those that have no value of their own."""
    layer: str | None = None
    """Of a GeoPackage or an archive that has several."""
    crs: str | None = None
    """The boundaries' coordinate reference system, as EPSG:32643, in place of the file's own."""
    name: Texts = ()
    """The attribute that names a region, or several, which give `Aurangabad (Bihar)`."""
    where: dict[str, Texts] = {}  # noqa: RUF012
    """For each attribute, the value or values of the features to keep."""
    attributes: dict[str, str] = {}  # noqa: RUF012
    """For each of a region's keys, the attribute that gives it."""
    repair: bool = False
    """Whether to mend a boundary that crosses itself."""
    table: TableFile | None = None
    """More settings, in a row for each region, joined by its name."""
    rasters: Rasters = Rasters()
    soil_classes: dict[str, Any] | ConfigPath = {}  # noqa: RUF012
    """The soil of each class in a raster, an attribute or a column; or a table of them."""
    leave_out: Texts = ()
    """Regions' names. The word `unusable` stands for all that have no place or no data."""

    @property
    def has_boundaries(self) -> bool:
        return self.file is not None and self.file.suffix.lower() in _BOUNDARY_SUFFIXES

    @model_validator(mode="after")
    def _keys_fit_the_source(self) -> Self:
        if (self.file is None) == (self.grid is None):
            raise ValueError("give either a file or a grid")
        for key in () if self.has_boundaries else _BOUNDARY_KEYS:
            if getattr(self, key):
                suffixes = ", ".join(_BOUNDARY_SUFFIXES)
                raise refusal_at((key,), f"this goes only with a file of boundaries ({suffixes})")
        for key in Layout.model_fields if self.grid or self.has_boundaries else ():
            if getattr(self, key) and (self.grid or key not in ("missing", "date_order")):
                raise refusal_at((key,), "this is a table's option; put it under `table`")
        if self.rasters.soil and not self.soil_classes:
            raise refusal_at(
                ("rasters", "soil"), "add the soil of each class, as `soil_classes: {1: alfisol}`"
            )
        return self
