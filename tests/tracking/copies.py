"""Stores filled with copies of real seasons, and what the trackers then hold."""

import base64
import gzip
import json
import re
from itertools import product

from agrischolar.backtesting.records import SeasonKey
from agrischolar.results.folder import RUNS, STUDIES
from agrischolar.tracking.mlflow_internals import ARTIFACTS
from tests.flows.rig import query

HOSTILE_REGION = "</script><b>a | b, ../ಮಂಡ್ಯ $x"


def begin(store, real_seasons, regions, years, fingerprint="copy"):
    keys = [SeasonKey(*key) for key in product(regions, years, ["base"], real_seasons)]
    store.begin(dict.fromkeys(keys, fingerprint))
    return keys


def finish(store, real_seasons, keys):
    with store.writing():
        for key in keys:
            parameters, season, weeks = real_seasons[key.variant]
            for week in weeks:
                store.add_week(key, week)
            store.finish(key, season, parameters)


def store_copies(store, real_seasons, regions, years):
    finish(store, real_seasons, begin(store, real_seasons, regions, years))


def run_names(folder):
    """Of the seasons' runs, whole or not."""
    sql = (
        "SELECT name FROM runs JOIN tags USING (run_uuid) "
        "WHERE key = 'variant' AND lifecycle_stage = 'active' ORDER BY name"
    )
    return [name for (name,) in query(folder / RUNS, sql)]


def study_names(folder):
    return [name for (name,) in query(folder / STUDIES, "SELECT study_name FROM studies")]


def paged_advisories(folder):
    """Each season's texts."""
    seasons = {}
    for page in (folder / ARTIFACTS).glob("*/artifacts/advisories/*.html"):
        (packed,) = re.findall(r'atob\("(.*)"\)', page.read_text("utf-8"))
        seasons |= dict(json.loads(gzip.decompress(base64.b64decode(packed))))
    return seasons
