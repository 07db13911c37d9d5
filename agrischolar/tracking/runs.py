"""MLflow: one parent run for the backtest, and under it a run for each season."""

import hashlib
import json
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from agrischolar.backtesting.records import SeasonKey
from agrischolar.results.folder import (
    COMPARISON,
    POOLED,
    SCORE_FIT,
    SCORES_CSV,
    TOTALS_CSV,
)
from agrischolar.tracking.advisory_pages import PAGES, page_name
from agrischolar.tracking.mlflow_client import open_experiment
from agrischolar.tracking.mlflow_internals import ARTIFACTS, IDENTITY, table_tag
from agrischolar.tracking.mlflow_tables import FolderRunStore
from agrischolar.tracking.odds import backtest_odds
from agrischolar.tracking.run_store import DETAIL, PARENT, HeldRun, Run, RunStore
from agrischolar.tracking.season_runs import DESCRIPTION, ENDS, as_table
from agrischolar.tracking.summary import read_table, summary_markdown
from agrischolar.tracking.traces import TaggedCall, write_traces

if TYPE_CHECKING:
    from mlflow import MlflowClient

Seasons = Mapping[SeasonKey, tuple[str, str]]
"""Each one's fingerprint and status."""
_HOLDS = "agrischolar.holds"
_LONGEST_TAG, _DESCRIBED_ROWS = 5000, 16
_SUMMARY = ("manifest.json", COMPARISON, POOLED, TOTALS_CSV, SCORES_CSV, SCORE_FIT, "report.html")
_WHAT_COMPACT_RUNS_LACK = ("seasons.parquet", "advisories.parquet", "operations.parquet")


