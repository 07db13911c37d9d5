"""A tracker's own process: `python -m … ORDERS REPORTS`.

The driver appends its orders to one file, and this process its reports to another. Unlike a pipe,
a file never makes its writer wait.
"""

import json
import logging
import os
import sys
import time
from contextlib import closing
from pathlib import Path
from typing import Any

from agrischolar import telemetry
from agrischolar.agents.records import CallRecord
from agrischolar.backtesting.records import SeasonKey
from agrischolar.logs import log_to
from agrischolar.reading.stored import restored
from agrischolar.results.state import State
from agrischolar.tracking.destination import Destination

_POLL_S = 0.5
_NICENESS = 10  # so that the workers and the driver come first


class Messages:
    """A file with a kind and a value on each line, for one writer and one reader."""

    def __init__(self, path: Path) -> None:
        self.path, self._bytes_read = path, 0

    def clear(self) -> None:
        self.path.write_bytes(b"")
        self._bytes_read = 0

    def send(self, kind: str, value: Any) -> None:
        with self.path.open("a", encoding="ascii") as file:
            file.write(json.dumps([kind, value], default=vars) + "\n")

    def news(self) -> list[tuple[str, Any]]:
        """The whole lines since the last call."""
        with self.path.open("rb") as file:
            file.seek(self._bytes_read)
            lines = [line for line in file if line.endswith(b"\n")]
        self._bytes_read += sum(map(len, lines))
        return [tuple(json.loads(line)) for line in lines]


class _Orders:
    def __init__(self, messages: Messages) -> None:
        self._messages, self._keys = messages, list[SeasonKey]()
        self.start: dict[str, Any] = {}
        self.catch_up: bool | None = None
        """None until it is told to end."""
        self._read()

    def finished_seasons(self) -> list[SeasonKey]:
        self._read()
        keys, self._keys = self._keys, []
        return keys

    def is_abandoned(self) -> bool:
        self._read()
        return self.catch_up is False

    def _read(self) -> None:
        for kind, value in self._messages.news():
            if kind == "start":
                self.start = value
            elif kind == "add":
                self._keys.append(SeasonKey(*value))
            else:
                self.catch_up = value


class _Forwarder(logging.Handler):
    def __init__(self, reports: Messages) -> None:
        super().__init__()
        self._reports = reports

    def emit(self, record: logging.LogRecord) -> None:
        self._reports.send("log", [record.levelno, record.getMessage()])


def follow(orders: _Orders, reports: Messages) -> None:
    from agrischolar.tracking.copiers import COPIERS

    start = orders.start
    state = State(Path(start["folder"]), Path(start["state"]))
    where = Destination.model_validate(start["where"])
    copier = COPIERS[start["column"]](state, where, start["backtest"])
    copier.outdated = {SeasonKey(*key) for key in start["outdated"]}
    copier.shared_calls = [(tags, restored(CallRecord, call)) for tags, call in start["calls"]]
    copier.is_stopping = orders.is_abandoned
    copier.on_given = lambda keys: reports.send("given", keys)
    with closing(copier), log_to(_Forwarder(reports)):
        while orders.catch_up is None:
            copier.give(orders.finished_seasons())
            time.sleep(_POLL_S)
        copier.give(orders.finished_seasons())
        copier.finish()
    reports.send("ended", copier.problem)


if __name__ == "__main__":
    os.nice(_NICENESS)
    telemetry.switch_off()
    follow(_Orders(Messages(Path(sys.argv[1]))), Messages(Path(sys.argv[2])))
