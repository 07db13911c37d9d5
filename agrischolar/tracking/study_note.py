"""A study's note in optuna-dashboard, whose "best trial" is not always the advice."""

from collections.abc import Sequence
from datetime import date

from agrischolar.advisory.records import TrialRecord
from agrischolar.farm.plan import UREA, WATER, Plan
from agrischolar.results.terms import Terms, operation_text
from agrischolar.tracking.summary import plain

_ROUNDS = (
    "A round is one search of a {step}'s plans. A {step} has another round if nitrogen is due and "
    "the plans are tried on more analog years, or if a language model revises its bounds. Only the "
    "last round gives the advice, and profits can't be compared between rounds. Profit is after "
    "any shadow costs, which nobody pays; a trial's `cash_margin` leaves them out."
)


def study_note(
    trials: Sequence[TrialRecord], today: date, round_number: int, rounds: int, terms: Terms
) -> str:
    """In Markdown. The trials are numbered from 0, as the dashboard shows them."""
    issued = next((number for number, trial in enumerate(trials) if trial.issued), None)
    if issued is None:
        opening = f"**No trial of this round was issued.** The advice came from round {rounds}."
    else:
        advice = _in_words(_today(trials[issued], today), terms)
        why = _why(trials, issued, today, terms)
        opening = f"**Trial {issued} was issued** on {today}: {advice}. {why}"
    explanation = _ROUNDS.format(step=terms.step)
    return f"{opening}\n\nThis is round {round_number} of {rounds}. {explanation}"


def season_note(terms: Terms) -> str:
    step = terms.step
    return (
        f"**Trial n is the plan that was issued in {step} n**, with its projected profit after any "
        f"shadow costs. The trials aren't rivals: the best is only the most hopeful {step}."
    )


def _why(trials: Sequence[TrialRecord], issued: int, today: date, terms: Terms) -> str:
    profits = {n: trial.reward["profit"] for n, trial in enumerate(trials) if not trial.error}
    best = max(profits, key=profits.__getitem__)
    lead = profits[best] - profits[issued]
    if not lead:
        return "No trial has a higher projected profit."
    theirs, ours = _today(trials[best], today), _today(trials[issued], today)
    rival = f"The best trial, {best}, projects {lead:,.2f} more profit a hectare"
    if theirs == ours:
        return f"{rival}. It gives the same advice for this {terms.step}, and differs only later."
    if _operations(ours) < _operations(theirs):
        reason = (
            "A dose is left out unless it pays in an amount that a farmer can measure, and a "
            "search may also hold it back if it gains too little over waiting."
        )
    else:
        reason = "The day's doses are rounded to amounts that a farmer can measure."
    return f"{rival}, with {_in_words(theirs, terms)} that day. {reason}"


def _today(trial: TrialRecord, today: date) -> Plan:
    return Plan(step for step in Plan.from_rows(trial.plan).steps if step.date == today)


def _operations(day: Plan) -> int:
    return sum(len(day.doses(name)) for name in day.inputs)


def _in_words(day: Plan, terms: Terms) -> str:
    doses = [
        f"{day.total(UREA):g} kg N/ha of {terms.top_dressing}",
        f"{day.total(WATER):g} mm of water",
        *(plain(operation_text(one)) for one in day.others),
    ]
    return " and ".join(doses)
