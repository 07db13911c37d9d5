"""A season's rows of the result tables, and the writing of a small table."""

from pathlib import Path
from typing import Any

import pandas as pd

from agrischolar.advisory.records import WeekRecord
from agrischolar.backtesting.records import SeasonKey, SeasonRecord
from agrischolar.farm.plan import Plan
from agrischolar.reading.atomic import replacing
from agrischolar.reading.csv_output import csv_text
from agrischolar.results import columns
from agrischolar.results.folder import COMPARISON
from agrischolar.results.terms import operation_text


def season_row(key: SeasonKey, record: SeasonRecord) -> dict[str, Any]:
    values: dict[str, Any] = record.columns | {"status": record.status}
    if record.status == "ok":
        values["cash_margin"] = values["revenue"] - values["production_cost"]
    return key._asdict() | {name: _rounded(values.get(name)) for name in columns.SEASONS}


def advisory_row(week: WeekRecord, season: SeasonRecord | None = None) -> dict[str, Any]:
    """Only the finished `season` knows whether the action paid."""
    others = Plan.from_rows(week.advisory.get("others", ())).others
    values = week.advisory | {"other_operations": "; ".join(map(operation_text, others)) or None}
    if season and (gain := season.action_gains.get(week.advisory["date"])) is not None:
        values |= {"action_paid": int(gain > 0), "action_profit_gain": gain}
    return {"week": week.week} | {name: _rounded(values.get(name)) for name in columns.ADVISORIES}


def operation_row(operation: dict[str, Any], season: SeasonRecord) -> dict[str, Any]:
    values = operation | {"currency": season.columns["currency"]}
    return {name: _rounded(values.get(name)) for name in columns.OPERATIONS}


def write_comparison(folder: Path, comparison: pd.DataFrame) -> None:
    write_csv(folder / COMPARISON, comparison.round(columns.DECIMALS))


def write_csv(path: Path, table: pd.DataFrame) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(csv_text(table).encode())


def _rounded(value: Any) -> Any:
    return round(value, columns.DECIMALS) + 0.0 if isinstance(value, float) else value
