"""Which failures a season is tried again for."""

from contextlib import closing
from dataclasses import replace

import pytest
from distributed import Client, LocalCluster

from agrischolar import Failure
from agrischolar.backtesting.prepare import prepare
from agrischolar.config.experiment import load_experiment
from agrischolar.engines.dssat.engine import DssatEngine
from agrischolar.flows.driver.fanout import Fanout
from agrischolar.flows.driver.progress import Progress
from agrischolar.flows.driver.recorder import Recorder
from agrischolar.results.state import State
from agrischolar.results.store import Store
from agrischolar.tasks.cluster.workers import Workers
from agrischolar.tasks.messages import Outbox
from tests.builders import short, write_experiment

FAULTS = {
    "refusal": Failure("bad soil"),
    "bug": ZeroDivisionError("oops"),
    "timeout": Failure("no result in time", passing=True),
    "disk": OSError("stale handle"),
}


class Faulty(DssatEngine):
    launches = 0

    def __init__(self, fault):
        super().__init__()
        self.fault = fault

    def __reduce__(self):
        return Faulty, (self.fault,)

    def simulate(self, jobs):
        Faulty.launches += 1
        if isinstance(FAULTS[self.fault], Exception):
            raise FAULTS[self.fault]
        return [FAULTS[self.fault]] * len(jobs)


@pytest.mark.parametrize(
    ("fault", "attempts", "error"),
    [
        ("refusal", 1, "bad soil"),
        ("bug", 1, "ZeroDivisionError: oops"),
        ("timeout", 3, "no result in time"),
        ("disk", 3, "OSError: stale handle"),
    ],
)
def test_only_what_may_pass_is_tried_again(tmp_path, monkeypatch, fault, attempts, error):
    flush = Outbox.flush

    def flush_twice(outbox):  # as when a batch arrives and the scheduler's reply is lost
        outbox._batch *= 2
        flush(outbox)

    monkeypatch.setattr(Outbox, "flush", flush_twice)
    monkeypatch.setattr("tempfile.tempdir", None)  # which the worker sets, here in this process
    monkeypatch.setattr(Faulty, "launches", 0)
    prepared = prepare(load_experiment(write_experiment(tmp_path, short(2), variants=["pop"])))
    (job,) = prepared.jobs
    prepared = replace(prepared, regions={"plot": (replace(job, engine=Faulty(fault)),)})
    loopback = {"dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(
            n_workers=1,
            threads_per_worker=1,
            processes=False,
            host="127.0.0.1",
            protocol="tcp://",
            **loopback,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
        closing(Store(tmp_path / "store.db")) as store,
        closing(Progress(False, tmp_path)) as progress,
    ):
        recorder = Recorder(prepared, store, State(tmp_path, tmp_path), progress)
        Fanout(recorder, Workers(client, 0, ""), lambda: False).run()
        assert (Faulty.launches, store.season(job.key).columns["error"]) == (attempts, error)
