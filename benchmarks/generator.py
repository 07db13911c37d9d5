"""Generated weather against the record that it was fitted to.

python benchmarks/generator.py WEATHER.csv
"""

import sys
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

from agrischolar.weather.forecast import physical
from agrischolar.weather.generator import fit_generator
from agrischolar.weather.load import read_weather
from agrischolar.weather.record import VARIABLES, Weather

YEARS = 200


def figures(weather: Weather) -> dict[str, float]:
    days = pd.DataFrame(weather.values, pd.DatetimeIndex(weather.dates), list(VARIABLES))
    monsoon = days[days.index.month.isin([6, 7, 8, 9])].dropna()
    monsoon = monsoon[monsoon.groupby(monsoon.index.year)["rain_mm"].transform("size") == 122]
    rain = monsoon["rain_mm"].groupby(monsoon.index.year)

    def longest_dry(mm: "pd.Series[float]") -> int:
        return int(np.diff([-1, *np.flatnonzero(mm >= 1), len(mm)]).max() - 1)

    return {
        "Rain, mm": rain.sum().mean(),
        "Its standard deviation between years, mm": rain.sum().std(),
        "Days with 1 mm or more": rain.apply(lambda mm: (mm >= 1).sum()).mean(),
        "Wettest day, mm": rain.max().mean(),
        "Longest dry spell, days": rain.apply(longest_dry).mean(),
        "Tmax, C": monsoon["tmax_c"].mean(),
        "Tmin, C": monsoon["tmin_c"].mean(),
        "Radiation, MJ/m2": monsoon["radiation_mj_m2"].mean(),
    }


def main() -> None:
    record = read_weather([Path(sys.argv[1])]).weather
    made = fit_generator(record).generate(date(2001, 1, 1), round(365.25 * YEARS), seed=0)
    table = {
        "record": figures(record),
        "generated": figures(Weather(made.start, physical(made.values))),
    }
    print("June to September, mean of the years:")
    print(pd.DataFrame(table).round(1).to_string())


if __name__ == "__main__":
    main()
