"""How many workers one driver feeds, and how its memory grows with the seasons.

    python benchmarks/driver.py FOLDER --data DIR [--seasons 1000 10000] [--threads 200]

It first runs a few real seasons of `robust`, and notes their records and their CPU. It then runs
backtests of the districts in which each season sleeps for that time and returns one of those
records. The rest is real: the driver, its scheduler, Prefect's tasks, the store, the trackers, the
tables and the report. The trackers are stopped after the report, wherever they have got to.
"""

import argparse
import math
import os
import pickle
import resource
import sys
import time
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any

PROCESSES, YEARS, REAL_SEASONS = 4, 30, 8
DATES = ("sowing_date", "flowering_date", "maturity_date")
FOLDER = "REPLAYED_FOLDER"  # in the environment


@dataclass
class Recording:
    seasons: list[Any]
    """Each one's weeks, its record and its seconds of CPU."""
    fit: Any
    fit_s: float


def cpu_s() -> float:
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def record(folder: Path, data: Path) -> dict[str, Any]:
    from scale import write_experiment

    from agrischolar.backtesting.prepare import prepare
    from agrischolar.backtesting.season_run import run_season
    from agrischolar.config.experiment import load_experiment

    def timed(job: Any) -> tuple[list[Any], Any, float]:
        def keep(_: int, step: Any) -> Any:
            weeks.append(step())
            return weeks[-1]

        weeks: list[Any] = []
        before_s, season = cpu_s(), run_season(job, run_step=keep)
        return list(filter(None, weeks)), season, cpu_s() - before_s

    write_experiment(folder / "real", data, districts=4, years=REAL_SEASONS // 4)
    jobs = prepare(load_experiment(folder / "real" / "experiment.yaml").select("robust")).jobs
    timed(jobs[0])  # which loads the twin
    for job in jobs[:-2]:
        job.twin().fit()
    before_s, fit = cpu_s(), jobs[-1].twin().fit()
    fit_s = cpu_s() - before_s
    return vars(Recording([timed(job) for job in jobs], fit, fit_s))


def dask_setup(worker: Any) -> None:
    """Dask calls this in each worker's process."""
    from agrischolar.policies.twin_fit.source import TwinSource
    from agrischolar.tasks import seasons

    folder = Path(os.environ[FOLDER])
    recording = Recording(**pickle.loads((folder.parent / "recording.pickle").read_bytes()))
    log = (folder / f"slept-{os.getpid()}.txt").open("a", buffering=1)

    def sleep(seconds: float) -> None:
        log.write(f"{time.time()} {seconds}\n")
        time.sleep(seconds)

    def made(source: TwinSource) -> Any:
        sleep(recording.fit_s)
        return replace(recording.fit, fingerprint=source.fingerprint)

    def run_season(job: Any, finished: Any, run_step: Any, *_: Any, **__: Any) -> Any:
        weeks, season, seconds = recording.seasons[job.key.year % len(recording.seasons)]
        sleep(seconds)
        for week in weeks:
            run_step(week.week, lambda week=week: week)
        # The driver looks up the weather of these days.
        dates = {name: date.fromisoformat(season.columns[name]) for name in DATES}
        shift = job.world.season.field.sowing_date - dates["sowing_date"]
        dates = {name: str(day + shift) for name, day in dates.items()}
        return replace(season, columns=season.columns | dates)

    TwinSource._made, seasons.run_season = made, run_season


def drive(folder: Path, threads: int) -> None:
    """The backtest, in a process of its own."""
    import agrischolar
    from agrischolar.flows.driver import outputs
    from agrischolar.tasks.cluster import local

    class ManyThreads(local.LocalWorkers):
        def wait_until_ready(self) -> None:
            super().wait_until_ready()
            self.most_threads = threads

    def start(module: str, arguments: list[str], *others: Any) -> Any:
        arguments[arguments.index("--nthreads") + 1] = str(threads // PROCESSES)
        return child(module, [*arguments, "--preload", __file__], *others)

    def without_waiting(self: Any, recorder: Any, tracking: Any, *others: Any) -> None:
        tracking.conclude = tracking.abandon
        initialise(self, recorder, tracking, *others)

    child, initialise = local.Child, outputs.Outputs.__init__
    local.LocalWorkers, local.Child, outputs.Outputs.__init__ = ManyThreads, start, without_waiting
    os.environ[FOLDER] = str(folder.resolve())
    config = folder / "experiment.yaml"
    agrischolar.backtest(
        config, folder / "out", workers=PROCESSES, variants="robust", progress=True
    )


def replayed(folder: Path, data: Path, seasons: int, threads: int) -> dict[str, float]:
    import numpy as np
    from sampling import measure, read_samples, while_running
    from scale import write_experiment

    samples = folder / "samples.csv"
    if not samples.exists():
        write_experiment(folder, data, math.ceil(seasons / YEARS))
        command = [sys.executable, __file__, folder, "--drive", "--threads", threads]
        if measure(command, folder / "out", samples):
            sys.exit(f"The backtest failed; see {samples.with_suffix('.log')}.")
    table = read_samples(samples)
    end, running = table.iloc[-1], while_running(table)
    slept = np.vstack([np.loadtxt(path, ndmin=2) for path in folder.glob("slept-*.txt")])
    worked_s, span_s = slept[:, 1].sum(), slept.sum(axis=1).max() - slept[:, 0].min()
    before_s = table.loc[(table["running"] > 0).idxmax() - 1, "driver_cpu_s"]
    after_s = end["driver_cpu_s"] - before_s - running["driver_cpu_s"]
    return {
        "seasons": end["seasons"],
        "worker_s": worked_s / end["seasons"],
        "driver_before_ms": 1000 * before_s / end["seasons"],
        "driver_feeding_ms": 1000 * running["driver_cpu_s"] / end["seasons"],
        "driver_after_ms": 1000 * after_s / end["seasons"],
        "prefect_ms": 1000 * running["prefect_cpu_s"] / end["seasons"],
        "fed": worked_s / running["driver_cpu_s"],
        "fed_whole_run": worked_s / end["driver_cpu_s"],
        "busy_pct": 100 * worked_s / (threads * span_s),
        "peak_mb": table["driver_mb"].max(),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--seasons", type=int, nargs="+", default=[1000, 10_000])
    parser.add_argument("--threads", type=int, default=200)
    parser.add_argument("--drive", action="store_true", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.drive:
        drive(given.folder, given.threads)
        return 0
    if given.data is None:
        parser.error("give --data")

    import pandas as pd
    from sampling import verdict

    if not (recording := given.folder / "recording.pickle").exists():
        recording.write_bytes(pickle.dumps(record(given.folder, given.data)))
    rows = [replayed(given.folder / str(n), given.data, n, given.threads) for n in given.seasons]
    print(pd.DataFrame(rows).round(2).T.to_string(header=False))
    fed, busy = rows[-1]["fed"], rows[-1]["busy_pct"]
    grown = 100 * (rows[-1]["peak_mb"] / rows[0]["peak_mb"] - 1)
    met = [
        verdict("A worker's CPU a season over the driver's", fed, "200", fed >= 200),
        verdict(f"{given.threads} threads kept busy, %", busy, "85", busy >= 85),
        verdict("Growth of the driver's peak memory, %", grown, "under 25", grown < 25),
    ]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
