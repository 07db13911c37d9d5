"""What a raster holds at a site or within a boundary. Only the cells under it are read."""

import json
import math
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import numpy as np
import rasterio
import shapely
from numpy.typing import NDArray
from pyproj import Transformer
from rasterio.errors import RasterioError
from rasterio.features import rasterize
from rasterio.transform import Affine
from rasterio.windows import Window

from agrischolar.errors import InputError
from agrischolar.geography.crs import WGS84, known_crs
from agrischolar.geography.shapes import Shape, area_ha
from agrischolar.reading.text import read_start

Floats = NDArray[np.float64]
AreaUnit = Literal["ha", "share", "pct"]

_CACHE_BYTES = 64 * 2**20  # GDAL would take a twentieth of the machine's memory
_STRIP_CELLS = 2**21
_FEW_CELLS = 36  # so few are cut exactly, and more are sampled
# The fewest samples within a boundary's box, which a sum needs more of than a ranking does.
_SUM_SAMPLES, _RANK_SAMPLES = 40_000, 1000
_LEAST_COVERED = 0.98
_MOST_HARVESTS = 3  # a year, which a map of harvested area adds up


class NoValueError(Exception):
    """Why a region has no value, as the rest of a sentence that starts with its name."""


@contextmanager
def open_raster(path: Path, band: int | None, crs: str | None) -> Iterator["Raster"]:
    read_start(path, 0)  # refuses what can't be read
    try:
        with (
            warnings.catch_warnings(action="ignore"),  # a missing CRS is refused
            rasterio.Env(GDAL_CACHEMAX=_CACHE_BYTES),
            rasterio.open(path) as dataset,
        ):
            yield Raster(path, dataset, band, crs)
    except RasterioError:
        raise InputError(f"{path} is damaged, or is no raster. Save it as a GeoTIFF.") from None


