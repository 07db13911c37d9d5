"""Damage to the store is found, and --state-dir never goes back to older results."""

import os
import shutil
from contextlib import closing
from itertools import accumulate, pairwise
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agrischolar.advisory.records import WeekRecord
from agrischolar.backtesting.records import SeasonKey, SeasonRecord
from agrischolar.errors import InputError
from agrischolar.results.folder import claim
from agrischolar.results.packing import PackedWeeks
from agrischolar.results.salvage import sound_store
from agrischolar.results.state import live_state
from agrischolar.results.store import Store
from tests.flows.rig import query

KEYS = [SeasonKey("plot", year, "base", "pop") for year in range(2000, 2012)]


def week(key, number):
    text = Random(f"{key.year} {number}").randbytes(400).hex()  # which takes room when compressed
    return WeekRecord(number, {"text": text}, {}, 3, 0)


def fill(path, keys):
    with closing(Store(path)) as store, store.writing():
        store.begin(dict.fromkeys(keys, "print"))
        for key in keys:
            for number in range(3):
                store.add_week(key, week(key, number))
            store.finish(key, SeasonRecord("ok", {"profit": key.year}), {})


def finished(folder):
    with closing(Store(folder / "store.db")) as store:
        return len(store.seasons())


@pytest.mark.parametrize(
    ("damage", "weeks_left"),
    [
        ("UPDATE seasons SET record = (SELECT record FROM seasons WHERE id = 2) WHERE id = 1", 3),
        ("UPDATE seasons SET record = NULL WHERE id = 1", 3),
        ("UPDATE seasons SET record = CAST(x'ff00fe' AS TEXT) WHERE id = 1", 3),
        ("UPDATE weeks SET studies = x'00' WHERE season = 1 AND week = 1", 1),
        ("DELETE FROM weeks WHERE season = 1 AND week = 0", 0),
        ("DELETE FROM weeks WHERE season = 1 AND week = 2", 2),
    ],
)
def test_a_damaged_season_is_reopened_at_its_last_sound_week(tmp_path, caplog, damage, weeks_left):
    fill(tmp_path / "store.db", KEYS[:2])
    query(tmp_path / "store.db", damage)
    with sound_store(tmp_path / "store.db") as store:
        assert store.week_counts() == {KEYS[0]: weeks_left}
        assert store.season(KEYS[1]).columns == {"profit": 2001}
    assert caplog.messages == ["1 season damaged in the store, and to be redone: plot 2000 pop."]


@given(spans=st.lists(st.integers(1, 4), min_size=1, max_size=5), data=st.data())
def test_weeks_read_the_same_in_any_batches_and_a_lost_batch_is_noticed(
    tmp_path_factory, spans, data
):
    path, key = tmp_path_factory.mktemp("batches") / "store.db", KEYS[0]
    weeks, firsts = [week(key, n) for n in range(sum(spans))], [0, *accumulate(spans)]
    with closing(Store(path)) as store, store.writing():
        store.begin({key: "print"})
        for first, end in pairwise(firsts):
            store.add_weeks(key, PackedWeeks.of(weeks[first:end]))
        assert (store.weeks(key), store.week_counts()) == (weeks, {key: len(weeks)})
        store.finish(key, SeasonRecord("ok", {}), {})
        assert not store.damaged()
    lost = data.draw(st.sampled_from(firsts[:-1]))
    query(path, f"DELETE FROM weeks WHERE week = {lost}")
    with sound_store(path) as store:
        assert (store.season(key), store.weeks(key)) == (None, weeks[:lost])


def test_a_record_is_read_whatever_type_sqlite_takes_it_for(tmp_path):
    fill(tmp_path / "store.db", KEYS[:1])
    for table in ("seasons", "weeks"):  # one flipped bit does this
        query(tmp_path / "store.db", f"UPDATE {table} SET record = CAST(record AS TEXT)")
    with sound_store(tmp_path / "store.db") as store:
        assert store.season(KEYS[0]).columns == {"profit": 2000}
        assert store.weeks(KEYS[0]) == [week(KEYS[0], number) for number in range(3)]


def test_years_share_their_settings_and_a_lost_copy_is_noticed(tmp_path):
    fill(tmp_path / "store.db", KEYS[:2])
    settings = [{"sowing_date": f"{key.year}-06-20", "soil": {"depth_mm": 900}} for key in KEYS[:2]]
    with closing(Store(tmp_path / "store.db")) as store:
        for key, own in zip(KEYS, settings, strict=False):
            store.describe(key, own)
        assert [store.parameters(key) for key in KEYS[:2]] == [
            own | {"fingerprint": "print"} for own in settings
        ]
        assert not store.undescribed()
        assert query(store.path, "SELECT COUNT(*) FROM notes") == [(2,)]  # with that of `fill`
        query(store.path, "UPDATE notes SET value = substr(value, 2)")
        assert store.undescribed() == set(KEYS[:2])


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    path = tmp_path_factory.mktemp("store") / "store.db"
    fill(path, KEYS)
    return path


