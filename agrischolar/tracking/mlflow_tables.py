"""Runs go into a folder's own mlflow.db by bulk insert, many to a transaction.

MLflow's own calls take longer than the 30th part of a season, and commit six times a run. This is
the only code that knows those tables: pyproject.toml caps MLflow's version, and a test compares
the rows with the ones that its API writes.
"""

import math
import secrets
import shutil
import sqlite3
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agrischolar.reading.atomic import replacing
from agrischolar.tracking.mlflow_internals import ARTIFACTS, IDENTITY
from agrischolar.tracking.run_store import DETAIL, PARENT, HeldRun, Run, RunStore
from agrischolar.tracking.traces import RUN_TAG

if TYPE_CHECKING:
    from mlflow import MlflowClient

_CHILDREN = """
SELECT identity.value, runs.run_uuid, status, fingerprint.value, detail.value
FROM tags AS parent
JOIN runs ON runs.run_uuid = parent.run_uuid AND lifecycle_stage = 'active'
JOIN tags AS identity ON identity.run_uuid = runs.run_uuid AND identity.key = :identity
LEFT JOIN tags AS detail ON detail.run_uuid = runs.run_uuid AND detail.key = :detail
LEFT JOIN params AS fingerprint
    ON fingerprint.run_uuid = runs.run_uuid AND fingerprint.key = 'fingerprint'
WHERE parent.key = :parent AND parent.value = :parent_id
"""
_NEW_RUN = """
INSERT INTO runs (
    run_uuid, name, start_time, artifact_uri, experiment_id, status, lifecycle_stage,
    user_id, source_type, source_name, entry_point_name, source_version
) VALUES (?, ?, ?, ?, ?, 'RUNNING', 'active', 'unknown', 'UNKNOWN', '', '', '')
"""
_PAIR = "(run_uuid, key, value) VALUES (?, ?, ?)"
_METRIC = "(run_uuid, key, step, timestamp, value, is_nan) VALUES (?, ?, ?, ?, ?, ?)"
_CACHE_KIB = 32_000  # for a batch's pages, or SQLite would write some of them twice


class FolderRunStore(RunStore):
    def __init__(
        self, client: "MlflowClient", experiment_id: str, folder: Path, database: Path
    ) -> None:
        super().__init__(client, experiment_id, folder)
        self._database, self._artifacts = database.resolve(), (folder / ARTIFACTS).resolve()

    def children(self, parent_id: str) -> Iterator[HeldRun]:
        names = {"identity": IDENTITY, "detail": DETAIL, "parent": PARENT, "parent_id": parent_id}
        with self._transaction() as db:
            yield from map(HeldRun._make, db.execute(_CHILDREN, names))

    def begin(self, runs: Sequence[Run]) -> list[str]:
        # Ids that rise keep a batch's rows on a few pages of each index, however large that is.
        run_ids = [f"{time.time_ns():016x}{secrets.token_hex(8)}" for _ in runs]
        with self._transaction() as db:
            active = "SELECT 1 FROM experiments WHERE experiment_id = ? AND lifecycle_stage = ?"
            if not db.execute(active, (self._experiment_id, "active")).fetchone():
                raise LookupError("its experiment was deleted")
            for run_id, run in zip(run_ids, runs, strict=True):
                self._insert(db, run_id, run)
        return run_ids

    def end(self, runs: Mapping[str, Run]) -> None:
        rows = [(run.status, run.end_ms, run_id) for run_id, run in runs.items()]
        with self._transaction() as db:
            db.executemany("UPDATE runs SET status = ?, end_time = ? WHERE run_uuid = ?", rows)

    def delete(self, run_ids: Sequence[str]) -> None:
        with self._transaction() as db:
            found = db.execute("SELECT DISTINCT value FROM trace_tags WHERE key = ?", (RUN_TAG,))
            traced = {run_id for (run_id,) in found}
            db.executemany(
                "UPDATE runs SET lifecycle_stage = 'deleted', deleted_time = ? WHERE run_uuid = ?",
                [(int(time.time() * 1000), run_id) for run_id in run_ids if run_id not in traced],
            )
        super().delete([run_id for run_id in run_ids if run_id in traced])

    def add_texts(self, run_id: str, files: Mapping[str, str], under: str | None = None) -> None:
        place = self._made_place(run_id, under)
        for name, text in files.items():
            with replacing(place / name) as draft:
                draft.write_text(text, "utf-8")

    def add_file(self, run_id: str, file: Path, under: str | None = None) -> None:
        """As a hard link, which takes no room. The folder's files are replaced, never edited."""
        with replacing(self._made_place(run_id, under) / file.name) as draft:
            try:
                draft.hardlink_to(file)
            except OSError:  # a file system without them
                shutil.copyfile(file, draft)

    def _made_place(self, run_id: str, under: str | None) -> Path:
        place = self._artifacts / run_id / "artifacts" / (under or "")
        place.mkdir(parents=True, exist_ok=True)
        return place

    def _insert(self, db: sqlite3.Connection, run_id: str, run: Run) -> None:
        artifacts = f"{self._artifacts.as_uri()}/{run_id}/artifacts"
        db.execute(_NEW_RUN, (run_id, run.name, run.start_ms, artifacts, self._experiment_id))
        tags = run.tags | {"mlflow.runName": run.name}
        for table, pairs in (("tags", tags), ("params", run.params)):
            db.executemany(f"INSERT INTO {table} {_PAIR}", [(run_id, *p) for p in pairs.items()])
        rows: list[tuple[Any, ...]] = [
            (run_id, name, step, run.end_ms, *_storable(value)) for name, value, step in run.metrics
        ]
        rows.sort()
        latest = {row[1]: row for row in rows}
        db.executemany(f"INSERT INTO metrics {_METRIC}", rows)
        db.executemany(f"INSERT INTO latest_metrics {_METRIC}", latest.values())

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        # A file that was deleted meanwhile must not come back empty.
        address = f"{self._database.as_uri()}?mode=rw"
        with closing(sqlite3.connect(address, timeout=60, uri=True)) as db, db:
            db.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
            yield db


def _storable(value: float) -> tuple[float, bool]:
    """MLflow keeps NaN as a flag, and infinity as the largest float."""
    if math.isfinite(value):
        return value, False
    return (0.0, True) if math.isnan(value) else (math.copysign(sys.float_info.max, value), False)
