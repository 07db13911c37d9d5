"""A finished backtest, as the API returns it."""

import copy
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from agrischolar.results.parquet import KeptTable


@dataclass(frozen=True, eq=False)
class BacktestResult:
    """A backtest's tables, with the columns and units of its CSV files.

    `advisories` and `operations` are read when they are first used. If a large backtest's folder
    has been given other results by then, using them raises `InputError`.

    Attributes:
        folder: Where they are written.
        seasons: A row for each region, year, scenario and variant.
        advisories: A row for each decision of those.
        comparison: Each variant against the yardsticks, by region and scenario.
        warnings: What is doubtful in the inputs or the results.
        scores: Each season against the ceiling's plan, and what its decisions cost.
        operations: A row for each operation that was done in a season, with its cost.
        totals: Means and yearly totals weighted by area. It is empty if no region has an area.
    """

    folder: Path
    seasons: pd.DataFrame
    advisories: pd.DataFrame = field(repr=False)
    comparison: pd.DataFrame
    warnings: tuple[str, ...]
    scores: pd.DataFrame = field(default_factory=pd.DataFrame)
    operations: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    totals: pd.DataFrame = field(default_factory=pd.DataFrame)

    def advisories_in_parts(self, columns: Sequence[str] | None = None) -> Iterator[pd.DataFrame]:
        """Read the advisories a few whole regions at a time, in little memory.

        Args:
            columns: The columns to read; by default, all.

        Returns:
            Data frames that together have the rows of `advisories`, in order.

        Raises:
            KeyError: If the table has no such column.
        """
        kept = vars(self)["advisories"]
        parts = kept.frames(columns) if isinstance(kept, KeptTable) else [kept]
        return (part if columns is None else part[list(columns)] for part in parts)

    if not TYPE_CHECKING:  # to which it would make every name an attribute

        def __getattribute__(self, name: str) -> Any:
            value = object.__getattribute__(self, name)
            return value.frame() if isinstance(value, KeptTable) else value


def with_warnings(result: BacktestResult, warnings: Iterable[str]) -> BacktestResult:
    """With these in place of its own. Unlike `dataclasses.replace`, it reads no table."""
    warned = copy.copy(result)
    vars(warned)["warnings"] = tuple(warnings)
    return warned
