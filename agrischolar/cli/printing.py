"""Warnings, JSON and tables, as every command prints them."""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

_MOST_ALIKE, _SHOWN_OF_MANY = 5, 2
_TELLING_WORDS = 5


def folded(warnings: Iterable[str], where: str = "manifest.json has all.") -> list[str]:
    """Of many warnings of a kind, as each region may have one, only the first few and a count."""
    kinds = defaultdict(list)
    for warning in warnings:
        # One opens with a name and a colon, or else has its names inside and ends in its remedy.
        _, named, rest = warning.partition(": ")
        words = re.findall(r"[^\W\d_]+", rest or warning)
        kinds[tuple(words[:_TELLING_WORDS] if named else words[-_TELLING_WORDS:])].append(warning)
    lines = []
    for alike in kinds.values():
        if len(alike) > _MOST_ALIKE:
            more = len(alike) - _SHOWN_OF_MANY
            count = f"{more:,} more warnings are like those. {where}"
            alike = [*alike[:_SHOWN_OF_MANY], count]
        lines += alike
    return lines


def print_warnings(warnings: Iterable[object]) -> None:
    sys.stdout.flush()  # so that a log of both streams keeps their order
    for warning in warnings:
        print(f"Warning: {warning}", file=sys.stderr)


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, ensure_ascii=False))


def print_heading(text: str) -> None:
    _console().print(f"\n{text}", style="bold", soft_wrap=True)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]], texts: int = 1) -> None:
    """The first `texts` columns may fold. The others hold numbers."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in headings[:texts]:
        table.add_column(heading, overflow="fold")
    for heading in headings[texts:]:
        table.add_column(heading, justify="right", no_wrap=True)
    for row in rows:
        table.add_row(*row)
    _console().print(table)


def _console() -> Console:
    return Console(markup=False, highlight=False, emoji=False)  # users' names stay text
