"""The real services, each a process of its own on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from agrischolar.flows.services.server import free_port
from tests.builders import ROOT

BIN = Path(sys.executable).parent
SECRETS = {
    "PGPASSWORD": "postgres-s3cret",
    "PREFECT_API_AUTH_STRING": "admin:prefect-s3cret",
    "MLFLOW_TRACKING_TOKEN": "mlflow-s3cret",
}


def wait_for(condition, what, timeout_s=300):
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return result


class Service:
    def __init__(self, folder, arguments, env=None, port=None, user=None):
        self.folder, self.port, self._arguments, self._user = folder, port, arguments, user
        (folder / "tmp").mkdir(parents=True, exist_ok=True)
        own = {"TMPDIR": str(folder / "tmp"), "PREFECT_HOME": str(folder / "prefect")}
        self._env = os.environ | own | {"PYTHONPATH": str(ROOT)} | (env or {})
        self.start()

    def start(self):
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(
                list(map(str, self._arguments)),
                cwd=self.folder,
                env=self._env,
                user=self._user,
                stdout=log,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def ready(self):
        def listening():
            assert self.process.poll() is None, self.log
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.port), 1):
                return True

        wait_for(listening, self._arguments[0])
        return self

    def stop(self, how=signal.SIGKILL):
        if self.process.poll() is None:
            self.process.send_signal(how)
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(20)
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


def prefect_server(folder):
    port = free_port()
    arguments = [BIN / "prefect", "server", "start", "--host", "127.0.0.1", "--port", port]
    env = {
        "PREFECT_SERVER_API_AUTH_STRING": SECRETS["PREFECT_API_AUTH_STRING"],
        "PREFECT_SERVER_UI_ENABLED": "false",
    }
    return Service(folder, arguments, env, port)


def prefect_worker(folder, url, pool):
    """It makes the pool, and runs each flow as a process of its own."""
    arguments = [BIN / "prefect", "worker", "start", "--pool", pool, "--type", "process"]
    arguments += ["--install-policy", "never"]
    return Service(folder, arguments, {"PREFECT_API_URL": url, "PREFECT_WORKER_QUERY_SECONDS": "1"})


def mlflow_server(folder):
    port = free_port()
    arguments = [BIN / "mlflow", "server", "--host", "127.0.0.1", "--port", port, "--workers", 1]
    arguments += ["--backend-store-uri", "sqlite:///mlflow.db"]
    return Service(folder, arguments, {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}, port)


def dask_scheduler(folder, env=None, protocol="tcp"):
    port = free_port()
    arguments = [BIN / "dask", "scheduler", "--host", "127.0.0.1", "--port", port]
    arguments += ["--protocol", protocol, "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    scheduler = Service(folder, arguments, env, port)
    scheduler.address = f"{protocol}://127.0.0.1:{port}"
    return scheduler


def dask_worker(folder, scheduler, env=None):
    arguments = [BIN / "dask", "worker", scheduler.address, "--host", "127.0.0.1", "--nthreads", 1]
    arguments += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    return Service(folder, arguments, env)


def joined(worker):
    wait_for(lambda: "Registered to" in worker.log, "a worker")
    return worker


@contextmanager
def postgres():
    """Yields its URL. Its password is in SECRETS."""
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    if not found[-1]:
        pytest.fail("PostgreSQL isn't installed: apt-get install postgresql")
    initdb, port = Path(found[-1]), free_port()
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    # Not under pytest's folder, which that user couldn't enter.
    with tempfile.TemporaryDirectory(prefix="postgres-") as name:
        folder = Path(name)
        (folder / "password").write_text(SECRETS["PGPASSWORD"])
        if user:
            shutil.chown(folder, user)
        options = ["-U", "optuna", "-A", "scram-sha-256", "--pwfile", "password", "-E", "UTF8"]
        subprocess.run(
            [initdb, "-D", "data", "--no-sync", *options],
            cwd=folder,
            user=user,
            check=True,
            capture_output=True,
        )
        arguments = [initdb.with_name("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", port]
        server = Service(folder, [*arguments, "-k", "", "-F"], port=port, user=user)
        try:
            wait_for(lambda: "ready to accept" in server.log, "PostgreSQL")
            yield f"postgresql://optuna@127.0.0.1:{port}/postgres"
        finally:
            server.stop(signal.SIGINT)
