"""Prefect's and MLflow's empty databases, kept in the user's cache for each of their versions.

They make a new one by running all their migrations, which takes seconds. A cache that is missing,
damaged or read-only costs only that time.
"""

import sqlite3
import uuid
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path

from agrischolar.reading.atomic import replacing, write_atomically


def copy_empty(library: str, database: Path) -> bool:
    """Make `database`, which doesn't exist, from the cache. False if that has no sound one."""
    cached = _cached(library)
    if _query(cached, "PRAGMA quick_check") != [("ok",)] or not _revision(cached):
        return False
    for suffix in ("-wal", "-shm", "-journal"):  # a deleted database's would be applied to this
        Path(f"{database}{suffix}").unlink(missing_ok=True)
    write_atomically(database, cached.read_bytes())
    return True


def keep_empty(library: str, database: Path) -> None:
    """The library has just made `database`, and nothing is recorded in it."""
    with suppress(OSError, sqlite3.Error):
        cached = _cached(library)
        cached.parent.mkdir(parents=True, exist_ok=True)
        with replacing(cached, uuid.uuid4().hex) as draft, closing(sqlite3.connect(database)) as db:
            db.execute("VACUUM INTO ?", (str(draft),))


def needs_no_migration(library: str, database: Path) -> bool:
    """False also where the cache can't tell."""
    newest = _revision(_cached(library))
    return bool(newest) and _revision(database) == newest


def _cached(library: str) -> Path:
    return user_cache_path("agrischolar") / "empty-databases" / f"{library}-{version(library)}.db"


def _revision(database: Path) -> list[tuple[str]]:
    return _query(database, "SELECT version_num FROM alembic_version")


def _query(database: Path, sql: str) -> list[tuple[str]]:
    """No rows if it can't be read."""
    address = f"{database.resolve().as_uri()}?mode=ro"
    with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as db:
        return db.execute(sql).fetchall()
    return []
