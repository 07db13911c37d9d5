"""The types of the tables' columns, in Arrow and in pandas."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from agrischolar.results import columns

Row = Sequence[Any]
"""A value for each of a schema's fields."""


def schema_of(
    units: Mapping[str, str | None], counts: Collection[str], flags: Collection[str] = ()
) -> pa.Schema:
    """The keys, and then these columns. A number has its `units` in its field's metadata."""
    fields = [
        pa.field(name, pa.int64() if name == "year" else pa.string(), nullable=False)
        for name in columns.KEY
    ]
    for name, unit in units.items():
        if unit:
            kind = pa.bool_() if name in flags else pa.int64() if name in counts else pa.float64()
            fields.append(pa.field(name, kind, metadata={"units": unit}))
        else:
            fields.append(pa.field(name, pa.date32() if name.endswith("date") else pa.string()))
    return pa.schema(fields)


def typed(rows: Sequence[Row], schema: pa.Schema) -> pa.Table:
    """None and NaN both become null."""
    if not rows:
        return schema.empty_table()
    arrays = []
    for field, values in zip(schema, zip(*rows, strict=True), strict=True):
        if _is_text(field.type):
            array = pa.array([None if one is None else str(one) for one in values], pa.string())
        else:
            array = pa.array(np.array(values, float), from_pandas=True)
        arrays.append(array.cast(field.type))
    return pa.Table.from_arrays(arrays, schema=schema)


def as_frame(table: pa.Table, types: Mapping[str, str]) -> pd.DataFrame:
    """As the CSV files have it, with dates as text.

    A number that `types` doesn't name is a float, unless its whole column is blank.
    """
    series = {}
    for name, column in zip(table.column_names, table.columns, strict=True):
        if name not in types and column.null_count == len(column):
            series[name] = pd.Series([None] * len(column), dtype=object)
        elif _is_text(column.type):
            series[name] = column.cast(pa.string()).to_pandas()
        else:
            series[name] = column.to_pandas().astype(types.get(name, "float64"))
    return pd.DataFrame(series, copy=False)


def frame_types(schema: pa.Schema) -> dict[str, str]:
    """For each number, the type in pandas that holds it with its blanks."""
    kinds = {pa.float64(): "float64", pa.int64(): "Int64", pa.bool_(): "boolean"}
    types = {field.name: kinds[field.type] for field in schema if field.type in kinds}
    return types | {"year": "int64"}


def _is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.date32())
