"""Keeping the current flow run's page in Prefect complete: its log and its task runs."""

import logging
import time
from collections.abc import Collection, Iterable
from contextlib import AbstractContextManager, suppress
from contextvars import copy_context
from uuid import UUID

from prefect import get_client
from prefect.logging.handlers import APILogHandler
from prefect.runtime import flow_run
from prefect.states import Crashed

from agrischolar.logs import log_to

_CATCH_UP_S = 15.0
_LOST = "Its worker was lost before it reported an end."


class _RunLog(APILogHandler):
    def __init__(self) -> None:
        super().__init__()
        # The trackers' threads log too, and know neither the flow run nor its server.
        self._context = copy_context()

    def emit(self, record: logging.LogRecord) -> None:
        self._context.copy().run(super().emit, record)


def run_log(earlier: Iterable[logging.LogRecord] = ()) -> AbstractContextManager[None]:
    """Send the package's log to the flow run's, beginning with what was logged `earlier`."""
    handler = _RunLog()
    for record in earlier:
        handler.handle(record)
    return log_to(handler)


def wait_until_recorded(task_runs: Collection[UUID | None]) -> bool:
    """A task's end reaches the server late, and is lost if either process is stopped first."""
    deadline_s = time.monotonic() + _CATCH_UP_S
    ended = {
        "id": {"any_": [str(task_run) for task_run in task_runs]},
        "state": {"type": {"any_": ["COMPLETED", "FAILED", "CRASHED"]}},
    }
    with suppress(Exception), get_client(sync_client=True) as client:
        while time.monotonic() < deadline_s:
            reply = client.request("POST", "/task_runs/count", json={"task_runs": ended})
            if reply.json() >= len(task_runs):
                return True
            time.sleep(0.25)
    return False


def mark_crashed() -> None:
    """End the task runs of workers that died, which Prefect would show as running for good."""
    unfinished = {
        "flow_runs": {"id": {"any_": [flow_run.id]}},
        "task_runs": {"state": {"type": {"any_": ["PENDING", "RUNNING"]}}},
    }
    with get_client(sync_client=True) as client:
        for run in client.request("POST", "/task_runs/filter", json=unfinished).json():
            client.set_task_run_state(UUID(run["id"]), Crashed(message=_LOST), force=True)
