"""Simulated yields against recorded ones: the bias, the yield gap, and whether good and bad
years agree."""

import hashlib
import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from agrischolar.reading.atomic import write_text
from agrischolar.reading.csv_output import csv_text
from agrischolar.weather.record import Floats

OBSERVED_CSV, OBSERVED_SEASONS_CSV = "observed.csv", "observed_seasons.csv"
OBSERVED_JSON = "observed.json"
FEWEST_YEARS = 5
"""Of a correlation. The trend takes two degrees of freedom, and Fisher's interval two more."""

_SERIES = ["region", "scenario", "variant"]
_ANOMALIES = ["observed_anomaly_kg_ha", "simulated_anomaly_kg_ha"]
_COLUMNS = [
    *(*_SERIES, "pooled", "regions", "years", "observed_kg_ha", "simulated_kg_ha"),
    *("bias_kg_ha", "bias_pct", "rmse_kg_ha", "yield_gap_kg_ha", "yield_gap_pct"),
    *("anomaly_correlation", "correlation_low", "correlation_high", "correlation_years"),
]
_NO_CORRELATION = (math.nan, math.nan, math.nan)
_NOISE_KG_HA = 1e-6  # what rounding leaves of a straight line


def with_anomalies(pairs: pd.DataFrame) -> pd.DataFrame:
    """Each series less its own least-squares line, over the years that both have.

    `pairs` has a season's keys, `observed_kg_ha` and `simulated_kg_ha`.
    """
    anomalies = np.full((len(pairs), 2), np.nan)
    years = pairs["year"].to_numpy(float)
    yields = pairs[["observed_kg_ha", "simulated_kg_ha"]].to_numpy(float)
    for rows in pairs.groupby(_SERIES).indices.values():
        if len(rows) >= FEWEST_YEARS:
            time, own = years[rows] - years[rows].mean(), yields[rows] - yields[rows].mean(axis=0)
            anomalies[rows] = own - np.outer(time, time @ own / (time @ time))
    anomalies[np.abs(anomalies) < _NOISE_KG_HA] = 0
    return pairs.assign(**dict(zip(_ANOMALIES, anomalies.T, strict=True)))


def compare_with_observed(seasons: pd.DataFrame, weights: Mapping[str, float]) -> pd.DataFrame:
    """A row for each region, scenario and variant of `with_anomalies`, and then pooled ones."""
    years = seasons["year"].to_numpy()
    values = seasons[["observed_kg_ha", "simulated_kg_ha", *_ANOMALIES]].to_numpy(float)
    regions = seasons["region"].to_numpy()
    # A region counts by its area, however many of its years are on record.
    years_on_record = seasons.groupby(_SERIES)["year"].transform("size")
    weight = (seasons["region"].map(weights) / years_on_record).to_numpy(float)
    table = []
    for keys in (_SERIES, _SERIES[1:]):
        pooled = keys != _SERIES
        groups: Mapping[Any, Any] = seasons.groupby(keys, sort=False).indices
        for names, rows in sorted(groups.items(), key=lambda group: group[1][0]):
            own = weight[rows] if pooled and weight[rows].any() else np.ones(len(rows))
            rows, own = rows[own > 0], own[own > 0]
            row = dict(zip(keys, names, strict=True)) | _means(values[rows], own)
            row |= {"pooled": pooled, "regions": len(set(regions[rows]))}
            row["years"] = len(set(years[rows]))
            known = ~np.isnan(values[rows, 2])
            rows, own = rows[known], own[known]
            found = _correlation(years[rows], values[rows, 2:], own, len(set(regions[rows])))
            row |= dict(zip(_COLUMNS[-4:], (*found, len(set(years[rows]))), strict=True))
            table.append(row)
    return pd.DataFrame(table).reindex(columns=_COLUMNS)


def _means(values: Floats, weights: Floats) -> dict[str, Any]:
    observed, simulated = np.average(values[:, :2], axis=0, weights=weights)
    gap = simulated - observed
    return {
        "observed_kg_ha": observed,
        "simulated_kg_ha": simulated,
        "bias_kg_ha": gap,
        "bias_pct": 100 * gap / observed if observed else math.nan,
        "rmse_kg_ha": math.sqrt(np.average((values[:, 1] - values[:, 0]) ** 2, weights=weights)),
        "yield_gap_kg_ha": gap,
        "yield_gap_pct": 100 * gap / simulated if simulated else math.nan,
    }


def _correlation(
    years: Floats, anomalies: Floats, weights: Floats, regions: int
) -> tuple[float, float, float]:
    """Pearson's, and its 95 % interval on the scale of Fisher's z.

    One region's is a partial correlation given the year, so z has a variance of 1 / (n - 4).
    Regions share their years' weather, so for several the variance comes from leaving out one
    whole year at a time (the jackknife).
    """
    distinct, year_of = np.unique(years, return_inverse=True)
    count = len(distinct)
    observed, simulated = anomalies.T
    products = (observed * simulated, observed**2, simulated**2)
    by_year = np.array([np.bincount(year_of, weights * one, count) for one in products])
    whole = by_year.sum(axis=1)
    if count < FEWEST_YEARS or not whole[1:].all():
        return _NO_CORRELATION
    z = _fisher_z(whole)
    if regions == 1:
        half = ndtri(0.975) / math.sqrt(count - 4)
    else:
        without = _fisher_z(whole[:, None] - by_year)
        # The trends have taken two of the years' degrees of freedom.
        variance = (count - 1) * np.var(without) * count / (count - 2)
        half = stdtrit(count - 3, 0.975) * math.sqrt(variance)
    return math.tanh(z), math.tanh(z - half), math.tanh(z + half)


def _fisher_z(sums: Floats) -> Any:
    """From the sums of the products, and of each side's squares."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.arctanh(np.clip(sums[0] / np.sqrt(sums[1] * sums[2]), -1 + 1e-12, 1 - 1e-12))


def write_observed(
    folder: Path, table: pd.DataFrame, seasons: pd.DataFrame, about: Mapping[str, Any]
) -> None:
    """`about` says what was compared. It is written last, with the results that it holds for."""
    (folder / OBSERVED_JSON).unlink(missing_ok=True)
    for name, one in ((OBSERVED_CSV, table), (OBSERVED_SEASONS_CSV, seasons)):
        write_text(folder / name, csv_text(one.round(4)))
    stamped = {"format_version": 1, "seasons_sha256": _seasons_sha256(folder), **about}
    write_text(folder / OBSERVED_JSON, json.dumps(stamped, indent=2, ensure_ascii=False) + "\n")


def read_observed(folder: Path) -> pd.DataFrame | None:
    """observed.csv; None if there is none, or if the seasons have changed since it was written."""
    try:
        about = json.loads((folder / OBSERVED_JSON).read_text("utf-8"))
        if about["seasons_sha256"] != _seasons_sha256(folder):
            return None
        types: dict[Any, Any] = dict.fromkeys(_SERIES, str)
        path = folder / OBSERVED_CSV
        table = pd.read_csv(path, dtype=types, keep_default_na=False, na_values=[""])[_COLUMNS]
    except (OSError, ValueError, KeyError, TypeError):
        return None
    for key in _SERIES:  # without the apostrophe that keeps a spreadsheet from running a name
        table[key] = table[key].str.replace(r"^'(?=[=+\-@])", "", regex=True)
    return table


def _seasons_sha256(folder: Path) -> str:
    with (folder / "seasons.csv").open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
