"""A folder that 6ca2f92 wrote, whose store is of format 1."""

import json
import re
from contextlib import closing

import optuna
import pytest
import yaml

import agrischolar
from agrischolar.results.folder import sqlite_url
from agrischolar.results.status import read_status
from agrischolar.results.store import Store
from tests.released.studies import (
    FORMAT_1,
    assert_same_table,
    command,
    query,
    season_runs,
    stored_weeks,
    trials,
    unpack,
)


@pytest.fixture
def out(tmp_path):
    return unpack(FORMAT_1, tmp_path / "study") / "format1"


@pytest.fixture(scope="module")
def before(tmp_path_factory):
    return unpack(FORMAT_1, tmp_path_factory.mktemp("format1")) / "format1"


@pytest.fixture(autouse=True)
def _no_figures(monkeypatch):
    """They take seconds, and `report` draws them in a test of its own."""
    monkeypatch.setattr("agrischolar.flows.driver.outputs.write_report", lambda folder: None)


def backtest(out, **settings):
    released = yaml.safe_load((out.parent / "format1.yaml").read_text("utf-8"))
    config = out.parent / "changed.yaml"
    config.write_text(yaml.safe_dump(released | settings), "utf-8")
    weeks = stored_weeks(out)
    result = agrischolar.backtest(config, out)
    assert stored_weeks(out) == weeks
    assert not (out / "prefect").exists()  # which a season to run would have started
    return result


def studies(out):
    storage = optuna.storages.RDBStorage(sqlite_url(out / "optuna.db"))
    names = optuna.get_all_study_names(storage)
    return [optuna.load_study(study_name=name, storage=storage) for name in names]


def test_reading_it_changes_nothing(out):
    before = (out / "store.db").read_bytes()
    with closing(Store(out / "store.db")) as store:
        assert [len(store.weeks(key)) for key in store.seasons()] == [2, 2]
    assert (read_status(out).state, read_status(out).done) == ("finished", 2)
    assert (out / "store.db").read_bytes() == before


def test_it_is_reported_on_and_synced_as_it_was_left(out, before):
    command("report", out)
    assert "guideline" in (out / "report.html").read_text("utf-8")
    command("sync", out)
    assert (season_runs(out), trials(out)) == (season_runs(before), trials(before))


def test_it_resumes_with_nothing_redone_or_duplicated(out, before):
    runs, rows = season_runs(out), query(out / "optuna.db", "SELECT * FROM trials")
    backtest(out)
    for table in ("seasons", "advisories"):
        assert_same_table(table, out, before)
    assert (len(runs), season_runs(out)) == (2, runs)
    assert query(out / "optuna.db", "SELECT * FROM trials") == rows
    assert query(out / "store.db", "PRAGMA user_version") == [(3,)]
    # It was made elsewhere, and its runs now point at their artifacts here.
    for (place,) in query(out / "mlflow.db", "SELECT artifact_uri FROM runs"):
        assert place.startswith(out.as_uri())


def test_sync_restores_only_what_is_missing(out):
    backtest(out)
    kept, lost = season_runs(out)
    query(out / "mlflow.db", f"UPDATE runs SET status = 'RUNNING' WHERE run_uuid = '{lost}'")
    backtest(out)  # which has nothing to do, and so reads no run
    assert season_runs(out) == [kept, lost]
    assert re.findall(r"(\w+) is .*: (\d+) seasons? added", command("sync", out)) == [
        ("MLflow", "1")
    ]
    assert len(season_runs(out)) == 2
    assert {kept, lost} & set(season_runs(out)) == {kept}
    assert "added" not in command("sync", out)


def test_trials_bounds_the_studies_and_the_store_keeps_them_all(out):
    everything = [len(study.trials) for study in studies(out)]
    best = [study.best_value for study in studies(out)]
    backtest(out, trials="best")
    assert [study.best_value for study in studies(out)] == best
    for study in studies(out):
        assert len(study.trials) <= 2 < study.user_attrs["trials"]
        assert sum(trial.user_attrs["issued"] for trial in study.trials) == 1
    backtest(out, trials="none")
    assert query(out / "optuna.db", "SELECT COUNT(*) FROM trial_params") == [(0,)]
    tagged = "SELECT run_uuid FROM tags WHERE key = 'optuna_studies'"
    assert not {run for (run,) in query(out / "mlflow.db", tagged)} & set(season_runs(out))
    backtest(out)
    assert [len(study.trials) for study in studies(out)] == everything
    assert len(season_runs(out)) == 2


def test_a_broken_tracker_or_report_only_warns(out, monkeypatch):
    monkeypatch.setattr("agrischolar.flows.driver.outputs.write_report", lambda folder: 1 / 0)
    (out / "optuna.db").write_text("not a database, though long enough to be read as one")
    result = backtest(out)
    assert list(result.seasons["status"]) == ["ok", "ok"]
    assert "report.html couldn't be written" in result.warnings[-2]
    assert "agrischolar sync" in result.warnings[-1]
    assert json.loads((out / "manifest.json").read_text())["seasons"]["ok"] == 2
