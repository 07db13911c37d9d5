"""`foresight`: a ceiling, not advice. The harness alone can build it, since it needs the truth."""

from collections.abc import Callable, Sequence
from datetime import date

from agrischolar.agents.space import Space
from agrischolar.agents.verification import Judge
from agrischolar.agents.view import WeekView
from agrischolar.farm.field import Field
from agrischolar.farm.plan import Plan
from agrischolar.policies.base import Decision, State
from agrischolar.policies.calendar import calendar_plan
from agrischolar.records import WeekRecord
from agrischolar.season import issued_plan
from agrischolar.yardsticks.ceiling import best_plan
from agrischolar.yardsticks.following import follow

_REASON = "This is a ceiling, not advice: the plan was chosen knowing the season's true weather."


class Foresight:
    def __init__(
        self,
        budget: int,
        true_judge: Callable[[Plan], Judge],
        rehearse: Callable[[], Sequence[WeekRecord]],
    ) -> None:
        """`true_judge` takes the actions issued; `rehearse` gives the weeks of a real policy.

        A week's limits follow the stage that a policy sees on the day, which may be a week off the
        true one. The rehearsal supplies those, so that no policy has room that the ceiling lacks.
        """
        self._budget, self._true_judge, self._rehearse = budget, true_judge, rehearse

    def start(self, field: Field) -> State:
        return {}

    def decide(self, view: WeekView, state: State) -> tuple[Decision, State]:
        simulations, first = 0, not state
        if first:
            weeks = self._rehearse()
            stages = {week.advisory["date"]: week.advisory["stage"] for week in weeks}
            state = {"stages": stages, "plan": issued_plan(weeks).to_rows()}
            simulations = sum(week.simulations for week in weeks)
        schedule = {date.fromisoformat(day): stage for day, stage in state["stages"].items()}
        schedule = {day: stage for day, stage in schedule.items() if day > view.date}
        schedule[view.date] = view.crop.stage
        space = Space.by_stage(view.field, view.issued, schedule.items(), view.guidance)
        plan = Plan.from_rows(state["plan"])
        if not first and space.admit(plan).on(view.date) == plan.on(view.date):
            return follow(plan, space, _REASON, 0), state

        # After week 0, only if its own actions have shifted a stage and so cut off a dose.
        judge, budget = self._true_judge(view.issued), self._budget // (1 if first else 4)
        starts = [plan, calendar_plan(view.field, view.calendar)]
        result = best_plan(space, judge, starts, budget, view.seed)
        plan, simulations = result.best.plan, simulations + judge.simulations
        decision = follow(plan, space, _REASON, simulations, (result,))
        return decision, state | {"plan": plan.to_rows()}
