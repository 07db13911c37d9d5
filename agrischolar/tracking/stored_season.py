"""A finished season, read from the store as far as a tracker needs it."""

from functools import cached_property

from agrischolar.advisory.records import StudyRecord, WeekRecord
from agrischolar.agents.records import CallRecord
from agrischolar.backtesting.records import SeasonKey
from agrischolar.config.variant import Variant
from agrischolar.results.older_seasons import whole_season
from agrischolar.results.store import Store
from agrischolar.results.terms import Terms
from agrischolar.tracking.summary import CEILING


class StoredSeason:
    def __init__(self, store: Store, key: SeasonKey) -> None:
        record = whole_season(store, key)
        if record is None:
            raise LookupError(f"the store hasn't finished {key.label}")
        self._store, self.key, self.record = store, key, record
        self.parameters = store.parameters(key)
        self.terms = Terms.of_season(record.columns)

    @cached_property
    def weeks(self) -> list[WeekRecord]:
        return self._store.weeks(self.key)

    @cached_property
    def calls(self) -> list[tuple[int, CallRecord]]:
        return list(self._store.calls(self.key))

    def searches(self) -> list[tuple[int, int, StudyRecord]]:
        """Week, round and study. They are large, and so not kept."""
        return list(self._store.studies(self.key))

    @property
    def labels(self) -> dict[str, str]:
        known = "preset" in self.parameters  # a store of format 1 has no settings
        is_ceiling = known and Variant.stored(self.parameters).has_role("ceiling")
        return {"ceiling": CEILING} if is_ceiling else {}
