"""The rest of a season under plain good practice, for questions that need no search."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from agrischolar.agents.space import Space
from agrischolar.agents.trigger import Trigger
from agrischolar.agents.verification import Judge
from agrischolar.agents.view import WEEK, unhurried, weeks_ahead
from agrischolar.config.variant import Cutoff
from agrischolar.farm.limits import Range
from agrischolar.farm.plan import UREA, Plan
from agrischolar.live.carry import carried, still_due
from agrischolar.live.case import Case
from agrischolar.policies.calendar import calendar_plan
from agrischolar.weather.record import Weather


def routine(
    case: Case, weathers: Sequence[Weather], first: date, dry_week_of: date | None = None
) -> Judge:
    """A judge that adds what is left of the calendar's urea, and water on the soil's trigger.

    Both start on `first`, and keep to the guidance and the farm's limits. It leaves the week of
    `dry_week_of` unwatered.
    """
    season, log, supply = case.season, case.log, case.supply
    field = season.field
    judge = season.judge(case.engine, weathers[0], log)
    so_far = judge.require(Plan())[0].outcome
    if so_far.phenology.end < first:
        return judge.over(weathers)
    days = [first + n * WEEK for n in range(season.weeks - (first - field.sowing_date) // WEEK)]
    stages = weeks_ahead(field, unhurried(field, judge, so_far, days), days)
    if not stages:
        return judge.over(weathers)
    space = Space.by_stage(field, log, stages, season.guidance).supplied(supply, log)
    bounds = {
        day: replace(own, irrigation_mm=Range())
        if dry_week_of and day <= dry_week_of < day + WEEK
        else own
        for day, own in space.bounds.items()
    }
    space = replace(space, bounds=bounds)
    urea = carried(still_due(calendar_plan(field, season.calendar), log.total(UREA)), space)
    trigger = Trigger(field, log, case.settings.variant.depletion, Cutoff().irrigation_step_mm)

    def complete(plan: Plan, weather: Weather) -> Plan:
        return plan + urea + supply.delivered(trigger.schedule(weather, space, first, plan))

    return judge.over(weathers).completing(complete)
