"""A client of a folder's mlflow.db, or of an MLflow server."""

import logging
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from agrischolar import telemetry
from agrischolar.reading.atomic import replacing
from agrischolar.results.folder import sqlite_url
from agrischolar.tracking.empty_databases import copy_empty, keep_empty
from agrischolar.tracking.environment import defaults

if TYPE_CHECKING:
    from mlflow import MlflowClient

_SETTINGS = {
    # MLflow would retry for minutes, and a request that is sent twice can make two runs.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "30",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    # It would keep its connections for good, and they would outlive a file that is replaced.
    "MLFLOW_SQLALCHEMYSTORE_POOLCLASS": "NullPool",
}


def load_mlflow() -> None:
    telemetry.switch_off()
    import_module("mlflow")
    logging.getLogger("mlflow").setLevel(logging.WARNING)
    # It prints the traceback of each database error that it raises, and we report those.
    logging.getLogger("mlflow.store.db.utils").setLevel(logging.CRITICAL)


@contextmanager
def mlflow_client(place: Path | str) -> Iterator["MlflowClient"]:
    """For an SQLite file or a server's URL."""
    load_mlflow()
    from mlflow import MlflowClient

    with defaults(_SETTINGS):
        if isinstance(place, Path) and not place.exists() and not copy_empty("mlflow", place):
            # Whole or not at all: MLflow can't open one whose migrations were cut short. It
            # remembers the addresses that it has set up, so each draft has a new name.
            with replacing(place, uuid.uuid4().hex) as draft:
                MlflowClient(sqlite_url(draft)).search_experiments()
                keep_empty("mlflow", draft)
        # With an option, so that it shares no connection with a user's own client of the file.
        url = f"{sqlite_url(place)}?timeout=60" if isinstance(place, Path) else place
        yield MlflowClient(tracking_uri=url, registry_uri=url)


def open_experiment(
    client: "MlflowClient",
    name: str,
    artifacts: str | None = None,
    tags: dict[str, str] | None = None,
) -> str:
    """The id of the experiment of that name, which is created if there is none to write to."""
    if known := client.get_experiment_by_name(name):
        if known.lifecycle_stage == "active":
            return str(known.experiment_id)
        # A deleted one keeps its name, and can be renamed only while it is restored. Leaving it
        # restored would bring back all that was deleted, with the runs that we had replaced.
        client.restore_experiment(known.experiment_id)
        try:
            client.rename_experiment(known.experiment_id, f"{name} (deleted {known.experiment_id})")
        finally:
            client.delete_experiment(known.experiment_id)
    return client.create_experiment(name, artifacts, tags)
