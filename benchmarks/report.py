"""The report's time and size for a finished backtest, and the dashboards' start and memory.

python benchmarks/report.py FOLDER

The report's targets are for 1,000 seasons. It is written again in the folder.
"""

import json
import resource
import subprocess
import sys
import time
from pathlib import Path

import psutil

REPORT_TARGET_S, REPORT_TARGET_MB = 30, 15
READY_TARGET_S, MEMORY_TARGET_GB = 20, 1.5
COMMAND = [sys.executable, "-P", "-m", "agrischolar"]


def report(folder: Path) -> bool:
    started_s = time.monotonic()
    subprocess.run([*COMMAND, "report", folder], check=True, stdout=subprocess.DEVNULL)
    wall_s, usage = time.monotonic() - started_s, resource.getrusage(resource.RUSAGE_CHILDREN)
    size_mb = (folder / "report.html").stat().st_size / 1e6
    seasons = json.loads((folder / "manifest.json").read_text("utf-8"))["seasons"]["ok"]
    print(f"Seasons           {seasons:8,}")
    print(f"Report, wall      {wall_s:8.1f} s  (target: under {REPORT_TARGET_S})")
    print(f"Report, CPU       {usage.ru_utime + usage.ru_stime:8.1f} s")
    print(f"report.html       {size_mb:8.2f} MB (target: under {REPORT_TARGET_MB})")
    return wall_s < REPORT_TARGET_S and size_mb < REPORT_TARGET_MB


def dashboards(folder: Path) -> bool:
    started_s = time.monotonic()
    with subprocess.Popen([*COMMAND, "ui", folder], stdout=subprocess.PIPE, text=True) as ui:
        try:
            if not any(line.startswith("Ready") for line in ui.stdout or ()):
                print("No measurement: the dashboards didn't start.")
                return False
            ready_s, root = time.monotonic() - started_s, psutil.Process(ui.pid)
            processes = [root, *root.children(recursive=True)]
            cpu_s = sum(sum(process.cpu_times()[:4]) for process in processes)
            memory_gb = sum(process.memory_info().rss for process in processes) / 1e9
        finally:
            ui.terminate()  # Ctrl-C is ignored by a job that a shell put in the background
    print(f"Dashboards ready  {ready_s:8.1f} s  (target: under {READY_TARGET_S})")
    print(f"Their CPU         {cpu_s:8.1f} s")
    print(f"Their summed RSS  {memory_gb:8.2f} GB (target: under {MEMORY_TARGET_GB})")
    return ready_s < READY_TARGET_S and memory_gb < MEMORY_TARGET_GB


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.exit(not all([report(Path(sys.argv[1])), dashboards(Path(sys.argv[1]))]))
