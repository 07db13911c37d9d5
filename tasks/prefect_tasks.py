"""The Prefect tasks. Each wraps work that can also run where Prefect is out of reach."""

import pickle
import threading
from collections.abc import Callable
from contextvars import Context, copy_context
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar
from uuid import UUID

from prefect import task
from prefect.context import SyncClientContext, with_context

from agrischolar.tasks.options import TASK_OPTIONS
from agrischolar.tasks.seasons import Assignment, run_assignment

T = TypeVar("T")
_unpacking = threading.Lock()


class TaskEnd(NamedTuple):
    task_run_id: UUID | None
    error: Exception | None


@task(name="season", **TASK_OPTIONS)
def season_task(label: str, assignment: Assignment) -> None:
    run_assignment(label, assignment, week_task)


@task(name="chunk", **TASK_OPTIONS)
def chunk_task(label: str, assignment: Assignment) -> None:
    run_assignment(label, assignment)


class ChunkRunner:
    """What a worker calls to run a chunk as a task of the flow run in which this was made.

    prefect-dask would carry the flow's context with each task, which takes the driver 50 ms to
    write and a worker several times that to read. Here each process does so once.
    """

    def __init__(self) -> None:
        self._packed_context = pickle.dumps(with_context(_with_a_client))

    def __call__(self, label: str, assignment: Assignment) -> TaskEnd:
        context = copy_context()  # Dask's own, by which a task finds its worker
        with _unpacking:
            for variable, value in _unpacked(self._packed_context).items():
                context.run(variable.set, value)
        state: Any = context.run(chunk_task, label, assignment, return_state=True)
        error = None if state.is_completed() else state.result(raise_on_failure=False)
        return TaskEnd(state.state_details.task_run_id, error)


def _with_a_client() -> Context:
    """Without one in its context, each task would load all certificates to make its own."""
    SyncClientContext().__enter__()  # for as long as the context is kept
    return copy_context()


@lru_cache(maxsize=4)  # backtests may share a cluster
def _unpacked(packed_context: bytes) -> Context:
    context: Context = Context().run(pickle.loads(packed_context))
    return context


@task(name="week", **TASK_OPTIONS)
def week_task(label: str, advise: Callable[[], T]) -> T:
    return advise()


@task(name="output", **TASK_OPTIONS)
def output_task(label: str, write: Callable[[], T]) -> T:
    return write()
