"""The order in which seasons go to workers, and which of them go together as a chunk."""

from collections import OrderedDict, defaultdict, deque
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from agrischolar.backtesting.records import SeasonKey


class Waiting(NamedTuple):
    key: SeasonKey
    work: int
    """In simulations, or their worth in time."""
    in_series: bool = False
    """A worker remembers the years that `tuned` has simulated, so a region's go one by one."""
    fit: str | None = None
    """The fingerprint of the twin's fit that it needs, if the store lacks that."""


class SeasonQueue:
    """Longest first, except for seasons that gain by waiting for another.

    `by_region`, each region's seasons stay together, so that they can share a chunk.
    """

    def __init__(
        self,
        seasons: Sequence[Waiting],
        advised_by: Mapping[SeasonKey, SeasonKey],
        by_region: bool = False,
    ) -> None:
        self._seasons = {season.key: season for season in seasons}
        self._by_region = by_region
        self._ready: OrderedDict[str, deque[Waiting]] = OrderedDict()
        self._followers: dict[SeasonKey, list[Waiting]] = defaultdict(list)
        self._series: dict[SeasonKey, deque[Waiting]] = {}
        self._workers: dict[SeasonKey, str] = {}
        self._alone: set[SeasonKey] = set()
        # The first season that needs a fit of the twin makes it, and the others are sent it.
        self._unmade = {season.fit for season in seasons if season.fit}
        self._fitters: dict[str, SeasonKey] = {}
        self._awaiting_fit: dict[str, list[Waiting]] = defaultdict(list)
        self.work = sum(season.work for season in seasons)
        """Of those that no worker has been given."""
        for season in sorted(seasons, key=lambda season: -season.work):
            source, series = advised_by.get(season.key), _series_key(season)
            if source in self._seasons:
                self._followers[source].append(season)
            elif series in self._series:
                self._series[series].append(season)
            else:
                self._add(season)
                if series:
                    self._series[series] = deque()

    def __bool__(self) -> bool:
        """Whether there may be a season that could start now."""
        return bool(self._ready) or any(self._series.values())

    def take(
        self, worker_idle: bool, most_work: float = 0
    ) -> tuple[list[SeasonKey], str | None] | None:
        """A chunk and the worker that suits it. A season leaves its series only for an idle one."""
        chunk: list[Waiting] = []
        while self._ready and not chunk:
            group, ready = next(iter(self._ready.items()))
            chunk = self._chunk_from(ready, most_work)
            if not ready:
                del self._ready[group]
        if not chunk and worker_idle and self:
            chunk = [max(self._series.values(), key=len).pop()]
        if not chunk:
            return None
        self.work -= sum(season.work for season in chunk)
        return [season.key for season in chunk], self._workers.pop(chunk[0].key, None)

    def put_back(self, keys: Sequence[SeasonKey], at_once: bool, alone: bool = False) -> None:
        for key in keys:
            self._stop_fitting(key)
        for key in reversed(keys) if at_once else keys:
            self._add(self._seasons[key], first=at_once)
            self.work += self._seasons[key].work
        if alone:
            self._alone.update(keys)

    def fitted(self, key: SeasonKey) -> None:
        """That season's fit of the twin is in the store."""
        if fit := self._seasons[key].fit:
            self._unmade.discard(fit)
            self._release(fit)

    def finished(self, key: SeasonKey, worker: str | None) -> None:
        self._stop_fitting(key)
        for follower in self._followers.pop(key, ()):
            self._add(follower)
        series = _series_key(self._seasons[key])
        if series and self._series.get(series):
            following = self._series[series].popleft()
            self._add(following, first=True)
            if worker:
                self._workers[following.key] = worker

    def _chunk_from(self, ready: deque[Waiting], most_work: float) -> list[Waiting]:
        chunk: list[Waiting] = []
        own_fits: set[str] = set()
        while ready:
            season = ready[0]
            alone = season.in_series or season.key in self._alone
            if chunk and (alone or season.work > most_work):
                break
            ready.popleft()
            if season.fit in self._unmade and season.fit not in own_fits and not season.in_series:
                if season.fit in self._fitters:
                    self._awaiting_fit[season.fit].append(season)
                    continue
                self._fitters[season.fit] = season.key
                own_fits.add(season.fit)
            chunk.append(season)
            most_work -= season.work
            if alone:
                break
        return chunk

    def _add(self, season: Waiting, first: bool = False) -> None:
        group = season.key.region if self._by_region else ""
        ready = self._ready.setdefault(group, deque())
        if first:
            ready.appendleft(season)
            self._ready.move_to_end(group, last=False)
        else:
            ready.append(season)

    def _stop_fitting(self, key: SeasonKey) -> None:
        """If it ended before it had a fit, another season makes that."""
        fit = self._seasons[key].fit
        if fit and self._fitters.get(fit) == key:
            self._release(fit)

    def _release(self, fit: str) -> None:
        self._fitters.pop(fit, None)
        for season in reversed(self._awaiting_fit.pop(fit, [])):
            self._add(season, first=True)


def _series_key(season: Waiting) -> SeasonKey | None:
    return season.key._replace(year=0) if season.in_series else None
