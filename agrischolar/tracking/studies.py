"""The way of the studies into Optuna's storage, for optuna-dashboard."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import optuna
import sqlalchemy as sa
from optuna.distributions import FloatDistribution, distribution_to_json

from agrischolar.backtesting.records import SeasonKey
from agrischolar.reading.atomic import replacing
from agrischolar.results.folder import sqlite_url
from agrischolar.tracking.study_contents import SEPARATOR, Study, escaped, season_name

Row = dict[str, Any]
_METRIC_NAMES = {"study:metric_names": ["profit"]}


class StudyWriter:
    """Optuna makes the schema, and rows go in by bulk insert, which its own calls can't do.

    They commit each value, and take 150 times as long. This is the only code that knows the
    schema: pyproject.toml caps Optuna's version, and a test compares the rows with Optuna's own.
    After an error, make a new writer.
    """

    def __init__(self, place: Path | str, backtest: str) -> None:
        """`place` is an SQLite file or PostgreSQL's URL."""
        self._backtest = backtest
        if isinstance(place, Path):
            if not place.exists():
                with replacing(place) as scratch:
                    optuna.storages.RDBStorage(sqlite_url(scratch)).engine.dispose()
            self._engine = sa.create_engine(sqlite_url(place), connect_args={"timeout": 60})
        else:
            url = place.replace("postgresql://", "postgresql+psycopg2://", 1)
            limits = {"connect_timeout": 10, "tcp_user_timeout": 60_000, "keepalives_idle": 30}
            storage = optuna.storages.RDBStorage(url, engine_kwargs={"connect_args": limits})
            storage.remove_session()
            self._engine = storage.engine
        metadata = sa.MetaData()
        metadata.reflect(self._engine)
        self._tables = metadata.tables
        self._held: dict[str, list[int]] = defaultdict(list)
        self._compact: set[str] = set()
        self._read_names()

    def close(self) -> None:
        self._engine.dispose()

    def is_empty(self) -> bool:
        """Of this backtest's studies."""
        return not self._held

    def holds(self, key: SeasonKey) -> bool:
        return season_name(self._backtest, key) in self._held

    def was_compact(self, key: SeasonKey) -> bool:
        """When this writer was made."""
        return season_name(self._backtest, key) in self._compact

    def write(
        self, seasons: Iterable[tuple[SeasonKey, Mapping[str, str], Sequence[Study]]]
    ) -> None:
        """Replace the studies of these seasons, all or none. Each comes with its labels."""
        shared = {"backtest": self._backtest} if self._backtest else {}
        with self._engine.begin() as db:
            for key, labels, studies in seasons:
                season = season_name(self._backtest, key)
                if old_studies := self._held.pop(season, None):
                    self._delete(db, old_studies)
                if studies:
                    attributes = key._asdict() | dict(labels) | shared
                    self._held[season] = self._insert(db, attributes, studies)

    def delete(self, keys: Iterable[SeasonKey]) -> None:
        self.write((key, {}, ()) for key in keys)

    def _read_names(self) -> None:
        """Once, so that no write has to search."""
        studies = self._tables["studies"].c
        query, parts = sa.select(studies.study_id, studies.study_name), len(SeasonKey._fields)
        if self._backtest:
            start = escaped(self._backtest) + SEPARATOR
            query = query.where(studies.study_name.startswith(start, autoescape=True))
            parts += 1
        with self._engine.connect() as db:
            for study_id, name in db.execute(query):
                season = SEPARATOR.join(name.split(SEPARATOR)[:parts])
                self._held[season].append(study_id)
                if season == name:
                    self._compact.add(season)

    def _delete(self, db: sa.Connection, study_ids: Sequence[int]) -> None:
        trials = self._tables["trials"]
        trial_ids = sa.select(trials.c.trial_id).where(trials.c.study_id.in_(study_ids))
        for table in reversed(sa.schema.sort_tables(self._tables.values())):
            if "study_id" in table.c:
                db.execute(table.delete().where(table.c.study_id.in_(study_ids)))
            elif "trial_id" in table.c:
                db.execute(table.delete().where(table.c.trial_id.in_(trial_ids)))

    def _insert(self, db: sa.Connection, attributes: Row, studies: Sequence[Study]) -> list[int]:
        rows: dict[str, list[Row]] = defaultdict(list)
        study_ids = self._add(db, "studies", [{"study_name": study.name} for study in studies])
        now = datetime.now()
        for study, study_id in zip(studies, study_ids, strict=True):
            owner = {"study_id": study_id}
            rows["study_directions"].append(owner | {"direction": "MAXIMIZE", "objective": 0})
            rows["study_user_attributes"] += _attributes(owner, attributes | study.attributes)
            note = "\n\n".join(filter(None, [attributes.get("ceiling"), study.note]))
            shown = {"dashboard:note_ver": 1, "dashboard:note_str:0": note}
            rows["study_system_attributes"] += _attributes(owner, _METRIC_NAMES | shown)

            common = owner | {"datetime_start": now, "datetime_complete": now}
            trials = [
                common | {"number": n, "state": "FAIL" if trial.profit is None else "COMPLETE"}
                for n, trial in enumerate(study.trials)
            ]
            spans = _spans(study)
            for trial, trial_id in zip(study.trials, self._add(db, "trials", trials), strict=True):
                owner = {"trial_id": trial_id}
                rows["trial_params"] += [
                    owner | {"param_name": n, "param_value": dose, "distribution_json": spans[n]}
                    for n, dose in trial.doses.items()
                ]
                if trial.profit is not None:
                    value = {"objective": 0, "value": trial.profit, "value_type": "FINITE"}
                    rows["trial_values"].append(owner | value)
                rows["trial_user_attributes"] += _attributes(owner, trial.attributes)
        for table, own_rows in rows.items():
            db.execute(self._tables[table].insert(), own_rows)
        return study_ids

    def _add(self, db: sa.Connection, table: str, rows: list[Row]) -> list[int]:
        """Returns their ids, in order."""
        ids = self._tables[table].primary_key
        insert = self._tables[table].insert().returning(*ids, sort_by_parameter_order=True)
        return list(db.execute(insert, rows).scalars()) if rows else []


def _spans(study: Study) -> dict[str, str]:
    highs = dict(study.bounds)
    for trial in study.trials:
        highs |= {name: max(dose, highs.get(name, 0)) for name, dose in trial.doses.items()}
    # From 0, since giving nothing is always allowed.
    return {name: distribution_to_json(FloatDistribution(0, high)) for name, high in highs.items()}


def _attributes(owner: dict[str, int], values: dict[str, Any]) -> list[dict[str, Any]]:
    return [owner | {"key": key, "value_json": json.dumps(value)} for key, value in values.items()]
