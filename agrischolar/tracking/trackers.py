"""MLflow and the studies as a backtest sees them: each follows the store, and holds up nothing.

Here each has a thread, which suits `sync` and a small backtest. A large one gives each a process.
This module imports neither library until a thread starts.
"""

import os
import shlex
import time
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from agrischolar.backtesting.records import SeasonKey
from agrischolar.errors import WriteError
from agrischolar.results.state import State
from agrischolar.results.store import Store
from agrischolar.tracking.destination import TITLES, Destination
from agrischolar.tracking.traces import TaggedCall

if TYPE_CHECKING:
    from agrischolar.tracking.copiers import Copier

_ABANDON_S, _TURN_S = 5.0, 0.05
_SECRETS = ("PGPASSWORD", "MLFLOW_TRACKING_PASSWORD", "MLFLOW_TRACKING_TOKEN")


class Standing(NamedTuple):
    given: int
    """Seasons, in this run."""
    problem: str | None
    no_room: WriteError | None = None


class Follower(Protocol):
    """The thread or the process of one tracker."""

    title: str

    @property
    def standing(self) -> Standing: ...

    def add(self, key: SeasonKey) -> None: ...

    def end(self, catch_up: bool) -> None:
        """Ask it to, without waiting."""

    def has_ended(self, wait_s: float) -> bool: ...


class Trackers:
    def __init__(self, followers: Sequence[Follower]) -> None:
        self._followers = followers

    def add(self, key: SeasonKey) -> None:
        """A season that the store has committed as finished."""
        for follower in self._followers:
            follower.add(key)

    def conclude(self) -> dict[str, str]:
        """Wait until they have all, the folder's summary too. Returns each one's problem."""
        self._end(catch_up=True, deadline_s=float("inf"))
        return {one.title: why for one in self._followers if (why := one.standing.problem)}

    def abandon(self) -> None:
        """After an interruption: only close the parent run, and don't wait long for that."""
        self._end(catch_up=False, deadline_s=time.monotonic() + _ABANDON_S)

    @property
    def no_room(self) -> WriteError | None:
        return next(filter(None, (one.standing.no_room for one in self._followers)), None)

    @property
    def counts(self) -> dict[str, int]:
        return {follower.title: follower.standing.given for follower in self._followers}

    def _end(self, catch_up: bool, deadline_s: float) -> None:
        left = list(self._followers)
        for follower in left:
            follower.end(catch_up)
        while left and time.monotonic() < deadline_s:
            left = [follower for follower in left if not follower.has_ended(_TURN_S)]


class _Thread:
    def __init__(self, copier: "Copier") -> None:
        self.title, self._copier = TITLES[copier.column], copier
        self._stopping = False
        copier.is_stopping = lambda: self._stopping
        self._thread = ThreadPoolExecutor(max_workers=1)

    def start(self) -> None:
        if not self._copier.url:
            # Here, since creating two databases at once would race in imports and in Alembic.
            self._copier.connect()
        self._thread.submit(self._copier.give)

    @property
    def standing(self) -> Standing:
        return Standing(len(self._copier.given), self._copier.problem, self._copier.no_room)

    def add(self, key: SeasonKey) -> None:
        self._thread.submit(self._copier.give, [key])

    def end(self, catch_up: bool) -> None:
        self._stopping = not catch_up
        self._ending = self._thread.submit(self._copier.finish)

    def has_ended(self, wait_s: float) -> bool:
        return bool(wait([self._ending], wait_s).done)

    def close(self) -> None:
        """After the seasons being written."""
        self._stopping = True
        self._thread.shutdown(cancel_futures=True)
        self._copier.close()


@contextmanager
def trackers(
    state: State,
    store: Store,
    where: Destination,
    outdated: Collection[SeasonKey] = (),
    shared_calls: Sequence[TaggedCall] = (),
    thorough: bool = False,
) -> Iterator[Trackers]:
    """They begin with the finished seasons that they lack. `thorough` looks at every run."""
    from agrischolar.tracking.copiers import COPIERS
    from agrischolar.tracking.mlflow_client import load_mlflow

    backtest = where.note_in(store)
    load_mlflow()
    with ExitStack() as stack:
        threads = []
        for kind in COPIERS.values():
            copier = kind(state, where, backtest)
            copier.outdated, copier.thorough = set(outdated), thorough
            copier.shared_calls = shared_calls
            threads.append(stack.enter_context(closing(_Thread(copier))))
            threads[-1].start()
        yield Trackers(threads)


def sync_advice(problems: dict[str, str], folder: Path) -> str:
    causes = " ".join(f"{title} is behind ({problem})." for title, problem in problems.items())
    return f"{causes} Nothing is lost: `agrischolar sync {shlex.quote(str(folder))}` fills it in."


def brief(error: Exception) -> str:
    """On one line, and without a password."""
    text = " ".join(str(getattr(error, "orig", None) or error).split())
    for secret in filter(None, map(os.environ.get, _SECRETS)):
        text = text.replace(secret, "***")
    return f"{type(error).__name__}: {text[:300]}"
