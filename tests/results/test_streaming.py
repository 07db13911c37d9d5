"""Tables that are built a few regions at a time equal those that are built whole."""

import tempfile
from contextlib import closing, contextmanager
from datetime import date
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xarray as xr
from hypothesis import example, given, settings
from hypothesis import strategies as st

from agrischolar.advisory.records import WeekRecord
from agrischolar.backtesting.records import SeasonKey, SeasonRecord
from agrischolar.reading.csv_output import csv_text
from agrischolar.results import netcdf
from agrischolar.results.store import Store
from agrischolar.results.streaming import read_store, write_tables
from tests.results.whole_tables import whole_dataset, whole_tables

NAMES = ["007", "=1+1", "NA", 'a, "b"\nc', "ಮಂಡ್ಯ"]
SOWN = {"sowing_date": "2001-06-15", "currency": "INR", "crop": "maize"}
SOWING = {"date": "2001-06-15", "days_after_sowing": 0, "operation": "sow", "cost": 3}
SOWING |= {"simulated": True, "planned": False}

# Each kind of value by which pandas would choose a column's type.
numbers = st.sampled_from([None, 0, 3, 2.0, -0.00001, 1234.56789, 1e16, float("nan")])
week_values = st.fixed_dictionaries(
    {
        "irrigation_max": numbers,
        "urea_n_max": st.sampled_from([60, 60, 60, 60.0]),
        "readings_used": st.sampled_from([1, 2, 3, None]),
        "invalid_commands": st.sampled_from([None, 1]),
        "irrigation_date": st.sampled_from([None, "1969-12-31", "2001-06-20"]),
        "text": st.sampled_from([None, "", "-5 °C", 'Say "no",\nthen wait.']),
    }
)
season_values = st.fixed_dictionaries(
    {"straw_kg_ha": numbers, "twin_fit": st.sampled_from([None, "one", "other"])}
)
keys = st.builds(
    SeasonKey,
    st.sampled_from(NAMES),
    st.integers(2001, 2003),
    st.sampled_from(["base", "dry"]),
    st.sampled_from(["pop", "+mine"]),
)
seasons = st.tuples(
    st.sampled_from(["ok", "ok", "failed", "running"]),
    season_values,
    st.lists(week_values, max_size=3),
)
WHOLE_IN_ONE_REGION = {
    SeasonKey("a", 2001, "base", "pop"): ("ok", {"twin_fit": "one"}, [{"readings_used": 1}] * 2),
    SeasonKey("b", 2002, "base", "pop"): ("failed", {}, []),
    SeasonKey("c", 2003, "base", "pop"): ("ok", {"twin_fit": "one"}, [{"text": "Wait."}]),
}


@contextmanager
def stored(contents):
    with tempfile.TemporaryDirectory() as folder, closing(Store(Path(":memory:"))) as store:
        store.begin(dict.fromkeys(contents, "any"))
        for key, (status, values, weeks) in contents.items():
            for week, advisory in enumerate(weeks):
                always = {"date": f"2001-06-{15 + 7 * week}", "rounds": week}
                store.add_week(key, WeekRecord(week, always | advisory, {}, 0, 0))
            if status == "ok":
                money = {"revenue": 9.5, "production_cost": 3, "crop_failed": False}
                own = SOWN | money | {"fit_simulations": 40} | values
                store.finish(key, SeasonRecord("ok", own, operations=[SOWING]), {})
            elif status == "failed":
                store.finish(key, SeasonRecord("failed", SOWN | {"error": "@ line\n2"}), {})
        yield store, Path(folder)


@settings(max_examples=8)
@given(st.dictionaries(keys, seasons, min_size=2, max_size=8), st.sampled_from([1, 2, 5, 1000]))
@example(WHOLE_IN_ONE_REGION, 1)
@example({}, 1)
def test_the_csv_files_have_the_same_bytes_whatever_the_batch(contents, group_rows):
    with stored(contents) as (store, folder):
        tables = read_store(store, contents, folder, group_rows=group_rows)
        write_tables(folder, tables)
        frames = tables.seasons, tables.advisories.frame(), tables.operations.frame()
        for frame, (name, whole) in zip(frames, whole_tables(store, contents).items(), strict=True):
            assert (folder / f"{name}.csv").read_bytes() == csv_text(whole).encode()
            if len(whole):
                filled = whole.columns[whole.notna().any()]
                pd.testing.assert_frame_equal(frame[filled], whole[filled], check_exact=True)


def assert_same_netcdf(contents, group_rows):
    with stored(contents) as (store, folder):
        (folder / "results.nc").write_text("of an earlier run")
        netcdf.write_netcdf(folder, read_store(store, contents, folder, group_rows=group_rows))
        whole = whole_tables(store, contents)
        if whole["seasons"].empty:
            assert not (folder / "results.nc").exists()
            return
        written = xr.load_dataset(folder / "results.nc")
        xr.testing.assert_identical(written, whole_dataset(whole["seasons"], whole["advisories"]))
        assert written["profit"].encoding["zlib"]


def test_netcdf_written_by_slices_is_the_whole_dataset():
    assert_same_netcdf(WHOLE_IN_ONE_REGION, 1)
    assert_same_netcdf({}, 1)


@pytest.mark.slow
@settings(max_examples=12)
@given(st.dictionaries(keys, seasons, min_size=2, max_size=10), st.sampled_from([1, 3, 1000]))
def test_netcdf_is_the_same_whatever_the_batch(contents, group_rows):
    assert_same_netcdf(contents, group_rows)


def test_parquet_is_typed_in_whole_regions_and_always_the_same():
    with stored(WHOLE_IN_ONE_REGION) as (store, folder), stored({}) as (nothing, empty):
        read_store(store, WHOLE_IN_ONE_REGION, folder, group_rows=1)
        first = {path: path.read_bytes() for path in folder.iterdir()}
        read_store(store, reversed(WHOLE_IN_ONE_REGION), folder, group_rows=1)
        assert {path: path.read_bytes() for path in folder.iterdir()} == first

        read_store(nothing, [], empty)
        for path in first:
            schema = pq.read_schema(path)
            assert schema.equals(pq.read_schema(empty / path.name), check_metadata=True)
            assert schema.metadata[b"format_version"] == b"1"
        file = pq.ParquetFile(folder / "advisories.parquet")
        groups = [file.read_row_group(n)["region"].to_pylist() for n in range(file.num_row_groups)]
        assert groups == [["a", "a"], ["c"]]
        assert file.metadata.row_group(0).column(0).compression == "ZSTD"
        table = file.read()
        assert table["date"][1].as_py() == date(2001, 6, 22)
        assert table["readings_used"].to_pylist() == [1, 1, None]
        blank = table.schema.field("yield_p50_kg_ha")
        assert (blank.type, blank.metadata) == (pa.float64(), {b"units": b"kg/ha"})


def test_a_pass_that_breaks_off_leaves_the_files_as_they_were():
    with stored(WHOLE_IN_ONE_REGION) as (store, folder):
        read_store(store, WHOLE_IN_ONE_REGION, folder)
        before = {path: path.read_bytes() for path in folder.iterdir()}

        def stop_at_the_last(region):
            if region[0].key.region == "c":
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            read_store(store, WHOLE_IN_ONE_REGION, folder, stop_at_the_last, group_rows=1)
        assert {path: path.read_bytes() for path in folder.iterdir()} == before
