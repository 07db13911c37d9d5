"""A table in Parquet, written and read back a few regions at a time."""

import hashlib
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from agrischolar.errors import InputError
from agrischolar.reading.atomic import replacing
from agrischolar.results.typed_tables import Row, as_frame, typed

FORMAT_VERSION = 1
_MOST_BYTES_HELD = 4_000_000


class RegionWriter:
    """Gathers whole regions until they fill a row group."""

    def __init__(self, file: pq.ParquetWriter, schema: pa.Schema, group_rows: int) -> None:
        self._file, self._schema, self._group_rows = file, schema, group_rows
        self._rows: list[Row] = []

    def add_region(self, rows: Iterable[Row]) -> None:
        self._rows += rows
        if len(self._rows) >= self._group_rows:
            self.flush()

    def flush(self) -> None:
        if self._rows:
            self._file.write_table(typed(self._rows, self._schema), len(self._rows))
            self._rows = []


@contextmanager
def writing_parquet(path: Path, schema: pa.Schema, group_rows: int) -> Iterator[RegionWriter]:
    schema = schema.with_metadata({"format_version": str(FORMAT_VERSION)})
    # The least and greatest of the advisories' texts would only fill the footer.
    searchable = [name for name in schema.names if name != "text"]
    with (
        replacing(path) as draft,
        draft.open("wb") as sink,
        pq.ParquetWriter(
            sink, schema, compression="zstd", use_dictionary=searchable, write_statistics=searchable
        ) as file,
    ):
        writer = RegionWriter(file, schema, group_rows)
        yield writer
        writer.flush()


class KeptTable:
    """The rows that a Parquet file has now, for reading later. It never gives any others.

    A small file is held as its compressed bytes, so it outlives its folder.
    """

    def __init__(self, path: Path, types: Mapping[str, str], keep_alive: object = None) -> None:
        """`keep_alive` is whatever owns the file's folder, if that is a temporary one."""
        self._path, self._types = path.absolute(), types
        self._content = path.read_bytes() if path.stat().st_size <= _MOST_BYTES_HELD else None
        self._keep_alive = keep_alive if self._content is None else None
        self._frame: pd.DataFrame | None = None
        with path.open("rb") as file:
            self._digest = hashlib.file_digest(file, "sha256").digest()

    def frame(self) -> pd.DataFrame:
        """All of it, read once."""
        if self._frame is None:
            with self._opened() as file:
                self._frame = as_frame(file.read(use_threads=False), self._types)
        return self._frame

    def frames(self, names: Sequence[str] | None = None) -> Iterator[pd.DataFrame]:
        """A few whole regions at a time."""
        return (as_frame(group, self._types) for group in self.row_groups(names))

    def row_groups(self, names: Sequence[str] | None = None) -> Iterator[pa.Table]:
        with self._opened() as file:
            for group in range(file.num_row_groups):
                yield file.read_row_group(group, names, use_threads=False)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle takes the rows along, since the file may not be where it is opened."""
        with self._source() as source:
            return vars(self) | {"_content": source.read(), "_keep_alive": None}

    @contextmanager
    def _opened(self) -> Iterator[pq.ParquetFile]:
        with self._source() as source:
            yield pq.ParquetFile(source)

    @contextmanager
    def _source(self) -> Iterator[io.BytesIO | io.BufferedReader]:
        if self._content is not None:
            yield io.BytesIO(self._content)
            return
        remedy = "Open the backtest's folder again with `agrischolar.open_results`."
        try:
            file = self._path.open("rb")
        except OSError as error:
            raise InputError(
                f"This result's rows are in {self._path}, which can't be read "
                f"({error.strerror}). {remedy}"
            ) from None
        with file:
            if hashlib.file_digest(file, "sha256").digest() != self._digest:
                raise InputError(
                    f"{self._path} has been rewritten since this result was made, and no longer "
                    f"has its rows. {remedy}"
                )
            file.seek(0)
            yield file
