"""store.db, the truth about a backtest. Only the driver writes it."""

import hashlib
import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from agrischolar.advisory.records import StudyRecord, TrialRecord, WeekRecord
from agrischolar.agents.records import CallRecord
from agrischolar.backtesting.records import SeasonKey, SeasonRecord
from agrischolar.engines.twin.fitted import FittedTwin
from agrischolar.errors import InputError
from agrischolar.llm import Reply
from agrischolar.reading.room import writing_to
from agrischolar.reading.stored import restored
from agrischolar.results.packing import PackedSeason, PackedWeeks, to_json, unpack

FORMAT_VERSION = 3
Tracker = Literal["tracked", "studied"]
"""The column that says that MLflow, or the studies, have a season."""
_FORMAT_1 = """
BEGIN;
CREATE TABLE seasons (
    id INTEGER PRIMARY KEY,
    region TEXT NOT NULL, year INTEGER NOT NULL, scenario TEXT NOT NULL, variant TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'running',
    record TEXT,
    tracked INTEGER NOT NULL DEFAULT 0,
    UNIQUE (region, year, scenario, variant)
);
CREATE TABLE weeks (
    season INTEGER NOT NULL REFERENCES seasons ON DELETE CASCADE,
    week INTEGER NOT NULL,
    record TEXT NOT NULL,
    studies BLOB NOT NULL,
    calls BLOB NOT NULL,
    PRIMARY KEY (season, week)
);
CREATE TABLE replies (
    region TEXT NOT NULL, year INTEGER NOT NULL, cache_key TEXT NOT NULL, reply TEXT NOT NULL,
    PRIMARY KEY (region, year, cache_key)
);
PRAGMA user_version = 1;
COMMIT;
"""
_TO_FORMAT_2 = """
BEGIN;
ALTER TABLE seasons ADD COLUMN studied INTEGER NOT NULL DEFAULT 0;
ALTER TABLE seasons ADD COLUMN parameters TEXT;
ALTER TABLE seasons ADD COLUMN checksum INTEGER;
ALTER TABLE weeks ADD COLUMN checksum INTEGER;
CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL);
UPDATE weeks SET checksum = crc(week, CAST(record AS BLOB), studies, calls)
    WHERE parses(CAST(record AS BLOB), studies, calls);
UPDATE seasons SET studied = tracked, checksum = {season_checksum}
    WHERE parses(CAST(record AS BLOB));
PRAGMA user_version = 2;
COMMIT;
"""
# A row of weeks may now hold several, and records are compressed. Earlier rows stay as they are.
_TO_FORMAT_3 = """
BEGIN;
ALTER TABLE weeks ADD COLUMN span INTEGER NOT NULL DEFAULT 1;
PRAGMA user_version = 3;
COMMIT;
"""
# As bytes, since damaged text may not be UTF-8. A season's also vouches for its number of rows.
_WEEK_CHECKSUM = "crc(week, CAST(record AS BLOB), CAST(studies AS BLOB), CAST(calls AS BLOB))"
_SEASON_CHECKSUM = (
    "crc(status, CAST(record AS BLOB), (SELECT COUNT(*) FROM weeks WHERE season = seasons.id))"
)
_COLUMNS = "region, year, scenario, variant"
_KEY = "region = ? AND year = ? AND scenario = ? AND variant = ?"
_ID = f"(SELECT id FROM seasons WHERE {_KEY})"
_TWIN, _SETTINGS, _SHARED = "twin ", "settings ", "shared_settings"
_OF_THE_YEAR = ("sowing_date", "fingerprint")
_REOPEN = "status = 'running', record = NULL, tracked = 0, studied = 0"


