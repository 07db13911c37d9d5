"""Means and totals weighted by area, on tables small enough to work by hand."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agrischolar.results.comparison import compare_pooled
from agrischolar.results.totals import area_warnings, totals, write_totals
from tests.results.test_comparison import table, variants

BOTH = variants("pop", "fast")
INPUTS = {"irrigation_mm": 100.0, "urea_n_kg_ha": 80.0, "basal_n_kg_ha": 20.0}


def region(name, pop, fast, first_year=2001, **same):
    rows = table({"pop": pop, "fast": fast}, name, **({"crop": "maize"} | same))
    return rows.assign(year=rows["year"] - 2001 + first_year)


def fast_row(regions, areas):
    return (
        totals(pd.concat(regions, ignore_index=True), BOTH, areas).set_index("variant").loc["fast"]
    )


def test_a_region_counts_by_its_area_however_many_years_it_has():
    small = region("small", [100] * 4, [200] * 4, yield_kg_ha=2000.0, **INPUTS)
    large = region("large", [500, 9999], [480, None], 1990, yield_kg_ha=6000.0, **INPUTS)
    large.loc[large["variant"] == "fast", ["irrigation_mm", "other_n_kg_ha"]] = 60.0, 10.0
    row = fast_row([small, large], {"small": 1000, "large": 3000})
    assert (row.regions, row.area_ha, row.seasons, row.years) == (2, 4000, 5, 5)
    assert (row.baseline, row.same_years) == ("pop", False)
    by_hand = {
        **{"yield_kg_ha": 5000, "production_t": 20_000, "profit": 410, "total_profit": 1_640_000},
        **{"profit_vs_baseline": 10, "total_profit_vs_baseline": 40_000},
        **{"water_m3": 2_800_000, "water_m3_vs_baseline": -1_200_000},
        **{"nitrogen_t": 430, "nitrogen_t_vs_baseline": 30},
    }
    assert row[list(by_hand)].to_dict() == pytest.approx(by_hand)
    assert np.isnan([row.profit_vs_baseline_low, row.market_production_t]).all()


def test_regions_that_are_not_counted_are_named(tmp_path):
    regions = [region("a", [1], [2]), region("b", [1], [900]), region("c", [1], [None])]
    seasons = pd.concat([*regions, region("none grown", [1], [900])], ignore_index=True)
    areas = {"a": 10, "c": 2500, "none grown": 0}
    row = fast_row([seasons], areas)
    assert (row.area_ha, row.total_profit) == (10, 20)
    assert (row.regions_without_area, row.regions_left_out) == ("b", "c")
    without, failed = area_warnings(seasons, BOTH, areas)
    assert without.startswith("b: no `area_ha`")
    assert failed.startswith("c: no season")
    assert "2,500 ha" in failed

    write_totals(tmp_path, totals(seasons, BOTH, areas))
    assert pd.read_csv(tmp_path / "totals.csv")["total_profit"].tolist() == [10, 20]
    write_totals(tmp_path, totals(seasons, BOTH, {}))
    assert (list(tmp_path.iterdir()), area_warnings(seasons, BOTH, {})) == ([], [])


def test_crops_and_currencies_are_never_added():
    regions = [region("a", [1], [2]), region("b", [1], [3], crop="rice"), region("c", [1], [4])]
    regions[2]["currency"] = "KES"
    rows = fast_row(regions, dict.fromkeys("abc", 1)).set_index(["currency", "crop"])
    by_group = {("INR", "maize"): 2, ("INR", "rice"): 3, ("KES", "maize"): 4}
    assert rows["total_profit"].to_dict() == by_group


def test_many_years_of_a_plot_give_no_interval_to_two_years_of_a_state():
    gains = np.random.default_rng(0).normal(50, 20, 20)
    regions = [region("plot", [0] * 20, gains), region("state", [0, 0], [10, 90])]
    assert np.isnan(fast_row(regions, {"plot": 1, "state": 1000}).profit_vs_baseline_low)
    row = fast_row(regions, {"plot": 1000, "state": 1})
    assert row.profit_vs_baseline_low < row.profit_vs_baseline < row.profit_vs_baseline_high


@settings(max_examples=4)
@given(st.integers(0, 1000), st.integers(1, 3), st.floats(0.01, 1e6))
def test_a_region_of_many_areas_is_so_many_regions_of_the_pooled_comparison(seed, copies, area_ha):
    a, b = np.random.default_rng(seed).normal(1000, 300, (2, 2, 9))
    row = fast_row([region("a", *a), region("b", *b)], {"a": area_ha, "b": copies * area_ha})
    split = pd.concat([region("a", *a), *(region(f"b{n}", *b) for n in range(copies))])
    pooled = compare_pooled(split.reset_index(drop=True), BOTH).loc[1]
    for end in ("", "_low", "_high"):
        assert row[f"profit_vs_baseline{end}"] == pytest.approx(pooled[f"profit_vs_pop{end}"])
        total = row[f"total_profit_vs_baseline{end}"]
        assert total == pytest.approx(pooled[f"profit_vs_pop{end}"] * (1 + copies) * area_ha)
