"""A backtest's folder, through the functions."""

import json
import shutil

import pandas as pd
import pytest

import agrischolar
from agrischolar import InputError
from agrischolar.results.status import Status, write_status
from tests.llm.scripted import Status as Refusal
from tests.llm.scripted import scripted_server
from tests.released.studies import FORMAT_1, RELEASES, query, unpack, watched
from tests.report.folders import make_folder

FROM_SETTINGS = ["crop", "organ", "cultivar", "water", "market_yield_kg_ha", "market_moisture"]


@pytest.fixture
def out(tmp_path):
    return make_folder(tmp_path / "out", {"pop": 5000, "fast": 5100}, ["007"], [2001, 2002])


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def assert_same(opened, returned, has_settings=True):
    """A store of format 1 gets its seasons' settings only from the next backtest."""
    for table in ("seasons", "advisories", "comparison", "scores", *["operations"] * has_settings):
        ours, theirs = (
            getattr(one, table).drop(columns=[] if has_settings else FROM_SETTINGS, errors="ignore")
            for one in (opened, returned)
        )
        pd.testing.assert_frame_equal(ours, theirs, check_exact=True)
    assert opened.folder == returned.folder


@pytest.mark.parametrize(("release", "name"), [(RELEASES[0], "experiment"), (FORMAT_1, "format1")])
def test_an_earlier_releases_folder_opens_as_backtest_returns_it(
    release, name, tmp_path, monkeypatch, capsys
):
    study = unpack(release, tmp_path)
    before = contents(study)
    opened = agrischolar.open_results(str(study / name))  # its own policy can't be imported yet
    assert contents(study) == before
    assert len(opened.seasons) == len(opened.scores) > 0

    monkeypatch.syspath_prepend(study)
    monkeypatch.setattr("agrischolar.flows.driver.outputs.write_report", lambda folder: None)
    with scripted_server(Refusal(400)) as server:
        config = study / f"{name}.yaml"
        config = config if release == FORMAT_1 else watched(config, server)
        returned = agrischolar.backtest(config, study / name)
    assert_same(opened, returned, has_settings=release != FORMAT_1)
    assert len(returned.operations) > 0
    assert opened.operations.empty == ("operations lacks" in opened.warnings[-1])
    assert_same(agrischolar.open_results(study / name), returned)
    assert agrischolar.open_results(study / name).warnings == returned.warnings
    assert list(agrischolar.sync(study / name).values()) == [0, 0]
    assert capsys.readouterr().out == ""


def test_only_the_last_runs_seasons_are_opened_whatever_became_of_the_csv(out):
    manifest = json.loads((out / "manifest.json").read_text())
    manifest["configuration"]["regions"][0]["years"] = [2002]
    manifest["seasons"]["ok"] = 2
    (out / "manifest.json").write_text(json.dumps(manifest))
    (out / "seasons.csv").unlink()
    seasons = agrischolar.open_results(out).seasons
    assert seasons[["region", "year", "yield_kg_ha"]].values.tolist() == [
        ["007", 2002, 5100],
        ["007", 2002, 5000],
    ]


def test_the_store_is_read_where_it_is(out, monkeypatch):
    monkeypatch.setattr(shutil, "copyfile", lambda *paths: pytest.fail("The store was copied."))
    before = contents(out)
    assert len(agrischolar.open_results(out).advisories) == 8
    assert contents(out) == before


def changed_yield(out):
    of_pop = "SELECT record FROM seasons WHERE variant = 'pop' LIMIT 1"
    query(out / "store.db", f"UPDATE seasons SET record = ({of_pop}) WHERE variant = 'fast'")


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (changed_yield, "unfinished or damaged"),
        (lambda out: write_status(out, Status("running", 1, 0, 3)), "is running"),
        (lambda out: write_status(out, Status("stopped", 1, 0, 3)), "unfinished"),
        (lambda out: query(out / "store.db", "PRAGMA user_version = 99"), "out/store.db .* newer"),
        (lambda out: (out / "store.db").write_bytes(b""), "damaged"),
        (lambda out: (out / "store.db").unlink(), "holds no backtest"),
        (shutil.rmtree, "no such folder"),
    ],
)
def test_a_folder_that_is_not_whole_is_refused_untouched(out, harm, message):
    harm(out)
    before = contents(out.parent)
    with pytest.raises(InputError, match=message):
        agrischolar.open_results(out)
    assert contents(out.parent) == before


def test_status_report_and_compare_take_text_paths_and_print_nothing(out, tmp_path, capsys):
    status = agrischolar.status(str(out))
    assert (status["state"], status["done"]) == ("finished", 4)
    page = agrischolar.report(str(out), rates={"INR": 10})
    assert "One PPP dollar is 10 INR" in page.read_text("utf-8")
    other = make_folder(tmp_path / "other", {"pop": 5050}, ["007"], [2002], seed=9)
    compared = agrischolar.compare([str(out), other])
    changed = compared.means.dropna(subset="profit_change")
    assert changed[["variant", "run", "left_out"]].values.tolist() == [["pop", 2, 1]]
    assert changed["profit_change"].item() == pytest.approx(1000)
    assert compared.differences.loc["seed", 2] == "9"
    with pytest.raises(InputError, match="two or more"):
        agrischolar.compare(str(out))
    assert capsys.readouterr() == ("", "")
