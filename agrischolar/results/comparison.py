"""Each variant against the calendar, on the seasons that all variants finished."""

from collections.abc import Sequence

import pandas as pd

from agrischolar.config.variant import BASELINE, Variant
from agrischolar.results.columns import IMPRACTICAL, LLM_WEEKS

_MEANS = ["yield_kg_ha", "urea_n_kg_ha", "irrigation_mm", "profit"]
_COLUMNS = [
    *("region", "scenario", "variant", "currency", "seasons", "seasons_left_out"),
    *_MEANS,
    *("profit_vs_pop", "profit_vs_pop_pct", "seasons_won"),
    *IMPRACTICAL,
    *LLM_WEEKS,
]


def compare(seasons: pd.DataFrame, variants: Sequence[Variant]) -> pd.DataFrame:
    """Means, and totals of the counts, for each region, scenario and variant."""
    rows = []
    for (region, scenario), group in seasons.groupby(["region", "scenario"]):
        ok = group[group["status"] == "ok"]
        paired = ok[ok.groupby("year")["variant"].transform("nunique") == len(variants)]
        baseline = paired[paired["variant"] == BASELINE].set_index("year")["profit"]
        for variant in (one.name for one in variants):
            own = paired[paired["variant"] == variant].set_index("year")
            row = {
                "region": region,
                "scenario": scenario,
                "variant": variant,
                "currency": group["currency"].iloc[0],
                "seasons": len(own),
                "seasons_left_out": group["year"].nunique() - len(own),
                **{name: own[name].mean() for name in _MEANS},
                **{name: own[name].sum(min_count=1) for name in (*IMPRACTICAL, *LLM_WEEKS)},
            }
            if len(baseline) and variant != BASELINE:
                gain = own["profit"] - baseline
                row |= {"profit_vs_pop": gain.mean(), "seasons_won": int((gain > 0).sum())}
                # A percentage of a loss would have the wrong sign.
                if baseline.mean() > 0:
                    row["profit_vs_pop_pct"] = 100 * gain.mean() / baseline.mean()
            rows.append(row)
    return pd.DataFrame(rows, columns=_COLUMNS).astype(
        dict.fromkeys(("seasons_won", *IMPRACTICAL, *LLM_WEEKS), "Int64")
    )


def result_warnings(
    seasons: pd.DataFrame, advisories: pd.DataFrame, variants: Sequence[Variant]
) -> list[str]:
    """A variant that mostly fell back must not pass for a result of the model's."""
    warnings = []
    for variant, own in seasons.groupby("variant"):
        weeks, fallbacks = own[list(LLM_WEEKS)].sum().sum(), own["weeks_guideline_fallback"].sum()
        if 2 * fallbacks > weeks:
            warnings.append(
                f"{variant} hardly used the language model: {fallbacks} of {weeks} weeks fell back "
                "to the stage table, so its results say little about the model. Try another with "
                "`agrischolar llm-check`."
            )
    fell_back = (advisories["week"] == 0) & (advisories["structure_source"] == "guideline-fallback")
    for variant, own in advisories[fell_back].groupby("variant"):
        warnings.append(
            f"{variant}: in {len(own)} season(s) the model's season structure couldn't be used, "
            "so the guidance's stood in."
        )
    return warnings
