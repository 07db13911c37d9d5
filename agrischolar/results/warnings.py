"""What is doubtful in a backtest's results."""

from collections import Counter
from collections.abc import Iterable, Sequence

import pandas as pd

from agrischolar.backtesting.records import SeasonKey
from agrischolar.config.variant import Variant
from agrischolar.results.columns import KEY, LLM_WEEKS
from agrischolar.results.comparison import fields_warning, yardstick
from agrischolar.results.differing_fields import FIELD, differences_by_row
from agrischolar.results.terms import Terms
from agrischolar.results.twin_fits import fallback_warnings

ADVISORY_COLUMNS = ("variant", "week", "invalid_commands", "structure_source")
_SEASON = ["region", "year", "scenario"]
_CEILING_SLACK = 0.002


def result_warnings(
    seasons: pd.DataFrame, advisories: Iterable[pd.DataFrame], variants: Sequence[Variant]
) -> list[str]:
    """A fallback must not pass for the model's result, nor a weak search for a ceiling.

    The advisories come in parts, with at least ADVISORY_COLUMNS.
    """
    warnings, step = fallback_warnings(seasons), Terms.of(seasons).step
    if other_fields := fields_warning(seasons, variants):
        warnings.append(other_fields)
    for variant, own in seasons[["variant", *LLM_WEEKS]].groupby("variant"):
        weeks, fallbacks = own[list(LLM_WEEKS)].sum().sum(), own["weeks_guideline_fallback"].sum()
        if 2 * fallbacks > weeks:
            warnings.append(
                f"{variant} hardly used the language model: {fallbacks} of {weeks} {step}s fell "
                "back to the stage table, so its results say little about the model. Try another "
                "with `agrischolar llm-check`."
            )
    return warnings + _of_advisories(advisories, step) + _above_the_ceiling(seasons, variants)


def _of_advisories(advisories: Iterable[pd.DataFrame], step: str) -> list[str]:
    commanded: Counter[str] = Counter()
    faulty: Counter[str] = Counter()
    fell_back: Counter[str] = Counter()
    for part in advisories:
        variant, invalid = part["variant"], part["invalid_commands"].astype(float)
        commanded.update(variant[invalid.notna()])
        faulty.update(variant[invalid > 0])
        fell_back.update(
            variant[(part["week"] == 0) & (part["structure_source"] == "guideline-fallback")]
        )
    warnings = [
        f"{name} gave an invalid command in {faulty[name]} of {count} {step}s, so its results owe "
        "much to the limits that cut or refused them."
        for name, count in sorted(commanded.items())
        if 2 * faulty[name] > count
    ]
    return warnings + [
        f"{name}: in {count} season(s) the model's season structure couldn't be used, so the "
        "guidance's stood in."
        for name, count in sorted(fell_back.items())
    ]


def _above_the_ceiling(seasons: pd.DataFrame, variants: Sequence[Variant]) -> list[str]:
    ceiling = yardstick(variants, "ceiling")
    if ceiling is None:
        return []
    ok = seasons.reindex(columns=[*KEY, *FIELD, "profit", "currency"])[seasons["status"] == "ok"]
    ceilings = ok[ok["variant"].isin([one.name for one in variants if one.has_role("ceiling")])]
    held = [one.name for one in variants if one.within_guideline and not one.has_role("ceiling")]
    best = ceilings.sort_values("profit").drop_duplicates(_SEASON, keep="last")
    both = ok[ok["variant"].isin(held)].merge(best, on=_SEASON, suffixes=("", "_ceiling"))
    both = both.assign(excess=both["profit"] - both["profit_ceiling"])
    above = both[both["excess"] > _CEILING_SLACK * both["profit_ceiling"].abs()]
    # On another field, earning more is no fault of the ceiling's search.
    above = above[~differences_by_row(above, "_ceiling").any(axis=1)]
    warnings = []
    for variant, own in above.groupby("variant"):
        most = own.iloc[own["excess"].argmax()]
        where = SeasonKey(most["region"], most["year"], most["scenario"], ceiling.name).label
        warnings.append(
            f"{variant} beat the ceiling by more than {_CEILING_SLACK:.1%} in {len(own)} "
            f"season(s), most by {most['excess']:,.0f} {most['currency']}/ha over {where}. The "
            "ceiling's search fell short there, so shares of it are too high; raise its `budget`."
        )
    return warnings
