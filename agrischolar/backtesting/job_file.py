"""A backtest's seasons, kept on disk so that its memory doesn't grow with its regions."""

import os
import pickle
import tempfile
import weakref
from collections.abc import Iterator, Mapping
from pathlib import Path

from agrischolar.backtesting.season_run import SeasonJob
from agrischolar.reading.room import writing_to

Jobs = tuple[SeasonJob, ...]


class JobFile(Mapping[str, Jobs]):
    """Each region's seasons with their weather, in a temporary file that has no name.

    A season is run on the inputs that were checked, even if their files change meanwhile.
    """

    def __init__(self) -> None:
        self._folder = Path(tempfile.gettempdir())
        with writing_to(self._folder):
            self._file = tempfile.TemporaryFile()  # noqa: SIM115 (closed with this)
        weakref.finalize(self, self._file.close)
        self._starts: dict[str, int] = {}
        self._last: tuple[str, Jobs] | None = None

    def __setitem__(self, region: str, jobs: Jobs) -> None:
        with writing_to(self._folder):
            self._starts[region] = self._file.seek(0, os.SEEK_END)
            pickle.dump(jobs, self._file)
            self._file.flush()
        self._last = None

    def __getitem__(self, region: str) -> Jobs:
        if self._last is None or self._last[0] != region:
            self._file.seek(self._starts[region])
            self._last = region, pickle.load(self._file)
        return self._last[1]

    def __iter__(self) -> Iterator[str]:
        return iter(self._starts)

    def __len__(self) -> int:
        return len(self._starts)
