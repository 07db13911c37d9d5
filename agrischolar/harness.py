"""The backtest's side of a season. It alone holds the true weather."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

from agrischolar.agents.consulting import Advisor, Consultant, Replies
from agrischolar.agents.verification import Judge
from agrischolar.audit import impractical_doses, invalid_commands, llm_use, range_coverage
from agrischolar.config.region import Sowing
from agrischolar.config.variant import Variant
from agrischolar.config.weather import ForecastSettings
from agrischolar.controllers.briefing import Briefing
from agrischolar.engines.base import Engine
from agrischolar.engines.judging import Judging
from agrischolar.errors import InputError, SeasonError
from agrischolar.farm.plan import Plan
from agrischolar.policies.base import Policy
from agrischolar.policies.fast import FastPolicy
from agrischolar.policies.registry import make_policy
from agrischolar.records import SeasonKey, SeasonRecord, WeekRecord
from agrischolar.season import Known, Season, issued_plan, step
from agrischolar.seeds import derive_seed
from agrischolar.weather.forecast import noisy_forecast
from agrischolar.weather.oni import Oni
from agrischolar.weather.record import DAY, Weather
from agrischolar.yardsticks.foresight import Foresight
from agrischolar.yardsticks.tuned import TunedPolicy

StepRunner = Callable[[int, Callable[[], WeekRecord | None]], WeekRecord | None]
"""Runs a week's step, given its number; the place to add tracking."""


@dataclass(frozen=True)
class World:
    """A season as it really went."""

    season: Season
    truth: Weather
    """As recorded. `true_weather` is what the season meets."""
    oni: Oni | None
    forecast: ForecastSettings
    clear_sky_mj_m2: tuple[float, ...]
    judging: Judging | None = None
    changed_days: Weather | None = None
    """A weather scenario's. Kept apart, so that a region's seasons still share one record."""

    @property
    def true_weather(self) -> Weather:
        return self.truth.overlaid(self.changed_days) if self.changed_days else self.truth

    def known_in(self, week: int) -> Known:
        today, weather = self.season.date_of(week), self.true_weather
        coming = weather.between(today, today + (self.forecast.days - 1) * DAY)
        seed = derive_seed(self.season.seed, week, "forecast")
        return Known(
            observed=weather.before(today),
            forecast=noisy_forecast(coming, self.clear_sky_mj_m2, self.forecast, seed),
            oni=self.oni.published_by(today) if self.oni else None,
        )

    def trimmed(self) -> "World":
        """Without what the season can't read, so that a longer record doesn't count as a change."""
        horizon = self.season.dates.horizon
        oni = self.oni.published_by(horizon) if self.oni else None
        changed = self.changed_days and self.changed_days.before(horizon + DAY)
        return replace(self, truth=self.truth.before(horizon + DAY), oni=oni, changed_days=changed)

    @property
    def season_weather(self) -> Weather:
        """From the simulation's start, for as long as the record is whole."""
        first, last = self.season.field.start_date, self.season.dates.horizon
        weather = self.true_weather
        gap = weather.first_missing(first, last)
        return weather.between(first, last if gap is None else gap - DAY)

    def true_judge(self, engine: Engine, issued: Plan | None = None) -> Judge:
        """Scores plans on the true weather; `engine` serves unless the judge has its own."""
        season = self.season
        if self.judging:
            # A model may have chosen the mulch and tillage since the judge was made.
            field = replace(
                self.judging.field,
                mulch_kg_ha=season.field.mulch_kg_ha,
                tillage_depth_mm=season.field.tillage_depth_mm,
            )
            season, engine = replace(season, field=field), self.judging.engine or engine
        return season.judge(engine, self.season_weather, issued or Plan())


