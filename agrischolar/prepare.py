"""From an experiment to its seasons, refusing all bad input before anything is simulated."""

import dataclasses
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Any

from agrischolar.agents.consulting import Advisor
from agrischolar.config.crop import load_crop
from agrischolar.config.experiment import Experiment
from agrischolar.config.field import build_field
from agrischolar.config.guidance import load_guidance
from agrischolar.config.region import Region
from agrischolar.engines.base import Engine
from agrischolar.engines.registry import engine_identity, make_engine
from agrischolar.errors import InputError
from agrischolar.fingerprint import fingerprint
from agrischolar.harness import SeasonJob, World
from agrischolar.policies.registry import make_policy
from agrischolar.records import BASE_SCENARIO, SeasonKey
from agrischolar.season import Season
from agrischolar.seeds import derive_seed
from agrischolar.weather.analogs import SeasonDates, analog_pool, features_start
from agrischolar.weather.load import load_oni, load_weather
from agrischolar.weather.oni import Oni
from agrischolar.weather.onset import climate_before, sowing_date
from agrischolar.weather.record import DAY, Weather
from agrischolar.weather.solar import clear_sky_mj_m2


@dataclass(frozen=True, eq=False)
class Prepared:
    experiment: Experiment
    engine: Engine
    engine_version: str
    jobs: tuple[SeasonJob, ...]
    advisor: Advisor | None
    inputs: dict[str, Any]
    """Hashes and repairs, for the manifest."""
    warnings: tuple[str, ...]
    advised_by: dict[SeasonKey, SeasonKey] = dataclasses.field(default_factory=dict)
    """Seasons whose weeks are those of another season, from which only the replay differs."""

    @cached_property
    def fingerprints(self) -> dict[SeasonKey, str]:
        engine = fingerprint(self.engine_version, engine_identity(self.experiment))
        advisor = self.advisor and fingerprint(self.advisor.shapes_results)
        worlds = {id(job.world): job.world for job in self.jobs}  # shared by the variants
        shared = {key: fingerprint(world.trimmed(), engine) for key, world in worlds.items()}
        return {
            job.key: fingerprint(shared[id(job.world)], job.variant, job.advisor and advisor)
            for job in self.jobs
        }

    def parameters(self, job: SeasonJob) -> dict[str, Any]:
        """All the settings of one season, for the trackers."""
        experiment, key = self.experiment, job.key
        region = next(region for region in experiment.regions if region.name == key.region)
        field = job.world.season.field
        policy = None if job.variant.searches else {"preset", "options"}
        llm = experiment.model_dump(mode="json", include={"llm", "knowledge", "agents"})
        return {
            **(llm if job.advisor else {}),
            **experiment.model_dump(
                mode="json", include={"engine", "seed", "forecast", "analog_selection"}
            ),
            **region.model_dump(mode="json", exclude={"name", "years"}),
            **job.variant.model_dump(mode="json", include=policy, exclude={"name"}),
            "engine_version": self.engine_version,
            "cultivar": field.cultivar.name,
            "sowing_date": field.sowing_date.isoformat(),
            "mulch_kg_ha": field.mulch_kg_ha,
            "tillage_depth_mm": field.tillage_depth_mm,
            "fingerprint": self.fingerprints[key],
        }


