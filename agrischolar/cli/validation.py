"""The command that sets a backtest against recorded yields."""

import math
from pathlib import Path
from typing import Annotated, Any

import typer

import agrischolar
from agrischolar.cli import options
from agrischolar.cli.printing import print_heading, print_table, print_warnings
from agrischolar.errors import InputError

_MOST_ROWS, _MOST_NAMES = 40, 30
_HEADINGS = [
    *("Region", "Variant", "Years", "Recorded\nkg/ha", "Simulated\nkg/ha", "Bias\n%"),
    *("Gap\n%", "r", "95%\ninterval"),
]


def validate(
    folder: options.Folder,
    yields: Annotated[
        Path, typer.Argument(help="A table of yields by region and year.", show_default=False)
    ],
    match: Annotated[
        list[str] | None, typer.Option(help="A region's name in the table, as patancheru=Medak.")
    ] = None,
    names: Annotated[
        Path | None, typer.Option(help="A table of such pairs, headed region,observed.")
    ] = None,
    name: Annotated[
        list[str] | None,
        typer.Option(help="The heading of the regions' names. Twice, it gives Medak (Telangana)."),
    ] = None,
    column: Annotated[str | None, typer.Option(help="The heading of the yields.")] = None,
    where: Annotated[
        list[str] | None, typer.Option(help="Only such rows, as Season=Kharif.")
    ] = None,
    unit: Annotated[str | None, typer.Option(help="The yields' unit, as t/ha or bu/acre.")] = None,
    moisture_pct: Annotated[
        float | None, typer.Option(help="Their water; by default, the crop's market moisture.")
    ] = None,
    keep_zeros: Annotated[
        bool, typer.Option("--keep-zeros", help="Take 0 as a failed crop, and not as missing.")
    ] = False,
    year_of: Annotated[
        str | None, typer.Option(help="Whether the table's years are of sowing or of harvest.")
    ] = None,
    crop: Annotated[str | None, typer.Option(help="Which, if the backtest has several.")] = None,
    layout: options.Layout = None,
) -> None:
    """Set a backtest's yields against recorded ones: bias, yield gap and correlation."""
    if match and names:
        raise InputError("Give --match or --names, but not both.")
    compared = agrischolar.validate(
        folder,
        yields,
        names=names or _pairs(match, "--match takes REGION=NAME"),
        name=name or (),
        column=column,
        where=_pairs(where, "--where takes HEADING=VALUE"),
        unit=unit,
        moisture_pct=moisture_pct,
        keep_zeros=keep_zeros,
        year_of=year_of,  # type: ignore[arg-type]
        crop=crop,
        layout=options.layout_options(layout),
    )
    print(compared.basis)
    for scenario, table in compared.table.groupby("scenario", sort=False):
        shown = table if len(table) <= _MOST_ROWS else table[table["pooled"]]
        print_heading(f"Scenario {scenario}")
        print_table(_HEADINGS, map(_row, shown.to_dict("records")), texts=2)
    print("\nSimulated less recorded is the bias as a share of the record, and the yield gap as a")
    print("share of the simulation. r is the correlation of their anomalies about linear trends.")
    _print_names("Regions that the table doesn't name", compared.unmatched_regions)
    _print_names("Names in the table that no region has", compared.unmatched_names)
    print(f"Every row is in {folder / 'observed.csv'}, and every such name in observed.json.")
    print_warnings(compared.warnings)


def _pairs(given: list[str] | None, form: str) -> dict[str, str]:
    parts = [text.partition("=") for text in given or ()]
    if wrong := [key for key, equals, _ in parts if not equals]:
        raise InputError(f"{form}, not {wrong[0]!r}.")
    return {key.strip(): value.strip() for key, _, value in parts}


def _row(row: dict[Any, Any]) -> list[str]:
    def text(key: str, form: str) -> str:
        return "" if math.isnan(row[key]) else format(row[key], form)

    low, high = text("correlation_low", ".2f"), text("correlation_high", ".2f")
    return [
        f"{row['regions']:,} pooled" if row["pooled"] else row["region"],
        row["variant"],
        str(row["years"]),
        *(text(key, ",.0f") for key in ("observed_kg_ha", "simulated_kg_ha")),
        text("bias_pct", "+,.0f"),
        text("yield_gap_pct", ",.0f"),
        text("anomaly_correlation", ".2f"),
        f"{low} to {high}" if low else "",
    ]


def _print_names(title: str, names: tuple[str, ...]) -> None:
    from agrischolar.reading.names import listed

    if names:
        print(f"{title}: {listed(names, _MOST_NAMES)}.")