@dataclass(frozen=True)
class SeasonJob:
    """All that a worker needs; it reads no file of the driver's."""

    key: SeasonKey
    world: World
    variant: Variant
    engine: Engine
    advisor: Advisor | None = None
    sowing_rule: Sowing | None = None
    """For `tuned`, which sows the earlier years too."""
    engine_key: str = ""
    """Names the engine exactly, so that `tuned` may reuse another season's simulations."""
    briefing: Briefing | None = None
    """For `direct` and `react`."""

    def policy(self, replies: Replies | None = None) -> Policy:
        variant, world, engine = self.variant, self.world, self.engine
        if variant.preset == "foresight":
            rehearsal = FastPolicy(Variant.model_validate("fast"))
            rehearse = partial(_advise_weeks, world, rehearsal, engine)
            return Foresight(variant.budget, partial(world.true_judge, engine), rehearse)
        if self.sowing_rule:
            return TunedPolicy(variant, world.season, self.sowing_rule, engine, self.engine_key)
        consultant = Consultant(self.advisor, replies or Replies()) if self.advisor else None
        return make_policy(variant, consultant, self.briefing)

    def expected_simulations(self, week: int) -> int:
        """Roughly, for one round: fewer where candidates repeat."""
        variant, season = self.variant, self.world.season
        if variant.preset == "fast":
            return 4 + variant.analogs
        if variant.searches:
            return variant.search.budget(week, season.weeks) * variant.analogs + 2
        if week == 0 and variant.preset == "foresight":
            return variant.budget + 100
        if week == 0 and variant.preset == "tuned":
            on_record = season.dates.window_start.year - self.world.truth.start.year
            return min(variant.budget, 250) * min(variant.earlier_years, on_record, 15)
        return 3 + variant.what_ifs * (variant.preset == "react")


def run_season(
    job: SeasonJob,
    finished: Sequence[WeekRecord] = (),
    run_step: StepRunner = lambda _, call: call(),
    replies: Replies | None = None,
) -> SeasonRecord:
    """Advise the weeks after `finished`, then replay the issued plan on the truth."""
    try:
        history = _advise_weeks(job.world, job.policy(replies), job.engine, finished, run_step)
        return replay(job.world, issued_plan(history), job.engine, history)
    except (SeasonError, InputError) as error:
        return failed_season(job.world, str(error))


def _advise_weeks(
    world: World,
    policy: Policy,
    engine: Engine,
    finished: Sequence[WeekRecord] = (),
    run_step: StepRunner = lambda _, call: call(),
) -> list[WeekRecord]:
    history = list(finished)
    for week in range(len(history), world.season.weeks):
        call = partial(step, world.season, world.known_in(week), history, policy, engine)
        if (record := run_step(week, call)) is None:
            break
        history.append(record)
    return history


def replay(
    world: World, plan: Plan, engine: Engine, history: Sequence[WeekRecord] = ()
) -> SeasonRecord:
    """Only this is a season's result."""
    weather = world.season_weather
    (result,) = world.true_judge(engine).require(plan)
    life, daily = result.outcome.phenology, result.outcome.daily
    columns = _identity(world) | asdict(result.reward)
    columns |= {
        "flowering_date": life.flowering and life.flowering.isoformat(),
        "maturity_date": life.end.isoformat(),
        "simulations": 1 + sum(week.simulations for week in history),
        "failed_simulations": sum(week.failed_simulations for week in history),
        "evapotranspiration_mm": result.outcome.evapotranspiration_mm,
        "basal_n_kg_ha": world.season.field.basal_n_kg_ha,
    }
    if history:
        columns |= impractical_doses(history, world.season.guidance) | llm_use(history)
        columns |= range_coverage(history, result.reward) | invalid_commands(history)
    series = {
        "rain_mm": weather.between(life.sowing, life.end).rain_mm,
        "soil_water_mm": daily.soil_water_mm,
        "water_stress": daily.water_stress,
        "n_stress": daily.n_stress,
    }
    return SeasonRecord("ok", columns, {name: values.tolist() for name, values in series.items()})


def failed_season(world: World, message: str) -> SeasonRecord:
    return SeasonRecord("failed", _identity(world) | {"error": message})


def _identity(world: World) -> dict[str, Any]:
    season = world.season
    return {
        "sowing_date": season.field.sowing_date.isoformat(),
        "currency": season.prices.currency,
        **({"judge": world.judging.description} if world.judging else {}),
    }
