"""Rainfed `pop` and `zero` in DSSAT, against ICRISAT's yields for the districts of two stations.

    python benchmarks/record.py FOLDER --data DIR

DIR holds india/ and weather/. Each crop has its built-in cultivar, calendar and sowing rule, on
the built-in alfisol. Nothing is fitted.
"""

import argparse
from pathlib import Path

import agrischolar

STATIONS = {
    "Medak": ("patancheru", 17.51, 78.27, 540, "2000-2017"),
    "Ananthapur": ("anantapur", 14.68, 77.62, 350, "2000-2010"),
}
"""By the district's name as ICRISAT spells it."""
COLUMNS = {
    "maize": "MAIZE YIELD (Kg per ha)",
    "groundnut": "GROUNDNUT YIELD (Kg per ha)",
    "sorghum": "KHARIF SORGHUM YIELD (Kg per ha)",
}


def experiment(data: Path) -> dict[str, object]:
    regions = [
        {
            "name": f"{station} {crop}",
            "latitude": latitude,
            "longitude": longitude,
            "elevation_m": elevation_m,
            "years": years,
            "water": "rainfed",
            "weather": data / "weather" / f"{station}.csv",
            "soil": "alfisol",
            "crop": crop,
        }
        for crop in COLUMNS
        for station, latitude, longitude, elevation_m, years in STATIONS.values()
    ]
    return {"name": "record", "variants": ["pop", "zero"], "trials": "none", "regions": regions}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--workers", type=int)
    given = parser.parse_args()
    agrischolar.backtest(experiment(given.data), out=given.folder, workers=given.workers)
    yields = given.data / "india" / "icrisat_dld_2000_2017.csv"
    print(
        "| Crop | District | Variant | Years | Recorded | Simulated | Bias | Gap | r | Interval |"
    )
    print("|---" * 10 + "|")
    for crop, column in COLUMNS.items():
        names = {f"{own[0]} {crop}": district for district, own in STATIONS.items()}
        compared = agrischolar.validate(given.folder, yields, names=names, column=column, crop=crop)
        for row in compared.table.itertuples():
            print(
                f"| {crop} | {'both' if row.pooled else names[row.region]} | `{row.variant}` | "
                f"{row.years} | {row.observed_kg_ha:,.0f} | {row.simulated_kg_ha:,.0f} | "
                f"{row.bias_pct:+,.0f} % | {row.yield_gap_pct:.0f} % | "
                f"{row.anomaly_correlation:.2f} | "
                f"{row.correlation_low:.2f} to {row.correlation_high:.2f} |"
            )
        for warning in compared.warnings:
            print(f"Warning: {warning}")


if __name__ == "__main__":
    main()
