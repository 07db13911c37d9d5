"""The check of the odds, as MLflow's metrics."""

import math
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from agrischolar.backtesting.records import SeasonKey
from agrischolar.errors import InputError
from agrischolar.report.backtest import read_backtest
from agrischolar.report.files import slug
from agrischolar.results.columns import DECIMALS
from agrischolar.results.odds import checked_records, odds_figures
from agrischolar.tracking.stored_season import StoredSeason


def season_odds(seasons: Iterable[StoredSeason]) -> dict[SeasonKey, dict[str, float]]:
    """Of those that have odds. Many are checked together in the time that one takes."""
    records = [
        (season.key, season.record, season.weeks)
        for season in seasons
        if season.record.status == "ok"
        and any("yield_p50_kg_ha" in week.advisory for week in season.weeks)
    ]
    if not records:
        return {}
    by_season = checked_records(records).groupby(list(SeasonKey._fields))
    return {SeasonKey._make(key): _metrics("odds", odds_figures(own)) for key, own in by_season}


def backtest_odds(folder: Path) -> dict[str, float]:
    """The report's table, under odds/SCENARIO/REGIONS/VARIANT."""
    from agrischolar.report.odds import read_checked, summary

    try:
        backtest = read_backtest(folder)
        rows = summary(backtest, read_checked(backtest))
    except InputError:  # a table was edited or deleted
        return {}
    metrics: dict[str, float] = {}
    for row in rows.to_dict("records"):
        names = (_in_a_metric(row[key]) for key in ("scenario", "regions", "variant"))
        metrics |= _metrics("/".join(["odds", *names]), row)
    return metrics


def _in_a_metric(name: str) -> str:
    """MLflow allows few signs. A slug with any other ends in a hash, so names still differ."""
    own = slug(name)
    return own if own.isascii() else slug(re.sub(r"[^\w-]", "", ascii(name)))


def _metrics(prefix: str, figures: Mapping[Any, Any]) -> dict[str, float]:
    return {
        f"{prefix}/{name}": round(float(value), DECIMALS)
        for name, value in figures.items()
        if not isinstance(value, str) and math.isfinite(value)
    }
