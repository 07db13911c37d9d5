"""What a season costs MLflow and the studies, in time and disk, at each detail.

    python benchmarks/tracking.py FOLDER [--seasons 300] [--worker-s 3] [--variant NAME]

FOLDER is a finished backtest, whose seasons are copied under other regions' names. The figures
leave out starting up, the empty databases and the parent run's summary, which are paid once.
"""

import argparse
import itertools
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from agrischolar.config.tracking import Detail, TrackingSettings
from agrischolar.results.folder import STORE
from agrischolar.results.state import State
from agrischolar.results.store import Store
from agrischolar.tracking.copiers import COPIERS
from agrischolar.tracking.destination import TITLES, Destination

WORKERS_TARGET, COMPACT_TARGET_KB = 30, 27
YEARS = 30  # of each copied region
SEASONS_A_TURN = 5  # what 30 workers finish between two of a tracker's looks


def clone(source: Store, target: Store, count: int, variant: str | None) -> None:
    """Each copied region takes one real region's years in turn."""
    found = defaultdict(lambda: defaultdict(list))
    for key, (_, status) in sorted(source.seasons().items()):
        if status == "ok" and variant in (None, key.variant):
            found[key.region][key.year].append(key)
    if not found:
        sys.exit("The folder has no such finished season.")
    copies = (
        (key, key._replace(region=f"{region} {number}", year=1990 + year))
        for number, region in enumerate(itertools.cycle(found))
        for year, keys in zip(range(YEARS), itertools.cycle(found[region].values()), strict=False)
        for key in keys
    )
    with target.writing():
        for key, copy in itertools.islice(copies, count):
            parameters, studies = source.parameters(key), defaultdict(list)
            for week, _, study in source.studies(key):
                studies[week].append(study)
            target.begin({copy: parameters["fingerprint"]})
            for record in source.weeks(key):
                target.add_week(copy, replace(record, studies=studies[record.week]))
            target.finish(copy, source.season(key), parameters)


def disk_bytes(folder: Path) -> int:
    """As `du` counts them, without the store."""
    return sum(512 * path.stat().st_blocks for path in folder.rglob("*") if path.name != STORE)


def measure(state: State, detail: Detail) -> list[tuple[str, float, float, float]]:
    """Each tracker's CPU and wall in seconds, and its kB, for a season."""
    where, rows = Destination(tracking=TrackingSettings(detail=detail)), []
    for column, kind in COPIERS.items():
        with closing(kind(state, where, "benchmark")) as copier:
            copier.batch_seasons = SEASONS_A_TURN
            copier.on_given = lambda keys: None  # the driver's part
            copier.connect()
            empty_bytes = disk_bytes(state.folder)
            before = (time.process_time(), time.perf_counter())
            copier.give()
            cpu_s, wall_s = time.process_time() - before[0], time.perf_counter() - before[1]
            if copier.problem:
                sys.exit(copier.problem)
            costs = (cpu_s, wall_s, (disk_bytes(state.folder) - empty_bytes) / 1000)
            rows.append((TITLES[column], *(cost / len(copier.given) for cost in costs)))
    return rows


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seasons", type=int, default=300)
    parser.add_argument("--worker-s", type=float, default=3.0, help="a worker's time a season")
    parser.add_argument("--variant", help="copy only this one's seasons")
    arguments = parser.parse_args()
    print("| Detail | Tracker | CPU, ms | Wall, ms | Workers kept pace with | Disk, kB |")
    print("|---|---|--:|--:|--:|--:|")
    met = True
    with tempfile.TemporaryDirectory() as scratch:
        databases = Path(scratch, STORE)
        with closing(Store(arguments.folder / STORE)) as source, closing(Store(databases)) as copy:
            clone(source, copy, arguments.seasons, arguments.variant)
        for detail in ("full", "compact"):
            folder = Path(scratch, detail)
            folder.mkdir()
            (folder / STORE).hardlink_to(databases)
            rows = measure(State(folder, folder), detail)
            for title, cpu_s, wall_s, disk_kb in rows:
                workers = arguments.worker_s / wall_s
                met &= workers >= WORKERS_TARGET
                times = f"{1000 * cpu_s:.1f} | {1000 * wall_s:.1f} | {workers:,.0f}"
                print(f"| {detail} | {title} | {times} | {disk_kb:.1f} |", flush=True)
    compact_kb = sum(row[-1] for row in rows)
    print(f"\nTargets: {WORKERS_TARGET} workers, and {COMPACT_TARGET_KB} kB for both if compact.")
    return met and compact_kb <= COMPACT_TARGET_KB


if __name__ == "__main__":
    sys.exit(not main())
