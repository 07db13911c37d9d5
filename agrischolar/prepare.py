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
from agrischolar.config.guidance import Guidance, load_guidance
from agrischolar.config.region import Region
from agrischolar.config.variant import Variant
from agrischolar.engines.base import Engine, adapted
from agrischolar.engines.judging import Bench
from agrischolar.engines.registry import engine_identity, make_engine
from agrischolar.errors import InputError
from agrischolar.fingerprint import fingerprint
from agrischolar.harness import SeasonJob, World
from agrischolar.plugins import source_hashes
from agrischolar.policies.registry import make_policy
from agrischolar.records import SeasonKey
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
        shared = {key: _world_fingerprint(world, engine) for key, world in worlds.items()}
        presets = {job.variant.preset for job in self.jobs}
        code = {preset: source_hashes(preset) if ":" in preset else [] for preset in presets}
        return {
            job.key: fingerprint(
                shared[id(job.world)],
                job.variant,
                job.advisor and advisor,
                *code[job.variant.preset],
                *([job.sowing_rule] if job.sowing_rule else []),
            )
            for job in self.jobs
        }

    @cached_property
    def _by_scenario(self) -> dict[str, Experiment]:
        return {one.name: self.experiment.under(one) for one in self.experiment.scenarios}

    def parameters(self, job: SeasonJob) -> dict[str, Any]:
        """All the settings of one season, for the trackers."""
        experiment, key = self._by_scenario[job.key.scenario], job.key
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
            **({"judge": job.world.judging.description} if job.world.judging else {}),
            "fingerprint": self.fingerprints[key],
        }


def prepare(experiment: Experiment) -> Prepared:
    engine = make_engine(experiment)
    engine_version = engine.version()
    variants = [experiment.resolved(variant) for variant in experiment.variants]
    for variant in variants:
        if ":" in variant.preset:
            make_policy(variant)
    oni = load_oni(experiment)
    warnings = (
        [] if oni else ["With no ONI, analog years are chosen on rain and temperature alone."]
    )
    inputs: dict[str, Any] = {"oni_sha256": fingerprint(oni) if oni else None, "weather": {}}
    warnings += getattr(engine, "notes", tuple)()
    engine_key = fingerprint(engine_version, engine_identity(experiment))
    most_analogs = max(variants, key=lambda variant: variant.analogs)
    views = _scenario_views(experiment, engine)
    for view in views:
        if view.bench:
            inputs.setdefault("judges", {})[view.name] = view.bench.version
            warnings += getattr(view.bench.engine, "notes", tuple)()
    jobs = []
    advised_by: dict[SeasonKey, SeasonKey] = {}
    for index, region in enumerate(experiment.regions):
        loaded = load_weather(experiment, region)
        warnings += (*loaded.warnings, *region.soil.notes)
        inputs["weather"][region.name] = {
            "source": loaded.source,
            "sha256": loaded.sha256,
            "repairs": loaded.repairs,
        }
        guidance = load_guidance(region.guidance, load_crop(region.crop), region.water)
        for year in region.years:
            advised: dict[int, tuple[World, str]] = {}
            for view in views:
                own, name = view.experiment, view.name
                if view.advice not in advised:
                    world = build_world(
                        own, own.regions[index], year, loaded.weather, oni, engine, guidance
                    )
                    engine.check(world.season.field)
                    _check_advisable(world, f"{region.name} {year}", most_analogs)
                    advised[view.advice] = world, name
                world, source = advised[view.advice]
                if view.bench:
                    world = _judged(world, view, region, year)
                    warnings += _other_cultivar(world, name)
                for variant in variants:
                    key = SeasonKey(region.name, year, name, variant.name)
                    job = SeasonJob(key, world, variant, engine)
                    if variant.preset == "tuned":
                        job = replace(job, sowing_rule=region.sowing, engine_key=engine_key)
                    jobs.append(job)
                    if source != name and variant.preset != "foresight":
                        advised_by[key] = key._replace(scenario=source)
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
    return Prepared(
        experiment, engine, engine_version, tuple(jobs), advisor, inputs, unique, advised_by
    )


@dataclass(frozen=True)
class _ScenarioView:
    name: str
    experiment: Experiment
    advice: int
    """The same for scenarios that differ only in their judges."""
    bench: Bench | None


def _scenario_views(experiment: Experiment, engine: Engine) -> list[_ScenarioView]:
    """Those with no judge first, so that it is their weeks that the others share."""
    views, seen = [], []
    for scenario in experiment.scenarios:
        own = experiment.under(scenario)
        money = [(region.prices, region.shadow_costs) for region in own.regions]
        seen.append((own.seed, own.forecast, own.analog_selection, money))
        try:
            judged = own.judge.model_dump(exclude_defaults=True)
            bench = Bench(own, engine) if judged else None
        except InputError as error:
            raise InputError(f"The judge of scenario '{scenario.name}': {error}") from None
        views.append(_ScenarioView(scenario.name, own, seen.index(seen[-1]), bench))
    return sorted(views, key=lambda view: view.bench is not None)


def _judged(world: World, view: _ScenarioView, region: Region, year: int) -> World:
    assert view.bench
    try:
        judging = view.bench.judging(region, world.season.field, world.season.seed)
    except InputError as error:
        raise InputError(
            f"The judge of scenario '{view.name}' can't take {region.name} {year}. {error}"
        ) from None
    return replace(world, judging=judging)


def _other_cultivar(world: World, scenario: str) -> list[str]:
    advised = world.season.field.cultivar.name
    judged = world.judging.field.cultivar.name if world.judging else advised
    warning = (
        f"In scenario '{scenario}' the judge grows {judged}, while the advice is made for "
        f"{advised}. Compare variants within that scenario, not its yields with another's."
    )
    return [warning] * (judged != advised)


def _world_fingerprint(world: World, engine: str) -> str:
    judge = [world.judging.identity, world.judging.field] if world.judging else []
    return fingerprint(replace(world.trimmed(), judging=None), engine, *judge)


def build_world(
    experiment: Experiment,
    region: Region,
    year: int,
    weather: Weather,
    oni: Oni | None,
    engine: Engine,
    guidance: Guidance | None = None,
) -> World:
    """With no judge. `guidance` is the region's, where it has been read already."""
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
        field=adapted(engine, field),
        dates=dates,
        weeks=region.weeks,
        prices=region.prices,
        shadow_costs=region.shadow_costs,
        calendar=region.calendar,
        guidance=guidance or load_guidance(region.guidance, crop, region.water),
        analog_selection=experiment.analog_selection,
        seed=derive_seed(experiment.seed, region.name, year),
    )
    _require_weather(weather, start, sowing + crop.usual_days_to_maturity * DAY, name)
    return World(season, weather, oni, experiment.forecast, clear_sky_mj_m2(season.field.site))


def _check_advisable(world: World, name: str, variant: Variant) -> None:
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
    if len(pool) < variant.analogs:
        raise InputError(
            f"{name}: {variant.name} asks for {variant.analogs} analog years, but the record has "
            f"{len(pool)} complete earlier seasons. Lower `analogs`, or start `years` later."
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
