"""Mulch and tillage, chosen on the driver so that every variant of a season gets the same."""

from dataclasses import replace
from functools import partial

from agrischolar.agents.preseason import choose_mulch_and_tillage
from agrischolar.agents.session import ModelSession, ModelSetup, Replies
from agrischolar.backtesting.job_file import JobFile, Jobs
from agrischolar.backtesting.prepare import Prepared
from agrischolar.backtesting.world import World
from agrischolar.errors import InputError, SeasonError
from agrischolar.farm.field import Field
from agrischolar.results.store import Store
from agrischolar.tracking.traces import TaggedCall


def choose_mulch_and_tillage_for_all(
    prepared: Prepared, store: Store
) -> tuple[Prepared, list[TaggedCall]]:
    """The seasons on their chosen ground, and the calls that this took."""
    if prepared.model_setup is None or not prepared.experiment.agents.preseason_chooses:
        return prepared, []
    calls: list[TaggedCall] = []
    warnings, regions = list(prepared.warnings), JobFile()
    for name, jobs in prepared.regions.items():
        regions[name] = _on_chosen_ground(jobs, prepared.model_setup, store, calls, warnings)
    return replace(prepared, regions=regions, warnings=tuple(warnings)), calls


def _on_chosen_ground(
    jobs: Jobs, model_setup: ModelSetup, store: Store, calls: list[TaggedCall], warnings: list[str]
) -> Jobs:
    """One region's seasons. It adds to `calls` and `warnings`."""
    fields: dict[tuple[str, int, str], Field] = {}
    worlds: dict[int, World] = {}  # by the old one's id, since a scenario's variants share theirs
    for job in jobs:
        key, world, field = job.key, job.world, job.world.season.field
        # Scenarios share a choice unless their weather has differed by the day of sowing.
        observed = world.true_weather.before(field.sowing_date)
        ground = (key.region, key.year, observed.digest)
        if ground not in fields:
            replies = Replies(store.replies(key), partial(store.add_reply, key))
            session = ModelSession(model_setup, replies)
            try:
                fields[ground], source = choose_mulch_and_tillage(session, field, observed)
            except SeasonError as error:
                raise InputError(f"Mulch and tillage couldn't be chosen. {error}") from error
            if source == "guideline-fallback":
                warnings.append(
                    f"{key.region} {key.year}: the model's choice of mulch and tillage couldn't be "
                    "used, so the region's own settings stand."
                )
            tags = {"region": key.region, "year": str(key.year), "week": "0"}
            calls += [(tags, call) for call in session.take_calls() if not call.cached]
        if id(world) not in worlds:
            # Only these two, since a variant or a scenario may have a field of its own.
            chosen = fields[ground]
            field = replace(
                field, mulch_kg_ha=chosen.mulch_kg_ha, tillage_depth_mm=chosen.tillage_depth_mm
            )
            worlds[id(world)] = replace(world, season=replace(world.season, field=field))
    return tuple(replace(job, world=worlds[id(job.world)]) for job in jobs)
