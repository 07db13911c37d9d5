"""Fields' advisories as Prefect tasks: a handful in the driver's threads, and more on Dask.

The driver reads every file and service, so workers need no disk or quota.
"""

import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from functools import cache, partial
from importlib.metadata import version
from typing import TYPE_CHECKING, Any
from uuid import UUID

from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.task_runners import ThreadPoolTaskRunner

from agrischolar.advisory.rules.earlier import EarlierAdvisory
from agrischolar.advisory.wording.document import Advisory
from agrischolar.config.engines import BUILT_IN
from agrischolar.errors import InputError, SeasonError
from agrischolar.live.advise import advise_case, with_history
from agrischolar.live.case import FieldCase, read_case
from agrischolar.live.field_list import Listed
from agrischolar.live.settings import FieldSettings
from agrischolar.policies.registry import needs

if TYPE_CHECKING:
    from agrischolar.tasks.cluster.workers import Workers

Issued = tuple[Listed, Advisory | Exception, UUID | None]
"""A field, its advisory or why it has none, and its Prefect task run if that came to an end."""

_HANDFUL = 8  # which are advised in about the time that Dask's workers take to start
_TRIES = 3
_POLL_S = 0.1


@task(name="field", task_run_name="{label}", cache_policy=NO_CACHE, persist_result=False)
def field_task(label: str, advise: Callable[[], Advisory]) -> Advisory:
    return advise()


def need_workers(fields: Sequence[Listed]) -> bool:
    """Whether they are many, or one could crash its process and take the others with it."""
    return len(fields) > _HANDFUL or any(map(_runs_foreign_code, fields))


def _runs_foreign_code(field: Listed) -> bool:
    if isinstance(field.source, InputError):
        return False
    try:
        settings = field.source.validated(FieldSettings)
    except Exception:  # it fails when it is read, and nothing of it runs
        return False
    variant = settings.variant
    return bool(settings.engine not in BUILT_IN or variant.plugins or needs(variant).model_calls)


def advise_in_threads(fields: Iterable[Listed], today: date, threads: int) -> Iterator[Issued]:
    """Most of the time goes to simulators, which are processes of their own."""
    calls = []
    for field in fields:  # all before any thread starts, since reading catches Python's warnings
        try:
            calls.append((field, {"label": field.name, "advise": _read(field, today)}))
        except Exception as error:  # whatever it is, it is this field's alone
            yield field, error, None
    with ThreadPoolTaskRunner[Any](max_workers=threads) as runner:
        futures = [(field, runner.submit(field_task, call)) for field, call in calls]
        for field, future in futures:
            yield field, _result(future), future.task_run_id


def advise_on_workers(
    fields: Iterable[Listed], today: date, workers: "Workers", reach_prefect: Callable[[], bool]
) -> Iterator[Issued]:
    """Each as it finishes. One whose worker is lost is tried again."""
    from distributed import KilledWorker

    client, as_tasks = workers.client, reach_prefect()
    waiting, running = deque(sorted(fields, key=_weather_source)), dict[Any, Listed]()
    # A worker dies with all that it holds, so a last try is made alone, and blames only the cause.
    losses, last_tries = Counter[str](), deque[Listed]()
    while waiting or running or last_tries:
        if not waiting and not running:
            waiting.append(last_tries.popleft())
        threads = max(workers.most_threads, sum(client.nthreads().values()), 1)
        while waiting and len(running) < 2 * threads:
            field = waiting.popleft()
            try:
                advise = _read(field, today)
            except Exception as error:
                yield field, error, None
                continue
            call = (field_task, field.name, advise) if as_tasks else (advise,)
            running[client.submit(*call, pure=False)] = field
        if not (done := [future for future in running if future.done()]):
            time.sleep(_POLL_S)
        for future in done:
            field, task_run = running.pop(future), getattr(future, "task_run_id", None)
            workers.note_progress()
            result = _result(future)
            if isinstance(result, KilledWorker):
                losses[field.name] += 1
                if losses[field.name] < _TRIES:
                    (last_tries if losses[field.name] == _TRIES - 1 else waiting).append(field)
                    continue
                result = SeasonError(f"Its worker died {_TRIES} times; {workers.logs}.")
                task_run = None
            elif isinstance(result, Exception) and task_run:
                as_tasks = as_tasks and reach_prefect()
                if not as_tasks:  # losing Prefect must not cost an advisory
                    waiting.append(field)
                    continue
            yield field, result, task_run
        workers.replace_dead()


def _weather_source(field: Listed) -> str:
    """Only the last few files are remembered, so the fields of one station go together."""
    return "" if isinstance(field.source, InputError) else str(field.source.values.get("weather"))


def _read(field: Listed, today: date) -> Callable[[], Advisory]:
    if isinstance(field.source, InputError):
        raise field.source
    case, earlier = with_history(read_case(field.source, today), field.history)
    return partial(_issue, case, earlier, _own_version())


def _result(future: Any) -> Advisory | Exception:
    try:
        advisory: Advisory = future.result()
    except Exception as error:
        return error
    return advisory


@cache
def _own_version() -> str:
    return version("agrischolar")


def _issue(case: FieldCase, earlier: EarlierAdvisory | None, driver: str) -> Advisory:
    wanted, own = (driver, case.engine_version), (_own_version(), case.engine.version())
    if own != wanted:
        raise SeasonError(
            f"A worker has agrischolar {' and '.join(own)}, not {' and '.join(wanted)}. Install "
            "the same on every machine."
        )
    return advise_case(case, earlier)
