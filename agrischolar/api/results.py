"""Opening a finished backtest."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Any

from agrischolar.arena.scores import season_scores
from agrischolar.backtesting.records import SeasonKey
from agrischolar.config.experiment import Experiment
from agrischolar.config.scenario import BASE_SCENARIO
from agrischolar.config.variant import Variant
from agrischolar.errors import InputError
from agrischolar.report.files import read_manifest
from agrischolar.results.comparison import compare
from agrischolar.results.folder import STORE, require_backtest
from agrischolar.results.result import BacktestResult
from agrischolar.results.status import read_status
from agrischolar.results.store import Store
from agrischolar.results.tables import read_operations, read_tables

_RESUME = "Run its command again, which redoes only what is missing."


def open_results(folder: str | Path) -> BacktestResult:
    """Open a finished backtest, changing nothing in its folder.

    It needs neither the experiment file nor the simulator.

    Args:
        folder: The backtest's `out`, from this release or an earlier one.

    Returns:
        What `backtest` returned, without any warning about writing the report or the trackers.

    Raises:
        InputError: If the backtest is running, unfinished or damaged.
    """
    folder = Path(folder)
    manifest = read_manifest(folder)
    require_backtest(folder)
    settings, counts = manifest["configuration"], manifest["seasons"]
    if counts["unfinished"]:
        raise InputError(f"The backtest in {folder} is unfinished. {_RESUME}")
    variants = [Variant.stored(variant) for variant in settings["variants"]]
    default_days = Experiment.model_fields["match_window_days"].default
    window_days = settings.get("match_window_days", default_days)
    with tempfile.TemporaryDirectory() as scratch:
        try:
            # A copy, since testing the checksums writes to the store.
            with closing(Store(shutil.copyfile(folder / STORE, Path(scratch, STORE)))) as store:
                store.upgrade()
                store.drop_damaged()
                keys = _season_keys(settings)
                seasons, advisories = read_tables(store, keys)
                operations, unitemised = read_operations(store, keys)
                scores = season_scores(store, seasons, advisories, variants, window_days)
        except InputError as error:
            raise InputError(str(error).replace(scratch, str(folder))) from None
        except (OSError, sqlite3.DatabaseError) as error:
            raise InputError(f"{folder / STORE} can't be read ({error}). {_RESUME}") from None
    state = read_status(folder).state
    if state == "running":
        raise InputError(f"A backtest is running in {folder}. Wait for it.")
    if state == "stopped" or len(seasons) != counts["ok"] + counts["failed"]:
        raise InputError(f"The backtest in {folder} is unfinished or damaged. {_RESUME}")
    comparison = compare(seasons, variants)
    warnings = tuple(dict.fromkeys([*manifest["warnings"], *unitemised]))
    return BacktestResult(folder, seasons, advisories, comparison, warnings, scores, operations)


def _season_keys(settings: dict[str, Any]) -> list[SeasonKey]:
    """Those of the last run. The store also keeps the seasons of earlier selections."""
    return [
        SeasonKey(region["name"], year, scenario["name"], variant["name"])
        for region in settings["regions"]
        for year in region["years"]
        for scenario in settings.get("scenarios", [{"name": BASE_SCENARIO}])
        for variant in settings["variants"]
    ]
