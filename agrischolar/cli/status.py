"""agrischolar status"""

import json
import shlex
from dataclasses import asdict
from datetime import timedelta
from typing import Annotated

import typer

from agrischolar.cli import options

_MOST_LISTED = 10


def status(
    folder: options.Folder,
    as_json: Annotated[bool, typer.Option("--json", help="Print it as JSON.")] = False,
) -> None:
    """Show a backtest's seasons that are done, running and failed, and the time left."""
    from agrischolar.results.status import read_status

    now = read_status(folder)
    if as_json:
        print(json.dumps(asdict(now), ensure_ascii=False))
        return
    total = now.done + now.failed + now.waiting + len(now.running)
    heading = {
        "running": f"running on {now.workers} worker{'s' * (now.workers != 1)}",
        "finished": "finished",
        "stopped": "stopped; the same backtest command resumes it",
    }
    print(f"{folder}: {heading[now.state]}")
    print(f"  done     {now.done:,} of {total:,} seasons")
    print(f"  running  {len(now.running):,}")
    _list([f"{label}, week {week}" for label, week in now.running.items()], len(now.running))
    print(f"  waiting  {now.waiting:,}")
    print(f"  failed   {now.failed:,}")
    _list([f"{label}: {why}" for label, why in now.failures.items()], now.failed)
    if now.state == "running" and (now.waiting or now.running):
        left = now.seconds_left
        print(f"  left     {'not known yet' if left is None else f'about {timedelta(0, left)}'}")
    if now.untracked:
        command = f"agrischolar sync {shlex.quote(str(folder))}"
        print(f"Not fully written: {' and '.join(now.untracked)}. `{command}` fills in the rest.")


def _list(lines: list[str], count: int) -> None:
    shown = lines[:_MOST_LISTED]
    for line in shown:
        print(f"             {line}")
    if shown and count > len(shown):
        print(f"             and {count - len(shown):,} more")
