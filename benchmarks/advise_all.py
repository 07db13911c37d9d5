"""`advise-all` from a cold start, on fields that all differ.

    python benchmarks/advise_all.py FOLDER --weather DIR --fields 2
    python benchmarks/advise_all.py FOLDER --weather DIR --fields 1000

DIR holds patancheru.csv and anantapur.csv. Each field has its own place near one of the two
stations, and its own soil, water, sowing date, size and log. They are advised with the default
variant on 30 July 2010, 10 to 50 days after sowing, into a new folder and with no history. CPU is
that of all processes, simulators included. Two fields are judged by CPU, and a thousand by the
clock, which needs a quiet machine with 2 cores. A machine's first run also fills the cache of empty
databases; set XDG_CACHE_HOME to a new folder to time that.
"""

import argparse
import random
import resource
import subprocess
import sys
import time
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

STATIONS = {"patancheru": (17.51, 78.27, 540), "anantapur": (14.68, 77.62, 350)}
TODAY = date(2010, 7, 30)
TWO_FIELDS_CPU_S, THOUSAND_FIELDS_WALL_S = 31 / 3, 15 * 60


def field(index: int, weather: Path) -> dict[str, Any]:
    draw = random.Random(index)
    station = list(STATIONS)[index % len(STATIONS)]
    latitude, longitude, elevation_m = STATIONS[station]
    sowing = TODAY - timedelta(draw.randint(10, 50))
    water = draw.choice(["irrigated", "rainfed"])
    log = [{"date": sowing, "urea_kg_ha": draw.randint(30, 70)}]
    if (TODAY - sowing).days > 30 and draw.random() < 0.7:
        log.append({"date": sowing + timedelta(28), "urea_kg_ha": draw.randint(60, 150)})
    if water == "irrigated":
        log.append({"date": sowing + timedelta(7), "irrigation_mm": draw.randint(25, 50)})
    return {
        "name": f"{station}-{index:04d}",
        "latitude": round(latitude + draw.uniform(-0.2, 0.2), 4),
        "longitude": round(longitude + draw.uniform(-0.2, 0.2), 4),
        "elevation_m": elevation_m,
        "weather": str(weather.resolve() / f"{station}.csv"),
        "forecast": "none",
        "crop": "maize",
        "soil": draw.choice(["alfisol", "inceptisol", "vertisol"]),
        "water": water,
        "area_ha": round(draw.uniform(0.3, 4), 2),
        "sowing_date": sowing,
        "log": log,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new one")
    parser.add_argument("--weather", type=Path, required=True)
    parser.add_argument("--fields", type=int, default=2)
    arguments = parser.parse_args()
    count, fields, out = arguments.fields, arguments.folder / "fields", arguments.folder / "out"
    fields.mkdir(parents=True)
    for index in range(count):
        (fields / f"{index:04d}.yaml").write_text(yaml.safe_dump(field(index, arguments.weather)))

    command = ["advise-all", str(fields), "--out", str(out), "--date", str(TODAY)]
    started_s = time.monotonic()
    with (arguments.folder / "log.txt").open("w") as log:
        subprocess.run([sys.executable, "-m", "agrischolar", *command], stdout=log, check=True)
    wall_s, used = time.monotonic() - started_s, resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_s = used.ru_utime + used.ru_stime

    rows = pd.read_csv(out / str(TODAY) / "advisories.csv")
    advised, acting = (rows["status"] == "ok").sum(), (rows["urea_n_kg_ha"] > 0).sum()
    print("| Fields | Advised | Given urea | Wall, s | CPU, s | CPU a field, s |")
    print("|---" * 6 + "|")
    print(f"| {count} | {advised} | {acting} | {wall_s:.1f} | {cpu_s:.1f} | {cpu_s / count:.2f} |")
    if count == 2 and cpu_s > TWO_FIELDS_CPU_S:
        sys.exit(f"The target of {TWO_FIELDS_CPU_S:.1f} s of CPU was missed.")
    if count == 1000 and wall_s > THOUSAND_FIELDS_WALL_S:
        sys.exit(f"The target of {THOUSAND_FIELDS_WALL_S} s was missed.")


if __name__ == "__main__":
    main()
