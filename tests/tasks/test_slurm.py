"""Backtests whose workers, and driver, are jobs of a real SLURM."""

import os

import psutil
import pytest

from tests.builders import ROOT
from tests.flows.rig import Driver, status_of
from tests.flows.servers import BIN, wait_for
from tests.tasks.slurm import running_slurm

pytestmark = pytest.mark.cluster
CLUSTER = {"kind": "slurm", "max_jobs": 1, "interface": "lo", "walltime": "00:20:00"}


@pytest.fixture
def slurm():
    with running_slurm() as running:
        yield running


def test_mistakes_in_the_settings_are_told_after_one_job(slurm, rig, tmp_path):
    for mistake, told in (
        ({"queue": "nowhere"}, "refused the job: sbatch: error: invalid partition"),
        ({"prologue": ["exit 3"]}, "Job 1 ended as FAILED before it did any work"),
    ):
        config = rig.config(tmp_path, cluster=CLUSTER | {"max_jobs": 4} | mistake)
        arguments = ("backtest", config, "--out", tmp_path / "out")
        with Driver(tmp_path, *arguments, env=slurm.env) as driver:
            assert told in driver.end(2)
    assert slurm.states() == {"1": "FAILED"}


def test_jobs_that_are_cancelled_at_work_or_before_they_join_are_replaced(slurm, rig, tmp_path):
    out, late = tmp_path / "out", tmp_path / "late"
    prologue = [f"export TMPDIR={tmp_path}", f"while [ -e {late} ]; do sleep 0.2; done"]
    config = rig.config(tmp_path, cluster=CLUSTER | {"prologue": prologue})
    rig.hold("2008-1")
    with Driver(tmp_path, "backtest", config, "--out", out, env=slurm.env) as driver:
        first = psutil.Process(rig.reached("2008-1", driver))
        assert any(word.startswith("tls://127.0.0.1") for word in first.cmdline())
        late.touch()
        slurm("scancel", first.environ()["SLURM_JOB_ID"])
        driver.wait_for(lambda: slurm.states().get("2") == "RUNNING", "a second job")
        slurm("scancel", 2)
        driver.wait_for(lambda: slurm.states()["2"] == "CANCELLED", "its end")
        late.unlink()
        rig.release("2008-1")
        driver.end()
    rig.assert_undisturbed(out)
    slurm.wait_until_empty()
    assert sorted(slurm.states()) == ["1", "2", "3"]
    assert len({pid for _, pid in rig.decided()}) == 2
    assert not list((out / "dask").glob("*.pem"))


def test_the_driver_as_a_job_is_stopped_and_resumes(slurm, rig, tmp_path):
    out, log, local = tmp_path / "out", tmp_path / "driver.log", tmp_path / "local"
    local.mkdir()
    config = rig.config(tmp_path, cluster=CLUSTER | {"min_jobs": 2, "max_jobs": 2})
    env = {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "PYTHONPATH": str(ROOT)}
    env |= {"TMPDIR": str(local), "PREFECT_HOME": str(tmp_path / "prefect-home")}
    script = ROOT / "infra" / "slurm-driver.sbatch"

    def submit():
        return slurm("sbatch", "--parsable", "-o", log, script, config, out, env=env, cwd=tmp_path)

    def running(job):
        return slurm.states()[job] in ("PENDING", "RUNNING", "COMPLETING")

    def held():
        assert running(job), log.read_text()
        return "2008-1" in dict(rig.decided()) and len(slurm.states()) == 3

    rig.hold("2008-1")
    job = submit()
    wait_for(held, "week 2008-1, and two workers' jobs")
    slurm("scancel", "--batch", "--signal=TERM", job)  # as five minutes before its time is up
    slurm.wait_until_empty()
    assert status_of(out)["state"] == "stopped", log.read_text()
    assert "Traceback" not in log.read_text()
    assert (out / "store.db").exists()

    rig.release("2008-1")
    job = submit()
    wait_for(lambda: not running(job), "the driver's end")
    assert slurm.states()[job] == "COMPLETED", log.read_text()
    slurm.wait_until_empty()
    rig.assert_undisturbed(out)
