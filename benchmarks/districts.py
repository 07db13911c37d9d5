"""Write an experiment for India's districts, to measure scale. Its map shows no agronomy.

    python benchmarks/districts.py FOLDER --data DIR [--districts 100] [--years 30]

DIR holds india/, oni/ and weather/. The boundaries are real, and so is the maize area of each
district whose name and state are spelt exactly as in ICRISAT's table. All else is made up:

- A cell's weather is a blend of the two stations by inverse squared distance, with its own seeded
  noise. Its rain is one station's for a whole year, drawn by the same weights, times a smooth
  factor. Anantapur's record covers 1980-2010, so its other years repeat those 28 years away.
- Soils are smooth patches of the three built-in ones.
- A district is irrigated if its census code is even.
- Any other district grows maize on 2 % of its land.
"""

import argparse
from pathlib import Path

import geopandas
import netCDF4
import numpy as np
import pandas as pd
import rasterio
import xarray as xr
import yaml
from rasterio.transform import from_origin

from agrischolar.geography.shapes import site_in
from agrischolar.reading.names import joined_name
from agrischolar.weather.solar import extraterrestrial_mj_m2

STATIONS = {"patancheru": (17.51, 78.27), "anantapur": (14.68, 77.62)}
DAYS = pd.date_range("1978-01-01", "2018-07-31")
DAY_OF_YEAR, YEAR = DAYS.day_of_year.to_numpy(), (DAYS.year - DAYS.year[0]).to_numpy()
LAST_SOWING_YEAR, MOST_YEARS = 2017, 30
SOUTH, NORTH, WEST, EAST, STEP_DEG = 6, 38, 68, 98, 0.25
UNITS = {"tmin": "degC", "tmax": "degC", "rain": "mm", "radiation": "MJ m-2 d-1"}
SOILS = {1: "alfisol", 2: "inceptisol", 3: "vertisol"}
MADE_UP_SHARE = 0.02
EQUAL_AREA = "EPSG:6933"
SEED = 19


def choose_districts(data: Path, count: int | None, spread: bool) -> geopandas.GeoDataFrame:
    districts = geopandas.read_file(data / "india" / "india_district.geojson")
    districts = districts[districts.geometry.notna()]
    points = districts.representative_point()
    if not count or count >= len(districts):
        return districts
    if spread:
        by_place = np.lexsort((points.x, points.y.round()))
        chosen = by_place[np.linspace(0, len(districts) - 1, count).round().astype(int)]
    else:
        north, east = STATIONS["patancheru"]
        chosen = np.hypot(points.y - north, points.x - east).to_numpy().argsort()[:count]
    return districts.iloc[np.sort(chosen)]


def station_days(data: Path, name: str) -> np.ndarray:
    record = pd.read_csv(data / "weather" / f"{name}.csv", index_col="date", parse_dates=True)
    days = record.reindex(DAYS)
    for years in (28, -28):  # after which the leap years fall alike
        days = days.fillna(record.set_axis(record.index + pd.DateOffset(years=years)))
    return days.to_numpy()


def cell_weather(stations: np.ndarray, north: float, east: float, top: np.ndarray) -> np.ndarray:
    """A row for each of UNITS. `top` is the radiation above the atmosphere, over Patancheru's."""
    random = np.random.default_rng([SEED, round(north * 1000), round(east * 1000)])
    weights = np.array(
        [1 / (0.01 + (north - n) ** 2 + (east - e) ** 2) for n, e in STATIONS.values()]
    )
    weights /= weights.sum()
    tmin_c, tmax_c, _, radiation = np.tensordot(weights, stations, 1).T
    # Northern winters are cooler, or the record would be warned of as another latitude's.
    season = -np.cos(2 * np.pi * (DAY_OF_YEAR - 10) / 365) - 1
    shift_c = 0.15 * max(north - 17.5, 0) * season + random.normal(0, 0.4, len(DAYS))
    rainy = (random.random(YEAR.max() + 1) > weights[0]).astype(int)[YEAR]
    wetness = 1.1 + 0.3 * np.sin(east / 4) * np.cos(north / 5)
    rain_mm = stations[rainy, np.arange(len(DAYS)), 2] * wetness
    rain_mm *= random.lognormal(-0.02, 0.2, len(DAYS))
    return np.round([tmin_c + shift_c, tmax_c + shift_c, rain_mm, radiation * top], 1)


