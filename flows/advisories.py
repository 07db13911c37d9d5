"""The Prefect flow that issues a day's advisories for many fields."""

import datetime
import logging
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any
from uuid import UUID

from prefect import flow
from prefect.artifacts import create_markdown_artifact
from prefect.runtime import deployment, flow_run

from agrischolar.errors import SeasonError
from agrischolar.flows.services.flow_run import mark_crashed, run_log, wait_until_recorded
from agrischolar.flows.services.session import flow_session
from agrischolar.logs import log_to

_log = logging.getLogger(__name__)
_ARTIFACT_ROWS = 200
_LAST_TASK_RUNS = 200  # once these are recorded, the earlier ones are too


def _run_name() -> str:
    given = flow_run.parameters
    return f"{Path(given['fields']).stem} {given.get('date') or datetime.date.today()}"


class FieldsFailed(SeasonError):
    """Fails the flow run, and keeps the day's rows for its caller."""

    rows: list[dict[str, Any]]


@flow(name="advisories", flow_run_name=_run_name, persist_result=False)
def advisories_flow(
    fields: str,
    out: str,
    defaults: str | None = None,
    date: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    mlflow_url: str | None = None,
    layout: dict[str, Any] | None = None,
) -> list[dict[str, Any]]:
    """Issue an advisory for every field. One that fails stops no other, but fails the run.

    Args:
        fields: A folder of field files, or a table of fields. It is read afresh for each run.
        out: The folder for each day's table and pages.
        defaults: A field file with the keys that a table's rows share.
        date: By default, the day of the run.
        workers: Workers on the machine that runs the flow.
        scheduler: A Dask cluster to run on instead, as tcp://host:8786.
        mlflow_url: An MLflow server, in place of mlflow.db in the folder.
        layout: How to read a table of fields, as {"sheet": "North"}.
    """
    from agrischolar.config.dates import day_option
    from agrischolar.config.layout import parse_layout
    from agrischolar.live.advisory_folder import advisory_folder
    from agrischolar.live.field_list import list_fields
    from agrischolar.reading.headings import is_note
    from agrischolar.report.fields import write_field_map
    from agrischolar.tasks.advising import advise_in_threads, advise_on_workers, need_workers
    from agrischolar.tasks.cluster.placement import Placement
    from agrischolar.tracking.advice_runs import log_advisories
    from agrischolar.tracking.summary import plain

    today, folder = day_option("date", date) or datetime.date.today(), Path(out)
    listed = list_fields(Path(fields), Path(defaults) if defaults else None, parse_layout(layout))
    placement = Placement.choose(workers, scheduler or None, None)
    placement = Placement(min(placement.local_workers, len(listed)), placement.scheduler)
    with run_log(), advisory_folder(folder, today) as issued, ExitStack() as stack:
        if deployment.id and not flow_run.parent_flow_run_id:  # no command shows its log
            stack.enter_context(log_to(logging.StreamHandler(sys.stdout)))
        if own := [label for label in listed[0].own if not is_note(label)]:
            _log.warning("These columns are no settings, and are only copied: %r", own)
        session, task_runs = flow_session(), list[UUID]()
        with ExitStack() as cluster:
            if placement.scheduler or need_workers(listed):
                pool = cluster.enter_context(placement.workers(session.worker_env, folder / "dask"))
                pool.wait_until_ready()
                results = advise_on_workers(listed, today, pool, partial(session.reached_by, pool))
            else:
                results = advise_in_threads(listed, today, placement.local_workers)
            for field, result, task_run in results:
                if task_run and task_run not in task_runs[-1:]:
                    task_runs.append(task_run)
                row = issued.add(field, result)
                _log.info("%r: %s", field.name, row.get("sms") or f"FAILED. {row['error']}")
            issued.write_table()
            write_field_map(issued.map, today, issued.briefs)
            _log.info("Wrote %s and %s", issued.table, issued.map)
            wait_until_recorded(task_runs[-_LAST_TASK_RUNS:])
        try:
            log_advisories(issued.rows, str(today), folder, mlflow_url or None)
        except Exception as error:  # the advisories are issued, and matter more
            _log.warning(
                "Warning: MLflow couldn't be written (%s). Run again later.", type(error).__name__
            )
    lines = (
        f"- {plain(row['name'])}: {plain(row.get('sms') or row['error'])}"
        for row in issued.rows[:_ARTIFACT_ROWS]
    )
    create_markdown_artifact("\n".join(lines), key="advisories", description=f"For {today}")
    mark_crashed()
    if failed := sum(row["status"] != "ok" for row in issued.rows):
        failure = FieldsFailed(
            f"{failed} of {len(listed)} fields got no advisory; see {issued.table}."
        )
        failure.rows = issued.rows
        raise failure
    return issued.rows
