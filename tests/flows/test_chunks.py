"""A backtest of over 100 seasons goes in chunks, and ends the same through any fault."""

import os
import signal

import pandas as pd
import pytest

from agrischolar.backtesting.prepare import prepare
from agrischolar.config.experiment import load_experiment
from tests.builders import REGION, run, short, write_experiment
from tests.flows.rig import TABLES, Driver, Rig, query, status_of

pytestmark = pytest.mark.cluster
REGIONS = [REGION | short(2) | {"name": f"plot{n}", "years": "2007-2010"} for n in range(13)]


def test_killed_workers_and_drivers_change_no_table(tmp_path):
    rig = Rig(tmp_path)
    gated = {"name": "gated", "preset": "tests.plugins:Gated", "options": {"folder": str(rig.gate)}}
    config = write_experiment(tmp_path, regions=REGIONS, variants=["pop", gated], engine="twin")
    unbroken, out = tmp_path / "unbroken", tmp_path / "out"
    with Driver(tmp_path, "backtest", config, "--out", unbroken, "--workers", 2) as driver:
        assert "104/104 seasons" in driver.end()
    tasks = dict(
        query(unbroken / "prefect" / "prefect.db", "SELECT name, state_type FROM task_run")
    )
    assert set(tasks.values()) == {"COMPLETED"}
    assert any(name.startswith("plot0 2007-20") and "seasons)" in name for name in tasks)
    assert len(tasks) < 60
    job = prepare(load_experiment(config).select("pop", "plot12", 2010)).jobs[0]
    last = pd.read_csv(unbroken / "seasons.csv").set_index(["region", "year", "variant"])
    assert last.loc[("plot12", 2010, "pop"), "profit"] == round(run(job)[0].columns["profit"], 4)

    rig.reset()
    rig.hold("2009-1")
    (rig.gate / "fail-2008-0").touch()
    with Driver(tmp_path, "backtest", config, "--out", out, "--workers", 1) as driver:
        first = rig.reached("2009-1", driver)
        os.kill(first, signal.SIGKILL)
        driver.wait_for(lambda: dict(rig.decided())["2009-1"] != first, "another worker")
        rig.release("2009-1")
        driver.wait_for(lambda: status_of(out)["done"] > 10, "some chunks")
        rig.hold("2009-1")
        driver.kill()
    rig.release("2009-1")
    with Driver(tmp_path, "backtest", config, "--out", out, "--workers", 2) as driver:
        assert "already finished" in driver.end()
    for name in (*TABLES, "operations.csv", "seasons.parquet", "advisories.parquet"):
        assert (out / name).read_bytes() == (unbroken / name).read_bytes(), name


def test_a_season_that_kills_its_worker_fails_alone(tmp_path):
    regions = [region | {"years": [2007, 2008, 2010]} for region in REGIONS[1:]]
    variants = ["pop", "zero", {"name": "assassin", "preset": "tests.plugins:AlwaysKillsItsWorker"}]
    config = write_experiment(
        tmp_path, regions=[REGIONS[0], *regions], variants=variants, engine="twin"
    )
    with Driver(tmp_path, "backtest", config, "--out", tmp_path / "out", "--workers", 1) as driver:
        driver.end(1)
    seasons = pd.read_csv(tmp_path / "out" / "seasons.csv")
    (failed,) = seasons[seasons["status"] != "ok"].itertuples()
    assert (len(seasons), failed.region, failed.year) == (120, "plot0", 2009)
    assert "worker died" in failed.error
