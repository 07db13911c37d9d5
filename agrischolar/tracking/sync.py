"""Filling MLflow and the studies from a folder's store, with no experiment file or simulator."""

import json
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from pydantic import ValidationError

from agrischolar.config.base import suggest
from agrischolar.config.tracking import TrackingSettings
from agrischolar.errors import InputError
from agrischolar.results.folder import STORE, claim, require_backtest
from agrischolar.results.salvage import sound_store
from agrischolar.results.state import live_state
from agrischolar.results.status import read_status, write_status
from agrischolar.results.store import Store
from agrischolar.tracking.destination import Destination
from agrischolar.tracking.trackers import trackers


def sync(
    folder: Path,
    settings: dict[str, str],
    state_dir: Path | None,
    regions: str | Sequence[str] | None = None,
) -> dict[str, int]:
    """How many seasons each tracker was given.

    `settings` replace those of the last run's `tracking:`, but a detail for `regions` is not kept.
    """
    require_backtest(folder)
    try:
        TrackingSettings.model_validate(settings)
    except ValidationError as error:
        problem = error.errors()[0]
        flag = f"--{problem['loc'][0]}".replace("_", "-")
        why = problem["msg"].removeprefix("Value error, ").removeprefix("Input ")
        raise InputError(f"{flag} {why}.") from None
    if regions is not None and settings.get("detail") != "full":
        raise InputError("--regions says where to fill in full detail. Add --detail full.")
    with ExitStack() as stack:
        stack.enter_context(claim(folder))
        state = stack.enter_context(live_state(folder, state_dir))
        store = stack.enter_context(sound_store(state.path / STORE))
        where = _last_destination(store, folder)
        if regions is not None:
            where.full_regions = _stored_regions(regions, store)
            settings = settings | {"detail": where.tracking.detail}
        where.tracking = TrackingSettings.model_validate(where.tracking.model_dump() | settings)
        where.check()
        tracking = stack.enter_context(trackers(state, store, where, thorough=True))
        problems = tracking.conclude()
        write_status(folder, replace(read_status(folder), untracked=list(problems)))
    if problems:
        causes = " ".join(f"{title} can't be written ({why})." for title, why in problems.items())
        raise tracking.no_room or InputError(
            f"{causes} Nothing is lost; run this again when it is back."
        )
    return tracking.counts


def _stored_regions(names: str | Sequence[str], store: Store) -> frozenset[str]:
    known = {key.region for key in store.seasons()}
    if isinstance(names, str):
        names = [names] if names in known else [name.strip() for name in names.split(",")]
    for name in names or [""]:
        if name not in known:
            raise InputError(f"Unknown region '{name}'. {suggest(name, sorted(known))}")
    return frozenset(names)


def _last_destination(store: Store, folder: Path) -> Destination:
    if note := store.note("destination"):
        return Destination.model_validate_json(note)
    with suppress(OSError, ValueError, KeyError, TypeError):  # format 1 has only the manifest
        manifest = json.loads((folder / "manifest.json").read_text("utf-8"))
        return Destination(name=manifest["configuration"]["name"])
    return Destination()
