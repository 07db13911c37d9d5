"""The experiment's `cluster:`: workers that a backtest asks of SLURM or PBS."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from agrischolar.config.base import Count, Number, Section, Whole

# These go into the job script's header, where a line break would start a command.
Word = Annotated[str, Field(pattern=r"^[\w.,:@+=/-]+$")]
Line = Annotated[str, Field(pattern=r"^[^\r\n]+$")]


def _quoted(given: Any) -> Any:
    if not isinstance(given, str):
        raise ValueError('must be hours, minutes and seconds in quotes, as "04:00:00"')
    return given


class ClusterSettings(Section):
    kind: Literal["slurm", "pbs"]
    max_jobs: Annotated[Whole, Field(ge=1)]
    min_jobs: Count = 0
    cores: Annotated[Whole, Field(ge=1)] = 1
    """For each job, which is one worker that runs this many seasons at once."""
    memory_gb: Annotated[Number, Field(gt=0)] = 2.0
    """For each job."""
    walltime: Annotated[str, Field(pattern=r"^(\d+-)?\d+:\d\d:\d\d$"), BeforeValidator(_quoted)] = (
        "04:00:00"
    )
    queue: Word | None = None
    account: Word | None = None
    interface: Word | None = None
    """The network on which workers reach the driver, such as ib0."""
    python: Line | None = None
    """The workers' Python; by default, the driver's."""
    tls: bool = True
    """Admit only the workers, by certificates made for this run."""
    # Free text that may hold a key, so it is left out of the manifest.
    directives: Annotated[tuple[Line, ...], Field(exclude=True)] = ()
    """More lines for the job's header, such as --qos=long."""
    prologue: Annotated[tuple[str, ...], Field(exclude=True)] = ()
    """Shell commands to run before the worker, such as `module load`."""

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.min_jobs > self.max_jobs:
            raise ValueError("min_jobs is above max_jobs")
        return self
