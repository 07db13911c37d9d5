"""agrischolar calibrate"""

from pathlib import Path
from typing import Annotated

import typer

from agrischolar.cli.advise import print_warnings


def calibrate(
    field: Annotated[
        Path, typer.Argument(help="A field file, with what the rows share.", show_default=False)
    ],
    observed: Annotated[
        Path,
        typer.Argument(help="A table with a row for each plot and season.", show_default=False),
    ],
    out: Annotated[Path, typer.Option(help="The cultivar file to write.")] = Path("cultivar.yaml"),
    trials: Annotated[int, typer.Option(min=8, help="Each simulates every fitted row.")] = 100,
    fit: Annotated[
        list[str] | None,
        typer.Option(help="A coefficient to fit in place of the crop's own, as P1=150:400."),
    ] = None,
) -> None:
    """Fit a cultivar to observed flowering, maturity and yield."""
    from agrischolar.calibration.run import calibrate_files

    result = calibrate_files(field, observed, out, trials, fit or [])
    print_warnings(result.warnings)
    print(result.report())
    print(f"\nWrote {out}. Name it in a field or a region as `cultivar: {out.name}`.")
