"""One Prefect server on loopback, with its state in the output folder.

Without it, each Dask worker would start a server of its own on the same SQLite file.
"""

import os
import socket
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from agrischolar import telemetry
from agrischolar.errors import InputError, SeasonError
from agrischolar.flows.services import server_process
from agrischolar.tasks.cluster.child import Child
from agrischolar.tracking.empty_databases import copy_empty, keep_empty, needs_no_migration
from agrischolar.tracking.environment import overridden

_START_TIMEOUT_S = 300
# A backtest schedules nothing, and these would poll the database throughout.
_IDLE_SERVICES = (
    "CANCELLATION_CLEANUP",
    "CLEANUP_RECONCILER",
    "EVENT_PERSISTER",
    "FOREMAN",
    "LATE_RUNS",
    "PAUSE_EXPIRATIONS",
    "REPOSSESSOR",
    "SCHEDULER",
    "TRIGGERS",
)


class PrefectServer:
    def __init__(self, home: Path, settings: Mapping[str, str] | None = None) -> None:
        telemetry.switch_off()
        home.mkdir(exist_ok=True)
        port = free_port()
        self.api_url = f"http://127.0.0.1:{port}/api"
        self.home = home.resolve()
        self._database = home / "prefect.db"
        self._is_new = not self._database.exists() and not copy_empty("prefect", self._database)
        migrate = not needs_no_migration("prefect", self._database)
        # The user's own Prefect settings belong to another server.
        self.env = {
            name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")
        }
        self.env |= telemetry.SWITCHES | {
            "PREFECT_HOME": str(self.home),
            "PREFECT_API_URL": self.api_url,
            "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "500",
            "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
            "PREFECT_SERVER_UI_ENABLED": "false",
            "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": str(migrate),
            # The flows use no blocks.
            "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
            "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false",
            **{f"PREFECT_SERVER_SERVICES_{name}_ENABLED": "false" for name in _IDLE_SERVICES},
            **(settings or {}),
        }
        log = home / "server.log"
        self.child = Child(server_process.__name__, [str(port)], self.env, log, self._database)

    def wait_until_ready(self) -> None:
        wait_until_ready(self.child, f"{self.api_url}/health", "The Prefect server")
        if self._is_new:  # and no flow has run on it, since each waits for this
            keep_empty("prefect", self._database)
            self._is_new = False


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def wait_until_ready(child: Child, url: str, name: str) -> None:
    deadline = time.monotonic() + _START_TIMEOUT_S
    with httpx.Client(trust_env=False) as client:
        while child.running and time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                if client.get(url).is_success:
                    return
            time.sleep(0.2)
    raise child.failed_write() or InputError(f"{name} didn't start. The cause is in {child.log}.")


@contextmanager
def prefect_server(home: Path) -> Iterator[PrefectServer]:
    """Starts at once and boots in the background."""
    # Clusters often set an HTTP proxy, which can't reach this machine's loopback.
    names = ("no_proxy", "NO_PROXY")
    unproxied = [os.environ[name] for name in names if os.environ.get(name)]
    with overridden(dict.fromkeys(names, ",".join([*unproxied, "127.0.0.1"]))):
        server = PrefectServer(home)
        try:
            yield server
        except Exception as error:
            # Its clients are told only that it failed.
            if not isinstance(error, InputError | SeasonError) and (
                cause := server.child.failed_write()
            ):
                raise cause from None
            raise
        finally:
            server.child.stop(patience_s=10)
