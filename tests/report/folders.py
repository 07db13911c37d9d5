"""Backtest folders of any shape: one real season, copied with the yields that a test chooses."""

import base64
import copy
import gzip
import html
import json
import re
import tempfile
from contextlib import closing
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path

from agrischolar.backtesting.prepare import prepare
from agrischolar.backtesting.records import SeasonKey, SeasonRecord
from agrischolar.config.experiment import load_experiment
from agrischolar.config.preset import built_in_presets
from agrischolar.results.folder import STORE
from agrischolar.results.manifest import versions, write_manifest
from agrischolar.results.store import Store
from agrischolar.results.streaming import read_store, write_tables
from tests.builders import run, short, write_experiment

HOSTILE = ["<script>alert(1)</script>", "=1+1", "../x", "ಮಂಡ್ಯ"]
GRAIN_PRICE = 20.0


@cache
def _real():
    with tempfile.TemporaryDirectory() as folder:
        config = write_experiment(Path(folder), short(2), variants=["pop"])
        prepared = prepare(load_experiment(config))
    return prepared, *run(prepared.jobs[0])


def names_only(text):
    """Without the words that say what each variant, and what profit, is."""
    text = text.replace(" after shadow costs", "")
    for preset in built_in_presets().values():
        text = text.replace(f" ({preset.description})", "")
    return text


def words(folder):
    page = re.sub(r"(?s)<(script|style).*?</\1>", "", (folder / "report.html").read_text("utf-8"))
    return names_only(" ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split()))


def unpacked(packed):
    return json.loads(gzip.decompress(base64.b64decode(packed)))


def write_boundaries(folder, polygons):
    """`polygons` has each region's rings."""
    features = [
        {"properties": {"region": name}, "geometry": {"type": "Polygon", "coordinates": rings}}
        for name, rings in polygons.items()
    ]
    (folder / "regions.geojson").write_text(json.dumps({"features": features}))


def make_folder(
    folder,
    yields,
    regions=("plot",),
    years=range(2001, 2011),
    scenarios=("base",),
    presets=None,
    currencies=None,
    columns=None,
    areas=None,
    **settings,
):
    """`yields` gives each variant's kg/ha, or a function of the key: None fails that season.

    `columns` has other cells of seasons.csv, by variant or by region.
    """
    prepared, season, weeks = _real()
    keys = [SeasonKey(*key) for key in product(regions, years, scenarios, yields)]
    folder.mkdir(exist_ok=True)
    (folder / STORE).unlink(missing_ok=True)
    with closing(Store(folder / STORE)) as store:
        store._db.execute("PRAGMA synchronous = OFF")
        store.begin(dict.fromkeys(keys, "copy"))
        for key in keys:
            given = yields[key.variant]
            grain = given(key) if callable(given) else given
            own = {"currency": (currencies or {}).get(key.region, "INR")}
            if grain is None:
                own |= {"sowing_date": season.columns["sowing_date"], "error": "It crashed & burnt"}
                record = SeasonRecord("failed", own)
            else:
                costs = season.columns["revenue"] - season.columns["profit"]
                revenue = GRAIN_PRICE * grain
                own |= {"yield_kg_ha": float(grain), "revenue": revenue, "profit": revenue - costs}
                own |= (columns or {}).get(key.variant, {}) | (columns or {}).get(key.region, {})
                if "sustainability_penalty" in own:
                    cash = revenue - season.columns["production_cost"]
                    own["profit"] = cash - own["sustainability_penalty"]
                record = replace(season, columns=season.columns | own)
            for week in weeks:
                store.add_week(key, week)
            store.finish(key, record, {})
        tables = read_store(store, keys, folder)
    write_tables(folder, tables)
    seasons = tables.seasons

    configuration = prepared.experiment.model_dump(mode="json") | settings
    (region,), (weather,) = configuration["regions"], prepared.inputs["weather"].values()
    configuration |= {
        "regions": [
            copy.deepcopy(region)
            | {"name": name, "years": list(years), "longitude": 70 + n % 25, "latitude": 9 + n / 25}
            | {"area_ha": (areas or {}).get(name)}
            for n, name in enumerate(regions)
        ],
        "variants": [{"name": name, "preset": (presets or {}).get(name, name)} for name in yields],
        "scenarios": [{"name": name} for name in scenarios],
    }
    ok = int((seasons["status"] == "ok").sum())
    manifest = {
        "configuration": configuration,
        "inputs": prepared.inputs | {"weather": dict.fromkeys(regions, weather)},
        "warnings": prepared.warnings,
        "seasons": {"ok": ok, "failed": len(seasons) - ok, "unfinished": 0},
        "versions": versions(prepared.engine_version),
    }
    write_manifest(folder, manifest)
    return folder
