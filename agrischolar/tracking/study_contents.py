"""What the Optuna studies hold: one for each round of each week or, if compact, for each season.

A search has up to 72 raw parameters, most of them overruled by the season's structure. A stored
trial has instead the few that a reader compares, and its whole plan as an attribute.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from agrischolar.advisory.records import StudyRecord, TrialRecord, WeekRecord
from agrischolar.backtesting.records import SeasonKey
from agrischolar.farm.plan import INPUTS, Input, Plan
from agrischolar.results.terms import Terms, operation_text
from agrischolar.tracking.destination import Trials
from agrischolar.tracking.study_note import season_note, study_note

Search = tuple[int, int, StudyRecord]
"""Week, round and study."""
SEPARATOR = " | "
_DIGITS = {"week": 2, "decision": 3}  # so that the names sort in order


@dataclass(frozen=True)
class Trial:
    doses: dict[str, float]
    profit: float | None
    """None if it failed."""
    attributes: dict[str, Any]


@dataclass(frozen=True)
class Study:
    name: str
    attributes: dict[str, Any]
    note: str
    trials: list[Trial]
    bounds: dict[str, float]
    """The largest doses that were allowed, where those are known."""


def season_name(backtest: str, key: SeasonKey) -> str:
    """`backtest` starts each name in a database that several share, and is otherwise empty."""
    return SEPARATOR.join(map(escaped, (backtest, *key) if backtest else key))


def escaped(part: object) -> str:
    return str(part).replace("\\", "\\\\").replace("|", "\\|")


def round_name(season: str, step: str, week: int, round_number: int) -> str:
    return SEPARATOR.join((season, f"{step} {week:0{_DIGITS[step]}d}", f"round {round_number}"))


def round_studies(
    season: str, searches: Sequence[Search], dates: Sequence[date], kept: Trials, terms: Terms
) -> list[Study]:
    """`season` is its `season_name`, and `dates` are those of its decisions."""
    rounds = Counter(week for week, *_ in searches)
    studies = []
    for week, number, record in searches:
        today, records = dates[week], _kept(record, kept)
        plans = [Plan.from_rows(trial.plan) for trial in records]
        inputs = _inputs(plans)
        trials = [
            Trial(_doses(plan, today, inputs), trial.reward.get("profit"), _attributes(trial, plan))
            for trial, plan in zip(records, plans, strict=True)
        ]
        study = Study(
            name=round_name(season, terms.step, week, number),
            attributes={terms.step: week, "round": number, "trials": len(record.trials)},
            note=study_note(records, today, number, rounds[week], terms),
            trials=trials,
            bounds={
                "urea_n_kg_ha": record.urea_n_kg_ha[1],
                "irrigation_mm": record.irrigation_mm[1],
            },
        )
        studies.append(study)
    return studies


def season_study(
    season: str, searches: Sequence[Search], weeks: Sequence[WeekRecord], terms: Terms
) -> Study:
    """Its trial n is the plan that was issued in week n."""
    issued = {week: one for week, _, record in searches for one in record.trials if one.issued}
    others = [Plan.from_rows(week.advisory.get("others", ())) for week in weeks]
    inputs = _inputs(others)
    trials = []
    for week, other in zip(weeks, others, strict=True):
        advisory = week.advisory
        doses = {name: advisory[name] if name in INPUTS else other.total(name) for name in inputs}
        attributes = {"date": advisory["date"]}
        if trial := issued.get(week.week):
            reward: Mapping[str, float] = trial.reward
            attributes["plan"] = _plan_text(Plan.from_rows(trial.plan))
        else:  # nothing was left to choose
            reward = {
                "profit": round(advisory["projected_profit"], 2),
                "yield_kg_ha": round(advisory["projected_yield_kg_ha"], 2),
            }
        attributes |= {name: value for name, value in reward.items() if name != "profit"}
        trials.append(Trial(doses, reward.get("profit"), attributes))
    return Study(season, {}, season_note(terms), trials, {})


def _kept(record: StudyRecord, trials: Trials) -> list[TrialRecord]:
    if trials == "all":
        return record.trials
    scored = (trial for trial in record.trials if not trial.error)
    best = max(scored, key=lambda trial: trial.reward["profit"], default=None)
    return [trial for trial in record.trials if trial.issued or trial is best]


def _inputs(plans: Sequence[Plan]) -> list[Input]:
    return [*INPUTS, *sorted({one.input for plan in plans for one in plan.others})]


def _doses(plan: Plan, today: date, inputs: Sequence[Input]) -> dict[str, float]:
    later = plan.after(today)
    doses = {name: plan.amount(name, today) for name in inputs}
    return doses | {f"later_{name}": later.total(name) for name in inputs}


def _plan_text(plan: Plan) -> str:
    steps = [f"{a.date}: {a.urea_n_kg_ha:g} kg N, {a.irrigation_mm:g} mm" for a in plan.actions]
    steps += [f"{one.date}: {operation_text(one)}" for one in plan.others]
    return "; ".join(sorted(steps)) or "nothing"


def _attributes(trial: TrialRecord, plan: Plan) -> dict[str, Any]:
    figures = {name: value for name, value in trial.reward.items() if name != "profit"}
    if "production_cost" in figures:
        figures["cash_margin"] = round(figures["revenue"] - figures["production_cost"], 2)
    outcome = {"error": trial.error} if trial.error else figures
    return {"plan": _plan_text(plan), "issued": trial.issued, **outcome}
