"""Many regions on one gridded file, or on one station's."""

import tracemalloc
from collections import Counter

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from agrischolar.config.experiment import load_experiment
from agrischolar.errors import InputError
from agrischolar.weather.coverage import usable_regions
from agrischolar.weather.load import load_weather
from agrischolar.weather.readers import grid_blocks
from agrischolar.weather.readers.float32 import as_written
from agrischolar.weather.readers.grid_blocks import Dimensions, Spool
from tests.builders import REGION
from tests.weather.samples import invent

RECORD = invent(40)
UNITS = {"tmin": "degC", "tmax": "degC", "rain": "mm", "radiation": "MJ/m2"}
pytestmark = pytest.mark.filterwarnings("ignore:Consolidated metadata")


def cell_values(row, column):
    return (RECORD.values + np.array([row, row, column, 0]) / 10).round(2)


def grid(size=4):
    cube = np.array([[cell_values(r, c) for c in range(size)] for r in range(size)], "float32")
    cube[0, 1] = np.nan  # the sea
    variables = {
        name: (("time", "lat", "lon"), cube[..., at].transpose(2, 0, 1), {"units": unit})
        for at, (name, unit) in enumerate(UNITS.items())
    }
    steps = 0.25 * np.arange(size)
    times = RECORD.dates.astype("M8[ns]")
    return xr.Dataset(variables, {"time": times, "lat": 17 + steps, "lon": 78 + steps})


def experiment(weather, sites):
    regions = [
        REGION | {"name": name, "latitude": north, "longitude": east, "weather": str(weather)}
        for name, (north, east) in sites.items()
    ]
    return load_experiment({"regions": regions})


@pytest.mark.parametrize("kind", ["netcdf", "zarr 2", "zarr 3"])
def test_each_region_gets_its_own_cell_from_one_opening(tmp_path, monkeypatch, kind):
    path = tmp_path / "weather"
    if kind == "netcdf":
        grid().to_netcdf(path, encoding={name: {"chunksizes": (7, 2, 3)} for name in UNITS})
    else:
        chunks = {name: {"chunks": (25, 2, 3)} for name in UNITS}
        grid().to_zarr(path, encoding=chunks, zarr_format=int(kind[-1]))
    opened, real = [], xr.open_dataset
    monkeypatch.setattr(xr, "open_dataset", lambda *a, **k: opened.append(a) or real(*a, **k))
    cells = [(0, 0), (3, 3), (1, 2), (2, 0), (3, 1), (1, 3)]
    sites = {f"r{r}{c}": (17.1 + r / 4, 77.9 + c / 4) for r, c in cells}
    usable, warnings = usable_regions(experiment(path, sites))
    for region, cell in zip(usable.regions, cells, strict=True):
        np.testing.assert_array_equal(
            load_weather(usable, region).weather.values, cell_values(*cell)
        )
    assert (len(opened), warnings) == (1, [])


def test_regions_off_the_grid_and_on_empty_cells_are_named_together(tmp_path):
    grid().to_netcdf(path := tmp_path / "weather.nc")
    sites = {"a": (17, 78), "sea": (17, 78.25), "far": (18.1, 78), "farther": (17, -78)}
    with pytest.raises(InputError) as refusal:
        usable_regions(experiment(path, sites))
    assert str(refusal.value).splitlines()[:3] == [
        "3 of 4 regions can't be run.",
        "sea lies on a cell of weather.nc that has no data.",
        "Each of these lies off the grid of weather.nc, which covers latitudes 17 to 17.75 and "
        "longitudes 78 to 78.75: far, farther.",
    ]
    table = tmp_path / "regions.csv"
    table.write_text("name,lat,lon\n" + "".join(f"{k},{n},{e}\n" for k, (n, e) in sites.items()))
    regions = {"file": table, "leave_out": "unusable", "defaults": REGION | {"weather": path}}
    kept, (warning,) = usable_regions(load_experiment({"regions": regions}))
    assert [region.name for region in kept.regions] == ["a"]
    assert warning.startswith("3 region(s) are left out. sea lies")


def test_a_site_just_beyond_the_edge_is_warned_of(tmp_path):
    grid().to_netcdf(path := tmp_path / "weather.nc")
    both = experiment(path, {"in": (17.87, 78), "out": (17.95, 78)})
    warned = ["just outside the grid" in str(load_weather(both, r).warnings) for r in both.regions]
    assert warned == [False, True]