def write_weather(path: Path, data: Path, districts: geopandas.GeoDataFrame) -> None:
    """Only the cells at the districts' sites are filled in, which spares a few gigabytes."""
    latitudes = np.arange(SOUTH, NORTH, STEP_DEG) + STEP_DEG / 2
    longitudes = np.arange(WEST, EAST, STEP_DEG) + STEP_DEG / 2
    mended = districts.make_valid(method="structure", keep_collapsed=False)
    cells = {
        (int(abs(latitudes - north).argmin()), int(abs(longitudes - east).argmin()))
        for north, east in map(site_in, mended)
    }
    stations = np.array([station_days(data, name) for name in STATIONS])
    dates = DAYS.to_numpy().astype("datetime64[D]")
    usual = extraterrestrial_mj_m2(dates, STATIONS["patancheru"][0])
    xr.Dataset(coords={"time": DAYS, "lat": latitudes, "lon": longitudes}).to_netcdf(path)
    with netCDF4.Dataset(path, "a") as grid:
        for name, unit in UNITS.items():
            layout = {"chunksizes": (len(DAYS), 1, 1), "compression": "zlib", "complevel": 1}
            dims = ("time", "lat", "lon")
            grid.createVariable(name, "f4", dims, fill_value=np.nan, **layout).units = unit
        for row, column in sorted(cells):
            top = np.minimum(extraterrestrial_mj_m2(dates, latitudes[row]) / usual, 1)
            values = cell_weather(stations, latitudes[row], longitudes[column], top)
            for name, series in zip(UNITS, values, strict=True):
                grid[name][:, row, column] = series


def write_soils(path: Path) -> None:
    step_deg = 0.05
    north, east = np.mgrid[NORTH:SOUTH:-step_deg, WEST:EAST:step_deg]
    patches = np.sin(east / 1.7 + north / 3.1) + np.cos(north / 1.3 - east / 4.3)
    classes = np.digitize(patches, [-0.45, 0.45]).astype("uint8") + 1
    height, width = classes.shape
    placing = from_origin(WEST, NORTH, step_deg, step_deg)
    with rasterio.open(path, "w", "GTiff", width, height, 1, "EPSG:4326", placing, "uint8") as soil:
        soil.write(classes, 1)


def district_settings(data: Path, districts: geopandas.GeoDataFrame) -> pd.DataFrame:
    record = pd.read_csv(data / "india" / "icrisat_dld_2000_2017.csv")
    record = record[record["MAIZE AREA (1000 ha)"] >= 0]
    recorded_ha = 1000 * record.groupby(["Dist Name", "State Name"])["MAIZE AREA (1000 ha)"].mean()
    names = list(zip(districts["district"], districts["st_nm"], strict=True))
    area_ha = recorded_ha.reindex(names).to_numpy()
    made_up_ha = MADE_UP_SHARE * districts.to_crs(EQUAL_AREA).area.to_numpy() / 1e4
    return pd.DataFrame(
        {
            "name": map(joined_name, names),
            "water": np.where(districts["censuscode"] % 2 == 0, "irrigated", "rainfed"),
            "area_ha": np.where(np.isnan(area_ha), made_up_ha, area_ha).round().astype(int),
            "# area from": np.where(np.isnan(area_ha), "made up", "ICRISAT"),
        }
    )


def write_experiment(
    folder: Path, data: Path, count: int | None = None, years: int = 30, spread: bool = False
) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    districts = choose_districts(data, count, spread)
    (folder / "districts.geojson").write_text(districts.to_json(drop_id=True), "utf-8")
    write_weather(folder / "weather.nc", data, districts)
    write_soils(folder / "soils.tif")
    settings = district_settings(data, districts)
    settings.to_csv(folder / "districts.csv", index=False)
    experiment = {
        "name": "districts",
        "oni": str(data.resolve() / "oni" / "oni.ascii.txt"),
        "variants": ["pop", "robust"],
        "regions": {
            "file": "districts.geojson",
            "name": ["district", "st_nm"],
            "repair": True,
            "table": "districts.csv",
            "rasters": {"soil": "soils.tif"},
            "soil_classes": SOILS,
            "defaults": {
                "crop": "maize",
                "years": f"{LAST_SOWING_YEAR - years + 1}-{LAST_SOWING_YEAR}",
                "weather": "weather.nc",
            },
        },
    }
    (folder / "experiment.yaml").write_text(yaml.safe_dump(experiment, sort_keys=False))
    recorded = (settings["# area from"] == "ICRISAT").sum()
    print(f"{len(districts)} districts, {recorded} with ICRISAT's maize area, x {years} years")
    return folder / "experiment.yaml"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--districts", type=int, help="only so many, the nearest to Patancheru")
    parser.add_argument("--spread", action="store_true", help="choose them all over the country")
    parser.add_argument("--years", type=int, default=MOST_YEARS, choices=range(1, MOST_YEARS + 1))
    given = parser.parse_args()
    print(write_experiment(given.folder, given.data, given.districts, given.years, given.spread))


if __name__ == "__main__":
    main()
