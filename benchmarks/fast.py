"""How good `fast` is: against the paper's search, the tuned calendar and the ceiling.

python benchmarks/fast.py CONFIG --out FOLDER [--workers N]

It resumes, so seasons already in FOLDER aren't run again.
"""

import argparse
import sys
from collections.abc import Iterator

import pandas as pd

import agrischolar

VARIANTS = ["pop", "threshold", "tuned", "guideline", "fast", "foresight"]
MOST_SIMULATIONS = 110
LEAST_SHARE = {"irrigated": 0.90, "rainfed": 0.75}
CEILING_TOLERANCE = 0.002


def checks(seasons: pd.DataFrame) -> Iterator[tuple[str, bool]]:
    profit = seasons.pivot(index="year", columns="variant", values="profit")
    mean = profit.mean()
    count = seasons.loc[seasons["variant"] == "fast", "simulations"].mean()
    yield (
        f"{count:.0f} simulations a season (at most {MOST_SIMULATIONS})",
        count <= MOST_SIMULATIONS,
    )
    for rival in ("guideline", "tuned"):
        gain = mean["fast"] - mean[rival]
        yield f"{gain:+,.0f} a hectare against {rival} (at least 0)", gain >= 0
    share = (mean["fast"] - mean["pop"]) / (mean["foresight"] - mean["pop"])
    least = LEAST_SHARE["irrigated" if seasons["irrigation_mm"].any() else "rainfed"]
    yield f"{share:.3f} of the foresight gain (at least {least})", share >= least
    best = profit.drop(columns=["pop", "foresight"]).max(axis=1)
    excess = ((best - profit["foresight"]) / profit["foresight"].abs()).max()
    text = (
        f"at best, a variant is {excess:+.2%} from the ceiling (at most {CEILING_TOLERANCE:+.1%})"
    )
    yield text, excess <= CEILING_TOLERANCE


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config")
    parser.add_argument("--out", required=True)
    parser.add_argument("--workers", type=int)
    given = parser.parse_args()
    result = agrischolar.backtest(
        given.config, given.out, workers=given.workers, variants=VARIANTS, progress=True
    )
    seasons = result.seasons[result.seasons["scenario"] == "base"]
    if (seasons["status"] != "ok").any():
        sys.exit("No measurement: some seasons failed.")

    missed = False
    for region, own in seasons.groupby("region"):
        print(region)
        for text, met in checks(own):
            print(f"  {'met   ' if met else 'MISSED'} {text}")
            missed |= not met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