class RunWriter:
    def __init__(
        self,
        client: "MlflowClient",
        folder: Path,
        name: str,
        backtest: str,
        database: Path | None = None,
    ) -> None:
        """`backtest` tells this one from others on a server, and is empty in the folder's own.

        `database` is the client's file, if that is the folder's own.
        """
        self.client, self._folder = client, folder
        self.experiment_id = self._experiment(f"{name} backtest", shared=bool(backtest))
        self._store = (
            FolderRunStore(client, self.experiment_id, folder, database)
            if database
            else RunStore(client, self.experiment_id, folder)
        )
        self._labels = {"backtest": backtest} if backtest else {}
        identity = _hash(backtest) if backtest else "parent"
        parents = client.search_runs([self.experiment_id], f"tags.`{IDENTITY}` = '{identity}'")
        self.is_new = not parents
        self._held = parents[0].data.tags.get(_HOLDS) if parents else None
        parent = next(iter(parents), None) or client.create_run(
            self.experiment_id, run_name=backtest or name, tags=self._tags({IDENTITY: identity})
        )
        self._parent_id = str(parent.info.run_id)

    def held(self, seasons: Seasons, any_compact: bool) -> bool:
        """Whether it was left with just these, in enough detail, which saves reading every run."""
        return self._held in (_holding(seasons, False), _holding(seasons, any_compact))

    def note_holding(self, seasons: Seasons, any_compact: bool) -> None:
        self.client.set_tag(self._parent_id, _HOLDS, _holding(seasons, any_compact))

    def lacking(self, seasons: Seasons, compact: Collection[SeasonKey]) -> set[SeasonKey]:
        """The finished ones without exactly one run that is whole. A run is ended last."""
        lacking = set()
        for key, (fingerprint, status) in seasons.items():
            runs = self._runs.get(_hash(key), [])
            found = [(run.fingerprint, run.status) for run in runs]
            too_brief = key not in compact and any(run.detail == "compact" for run in runs)
            if status in ENDS and (too_brief or found != [(fingerprint, ENDS[status])]):
                lacking.add(key)
        return lacking

    def outdated(self, seasons: Seasons) -> set[SeasonKey]:
        """Those with a run of other inputs than theirs."""
        return {
            key
            for key, (fingerprint, _) in seasons.items()
            if any(run.fingerprint != fingerprint for run in self._runs.get(_hash(key), []))
        }

    @cached_property
    def _runs(self) -> dict[str, list[HeldRun]]:
        """Each season's. Read once, so no write has to search."""
        runs: dict[str, list[HeldRun]] = defaultdict(list)
        for run in () if self.is_new else self._store.children(self._parent_id):
            runs[run.identity].append(run)
        return runs

    def begin(self) -> None:
        self.client.update_run(self._parent_id, status="RUNNING")
        self.client.set_tag(self._parent_id, _HOLDS, "unknown")

    def delete(self, keys: Iterable[SeasonKey]) -> None:
        if run_ids := [run.run_id for key in keys for run in self._runs.pop(_hash(key), [])]:
            self._store.delete(run_ids)

    def write(self, seasons: Mapping[SeasonKey, Run]) -> None:
        """Replace their runs."""
        self.delete(seasons)
        children = [
            replace(
                run, tags=self._tags(run.tags | {IDENTITY: _hash(key), PARENT: self._parent_id})
            )
            for key, run in seasons.items()
        ]
        runs = dict(zip(self._store.begin(children), children, strict=True))
        for run_id, run in runs.items():
            if run.files:
                self._store.add_texts(run_id, run.files)
            write_traces(self.client, self.experiment_id, run_id, run.calls)
            identity, fingerprint = run.tags[IDENTITY], run.params["fingerprint"]
            held = HeldRun(identity, run_id, run.status, fingerprint, run.tags.get(DETAIL))
            self._runs[identity] = [held]
        self._store.end(runs)

    def page_names(self) -> set[str]:
        found = self.client.list_artifacts(self._parent_id, PAGES)
        return {file.path.removeprefix(f"{PAGES}/") for file in found}

    def page_link(self, key: SeasonKey) -> str:
        parent = f"#/experiments/{self.experiment_id}/runs/{self._parent_id}"
        return f"{parent}/artifacts/{PAGES}/{page_name(key)}"

    def write_pages(self, pages: Iterable[Mapping[str, str]]) -> None:
        for page in pages:
            self._store.add_texts(self._parent_id, page, PAGES)

    def write_shared_calls(self, calls: Sequence[TaggedCall]) -> None:
        write_traces(self.client, self.experiment_id, self._parent_id, calls)

    def write_summary(self, with_tables: bool) -> None:
        """Give the parent run the folder's comparison, manifest, report and figures."""
        client, folder, parent = self.client, self._folder, self._parent_id
        if not (folder / "manifest.json").exists():  # no run has ended here
            client.set_terminated(parent, "KILLED")
            return
        for name in (*_SUMMARY, *(_WHAT_COMPACT_RUNS_LACK if with_tables else ())):
            if (folder / name).exists():
                self._store.add_file(parent, folder / name)
        files = (*folder.glob("figures/**/*"), *folder.glob("report_files/*"))
        for file in filter(Path.is_file, files):
            self._store.add_file(parent, file, file.parent.relative_to(folder).as_posix())
        if (folder / POOLED).exists():
            table = as_table(read_table(folder / COMPARISON))
            self._store.add_texts(parent, {"comparison.json": table})
            text = f"{summary_markdown(folder, _DESCRIBED_ROWS)} The figures are under Artifacts."
            for name, value in (table_tag("comparison.json") | {DESCRIPTION: text}).items():
                client.set_tag(parent, name, value[:_LONGEST_TAG])
        counts = json.loads((folder / "manifest.json").read_text("utf-8"))["seasons"]
        figures = {f"seasons_{name}": count for name, count in counts.items()}
        self._log_figures(figures | backtest_odds(folder))
        status = "KILLED" if counts["unfinished"] else "FAILED" if counts["failed"] else "FINISHED"
        client.set_terminated(parent, status)

    def _log_figures(self, figures: Mapping[str, float]) -> None:
        from mlflow.entities import Metric

        now_ms = int(time.time() * 1000)
        metrics = [Metric(name, value, now_ms, 0) for name, value in figures.items()]
        self.client.log_batch(self._parent_id, metrics=metrics)

    def _experiment(self, name: str, shared: bool) -> str:
        if shared:
            return open_experiment(self.client, name)
        # One experiment a folder, whatever the file calls itself now.
        if own := self.client.search_experiments(filter_string=f"tags.`{IDENTITY}` = 'own'"):
            return str(own[0].experiment_id)
        artifacts = (self._folder / ARTIFACTS).resolve().as_uri()
        return open_experiment(self.client, name, artifacts, {IDENTITY: "own"})

    def _tags(self, own: dict[str, str]) -> dict[str, str]:
        return {name: value[:_LONGEST_TAG] for name, value in (own | self._labels).items()}


def _holding(seasons: Seasons, any_compact: bool) -> str:
    return _hash(sorted(seasons.items())) + (" compact" if any_compact else "")


def _hash(identity: object) -> str:
    """So that no user's text goes into MLflow's filter language."""
    return hashlib.sha256(json.dumps(identity).encode()).hexdigest()
