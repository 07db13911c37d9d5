"""How a real backtest of `pop` and `robust` scales, on the districts that districts.py writes.

    python benchmarks/scale.py run FOLDER --data DIR    3,000 seasons, with a worker and then the
                                                        driver killed; run it again to resume
    python benchmarks/scale.py figures FOLDER           from the samples of that run
    python benchmarks/scale.py unbroken FOLDER          the districts that the kills hit, again,
                                                        on 1 worker and on 2; needs quiet
    python benchmarks/scale.py check OTHER --data DIR   `check` on all the districts

driver.py measures the driver with more workers than this machine has cores for.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import pandas as pd
import psutil
from sampling import AGRISCHOLAR, CPU, kind_of, measure, read_samples, verdict, while_running

COUNTRY_SEASONS = 640 * 30 * 2
CORES = 2
KILLS = {"worker": 0.3, "driver": 0.6}  # after that share of the seasons
TABLES = ("seasons.csv", "advisories.csv", "operations.csv", "comparison.csv")
BARE_S = 15
QUIET = 0.95  # this run's share of the CPU that the machine used


def write_experiment(folder: Path, data: Path, districts: int | None, years: int = 30) -> None:
    import districts as made_up

    path = made_up.write_experiment(folder, data, districts, years, spread=True)
    with path.open("a") as file:
        file.write("tracking: {detail: compact}\n")


def backtest(folder: Path, out: str, *options: object) -> list[object]:
    return [*AGRISCHOLAR, "backtest", folder / "experiment.yaml", "--out", folder / out, *options]


def run(folder: Path) -> None:
    def kill_when_due(driver: psutil.Popen, status: dict[str, Any]) -> None:
        """While one district is running, so that it is known which was hit."""
        hit = {label.rsplit(" ", 2)[0] for label in status["running"]}
        for victim, share in KILLS.items():
            note = folder / f"killed-{victim}.txt"
            if len(hit) == 1 and not note.exists():
                if status["done"] > share * (status["done"] + status["waiting"]):
                    note.write_text(hit.pop(), "utf-8")
                    workers = [child for child in driver.children() if kind_of(child) == "workers"]
                    (driver if victim == "driver" else workers[0]).kill()
                return

    code = -9
    while code == -9:
        samples = folder / f"run-{len(list(folder.glob('run-*.csv')))}.csv"
        command = backtest(folder, "out", "--workers", CORES)
        code = measure(command, folder / "out", samples, kill_when_due)
        time.sleep(2)  # for the children of a killed driver to end


def figures(folder: Path) -> bool:
    legs = [read_samples(path) for path in sorted(folder.glob("run-*.csv"))]
    seasons = len(pd.read_csv(folder / "out" / "seasons.csv", usecols=["status"]))
    whole = sum(leg.iloc[-1] for leg in legs)
    print(f"{seasons} seasons in {whole['wall_s'] / 60:.0f} minutes, over {len(legs)} starts")
    print("CPU for each season:", (whole[CPU] / seasons).round(3).to_dict())
    print(f"The driver's peak: {max(leg['driver_mb'].max() for leg in legs):.0f} MB")
    # How well it fills the cores shows only while nothing else runs.
    minutes = pd.concat([leg[leg["running"] > 0].iloc[::60].diff().dropna() for leg in legs])
    quiet = minutes[minutes["all_cpu_s"] > QUIET * minutes["machine_cpu_s"]]
    used = quiet["all_cpu_s"].sum() / (CORES * quiet["wall_s"].sum())
    print(f"In its {len(quiet)} minutes with no other work, it used {used:.1%} of the cores")
    hours = COUNTRY_SEASONS * whole["all_cpu_s"] / seasons / (CORES * used) / 3600
    sizes = subprocess.check_output(["du", "-sB1", *(folder / "out").iterdir()], text=True)
    sizes_kb = {
        Path(line.split("\t")[1]).name: round(int(line.split("\t")[0]) / 1000 / seasons, 1)
        for line in sizes.splitlines()
    }
    print("kB for each season:", {name: size for name, size in sizes_kb.items() if size})
    disk_kb = sum(sizes_kb.values())
    return all(
        [
            verdict("640 districts x 30 years on 2 cores, hours", hours, "12", hours <= 12),
            verdict("Disk for a season, kB", disk_kb, "60", disk_kb <= 60),
        ]
    )


def simulate_for_a_while(config: Path) -> float:
    """Launches a second, of DSSAT on inputs that are written once."""
    from agrischolar.backtesting.prepare import prepare_one
    from agrischolar.backtesting.trial_seasons import calendar_job
    from agrischolar.config.experiment import load_experiment

    region = load_experiment(config).regions[0]
    season = prepare_one(config, region.name, region.years[0], "pop")
    engine, job = season.engine, calendar_job(season.world)
    with tempfile.TemporaryDirectory() as name:
        folder, launches = Path(name), 0
        (experiment,) = (
            path.name for path in engine.write_inputs(job, folder) if "X" in path.suffix
        )
        engine._installation.link_data(folder, engine._crop(job.field))
        started_s = time.monotonic()
        while time.monotonic() < started_s + BARE_S:
            engine._installation.run(folder, ["A", experiment], 60).check_returncode()
            for output in folder.glob("*.OUT"):
                output.unlink()
            launches += 1
        return launches / (time.monotonic() - started_s)


def unbroken(folder: Path) -> bool:
    hit = [(folder / f"killed-{victim}.txt").read_text("utf-8") for victim in KILLS]
    wall_s, same = [], True
    for count in (1, 2):
        out, samples = folder / f"unbroken-{count}", folder / f"unbroken-{count}.csv"
        if not out.exists():
            options = ("--workers", count, "--regions", ",".join(hit))
            measure(backtest(folder, out.name, *options), out, samples)
        wall_s.append(while_running(read_samples(samples))["wall_s"])
        print(f"{count} worker(s): {wall_s[-1]:.0f} s of seasons")
        for name in TABLES:
            header, *rows = (out / name).read_text("utf-8").splitlines()
            with (folder / "out" / name).open(encoding="utf-8") as broken:
                lines = (line.rstrip("\n") for line in broken)
                own = [next(lines), *(x for x in lines if x.split(",")[0].strip('"') in hit)]
            same &= bool(rows) and own == [header, *rows]
    print(f"The rows of {' and '.join(hit)} are {'the same' if same else 'NOT THE SAME'}.")
    rates = []
    for count in (1, 2):
        with ProcessPoolExecutor(count) as pool:
            rates.append(sum(pool.map(simulate_for_a_while, [folder / "experiment.yaml"] * count)))
    ratio, bare = wall_s[0] / wall_s[1], rates[1] / rates[0]
    target = f"1.8, or 95 % of the {bare:.2f} of two bare simulators"
    return verdict("2 workers against 1", ratio, target, ratio >= min(1.8, 0.95 * bare)) and same


def check(folder: Path) -> bool:
    before_s = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([*AGRISCHOLAR, "check", folder / "experiment.yaml"], check=True)
    cpu_s = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before_s
    return verdict("`check`, seconds of CPU", cpu_s, "12", cpu_s <= 12)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=["run", "figures", "unbroken", "check"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--districts", type=int, help="By default 50 to run, and all to check.")
    parser.add_argument("--years", type=int, default=30)
    given = parser.parse_args()
    if not (given.folder / "experiment.yaml").exists():
        if given.data is None or given.part not in ("run", "check"):
            parser.error("start with `run` or `check`, and give it --data")
        districts = given.districts or (50 if given.part == "run" else None)
        write_experiment(given.folder, given.data, districts, given.years)
    if given.part == "run":
        run(given.folder)
    return int(not {"unbroken": unbroken, "check": check}.get(given.part, figures)(given.folder))


if __name__ == "__main__":
    sys.exit(main())
