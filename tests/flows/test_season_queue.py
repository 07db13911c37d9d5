"""The order of seasons, and their chunks."""

from hypothesis import given
from hypothesis import strategies as st

from agrischolar.backtesting.records import SeasonKey
from agrischolar.flows.driver.season_queue import SeasonQueue, Waiting


def season(region, year, preset, scenario="base", work=10, fit=None):
    return Waiting(SeasonKey(region, year, scenario, preset), work, preset == "tuned", fit)


def test_a_season_that_shares_its_weeks_waits_for_their_source():
    source, follower = season("a", 1, "fast"), season("a", 1, "fast", "judged")
    queue = SeasonQueue([source, follower], {follower.key: source.key})
    assert [queue.take(worker_idle=True) for _ in range(2)] == [([source.key], None), None]
    queue.finished(source.key, "worker")
    assert queue.take(worker_idle=False) == ([follower.key], None)
    assert SeasonQueue([follower], {follower.key: source.key})  # the source was finished earlier


def test_a_regions_tuned_seasons_follow_each_other_unless_a_worker_would_idle():
    seasons = [season(*place, "tuned") for place in (("a", 1), ("a", 2), ("a", 3), ("b", 1))]
    a1, a2, a3, b1 = ([one.key] for one in seasons)
    queue = SeasonQueue(seasons, {})
    assert [queue.take(worker_idle=False) for _ in range(3)] == [(a1, None), (b1, None), None]
    queue.finished(a1[0], "warm")
    assert [queue.take(worker_idle=True) for _ in range(2)] == [(a2, "warm"), (a3, None)]
    assert not queue


def test_one_chunk_makes_a_fit_and_the_others_wait_or_take_over():
    seasons = [season("a", year, "robust", fit="twin") for year in range(6)]
    keys, queue = [one.key for one in seasons], SeasonQueue(seasons, {}, by_region=True)
    assert [queue.take(True, 20) for _ in range(2)] == [(keys[:2], None), None]
    queue.put_back(keys[:2], at_once=True)  # its worker died
    assert [queue.take(True, 30) for _ in range(2)] == [(keys[:3], None), None]
    queue.fitted(keys[0])
    assert [queue.take(True, 20)[0] for _ in range(2)] == [keys[3:5], keys[5:]]


@given(
    works=st.lists(st.integers(1, 50), min_size=1, max_size=40),
    most_work=st.integers(0, 200),
    random=st.randoms(use_true_random=False),
)
def test_every_season_ends_once_whatever_befalls_the_chunks(works, most_work, random):
    seasons, advised_by = {}, {}
    for year, work in enumerate(works):
        region, preset = random.choice("abc"), random.choice(["pop", "robust", "tuned"])
        fit = f"{region} {year // 15}" if preset == "robust" else None
        own = season(region, year, preset, work=work, fit=fit)
        seasons[own.key] = own
        if random.random() < 0.3:
            judged = own._replace(key=own.key._replace(scenario="judged"))
            seasons[judged.key], advised_by[judged.key] = judged, own.key
    queue = SeasonQueue(list(seasons.values()), advised_by, by_region=True)
    running, ended, deaths = [], [], 5
    while queue or running:
        while len(running) < 3 and (taken := queue.take(len(running) < 2, most_work)):
            keys = taken[0]
            assert len({key.region for key in keys}) == 1
            assert len(keys) == 1 or sum(seasons[key].work for key in keys) <= most_work
            assert all(advised_by[key] in ended for key in keys if key in advised_by)
            running.append(keys)
        chunk = random.choice(running)
        if deaths and random.random() < 0.2:
            deaths -= 1
            queue.put_back(chunk, at_once=random.random() < 0.5, alone=random.random() < 0.5)
            chunk.clear()
        else:
            ended.append(chunk.pop(0))
            if random.random() < 0.7:  # or else it failed before it had a fit
                queue.fitted(ended[-1])
            queue.finished(ended[-1], "worker")
        running = [chunk for chunk in running if chunk]
    assert (sorted(ended), queue.work) == (sorted(seasons), 0)
