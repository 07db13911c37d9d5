"""A result reads its long tables late, and never gives another run's rows."""

import dataclasses
import gc
import pickle
import re
import shutil
import tempfile
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

import agrischolar
from agrischolar import InputError
from agrischolar.cli.summary import print_result
from agrischolar.flows.driver.results import write_results
from agrischolar.results import parquet
from agrischolar.results.result import with_warnings
from agrischolar.results.store import Store
from tests.report.folders import _real, make_folder

HOW_TO = Path(__file__).parents[2] / "docs" / "how-to" / "read-results.md"


@pytest.fixture
def out(tmp_path):
    return make_folder(tmp_path / "out", {"pop": 5000}, ["a", "b"], [2001])


@pytest.fixture
def _large(monkeypatch):
    monkeypatch.setattr(parquet, "_MOST_BYTES_HELD", 0)


def written(out, regions="ab"):
    with closing(Store(out / "store.db")) as store:
        keys = [key for key in store.seasons() if key.region in regions]
        return write_results(store, keys, _real()[0].experiment, out)


def test_a_small_result_outlives_its_folder(out):
    result = written(out)
    shutil.rmtree(out)
    assert result.advisories["region"].tolist() == ["a", "a", "b", "b"]
    assert result.advisories is result.advisories
    assert dataclasses.replace(result, warnings=()).operations is result.operations
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.advisories = None
    with pytest.raises(KeyError, match="yeild"):
        list(result.advisories_in_parts(["yeild"]))


@pytest.mark.usefixtures("_large")
def test_a_large_result_gives_its_own_rows_or_says_why_not(out):
    result = written(out)
    pickled = pickle.dumps(result)
    written(out)
    assert len(result.advisories) == 4

    written(out, regions="a")
    assert len(result.advisories) == len(pickle.loads(pickled).advisories) == 4
    with pytest.raises(InputError, match=r"operations\.parquet has been rewritten.*open_results"):
        len(result.operations)
    shutil.rmtree(out)
    with pytest.raises(InputError, match="can't be read"):
        len(result.operations)


@pytest.mark.usefixtures("_large")
def test_an_opened_result_keeps_its_rows_apart_until_it_is_dropped(out, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    result = agrischolar.open_results(out)
    shutil.rmtree(out)
    assert sorted(path.suffix for path in scratch.glob("*/*")) == [".parquet"] * 3
    pd.testing.assert_frame_equal(
        pd.concat(result.advisories_in_parts(["region", "week"])),
        result.advisories[["region", "week"]],
    )
    del result
    gc.collect()
    assert list(scratch.iterdir()) == []


def test_printing_a_result_loads_neither_long_table(out, monkeypatch, capsys):
    result = agrischolar.open_results(out)
    monkeypatch.setattr(parquet.KeptTable, "frame", lambda self: pytest.fail("It was loaded."))
    warned = with_warnings(result, ["Mind this."])
    print_result(warned, ())
    assert "Warning: Mind this." in capsys.readouterr().out
    assert "Mind this." in repr(warned)


def test_the_queries_in_the_docs_run(tmp_path, monkeypatch):
    (tmp_path / "runs").mkdir()
    yields = {"pop": 5000, "fast": lambda key: 5100 if key.region == "hyderabad" else 4950}
    make_folder(tmp_path / "runs" / "demo", yields, ["hyderabad", "other"], [2009, 2010])
    monkeypatch.chdir(tmp_path)
    names = {}
    for code in re.findall(r"```python\n(.*?)```", HOW_TO.read_text("utf-8"), re.DOTALL):
        exec(code, names)
    assert names["gains"].to_numpy().tolist() == [["other", -1000], ["hyderabad", 2000]]
    assert set(names["advice"]["region"].to_pylist()) == {"hyderabad"}
    assert (len(names["advice"]), names["units"]) == (4, b"kg/ha")
    assert names["irrigations"] == (names["results"].advisories["irrigation_mm"] > 0).sum()
