"""One advisory from a cold start: a new process, with no history.

    python benchmarks/advise.py [--weather FILE] [--year 2010]

Fails if any takes over 10 s, listens on a port, or imports a server's library. With `--cpu` it
judges CPU time, simulators included, for a machine that is busy with other work.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

import yaml

from agrischolar.api import CONFIGS

TARGET_S = 10
# The audit hook sees every socket that the process binds; its only children are simulators.
_WATCHED = """
import atexit, sys
bound = []
sys.addaudithook(lambda event, args: event == "socket.bind" and bound.append(args[1]))
heavy = {"prefect", "mlflow", "dask", "distributed", "uvicorn"}
atexit.register(lambda: print([*bound, *heavy & set(sys.modules)], file=sys.stderr))
from agrischolar.cli import main
main()
"""


def _cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weather", type=Path, default=CONFIGS / "hyderabad.csv")
    parser.add_argument("--year", type=int, default=2009)
    parser.add_argument("--cpu", action="store_true")
    arguments = parser.parse_args()
    sowing = date(arguments.year, 6, 14)
    field = yaml.safe_load((CONFIGS / "starter" / "field.yaml").read_text()) | {
        "weather": str(arguments.weather.resolve()),
        "sowing_date": sowing,
        "log": [{"date": sowing, "urea_kg_ha": 65}],
    }
    observations = {
        "soil_water": {"date": sowing, "depth_mm": 600, "water_vol_pct": 21},
        "soil_nitrate": {"date": sowing - timedelta(1), "depth_mm": 300, "nitrate_n_ppm": 12},
    }
    cases = {
        "before sowing": (-5, {"log": []}),
        "day of sowing": (0, {"log": []}),
        "day 35, top-dressing missed": (35, {}),
        "the same, with two soil samples": (35, {"observations": observations}),
        "day 65": (65, {}),
        "after maturity": (150, {}),
    }
    print("| Case | Urea, kg N/ha | Water, mm | Wall, s | CPU, s | Servers |\n" + "|---" * 6 + "|")
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "field.yaml")
        for name, (age_days, keys) in cases.items():
            path.write_text(yaml.safe_dump(field | keys))
            command = ["advise", path, "--date", str(sowing + timedelta(age_days))]
            started_s, used_s = time.monotonic(), _cpu_s()
            done = subprocess.run(
                [sys.executable, "-c", _WATCHED, *command, "--json", "--no-save"],
                capture_output=True,
                text=True,
            )
            wall_s, cpu_s = time.monotonic() - started_s, _cpu_s() - used_s
            if done.returncode:
                sys.exit(done.stderr)
            got, servers = json.loads(done.stdout), done.stderr.splitlines()[-1].strip("[]")
            missed |= (cpu_s if arguments.cpu else wall_s) > TARGET_S or bool(servers)
            print(
                f"| {name} | {got['urea_n_kg_ha']:g} | {got['irrigation_mm']:g} | {wall_s:.1f} "
                f"| {cpu_s:.1f} | {servers or 'none'} |",
                flush=True,
            )
    sys.exit(f"The target of {TARGET_S} s and no server was missed." if missed else 0)


if __name__ == "__main__":
    main()
