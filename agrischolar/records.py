"""What a season leaves behind: plain values that go to the driver and the store as JSON."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

BASE_SCENARIO = "base"


class SeasonKey(NamedTuple):
    region: str
    year: int
    scenario: str
    variant: str

    @property
    def label(self) -> str:
        scenario = "" if self.scenario == BASE_SCENARIO else f" {self.scenario}"
        return f"{self.region} {self.year}{scenario} {self.variant}"


@dataclass(frozen=True)
class TrialRecord:
    plan: list[tuple[str, float, float]]
    """From this week on: ISO date, kg N/ha and mm."""
    reward: dict[str, float]
    """Empty if the simulation failed."""
    error: str = ""
    issued: bool = False


@dataclass(frozen=True)
class StudyRecord:
    """One round of one week's search."""

    urea_n_kg_ha: tuple[float, float]
    irrigation_mm: tuple[float, float]
    trials: list[TrialRecord]


@dataclass(frozen=True)
class CallRecord:
    """One question to a language model."""

    agent: str
    query: str
    passages: list[dict[str, str]]
    messages: list[dict[str, str]]
    reply: dict[str, Any]
    """Its text, token counts and seconds."""
    well_formed: bool
    problem: str
    """Why the reply was refused or trimmed; empty if it wasn't."""
    cached: bool
    started_s: float


@dataclass(frozen=True)
class ReplyRecord:
    """A new reply, for the cache."""

    cache_key: str
    reply: dict[str, Any]


@dataclass(frozen=True)
class WeekRecord:
    week: int
    advisory: dict[str, Any]
    """The week's columns of advisories.csv. The driver adds the `seconds` that it took."""
    state: dict[str, Any]
    """The policy's, for the next week."""
    simulations: int
    failed_simulations: int
    studies: list[StudyRecord] = field(default_factory=list)
    calls: list[CallRecord] = field(default_factory=list)


@dataclass(frozen=True)
class SeasonRecord:
    status: Literal["ok", "failed"]
    columns: dict[str, Any]
    """The season's other columns of seasons.csv. A failed season has no results among them."""
    daily: dict[str, list[float]] = field(default_factory=dict)
    """The replay's rain, soil water and stresses from sowing on."""


Record = ReplyRecord | WeekRecord | SeasonRecord
"""What a worker sends the driver."""
