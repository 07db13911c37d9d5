"""The report's check of each variant's odds against what happened."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from agrischolar.farm.odds import LEVELS
from agrischolar.report import panels
from agrischolar.report.backtest import Backtest
from agrischolar.report.groups import MOST_REGIONS_DRAWN, Group, overall, paired
from agrischolar.report.panels import Looks, Picture
from agrischolar.report.table_format import TEXT, Column, Table
from agrischolar.results import odds

ODDS_TEXT = (
    "An honest range from p10 to p90 holds the result in 80% of advisories. A season's advisories "
    "all bet on one harvest, so a few seasons say little. An action paid if the judge's profit was "
    "higher with it than without it, with the later plan as the adviser stated it that day."
)
_LABELS = ["region", "scenario", "currency", "crop", "variant"]
_GUIDE: dict[str, Any] = {"color": "#999999", "linewidth": 0.8, "linestyle": ":", "zorder": 1}


def read_checked(backtest: Backtest) -> pd.DataFrame:
    """The sums of the odds' check, in the seasons' money, for any group that a report may draw."""
    seasons = paired(backtest.seasons, backtest.variants)
    regions = backtest.seasons.groupby("scenario")["region"].nunique()
    by = _LABELS if (regions <= MOST_REGIONS_DRAWN).any() else _LABELS[1:]
    return odds.summed_odds(seasons, backtest.advisories(odds.ADVISORY_COLUMNS), by)


def summary(backtest: Backtest, checked: pd.DataFrame) -> pd.DataFrame:
    """A row for each scenario, group of regions and variant that gave odds."""
    tables = [
        odds.odds_summary(own).assign(scenario=scenario, regions=group.title, money=group.money)
        for scenario in (backtest.scenarios if len(checked) else ())
        for group in overall(backtest, scenario)
        if len(own := _of_group(checked, group))
    ]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def odds_tables(backtest: Backtest, checked: pd.DataFrame) -> list[Table]:
    rows = summary(backtest, checked)
    if rows.empty:
        return []
    rows = rows.assign(label=rows["variant"].map(backtest.label))
    varying = [key for key in ("scenario", "regions") if rows[key].nunique() > 1]
    money = rows["money"].iloc[0] if rows["money"].nunique() == 1 else "local money/ha"

    def coverage(name: str) -> Column:
        note = f"{{{name}_coverage_low}} to {{{name}_coverage_high}}"
        return Column(f"{name}_coverage", f"{name.title()} in range", "80% is right", ".0%", note)

    def width(name: str, unit: str) -> Column:
        note = f"late: {{{name}_width_late}}"
        return Column(f"{name}_width_early", f"Width of {name}, early", unit, note=note)

    columns = [
        *(Column(key, key.title(), form=TEXT) for key in varying),
        Column("label", "Variant", form=TEXT),
        Column("advisories", "Advisories", note="in {seasons} seasons"),
        coverage("yield"),
        Column("yield_below_p10", "Below p10", "10% is right", ".0%"),
        width("yield", "kg/ha"),
        coverage("profit"),
        width("profit", money),
        Column("share_paid", "Actions paid", "", ".0%", "of {actions}", ".0f"),
        Column("chance_stated", "Chance stated", "mean", ".0%"),
        Column(
            "brier_score", "Brier score", "0 is best", ".3f", "rate alone: {brier_score_of_rate}"
        ),
    ]
    caption = (
        "The odds against the results. Early and late are the first and last third of a season's "
        "advisories."
    )
    return [Table("odds", caption, rows, columns)]


def odds_pictures(groups: Sequence[Group], checked: pd.DataFrame, looks: Looks) -> list[Picture]:
    pictures = []
    for group in groups:
        own = _of_group(checked, group)
        stated = {name: own[own["variant"] == name] for name in group.variants}
        stated = {name: rows for name, rows in stated.items() if len(rows)}
        if stated:
            pictures += [_calibration(group, stated, looks), _through_season(group, stated, looks)]
    return pictures


def _of_group(checked: pd.DataFrame, group: Group) -> pd.DataFrame:
    labels = [name for name in _LABELS if name in checked]
    return checked.merge(group.seasons[labels].drop_duplicates(), on=labels)


def _panels(group: Group, variants: Sequence[str], looks: Looks) -> tuple[Axes, Axes]:
    height_in = 2.9 + panels.legend_height_in(variants)
    left, right = Figure((panels.WIDTH_IN, height_in), layout="constrained").subplots(1, 2)
    left.set_title(panels.short(group.title))
    panels.legend(left, group, looks, variants)
    return left, right


def _calibration(group: Group, stated: dict[str, pd.DataFrame], looks: Looks) -> Picture:
    left, right = _panels(group, list(stated), looks)
    for variant, rows in stated.items():
        marks: dict[str, Any] = panels.marks(looks[variant]) | {"clip_on": False, "linewidth": 1.2}
        left.plot(LEVELS, odds.shares_below(rows, "yield"), **marks)
        left.plot(LEVELS, odds.shares_below(rows, "profit"), "--", fillstyle="none", **marks)
        bins = odds.chance_calibration(rows)
        if len(bins):  # an empty line that isn't clipped would collapse the layout
            right.plot(bins["chance_stated"], bins["share_paid"], **marks)
        for actions, chance, paid in bins.itertuples(index=False):
            right.annotate(
                f"{actions:,}",
                (chance, paid),
                (-3, 4) if paid < 0.9 else (-3, -11),
                textcoords="offset points",
                horizontalalignment="right",
                fontsize=7.5,
                color=looks[variant].colour,
            )
    left.set(xlabel="Quantile stated", ylabel="Results below it", xticks=LEVELS)
    right.set(xlabel="Chance stated", ylabel="Actions that paid", xticks=(0, 0.5, 1))
    for axes in (left, right):
        axes.plot([0, 1], [0, 1], **_GUIDE)
        axes.set(xlim=(0, 1), ylim=(0, 1))
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    caption = (
        "Stated against observed frequency. Honest odds lie on the dotted line. Left: yield "
        "(solid) and profit (dashed). Right: the chance that an action pays, with each point's "
        "number of actions."
    )
    return panels.picture(left, f"calibration-{group.slug}", caption)


def _through_season(group: Group, stated: dict[str, pd.DataFrame], looks: Looks) -> Picture:
    left, right = _panels(group, list(stated), looks)
    for variant, rows in stated.items():
        weeks = odds.through_season(rows)
        # The last weeks are those of a few long seasons.
        weeks = weeks[2 * weeks["advisories"] >= weeks["advisories"].max()]
        marks: dict[str, Any] = panels.marks(looks[variant]) | {"clip_on": False, "markersize": 3}
        left.plot(weeks["yield_coverage"], linewidth=1.2, **marks)
        left.plot(weeks["profit_coverage"], "--", linewidth=0.9, fillstyle="none", **marks)
        right.plot(weeks["yield_width"], linewidth=1.2, **marks)
    left.axhline(LEVELS[-1] - LEVELS[0], **_GUIDE)
    left.set(ylabel="Ranges that held the result", ylim=(0, 1))
    left.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    right.set(ylabel="Width of the yield's range (kg/ha)", ylim=(0, None))
    panels.scale(right.yaxis)
    for axes in (left, right):
        axes.set_xlabel("Weeks from sowing")
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    caption = (
        "The range from p10 to p90 through the season. Left: how often it held the yield (solid) "
        "and the profit (dashed), with 80% dotted. Right: its mean width."
    )
    return panels.picture(left, f"ranges-{group.slug}", caption)
