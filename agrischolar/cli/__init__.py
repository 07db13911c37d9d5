"""The `agrischolar` command. Each module is one subcommand, and imports what it needs late."""

import signal
import sys
import warnings
from importlib.metadata import version
from typing import Annotated, Any

import typer

from agrischolar.cli import (
    advise,
    advise_all,
    backtest,
    calibrate,
    check,
    compare,
    demo,
    deploy,
    doctor,
    init,
    knowledge,
    llm_check,
    report,
    simulate,
    status,
    sync,
    ui,
    weather,
    whatif,
)
from agrischolar.errors import InputError, SeasonError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
app.command()(demo.demo)
app.command()(init.init)
app.command()(check.check)
app.command()(backtest.backtest)
app.command()(status.status)
app.command()(sync.sync)
app.command()(deploy.deploy)
app.command()(report.report)
app.command()(ui.ui)
app.command()(compare.compare)
app.command()(advise.advise)
app.command()(advise_all.advise_all)
app.command()(whatif.whatif)
app.command()(calibrate.calibrate)
app.command()(simulate.simulate)
app.command()(weather.weather)
app.command()(llm_check.llm_check)
app.command()(doctor.doctor)
app.add_typer(knowledge.app, name="knowledge")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"agrischolar {version('agrischolar')}")
        raise typer.Exit


@app.callback()
def _root(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Weekly urea and irrigation advisories, backtested in a crop simulator."""


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    print(f"Warning: {message}", file=sys.stderr)


def main() -> None:
    warnings.showwarning = _show_warning
    # A cluster's scheduler ends a job with SIGTERM; clean up as after Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app(prog_name="agrischolar")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except SeasonError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
