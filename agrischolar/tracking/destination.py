"""Where a backtest's runs and studies go, and how much they hold."""

import json
import uuid
from importlib.util import find_spec
from typing import Literal

from pydantic import BaseModel

from agrischolar.backtesting.records import SeasonKey
from agrischolar.config.tracking import TrackingSettings
from agrischolar.errors import InputError
from agrischolar.results.store import Store
from agrischolar.results.store import Tracker as Column

Trials = Literal["all", "best", "none"]
TITLES: dict[Column, str] = {"tracked": "MLflow", "studied": "Optuna's database"}


class Destination(BaseModel):
    name: str = "experiment"
    tracking: TrackingSettings = TrackingSettings()
    trials: Trials = "all"
    full_regions: frozenset[str] = frozenset()
    """Those that one `sync` gives full detail, whatever the setting."""

    def check(self) -> None:
        scheme = (self.tracking.optuna_url or "").partition("://")[0]
        if scheme and not find_spec(scheme.partition("+")[2] or "psycopg2"):
            raise InputError(
                "`tracking.optuna_url` needs PostgreSQL's driver. Run `pip install '.[postgres]'`."
            )

    def is_compact(self, key: SeasonKey) -> bool:
        return self.tracking.detail == "compact" and key.region not in self.full_regions

    def note_in(self, store: Store) -> str:
        """Keep it for `sync`. Returns the label by which servers know this backtest."""
        backtest = store.note("backtest") or f"{self.name} {uuid.uuid4().hex[:6]}"
        # A run names its studies, so both trackers are rewritten when those move or change.
        studies = json.dumps([self.tracking.optuna_url, self.trials])
        with store.writing():
            if studies != (store.note("studies") or json.dumps([None, "all"])):
                for column in TITLES:
                    store.forget_tracking(column)
            store.set_note("studies", studies)
            store.set_note("backtest", backtest)
            store.set_note("destination", self.model_dump_json(exclude={"full_regions"}))
        return backtest