class Raster:
    def __init__(self, path: Path, dataset: Any, band: int | None, crs: str | None) -> None:
        if (band is None and dataset.count != 1) or (band or 1) > dataset.count:
            raise InputError(f"{path} has {dataset.count} band(s). Choose one, as `band: 1`.")
        if dataset.transform.is_identity:
            raise InputError(f"{path} doesn't say where its cells lie. Save it as a GeoTIFF.")
        self._path, self._dataset, self._band = path, dataset, band or 1
        own = known_crs(path, dataset.crs and dataset.crs.to_wkt(), crs)
        self._to_own = Transformer.from_crs(WGS84, own, always_xy=True)
        # Some count east all the way round, and end with the western hemisphere.
        self._west_deg = dataset.bounds.left if own.is_geographic else -math.inf
        self._to_cells = np.reshape(tuple(~dataset.transform), (3, 3))[:2].T

    def at(self, latitude: float, longitude: float) -> float:
        ((values, _),) = self._under(self._in_cells(shapely.Point(longitude, latitude)), 1)
        if np.isnan(values[0]):
            raise NoValueError(f"lies on a cell of {self._path.name} that has no data")
        return float(values[0])

    def classes(self, shape: Shape) -> list[float]:
        """The values under it, from the one that covers most of it."""
        covered: Counter[float] = Counter()
        for values, shares in self._under(self._in_cells(shape), _RANK_SAMPLES):
            known = ~np.isnan(values)
            found, index = np.unique(values[known], return_inverse=True)
            totals = np.bincount(index, shares[known]).tolist()
            covered.update(dict(zip(found.tolist(), totals, strict=True)))
        if not covered:
            raise NoValueError(f"lies on cells of {self._path.name} that have no data")
        return sorted(covered, key=lambda value: (-round(covered[value], 9), value))

    def crop_area_ha(self, shape: Shape, unit: AreaUnit) -> float:
        """A cell counts by its part inside the boundary, and one with no data has no crop."""
        if not shape.area:
            raise NoValueError(f"has no boundary within which to add up {self._path.name}")
        own = self._in_cells(shape)
        extent = shapely.box(0, 0, self._dataset.width, self._dataset.height)
        is_within = shapely.envelope(own).within(extent)
        if not is_within and own.buffer(0).intersection(extent).area < _LEAST_COVERED * own.area:
            raise NoValueError(f"reaches beyond {self._path.name}")
        total = cells = 0.0
        most = {"ha": math.inf, "share": 1, "pct": 100}[unit] * _MOST_HARVESTS
        for values, shares in self._under(own, _SUM_SAMPLES):
            if (odd := (values < 0) | (values > most)).any():
                raise self._other_unit(f"a cell holds {values[odd][0]:g}", unit)
            total += float(np.nansum(values * shares))
            cells += float(shares.sum())
        if not cells:
            raise NoValueError(f"is too thin to measure on {self._path.name}")
        mean, land_ha = total / cells, area_ha(shape)
        crop_ha = mean * {"ha": own.area, "share": land_ha, "pct": land_ha / 100}[unit]
        if crop_ha > _MOST_HARVESTS * land_ha * 1.05:
            raise self._other_unit(f"{land_ha:,.0f} ha of land would grow {crop_ha:,.0f}", unit)
        return float(f"{crop_ha:.6g}")

    def _other_unit(self, finding: str, unit: AreaUnit) -> InputError:
        return InputError(
            f"{self._path}: {finding}, which is no crop area in `unit: {unit}`. Correct the unit, "
            "or mark that value as the raster's no-data value."
        )

    def _in_cells(self, shape: Shape) -> Shape:
        """In columns and rows."""

        def convert(points: Floats) -> Floats:
            x, y = self._to_own.transform(points[:, 0], points[:, 1])
            x = x + 360 if x.max() < self._west_deg else x
            return np.asarray(np.column_stack([x, y, np.ones(len(points))]) @ self._to_cells)

        own = shapely.transform(shape, convert)
        left, top, right, bottom = own.bounds
        reaches = left < self._dataset.width and top < self._dataset.height
        if not (reaches and min(right, bottom) >= 0 and math.isfinite(sum(own.bounds))):
            raise NoValueError(f"lies outside {self._path.name}")
        return own

    def _under(self, own: Shape, samples: int) -> Iterator[tuple[Floats, Floats]]:
        """Strip by strip, the value of each cell under the shape, and the share of it that is."""
        left, top = (max(0, math.floor(edge)) for edge in own.bounds[:2])
        right = min(math.floor(own.bounds[2]) + 1, self._dataset.width)
        bottom = min(math.floor(own.bounds[3]) + 1, self._dataset.height)
        cells, rows = (right - left) * (bottom - top), max(1, _STRIP_CELLS // (right - left))
        for row in range(top, bottom, rows):
            window = Window(left, row, right - left, min(rows, bottom - row))
            shares = _shares(own, window, cells, samples)
            read = self._dataset.read(self._band, window=window, masked=True)[shares > 0]
            values = read.astype(float).filled(np.nan) * self._dataset.scales[self._band - 1]
            yield values + self._dataset.offsets[self._band - 1], shares[shares > 0]


def _shares(own: Shape, window: Any, cells: int, samples: int) -> Floats:
    """How much of each of the window's cells lies in the shape, whose box has that many."""
    (top, bottom), (left, right) = window.toranges()
    if cells == 1:
        return np.ones((1, 1))
    if cells <= _FEW_CELLS and own.is_valid:
        rows, columns = np.mgrid[top:bottom, left:right]
        boxes = shapely.box(columns, rows, columns + 1, rows + 1)
        return np.asarray(shapely.area(shapely.intersection(boxes, own)))
    fine, height, width = math.ceil(math.sqrt(samples / cells)), bottom - top, right - left
    placing = Affine(1 / fine, 0, left, 0, 1 / fine, top)
    outline = json.loads(shapely.to_geojson(own))  # faster than the library's own way to it
    inside = rasterize([outline], (height * fine, width * fine), transform=placing, dtype="uint8")
    return np.asarray(inside.reshape(height, fine, width, fine).sum(axis=1).sum(axis=2) / fine**2)
