"""Weather sent once, and candidates spread over idle workers."""

import pickle
import threading
import time
from contextlib import closing
from dataclasses import replace
from unittest.mock import Mock, patch

import pytest
from distributed import Client, Event, LocalCluster

from agrischolar.backtesting.prepare import prepare
from agrischolar.config.experiment import load_experiment
from agrischolar.engines.base import Job
from agrischolar.engines.dssat.engine import DssatEngine
from agrischolar.errors import InputError
from agrischolar.farm.plan import Action, Plan
from agrischolar.flows.driver.progress import Progress
from agrischolar.flows.driver.recorder import Recorder
from agrischolar.results.state import State
from agrischolar.results.store import Store
from agrischolar.tasks.cluster import shared_inputs
from agrischolar.tasks.cluster.spreading import IdleWorkers, SpreadEngine
from agrischolar.tasks.cluster.worker_check import Requirements
from agrischolar.tasks.cluster.workers import Workers
from tests.builders import make_jobs, write_experiment


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(
            n_workers=1,
            threads_per_worker=1,
            processes=False,
            host="127.0.0.1",
            protocol="tcp://",
            dashboard_address="127.0.0.1:0",
            worker_dashboard_address="127.0.0.1:0",
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def jobs(tmp_path_factory):
    return make_jobs(tmp_path_factory.mktemp("jobs"), {"years": "2008-2010"})


def test_a_worker_fetches_a_regions_weather_once(client, jobs, monkeypatch):
    fetched, get = [], client.get_metadata
    monkeypatch.setattr(client, "get_metadata", lambda keys: fetched.append(keys) or get(keys))
    depot, weather = shared_inputs.SharedInputs(client, "test-"), jobs[0].world.truth
    for one in jobs:
        packed, shared = depot.pack(one)
        assert len(packed) < len(pickle.dumps(weather)) / 5
        assert shared_inputs.unpack(packed, client, "test-").world == one.world
        depot.release(shared)
    assert fetched == [["test--inputs", weather.digest]]
    assert not any(get(["test--inputs"]).values())


def test_only_a_window_of_the_longest_seasons_is_submitted(client, tmp_path):
    from agrischolar.flows.driver.fanout import Fanout

    config = write_experiment(tmp_path, {"years": "2008-2010"}, variants=["pop", "guideline"])
    prepared, submitted = prepare(load_experiment(config)), []

    def submit(function, label, assignment, **_):
        submitted.append(label)
        return client.submit(never.wait, pure=False)

    def stop(_):
        raise KeyboardInterrupt

    never = Event("never", client)
    watched = Mock(wraps=client, submit=submit, asynchronous=False)
    with (
        closing(Store(tmp_path / "store.db")) as store,
        closing(Progress(False, tmp_path)) as progress,
        patch("agrischolar.flows.driver.fanout.Queue", return_value=Mock(get=lambda batch: [])),
        patch("agrischolar.flows.driver.fanout.time", Mock(monotonic=time.monotonic, sleep=stop)),
    ):
        recorder = Recorder(prepared, store, State(tmp_path, tmp_path), progress)
        with pytest.raises(KeyboardInterrupt):
            Fanout(recorder, Workers(watched, 0, ""), lambda: False).run()
    never.set()
    assert submitted == ["plot 2008 guideline", "plot 2009 guideline"]
    kept = client.get_metadata([])
    assert [own for name, own in kept.items() if name.startswith("agrischolar")] == [{}, {}]


def test_a_worker_with_other_code_is_unfit():
    fit = Requirements.of([DssatEngine()], ["pop", "tests.plugins:Thirsty"])
    fit.check()
    for change, message in (
        ({"packages": (("agrischolar", "0.0.9"), *fit.packages[1:])}, "driver has 0.0.9"),
        ({"plugins": (("tests.plugins:Thirsty", ("edited",)),)}, "source of tests.plugins"),
    ):
        with pytest.raises(InputError, match=message):
            replace(fit, **change).check()


class Counting(DssatEngine):
    here = 0

    def __reduce__(self):
        return Counting, ()

    def simulate(self, jobs):
        Counting.here += len(jobs) * (threading.current_thread() is threading.main_thread())
        return super().simulate(jobs)


@pytest.mark.parametrize(("helper", "run_here"), [("idle", 3), ("busy", 5), ("gone", 5)])
def test_spreading_changes_no_result_and_never_waits_for_good(
    client, jobs, monkeypatch, helper, run_here
):
    world, engine = jobs[0].world, Counting()
    field = world.season.field
    plans = [Plan([Action(field.sowing_date, 25 * dose)]) for dose in range(5)]
    batch = [Job(field, world.season_weather, plan) for plan in plans]
    expected = [outcome.yield_kg_ha for outcome in engine.simulate(batch)]
    Counting.here = 0
    monkeypatch.setattr("agrischolar.tasks.cluster.spreading._PATIENCE_S", 60 * (helper == "idle"))
    helpers = ["a worker that left"] if helper == "gone" else list(client.nthreads())
    spread = SpreadEngine(engine, client, Requirements.of([engine]), IdleWorkers(lambda: helpers))

    free = Event(helper, client)
    occupied = client.submit(free.wait if helper == "busy" else int, pure=False)
    try:
        assert [outcome.yield_kg_ha for outcome in spread.simulate(batch)] == expected
    finally:
        free.set()
        occupied.result()
    assert (len(set(expected)), Counting.here) == (5, run_here)
