"""Workers as SLURM or PBS jobs, through dask-jobqueue, as many as the seasons left can use."""

import logging
import shlex
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import dask
from distributed import Client, Security, Status

from agrischolar import telemetry
from agrischolar.config.cluster import ClusterSettings
from agrischolar.errors import InputError
from agrischolar.tasks.cluster.child import scratch_folder
from agrischolar.tasks.cluster.workers import QUIET, Workers, connect

_log = logging.getLogger(__name__)
_ADAPT_EVERY_S, _IDLE_CHECKS = 2, 30  # so a job is given back after a minute without work
_ASK_QUEUE_EVERY_S = 20  # and only while a job has no worker, since all users share the controller
_FALSE_STARTS_PER_JOB = 3  # in a row, with nothing achieved between them
_ENDED = {
    *("BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY"),
    *("PREEMPTED", "TIMEOUT"),
}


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
    refusals: list[str] = []
    kind: Any = {"slurm": SLURMCluster, "pbs": PBSCluster}[settings.kind]
    with ExitStack() as stack:
        scratch = str(stack.enter_context(scratch_folder()))
        stack.enter_context(dask.config.set(QUIET | {"temporary-directory": scratch}))
        try:
            cluster = kind(
                job_cls=_reporting(kind.job_cls, refusals),
                interface=settings.interface,
                security=stack.enter_context(_certificate(logs)) if settings.tls else None,
                scheduler_options={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
                silence_logs=logging.CRITICAL,
                **job_options(settings, logs),
            )
        except (ValueError, RuntimeError) as error:
            raise InputError(f"The cluster can't be started: {error} Correct `cluster:`.") from None
        stack.enter_context(cluster)
        client = stack.enter_context(connect(cluster))
        yield _Jobs(client, cluster, settings, logs, refusals)


@contextmanager
def _certificate(folder: Path) -> Iterator[Security]:
    """One for this run, which the scheduler, the driver and the workers all present."""
    made, cert, key = Security.temporary(), folder / "cert.pem", folder / "key.pem"
    try:
        for path, text in ((cert, made.tls_ca_file), (key, made.tls_worker_key)):
            path.unlink(missing_ok=True)
            path.touch(mode=0o600)
            path.write_text(text)
        files = {
            f"tls_{role}_{path.stem}": str(path)
            for role in ("client", "scheduler", "worker")
            for path in (cert, key)
        }
        yield Security(require_encryption=True, tls_ca_file=str(cert), **files)
    finally:
        cert.unlink(missing_ok=True)
        key.unlink(missing_ok=True)


def _reporting(job_class: Any, refusals: list[str]) -> Any:
    """dask-jobqueue leaves a refused or cancelled job in a state that fails the cluster's close."""

    class Job(job_class):  # type: ignore[misc]
        async def start(self) -> None:
            try:
                await super().start()
            except (RuntimeError, ValueError, OSError) as error:
                refusals.append(" ".join(str(error).rpartition("stderr:")[2].split()).rstrip("."))
                self.status = Status.running  # as Dask insists; it stays a job that never comes

        async def close(self) -> None:
            await super().close()
            self.status = Status.closed

    return Job


def _ended_in_slurm(job_ids: list[str]) -> dict[str, str]:
    """How each ended. One that squeue doesn't list may be on another cluster, and is left out."""
    command = ["squeue", "--noheader", "--states=all", "--format=%i %T", "-j", ",".join(job_ids)]
    try:
        listed = subprocess.run(command, capture_output=True, text=True, timeout=10).stdout
    except (OSError, subprocess.TimeoutExpired):
        return {}
    states = (line.partition(" ") for line in listed.splitlines())
    return {job_id: state for job_id, _, state in states if job_id in job_ids and state in _ENDED}


class _Jobs(Workers):
    def __init__(
        self,
        client: Client,
        cluster: Any,
        settings: ClusterSettings,
        logs: Path,
        refusals: list[str],
    ) -> None:
        super().__init__(client, settings.max_jobs * settings.cores, f"see {logs}")
        self._cluster, self._settings, self._refusals = cluster, settings, refusals
        self._logged: set[str] = set()
        self._ask_queue_at_s = time.monotonic() + _ASK_QUEUE_EVERY_S
        self._false_starts_left = 0  # the first job's would be a mistake in the settings

    def wait_until_ready(self) -> None:
        # One job first, so that a mistake in the settings isn't submitted a hundred times.
        self._cluster.scale(jobs=1)
        super().wait_until_ready()
        self.note_progress()
        self._cluster.adapt(
            minimum_jobs=self._settings.min_jobs,
            maximum_jobs=self._settings.max_jobs,
            interval=f"{_ADAPT_EVERY_S}s",
            wait_count=_IDLE_CHECKS,
            target_duration="1s",
        )

    def note_progress(self) -> None:
        self._false_starts_left = _FALSE_STARTS_PER_JOB * self._settings.max_jobs

    def replace_dead(self) -> None:
        """Dask replaces a job whose worker leaves, but never hears of one that didn't join."""
        self._report_refusals()
        if self._settings.kind == "slurm" and time.monotonic() >= self._ask_queue_at_s:
            self._drop_ended_jobs()
            self._ask_queue_at_s = time.monotonic() + _ASK_QUEUE_EVERY_S

    def _drop_ended_jobs(self) -> None:
        names = {job.job_id: name for name, job in [*self._cluster.workers.items()] if job.job_id}
        if len(names) <= len(self.client.nthreads()) or not (ended := _ended_in_slurm([*names])):
            return
        self._false_starts_left -= len(ended)
        if self._false_starts_left < 0:
            job_id, state = ended.popitem()
            raise InputError(
                f"Job {job_id} ended as {state} before it did any work; {self.logs}. Check "
                "`prologue`, `python`, `interface` and `memory_gb` under `cluster:`."
            )
        self._cluster.sync(self._cluster.scale_down, [names[job_id] for job_id in ended])

    def _report_refusals(self) -> None:
        """A job that the queue refused isn't asked for again."""
        if not self._refusals:
            return
        reason, jobs = self._refusals[-1], list(self._cluster.workers.values())
        if jobs and not any(job.job_id for job in jobs):
            raise InputError(f"The queue refused the job: {reason}. Correct `cluster:`.")
        if jobs and reason not in self._logged:
            _log.warning(
                "Warning: the queue refused a job (%s), so there are fewer workers.", reason
            )
            self._logged.add(reason)
