"""Records as the store keeps them. A worker packs its own, so that the driver only inserts."""

import json
import zlib
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from agrischolar.advisory.records import WeekRecord
from agrischolar.backtesting.records import SeasonRecord

_BULKY = ("studies", "calls")


class PackedWeeks(NamedTuple):
    """Consecutive weeks of a season. Together they compress to a third of their sizes apart."""

    first: int
    weeks: int
    records: bytes
    studies: bytes
    calls: bytes

    @classmethod
    def of(cls, weeks: Sequence[WeekRecord]) -> "PackedWeeks":
        records = [
            {name: value for name, value in vars(week).items() if name not in _BULKY}
            for week in weeks
        ]
        studies, calls = ([getattr(week, name) for week in weeks] for name in _BULKY)
        return cls(weeks[0].week, len(weeks), pack(records), pack(studies), pack(calls))


class PackedSeason(NamedTuple):
    status: Literal["ok", "failed"]
    error: str
    record: bytes

    @classmethod
    def of(cls, season: SeasonRecord) -> "PackedSeason":
        return cls(season.status, season.columns.get("error", ""), pack(season))


def to_json(value: Any) -> str:
    return json.dumps(value, default=vars, separators=(",", ":"))


def pack(value: Any) -> bytes:
    return zlib.compress(to_json(value).encode())


def unpack(stored: bytes) -> Any:
    """Formats 1 and 2 kept records as plain JSON."""
    return json.loads(stored if stored.startswith(b"{") else zlib.decompress(stored))
