"""A folder keeps the defaults that it was started with, so that an upgrade redoes no season."""

import json
from dataclasses import replace
from pathlib import Path

from agrischolar.backtesting.prepare import Prepared, prepare_on_disk
from agrischolar.config.experiment import Experiment
from agrischolar.config.money import DEFAULT_CURRENCY, PAPERS_SOIL_CARBON_PER_KG
from agrischolar.config.region import Region

_KEY = "soil_carbon_per_kg"


def prepare_in(folder: Path, experiment: Experiment, progress: bool = False) -> Prepared:
    """The experiment's seasons, as they are to be run in `folder`."""
    if not _charged_soil_carbon_by_default(folder):
        prepared = prepare_on_disk(experiment, progress)
        return replace(prepared, inputs=prepared.inputs | {"kept_defaults": {}})
    regions = tuple(map(_charging_soil_carbon, experiment.regions))
    prepared = prepare_on_disk(experiment.model_copy(update={"regions": regions}), progress)
    warnings = prepared.warnings
    if regions != experiment.regions:
        warnings += (
            f"This folder was started when soil carbon was charged at {PAPERS_SOIL_CARBON_PER_KG:g}"
            " a kg by default, and it keeps that charge, which can favour urea that adds no grain. "
            f"To redo its seasons without it, set `shadow_costs: {{{_KEY}: 0}}`.",
        )
    kept = {"kept_defaults": {_KEY: PAPERS_SOIL_CARBON_PER_KG}}
    return replace(prepared, warnings=warnings, inputs=prepared.inputs | kept)


def _charged_soil_carbon_by_default(folder: Path) -> bool:
    try:
        inputs = json.loads((folder / "manifest.json").read_text("utf-8"))["inputs"]
    except (OSError, ValueError, KeyError, TypeError):
        return False
    return "kept_defaults" not in inputs or _KEY in inputs["kept_defaults"]


def _charging_soil_carbon(region: Region) -> Region:
    costs = region.shadow_costs
    if _KEY in costs.model_fields_set or region.prices.currency != DEFAULT_CURRENCY:
        return region
    costs = costs.model_copy(update={_KEY: PAPERS_SOIL_CARBON_PER_KG})
    return region.model_copy(update={"shadow_costs": costs})
