"""A table as the page, CSV and LaTeX show it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from agrischolar.reading.csv_output import csv_text
from agrischolar.results.columns import DECIMALS

WHOLE, SIGNED, TEXT = "z,.0f", "+z,.0f", ""
_LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},  # after a row's end they would be its arguments
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "−": "$-$",
    "±": r"$\pm$",
}


def number(value: Any, form: str = WHOLE) -> str:
    return "" if pd.isna(value) else format(value, form).replace("-", "−")


@dataclass(frozen=True)
class Column:
    key: str
    heading: str
    unit: str = ""
    form: str = WHOLE
    note: str = ""
    """A second line in each cell, such as `{low} to {high}`; left out if any part is blank."""
    note_form: str | None = None
    per: float = 1
    """What the unit counts in, such as a million. The CSV counts in ones."""

    @property
    def note_keys(self) -> list[str]:
        return re.findall(r"\{(\w+)\}", self.note)

    def cell(self, row: dict[Any, Any]) -> tuple[str, str]:
        value = row[self.key]
        if pd.isna(value):
            return "", ""
        form = self.form if self.note_form is None else self.note_form
        parts = {key: number(self._scaled(row[key]), form) for key in self.note_keys}
        note = self.note.format(**parts) if all(parts.values()) else ""
        return (number(self._scaled(value), self.form) if self.form else str(value)), note

    def _scaled(self, value: Any) -> Any:
        return value if self.per == 1 else value / self.per


class Table:
    """Columns with nothing in them are left out."""

    def __init__(
        self, name: str, caption: str, frame: pd.DataFrame, columns: Sequence[Column]
    ) -> None:
        self.name, self.caption, self.frame = name, caption, frame
        self.columns = [c for c in columns if c.key in frame and frame[c.key].notna().any()]
        self.records = frame.to_dict("records")
        self.rows = [[column.cell(row) for column in self.columns] for row in self.records]

    def csv(self) -> str:
        """Unrounded, under the names of the result columns."""
        shown = [key for column in self.columns for key in (column.key, *column.note_keys)]
        keys = ["variant" if key == "label" else key for key in shown]
        extra = [key for key in ("is_ceiling", "currency") if key in self.frame]
        return csv_text(self.frame[list(dict.fromkeys([*keys, *extra]))].round(DECIMALS))

    def latex(self) -> str:
        def line(cells: Sequence[str]) -> str:
            return " & ".join(map(_escaped, cells)) + r" \\"

        lines = [
            r"% Needs \usepackage{booktabs}, and XeLaTeX or LuaLaTeX for names in other scripts.",
            r"\begin{table}",
            r"\centering\small",
            rf"\caption{{{_escaped(self.caption)} Simulated.}}",
            rf"\begin{{tabular}}{{{''.join('r' if c.form else 'l' for c in self.columns)}}}",
            r"\toprule",
            line([column.heading for column in self.columns]),
            line([column.unit for column in self.columns]),
            r"\midrule",
        ]
        for row in self.rows:
            values, notes = zip(*row, strict=True)
            lines += [line(values), line(notes)] if any(notes) else [line(values)]
        return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", r"\end{table}", ""])


def _escaped(text: str) -> str:
    return "".join(_LATEX.get(sign, sign) for sign in " ".join(text.split()))
