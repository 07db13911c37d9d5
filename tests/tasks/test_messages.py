"""When a worker sends what it has."""

import pickle

from agrischolar.advisory.records import WeekRecord
from agrischolar.backtesting.records import ReplyRecord, SeasonKey, SeasonRecord
from agrischolar.results.packing import PackedSeason, PackedWeeks
from agrischolar.tasks.messages import Ended, Outbox

KEY = SeasonKey("plot", 2009, "base", "pop")
WEEKS = [WeekRecord(number, {}, {}, 1, 0) for number in range(3)]
END = Ended(PackedSeason.of(SeasonRecord("ok", {})))


def outbox(every_s):
    def put(packed):
        sent.append([message for _, message in pickle.loads(packed)[1]])

    sent = []
    return Outbox(put, "task", every_s), sent


def test_seasons_wait_for_each_other_but_a_reply_does_not():
    box, sent = outbox(every_s=1000)
    for week in WEEKS:
        box.add_week(KEY, week)
    box.add(KEY, END)
    assert not sent
    box.add(KEY, ReplyRecord("name", {}))
    assert sent == [[PackedWeeks.of(WEEKS), END, ReplyRecord("name", {})]]


def test_with_no_wait_each_week_goes_as_it_ends():
    box, sent = outbox(every_s=0)
    for week in WEEKS:
        box.add_week(KEY, week)
    box.add(KEY, END)
    box.flush()
    assert sent == [*([PackedWeeks.of([week])] for week in WEEKS), [END]]
