"""The check of the odds tells honest ones from false ones."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from agrischolar.farm.odds import LEVELS, PROFIT_COLUMNS, YIELD_COLUMNS
from agrischolar.results import odds


def checked(**settings):
    return odds.checked_odds(*stated(**settings))


def stated(width=1.0, overstated=0.0, years=400, cost_readings=None):
    """A result that is the sum of 9 weekly shocks, of which each advisory knows the earlier."""
    generator, seasons, advisories = np.random.default_rng(1), [], []
    for year in range(1600, 1600 + years):
        key = {"region": "a", "year": year, "scenario": "base", "variant": "mine"}
        shocks, sown = generator.normal(0, 100, 9), date(2000, 6, 1)
        result = 5000 + shocks.sum()
        results = {"yield_kg_ha": result, "profit": 20 * result - (cost_readings or 0)}
        results["cost_readings"] = cost_readings
        seasons.append(key | results | {"status": "ok", "sowing_date": str(sown)})
        for week in range(9):
            spread = width * 100 * np.sqrt(9 - week)
            quantiles = norm.ppf(LEVELS) * spread + 5000 + shocks[:week].sum()
            chance = generator.uniform(0, 1 - overstated)
            row = dict(
                zip(YIELD_COLUMNS + PROFIT_COLUMNS, [*quantiles, *20 * quantiles], strict=True)
            )
            row |= {"chance_action_pays": chance + overstated}
            row |= {"action_paid": generator.uniform() < chance}
            advisories.append(key | row | {"date": str(sown + timedelta(7 * week))})
    return pd.DataFrame(seasons), pd.DataFrame(advisories)


def test_honest_odds_pass():
    rows = checked()
    figures = odds.odds_figures(rows)
    assert figures["yield_coverage_low"] < 0.8 < figures["yield_coverage_high"]
    assert odds.shares_below(rows, "profit") == pytest.approx(LEVELS, abs=0.04)
    whole_width = 100 * (norm.ppf(0.9) - norm.ppf(0.1))
    assert figures["yield_width_early"] == pytest.approx(whole_width * np.sqrt([9, 8, 7]).mean())
    assert figures["yield_width_late"] == pytest.approx(whole_width * np.sqrt([3, 2, 1]).mean())
    assert odds.through_season(rows)["yield_width"].is_monotonic_decreasing
    bins = odds.chance_calibration(rows)
    assert list(bins["share_paid"]) == pytest.approx([0.1, 0.3, 0.5, 0.7, 0.9], abs=0.05)
    assert figures["brier_score"] == pytest.approx(1 / 6, abs=0.01)
    assert figures["brier_score_of_rate"] == pytest.approx(1 / 4, abs=0.01)


def test_overconfident_odds_fail():
    figures = odds.odds_figures(checked(width=0.4, overstated=0.4, years=100))
    assert figures["yield_coverage_high"] < 0.6
    assert figures["yield_below_p10"] > 0.2
    assert figures["chance_stated"] - figures["share_paid"] == pytest.approx(0.4, abs=0.05)
    assert figures["brier_score"] > figures["brier_score_of_rate"]


def test_the_bill_for_readings_is_not_held_against_odds_that_never_saw_it():
    free, billed = (odds.odds_figures(checked(years=20, cost_readings=one)) for one in (None, 9000))
    assert billed == pytest.approx(free)


def test_a_table_from_before_the_odds_has_none():
    key = {"region": ["a"], "year": [2000], "scenario": ["base"], "variant": ["pop"]}
    results = {"status": "ok", "sowing_date": "2000-06-01", "yield_kg_ha": 1.0, "profit": 1.0}
    rows = odds.checked_odds(
        pd.DataFrame(key | results), pd.DataFrame(key | {"date": "2000-06-01"})
    )
    assert rows.empty
    assert odds.odds_summary(rows).empty


def test_sums_by_parts_give_the_figures_of_all_the_rows():
    made = {
        name: stated(width, years=9) for name, width in zip("abcd", (1, 2, 0.3, 5), strict=True)
    }
    seasons, advisories = (
        pd.concat([one[n].assign(region=name) for name, one in made.items()], ignore_index=True)
        for n in (0, 1)
    )
    advisories.loc[::4, "chance_action_pays"] = None
    seasons = seasons.assign(zone=seasons["region"].map({"a": "dry", "b": "wet", "c": "dry"}))
    seasons = seasons.dropna(subset="zone").iloc[2:]
    part_of = advisories["region"].map("abcd".index) // 2
    sums = odds.summed_odds(seasons, (part for _, part in advisories.groupby(part_of)), ["zone"])
    rows = odds.checked_odds(seasons[seasons["zone"] == "dry"], advisories)
    dry = sums[sums["zone"] == "dry"]
    assert odds.odds_figures(dry) == pytest.approx(odds.odds_figures(rows))
    assert odds.odds_summary(sums, ["zone"])["seasons"].tolist() == [16, 9]
    for table in (odds.chance_calibration, odds.through_season):
        pd.testing.assert_frame_equal(table(dry), table(rows))