@given(place=st.floats(0, 1), length=st.sampled_from([1, 40, 4096]), byte=st.integers(0, 255))
def test_overwritten_bytes_never_give_a_wrong_season(whole, place, length, byte):
    content, path = bytearray(whole.read_bytes()), whole.with_name("damaged.db")
    start = 4096 + int(place * (len(content) - 4096 - length))  # after the schema's page
    content[start : start + length] = bytes([byte]) * length
    path.write_bytes(content)
    with sound_store(path) as store:
        for key in KEYS:
            weeks = store.weeks(key)
            assert weeks == [week(key, number) for number in range(len(weeks))]
            if season := store.season(key):
                assert (season.columns, len(weeks)) == ({"profit": key.year}, 3)


def test_a_lost_page_loses_only_its_seasons(whole, tmp_path):
    content = bytearray(whole.read_bytes())
    content[-4096:] = bytes(4096)
    (tmp_path / "store.db").write_bytes(content)
    with sound_store(tmp_path / "store.db") as store:
        assert 1 <= len(store.week_counts()) <= 2
        assert len(store.seasons()) == len(KEYS)
    assert (tmp_path / "store.db.damaged").read_bytes() == content


@pytest.mark.parametrize(("lost_bytes", "least_kept"), [(1, 10), (4096, 10), (10_000, 6)])
def test_a_store_cut_short_keeps_its_other_seasons(whole, tmp_path, lost_bytes, least_kept):
    path, content = tmp_path / "store.db", whole.read_bytes()[:-lost_bytes]
    path.write_bytes(content)
    with sound_store(path) as store:
        kept = [key for key in KEYS if store.season(key)]
        assert len(kept) >= least_kept
        assert all(store.weeks(key) == [week(key, n) for n in range(3)] for key in kept)


def test_a_season_whose_record_was_cut_off_keeps_its_weeks(tmp_path):
    path = tmp_path / "store.db"
    fill(path, KEYS[:2])
    with closing(Store(path)) as store:
        store.finish(
            KEYS[1], SeasonRecord("ok", {}, {"rain_mm": list(Random(0).randbytes(15_000))}), {}
        )
    os.truncate(path, path.stat().st_size - 4096)
    with pytest.raises(InputError, match="saves what can be read"):
        Store(path)
    with sound_store(path) as store:
        assert store.week_counts() == {KEYS[1]: 3}


@pytest.mark.parametrize("kept_bytes", [50, 200])
def test_a_store_without_its_schema_is_refused_and_left_alone(whole, tmp_path, kept_bytes):
    path, content = tmp_path / "store.db", whole.read_bytes()[:kept_bytes]
    path.write_bytes(content)
    with pytest.raises(InputError, match="damaged"), sound_store(path):
        pass
    assert path.read_bytes() == content


def killed_with_state(folder, state_dir, keys, snapshot_after=None):
    """A run that never reaches its clearing up."""
    if (pid := os.fork()) == 0:
        try:
            run = live_state(folder, state_dir)
            state = run.__enter__()
            for count, key in enumerate(keys, 1):
                fill(state.path / "store.db", [key])
                if count == snapshot_after:
                    state.publish("store.db")
        finally:
            os._exit(0)
    os.waitpid(pid, 0)


def test_state_that_is_out_of_reach_gives_way_to_its_snapshot_for_good(tmp_path, caplog):
    out, node_a, node_b = (tmp_path / name for name in ("out", "a", "b"))
    out.mkdir()
    killed_with_state(out, node_a, KEYS[:3], snapshot_after=2)
    node_a.rename(tmp_path / "away")
    with live_state(out, node_b) as state:
        assert finished(state.path) == 2
        fill(state.path / "store.db", KEYS[5:10])
    (tmp_path / "away").rename(node_a)
    with live_state(out, node_a) as state:
        assert finished(state.path) == 7
    (said,) = caplog.messages
    assert "isn't here" in said


def test_a_copy_of_the_folder_does_not_take_its_state(tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    killed_with_state(out, tmp_path / "state", KEYS[:3], snapshot_after=1)
    for folder, seasons in ((shutil.copytree(out, tmp_path / "copy"), 1), (out, 3)):
        with live_state(folder, None):
            assert finished(folder) == seasons


def test_a_full_store_is_named_and_keeps_what_it_had(tmp_path, caplog):
    def overfill():
        with claim(tmp_path), closing(Store(tmp_path / "store.db")) as store:
            store._db.execute("PRAGMA max_page_count = 1")  # which leaves it at its present size
            with store.writing():
                for number in range(3, 50):
                    store.add_week(KEYS[0], week(KEYS[0], number))

    fill(tmp_path / "store.db", KEYS[:2])
    with pytest.raises(InputError, match=r"store\.db can't be written .* is the disk full"):
        overfill()
    with sound_store(tmp_path / "store.db") as store:
        assert len(store.weeks(KEYS[0])) == 3
    assert not caplog.messages
