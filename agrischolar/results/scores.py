"""scores.csv: each season against the ceiling's plan, what it cost, and what predicts a loss."""

import math
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any

import pandas as pd

from agrischolar.config.variant import Variant
from agrischolar.farm.plan import Action, Plan
from agrischolar.records import SeasonKey
from agrischolar.results.agreement import order_agreement, timing_dose_score
from agrischolar.results.columns import DECIMALS, KEY, SCORES
from agrischolar.results.comparison import CEILING, paired_seasons
from agrischolar.results.folder import SCORE_FIT, SCORES_CSV
from agrischolar.results.store import Store
from agrischolar.results.tables import write_csv

TRACE_SCORES = ("order_agreement", "timing_dose_score", "invalid_commands")
SHORTFALLS = ("profit_shortfall_pct", "yield_shortfall_pct")
_SEASON = list(KEY[:3])
_COUNTS = ("invalid_commands", "llm_calls", "prompt_tokens", "completion_tokens", "simulations")
_CEILING_COLUMNS = ("ceiling_yield_kg_ha", "ceiling_profit")
_FEWEST_PAIRS = 5


def season_scores(
    store: Store,
    seasons: pd.DataFrame,
    advisories: pd.DataFrame,
    variants: Sequence[Variant],
    window_days: int,
) -> pd.DataFrame:
    """A row for each season that is ok. Without a ceiling, only its costs."""
    rows: list[dict[Any, Any]] = seasons[seasons["status"] == "ok"].to_dict("records")
    by_key = {SeasonKey(*(row[name] for name in KEY)): row for row in rows}
    ceilings = {variant.name for variant in variants if variant.preset == CEILING}
    best: dict[tuple[Any, ...], SeasonKey] = {}
    for key in sorted(by_key, key=lambda key: by_key[key]["profit"]):
        if key.variant in ceilings:
            best[key[:3]] = key
    plans = _applied(advisories, by_key) if best else {}
    asking = {variant.name for variant in variants if variant.asks_llm}
    for key, row in by_key.items():
        row["seconds"] = sum(week.advisory.get("seconds", math.nan) for week in store.weeks(key))
        if key.variant in asking:
            row |= _model_costs(store, key, row)
        if ceiling := best.get(key[:3]):
            row |= _shortfalls(row, by_key[ceiling])
            row["order_agreement"] = order_agreement(plans[key], plans[ceiling])
            row["timing_dose_score"] = timing_dose_score(plans[key], plans[ceiling], window_days)
    table = pd.DataFrame(rows).reindex(columns=[*KEY, *SCORES])
    numbers = {name: "Int64" if name in _COUNTS else "float64" for name in SCORES if SCORES[name]}
    return _with_percentages(table.astype(numbers)).round(DECIMALS)


def _applied(advisories: pd.DataFrame, seasons: dict[SeasonKey, Any]) -> dict[SeasonKey, Plan]:
    actions = defaultdict(list)
    for *key, day, urea, water in advisories[
        [*KEY, "date", "urea_n_kg_ha", "irrigation_mm"]
    ].values:
        actions[SeasonKey(*key)].append(Action(date.fromisoformat(day), urea, water))
    # Another judge's crop may have ended while the advice went on.
    return {
        key: Plan(actions[key]).through(date.fromisoformat(row["maturity_date"]))
        for key, row in seasons.items()
    }


def _shortfalls(row: dict[str, Any], ceiling: dict[str, Any]) -> dict[str, float]:
    return {
        "yield_shortfall_kg_ha": ceiling["yield_kg_ha"] - row["yield_kg_ha"],
        "profit_shortfall": ceiling["profit"] - row["profit"],
        "ceiling_yield_kg_ha": ceiling["yield_kg_ha"],
        "ceiling_profit": ceiling["profit"],
    }


