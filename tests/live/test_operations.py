"""A real farm's log may hold any operation, and so may its advice and its what-ifs."""

import json

import pandas as pd
import pytest

from agrischolar import advise, whatif
from agrischolar.errors import InputError, SeasonError
from agrischolar.live.advise import advise_file
from agrischolar.live.advisory_folder import advisory_folder
from agrischolar.live.field_list import Listed
from agrischolar.live.source import Source
from tests.live.fields import FED, advised, day, done, gives, urea, write_field

PRICES = {"products": {"can": 22, "mop": 34, "farmyard": 1}, "operations": {"spray": 900}}


def summary(folder, log, **keys):
    return advise(write_field(folder, log=log, prices=PRICES, **keys), save=False)


def test_what_is_not_simulated_is_billed_and_named_in_every_form(tmp_path):
    spray = done(40, "spray", "<b>neem</b> {day}")
    plain = summary(tmp_path, FED)
    path = write_field(tmp_path, log=[*FED, spray, done(30, "fertilise", "mop", 50)], prices=PRICES)
    advisory = advise_file(path, day(200), None, save=False)
    got = advisory.to_json()
    assert got["projected_yield_kg_ha"] == plain["projected_yield_kg_ha"]
    cost = plain["projected_cash_margin"] - got["projected_cash_margin"]
    assert cost == pytest.approx(900 + 50 * 34 + 2 * 350)
    assert [one["operation"] for one in got["not_simulated"]] == ["fertilise", "spray"]
    assert "not simulated: 0.8 bags of potash (40 kg) on 8 Jul 2009; spraying (<b>" in got["text"]
    assert "spraying (&lt;b&gt;neem&lt;/b&gt; {day})" in advisory.page()


def test_a_product_with_no_price_is_refused_by_place(tmp_path):
    with pytest.raises(InputError, match=r"line \d+, the entry of 2009-07-08: mix has no price"):
        summary(tmp_path, [done(30, "fertilise", "mix", 100)], products={"mix": {"n_pct": 12}})


def test_another_fertiliser_stands_in_for_the_advised_urea(tmp_path):
    keys = {"variant": gives(n_kg_ha=50), "prices": PRICES}
    advised(tmp_path, 28, save=True, **keys)
    assert "The log lacks 1.9 bags" in advised(tmp_path, 35, **keys)["text"]
    log = [done(28, "fertilise", "can", 200), done(29, "irrigate", "furrow", 40)]
    got = advised(tmp_path, 35, log=log, **keys)
    assert "The log shows no urea and 40 mm of irrigation." in got["text"]
    assert "The log lacks" not in got["text"]
    assert "It also shows: 3.2 bags of CAN (160 kg) on 6 Jul 2009." in got["text"]
    assert (got["logged_urea_n_kg_ha"], got["logged_credited_n_kg_ha"]) == (0, 50)


def test_a_logged_harvest_ends_the_advice(tmp_path):
    ripe = summary(tmp_path, FED)
    for age_days in (95, 97):
        got = advised(tmp_path, age_days, log=[*FED, done(95, "harvest")])
        assert (got["kind"], got["stage"], got["maturity_date"]) == ("summary", "harvested", None)
        assert 0 < got["projected_yield_kg_ha"] < ripe["projected_yield_kg_ha"]
        assert "The crop was harvested on 11 Sep" in got["sms"]
    late = summary(tmp_path, [*FED, done(140, "harvest")])
    assert late["projected_yield_kg_ha"] == ripe["projected_yield_kg_ha"]
    assert "neither simulated nor billed" not in late["text"]
    with pytest.raises(InputError, match=r"line \d+.*harvest"):
        summary(tmp_path, [done(95, "harvest"), urea(96, 20)])
    with pytest.raises(InputError, match=r"line \d+: the log sows on 2009-06-09"):
        summary(tmp_path, [done(1, "sow")])


