"""A backtest from start to end: claim the folder, start the services, run, write the results."""

from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from datetime import UTC, datetime
from logging.handlers import MemoryHandler
from pathlib import Path

from agrischolar.backtesting.prepare import Prepared
from agrischolar.flows.driver.followers import trackers
from agrischolar.flows.driver.outputs import Outputs
from agrischolar.flows.driver.preseason import choose_mulch_and_tillage_for_all
from agrischolar.flows.driver.progress import Progress
from agrischolar.flows.driver.recorder import Recorder
from agrischolar.flows.services.session import inside_flow, prefect_session
from agrischolar.logs import log_to
from agrischolar.results.folder import STORE, claim
from agrischolar.results.result import BacktestResult, with_warnings
from agrischolar.results.salvage import sound_store
from agrischolar.results.state import live_state
from agrischolar.tasks.cluster.placement import Placement
from agrischolar.tracking.destination import Destination


def run_backtest(
    prepared: Prepared,
    folder: Path,
    workers: int | None,
    show_progress: bool,
    scheduler: str | None = None,
    state_dir: Path | None = None,
) -> BacktestResult:
    started = datetime.now(UTC)
    experiment = prepared.experiment
    placement = Placement.choose(workers, scheduler, experiment.cluster)
    where = Destination(
        name=experiment.name, tracking=experiment.tracking, trials=experiment.trials
    )
    where.check()
    with ExitStack() as stack:
        stack.enter_context(claim(folder))
        progress = stack.enter_context(closing(Progress(show_progress, folder)))
        stack.enter_context(log_to(progress.handler))
        # With no target it keeps every line, for Prefect to be given once its flow has started.
        early_log = MemoryHandler(capacity=0)
        stack.enter_context(log_to(early_log))
        state = stack.enter_context(live_state(folder, state_dir))
        store = stack.enter_context(sound_store(state.path / STORE))
        prepared, ground_calls = choose_mulch_and_tillage_for_all(prepared, store)
        recorder = Recorder(prepared, store, state, progress)

        session = None
        if recorder.to_do or inside_flow():  # first, since it boots in the background
            url, home = experiment.tracking.prefect_url, state.path / "prefect"
            session = stack.enter_context(prefect_session(url, home))
        tracking = stack.enter_context(
            trackers(state, store, where, recorder.outdated, ground_calls)
        )
        recorder.on_finished = tracking.add
        outputs = Outputs(recorder, tracking, started)
        try:
            if session:
                session.load()
                from agrischolar.flows.backtest import run_flow

                local_workers = min(placement.local_workers, recorder.useful_workers)
                placement = replace(placement, local_workers=local_workers)
                run_flow(recorder, session, placement, outputs.write, early_log.buffer)
            else:
                outputs.write(lambda label, step: step())
        except BaseException:
            with suppress(Exception):
                outputs.abandon()
            raise
    return with_warnings(outputs.result, (*outputs.result.warnings, *outputs.warnings))