def _with_percentages(table: pd.DataFrame) -> pd.DataFrame:
    """Blank where the ceiling has nothing: a percentage of a loss would have the wrong sign."""
    grain, profit = (table[name].where(table[name] > 0) for name in _CEILING_COLUMNS)
    return table.assign(
        yield_shortfall_pct=100 * table["yield_shortfall_kg_ha"] / grain,
        profit_shortfall_pct=100 * table["profit_shortfall"] / profit,
    )


def _model_costs(store: Store, key: SeasonKey, row: dict[str, Any]) -> dict[str, Any]:
    calls = [call for _, call in store.calls(key)]
    costs: dict[str, Any] = {
        name: sum(call.reply[name] for call in calls) or None  # a server may report none
        for name in ("prompt_tokens", "completion_tokens")
    }
    costs |= {"llm_calls": len(calls), "llm_seconds": sum(c.reply["seconds"] for c in calls)}
    # A stored reply would otherwise make a model look free.
    costs["seconds"] = row["seconds"] + sum(c.reply["seconds"] for c in calls if c.cached)
    if pd.isna(row["invalid_commands"]):  # a bounding agent's commands are its replies
        costs["invalid_commands"] = sum(bool(call.problem) for call in calls)
    return costs


def mean_scores(scores: pd.DataFrame, variants: Sequence[Variant]) -> pd.DataFrame:
    """By scenario, currency and variant, over the seasons that all variants finished.

    Percentages are of the means, or a season in which the ceiling broke even would outweigh all.
    """
    paired = paired_seasons(scores.assign(status="ok"), variants)
    order = {variant.name: place for place, variant in enumerate(variants)}
    numbers = [name for name, unit in SCORES.items() if unit]
    groups = paired.astype(dict.fromkeys(numbers, "float64")).groupby(
        ["scenario", "currency", "variant"]
    )
    counts, seasons = groups[numbers].count(), groups.size()
    # A mean over some of the seasons would be set beside another variant's over all.
    means = groups[numbers].mean().where(counts.eq(seasons, axis=0))
    means["order_agreement"] = groups["order_agreement"].mean()
    means = means.assign(seasons=seasons, seasons_with_order=counts["order_agreement"])
    means = _with_percentages(means).reset_index()
    means = means.assign(place=means["variant"].map(order))
    return means.sort_values(["scenario", "currency", "place"]).drop(columns="place")


def score_fit(scores: pd.DataFrame, variants: Sequence[Variant]) -> pd.DataFrame:
    """Spearman's rho of each trace score with each shortfall.

    The ceiling is left out, as it agrees with itself. `within_seasons` ranks only the variants of
    one season against each other, so that an easy year can't pass for a good score.
    """
    ceilings = [variant.name for variant in variants if variant.preset == CEILING]
    others, rows = scores[~scores["variant"].isin(ceilings)], []
    for score in TRACE_SCORES:
        for shortfall in SHORTFALLS:
            known = others.dropna(subset=[score, shortfall])
            pairs = known[[score, shortfall]].astype(float)
            by_season = pairs.groupby([known[name] for name in _SEASON])
            rivals = by_season.transform("count")
            centred = (by_season.rank() - (rivals + 1) / 2).where(rivals > 1)
            rows.append((score, shortfall, len(pairs), _pearson(pairs.rank()), _pearson(centred)))
    names = ["score", "shortfall", "seasons", "rho", "rho_within_seasons"]
    return pd.DataFrame(rows, columns=names).round(DECIMALS)


def _pearson(pairs: pd.DataFrame) -> float:
    return float(pairs.corr(min_periods=_FEWEST_PAIRS).to_numpy()[0, 1])


def write_scores(folder: Path, scores: pd.DataFrame, variants: Sequence[Variant]) -> None:
    write_csv(folder / SCORES_CSV, scores)
    if scores["profit_shortfall"].notna().any():
        write_csv(folder / SCORE_FIT, score_fit(scores, variants))
    else:
        (folder / SCORE_FIT).unlink(missing_ok=True)
