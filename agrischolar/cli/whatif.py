"""agrischolar whatif"""

import datetime
import json
from typing import Annotated

import typer

from agrischolar.cli.advise import AsJson, Date, FieldFile, print_warnings


def whatif(
    field: FieldFile,
    irrigate: Annotated[float | None, typer.Option(help="Millimetres of water.")] = None,
    urea: Annotated[
        float | None, typer.Option(help="Kilograms of urea (the product, not N) per hectare.")
    ] = None,
    on: Annotated[str | None, typer.Option(help="The dose's day; by default, --date.")] = None,
    sow: Annotated[
        str | None, typer.Option("--sow", "--sowing-date", help="Another sowing date.")
    ] = None,
    date: Date = None,
    as_json: AsJson = False,
) -> None:
    """The change in yield, profit and leaching from one dose, or another sowing date."""
    from agrischolar.live.settings import day_option
    from agrischolar.live.whatif import what_if

    today = day_option("--date", date) or datetime.date.today()
    answer = what_if(field, today, irrigate, urea, day_option("--on", on), day_option("--sow", sow))
    print_warnings(answer["warnings"])
    if as_json:
        print(json.dumps(answer, indent=2, ensure_ascii=False))
        return
    rows = {
        "yield_kg_ha": ("Dry grain, kg", 0),
        "profit": (f"Profit, {answer['currency']}", 0),
        "leached_n_kg_ha": ("Leached N, kg", 1),
        "urea_n_kg_ha": ("Urea N, kg", 0),
        "irrigation_mm": ("Irrigation, mm", 0),
    }
    print(f"{answer['name']}: {answer['question']}\n")
    print(f"{'Season, per hectare':<22}{'Without':>10}{'Change':>10}{'Lowest':>10}{'Highest':>10}")
    for name, (label, places) in rows.items():
        change = "".join(f"{value:>+z10,.{places}f}" for value in answer["change"][name].values())
        print(f"{label:<22}{answer['without'][name]:>10,.{places}f}{change}")
    if years := answer["analog_years"]:
        print(f"\nIt pays in {answer['years_it_pays']} of {len(years)} similar years.")
    else:
        print("\nThe season is over, so this is on its own weather.")
    print(*answer["basis"], sep="\n")
