"""A large backtest's folder for benchmarks/report.py, cloned from a small one's seasons."""

import csv
import json
import math
import random
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import Any

from agrischolar.backtesting.records import SeasonKey
from agrischolar.results.store import Store

_TABLES = ("seasons.csv", "advisories.csv", "operations.csv")
_FIRST_YEAR = 1991
_CELL_DEGREES, _CELL_POINTS = 0.8, 40
Clones = dict[tuple[str, int], tuple[str, int]]
"""From a new region and year to those that it copies."""


def clone(source: Path, target: Path, regions: int, years: int, boundaries: Path | None) -> None:
    """Each region takes one of the source's, and each year one of that region's at random."""
    manifest = json.loads((source / "manifest.json").read_text("utf-8"))
    originals, weather = manifest["configuration"]["regions"], manifest["inputs"]["weather"]
    chance, span = random.Random(0), list(range(_FIRST_YEAR, _FIRST_YEAR + years))
    clones: Clones = {}
    settings, features, records = [], [], {}
    for number, geometry in enumerate(_geometries(regions, boundaries)):
        name, original = f"region {number:04}", chance.choice(originals)
        clones |= {
            (name, year): (original["name"], chance.choice(original["years"])) for year in span
        }
        longitude, latitude = _first_point(geometry["coordinates"])
        own = {"latitude": latitude, "longitude": longitude, "area_ha": chance.randrange(40_000)}
        settings.append(original | own | {"name": name, "years": span})
        properties = own | {"region": name}
        features.append({"type": "Feature", "properties": properties, "geometry": geometry})
        records[name] = weather[original["name"]]

    target.mkdir(parents=True)
    for table in _TABLES:
        _clone_table(source / table, target / table, clones)
    manifest["seasons"] = _clone_store(source / "store.db", target / "store.db", clones)
    manifest["configuration"]["regions"], manifest["inputs"]["weather"] = settings, records
    (target / "manifest.json").write_text(json.dumps(manifest), "utf-8")
    collection = {"type": "FeatureCollection", "features": features}
    (target / "regions.geojson").write_text(json.dumps(collection), "utf-8")


def _geometries(count: int, boundaries: Path | None) -> list[dict[str, Any]]:
    """The file's, then dots among them. Without a file, a grid of round cells."""
    if boundaries:
        features = json.loads(boundaries.read_text("utf-8"))["features"]
        found = [one["geometry"] for one in features if one["geometry"]][:count]
        sites = (
            _first_point(found[n % len(found)]["coordinates"]) for n in range(len(found), count)
        )
        return found + [{"type": "Point", "coordinates": site} for site in sites]
    across = math.ceil(math.sqrt(count))
    turns = [2 * math.pi * (n % _CELL_POINTS) / _CELL_POINTS for n in range(_CELL_POINTS + 1)]
    cells = []
    for row, column in (divmod(number, across) for number in range(count)):
        points = [(column + math.cos(turn) / 2, row + math.sin(turn) / 2) for turn in turns]
        ring = [(70 + _CELL_DEGREES * x, 8 + _CELL_DEGREES * y) for x, y in points]
        cells.append({"type": "Polygon", "coordinates": [ring]})
    return cells


def _first_point(coordinates: Any) -> Any:
    return (
        coordinates[:2] if isinstance(coordinates[0], float | int) else _first_point(coordinates[0])
    )


def _clone_table(source: Path, target: Path, clones: Clones) -> None:
    class Echo:
        write = staticmethod(str)

    as_line = csv.writer(Echo, lineterminator="\n").writerow
    lines = defaultdict(list)
    with source.open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    for region, year, *rest in rows:
        lines[region, int(year)].append(as_line(rest))
    with target.open("w", encoding="utf-8", newline="") as file:
        file.write(as_line(header))
        for (region, year), original in clones.items():
            file.writelines(f"{region},{year},{line}" for line in lines[original])


def _clone_store(source: Path, target: Path, clones: Clones) -> dict[str, int]:
    """Without the weeks, which the report takes from the tables. Returns the manifest's counts."""
    records = defaultdict(list)
    with closing(Store(source)) as store:
        for key in store.seasons():
            if record := store.season(key):
                records[key.region, key.year].append((key, record))
    counts = {"ok": 0, "failed": 0, "unfinished": 0}
    with closing(Store(target)) as store, store.writing():
        for (region, year), original in clones.items():
            for key, record in records[original]:
                new = SeasonKey(region, year, key.scenario, key.variant)
                store.begin({new: "clone"})
                store.finish(new, record, {})
                counts[record.status] += 1
    return counts
