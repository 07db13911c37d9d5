"""A progress bar with the time left (in a log file, a line now and then), and status.json."""

import logging
import threading
import time
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Literal

from rich.console import Console
from rich.progress import BarColumn, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bar

from agrischolar.backtesting.records import SeasonKey
from agrischolar.results.packing import PackedSeason
from agrischolar.results.status import Status, write_status

_log = logging.getLogger(__name__)
_STATUS_EVERY_S = 2.0
_FAILURES_KEPT = 10
_LINE_EVERY_S = 30.0
MANY_SEASONS = 100
"""Of more than these, nobody follows each one: they go in chunks, and few are logged."""


class _ConsoleHandler(logging.Handler):
    """Prints above the bar."""

    def __init__(self, console: Console) -> None:
        super().__init__()
        self._console = console

    def emit(self, record: logging.LogRecord) -> None:
        if not (self._console.is_terminal and hasattr(record, "in_bar")):
            self._console.print(self.format(record), soft_wrap=True)


class Progress:
    """Counts expected simulations, since seasons and weeks differ a hundredfold in cost."""

    def __init__(self, visible: bool, folder: Path) -> None:
        console = Console(
            stderr=True, quiet=not visible, markup=False, highlight=False, emoji=False
        )
        self.handler = _ConsoleHandler(console)
        self._bar = Bar(
            TextColumn("{task.description}"),
            BarColumn(),
            TaskProgressColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.fields[left]}"),
            console=console,
            refresh_per_second=2,
            disable=not (visible and console.is_terminal),
        )
        self._task = self._bar.add_task("Starting Prefect and Dask", total=None, left="")
        self._left: dict[SeasonKey, int] = {}
        self._seasons = self._total = self._done = 0
        self._first: tuple[float, int] | None = None
        self._folder, self._step = folder, "week"
        self._ok = self._failed = self.workers = 0
        self._weeks: dict[SeasonKey, int] = {}
        self._running: set[SeasonKey] = set()
        self._failures: dict[str, str] = {}
        self._line_at_s = 0.0
        self.untracked: list[str] = []
        self._closed = threading.Event()
        self._status_writer = threading.Thread(target=self._keep_status, daemon=True)

    def begin(self, work: dict[SeasonKey, int], already_done: int, step: str) -> None:
        self._left, self._seasons, self._total = dict(work), len(work), sum(work.values())
        self._ok, self._step = already_done, step
        self._status_writer.start()
        if work:
            self._bar.start()

    def started(self, key: SeasonKey) -> None:
        self._running.add(key)

    def interrupted(self, key: SeasonKey) -> None:
        self._running.discard(key)

    def advance(self, key: SeasonKey, week: int, work_left: int) -> None:
        self._weeks[key] = week
        self._done += self._left[key] - work_left
        self._left[key] = work_left
        # Timed from the first report, so that start-up doesn't count as slow work.
        self._first = self._first or (time.monotonic(), self._done)
        self._show()

    def finish(self, key: SeasonKey, record: PackedSeason) -> None:
        self.advance(key, 0, 0)
        self._running.discard(key)
        del self._left[key], self._weeks[key]
        self._show()
        if record.status == "failed":
            self._failed += 1
            if len(self._failures) < _FAILURES_KEPT:
                self._failures[key.label] = record.error
            _log.error("%s failed: %s", key.label, record.error)
        else:
            self._ok += 1
            if time.monotonic() >= self._line_at_s or not self._left:
                left = self._time_left(", ")
                _log.info("%s: %s done%s", self._count(), key.label, left, extra={"in_bar": True})
                self._line_at_s = time.monotonic() + _LINE_EVERY_S * (self._seasons > MANY_SEASONS)

    def stop_bar(self) -> None:
        if self._bar.live.is_started:
            self._bar.stop()

    def close(self) -> None:
        self.stop_bar()
        self._closed.set()
        if self._status_writer.is_alive():
            self._status_writer.join()
            self._running, self._first, self.workers = set(), None, 0
            self._write_status("stopped" if self._left else "finished")

    def _keep_status(self) -> None:
        self._write_status("running")
        while not self._closed.wait(_STATUS_EVERY_S):
            self._write_status("running")

    def _write_status(self, state: Literal["running", "finished", "stopped"]) -> None:
        running = {key.label: self._weeks.get(key, 0) for key in sorted(self._running.copy())}
        waiting = max(len(self._left) - len(running), 0)
        status = Status(
            state=state,
            done=self._ok,
            failed=self._failed,
            waiting=waiting,
            running=running,
            failures=self._failures.copy(),
            workers=self.workers,
            seconds_left=self._seconds_left(),
            untracked=self.untracked,
            step=self._step,
        )
        with suppress(OSError):  # a full disk is reported by the store
            write_status(self._folder, status)

    def _show(self) -> None:
        self._bar.update(
            self._task,
            description=self._count(),
            total=self._total,
            completed=self._done,
            left=self._time_left(""),
        )

    def _count(self) -> str:
        return f"{self._seasons - len(self._left)}/{self._seasons} seasons"

    def _seconds_left(self) -> int | None:
        if self._first is None or self._done <= self._first[1] or not self._left:
            return None
        seconds_each = (time.monotonic() - self._first[0]) / (self._done - self._first[1])
        return round(seconds_each * (self._total - self._done))

    def _time_left(self, prefix: str) -> str:
        seconds = self._seconds_left()
        return "" if seconds is None else f"{prefix}about {timedelta(seconds=seconds)} left"
