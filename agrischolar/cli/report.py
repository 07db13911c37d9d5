"""agrischolar report"""

from typing import Annotated

import typer

from agrischolar.cli import options
from agrischolar.errors import InputError


def report(
    folder: options.Folder,
    ppp: Annotated[bool, typer.Option("--ppp", help="Show money in PPP dollars.")] = False,
    rate: Annotated[
        list[str] | None,
        typer.Option(help="What makes one PPP dollar, as KES=43.3. INR is 20.09. Implies --ppp."),
    ] = None,
    scenario: Annotated[
        str | None, typer.Option(help="The scenario to draw; by default, the base.")
    ] = None,
) -> None:
    """Write a backtest's report.html again, with its figures and tables."""
    from agrischolar.report import write_report

    rates = dict(map(_parse_rate, rate or [])) if ppp or rate else None
    page = write_report(folder, rebuild=True, scenario=scenario, ppp_rates=rates)
    print(f"Wrote {page}, which opens offline. Its exports are beside it, in figures/ and tables/.")


def _parse_rate(text: str) -> tuple[str, float]:
    currency, _, amount = text.rpartition("=")
    try:
        if currency.strip():
            return currency.strip(), float(amount)
    except ValueError:
        pass
    raise InputError(f"--rate {text} can't be read. Write a currency and a number, as KES=43.3.")
