"""What a backtest writes after its last season."""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import Any

from agrischolar.backtesting.trial_seasons import late_seasons
from agrischolar.errors import InputError
from agrischolar.flows.driver.recorder import Recorder
from agrischolar.flows.driver.results import write_results
from agrischolar.report import write_report
from agrischolar.report.files import replace_report
from agrischolar.results.folder import STORE
from agrischolar.results.manifest import provenance, write_manifest
from agrischolar.results.markets import markets
from agrischolar.results.regions import write_regions
from agrischolar.results.result import BacktestResult, with_warnings
from agrischolar.tracking.summary import plain, summary_markdown
from agrischolar.tracking.trackers import Trackers, sync_advice

_ARTIFACT_ROWS = 200


class Outputs:
    """What is written after the last season."""

    result: BacktestResult
    """Set once the tables are written."""

    def __init__(self, recorder: Recorder, tracking: Trackers, started: datetime) -> None:
        self._recorder, self._tracking, self._started = recorder, tracking, started
        self._folder = recorder.state.folder
        self._report_is_current = False
        self.warnings: list[str] = []

    def write(self, run_step: Callable[[str, Callable[[], Any]], Any]) -> str:
        """Returns a summary in Markdown."""
        run_step("tables", self._write_tables)
        self._recorder.state.publish(STORE)
        try:
            run_step("report", partial(write_report, self._folder))
        except Exception as error:  # the results are saved, and matter more
            self._remove_report()
            self.warnings.append(
                f"report.html couldn't be written ({type(error).__name__}: {error}). The results "
                "are whole; `agrischolar report` tries again."
            )
        self._report_is_current = True
        if problems := run_step("tracking", self._tracking.conclude):
            self._recorder.progress.untracked = list(problems)
            self.warnings.append(sync_advice(problems, self._folder))
        title = plain(self._recorder.prepared.experiment.name)
        seasons = self.result.seasons
        failed = int((seasons["status"] != "ok").sum())
        counts = f"{len(seasons):,} seasons, of which {failed:,} failed."
        # Prefect would print a wide table over its side panel.
        summary = summary_markdown(self._folder, _ARTIFACT_ROWS, as_list=True)
        return f"# {title}\n\n{counts}\n\n{summary}"

    def abandon(self) -> None:
        """So that the tables and the report never show seasons that the store has dropped."""
        if not self._report_is_current:
            self._remove_report()
        if not hasattr(self, "result"):
            self._write_tables()
        self._tracking.abandon()

    def _write_tables(self) -> None:
        recorder, folder = self._recorder, self._folder
        recorder.progress.stop_bar()
        timings = {
            "started": self._started.isoformat(timespec="seconds"),
            "wall_s": round((datetime.now(UTC) - self._started).total_seconds(), 1),
            "workers": recorder.most_workers,
            "seasons_run": len(recorder.to_do),
        }
        prepared = recorder.prepared
        result = write_results(recorder.store, prepared.fingerprints, prepared.experiment, folder)
        seasons = result.seasons
        runs, mixed = provenance(folder, prepared.engine_version, timings)
        warnings = (
            *prepared.warnings,
            *mixed,
            *late_seasons(prepared.each_job(), seasons),
            *result.warnings,
        )
        ok = int((seasons["status"] == "ok").sum())
        unfinished = len(prepared.fingerprints) - len(seasons)
        manifest = {
            "configuration": prepared.experiment.model_dump(mode="json"),
            "inputs": prepared.inputs,
            "markets": markets(prepared.each_job()),
            "warnings": warnings,
            "seasons": {"ok": ok, "failed": len(seasons) - ok, "unfinished": unfinished},
        }
        write_regions(folder, prepared.experiment)
        write_manifest(folder, manifest | runs)
        self.result = with_warnings(result, warnings)

    def _remove_report(self) -> None:
        with suppress(InputError):
            replace_report(self._folder, {}, stamp="")
