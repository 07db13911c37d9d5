"""The search of `fast`: a few simulations, spent on the choice that can't be put off.

It starts from last week's urea, and lets later irrigation follow a trigger. A first heat settles
this week's water, and whether urea can wait. If it can't, a second sizes it on more analog years.
"""

from collections.abc import Callable
from datetime import date
from functools import cache

from agrischolar.agents.heat import Heat
from agrischolar.agents.moves import doses_by_day, spread, with_dose
from agrischolar.agents.optimization import SearchResult
from agrischolar.agents.space import Space
from agrischolar.agents.trigger import Trigger
from agrischolar.agents.verification import Completion, Judge
from agrischolar.agents.view import WEEK, WeekView
from agrischolar.config.variant import Cutoff
from agrischolar.farm.plan import UREA, WATER, Action, Plan
from agrischolar.weather.record import VARIABLES, Floats, Weather

_STEP_KG_HA, _LAST_DOSE_STEP_KG_HA = 20, 10
# One dry analog would talk a rainfed field out of nitrogen that it can't make up later.
_ANALOGS_FOR_UREA = {"irrigated": 3, "rainfed": 5}
_LEAST_FORECAST_DAYS, _ANALOGS_FOR_A_FORECAST = 5, 5
_ANALOGS_TO_GROW = 3
_NOTICEABLE_STRESS = 0.005
_UREA_NOTICE_DAYS = 10  # until next week's dose would have turned into nitrate


def frugal_search(
    view: WeekView, space: Space, start: Plan, cutoff: Cutoff, depletion: float
) -> SearchResult:
    judge, today = view.judge, space.today
    trigger = Trigger(view.field, view.issued, depletion, cutoff.irrigation_step_mm)
    if view.field.irrigated:
        judge = judge.completing(_later_irrigation(trigger, space))
    due_mm = 0.0
    if space.this_week.irrigation_mm.high:
        driest = _without_unforecast_rain(view)
        due_mm = trigger.schedule(driest, space, today, Plan()).on(today).irrigation_mm
        if due_mm and len(view.forecast) < _LEAST_FORECAST_DAYS:
            judge = _widened(judge, view, _ANALOGS_FOR_A_FORECAST)
    first = Heat(space, judge, cutoff, start.only(UREA))
    if space.this_week.irrigation_mm.high:
        _choose_water(first, view, due_mm)
    if view.week == 0 and (later := _later_urea(first)):
        first.push(UREA, min(later), _STEP_KG_HA)
    planned = first.plan
    if not (space.this_week.urea_n_kg_ha.high and _urea_is_due(first, view)):
        return first.result()

    years = _ANALOGS_FOR_UREA["irrigated" if view.field.irrigated else "rainfed"]
    final = Heat(space, _widened(judge, view, years), cutoff, planned)
    _settle_urea(final, first.plan)
    return final.result(first.result())


def grown(
    view: WeekView, space: Space, start: Plan, depletion: float, more: Callable[[Plan], Plan]
) -> Plan:
    """The urea of `start`, with `more` for as long as that pays. For a season joined midway."""
    judge, cutoff = view.judge.over(view.judge.weathers[:_ANALOGS_TO_GROW]), Cutoff()
    if view.field.irrigated:
        trigger = Trigger(view.field, view.issued, depletion, cutoff.irrigation_step_mm)
        judge = judge.completing(_later_irrigation(trigger, space))
    heat = Heat(space, judge, cutoff, start)
    while heat.challenge(more(heat.plan.only(UREA))):
        pass
    return heat.plan.only(UREA)


def _widened(judge: Judge, view: WeekView, years: int) -> Judge:
    return judge.over(list(view.outlooks.values())[: max(years, len(judge.weathers))])


def _without_unforecast_rain(view: WeekView) -> Weather:
    """The coming week, without a shower that only an analog year promises."""
    outlook = view.judge.weathers[0]
    values, today = outlook.values.copy(), (view.date - outlook.start).days
    values[today + len(view.forecast) : today + 7, VARIABLES.index("rain_mm")] = 0
    return Weather(outlook.start, values)


def _later_irrigation(trigger: Trigger, space: Space) -> Completion:
    @cache
    def water(today_mm: float, weather: Weather) -> Plan:
        given = Plan([Action(space.today, irrigation_mm=today_mm)])
        return given + trigger.schedule(weather, space, space.today + WEEK, given)

    return lambda plan, weather: (
        plan.only(UREA) + water(plan.on(space.today).irrigation_mm, weather)
    )


