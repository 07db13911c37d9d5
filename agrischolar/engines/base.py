"""The Engine seam: what the rest of the project knows about a crop simulator."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from agrischolar.farm.crop import Phenology
from agrischolar.farm.field import Field
from agrischolar.farm.plan import Plan
from agrischolar.weather.record import Floats, Weather

ROOT_CARBON_FRACTION = 0.4
"""Of the roots' dry weight. Neither simulator counts living roots as soil carbon."""


@dataclass(frozen=True)
class Job:
    """One season to simulate. The weather starts on or before `field.start_date`."""

    field: Field
    weather: Weather
    plan: Plan


def placeholder_job(field: Field) -> Job:
    """For trying whether a field's files can be written. Its weather is never simulated."""
    days = (field.sowing_date - field.start_date).days + 1
    return Job(field, Weather(field.start_date, np.tile([20.0, 30, 0, 20], (days, 1))), Plan())


@dataclass(frozen=True, eq=False)
class Daily:
    """A value for each day from sowing to the crop's last day, inclusive."""

    soil_water_mm: Floats
    """In the whole profile, at the end of the day."""
    n_demand_kg_ha: Floats
    """The crop's demand; its uptake where the simulator reports no demand."""
    water_stress: Floats
    """From 0, none, to 1."""
    n_stress: Floats
    """From 0, none, to 1."""


@dataclass(frozen=True, eq=False)
class Outcome:
    """A simulated season. Totals run from sowing to the crop's last day, inclusive."""

    yield_kg_ha: float
    """Dry grain; 0 for a crop that died before filling any."""
    phenology: Phenology
    applied: Plan
    """The plan up to the crop's last day, confirmed against the simulator's own totals."""
    soil_water_at_sowing_mm: float
    """In the whole profile, before that day's rain and irrigation."""
    evapotranspiration_mm: float
    runoff_mm: float
    drainage_mm: float
    leached_n_kg_ha: float
    n2o_n_kg_ha: float
    soil_carbon_change_kg_ha: float
    """From the simulation's start, roots included; negative for a loss."""
    daily: Daily


@dataclass(frozen=True)
class Failure:
    """A job that gave no result. It is never turned into a number."""

    message: str
    passing: bool = False
    """The machine's fault, not the job's, such as a timeout. It fails the season, resumably."""


class OutputError(Exception):
    """A simulator's output is absent, malformed or at odds with what was asked.

    An engine catches it and returns a Failure.
    """


class Engine(Protocol):
    """A crop simulator. Instances are pickled to workers, which may share no disk.

    Four more methods are used if they exist: `notes()`, the warnings to show and record;
    `adapt(field)`, the field as it will really be simulated; `write_inputs(job, folder)`; and
    `describe()`, how the simulator is started.
    """

    def version(self) -> str:
        """Name and release. Raises InputError if the simulator can't run on this machine."""

    def check(self, field: Field) -> None:
        """Raise InputError if this field can't be simulated, without simulating it."""

    def estimate_seconds(self, launches: int, simulations: int) -> float:
        """A rough CPU time."""

    def simulate(self, jobs: Sequence[Job]) -> list[Outcome | Failure]:
        """A result for each job, in order, that doesn't depend on the other jobs."""


def adapted(engine: Engine, field: Field) -> Field:
    """The field as the engine will really simulate it."""
    return engine.adapt(field) if hasattr(engine, "adapt") else field
