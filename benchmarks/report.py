"""The report's time, size and memory, its time to open, and the dashboards' start and memory.

python benchmarks/report.py FOLDER
python benchmarks/report.py FOLDER --regions 700 --years 30 [--boundaries FILE.geojson]

The first writes a finished backtest's report again in its folder, and starts its dashboards.
The second CLONES that backtest's seasons to the given size in a temporary folder, which takes
about 35 kB a season, and simulates nothing. Opening the page needs Playwright and Chromium.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright
from report_folder import clone

from agrischolar.report.backtest import read_backtest
from agrischolar.report.weekly import packed_regions

PAGE_TARGET_MB, OPEN_TARGET_S = 15, 3
START_UP_S, SEASON_TARGET_MS, SEASON_TARGET_KB = 27, 3, 2
READY_TARGET_S, MEMORY_TARGET_GB = 20, 1.5
COMMAND = [sys.executable, "-P", "-m", "agrischolar"]
OPENINGS = 3


def report(folder: Path) -> bool:
    started_s = time.monotonic()
    with subprocess.Popen([*COMMAND, "report", folder], stdout=subprocess.DEVNULL) as writer:
        _, status, usage = os.wait4(writer.pid, 0)
    if status:
        sys.exit("No measurement: the report wasn't written.")
    wall_s, cpu_s = time.monotonic() - started_s, usage.ru_utime + usage.ru_stime
    peak_mb = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    page_mb = (folder / "report.html").stat().st_size / 1e6
    beside_mb = sum(path.stat().st_size for path in folder.glob("report_files/*")) / 1e6
    seasons = json.loads((folder / "manifest.json").read_text("utf-8"))["seasons"]["ok"]
    target_s = START_UP_S + SEASON_TARGET_MS * seasons / 1000
    print(f"Seasons           {seasons:8,}")
    print(f"Report, wall      {wall_s:8.1f} s")
    print(f"Report, CPU       {cpu_s:8.1f} s  (target: under {target_s:.0f})")
    print(f"  a season        {1000 * cpu_s / seasons:8.2f} ms, with start-up and the figures")
    print(f"Peak memory       {peak_mb:8.0f} MB")
    print(f"report.html       {page_mb:8.2f} MB (target: under {PAGE_TARGET_MB})")
    print(f"report_files/     {beside_mb:8.2f} MB")
    return cpu_s < target_s and page_mb < PAGE_TARGET_MB


def weeks_size(folder: Path) -> bool:
    """Of real seasons, since clones repeat each other and so compress better."""
    backtest = read_backtest(folder)
    season_kb = sum(map(len, packed_regions(backtest))) / len(backtest.seasons) / 1000
    print(f"A real season     {season_kb:8.2f} kB (target: under {SEASON_TARGET_KB})")
    return season_kb < SEASON_TARGET_KB


def opening(folder: Path) -> bool:
    """From a new tab to a painted page with its map, its list and the first season's charts."""
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    painted = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
    times_s, cpus_s = [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=next(found, None))
        for _ in range(OPENINGS):
            page = browser.new_page(viewport={"width": 1280, "height": 800})
            started_s, cpu_s = time.monotonic(), children_cpu_s()
            page.goto((folder / "report.html").resolve().as_uri())
            page.wait_for_selector("#season svg")
            if page.locator(".map").count():
                page.locator("#list tbody tr").first.scroll_into_view_if_needed()
            page.evaluate(painted)
            times_s.append(time.monotonic() - started_s)
            cpus_s.append(children_cpu_s() - cpu_s)
            page.close()
    each = ", ".join(f"{one:.2f}" for one in times_s)
    print(
        f"Opens in Chromium {max(times_s):8.2f} s  (target: under {OPEN_TARGET_S}; worst of {each})"
    )
    print(
        f"  its CPU         {max(cpus_s):8.2f} s, of all the browser's processes and Playwright's"
    )
    return max(times_s) < OPEN_TARGET_S


def children_cpu_s() -> float:
    total_s = 0.0
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total_s += sum(child.cpu_times()[:4])
    return total_s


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


def main() -> bool:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--regions", type=int)
    parser.add_argument("--years", type=int, default=30)
    parser.add_argument("--boundaries", type=Path)
    options = parser.parse_args()
    source = options.folder
    if not options.regions:
        return all([report(source), weeks_size(source), opening(source), dashboards(source)])
    print(f"{options.regions:,} regions x {options.years} years, CLONED from those of {source}.")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "clone"
        clone(source, folder, options.regions, options.years, options.boundaries)
        return all([report(folder), weeks_size(source), opening(folder)])


if __name__ == "__main__":
    sys.exit(not main())
