"""A finished backtest, as the API returns it."""

from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd


@dataclass(frozen=True, eq=False)
class BacktestResult:
    """A backtest's tables, with the columns and units of its CSV files.

    Attributes:
        folder: Where they are written.
        seasons: A row for each region, year, scenario and variant.
        advisories: A row for each decision of those.
        comparison: Each variant against the yardsticks, by region and scenario.
        warnings: What is doubtful in the inputs or the results.
        scores: Each season against the ceiling's plan, and what its decisions cost.
        operations: A row for each operation that was done in a season, with its cost.
    """

    folder: Path
    seasons: pd.DataFrame
    advisories: pd.DataFrame
    comparison: pd.DataFrame
    warnings: tuple[str, ...]
    scores: pd.DataFrame = field(default_factory=pd.DataFrame)
    operations: pd.DataFrame = field(default_factory=pd.DataFrame)