def prepare(experiment: Experiment) -> Prepared:
    engine = make_engine(experiment)
    engine_version = engine.version()
    variants = [experiment.resolved(variant) for variant in experiment.variants]
    for variant in variants:
        if not variant.asks_llm:
            make_policy(variant)
    oni = load_oni(experiment)
    warnings = (
        [] if oni else ["With no ONI, analog years are chosen on rain and temperature alone."]
    )
    inputs: dict[str, Any] = {"oni_sha256": fingerprint(oni) if oni else None, "weather": {}}
    warnings += getattr(engine, "notes", tuple)()
    jobs = []
    for region in experiment.regions:
        loaded = load_weather(experiment, region)
        warnings += (*loaded.warnings, *region.soil.notes)
        inputs["weather"][region.name] = {
            "source": loaded.source,
            "sha256": loaded.sha256,
            "repairs": loaded.repairs,
        }
        for year in region.years:
            world = build_world(experiment, region, year, loaded.weather, oni, engine)
            engine.check(world.season.field)
            _check_advisable(world, f"{region.name} {year}")
            for variant in variants:
                key = SeasonKey(region.name, year, BASE_SCENARIO, variant.name)
                jobs.append(SeasonJob(key, world, variant, engine))
        if region.cultivar is None:
            warnings.append(
                f"The {region.crop} cultivar is {world.season.field.cultivar.name}, a stock "
                "entry that isn't calibrated for your site."
            )
    advisor = None
    # Last, so that a slip in the file doesn't wait for a model to download.
    if experiment.agents.preseason_chooses or any(variant.asks_llm for variant in variants):
        advisor = Advisor.load(experiment.llm, experiment.knowledge, experiment.agents)
        jobs = [replace(job, advisor=advisor) if job.variant.asks_llm else job for job in jobs]
        warnings += advisor.library.notes
        inputs |= {
            "model": advisor.identity,
            "retrieval": advisor.library.mode,
            "library_sha256": advisor.library.digest,
        }
    unique = tuple(dict.fromkeys(warnings))
    return Prepared(experiment, engine, engine_version, tuple(jobs), advisor, inputs, unique)


def build_world(
    experiment: Experiment,
    region: Region,
    year: int,
    weather: Weather,
    oni: Oni | None,
    engine: Engine,
) -> World:
    name, crop = f"{region.name} {year}", load_crop(region.crop)
    window_start, window_end = region.sowing.window(year)
    start = window_start - region.initial.days_before_sowing * DAY
    _require_weather(weather, start, window_end, name)
    sowing = sowing_date(weather, region.sowing, year)
    dates = SeasonDates(window_start, sowing, sowing + crop.longest_season_days * DAY)
    if 7 * region.weeks + experiment.forecast.days > crop.longest_season_days:
        raise InputError(
            f"{region.name}: {region.weeks} weeks outlast the longest {crop.name} season "
            f"({crop.longest_season_days} days); lower `weeks`."
        )
    field = build_field(region, experiment.engine, climate_before(weather, start), start, sowing)
    season = Season(
        field=engine.adapt(field) if hasattr(engine, "adapt") else field,
        dates=dates,
        weeks=region.weeks,
        prices=region.prices,
        shadow_costs=region.shadow_costs,
        calendar=region.calendar,
        guidance=load_guidance(region.guidance, crop, region.water),
        analog_selection=experiment.analog_selection,
        seed=derive_seed(experiment.seed, region.name, year),
    )
    _require_weather(weather, start, sowing + crop.usual_days_to_maturity * DAY, name)
    return World(season, weather, oni, experiment.forecast, clear_sky_mj_m2(season.field.site))


def _check_advisable(world: World, name: str) -> None:
    season, settings = world.season, world.season.analog_selection
    last_advisory = season.date_of(season.weeks - 1)
    last_forecast = last_advisory + (world.forecast.days - 1) * DAY
    _require_weather(world.truth, features_start(season.dates, settings), last_forecast, name)
    for day in map(season.date_of, range(season.weeks)):
        if world.oni and world.oni.known_on(day) is None:
            raise InputError(
                f"{name}: the ONI table lacks the value published by {day}. Use a newer table, "
                "or set `oni: none`."
            )
    pool = analog_pool(world.truth, world.oni, season.dates, settings)
    if len(pool) < settings.min_years:
        raise InputError(
            f"{name}: too few earlier years for analogs. The record, from {world.truth.start}, "
            f"has {len(pool)} complete earlier seasons and {settings.min_years} are needed. Start "
            "`years` later, add earlier weather, or lower `analog_selection.min_years`."
        )


def _require_weather(weather: Weather, first: date, last: date, name: str) -> None:
    gap = weather.first_missing(first, last)
    if gap is None:
        return
    need = f"{name} needs weather from {first} to {last}"
    if weather.start <= gap <= weather.end:
        raise InputError(f"{need}, but {gap} is missing. Fill it in, or leave that year out.")
    raise InputError(
        f"{need}, which is outside the record ({weather.start} to {weather.end}). "
        "Change `years`, or add weather."
    )