def test_the_top_dressing_and_its_stock_are_not_taken_for_urea(tmp_path):
    keys = {"top_dressing": "can", "prices": PRICES, "log": [done(10, "fertilise", "can", 100)]}
    stock = {"fertiliser_stock_kg": 176, "counted_on": day(0)}  # 55 kg N/ha, of which 25 are used
    got = advised(tmp_path, 28, **keys, limits=stock, variant=gives(n_kg_ha=30))
    assert "1.9 bags of CAN (96 kg) beside the rows" in got["text"]
    assert "urea" not in (got["text"] + got["sms"]).lower()
    assert (got["fertiliser_kg"], got["urea_kg"], got["urea_bags"]) == (96, None, None)
    with pytest.raises(SeasonError, match=r"at most 30\)"):
        advised(tmp_path, 28, **keys, limits=stock, variant=gives(n_kg_ha=40))
    with pytest.raises(InputError, match="fertiliser_stock_kg"):
        advised(tmp_path, 28, **keys, limits={"urea_stock_bags": 4})


def test_advised_and_due_operations_reach_the_text_the_history_and_the_table(tmp_path):
    planned = [
        {"days_after_sowing": days, "operation": "weed", "billed_only": True}
        for days in (9, 30, 35)
    ]
    variant = gives(mm=40, operations=[["manure", "farmyard", 5000]])
    keys = {"operations": planned, "variant": variant, "irrigation_method": "sprinkler"}
    advisory = advise_file(write_field(tmp_path, prices=PRICES, **keys), day(28), None, save=False)
    for sentence in (
        "Irrigate 40 mm (3,20,000 litres) by sprinkler on 6 Jul 2009.",
        "Also advised: 4.0 tonnes of farmyard manure on 6 Jul 2009.",
        "Due by the field's own plan: weeding on 8 Jul 2009. Billed, but not simulated",
        "By sprinkler, 75% reaches the roots.",
    ):
        assert sentence in advisory.text()
    assert "Other work is due." in advisory.sms()

    unless = {"irrigation_mm": 35.0, "date": "2009-07-08", "unless_rain_mm": 15}
    advisory.data["conditional_irrigation"] = unless
    source = Source({}, tmp_path, lambda *_: "")
    with advisory_folder(tmp_path / "out", day(28)) as folder:
        folder.add(Listed("plot", source, tmp_path / "plot.jsonl"), advisory)
        folder.add(Listed("waste", source, tmp_path / "waste.jsonl"), InputError("Bad."))
        folder.write_table()
    row = pd.read_csv(folder.table).iloc[0]
    assert row["projected_sustainability_penalty"] > 0
    margin = row["projected_profit"] + row["projected_sustainability_penalty"]
    assert row["projected_cash_margin"] == pytest.approx(margin, abs=0.02)
    assert list(row.filter(like="conditional")) == list(unless.values())
    assert row["other_operations"] == "2009-07-06 manure farmyard 5000 kg/ha"
    assert (row["due_operations"], row["not_simulated"]) == ("2009-07-08 weed", "2009-06-17 weed")
    kept = json.loads((tmp_path / "plot.jsonl").read_text())["advisory"]
    assert kept["other_operations"][0]["amount"] == 5000


def test_what_if_of_any_operation(tmp_path, monkeypatch):
    monkeypatch.setattr("agrischolar.live.whatif.YEARS", 2)
    path = write_field(tmp_path, log=[done(20, "spray")], prices=PRICES)
    fed = whatif(path, date=day(40), operation="fertilize", product="CAN", amount=200)
    assert fed["question"] == "Adding 3.2 bags of CAN (160 kg) on 2009-07-18"
    assert fed["change"]["other_n_kg_ha"]["mean"] == 50
    assert fed["change"]["yield_kg_ha"]["mean"] > 0
    cut = whatif(path, date=day(40), operation="harvest", on=day(90))
    assert cut["change"]["yield_kg_ha"]["high"] < 0
    for keys, cause in (
        ({"operation": "spray"}, "can't simulate 'spray'"),
        ({"operation": "prune"}, "is no operation"),
        ({"operation": "manure", "amount": 5000}, "needs a --product"),
        ({"operation": "manure", "product": "farmyard"}, "needs an --amount, in kg/ha"),
        ({"operation": "manure", "product": "urea", "amount": 50}, "no product to manure with"),
        ({"operation": "manure", "product": "farmyard", "amount": 5}, "wrong unit"),
        ({"operation": "fertilise", "product": "mop", "amount": 100}, "can't simulate"),
        ({"operation": "harvest", "amount": 5}, "has no amount"),
        ({"amount": 50}, "go with --operation"),
    ):
        with pytest.raises(InputError, match=cause):
            whatif(path, date=day(40), **keys)
