"""A season's engine on a worker, which shares each batch of candidates with idle workers.

An engine's result for a job doesn't depend on the other jobs, so the split changes nothing. The
season waits for a share only briefly and then runs it itself, so there can be no deadlock.
"""

import math
import pickle
import time
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from itertools import pairwise
from typing import Any

from distributed import Client, Future

from agrischolar.engines.base import Engine, Failure, Job
from agrischolar.farm.outcome import Outcome
from agrischolar.tasks.cluster.worker_check import Requirements

Results = list[Outcome | Failure]
_SMALLEST_SHARE = 2  # one simulation takes no longer than sending it
_ASK_EVERY_S = 1.0
_PATIENCE_S = 1.0


class IdleWorkers:
    """Those that the driver has lent to a chunk. The scheduler is asked only now and then."""

    def __init__(self, ask: Callable[[], list[str]], every_s: float = 0) -> None:
        """`ask` raises if the chunk is no longer wanted."""
        self._ask, self._every_s = ask, max(every_s, _ASK_EVERY_S)
        self._workers: list[str] = []
        self._ask_at_s = time.monotonic() + every_s

    def __call__(self) -> list[str]:
        if time.monotonic() >= self._ask_at_s:
            self._workers, self._ask_at_s = self._ask(), time.monotonic() + self._every_s
        return self._workers

    def do_without(self) -> None:
        self._workers, self._ask_at_s = [], time.monotonic() + 5 * self._every_s


class SpreadEngine:
    def __init__(
        self, engine: Engine, client: Client, requirements: Requirements, idle_workers: IdleWorkers
    ) -> None:
        self._engine, self._client, self._requirements = engine, client, requirements
        self._idle_workers = idle_workers
        self.version = cache(engine.version)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._engine, name)

    def simulate(self, jobs: Sequence[Job]) -> Results:
        most_shares = len(jobs) // _SMALLEST_SHARE
        idle = self._idle_workers()
        if most_shares < 2 or not idle:
            return self._engine.simulate(jobs)

        helpers = idle[: most_shares - 1]
        count = len(helpers) + 1
        edges = [math.ceil(len(jobs) * index / count) for index in range(count + 1)]
        own, *shares = (list(jobs[first:last]) for first, last in pairwise(edges))
        futures = [self._send(share, to) for share, to in zip(shares, helpers, strict=True)]
        started_s = time.monotonic()
        results = self._engine.simulate(own)
        deadline_s = 2 * time.monotonic() - started_s + _PATIENCE_S
        for share, future in zip(shares, futures, strict=True):
            results = [*results, *(self._fetch(future, deadline_s) or self._engine.simulate(share))]
        return results

    def _send(self, share: list[Job], worker: str) -> "Future[bytes]":
        packed = pickle.dumps((self._requirements, self._engine, share))
        key = f"candidates-{uuid.uuid4().hex}"
        future: Future[bytes] = self._client.submit(
            simulate_share, packed, key=key, workers=[worker]
        )
        return future

    def _fetch(self, future: "Future[bytes]", deadline_s: float) -> Results | None:
        with suppress(Exception):  # its worker is busy, gone or unfit
            timeout_s = max(deadline_s - time.monotonic(), 0.05)
            results: Results = pickle.loads(future.result(timeout=timeout_s))
            if not any(isinstance(one, Failure) and one.passing for one in results):
                return results
        future.release()
        self._idle_workers.do_without()
        return None


def simulate_share(packed: bytes) -> bytes:
    requirements, engine, jobs = pickle.loads(packed)
    requirements.check()
    return pickle.dumps(engine.simulate(jobs))
