"""What the maps show of each region: a variant against the baseline, or the baseline itself."""

import math
from collections.abc import Collection, Iterator
from typing import Any

import pandas as pd

from agrischolar.report.groups import Gap, Group
from agrischolar.report.maps import Layer
from agrischolar.report.plurals import counted
from agrischolar.report.table_format import SIGNED, number

GAIN, CASH, RISK = "Gain", "Cash gain", "Risk: worst gain"
WATER, NITROGEN = "Water saved", "Nitrogen saved"
_PROFIT, _WORST, _IRRIGATION, _APPLIED = "Mean profit", "Worst profit", "Irrigation", "Nitrogen"
LISTED = (GAIN, CASH, RISK, WATER, NITROGEN, _PROFIT, _WORST, _IRRIGATION, _APPLIED)
"""The columns of the list of regions."""


def region_gaps(group: Group, variant: str) -> dict[str, Gap]:
    gain = _more(group, variant, "profit")
    return {str(region): Gap.of(own) for region, own in gain.groupby("region")}


def choices_of(group: Group, variant: str) -> dict[str, str]:
    return {"Scenario": group.scenario, "Regions": group.title, "Variant": variant}


def variant_layers(group: Group, variant: str, elsewhere: Collection[str]) -> list[Layer]:
    """Over the seasons that every variant finished. Positive is better than the baseline."""
    choices = choices_of(group, variant)
    measures = _levels(group) if variant == group.baseline else _differences(group, variant)
    return [
        Layer(name, unit, _named(values), signed, notes, about, choices, elsewhere)
        for name, unit, values, signed, notes, about in measures
    ]


_Measure = tuple[str, str, "pd.Series[float]", bool, dict[str, str], str]


def _differences(group: Group, variant: str) -> Iterator[_Measure]:
    def mean(column: str) -> "pd.Series[float]":
        return _more(group, variant, column).groupby("region").mean()

    ours, theirs = group.backtest.label(variant), group.baseline
    profit, money = group.terms.profit.lower(), group.money
    notes = {name: _how_surely(gap) for name, gap in region_gaps(group, variant).items()}
    about = f"The mean {profit} of {ours}, less that of {theirs}."
    yield GAIN, money, mean("profit"), True, notes, about
    if group.terms.has_shadow_costs:
        about = f"The mean cash margin of {ours}, less that of {theirs}."
        yield CASH, money, mean("cash_margin"), True, {}, about
    gains = _more(group, variant, "profit").groupby("region")
    notes = {region: f"In {year}" for year, region in gains.idxmin()}
    about = (
        f"The {profit} of {ours}, less that of {theirs}, in the season when {variant} compared "
        "worst. Below zero, it is the most that following it lost."
    )
    yield RISK, money, gains.min(), True, notes, about
    about = f"The mean irrigation of {theirs}, less that of {ours}."
    yield WATER, "mm", -mean("irrigation_mm"), True, {}, about
    about = f"The mean nitrogen that {theirs} applied, from all products, less that of {ours}."
    yield NITROGEN, "kg N/ha", -mean("n_kg_ha"), True, {}, about


def _levels(group: Group) -> Iterator[_Measure]:
    def by_region(column: str) -> Any:
        return group.by_season(column)[group.baseline].groupby("region")

    name, profit = group.backtest.label(group.baseline), group.terms.profit.lower()
    profits = by_region("profit")
    yield _PROFIT, group.money, profits.mean(), True, {}, f"The mean {profit} of {name}."
    notes = {region: f"In {year}" for year, region in profits.idxmin()}
    yield _WORST, group.money, profits.min(), True, notes, f"The lowest {profit} of {name}."
    about = f"The mean irrigation of {name}."
    yield _IRRIGATION, "mm", by_region("irrigation_mm").mean(), False, {}, about
    about = f"The mean nitrogen that {name} applied, from all products."
    yield _APPLIED, "kg N/ha", by_region("n_kg_ha").mean(), False, {}, about


def _more(group: Group, variant: str, column: str) -> "pd.Series[float]":
    table = group.by_season(column)
    return table[variant] - table[group.baseline]


def _named(values: "pd.Series[float]") -> dict[str, float]:
    return {str(region): value + 0.0 for region, value in values.items()}


def _how_surely(gap: Gap) -> str:
    text = f"Ahead in {gap.won:,} of {counted(gap.seasons, 'season')}"
    if math.isnan(gap.low):
        return text
    return f"{text}; 95% interval {number(gap.low, SIGNED)} to {number(gap.high, SIGNED)}"
