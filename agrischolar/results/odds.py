"""Stated odds against what happened, for the report, the terminal, MLflow and the benchmarks.

The advisories of a season all bet on one harvest, so the evidence grows with the seasons, and
not with the advisories.

Every figure is a ratio of sums. So each function takes either the rows of `checked_odds` or the
far fewer of `summed_odds`.
"""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from agrischolar.advisory.records import WeekRecord
from agrischolar.backtesting.records import SeasonKey, SeasonRecord
from agrischolar.farm.odds import LEVELS, ODDS_COLUMNS, PROFIT_COLUMNS, YIELD_COLUMNS
from agrischolar.results.columns import KEY
from agrischolar.results.intervals import ratio_intervals
from agrischolar.results.tables import advisory_row, season_row

ADVISORY_COLUMNS = ("date", *ODDS_COLUMNS, "chance_action_pays", "action_paid")
SEASON_COLUMNS = (*KEY, "status", "sowing_date", "yield_kg_ha", "profit", "cost_readings")
FIGURES = {"yield": ("yield_kg_ha", YIELD_COLUMNS), "profit": ("profit", PROFIT_COLUMNS)}
"""The column of seasons.csv that each one's quantiles are about, and theirs."""
_CHANCE_BINS = 5
_KEPT_APART = ["year", "weeks_from_sowing", "third", "chance_bin"]
_NO_ACTION = -1


def checked_odds(seasons: pd.DataFrame, advisories: pd.DataFrame) -> pd.DataFrame:
    """A row for each advisory of those seasons that gave odds, beside the season's result."""
    stated = advisories.reindex(columns=[*KEY, *ADVISORY_COLUMNS])
    stated = stated.astype(dict.fromkeys(ADVISORY_COLUMNS[1:], "float64"))
    ok = seasons.loc[seasons["status"] == "ok", [*KEY, "sowing_date", "yield_kg_ha", "profit"]]
    if "cost_readings" in seasons:  # which is billed after the season, so no policy's odds hold it
        ok = ok.assign(profit=ok["profit"] + seasons["cost_readings"].astype(float).fillna(0))
    rows = stated.dropna(subset=list(ODDS_COLUMNS)).merge(ok, on=list(KEY))
    days = pd.to_datetime(rows["date"]) - pd.to_datetime(rows["sowing_date"])
    rows["weeks_from_sowing"] = days.dt.days // 7
    in_season = rows.groupby(list(KEY))["date"]
    rows["third"] = (3 * (in_season.cumcount() + 0.5)) // in_season.transform("size")
    for name, (result, (low, _, high)) in FIGURES.items():
        rows[f"{name}_held"] = rows[result].between(rows[low], rows[high]).astype(float)
        rows[f"{name}_width"] = rows[high] - rows[low]
    return rows


def checked_records(
    records: Iterable[tuple[SeasonKey, SeasonRecord, Sequence[WeekRecord]]],
) -> pd.DataFrame:
    """As `checked_odds`, from one or more seasons as `run_season` gave them, with their weeks."""
    seasons, advisories = [], []
    for key, season, weeks in records:
        seasons.append(season_row(key, season))
        advisories += [key._asdict() | advisory_row(week, season) for week in weeks]
    table = pd.DataFrame(advisories or None, columns=[*KEY, *ADVISORY_COLUMNS])
    return checked_odds(pd.DataFrame(seasons), table)


def summed_odds(
    seasons: pd.DataFrame, advisories: Iterable[pd.DataFrame], by: Sequence[str]
) -> pd.DataFrame:
    """Sums for each value of `by`, which are columns of `seasons`. Only those seasons count.

    The advisories come in parts of whole seasons, and one part is in memory at a time.
    """
    seasons = seasons.reindex(columns=list(dict.fromkeys([*SEASON_COLUMNS, *by])))
    apart = list(dict.fromkeys([*by, *_KEPT_APART]))
    sums = []
    for part in advisories:
        own = seasons[seasons["region"].isin(part["region"].unique())]
        checked = checked_odds(own, part) if len(own) else own
        if len(checked):
            labels = checked[list(KEY)].merge(own, on=list(KEY))[list(by)]
            sums.append(_terms(checked).assign(**{name: labels[name] for name in by}))
            sums = [pd.concat(sums).groupby(apart, sort=False, dropna=False).sum().reset_index()]
    if sums:
        return sums[0]
    nothing = _terms(checked_odds(seasons.iloc[:0], seasons[list(KEY)].iloc[:0]))
    return nothing.assign(**{name: seasons[name].iloc[:0] for name in by})


