"""A finished backtest against recorded yields."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from agrischolar.config.crop import crop_file, crop_names
from agrischolar.config.layout import parse_layout
from agrischolar.errors import InputError
from agrischolar.reading.headings import words_of
from agrischolar.reading.names import listed
from agrischolar.reading.yields import YieldOptions, Yields, read_yields
from agrischolar.report import write_report
from agrischolar.report.backtest import Backtest, read_backtest
from agrischolar.results.folder import claim, require_backtest
from agrischolar.results.observed import (
    FEWEST_YEARS,
    compare_with_observed,
    with_anomalies,
    write_observed,
)
from agrischolar.results.observed_pairs import paired, read_names, recorded_names

_DRY_MATTER = re.compile(r"\b(dm|dry(?! (season|land|zone|sown|seeded)))\b")


@dataclass(frozen=True, eq=False)
class Validation:
    """Simulated yields against recorded ones, both as dry matter.

    Attributes:
        table: `observed.csv`: a row for each region, scenario and variant, and pooled rows.
        seasons: `observed_seasons.csv`: a row for each season that has a record.
        unmatched_regions: The backtest's regions that the record doesn't name.
        unmatched_names: The record's names that no region has.
        basis: What was read and how it was converted and pooled, in a sentence or two.
        warnings: What was left out, or is doubtful.
    """

    table: pd.DataFrame
    seasons: pd.DataFrame
    unmatched_regions: tuple[str, ...]
    unmatched_names: tuple[str, ...]
    basis: str
    warnings: tuple[str, ...]


def validate(
    folder: str | Path,
    yields: str | Path,
    *,
    names: Mapping[str, str] | str | Path | None = None,
    name: str | Sequence[str] = (),
    column: str | None = None,
    where: Mapping[str, str] | None = None,
    unit: str | None = None,
    moisture_pct: float | None = None,
    keep_zeros: bool = False,
    year_of: Literal["sowing", "harvest"] | None = None,
    crop: str | None = None,
    layout: dict[str, Any] | None = None,
) -> Validation:
    """Set a backtest's yields against recorded ones, and add that to its folder and its report.

    Args:
        folder: The backtest's `out`.
        yields: A table of yields by region and year, long or wide.
        names: Each region's name in that table, where it differs; or a table of those, with the
            columns `region` and `observed`. No name is ever guessed.
        name: The heading of the regions' names, or several, which give `Medak (Telangana)`.
        column: The heading of the yields, where it isn't plainly the crop's.
        where: For each heading, the value of the rows to keep.
        unit: The yields' unit, as `t/ha`, in place of the one that the table states.
        moisture_pct: The water in the recorded yields. By default it is the crop's market
            moisture, or 0 if the heading says dry.
        keep_zeros: Whether a yield of 0 is a failed crop. By default it is a missing one.
        year_of: Which the table's years are, for a crop that is harvested in the next year.
        crop: The one to compare, where the backtest has several.
        layout: How to read the table, as `{"sheet": "Maize"}`.

    Returns:
        The comparison, and the names on both sides that don't match.

    Raises:
        InputError: If the table can't be read, or shares no region and year with the backtest.
    """
    folder, path = Path(folder), Path(yields)
    if year_of not in (None, "sowing", "harvest"):
        raise InputError(f"--year-of is sowing or harvest, not {year_of}.")
    if moisture_pct is not None and not (moisture_pct == 0 or 1 <= moisture_pct <= 97):
        raise InputError("--moisture-pct is 0 for dry matter, or a percentage such as 14.")
    require_backtest(folder)
    with claim(folder):
        backtest = read_backtest(folder)
        crop, seasons = _of_one_crop(backtest.seasons, crop)
        harvested = crop_file(crop).harvested if crop in crop_names() else None
        parts = [name] if isinstance(name, str) else name
        options = YieldOptions(parts, column, unit, where or {}, keep_zeros)
        bushel_lb = harvested.bushel_lb if harvested else None
        record = read_yields(path, parse_layout(layout), crop, bushel_lb, options)
        if year_of == "harvest" and record.year_of == "sowing":
            raise InputError(
                f"{path} gives the years of sowing, by its heading or as spans such as 2010-11. "
                "Leave out --year-of."
            )
        if moisture_pct is None:
            moisture_pct = _usual_moisture_pct(record, seasons, crop)

        given = read_names(Path(names)) if isinstance(names, str | Path) else names or {}
        sought = recorded_names(seasons["region"].unique().tolist(), given)
        present = dict.fromkeys(entry.name for entry in record.entries)
        no_record = tuple(region for region, own in sought.items() if own not in present)
        no_region = tuple(sorted(present.keys() - set(sought.values())))
        if len(no_record) == len(sought):
            raise InputError(
                f"No region is named in {path}, and no name is guessed.\n"
                f"The backtest has: {listed(no_record, None)}.\n"
                f"The table has: {listed(no_region, None)}.\n"
                "Pair them with --match REGION=NAME, or in a table given as --names."
            )
        ok = seasons[seasons["status"] == "ok"]
        pairs = paired(ok, record.entries, sought, year_of or record.year_of, moisture_pct / 100)
        if pairs.empty:
            years = sorted({entry.year for entry in record.entries})
            raise InputError(
                f"{path} has no yield for a region and year that was simulated. It covers "
                f"{years[0]} to {years[-1]}; run the backtest for some of those years."
            )
        pairs = with_anomalies(pairs)
        weights, weighting = _weights(backtest, pairs["region"].unique().tolist())
        table = compare_with_observed(pairs, weights)
        source = ", ".join([path.name, *dict.fromkeys(record.headings)])
        basis = (
            f"Recorded {crop} yields are from {source}, and are taken to hold {moisture_pct:g} % "
            f"water. Both sides are shown as dry matter. Pooled rows weight regions {weighting}."
        )
        matched = seasons[~seasons["region"].isin(no_record)]
        warnings = (*record.warnings, *_doubts(matched, pairs, table, sought, given, crop))
        about = {"crop": crop, "basis": basis, "warnings": warnings}
        about |= {"unmatched_regions": no_record, "unmatched_names": no_region}
        write_observed(folder, table, pairs, about)
        write_report(folder, rebuild=True)
    return Validation(table, pairs, no_record, no_region, basis, warnings)


def _of_one_crop(seasons: pd.DataFrame, wanted: str | None) -> tuple[str, pd.DataFrame]:
    crops = sorted(seasons["crop"].dropna().unique())
    if wanted not in crops and (wanted or len(crops) != 1):
        raise InputError(f"The backtest grows {', '.join(crops)}. Choose one with --crop.")
    crop = wanted or crops[0]
    return crop, seasons[seasons["crop"] == crop]


def _usual_moisture_pct(record: Yields, seasons: pd.DataFrame, crop: str) -> float:
    if any(_DRY_MATTER.search(" ".join(words_of(heading))) for heading in record.headings):
        return 0
    stored = seasons["market_moisture"].dropna().unique()
    if len(stored) == 1:
        return round(100 * float(stored[0]), 6)
    if not len(stored) and crop in crop_names():  # a folder from an earlier release
        return round(100 * crop_file(crop).harvested.market_moisture, 6)
    raise InputError("The backtest has no one market moisture. Give the table's --moisture-pct.")


def _weights(backtest: Backtest, regions: list[str]) -> tuple[dict[str, float], str]:
    areas_ha = {one["name"]: one.get("area_ha") for one in backtest.settings["regions"]}
    own = {region: areas_ha[region] for region in regions}
    if None not in own.values() and any(own.values()):
        return own, "by their crop area"
    return dict.fromkeys(regions, 1.0), "equally, for want of every one's `area_ha`"


def _doubts(
    seasons: pd.DataFrame,
    pairs: pd.DataFrame,
    table: pd.DataFrame,
    sought: Mapping[str, str],
    given: Mapping[str, str],
    crop: str,
) -> list[str]:
    """`seasons` are those of the regions that the record names."""
    warnings = []
    failed = int((seasons["status"] != "ok").sum())
    if failed:
        warnings.append(f"{failed:,} season(s) failed to be simulated, and are left out.")
    if unrecorded := len(seasons) - failed - len(pairs):
        warnings.append(
            f"{unrecorded:,} season(s) have no recorded yield, and are left out. A negative yield "
            "counts as missing, and so does 0 without --keep-zeros."
        )
    if bare := sorted(set(seasons["region"]) - set(pairs["region"])):
        warnings.append(f"No year is both simulated and recorded for {listed(bare)}.")
    own = table[~table["pooled"]]
    if few := own["region"][own["years"] < FEWEST_YEARS].unique().tolist():
        warnings.append(
            f"A correlation needs {FEWEST_YEARS} years, and {listed(few)} lack(s) them."
        )
    if unknown := [region for region in given if region not in sought]:
        warnings.append(f"Names are given for {listed(unknown)}, but those are no regions here.")
    counts = Counter(sought[region] for region in pairs["region"].unique())
    if shared := [name for name, count in counts.items() if count > 1]:
        warnings.append(f"Several regions are set against the one record of {listed(shared)}.")
    if crop == "rice":
        warnings.append("Simulated rice is paddy. A record of milled rice must be converted to it.")
    return warnings
