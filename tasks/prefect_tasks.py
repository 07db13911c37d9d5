"""The Prefect tasks. Each wraps work that can also run where Prefect is out of reach."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar
from uuid import UUID

from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.context import with_context

from agrischolar.tasks.seasons import Assignment, run_assignment

T = TypeVar("T")
# The store keeps the results, and decides what is run again.
_OPTIONS: dict[str, Any] = {
    "task_run_name": "{label}",
    "cache_policy": NO_CACHE,
    "persist_result": False,
}


class TaskEnd(NamedTuple):
    task_run_id: UUID | None
    error: Exception | None


@task(name="season", **_OPTIONS)
def season_task(label: str, assignment: Assignment) -> None:
    run_assignment(label, assignment, week_task)


@task(name="chunk", **_OPTIONS)
def chunk_task(label: str, assignment: Assignment) -> None:
    run_assignment(label, assignment)


def chunk_runner() -> Callable[[str, Assignment], TaskEnd]:
    """What a worker calls to run a chunk as a task of the current flow run.

    prefect-dask would serialise the flow's context for each task, which takes the driver 50 ms.
    """
    runner: Callable[[str, Assignment], TaskEnd] = with_context(_run_chunk)
    return runner


def _run_chunk(label: str, assignment: Assignment) -> TaskEnd:
    state = chunk_task(label, assignment, return_state=True)
    error: Any = None if state.is_completed() else state.result(raise_on_failure=False)
    return TaskEnd(state.state_details.task_run_id, error)


@task(name="week", **_OPTIONS)
def week_task(label: str, advise: Callable[[], T]) -> T:
    return advise()


@task(name="output", **_OPTIONS)
def output_task(label: str, write: Callable[[], T]) -> T:
    return write()