class Store:
    """Reads any format. Call `upgrade` before writing."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._described: set[str] = set()
        self._db = sqlite3.connect(path, timeout=120, check_same_thread=False)
        self._db.create_function("crc", -1, _crc, deterministic=True)
        self._db.create_function("parses", -1, _parses, deterministic=True)
        try:
            (version,) = self._db.execute("PRAGMA user_version").fetchone()
            empty = not self._db.execute("SELECT 1 FROM sqlite_master").fetchone()
        except sqlite3.OperationalError:
            self._db.close()
            raise  # the disk's fault, not the file's
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorname == "SQLITE_CORRUPT":
                self._db.close()
                raise InputError(
                    f"{path} is damaged. Run the backtest's command again, which saves what can "
                    "be read."
                ) from None
            version, empty = 0, False
        if empty:
            with writing_to(path):
                self._db.executescript(_FORMAT_1)
                self.upgrade()
        elif not 1 <= version <= FORMAT_VERSION:
            self._db.close()
            raise InputError(
                f"{path} is from a newer agrischolar (format {version}); upgrade to open it."
                if version > FORMAT_VERSION
                else f"{path} is damaged or isn't a result store. Choose another output folder."
            )
        self._db.execute("PRAGMA foreign_keys = ON")

    @property
    def version(self) -> int:
        return int(self._db.execute("PRAGMA user_version").fetchone()[0])

    def upgrade(self) -> None:
        if self.version == 1:
            self._db.executescript(_TO_FORMAT_2.format(season_checksum=_SEASON_CHECKSUM))
        if self.version == 2:
            self._db.executescript(_TO_FORMAT_3)

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """All the writes inside, or none. They share one wait for the disk."""
        if self._db.in_transaction:
            yield
            return
        self._described = set()  # the notes that this transaction has written
        with writing_to(self.path), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    def seasons(self) -> dict[SeasonKey, tuple[str, str]]:
        """The fingerprint and status of every season begun."""
        rows = self._db.execute(f"SELECT {_COLUMNS}, fingerprint, status FROM seasons")
        return {SeasonKey(*row[:4]): (row[4], row[5]) for row in rows}

    def begin(self, fingerprints: dict[SeasonKey, str]) -> None:
        """Mark seasons as running. Their finished weeks are kept if their inputs are the same."""
        rows = [(*key, fingerprint) for key, fingerprint in fingerprints.items()]
        with self.writing():
            self._db.executemany(f"DELETE FROM seasons WHERE {_KEY} AND fingerprint != ?", rows)
            self._db.executemany(
                f"INSERT INTO seasons ({_COLUMNS}, fingerprint) VALUES (?, ?, ?, ?, ?) "
                f"ON CONFLICT ({_COLUMNS}) DO UPDATE SET {_REOPEN}",
                rows,
            )

    def add_week(self, key: SeasonKey, record: WeekRecord) -> None:
        self.add_weeks(key, PackedWeeks.of([record]))

    def add_weeks(self, key: SeasonKey, packed: PackedWeeks) -> None:
        row = packed.first, packed.records, packed.studies, packed.calls
        with self.writing():
            self._db.execute(
                f"INSERT OR REPLACE INTO weeks VALUES ({_ID}, ?, ?, ?, ?, ?, ?)",
                (*key, *row, _crc(*row), packed.weeks),
            )

    def copy_weeks(self, source: SeasonKey, target: SeasonKey) -> None:
        with self.writing():
            self._db.execute(f"DELETE FROM weeks WHERE season = {_ID}", target)
            self._db.execute(
                f"INSERT INTO weeks SELECT {_ID}, week, record, studies, calls, checksum, span "
                f"FROM weeks WHERE season = {_ID}",
                (*target, *source),
            )

    def finish(
        self,
        key: SeasonKey,
        season: SeasonRecord | PackedSeason,
        parameters: dict[str, Any] | None = None,
    ) -> None:
        """Without `parameters`, it has been described already."""
        packed = PackedSeason.of(season) if isinstance(season, SeasonRecord) else season
        with self.writing():
            self._db.execute(
                f"UPDATE seasons SET status = ?, record = ?, tracked = 0, studied = 0 WHERE {_KEY}",
                (packed.status, packed.record, *key),
            )
            self._db.execute(f"UPDATE seasons SET checksum = {_SEASON_CHECKSUM} WHERE {_KEY}", key)
            if parameters is not None:
                self.describe(key, parameters)

    def describe(self, key: SeasonKey, parameters: dict[str, Any]) -> None:
        """Keep a season's settings, so that the trackers can be filled from the store alone.

        Those that a region's years share are kept once, in a note.
        """
        own = {name: parameters[name] for name in _OF_THE_YEAR if name in parameters}
        shared = to_json(parameters | dict.fromkeys(own)).encode()
        name = _SETTINGS + hashlib.sha256(shared).hexdigest()[:32]
        with self.writing():
            if name not in self._described:
                note = name, zlib.compress(shared)
                self._db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", note)
                self._described.add(name)
            self._db.execute(
                f"UPDATE seasons SET parameters = ? WHERE {_KEY}",
                (to_json(own | {_SHARED: name}), *key),
            )

    def undescribed(self) -> set[SeasonKey]:
        sound_notes = "SELECT name FROM notes WHERE parses('{}', CAST(value AS BLOB))"
        note = f"json_extract(parameters, '$.{_SHARED}')"
        return self._finished(
            "CASE WHEN parses(CAST(parameters AS BLOB)) "
            f"THEN {note} IS NOT NULL AND {note} NOT IN ({sound_notes}) ELSE 1 END"
        )

    def parameters(self, key: SeasonKey) -> dict[str, Any]:
        """Only the fingerprint, for a season that format 1 stored."""
        query = f"SELECT fingerprint, parameters FROM seasons WHERE {_KEY}"
        fingerprint, text = self._db.execute(query, key).fetchone()
        own = json.loads(text or "{}")
        shared = self._note_bytes(own.pop(_SHARED)) if _SHARED in own else None
        return {**unpack(shared or b"{}"), **own, "fingerprint": fingerprint}

    def damaged(self) -> set[SeasonKey]:
        """The seasons that fail their checksums, which a store of format 1 lacks."""
        if self.version == 1:
            return set()
        ids = json.dumps(list(self._damage()))
        query = f"SELECT {_COLUMNS} FROM seasons WHERE id IN (SELECT value FROM json_each(?))"
        return {SeasonKey(*row) for row in self._db.execute(query, (ids,))}

    def drop_damaged(self) -> set[SeasonKey]:
        """Reopen those seasons, at their first bad or missing week."""
        damage, damaged = self._damage(), set()
        with self.writing():
            for season, week in damage.items():
                query = f"UPDATE seasons SET {_REOPEN} WHERE id = ? RETURNING {_COLUMNS}"
                damaged |= {SeasonKey(*row) for row in self._db.execute(query, (season,))}
                self._db.execute("DELETE FROM weeks WHERE season = ? AND week >= ?", (season, week))
            self._db.execute("DELETE FROM replies WHERE NOT parses(CAST(reply AS BLOB))")
        return damaged

    def _damage(self) -> dict[int, int | None]:
        """By each damaged season's id, its first bad week if it has one."""
        span = "span" if self.version > 2 else "1"
        follows = f"LAG(week + {span}, 1, 0) OVER (PARTITION BY season ORDER BY week)"
        first_bad = self._db.execute(
            f"SELECT season, MIN(week) FROM (SELECT season, week, week IS {follows} "
            f"AND checksum IS {_WEEK_CHECKSUM} AS sound FROM weeks) WHERE NOT sound GROUP BY season"
        ).fetchall()
        bad = self._db.execute(
            f"SELECT id, NULL FROM seasons WHERE status != 'running' "
            f"AND checksum IS NOT {_SEASON_CHECKSUM}"
        )
        return dict([*bad, *first_bad])

    def season(self, key: SeasonKey) -> SeasonRecord | None:
        query = f"SELECT CAST(record AS BLOB) FROM seasons WHERE {_KEY}"
        row = self._db.execute(query, key).fetchone()
        return restored(SeasonRecord, unpack(row[0])) if row and row[0] else None

    def weeks(self, key: SeasonKey) -> list[WeekRecord]:
        """Without their studies and calls, which are large."""
        return [restored(WeekRecord, record) for _, record in self._by_week(key, "record")]

    def week_counts(self) -> dict[SeasonKey, int]:
        """How far each unfinished season has come."""
        rows = self._db.execute(
            f"SELECT {_COLUMNS}, (SELECT TOTAL(span) FROM weeks WHERE season = seasons.id) "
            "FROM seasons WHERE record IS NULL"
        )
        return {SeasonKey(*row[:4]): int(row[4]) for row in rows}

    def studies(self, key: SeasonKey) -> Iterator[tuple[int, int, StudyRecord]]:
        """Week, round (from 1) and study."""
        for week, studies in self._by_week(key, "studies"):
            for number, study in enumerate(studies, 1):
                trials = [restored(TrialRecord, trial) for trial in study["trials"]]
                yield week, number, restored(StudyRecord, study | {"trials": trials})

    def calls(self, key: SeasonKey) -> Iterator[tuple[int, CallRecord]]:
        """Week and call."""
        for week, calls in self._by_week(key, "calls"):
            for call in calls:
                yield week, restored(CallRecord, call | {"reply": _reply(call["reply"])})

    def _by_week(self, key: SeasonKey, column: str) -> Iterator[tuple[int, Any]]:
        """A row that formats 1 and 2 wrote has its record as text, and holds a single week."""
        query = (
            f"SELECT week, substr(CAST(record AS BLOB), 1, 1), CAST({column} AS BLOB) FROM weeks "
            f"WHERE season = {_ID} ORDER BY week"
        )
        for first, opening, stored in self._db.execute(query, key).fetchall():
            yield from enumerate([unpack(stored)] if opening == b"{" else unpack(stored), first)

    def replies(self, key: SeasonKey) -> dict[str, dict[str, Any]]:
        """The cached replies of a region and year. They outlive a season that is redone."""
        query = "SELECT cache_key, reply FROM replies WHERE region = ? AND year = ?"
        rows = self._db.execute(query, key[:2])
        return {name: _reply(json.loads(reply)) for name, reply in rows}

    def add_reply(self, key: SeasonKey, cache_key: str, reply: dict[str, Any]) -> None:
        with self.writing():
            self._db.execute(
                "INSERT OR IGNORE INTO replies VALUES (?, ?, ?, ?)",
                (key.region, key.year, cache_key, to_json(reply)),
            )

    def twin(self, fingerprint: str) -> FittedTwin | None:
        """A fit outlives the seasons that used it, as replies do."""
        stored = self._note_bytes(_TWIN + fingerprint)
        return FittedTwin.from_json(json.loads(stored)) if stored and _parses(stored) else None

    def add_twin(self, fit: FittedTwin) -> None:
        self.set_note(_TWIN + fit.fingerprint, to_json(fit.to_json()))

    def untracked(self, tracker: Tracker) -> set[SeasonKey]:
        """Finished seasons that it may lack."""
        return self._finished(f"NOT {tracker}")

    def mark_tracked(self, tracker: Tracker, keys: Iterable[SeasonKey]) -> None:
        with self.writing():
            self._db.executemany(f"UPDATE seasons SET {tracker} = 1 WHERE {_KEY}", keys)

    def forget_tracking(self, tracker: Tracker) -> None:
        with self.writing():
            self._db.execute(f"UPDATE seasons SET {tracker} = 0 WHERE {tracker}")

    def note(self, name: str) -> str | None:
        row = self._db.execute("SELECT value FROM notes WHERE name = ?", (name,)).fetchone()
        return row[0] if row else None

    def set_note(self, name: str, value: str) -> None:
        with self.writing():
            self._db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (name, value))

    def _note_bytes(self, name: str) -> bytes | None:
        query = "SELECT CAST(value AS BLOB) FROM notes WHERE name = ?"
        row = self._db.execute(query, (name,)).fetchone()
        return row[0] if row else None

    def _finished(self, condition: str) -> set[SeasonKey]:
        query = f"SELECT {_COLUMNS} FROM seasons WHERE record IS NOT NULL AND {condition}"
        return {SeasonKey(*row) for row in self._db.execute(query)}


def _reply(stored: dict[str, Any]) -> dict[str, Any]:
    """With exactly the fields that a Reply has in this release."""
    return vars(restored(Reply, stored))


def _crc(*parts: object) -> int:
    checksum = 0
    for part in parts:
        checksum = zlib.crc32(part if isinstance(part, bytes) else str(part).encode(), checksum)
    return checksum


def _parses(text: bytes | str, *packed: bytes) -> bool:
    try:
        for part in packed:
            zlib.decompress(part)  # which has a checksum of its own
        return isinstance(json.loads(text), dict)
    except (TypeError, ValueError, zlib.error):
        return False
