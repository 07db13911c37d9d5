"""Workers as SLURM or PBS jobs, through dask-jobqueue, as many as the seasons left can use."""

import asyncio
import logging
import shlex
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import dask
from distributed import Client

from agrischolar import telemetry
from agrischolar.config.cluster import ClusterSettings
from agrischolar.errors import InputError
from agrischolar.tasks.workers import QUIET, Workers, connect

_SUBMIT = {"slurm": "sbatch", "pbs": "qsub"}
_ADAPT_EVERY_S, _IDLE_CHECKS = 2, 30  # so a job is given back after a minute without work


def _require(settings: ClusterSettings) -> None:
    if not find_spec("dask_jobqueue"):
        raise InputError(
            "`cluster:` needs dask-jobqueue. Run `pip install 'agrischolar[cluster]'`."
        )
    if not shutil.which(_SUBMIT[settings.kind]):
        raise InputError(
            f"`cluster:` needs {_SUBMIT[settings.kind]}, which isn't on the PATH. Run this where "
            "jobs can be submitted, or pass --workers to run on this machine."
        )


def job_options(settings: ClusterSettings, logs: Path) -> dict[str, Any]:
    environment = telemetry.SWITCHES | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    exports = [f"export {name}={shlex.quote(value)}" for name, value in environment.items()]
    return {
        "job_name": "agrischolar",
        "cores": settings.cores,
        # Dask replaces a job that ends, as at its walltime, only if it was a single worker.
        "processes": 1,
        "nanny": False,
        "memory": f"{settings.memory_gb} GiB",
        "walltime": settings.walltime,
        "queue": settings.queue,
        "account": settings.account,
        "python": settings.python and shlex.quote(settings.python),
        "job_extra_directives": list(settings.directives),
        "job_script_prologue": [*exports, *settings.prologue],
        "worker_extra_args": ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"],
        "log_directory": str(logs),
        "death_timeout": 120,
    }


@contextmanager
def jobqueue_workers(settings: ClusterSettings, logs: Path) -> Iterator[Workers]:
    _require(settings)
    from dask_jobqueue.pbs import PBSCluster
    from dask_jobqueue.slurm import SLURMCluster

    logs = logs.resolve()
    # dask-jobqueue puts it in the job script as it is.
    if shlex.quote(str(logs)) != str(logs):
        raise InputError(
            f"With `cluster:`, the output folder's path ({logs.parent}) may hold only letters, "
            "digits and - _ . / since it goes into job scripts. Choose another."
        )
    logs.mkdir(exist_ok=True)
    for key in logs.glob(".dask-jobqueue.*"):  # a killed run's certificates
        key.unlink()
    with ExitStack() as stack:
        stack.enter_context(dask.config.set(QUIET))
        try:
            cluster = {"slurm": SLURMCluster, "pbs": PBSCluster}[settings.kind](
                interface=settings.interface,
                security=settings.tls or None,
                shared_temp_directory=str(logs),
                scheduler_options={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
                silence_logs=logging.CRITICAL,
                **job_options(settings, logs),
            )
        except (ValueError, RuntimeError) as error:
            raise InputError(f"The cluster can't be started: {error} Correct `cluster:`.") from None
        stack.enter_context(cluster)
        client = stack.enter_context(connect(cluster))
        yield _Jobs(client, cluster, settings, logs)


class _Jobs(Workers):
    def __init__(self, client: Client, cluster: Any, settings: ClusterSettings, logs: Path) -> None:
        super().__init__(client, settings.max_jobs * settings.cores, f"see {logs}")
        self._cluster, self._settings = cluster, settings

    def wait_until_ready(self, say: Callable[[str], None]) -> None:
        cluster, settings = self._cluster, self._settings
        # The first job is submitted here, so that the queue's refusal is seen and not only logged.
        try:
            cluster.sync(self._submit_first)
        except (RuntimeError, ValueError, OSError) as error:
            reason = " ".join(str(error).rpartition("stderr:")[2].split())
            raise InputError(f"The queue refused the job: {reason} Correct `cluster:`.") from None
        super().wait_until_ready(say)
        cluster.adapt(
            minimum_jobs=settings.min_jobs,
            maximum_jobs=settings.max_jobs,
            interval=f"{_ADAPT_EVERY_S}s",
            wait_count=_IDLE_CHECKS,
            target_duration="1s",
        )

    async def _submit_first(self) -> None:
        self._cluster.scale(jobs=1)
        await self._cluster
        await asyncio.gather(*self._cluster.workers.values())