def odds_figures(checked: pd.DataFrame) -> dict[str, float]:
    """Over all the given advisories. A figure that they can't give is NaN.

    `early` and `late` are the first and last third of each season's advisories. A width is p90
    less p10. The Brier score is the mean squared error of the chances (Brier 1950, Monthly
    Weather Review 78, 1-3), and `brier_score_of_rate` is that of always stating `share_paid`.
    """
    terms = _terms(checked)
    every, early, late = (
        rows.sum() for rows in (terms, terms[terms["third"] == 0], terms[terms["third"] == 2])
    )
    by_year = terms.groupby("year").sum()
    found: dict[str, float] = {name: int(every[name]) for name in ("seasons", "advisories")}
    for name in FIGURES:
        held = by_year[[f"{name}_held"]].to_numpy(float)
        low, high = ratio_intervals(held, by_year["advisories"])[:, 0]
        found[f"{name}_coverage"] = _mean(every, f"{name}_held")
        found[f"{name}_coverage_low"], found[f"{name}_coverage_high"] = float(low), float(high)
        found |= {below: _mean(every, below) for below in _below(name)}
        for part, sums in (("", every), ("_early", early), ("_late", late)):
            found[f"{name}_width{part}"] = _mean(sums, f"{name}_width")
    share_paid = _mean(every, "paid", "actions")
    return found | {
        "actions": int(every["actions"]),
        "chance_stated": _mean(every, "chance", "actions"),
        "share_paid": share_paid,
        "brier_score": _mean(every, "squared_error", "actions"),
        "brier_score_of_rate": share_paid * (1 - share_paid),
    }


def odds_summary(checked: pd.DataFrame, by: Sequence[str] = ("variant",)) -> pd.DataFrame:
    """A row of `odds_figures` for each group. Widths of profit can't be pooled over currencies."""
    rows = [
        dict(zip(by, key, strict=True)) | odds_figures(own)
        for key, own in checked.groupby(list(by), sort=False)
    ]
    return pd.DataFrame(rows)


def shares_below(checked: pd.DataFrame, figure: str) -> list[float]:
    """How often the result fell below p10, p50 and p90. A tie, as of two zeros, counts half."""
    sums = _terms(checked).sum()
    return [_mean(sums, below) for below in _below(figure)]


def chance_calibration(checked: pd.DataFrame) -> pd.DataFrame:
    """For each fifth of the scale that was used: the actions, their mean chance, the share paid."""
    sums = _terms(checked).groupby("chance_bin").sum().drop(index=_NO_ACTION, errors="ignore")
    table = sums[["actions"]].assign(
        chance_stated=sums["chance"] / sums["actions"], share_paid=sums["paid"] / sums["actions"]
    )
    return table.reset_index(drop=True)


def through_season(checked: pd.DataFrame) -> pd.DataFrame:
    """By week from sowing: the advisories, and the coverage and mean width of their ranges."""
    sums = _terms(checked).groupby("weeks_from_sowing").sum()
    means = {f"{name}_coverage": sums[f"{name}_held"] / sums["advisories"] for name in FIGURES}
    means |= {f"{name}_width": sums[f"{name}_width"] / sums["advisories"] for name in FIGURES}
    return sums[["advisories"]].assign(**means)


def _terms(checked: pd.DataFrame) -> pd.DataFrame:
    """What is added up, and the columns by which it is kept apart. All are numbers."""
    if "advisories" in checked:  # it is summed already
        return checked[[*_KEPT_APART, *_summed_columns()]]
    chance, paid = checked["chance_action_pays"].to_numpy(), checked["action_paid"].to_numpy()
    judged = ~np.isnan(chance + paid)
    chance, paid = np.where(judged, chance, 0), np.where(judged, paid, 0)
    bins = np.minimum(np.floor(chance * _CHANCE_BINS), _CHANCE_BINS - 1)
    terms = {name: checked[name].to_numpy(int) for name in _KEPT_APART[:-1]} | {
        "chance_bin": np.where(judged, bins, _NO_ACTION),
        "seasons": (~checked.duplicated(list(KEY))).to_numpy(int),
        "advisories": np.ones(len(checked), int),
        "actions": judged.astype(int),
        "chance": chance,
        "paid": paid,
        "squared_error": (chance - paid) ** 2,
    }
    for name, (result, stated) in FIGURES.items():
        terms |= {one: checked[one].to_numpy(float) for one in (f"{name}_held", f"{name}_width")}
        for below, quantile in zip(_below(name), stated, strict=True):
            gap = checked[quantile].to_numpy(float) - checked[result].to_numpy(float)
            terms[below] = (1 + np.sign(gap)) / 2
    return pd.DataFrame(terms)


def _summed_columns() -> list[str]:
    names = ["seasons", "advisories", "actions", "chance", "paid", "squared_error"]
    for name in FIGURES:
        names += [f"{name}_held", f"{name}_width", *_below(name)]
    return names


def _below(figure: str) -> list[str]:
    return [f"{figure}_below_p{round(100 * level)}" for level in LEVELS]


def _mean(sums: "pd.Series[float]", name: str, count: str = "advisories") -> float:
    return float(sums[name] / sums[count]) if sums[count] else np.nan
