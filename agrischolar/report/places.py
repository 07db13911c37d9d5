"""Where a backtest's regions lie."""

import json
from typing import Any

import numpy as np

from agrischolar.errors import InputError
from agrischolar.report.backtest import Backtest
from agrischolar.report.files import REBUILD_TABLES
from agrischolar.report.projection import Place, Points
from agrischolar.results.regions import REGIONS_GEOJSON

_FEWEST_POINTS = 4  # of a closed ring


def read_places(backtest: Backtest) -> list[Place]:
    """Every region of the experiment. Those of a folder from an earlier release are dots."""
    path = backtest.folder / REGIONS_GEOJSON
    try:
        features = json.loads(path.read_text("utf-8-sig"))["features"] if path.exists() else []
        boundaries = {one["properties"]["region"]: _polygons(one["geometry"]) for one in features}
    except OSError as error:
        raise InputError(f"{path} can't be read ({error.strerror}). {REBUILD_TABLES}") from None
    except (ValueError, KeyError, TypeError, IndexError):
        raise InputError(
            f"{path} was changed after the backtest wrote it. {REBUILD_TABLES}"
        ) from None
    return [
        Place(one["name"], one["latitude"], one["longitude"], boundaries.get(one["name"], ()))
        for one in backtest.settings["regions"]
    ]


def _polygons(geometry: dict[str, Any]) -> list[list[Points]]:
    if geometry["type"] == "Point":
        return []
    parts = geometry["coordinates"]
    polygons = {"Polygon": [parts], "MultiPolygon": parts}[geometry["type"]]
    return [list(map(_ring, polygon)) for polygon in polygons if polygon]


def _ring(coordinates: Any) -> Points:
    points = np.array(coordinates, float)[:, [0, 1]]
    # Metres, as a GIS may save them, are out of this range.
    if len(points) < _FEWEST_POINTS or not (np.abs(points) <= [360, 90]).all():
        raise ValueError
    return points
