"""`agrischolar calibrate` on DSSAT's maize trials, written out as a user's own files.

    python benchmarks/calibrate.py TRIALS SOIL.SOL [--keep DIR]

TRIALS holds a folder for each trial, as for trials.py. A .SOL in a folder replaces SOIL.SOL.
"""

import argparse
import csv
import tempfile
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import yaml
from trials import read_trial

from agrischolar.calibration.run import calibrate_files
from agrischolar.farm.field import Field


def write_files(trial: Path, soil_file: Path, folder: Path) -> tuple[Path, Path]:
    soil_file = next(trial.glob("*.SOL"), soil_file)
    soil_id, jobs, observed = read_trial(trial, soil_file)
    folder.mkdir(parents=True, exist_ok=True)
    shared = _settings(jobs[0].field) | {
        "name": trial.name,
        "weather": str((trial / f"{trial.name}.WTH").resolve()),
        "soil": {"file": str(soil_file.resolve()), "id": soil_id},
    }
    (folder / "field.yaml").write_text(yaml.safe_dump(shared))
    rows = []
    for number, (job, seen) in enumerate(zip(jobs, observed, strict=True), 1):
        sowing, log = job.field.sowing_date, f"log-{number}.csv"
        _write(folder / log, [("date", "urea_n_kg_ha", "irrigation_mm"), *job.plan.to_rows()])
        days = (
            date(sowing.year, 1, 1) + timedelta(int(seen[key]) - 1) if key in seen else ""
            for key in ("ADAT", "MDAT")
        )
        rows.append((sowing, *days, float(seen["HWAM"]), 0, job.field.plants_per_m2, log))
    header = "sowing_date,flowering_date,maturity_date,yield_kg_ha,moisture_pct,plants_per_m2,log"
    _write(folder / "observed.csv", [header.split(","), *rows])
    return folder / "field.yaml", folder / "observed.csv"


def _write(path: Path, rows: list) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)


def _settings(field: Field) -> dict:
    initial, layers = field.initial, field.soil.layers
    lower = np.array([layer.lower_limit for layer in layers])
    upper = np.array([layer.drained_upper_limit for layer in layers])
    return {
        "latitude": field.site.latitude,
        "longitude": field.site.longitude,
        "elevation_m": field.site.elevation_m,
        "water": "irrigated",
        "crop": "maize",
        # DSSAT's generic medium season. The default is tropical, and never ripens in Zaragoza;
        # the trials' own entries were fitted to these very data.
        "cultivar": "990002",
        "row_spacing_mm": max(field.row_spacing_mm, 50),
        "sowing_depth_mm": field.sowing_depth_mm,
        "fertiliser_depth_mm": field.fertiliser_depth_mm,
        "basal_dap_kg_ha": 0,
        "initial": {
            "days_before_sowing": (field.sowing_date - field.start_date).days,
            "available_water": np.clip((initial.water - lower) / (upper - lower), 0, 1).tolist(),
            "nitrate_ppm": list(map(float, initial.nitrate_ppm)),
            "ammonium_ppm": list(map(float, initial.ammonium_ppm)),
            "residue_kg_ha": initial.residue_kg_ha,
            "residue_n_pct": initial.residue_n_pct or 0.5,
            "residue_depth_mm": initial.residue_depth_mm,
            "root_residue_kg_ha": initial.root_residue_kg_ha,
        },
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials", type=Path)
    parser.add_argument("soil", type=Path)
    parser.add_argument("--keep", type=Path, help="where to leave the files")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for trial in sorted(path for path in arguments.trials.iterdir() if path.is_dir()):
            folder = Path(arguments.keep or scratch, trial.name)
            files = write_files(trial, arguments.soil, folder)
            result = calibrate_files(*files, folder / "cultivar.yaml", trials=60)
            print(trial.name, result.report(), *result.warnings, "", sep="\n", flush=True)


if __name__ == "__main__":
    main()