def _choose_water(heat: Heat, view: WeekView, due_mm: float) -> None:
    today, allowed = view.date, heat.space.this_week.irrigation_mm
    days = (view.supply.next_turn(today) - today).days
    if due_mm or _stress_ahead(heat.leader.outcome.daily.water_stress, view, days):
        least = max(allowed.low, 1)
        if heat.challenge(with_dose(heat.plan, WATER, today, due_mm or least)):
            other = allowed.high if heat.given(WATER) <= least else least
            heat.challenge(with_dose(heat.plan, WATER, today, other))


def _urea_is_due(heat: Heat, view: WeekView) -> bool:
    space, later = heat.space, _later_urea(heat)
    next_week_kg_ha = _largest_next_week_kg_ha(space)
    if dose := heat.given(UREA):
        # Part of it would be lost by waiting, which one analog year mustn't decide.
        if view.week and dose > next_week_kg_ha:
            return True
        return not heat.challenge(*_put_off(heat))
    closing = next_week_kg_ha < space.this_week.urea_n_kg_ha.high
    short = _stress_ahead(heat.leader.outcome.daily.n_stress, view, _UREA_NOTICE_DAYS)
    rivals = []
    if later and (short or closing):
        rivals.append(_moved(heat, min(later), space.today))
    if short or (closing and not later):
        rivals.append(_with_small_dose(heat))
    return heat.challenge(*rivals) or (short and not later)


def _settle_urea(heat: Heat, proposed: Plan) -> None:
    today = heat.space.today
    if heat.given(UREA):
        if heat.challenge(*_put_off(heat)[:1]):
            return
    elif not heat.challenge(
        proposed if proposed.on(today).urea_n_kg_ha else _with_small_dose(heat)
    ):
        return
    later = _later_urea(heat)
    step = _STEP_KG_HA if later else _LAST_DOSE_STEP_KG_HA
    if not heat.push(UREA, today, step):
        heat.push(UREA, today, -step)
    if later := _later_urea(heat):  # the other doses may have room for the last
        last = max(later)
        merged = spread(heat.plan.without(UREA, last), heat.space, UREA, last, later[last])
        heat.challenge(*_if_little_is_lost(heat, merged))
    heat.challenge(heat.plan.without(UREA, today))


def _put_off(heat: Heat) -> list[Plan]:
    """This week's urea given next week instead, or along with the next planned dose."""
    today, rivals = heat.space.today, list[Plan]()
    if heat.space.supply.urea_overdue:
        return rivals
    if _largest_next_week_kg_ha(heat.space):
        rivals.append(_moved(heat, today, today + WEEK))
    if later := _later_urea(heat):
        rivals += _if_little_is_lost(heat, _moved(heat, today, min(later)))
    return rivals


def _moved(heat: Heat, source: date, target: date) -> Plan:
    """What doesn't fit on the new day stays on a later `source`, or joins the nearest doses."""
    plan, space = heat.plan, heat.space
    both = plan.on(source).urea_n_kg_ha + plan.on(target).urea_n_kg_ha
    kept = min(both, space.range(target, UREA).high)
    plan = with_dose(plan.without(UREA, source), UREA, target, kept)
    if target < source and both - kept >= max(space.range(source, UREA).low, 1):
        return with_dose(plan, UREA, source, both - kept)
    return spread(plan, space, UREA, target, both - kept)


def _if_little_is_lost(heat: Heat, merged: Plan) -> list[Plan]:
    return [merged] if merged.total(UREA) >= heat.plan.total(UREA) - _STEP_KG_HA else []


def _with_small_dose(heat: Heat) -> Plan:
    return with_dose(heat.plan, UREA, heat.space.today, _STEP_KG_HA)


def _later_urea(heat: Heat) -> dict[date, float]:
    return doses_by_day(heat.plan.after(heat.space.today), UREA)


def _largest_next_week_kg_ha(space: Space) -> float:
    day = space.today + WEEK
    return space.range(day, UREA).high if day in space.bounds else 0.0


def _stress_ahead(daily: Floats, view: WeekView, days: int) -> bool:
    return bool((daily[view.age_days :][:days] > _NOTICEABLE_STRESS).any())
