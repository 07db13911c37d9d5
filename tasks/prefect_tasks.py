"""The Prefect tasks. Each wraps work that can also run where Prefect is out of reach."""

from collections.abc import Callable
from typing import Any, TypeVar

from prefect import task
from prefect.cache_policies import NO_CACHE

from agrischolar.tasks.seasons import Assignment, run_assignment

T = TypeVar("T")
# The store keeps the results, and decides what is run again.
_OPTIONS: dict[str, Any] = {
    "task_run_name": "{label}",
    "cache_policy": NO_CACHE,
    "persist_result": False,
}


@task(name="season", **_OPTIONS)
def season_task(label: str, assignment: Assignment) -> None:
    run_assignment(label, assignment, week_task)


@task(name="chunk", **_OPTIONS)
def chunk_task(label: str, assignment: Assignment) -> None:
    run_assignment(label, assignment)


@task(name="week", **_OPTIONS)
def week_task(label: str, advise: Callable[[], T]) -> T:
    return advise()


@task(name="output", **_OPTIONS)
def output_task(label: str, write: Callable[[], T]) -> T:
    return write()
