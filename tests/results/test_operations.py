"""operations.csv, and the columns that follow a field's operations."""

import json
from contextlib import closing
from dataclasses import replace
from datetime import date

import pandas as pd
import pytest

import agrischolar
from agrischolar import Operation, Plan
from agrischolar.results.columns import KEY
from agrischolar.results.store import Store
from agrischolar.results.streaming import read_store
from agrischolar.results.tables import advisory_row
from agrischolar.results.terms import Terms, product_name
from tests.builders import make_job, run, short
from tests.released.studies import RELEASES, query, unpack

FIELD = short(2) | {
    "calendar": {"nitrogen_kg_ha": {1: 74}, "irrigation_mm": {1: 30}},
    "basal_dap_kg_ha": 100,
    "plants_per_m2": 6,
    "operations": [
        {"days_after_sowing": -10, "operation": "weed", "billed_only": True},
        {"operation": "fertilise", "product": "can", "amount": 40, "billed_only": True},
        {"days_after_sowing": 190, "operation": "spray", "billed_only": True},
    ],
    "prices": {
        "grain_per_kg": 20,
        "grain_moisture": 0.2,
        "seed_per_1000_plants": 50,
        "products": {"can": 25},
        "operations": {"weed": 900, "spray": 700, "harvest": 4000},
    },
}


@pytest.fixture(scope="module")
def season(tmp_path_factory):
    job = make_job(tmp_path_factory.mktemp("season"), FIELD, variants=["pop"])
    return job.key, *run(job)


def test_each_operation_that_was_done_has_a_row_and_they_add_up(season, tmp_path):
    key, record, _ = season
    with closing(Store(tmp_path / "store.db")) as store:
        store.begin({key: "any"})
        store.finish(key, record, {})
        tables = read_store(store, [key], tmp_path)
    table, warnings, row = tables.operations.frame(), tables.warnings, tables.seasons.iloc[0]
    shown = ["days_after_sowing", "operation", "product", "amount", "unit", "n_kg_ha", "cost"]
    days = (date.fromisoformat(row.maturity_date) - date.fromisoformat(row.sowing_date)).days
    assert table[[*shown, "simulated", "planned"]].astype(object).fillna("").values.tolist() == [
        [-10, "weed", "", "", "", 0, 900 + 350, False, False],
        [0, "sow", "", 6, "plants/m2", 0, 3000, True, False],
        [0, "fertilise", "dap", 100, "kg/ha", 18, 2700 + 350, True, False],
        [0, "fertilise", "can", 40, "kg/ha", 10, 1000 + 350, False, False],
        [7, "fertilise", "urea", 100, "kg/ha", 46, 949.84, True, True],
        [7, "irrigate", "water", 30, "mm", 0, 75 + 350, True, True],
        [days, "harvest", "", "", "", 0, 4000, True, False],  # before the spray was due
    ]
    assert not warnings
    assert table["cost"].sum() == pytest.approx(row.production_cost)
    assert table["labour_cost"].sum() == row.cost_labour
    assert table["n_kg_ha"].sum() == row.urea_n_kg_ha + row.basal_n_kg_ha + row.other_n_kg_ha
    assert row.cost_other == 900 + 3000 + 1000 + 4000
    assert row.cash_margin == pytest.approx(row.profit + row.sustainability_penalty, abs=0.001)
    assert row.cash_margin > row.profit
    assert row.revenue == pytest.approx(20 * row.market_yield_kg_ha)
    assert (row.crop, row.organ, row.market_moisture, row.decision_days) == (
        ("maize", "grain", 0.2, 7)
    )


def test_a_decisions_other_operations_are_named(season):
    week, day = season[2][0], date(2009, 7, 1)
    assert advisory_row(week)["other_operations"] is None
    others = Plan([Operation(day, "fertilise", "ssp", 100), Operation(day, "weed")]).to_rows()
    week = replace(week, advisory=week.advisory | {"others": json.loads(json.dumps(others))})
    assert advisory_row(week)["other_operations"] == "fertilise ssp 100 kg/ha; weed"


@pytest.fixture
def released(tmp_path):
    return unpack(RELEASES[0], tmp_path) / "experiment"


def test_a_released_folders_bills_are_rebuilt_from_its_store(released):
    results = agrischolar.open_results(released)
    seasons, operations = results.seasons.set_index(list(KEY)), results.operations
    assert not [warning for warning in results.warnings if "operations" in warning]
    for product, own, total in (
        (None, "cost", "production_cost"),
        ("urea", "n_kg_ha", "urea_n_kg_ha"),
        ("water", "amount", "irrigation_mm"),
    ):
        rows = operations[operations["product"] == product] if product else operations
        sums = rows.groupby(list(KEY))[own].sum().reindex(seasons.index, fill_value=0)
        assert list(sums) == pytest.approx(list(seasons[total]), abs=0.002)
    assert seasons[["cash_margin", "cultivar", "market_yield_kg_ha"]].notna().all(axis=None)
    assert set(seasons["crop"]) == {"maize"}
    assert seasons["straw_kg_ha"].isna().all()


def test_a_bill_that_does_not_come_to_the_stored_cost_is_left_out_and_named(released):
    query(
        released / "store.db",
        "UPDATE seasons SET parameters = json_set(parameters, '$.prices.dap_per_kg', 99) "
        "WHERE variant = 'pop' AND scenario = 'base'",
    )
    results = agrischolar.open_results(released)
    assert results.operations.query("variant == 'pop' and scenario == 'base'").empty
    assert results.operations.groupby(list(KEY)).ngroups == len(results.seasons) - 1
    assert "lacks 1 season(s), such as plot 2009 pop" in results.warnings[-1]


def test_words_cover_all_the_seasons_that_they_are_for():
    tomato = {"organ": "fruit", "top_dressing": "can", "decision_days": 3}
    assert Terms.of_season(tomato) == Terms("fruit", "CAN", "decision", False)
    both = pd.DataFrame([tomato, {"sustainability_penalty": 5.0}])
    assert Terms.of(both) == Terms("harvest", "top-dressing", "decision", True)
    names = map(product_name, ("urea", "npk_10_26_26", "ammonium_sulphate", "my_blend"))
    assert list(names) == ["urea", "NPK 10-26-26", "ammonium sulphate", "my blend"]
