"""Running a backtest's command while noting its progress, its memory and each process's CPU."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
import psutil

KINDS = ("driver", "prefect", "trackers", "workers", "simulators")
CPU = [f"{kind}_cpu_s" for kind in KINDS]
COLUMNS = ["wall_s", "seasons", "running", "driver_mb", "machine_cpu_s", *CPU]
AGRISCHOLAR = [sys.executable, "-P", "-m", "agrischolar"]
Watcher = Callable[[psutil.Popen, dict[str, Any]], None]


def kind_of(child: psutil.Process) -> str:
    command = " ".join(child.cmdline())
    if "dask worker" in command:
        return "workers"
    return "trackers" if "follower" in command else "prefect"


def peak_mb(process: psutil.Process) -> float:
    """As the kernel has noted it, so that no moment between samples is missed."""
    lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
    return next((int(line.split()[1]) / 1000 for line in lines if line.startswith("VmHWM")), 0)


def measure(
    command: Sequence[object], out: Path, path: Path, watch: Watcher = lambda *_: None
) -> int:
    """Write a sample to `path` every second, and return the command's exit code."""
    started_s, started_epoch_s = time.monotonic(), time.time()
    seen: dict[tuple[int, str], float] = {}  # kept after a process has gone
    with path.with_suffix(".log").open("w") as log, path.open("w", buffering=1) as samples:
        driver = psutil.Popen(list(map(str, command)), stdout=log, stderr=subprocess.STDOUT)
        print(",".join(COLUMNS), file=samples)
        while driver.poll() is None:
            status: dict[str, Any] = {"done": 0, "failed": 0, "running": {}}
            with suppress(FileNotFoundError):
                written = json.loads((out / "status.json").read_text())
                if written["driver"]["written_s"] > started_epoch_s:
                    status = written["status"]
            with suppress(psutil.Error, OSError):
                seen[driver.pid, "driver"] = sum(driver.cpu_times()[:2])
                for child in driver.children():
                    if child.status() != psutil.STATUS_ZOMBIE:
                        times, kind = child.cpu_times(), kind_of(child)
                        seen[child.pid, kind] = times.user + times.system
                        if kind == "workers":  # the kernel adds up their children's CPU
                            seen[child.pid, "simulators"] = sum(times[2:4])
                cpu = [sum(s for (_, own), s in seen.items() if own == kind) for kind in KINDS]
                machine = psutil.cpu_times()
                row = [
                    *(time.monotonic() - started_s, status["done"] + status["failed"]),
                    *(len(status["running"]), peak_mb(driver)),
                    *(machine.user + machine.nice + machine.system, *cpu),
                ]
                print(",".join(f"{value:.2f}" for value in row), file=samples)
                watch(driver, status)
            time.sleep(1)
    return int(driver.returncode)


def read_samples(path: Path) -> pd.DataFrame:
    samples = pd.read_csv(path)
    return samples.assign(all_cpu_s=samples[CPU].sum(axis=1))


def while_running(samples: pd.DataFrame) -> pd.Series:
    """What each column gained from the first season's start to the last one's end."""
    running = samples.index[samples["running"] > 0]
    last = min(running[-1] + 1, len(samples) - 1)
    return samples.loc[last] - samples.loc[running[0] - 1]


def verdict(label: str, value: float, target: str, met: bool) -> bool:
    print(f"{label:<62}{value:9.2f}   (target: {target}){'' if met else '  MISSED'}")
    return met
