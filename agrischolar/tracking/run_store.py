"""Runs as plain values, and their way into an MLflow server through its public API."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from agrischolar.tracking.mlflow_internals import IDENTITY
from agrischolar.tracking.traces import TaggedCall, delete_traces

if TYPE_CHECKING:
    from mlflow import MlflowClient

PARENT, DETAIL = "mlflow.parentRunId", "detail"
_PAGE_RUNS = 500


@dataclass(frozen=True)
class Run:
    name: str
    status: str
    start_ms: int
    end_ms: int
    tags: dict[str, str]
    params: dict[str, str]
    metrics: list[tuple[str, float, int]]
    """Name, value and step."""
    files: dict[str, str] = field(default_factory=dict)
    calls: Sequence[TaggedCall] = ()


class HeldRun(NamedTuple):
    """What tells whether a season's run is whole and current."""

    identity: str
    run_id: str
    status: str
    fingerprint: str | None
    detail: str | None


class RunStore:
    def __init__(self, client: "MlflowClient", experiment_id: str, folder: Path) -> None:
        self._client, self._experiment_id, self._folder = client, experiment_id, folder

    def children(self, parent_id: str) -> Iterator[HeldRun]:
        wanted, token = f"tags.`{PARENT}` = '{parent_id}'", None
        while True:
            page = self._client.search_runs(
                [self._experiment_id], wanted, max_results=_PAGE_RUNS, page_token=token
            )
            for run in page:
                info, tags = run.info, run.data.tags
                identity, fingerprint = tags.get(IDENTITY, ""), run.data.params.get("fingerprint")
                yield HeldRun(identity, info.run_id, info.status, fingerprint, tags.get(DETAIL))
            if not (token := page.token):
                return

    def begin(self, runs: Sequence[Run]) -> list[str]:
        """Create them with their tags, parameters and metrics, and return their ids."""
        from mlflow.entities import Metric, Param

        run_ids = []
        for run in runs:
            created = self._client.create_run(self._experiment_id, run.start_ms, run.tags, run.name)
            metrics = [Metric(name, value, run.end_ms, step) for name, value, step in run.metrics]
            params = [Param(name, value) for name, value in run.params.items()]
            self._client.log_batch(created.info.run_id, metrics=metrics, params=params)
            run_ids.append(str(created.info.run_id))
        return run_ids

    def end(self, runs: Mapping[str, Run]) -> None:
        for run_id, run in runs.items():
            self._client.set_terminated(run_id, run.status, run.end_ms)

    def delete(self, run_ids: Sequence[str]) -> None:
        for run_id in run_ids:
            delete_traces(self._client, self._experiment_id, run_id)
            self._client.delete_run(run_id)

    def add_texts(self, run_id: str, files: Mapping[str, str], under: str | None = None) -> None:
        # Not MLflow's log_text, whose temporary folder a killed driver would leave behind.
        scratch = self._folder / ".artifacts.part"
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        try:
            for name, text in files.items():
                (scratch / name).write_text(text, "utf-8")
            self._client.log_artifacts(run_id, str(scratch), under)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)

    def add_file(self, run_id: str, file: Path, under: str | None = None) -> None:
        self._client.log_artifact(run_id, str(file), under)
