"""Clusters that the backtest joins over TLS, or starts through a stand-in for SLURM."""

import os
import signal
import sys
from contextlib import ExitStack

import psutil
import pytest
from distributed.security import Security

from agrischolar.flows.services.server import free_port
from tests.flows import servers
from tests.flows.rig import Driver, status_of
from tests.flows.servers import joined, wait_for

pytestmark = pytest.mark.cluster
STALE = (
    "import agrischolar.engines.dssat.engine as e; e.DssatEngine.version = lambda _: 'DSSAT 4.7'"
)
SBATCH = """#!{python}
import pathlib, subprocess, sys
folder, script = pathlib.Path(__file__).parent, pathlib.Path(sys.argv[1]).read_text()
if "-p nowhere" in script:
    sys.exit("sbatch: error: invalid partition specified: nowhere")
with open(folder / "log", "a") as log:
    job = subprocess.Popen(["bash", "-c", script], stdout=log, stderr=log, start_new_session=True)
(folder / f"job-{{job.pid}}").write_text(script)
print("Submitted batch job", job.pid)
"""
SCANCEL = (
    '#!/bin/bash\n[ -f "$(dirname "$0")/job-$1" ] && kill -TERM -- "-$1" 2>/dev/null\nexit 0\n'
)


def test_tls_and_workers_with_another_simulator(rig, tmp_path):
    keys, prefix = Security.temporary(), "DASK_DISTRIBUTED__COMM__TLS__"
    (tmp_path / "cert.pem").write_text(keys.tls_ca_file)
    (tmp_path / "key.pem").write_text(keys.tls_client_key)
    tls = {f"{prefix}CA_FILE": str(tmp_path / "cert.pem")}
    for role in ("SCHEDULER", "WORKER", "CLIENT"):
        tls |= {f"{prefix}{role}__{n.upper()}": str(tmp_path / f"{n}.pem") for n in ("cert", "key")}
    stale = tls | {"DASK_DISTRIBUTED__WORKER__PRELOAD": repr([STALE])}
    # Prefect is down too, and the embedded server stands in.
    config = rig.config(tmp_path, tracking={"prefect_url": f"http://127.0.0.1:{free_port()}"})
    out = tmp_path / "out"
    with ExitStack() as running:
        start = running.enter_context
        scheduler = start(servers.dask_scheduler(tmp_path / "scheduler", tls, "tls"))
        arguments = ("backtest", config, "--out", out, "--scheduler", scheduler.address)
        with joined(servers.dask_worker(tmp_path / "early", scheduler, stale)) as early:
            said = start(Driver(tmp_path, *arguments, env=tls)).end(2)
            assert "it has DSSAT 4.7, and the driver has DSSAT CSM 4.8" in said
            assert not rig.decided()
            early.stop(signal.SIGTERM)

        start(joined(servers.dask_worker(tmp_path / "fit", scheduler, tls)))
        rig.hold("2008-1")
        driver = start(Driver(tmp_path, *arguments, env=tls))
        rig.reached("2008-1", driver)
        start(servers.dask_worker(tmp_path / "late", scheduler, stale))
        driver.wait_for(lambda: "it is left out" in driver.said, "the late worker's check")
        rig.release("2008-1")
        assert "The embedded one stands in" in driver.end()
    rig.assert_undisturbed(out)
    assert len({pid for _, pid in rig.decided()}) == 1


def test_a_batch_queue_grows_with_the_work_and_replaces_a_job_that_ends(rig, tmp_path):
    """SLURM's commands are stand-ins that run the real job script on this machine."""
    queue, out = tmp_path / "queue", tmp_path / "out"
    queue.mkdir()
    scripts = {"sbatch": SBATCH.format(python=sys.executable), "scancel": SCANCEL}
    for name, script in (scripts | {"squeue": "#!/bin/bash\n"}).items():
        (queue / name).write_text(script)
        (queue / name).chmod(0o755)
    env = {
        "PATH": f"{queue}{os.pathsep}{os.environ['PATH']}",
        "DASK_DISTRIBUTED__DEPLOY__LOST_WORKER_TIMEOUT": "1s",
    }
    cluster = {"kind": "slurm", "max_jobs": 2, "interface": "lo", "directives": ["--qos=long"]}
    cluster["prologue"] = [f"export KEY=s3cret TMPDIR={queue}"]

    def backtest(**changes):
        config = rig.config(tmp_path, cluster=cluster | changes)
        return Driver(tmp_path, "backtest", config, "--out", out, env=env)

    with backtest(queue="nowhere") as driver:
        assert "refused the job: sbatch: error: invalid partition" in driver.end(2)

    for week in ("2008-1", "2009-1"):
        rig.hold(week)
    with backtest() as driver:
        first, second = (rig.reached(week, driver) for week in ("2008-1", "2009-1"))
        assert first != second
        os.kill(first, signal.SIGKILL)
        rig.release("2008-1")
        rig.reached("2008-3", driver)  # on a new job, since the other is still held
        rig.release("2009-1")
        driver.end()
    rig.assert_undisturbed(out)
    jobs = list(queue.glob("job-*"))
    assert len(jobs) == 3
    assert all(part in jobs[0].read_text() for part in ("#SBATCH --qos=long", "tls://127.0.0.1"))
    wait_for(lambda: not any(_running(int(job.name[4:])) for job in jobs), "the jobs to end", 30)
    assert "s3cret" not in (out / "manifest.json").read_text()
    assert not list((out / "dask").glob("*.pem"))
    assert status_of(out)["state"] == "finished"


def _running(pid):
    return psutil.pid_exists(pid) and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
