"""A backtest from start to end: claim the folder, start the services, run, write the results."""

import os
import time
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pandas as pd

from agrischolar.errors import InputError
from agrischolar.flows.preseason import choose_ground_for_all
from agrischolar.flows.progress import Progress
from agrischolar.flows.recorder import Recorder
from agrischolar.flows.server import prefect_server
from agrischolar.prepare import Prepared
from agrischolar.results.comparison import compare, result_warnings
from agrischolar.results.folder import STORE, claim
from agrischolar.results.manifest import provenance, write_manifest
from agrischolar.results.store import Store
from agrischolar.results.tables import read_tables, write_tables
from agrischolar.tasks.cores import usable_cores


@dataclass(frozen=True, eq=False)
class BacktestResult:
    folder: Path
    seasons: pd.DataFrame
    advisories: pd.DataFrame
    comparison: pd.DataFrame
    warnings: tuple[str, ...]


def choose_workers(asked: int | None, seasons: int) -> int:
    if asked is not None and asked < 1:
        raise InputError(f"The number of workers must be 1 or more, not {asked}.")
    return min(asked or usable_cores(), max(seasons, 1))


def run_backtest(
    prepared: Prepared, folder: Path, workers: int | None, show_progress: bool
) -> BacktestResult:
    started, started_s = datetime.now(UTC), time.monotonic()
    workers = choose_workers(workers, len(prepared.jobs))
    with ExitStack() as stack:
        stack.enter_context(claim(folder))
        store = stack.enter_context(closing(Store(folder / STORE)))
        progress = stack.enter_context(closing(Progress(show_progress)))
        prepared, ground_calls = choose_ground_for_all(prepared, store)
        recorder = stack.enter_context(closing(Recorder(prepared, store, folder, progress)))
        workers = min(workers, len(recorder.to_do))
        try:
            if ground_calls:
                recorder.open_trackers()[0].write_shared_calls(ground_calls)
            if recorder.to_do:
                _run(recorder, folder, workers)
        finally:
            # Also after Ctrl-C, so that the tables never show seasons that the store has dropped.
            progress.close()
            timings = {
                "started": started.isoformat(timespec="seconds"),
                "wall_s": round(time.monotonic() - started_s, 1),
                "workers": workers,
                "seasons_run": len(recorder.to_do),
            }
            result = _write_results(recorder, folder, timings)
    return result


def _run(recorder: Recorder, folder: Path, workers: int) -> None:
    with prefect_server(folder / "prefect") as server:
        # Prefect makes its home folder when it is imported.
        own_home = "PREFECT_HOME" not in os.environ
        os.environ.setdefault("PREFECT_HOME", str(server.home))
        try:
            from agrischolar.flows.backtest import run_flow
        finally:
            if own_home:
                del os.environ["PREFECT_HOME"]
        run_flow(recorder, server, folder, workers)


def _write_results(recorder: Recorder, folder: Path, timings: dict[str, Any]) -> BacktestResult:
    prepared = recorder.prepared
    seasons, advisories = read_tables(recorder.store, recorder.jobs)
    write_tables(folder, seasons, advisories)
    comparison = compare(seasons, prepared.experiment.variants)
    runs, mixed = provenance(folder, prepared.engine_version, timings)
    found = result_warnings(seasons, advisories, prepared.experiment.variants)
    warnings = (*prepared.warnings, *mixed, *found)
    ok = int((seasons["status"] == "ok").sum())
    manifest = write_manifest(
        folder,
        {
            "configuration": prepared.experiment.model_dump(mode="json"),
            "inputs": prepared.inputs,
            "warnings": warnings,
            "seasons": {
                "ok": ok,
                "failed": len(seasons) - ok,
                "unfinished": len(prepared.jobs) - len(seasons),
            },
            **runs,
        },
    )
    recorder.open_trackers()[0].write_summary(comparison, manifest)
    return BacktestResult(folder, seasons, advisories, comparison, warnings)
