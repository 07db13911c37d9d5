"""What the driver and a worker send each other about a chunk of seasons."""

import pickle
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from agrischolar.advisory.records import WeekRecord
from agrischolar.backtesting.records import ReplyRecord, SeasonKey
from agrischolar.backtesting.season_run import SeasonJob
from agrischolar.engines.twin.fitted import FittedTwin
from agrischolar.results.packing import PackedSeason, PackedWeeks

_MID_SEASON_WAITS = 3  # weeks are held longer, as a whole season packs best


@dataclass(frozen=True)
class SeasonInputs:
    job: SeasonJob
    finished: list[WeekRecord]
    replies: dict[str, dict[str, Any]]


@dataclass(frozen=True)
class Ended:
    season: PackedSeason
    may_pass: bool = False
    """Whether it failed in a way that another attempt might not."""


Message = ReplyRecord | FittedTwin | PackedWeeks | Ended
Batch = list[tuple[SeasonKey, Message]]
Started = str
"""A worker's address. It sends that, and then batches, each with the key of its Dask task."""


class Outbox:
    """A worker's messages, which go to the driver together about every `every_s` seconds."""

    def __init__(self, put: Callable[[bytes], None], task_key: str, every_s: float) -> None:
        self._put, self._task_key, self._every_s = put, task_key, every_s
        self._batch: Batch = []
        self._weeks: list[WeekRecord] = []
        self._sent_s = time.monotonic()

    def start(self, worker: Started) -> None:
        self._put(pickle.dumps((self._task_key, worker)))

    def add_week(self, key: SeasonKey, week: WeekRecord) -> None:
        self._weeks.append(week)
        if time.monotonic() - self._sent_s >= _MID_SEASON_WAITS * self._every_s:
            self._pack_weeks(key)
            self.flush()

    def add(self, key: SeasonKey, message: Message) -> None:
        """Only a season's end waits. A reply is costly, and others wait for a fit."""
        self._pack_weeks(key)
        self._batch.append((key, message))
        if not isinstance(message, Ended) or time.monotonic() - self._sent_s >= self._every_s:
            self.flush()

    def flush(self) -> None:
        if self._batch:
            self._put(pickle.dumps((self._task_key, self._batch)))
        self._batch, self._sent_s = [], time.monotonic()

    def _pack_weeks(self, key: SeasonKey) -> None:
        if self._weeks:
            self._batch.append((key, PackedWeeks.of(self._weeks)))
        self._weeks = []
