"""Following a backtest: its progress, its trackers and their dashboards."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from agrischolar.errors import InputError
from agrischolar.results.status import read_status

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Dashboards:
    """A backtest's running dashboards.

    Attributes:
        links: The address of each, by name.
        absent: Those that weren't started, and where to look instead.
        wait: Blocks until one of them stops, and returns its name and its log file.
    """

    links: dict[str, str]
    absent: dict[str, str]
    wait: Callable[[], tuple[str, Path]]


def status(folder: str | Path) -> dict[str, Any]:
    """Tell how far a backtest has come, from any machine that sees its folder.

    Args:
        folder: The backtest's `out`.

    Returns:
        What `agrischolar status --json` prints: its `state`, the seasons that are `done`,
            `failed`, `waiting` and `running`, and the `seconds_left`.

    Raises:
        InputError: If the folder holds no backtest.
    """
    return asdict(read_status(Path(folder)))


def sync(
    folder: str | Path,
    *,
    mlflow_url: str | None = None,
    optuna_url: str | None = None,
    state_dir: str | Path | None = None,
    detail: str | None = None,
    regions: str | Sequence[str] | None = None,
) -> dict[str, int]:
    """Give MLflow and the Optuna studies the seasons that they lack.

    Args:
        folder: The backtest's `out`.
        mlflow_url: An MLflow server, in place of the last run's.
        optuna_url: A PostgreSQL database, in place of the last run's.
        state_dir: A local disk for the live databases.
        detail: `full` or `compact`, in place of the last run's. `full` rewrites compact seasons.
        regions: The only regions whose compact seasons `detail="full"` rewrites.

    Returns:
        How many seasons each tracker was given.

    Raises:
        InputError: If the folder is in use, or a tracker can't be written.
    """
    from agrischolar.tracking.sync import sync

    given = {"mlflow_url": mlflow_url, "optuna_url": optuna_url, "detail": detail}
    settings = {name: value for name, value in given.items() if value is not None}
    return sync(Path(folder), settings, Path(state_dir) if state_dir else None, regions)


@contextmanager
def ui(folder: str | Path) -> Iterator[Dashboards]:
    """Serve a backtest in MLflow, optuna-dashboard and Prefect, on loopback, for a `with` block.

    Args:
        folder: The backtest's `out`.

    Yields:
        The dashboards, once they are ready.

    Raises:
        InputError: If the folder has none to start.
    """
    from agrischolar.flows.services.dashboards import NAMES, absent, dashboards

    missing = absent(Path(folder))
    if len(missing) == len(NAMES):
        notes = [f"  {name:8} {why}" for name, why in missing.items()]
        raise InputError("\n".join([f"{folder} has no dashboard to start.", *notes]))
    _log.info("Starting the dashboards of %s ...", folder)
    with dashboards(Path(folder)) as running:

        def wait() -> tuple[str, Path]:
            while True:
                for one in running:
                    if not one.child.running:
                        return one.name, one.child.log
                time.sleep(0.5)

        yield Dashboards({one.name: one.link for one in running}, missing, wait)
