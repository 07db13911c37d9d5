"""The comparison's figures, on tables small enough to work by hand, and its terminal form."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agrischolar.cli.summary import print_result
from agrischolar.config.variant import Variant
from agrischolar.results import columns
from agrischolar.results.comparison import compare, compare_pooled
from agrischolar.results.intervals import year_interval, year_intervals
from agrischolar.results.result import BacktestResult
from agrischolar.results.tables import season_row, write_comparison
from agrischolar.results.warnings import result_warnings
from tests.builders import make_job, run, short

NO_ADVISORIES = pd.DataFrame(columns=[*columns.KEY, "week", *columns.ADVISORIES])


def variants(*given):
    return [Variant.model_validate(one) for one in given]


def table(profits, region="a", **same):
    """Profits by variant, from 2001 on; None for a season that failed."""
    rows = [
        {"region": region, "year": year, "scenario": "base", "variant": name, "currency": "INR"}
        | ({"status": "failed"} if profit is None else {"status": "ok", "profit": profit} | same)
        for name, own in profits.items()
        for year, profit in enumerate(own, 2001)
    ]
    return typed(rows)


def typed(rows):
    numbers = {name: float for name, unit in columns.SEASONS.items() if unit}
    seasons = pd.DataFrame(rows, columns=[*columns.KEY, *columns.SEASONS])
    return seasons.astype(numbers | dict.fromkeys(columns.COUNTS, "Int64"))


def rows_of(profits, **same):
    return compare(table(profits, **same), variants(*profits)).set_index("variant")


def test_figures_by_hand():
    profits = {
        "fast": [130, 190, 400, None],
        "pop": [100, 200, 300, 0],
        "tuned": [120, 220, 320, 0],
        "foresight": [150, 260, 430, 0],
    }
    same = {"yield_kg_ha": 6000, "evapotranspiration_mm": 400, "urea_n_kg_ha": 90}
    same |= {"basal_n_kg_ha": 30, "simulations": 7}
    same |= dict(zip(columns.RANGE_WEEKS, (10, 8, 5), strict=True))
    rows = rows_of(profits, **same)
    assert rows.loc["fast"].dropna().to_dict() == pytest.approx(
        {"region": "a", "scenario": "base", "currency": "INR", "preset": "fast", "crop": ""}
        | {"is_ceiling": False, "seasons": 3, "years": 3, "seasons_left_out": 1, "simulations": 7}
        | {"yield_kg_ha": 6000, "urea_n_kg_ha": 90, "profit": 240}
        | {"profit_vs_pop": 40, "profit_vs_pop_pct": 20, "seasons_won": 2}
        | {"profit_vs_tuned": 20, "seasons_won_vs_tuned": 2, "foresight_share": 0.5}
        | {"worst_profit": 130, "worst_year": 2001, "worst_profit_vs_pop": -10}
        | {"water_use_efficiency_kg_m3": 1.5, "n_use_efficiency_kg_kg": 50}
        | {"yield_range_coverage": 0.8, "profit_range_coverage": 0.5}
    )
    assert list(rows.index[rows["is_ceiling"]]) == ["foresight"]
    assert list(rows.index[rows["profit_vs_pop"].isna()]) == ["pop"]


def test_seasons_of_an_earlier_release_leave_the_efficiencies_blank(tmp_path):
    job = make_job(tmp_path, short(2), variants=["pop"])
    new = season_row(job.key, run(job)[0])
    old = new | {"year": 2008, "evapotranspiration_mm": None, "basal_n_kg_ha": None}
    efficiencies = ["water_use_efficiency_kg_m3", "n_use_efficiency_kg_kg"]
    water, nitrogen = compare(typed([new]), [job.variant]).loc[0, efficiencies]
    assert 0.3 < water < 3
    assert nitrogen == pytest.approx(new["yield_kg_ha"] / 100, rel=0.01)  # the calendar's total
    for seasons in (typed([new, old]), typed([old]).dropna(axis=1)):
        assert compare(seasons, [job.variant])[efficiencies].isna().all(axis=None)


def test_yardsticks_are_known_by_preset():
    own = variants(
        {"name": "calendar", "preset": "pop"},
        {"name": "tuned", "preset": "guideline"},
        {"name": "foresight", "preset": "loose"},
    )
    rows = compare(table({"calendar": [1], "tuned": [2], "foresight": [3]}), own)
    assert list(rows["profit_vs_pop"].dropna()) == [1, 2]
    assert rows[["profit_vs_tuned", "foresight_share"]].isna().all(axis=None)
    assert not rows["is_ceiling"].any()


@pytest.mark.parametrize(
    ("gains", "clear"),
    [
        ([50, 60], True),
        ([50, -1], False),
        ([2, 3], False),
        ([50] * 9 + [-1], True),
        ([500, -400] * 5, False),
    ],
)
def test_the_share_needs_a_clear_gain(gains, clear):
    rows = rows_of({"pop": [1000] * len(gains), "foresight": [1000 + gain for gain in gains]})
    assert list(rows["foresight_share"].dropna()) == [0, 1] * clear


@pytest.mark.parametrize("years", [8, 11, 30])
def test_intervals_hold_the_true_mean_about_95_times_in_100(years):
    low, high = year_intervals(range(years), np.random.default_rng(0).normal(size=(years, 2000)))
    assert 0.93 < ((low < 0) & (high > 0)).mean() < 0.965


def test_regions_that_share_their_years_are_no_more_evidence():
    profits = {"pop": [0] * 9, "fast": [3, -1, 4, 1, -5, 9, 2, 6, 5]}
    many = pd.concat([table(profits, region) for region in "abcde"])
    alone, pooled = rows_of(profits).loc["fast"], compare_pooled(many, variants(*profits)).loc[1]
    ends = ["profit_vs_pop_low", "profit_vs_pop_high"]
    assert list(pooled[ends]) == pytest.approx(list(alone[ends]))
    assert tuple(alone[ends]) == year_interval(pd.Series(profits["fast"]))
    assert alone[ends[0]] < 0 < alone["profit_vs_pop"] < alone[ends[1]]
    assert (pooled["seasons"], pooled["years"], pooled["seasons_won"]) == (45, 9, 35)
    assert compare_pooled(many[many["year"] < 2008], variants(*profits))[ends].isna().all(axis=None)


def test_currencies_are_never_pooled():
    both = pd.concat([table({"pop": [900]}), table({"pop": [9]}, "b").assign(currency="USD")])
    pooled = compare_pooled(both, variants("pop"))
    assert dict(zip(pooled["currency"], pooled["profit"], strict=True)) == {"INR": 900, "USD": 9}


@settings(max_examples=15)
@given(st.lists(st.tuples(*[st.none() | st.integers(-99, 99)] * 2), max_size=12))
def test_only_seasons_that_all_variants_finished_count_in_any_order(pairs):
    own = variants("pop", "fast")
    seasons = table({"pop": [pair[0] for pair in pairs], "fast": [pair[1] for pair in pairs]})
    rows = compare(seasons, own)
    pd.testing.assert_frame_equal(rows, compare(seasons.sample(frac=1, random_state=0), own))
    gains = [fast - pop for pop, fast in pairs if None not in (pop, fast)]
    assert list(rows["seasons_left_out"]) == [len(pairs) - len(gains)] * 2 * bool(pairs)
    assert list(rows["profit_vs_pop"].dropna()) == pytest.approx([np.mean(gains)] if gains else [])
    assert result_warnings(seasons, [NO_ADVISORIES], own) == []


def test_beating_the_ceiling_within_its_limits_is_a_warning():
    profits = {
        "foresight": [1000, -1000, None],
        "fast": [1001.9, -998.1, 5000],
        "guideline": [1003, -990, 5000],
        "loose": [2000, 0, 0],
    }
    (warning,) = result_warnings(table(profits), [], variants(*profits))
    assert warning.startswith("guideline beat the ceiling by more than 0.2% in 2 season(s)")
    assert "10 INR/ha over a 2002 foresight" in warning


def test_comparison_csv_keeps_a_name_as_text(tmp_path):
    write_comparison(tmp_path, compare(table({"pop": [1, 1, 2]}, "=1+1"), variants("pop")))
    row = pd.read_csv(tmp_path / "comparison.csv").loc[0]
    assert (row["region"], row["profit"]) == ("'=1+1", 1.3333)


@pytest.mark.parametrize(("regions", "title"), [("a", "a"), ("abcde", "all regions")])
def test_the_summary_fits_80_columns(capsys, monkeypatch, regions, title):
    monkeypatch.setenv("COLUMNS", "80")
    base = np.arange(11) * 9000.0 + 101000
    gains = {"pop": 0, "tuned": 0.1, "fast": 0.2, "foresight": 0.25}
    profits = {name: base * (1 + gain) for name, gain in gains.items()}
    same = {"yield_kg_ha": 10000, "evapotranspiration_mm": 400, "urea_n_kg_ha": 190}
    same |= {"irrigation_mm": 240, "basal_n_kg_ha": 30, "simulations": 1500}
    same |= dict.fromkeys(columns.IMPRACTICAL, 0)
    seasons = pd.concat([table(profits, one, **same) for one in regions]).assign(scenario="dear")
    seasons = seasons.assign(cash_margin=seasons["profit"] + 12000, sustainability_penalty=12000.0)
    seasons = seasons.assign(market_yield_kg_ha=111000.0, top_dressing="uan_28")
    comparison = compare(seasons, variants(*profits))
    result = BacktestResult(Path("out"), seasons, NO_ADVISORIES, comparison, ())
    print_result(result, ())
    text = capsys.readouterr().out
    assert max(map(len, text.splitlines())) <= 80
    assert f"{title}, scenario dear: mean of {11 * len(regions)} seasons" in text
    assert text.count("(ceiling)") == 4
    assert re.search(r"pop +158,000 +113,000 +12,000 +146,000", text)
    assert all(part in text for part in ("+29,200", "+14,600", "0.80", "agrischolar ui out"))
    assert "…" not in text


def test_the_cash_margin_is_compared_apart_from_shadow_costs():
    seasons = table({"pop": [100, 200], "fast": [150, 250]})
    shadow = seasons["variant"].map({"pop": 90, "fast": 10})
    seasons = seasons.assign(sustainability_penalty=shadow, cash_margin=seasons["profit"] + shadow)
    fast = compare(seasons, variants("pop", "fast")).loc[1]
    assert (fast.profit_vs_pop, fast.cash_margin_vs_pop) == (50, -30)
    assert (fast.cash_margin, fast.sustainability_penalty, fast.worst_cash_margin) == (210, 10, 160)


def test_crops_are_never_pooled():
    maize = table({"pop": [9]}, crop="maize", yield_kg_ha=6000)
    both = pd.concat([maize, table({"pop": [9]}, "b", crop="chickpea", yield_kg_ha=1000)])
    pooled = compare_pooled(both, variants("pop")).set_index("crop")
    assert pooled["yield_kg_ha"].to_dict() == {"chickpea": 1000, "maize": 6000}


@pytest.mark.parametrize(
    ("column", "value", "differs"),
    [
        ("sowing_date", "2001-07-01", "sowing_date"),
        ("cultivar", "early", "cultivar"),
        ("cultivar_hash", "c2", "cultivar"),
        ("cultivar_hash", None, None),  # as an earlier release stored it
    ],
)
def test_a_variant_on_another_field_is_named_and_not_held_to_the_ceiling(column, value, differs):
    profits = {"pop": [1000], "fast": [2000], "foresight": [1500]}
    seasons = table(profits, sowing_date="2001-06-15", cultivar="late", cultivar_hash="c1")
    seasons.loc[seasons["variant"] == "fast", column] = value
    rows = compare(seasons, variants(*profits)).set_index("variant")
    assert rows["field_differs"].dropna().to_dict() == ({"fast": differs} if differs else {})
    assert ("fast" in rows["foresight_share"].dropna()) == (not differs)
    (warning,) = result_warnings(seasons, [], variants(*profits))
    assert warning.startswith("The fields differ: fast has another" if differs else "fast beat")


def test_invalid_commands_and_fallbacks_are_counted_over_all_parts():
    def part(invalid, source):
        own = {"variant": "direct", "invalid_commands": invalid, "structure_source": source}
        return pd.DataFrame(own | {"week": range(len(invalid))})

    parts = [part([1, 2], "guideline-fallback"), part([0, None, 1], "guideline-fallback")]
    invalid, fell_back = result_warnings(table({"pop": [1]}), parts, variants("pop"))
    assert invalid.startswith("direct gave an invalid command in 3 of 4 weeks")
    assert fell_back.startswith("direct: in 2 season(s)")
    assert result_warnings(table({"pop": [1]}), [part([1, 0], "llm")], variants("pop")) == []
