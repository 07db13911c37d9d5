"""agrischolar compare"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich import box
from rich.console import Console
from rich.table import Table

from agrischolar.errors import InputError

if TYPE_CHECKING:
    from agrischolar.report.side_by_side import Block


def compare(
    folders: Annotated[
        list[Path], typer.Argument(help="Two or more backtests' folders.", show_default=False)
    ],
) -> None:
    """Set backtests side by side, and list how their settings differ."""
    if len(folders) < 2:
        raise InputError("Name two or more folders. For one, use `agrischolar report`.")
    from agrischolar.report.backtest import read_backtest
    from agrischolar.report.basis import shortfall
    from agrischolar.report.side_by_side import differences, results

    backtests = [read_backtest(folder) for folder in folders]
    console = Console(markup=False, highlight=False, emoji=False)
    for place, backtest in enumerate(backtests, 1):
        print(f"{place}: {backtest.folder}. {shortfall(backtest)}".strip())
    for block in results(backtests):
        _print_block(console, block)
    print()
    if found := differences(backtests):
        table = _table()
        for heading in ("Setting that differs", *range(1, len(folders) + 1)):
            table.add_column(str(heading), overflow="fold")
        for difference in found:
            table.add_row(difference.setting, *difference.values)
        console.print(table)
    else:
        print("Their settings, inputs and versions are the same.")
    print("\nAll figures are simulated. Change is in profit, from the variant's first row.")


def _table() -> Table:
    return Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)


def _print_block(console: Console, block: "Block") -> None:
    from agrischolar.report.table import SIGNED, counted, number

    if not block.same_seasons:
        title = "no season in common, so the means are of different weather"
    else:
        title = f"mean of {counted(block.rows[0].seasons, 'season')}"
        if block.left_out:
            title += f" in common ({block.left_out:,} left out)"
    console.print(f"\n{block.title}: {title}", style="bold", soft_wrap=True)
    currencies = {row.currency for row in block.rows}
    money = f"{block.rows[0].currency}/ha" if len(currencies) == 1 else "per ha"
    table = _table()
    table.add_column("Variant", overflow="fold")
    for heading in (
        *("Run", "Yield\nkg/ha", "Urea\nkg N/ha", "Water\nmm", f"Profit\n{money}"),
        *(f"Change\n{money}", "95%\ninterval"),
    ):
        table.add_column(heading, justify="right", no_wrap=True)
    for row in block.rows:
        means, change = [number(value) for value in row.means.values()], ["", ""]
        if len(currencies) > 1:
            means[-1] += f" {row.currency}"
        if gap := row.change:
            ends = [number(end, SIGNED) for end in (gap.low, gap.high)]
            change = [number(gap.mean, SIGNED), " to ".join(ends) if all(ends) else "few years"]
        table.add_row(row.variant, str(row.backtest + 1), *means, *change)
    console.print(table)
