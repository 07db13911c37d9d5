"""A season as a Prefect task, for workers that can reach Prefect's server."""

from prefect import task
from prefect.cache_policies import NO_CACHE

from agrischolar.errors import SeasonError
from agrischolar.tasks.seasons import Assignment, run_assignment


@task(
    name="season", task_run_name="{assignment.label}", cache_policy=NO_CACHE, persist_result=False
)
def season_task(assignment: Assignment) -> None:
    if error := run_assignment(assignment):
        raise SeasonError(error)  # so that Prefect shows it as failed too
