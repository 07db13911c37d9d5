"""Many cells' series from a grid that may be larger than memory, with each chunk read once."""

import tempfile
import threading
import weakref
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from agrischolar.reading.room import writing_to
from agrischolar.weather.readers.float32 import as_written
from agrischolar.weather.readers.grid_cells import Cell
from agrischolar.weather.record import Floats

if TYPE_CHECKING:
    import xarray as xr

_BLOCK_VALUES = 2_000_000  # held at once, unless one chunk has more
_IN_MEMORY_BYTES = 2**20
_FEW_CELLS = 4


@dataclass(frozen=True)
class Dimensions:
    """A variable's, by their names. One that it lacks counts as having a single value."""

    north: str
    east: str
    time: tuple[str, ...]
    versions: tuple[int, ...] = (0,)
    """The indices along `expver`, from final to preliminary data."""


@dataclass(frozen=True, eq=False)
class Stored:
    """Where a variable's cells lie in the spool, one whole series after another."""

    offset: int
    steps: int
    dtype: np.dtype[Any]
    has_values: NDArray[np.bool_]
    """For each cell."""

    def position(self, cell: int, step: int = 0) -> int:
        return self.offset + (cell * self.steps + step) * self.dtype.itemsize


class Spool:
    """A temporary file. A grid is mostly stored day by day, but is wanted cell by cell."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._end, self._lock = 0, threading.Lock()

    def add(self, variable: "xr.Variable", dims: Dimensions, cells: Sequence[Cell]) -> Stored:
        steps = int(np.prod([variable.sizes[name] for name in dims.time]))
        dtype = np.dtype(np.float32 if variable.dtype == np.float32 else float)
        stored = Stored(self._end, steps, dtype, np.zeros(len(cells), dtype=bool))
        self._end = stored.position(len(cells))
        if self._end > _IN_MEMORY_BYTES:
            self._file.rollover()
        for indices, step, block in _blocks(variable, dims, cells):
            stored.has_values[indices] |= ~np.isnan(block).all(axis=1)
            with writing_to(Path(tempfile.gettempdir())):
                for index, series in zip(indices, block.astype(dtype, copy=False), strict=True):
                    self._file.seek(stored.position(index, step))
                    self._file.write(series.tobytes())
                self._file.flush()
        return stored

    def series(self, stored: Stored, cell: int) -> Floats:
        with self._lock:
            self._file.seek(stored.position(cell))
            data = self._file.read(stored.steps * stored.dtype.itemsize)
        values = np.frombuffer(data, stored.dtype)
        return as_written(values) if stored.dtype == np.float32 else values


def _blocks(
    variable: "xr.Variable", dims: Dimensions, cells: Sequence[Cell]
) -> Iterator[tuple[list[int], int, NDArray[Any]]]:
    """Some cells' indices, a first step, and a row of values for each of those cells."""
    chunks = _chunks(variable, dims, len(cells))
    height, width = chunks.get(dims.north, 1), chunks.get(dims.east, 1)
    tiles: dict[Cell, list[int]] = {}
    for index, (row, column) in enumerate(cells):
        tiles.setdefault((row // height, column // width), []).append(index)
    outer = dims.time[0] if dims.time else ""
    length, chunk = variable.sizes.get(outer, 1), chunks.get(outer, 1)
    inner_steps = int(np.prod([variable.sizes[name] for name in dims.time[1:]]))
    for indices in tiles.values():
        own = np.array([cells[index] for index in indices])
        low, high = own.min(axis=0), own.max(axis=0) + 1
        box = {dims.north: slice(low[0], high[0]), dims.east: slice(low[1], high[1])}
        in_a_chunk = int((high - low).prod()) * chunk * inner_steps * len(dims.versions)
        span = chunk * max(1, _BLOCK_VALUES // in_a_chunk)
        for start in range(0, length, span):
            part = variable.isel(box | {outer: slice(start, start + span)}, missing_dims="ignore")
            yield indices, start * inner_steps, _picked(part, dims, own - low)


def _chunks(variable: "xr.Variable", dims: Dimensions, cells: int) -> dict[str, int]:
    """The lengths of the parts that the file can only read whole, or reads best so."""
    if stored := variable.encoding.get("preferred_chunks"):
        return dict(stored)
    if cells <= _FEW_CELLS or (variable.dims and variable.dims[-1] in dims.time):
        return {}
    return {name: variable.sizes.get(name, 1) for name in (dims.north, dims.east)}


def _picked(part: "xr.Variable", dims: Dimensions, cells: NDArray[Any]) -> NDArray[Any]:
    order = [dims.north, dims.east, "expver", *dims.time]
    axes = [part.dims.index(name) for name in order if name in part.dims]
    axes += [axis for axis in range(part.ndim) if axis not in axes]
    cube = part.values.transpose(axes).reshape([part.sizes.get(name, 1) for name in order])
    rows, columns = (cells % cube.shape[:2]).T
    versions = cube[rows, columns].reshape(len(cells), cube.shape[2], -1)
    # The old layout has final (1) and preliminary (5) data, each empty where the other isn't.
    values = versions[:, dims.versions[0]]
    for version in dims.versions[1:]:
        values = np.where(np.isnan(values), versions[:, version], values)
    return np.asarray(values)
