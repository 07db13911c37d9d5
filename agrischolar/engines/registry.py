"""The engine that an experiment names."""

import hashlib
from dataclasses import asdict

from agrischolar.config.base import suggest
from agrischolar.config.experiment import Experiment
from agrischolar.engines.apsim.engine import ApsimEngine
from agrischolar.engines.apsim.template import read_template
from agrischolar.engines.base import Engine
from agrischolar.engines.dssat.engine import DssatEngine
from agrischolar.errors import InputError
from agrischolar.plugins import instantiate, source_hashes

ENGINES = ["dssat", "apsim"]


def make_engine(experiment: Experiment) -> Engine:
    name = experiment.engine
    if name == "dssat":
        return DssatEngine(experiment.dssat)
    if name == "apsim":
        return ApsimEngine(experiment.apsim)
    if ":" not in name:
        raise InputError(f"Unknown engine '{name}'. {suggest(name, ENGINES)}")
    methods = ("version", "check", "estimate_seconds", "simulate")
    engine: Engine = instantiate(name, experiment.engine_options, methods)
    return engine


def engine_identity(experiment: Experiment) -> object:
    """What can change a result beyond the engine's version, by content and not by path; JSON."""
    dssat, apsim = experiment.dssat, experiment.apsim
    if experiment.engine == "dssat":
        # A user's own build or crop files may be recalibrated under the same version.
        files = [dssat.executable] if dssat.executable else []
        if dssat.data:
            files += sorted(
                [*dssat.data.glob("Genotype/*.*"), *dssat.data.glob("StandardData/*.*")]
            )
        return [hashlib.sha256(path.read_bytes()).hexdigest() for path in files] or None
    if experiment.engine == "apsim":
        return apsim.template and asdict(read_template(apsim.template, apsim.simulation).frame)
    return [experiment.engine, experiment.engine_options, *source_hashes(experiment.engine)]
