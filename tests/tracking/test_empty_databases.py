"""The cache of Prefect's and MLflow's empty databases."""

import sqlite3
from contextlib import closing

import pytest

from agrischolar.tracking import empty_databases
from agrischolar.tracking.empty_databases import copy_empty, keep_empty, needs_no_migration
from agrischolar.tracking.mlflow_client import mlflow_client


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(empty_databases, "user_cache_path", lambda _: tmp_path / "cache")
    return tmp_path / "cache"


def migrated(path, revision):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE alembic_version AS SELECT ? AS version_num", (revision,))
    return path


def test_a_second_folder_starts_without_the_runs_of_the_first(cache, tmp_path):
    with mlflow_client(tmp_path / "first.db") as client:
        client.create_experiment("mine")
    assert copy_empty("mlflow", tmp_path / "second.db")
    with mlflow_client(tmp_path / "second.db") as client:
        assert [one.name for one in client.search_experiments()] == ["Default"]


def test_only_a_database_of_the_cached_revision_skips_migration(cache, tmp_path):
    old, new = migrated(tmp_path / "old.db", "a"), migrated(tmp_path / "new.db", "b")
    assert not needs_no_migration("prefect", new)
    keep_empty("prefect", new)
    assert needs_no_migration("prefect", new)
    assert not needs_no_migration("prefect", old)
    assert not needs_no_migration("prefect", tmp_path / "absent.db")


@pytest.mark.parametrize("kept_bytes", [0, 100, 4096])
def test_a_damaged_cache_is_passed_over(cache, tmp_path, kept_bytes):
    keep_empty("prefect", migrated(tmp_path / "new.db", "b"))
    (cached,) = cache.rglob("*.db")
    cached.write_bytes(cached.read_bytes()[:kept_bytes])
    assert not copy_empty("prefect", tmp_path / "copy.db")
    assert not (tmp_path / "copy.db").exists()


def test_a_cache_that_cannot_be_written_is_done_without(cache, tmp_path):
    cache.touch()
    keep_empty("prefect", migrated(tmp_path / "new.db", "b"))
    assert not copy_empty("prefect", tmp_path / "copy.db")
