"""regions.geojson: where a backtest's regions lie, and their weights (RFC 7946)."""

import json
from pathlib import Path

from agrischolar.config.experiment import Experiment
from agrischolar.config.region import Region
from agrischolar.reading.atomic import write_text

REGIONS_GEOJSON = "regions.geojson"


def write_regions(folder: Path, experiment: Experiment) -> None:
    """A feature for each region, in the experiment's order: its boundary, or else its site."""
    boundaries = experiment.boundaries
    features = ",\n".join(_feature(one, boundaries.get(one.name)) for one in experiment.regions)
    text = f'{{"type":"FeatureCollection","features":[\n{features}\n]}}\n'
    write_text(folder / REGIONS_GEOJSON, text)


def _feature(region: Region, boundary: str | None) -> str:
    site = {"type": "Point", "coordinates": [region.longitude, region.latitude]}
    feature = {
        "type": "Feature",
        "properties": {
            "region": region.name,
            "latitude": region.latitude,
            "longitude": region.longitude,
            "area_ha": region.area_ha,
        },
        "geometry": json.loads(boundary) if boundary else site,
    }
    return json.dumps(feature, ensure_ascii=False, separators=(",", ":"))