def test_a_rewritten_chunk_of_a_store_is_seen_by_the_next_backtest(tmp_path):
    grid().to_zarr(path := tmp_path / "weather.zarr")
    both = experiment(path, {"a": (17, 78), "b": (17.5, 78)})
    before = load_weather(both, both.regions[0]).weather
    wetter = (grid()[["rain"]] + 1).drop_vars(["time", "lat", "lon"])
    wetter.to_zarr(path, region={"time": slice(None)})
    usable_regions(both)
    assert load_weather(both, both.regions[0]).weather.rain_mm == pytest.approx(before.rain_mm + 1)


def test_regions_that_share_a_station_are_each_checked_at_their_own_site():
    sites = {"here": (17.5, 78.27), "south": (-30, 78.27), "again": (17.5, 78.27)}
    shared = experiment(REGION["weather"], sites)
    here = load_weather(shared, shared.regions[0])
    south = load_weather(shared, shared.regions[1])
    assert "doesn't fit latitude -30" in str(south.warnings)
    assert south.weather != here.weather  # some June days are too bright for it
    assert load_weather(shared, shared.regions[2]) == here


class Watched(xr.backends.BackendArray):
    """A grid that exists only as it is read. Each value tells its own place."""

    dtype = np.dtype(float)

    def __init__(self, shape):
        self.shape, self.reads = shape, []

    def __getitem__(self, key):
        spans = [np.arange(size)[part] for size, part in zip(self.shape, key.tuple, strict=True)]
        self.reads.append(spans)
        first, second, third = np.ix_(*spans)
        return first * 1e6 + second * 1e3 + third


def spooled(shape, chunks, cells):
    source, dims = Watched(shape), ("time", "lat", "lon")
    encoding = {"preferred_chunks": dict(zip(dims, chunks, strict=True))}
    variable = xr.Variable(dims, xr.core.indexing.LazilyIndexedArray(source), encoding=encoding)
    spool = Spool()
    return source, spool, spool.add(variable, Dimensions("lat", "lon", ("time",)), cells)


@given(
    st.tuples(st.integers(1, 30), st.integers(1, 9), st.integers(1, 9)),
    st.sets(st.tuples(st.integers(0, 8), st.integers(0, 8)), min_size=1, max_size=8),
    st.integers(20, 500),
)
def test_no_chunk_is_read_twice_or_for_nothing(chunks, cells, block_values):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(grid_blocks, "_BLOCK_VALUES", block_values)
        source, spool, stored = spooled((30, 9, 9), chunks, sorted(cells))
    for index, (row, column) in enumerate(sorted(cells)):
        assert spool.series(stored, index).tolist() == list(
            np.arange(30) * 1e6 + row * 1e3 + column
        )
    touched = Counter()
    for spans in source.reads:
        times, rows, columns = ({*span // size} for span, size in zip(spans, chunks, strict=True))
        touched.update((t, r, c) for t in times for r in rows for c in columns)
    assert set(touched.values()) == {1}
    assert {key[1:] for key in touched} == {(r // chunks[1], c // chunks[2]) for r, c in cells}


def test_memory_is_bounded_by_a_block_and_not_by_the_grid_or_its_cells(monkeypatch):
    monkeypatch.setattr(grid_blocks, "_BLOCK_VALUES", 100_000)
    cells = [(row, column) for row in range(0, 30, 2) for column in range(0, 30, 2)]
    tracemalloc.start()
    _, _, stored = spooled((5000, 30, 30), (1, 30, 30), cells)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < stored.position(len(cells)) / 3


@given(arrays(np.float32, 50, elements=st.floats(width=32)), st.integers(0, 2**32))
def test_32_bit_values_become_the_decimals_that_they_print_as(odd, seed):
    random = np.random.default_rng(seed)
    usual = random.normal(size=300) * 10.0 ** random.integers(-15, 12, 300)
    values = np.concatenate([odd, usual, usual.round(1)]).astype(np.float32)
    np.testing.assert_array_equal(as_written(values), values.astype(str).astype(float))


def test_all_the_regions_can_be_run_after_a_part_of_them(tmp_path):
    grid().to_netcdf(path := tmp_path / "weather.nc")
    both = experiment(path, {"a": (17, 78), "b": (17.5, 78)})
    usable_regions(both.select(regions="a"))
    usable, _ = usable_regions(both)
    values = load_weather(usable, usable.regions[1]).weather.values
    np.testing.assert_array_equal(values, cell_values(2, 0))
