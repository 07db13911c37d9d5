"""agrischolar init"""

import shlex
from pathlib import Path
from typing import Annotated

import typer


def init(folder: Annotated[Path, typer.Argument(help="Where to write.")] = Path()) -> None:
    """Write a commented experiment and field file to start from."""
    from agrischolar import api

    for path in api.init(folder):
        print(f"Wrote {path}")
    print(f"Next: agrischolar check {shlex.quote(str(folder / 'experiment.yaml'))}")
    print(f"  or: agrischolar advise {shlex.quote(str(folder / 'field.yaml'))} --date 2010-07-09")
