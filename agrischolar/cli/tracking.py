"""The commands that follow a backtest: its progress, its trackers and their dashboards."""

import json
import logging
import shlex
import sys
from contextlib import suppress
from datetime import timedelta
from typing import Annotated

import typer

import agrischolar
from agrischolar.cli import options
from agrischolar.logs import log_to
from agrischolar.report.plurals import counted

_MOST_LISTED = 10


def status(
    folder: options.Folder,
    as_json: Annotated[bool, typer.Option("--json", help="Print it as JSON.")] = False,
) -> None:
    """Show a backtest's seasons that are done, running and failed, and the time left."""
    now = agrischolar.status(folder)
    if as_json:
        print(json.dumps(now, ensure_ascii=False))
        return
    running = now["running"]
    total = now["done"] + now["failed"] + now["waiting"] + len(running)
    heading = {
        "running": f"running on {counted(now['workers'], 'worker', 'd')}",
        "finished": "finished",
        "stopped": "stopped; the same backtest command resumes it",
    }
    print(f"{folder}: {heading[now['state']]}")
    print(f"  done     {now['done']:,} of {total:,} seasons")
    print(f"  running  {len(running):,}")
    _list([f"{label}, {now['step']} {week}" for label, week in running.items()], len(running))
    print(f"  waiting  {now['waiting']:,}")
    print(f"  failed   {now['failed']:,}")
    _list([f"{label}: {why}" for label, why in now["failures"].items()], now["failed"])
    if now["state"] == "running" and (now["waiting"] or running):
        left_s = now["seconds_left"]
        print("  left    ", "not known yet" if left_s is None else f"about {timedelta(0, left_s)}")
    if now["untracked"]:
        trackers = " and ".join(now["untracked"])
        command = f"agrischolar sync {shlex.quote(str(folder))}"
        print(f"Not fully written: {trackers}. `{command}` fills in the rest.")


def _list(lines: list[str], count: int) -> None:
    shown = lines[:_MOST_LISTED]
    for line in shown:
        print(f"             {line}")
    if shown and count > len(shown):
        print(f"             and {count - len(shown):,} more")


def sync(
    folder: options.Folder,
    mlflow_url: Annotated[
        str | None, typer.Option(help="An MLflow server, in place of the last run's.")
    ] = None,
    optuna_url: Annotated[
        str | None, typer.Option(help="A PostgreSQL database, in place of the last run's.")
    ] = None,
    state_dir: options.StateDir = None,
    detail: Annotated[
        str | None, typer.Option(help="full or compact, in place of the last run's.")
    ] = None,
    regions: Annotated[
        str | None, typer.Option(help="Give full detail to only these, separated by commas.")
    ] = None,
) -> None:
    """Give MLflow and the Optuna studies the seasons that they lack."""
    with log_to(logging.StreamHandler()):
        counts = agrischolar.sync(
            folder,
            mlflow_url=mlflow_url,
            optuna_url=optuna_url,
            state_dir=state_dir,
            detail=detail,
            regions=regions,
        )
    for tracker, count in counts.items():
        added = f": {counted(count, 'season', 'd')} added" if count else ""
        print(f"{tracker} is up to date{added}.")


def ui(folder: options.Folder) -> None:
    """Browse a backtest in MLflow, optuna-dashboard and Prefect."""
    shown_log = log_to(logging.StreamHandler(sys.stdout))
    with suppress(KeyboardInterrupt), shown_log, agrischolar.ui(folder) as dashboards:
        places = dashboards.links | dashboards.absent
        page = folder / "report.html"
        if page.is_file():
            places["Report"] = page.resolve().as_uri()
        for name, place in places.items():
            print(f"  {name:8} {place}")
        print("Ready. Ctrl-C stops them all.", flush=True)
        name, log = dashboards.wait()
        print(f"{name} stopped, so the others do too. The cause is in {log}.", file=sys.stderr)
        raise typer.Exit(1)
