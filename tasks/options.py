"""What all the Prefect tasks share."""

from typing import Any

from prefect.cache_policies import NO_CACHE

# Our own files keep the results, and decide what is run again.
TASK_OPTIONS: dict[str, Any] = {
    "task_run_name": "{label}",
    "cache_policy": NO_CACHE,
    "persist_result": False,
}
