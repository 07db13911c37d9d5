"""Sending a chunk to a worker without the large values that it shares with other chunks.

Those wait on the scheduler while a chunk that needs them is submitted. A worker fetches each one
the first time that it meets its name, and keeps it. They are the scheduler's metadata, because a
change to its datasets waits until it has taken in every task that was submitted before.
"""

import copyreg
import io
import pickle
import zlib
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache, partial
from typing import Any

from distributed import Client

from agrischolar.knowledge import Library
from agrischolar.weather.record import Weather

_INPUTS = "-inputs"
_KEPT_VALUES = 256  # a region's record of 40 years takes 0.5 MB
_FEWEST_SHARED_DAYS = 1000  # a forecast or one season is cheaper to send than to ask for


class SharedInputs:
    """The driver's side."""

    def __init__(self, client: Client, prefix: str) -> None:
        self._client, self._prefix = client, prefix + _INPUTS
        self._users: Counter[str] = Counter()
        self.clear()  # what a killed run left

    def pack(self, value: object) -> tuple[bytes, list[str]]:
        """The value, and the names to `release` when no worker will unpack it any more."""
        shared: dict[str, object] = {}

        def by_name(part: Weather | Library) -> Any:
            if isinstance(part, Weather) and len(part) < _FEWEST_SHARED_DAYS:
                return Weather, (part.start, part.values)
            shared[part.digest] = part
            return _fetch, (part.digest,)

        packer = pickle.Pickler(file := io.BytesIO())
        packer.dispatch_table = copyreg.dispatch_table | {Weather: by_name, Library: by_name}
        packer.dump(value)
        for name, part in shared.items():
            if not self._users[name]:
                self._client.set_metadata([self._prefix, name], _compressed(part))
            self._users[name] += 1
        return file.getvalue(), list(shared)

    def release(self, names: Iterable[str]) -> None:
        for name in names:
            self._users[name] -= 1
            if not self._users[name]:
                del self._users[name]
                self._client.set_metadata([self._prefix, name], None)

    def clear(self) -> None:
        self._client.set_metadata([self._prefix], {})


def _compressed(part: object) -> bytes:
    """Hundreds of regions' weather may be waiting, in the driver's own memory."""
    return zlib.compress(pickle.dumps(part), level=1)


def unpack(packed: bytes, client: Client, prefix: str) -> Any:
    class Unpacker(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            found = super().find_class(module, name)
            return partial(_fetch, client, prefix) if found is _fetch else found

    return Unpacker(io.BytesIO(packed)).load()


@lru_cache(maxsize=_KEPT_VALUES)
def _fetch(client: Client, prefix: str, name: str) -> Any:
    return pickle.loads(zlib.decompress(client.get_metadata([prefix + _INPUTS, name])))
