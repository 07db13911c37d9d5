"""Small files of boundaries and rasters, and experiments on them."""

import geopandas
import numpy as np
import rasterio
from rasterio.transform import Affine
from shapely import Polygon, box

from agrischolar.config.experiment import load_experiment
from tests.builders import REGION

DEFAULTS = {key: REGION[key] for key in ("years", "water", "weather", "soil")}
BOWTIE = Polygon([(78, 17), (79, 18), (79, 17), (78, 17.8)])
DISTRICTS = {
    "district": ["Medak", "Aurangabad", "Aurangabad"],
    "state": ["Telangana", "Bihar", "Maharashtra"],
    "maize_ha": [1.25, np.nan, 300],
    "geometry": [box(78, 17, 79, 18), box(79, 17, 80, 18), box(78, 18, 79, 19)],
}
NAMES = ["Medak (Telangana)", "Aurangabad (Bihar)", "Aurangabad (Maharashtra)"]


def districts(**columns):
    return geopandas.GeoDataFrame(DISTRICTS | columns, crs="EPSG:4326")


def write_districts(folder, **columns):
    (folder / "districts.geojson").write_text(districts(**columns).to_json())
    return folder / "districts.geojson"


def load(file, defaults=None, scenarios=None, **keys):
    regions = {"file": file, "name": ["district", "state"]} if file else {}
    regions |= {"defaults": DEFAULTS | (defaults or {})} | keys
    more = {"scenarios": scenarios} if scenarios else {}
    return load_experiment({"variants": ["pop"], "regions": regions} | more)


def write_raster(path, values, west=78, north=19, step=0.5, crs="EPSG:4326", nodata=None):
    values = np.asarray(values, "float32")
    (height, width), placing = values.shape, Affine(step, 0, west, 0, -step, north)
    with rasterio.open(path, "w", "GTiff", width, height, 1, crs, placing, "float32", nodata) as to:
        to.write(values, 1)
    return path
