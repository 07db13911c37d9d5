"""The driver's bookkeeping: what is left to run, and where each record goes."""

from datetime import date
from pathlib import Path

from agrischolar.flows.progress import Progress
from agrischolar.harness import SeasonJob
from agrischolar.prepare import Prepared
from agrischolar.records import Record, ReplyRecord, SeasonKey, WeekRecord
from agrischolar.results.runs import RUNS, RunWriter
from agrischolar.results.store import Store
from agrischolar.results.studies import STUDIES, StudyWriter


class Recorder:
    def __init__(self, prepared: Prepared, store: Store, folder: Path, progress: Progress) -> None:
        self.prepared, self.store, self._folder, self._progress = prepared, store, folder, progress
        self.jobs = {job.key: job for job in prepared.jobs}
        self._trackers: tuple[RunWriter, StudyWriter] | None = None
        self._to_track: list[SeasonKey] = []

        stored = store.seasons()
        wanted = prepared.fingerprints
        left = {key: print_ for key, print_ in wanted.items() if stored.get(key) != (print_, "ok")}
        changed = sum(key in stored and stored[key][0] != wanted[key] for key in left)
        for count, news in (
            (len(wanted) - len(left), "already finished in this folder"),
            (changed, "to be redone, because their inputs or the method changed"),
            (len(stored.keys() - wanted), "stored here but not asked for: kept, not tabled"),
        ):
            if count:
                progress.note(f"{count} season{'s' * (count > 1)} {news}.")
        store.begin(left)
        # Longest first, so that no worker is left with a long one at the end.
        self.to_do = sorted((self.jobs[key] for key in left), key=lambda job: -_work(job, 0))
        progress.begin({job.key: _work(job, len(store.weeks(job.key))) for job in self.to_do})

    def open_trackers(self) -> tuple[RunWriter, StudyWriter]:
        """Also gives them any finished season that they lack."""
        if self._trackers is None:
            if not all((self._folder / name).exists() for name in (RUNS, STUDIES)):
                self.store.forget_tracking()
            name = self.prepared.experiment.name
            self._trackers = RunWriter(self._folder, name), StudyWriter(self._folder)
            for key in sorted(self.store.untracked() & self.jobs.keys()):
                self._track(key)
        return self._trackers

    def close(self) -> None:
        if self._trackers:
            self._trackers[1].close()

    def record(self, key: SeasonKey, record: Record) -> None:
        if isinstance(record, ReplyRecord):
            self.store.add_reply(key, record.cache_key, record.reply)
        elif isinstance(record, WeekRecord):
            self.store.add_week(key, record)
            self._progress.advance(key, _work(self.jobs[key], record.week + 1))
        else:
            self.store.finish(key, record)
            self._to_track.append(key)
            self._progress.finish(key, record)

    def track_finished(self) -> None:
        while self._to_track:
            self._track(self._to_track.pop(0))

    def _track(self, key: SeasonKey) -> None:
        runs, studies = self.open_trackers()
        season = self.store.season(key)
        assert season is not None
        sowing = date.fromisoformat(season.columns["sowing_date"])
        names = studies.write(key, sowing, self.store.studies(key))
        weeks, calls = self.store.weeks(key), list(self.store.calls(key))
        parameters = self.prepared.parameters(self.jobs[key])
        runs.write_season(key, parameters, season, weeks, names, calls)
        self.store.mark_tracked(key)


def _work(job: SeasonJob, first_week: int) -> int:
    simulations = sum(map(job.expected_simulations, range(first_week, job.world.season.weeks)))
    return 1 + simulations * (3 if job.advisor else 1)  # a guess at the calls and further rounds
