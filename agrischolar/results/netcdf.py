"""results.nc, written a few regions at a time, in the form that xarray reads."""

import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from agrischolar.reading.atomic import replacing
from agrischolar.results import columns
from agrischolar.results.streaming import Tables

if TYPE_CHECKING:
    from netCDF4 import Dataset

FORMAT_VERSION = 1
_NO_DATE = np.iinfo(np.int64).min  # as NumPy stores NaT
_DAYS = {"units": "days since 1970-01-01 00:00:00", "calendar": "proleptic_gregorian"}
_CHUNK_CELLS = 4096


def write_netcdf(folder: Path, tables: Tables) -> None:
    import netCDF4

    path, seasons = folder / "results.nc", tables.seasons
    if seasons.empty:
        path.unlink(missing_ok=True)
        return
    axes = {name: pd.Index(sorted(seasons[name].unique())) for name in columns.KEY}
    weeks = {week for part in tables.advisories.frames(["week"]) for week in part["week"].unique()}
    with replacing(path) as draft, netCDF4.Dataset(draft, "w") as file:
        file.setncatts({"title": "Simulated backtest results", "format_version": FORMAT_VERSION})
        for name, values in axes.items():
            _add_axis(file, name, values)
        currency = seasons.groupby("region")["currency"].first().reindex(axes["region"])
        currency = currency.astype(object).fillna("")
        file.createVariable("currency", str, ("region",))[:] = currency.to_numpy(object)

        units = _stored({"ok": "1"} | columns.SEASONS)
        _add_variables(file, axes, units, [seasons.assign(ok=seasons["status"] == "ok")])
        if weeks:
            axes["week"] = pd.Index(sorted(weeks))
            _add_axis(file, "week", axes["week"])
            file["week"].long_name = "the decision's number, each decision_days from sowing"
            units = _stored(columns.ADVISORIES)
            _add_variables(file, axes, units, tables.advisories.frames([*axes, *units]))


def _stored(units: Mapping[str, str | None]) -> dict[str, str | None]:
    """The numbers and the dates."""
    return {name: unit for name, unit in units.items() if unit or name.endswith("date")}


def _add_axis(file: "Dataset", name: str, values: pd.Index) -> None:
    file.createDimension(name, len(values))
    if name in ("year", "week"):
        file.createVariable(name, "i8", (name,))[:] = values.to_numpy(np.int64)
    else:
        file.createVariable(name, str, (name,))[:] = values.to_numpy(object)


def _add_variables(
    file: "Dataset",
    axes: Mapping[str, pd.Index],
    units: Mapping[str, str | None],
    parts: Iterable[pd.DataFrame],
) -> None:
    """Each part has whole regions, and they come in order."""
    variables = {name: _new_variable(file, axes, name, unit) for name, unit in units.items()}
    _, *inner_shape = map(len, axes.values())
    for part in parts:
        regions, *inner = (axis.get_indexer(pd.Index(part[name])) for name, axis in axes.items())
        first, end = regions[0], regions[-1] + 1
        for name, variable in variables.items():
            if part[name].isna().all():  # what isn't written reads as missing
                continue
            values: Any
            if units[name]:
                values, blank = part[name].to_numpy(float, na_value=np.nan), np.nan
            else:
                days = part[name].to_numpy(object, na_value="NaT").astype("datetime64[D]")
                values, blank = days.astype(np.int64), _NO_DATE
            block = np.full((end - first, *inner_shape), blank, values.dtype)
            block[regions - first, *inner] = values
            variable[first:end] = block


def _new_variable(
    file: "Dataset", axes: Mapping[str, pd.Index], name: str, unit: str | None
) -> Any:
    regions, *inner = map(len, axes.values())
    chunk = (min(regions, max(1, _CHUNK_CELLS // math.prod(inner))), *inner)
    variable = file.createVariable(
        f"weekly_{name}" if name in file.variables else name,
        "f8" if unit else "i8",
        tuple(axes),
        compression="zlib",
        complevel=1,
        chunksizes=chunk,
        fill_value=np.nan if unit else _NO_DATE,
    )
    # The default would keep many megabytes of each variable in memory until the file is closed.
    variable.set_var_chunk_cache(size=2 * 8 * math.prod(chunk))
    variable.set_auto_maskandscale(False)
    variable.setncatts(({"units": unit} if unit else _DAYS) | {"coordinates": "currency"})
    return variable
