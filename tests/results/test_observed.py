"""Simulated yields against recorded ones."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal, stats
from typer.testing import CliRunner

import agrischolar
from agrischolar.api import validation
from agrischolar.cli import app
from agrischolar.errors import InputError
from agrischolar.results.observed import compare_with_observed, read_observed, with_anomalies
from tests.report.folders import make_folder

YEARS = range(2001, 2009)
SWINGS = dict(zip(YEARS, [300, -200, 100, -400, 0, 250, -150, 50], strict=True))


def compared(observed, simulated, weights=None):
    """From arrays with a row for each region and a column for each year."""
    region, year = np.indices(np.shape(observed)).reshape(2, -1)
    keys = {"region": region.astype(str), "year": year, "scenario": "base", "variant": "pop"}
    values = {"observed_kg_ha": np.ravel(observed), "simulated_kg_ha": np.ravel(simulated)}
    weights = {str(at): one for at, one in enumerate(weights or [1] * len(observed))}
    return compare_with_observed(with_anomalies(pd.DataFrame(keys | values)), weights)


@settings(max_examples=8)
@given(st.integers(0, 1000), st.integers(5, 30), st.floats(-200, 200))
def test_the_correlation_is_that_of_the_anomalies_whatever_the_trend(seed, years, rise_kg_ha):
    observed, simulated = np.random.default_rng(seed).uniform(1000, 5000, (2, 1, years))
    row = compared(observed + rise_kg_ha * np.arange(years), simulated).iloc[0]
    expected = stats.pearsonr(signal.detrend(observed[0]), signal.detrend(simulated[0]))[0]
    assert row["anomaly_correlation"] == pytest.approx(expected)
    assert row["correlation_low"] < expected < row["correlation_high"]


def test_few_years_or_a_straight_line_give_no_correlation():
    assert compared([[1, 5, 2, 7]], [[2, 6, 1, 9]])["anomaly_correlation"].isna().all()
    assert compared([[0.1, 0.2, 0.3, 0.4, 0.5]], [[2, 6, 1, 9, 3]])["correlation_low"].isna().all()


def test_pooled_means_go_by_area():
    pooled = compared([[1000], [2000], [9]], [[2000], [2000], [9]], [3, 1, 0]).iloc[-1]
    assert (pooled["regions"], pooled["observed_kg_ha"], pooled["bias_kg_ha"]) == (2, 1250, 750)
    assert (pooled["bias_pct"], pooled["yield_gap_pct"]) == (60, 37.5)


def test_a_longer_record_gives_a_region_no_more_weight():
    seasons = pd.DataFrame({"region": list("aaab"), "year": [1, 2, 3, 1]})
    seasons = seasons.assign(scenario="base", variant="pop", observed_kg_ha=1000.0)
    seasons = with_anomalies(seasons.assign(simulated_kg_ha=[1000.0, 1000, 1000, 3000]))
    pooled = compare_with_observed(seasons, {"a": 5, "b": 5}).iloc[-1]
    assert pooled["bias_kg_ha"] == pytest.approx(1000)


@pytest.mark.slow
@pytest.mark.parametrize("shared", [0, 0.9])
def test_the_intervals_cover_the_truth_even_where_regions_share_their_years(shared):
    random, covered = np.random.default_rng(0), []
    for _ in range(400):
        own, common = random.normal(size=(2, 6, 12)), random.normal(size=(2, 1, 12))
        weather, noise = np.sqrt(1 - shared) * own + np.sqrt(shared) * common
        table = compared(9 + weather, 9 + 0.6 * weather + 0.8 * noise).iloc[[0, -1]]
        covered.append((table["correlation_low"] < 0.6) & (table["correlation_high"] > 0.6))
    assert np.mean(covered, axis=0) == pytest.approx(0.95, abs=0.03)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(validation, "write_report", lambda *_, **__: None)  # which takes seconds
    yields = {"pop": lambda key: None if key.year == 2008 else 4000 + SWINGS[key.year]}
    unripe = {"pop": {"maturity_date": None}}  # the copied season's is of another year
    return make_folder(tmp_path / "run", yields, ("plot", "medak"), YEARS, columns=unripe)


@pytest.fixture
def record(tmp_path):
    rows = [f"{name},{y},{2000 + SWINGS[y]}" for name in ("plot", "Medak") for y in YEARS]
    (tmp_path / "y.csv").write_text("\n".join(["district,year,yield (kg/ha)", *rows]))
    return tmp_path / "y.csv"


def test_a_folder_against_a_record(folder, record):
    found = agrischolar.validate(folder, record)
    assert (found.unmatched_regions, found.unmatched_names) == (("medak",), ("Medak",))
    row, swing = found.table.iloc[0], np.mean(list(SWINGS.values())[:-1])
    assert row["observed_kg_ha"] == pytest.approx((2000 + swing) * (1 - 0.155))
    assert (row["years"], row["anomaly_correlation"]) == (7, pytest.approx(1))
    assert "1 season(s) failed" in found.warnings[0]
    assert read_observed(folder)["bias_kg_ha"][0] == pytest.approx(row["bias_kg_ha"])

    (names := record.with_name("names.csv")).write_text("Region;Observed\nmedak;Medak\n")
    found = agrischolar.validate(folder, record, names=names, moisture_pct=0)
    assert found.table["bias_kg_ha"].tolist() == pytest.approx([2000] * 3)
    make_folder(folder, {"pop": 5000}, ("plot",), YEARS)
    assert read_observed(folder) is None


def test_the_command_lists_both_sides(folder, record):
    shown = CliRunner().invoke(app, ["validate", str(folder), str(record), "--match", "plot=Medak"])
    assert "doesn't name: medak.\nNames in the table that no region has: plot." in shown.output


def test_refusals(folder, record):
    with pytest.raises(InputError, match=r"has: medak, plot.\nThe table has: Medak, plot"):
        agrischolar.validate(folder, record, names={"plot": "Plot"})
    with pytest.raises(InputError, match="a percentage"):
        agrischolar.validate(folder, record, moisture_pct=0.14)
    record.write_text(record.read_text() + "\nplot,2001,5")
    with pytest.raises(InputError, match="line 18 is a second yield for plot in 2001"):
        agrischolar.validate(folder, record)


def test_a_winter_crops_years_must_be_said_to_be_of_sowing_or_of_harvest(folder, record):
    make_folder(folder, {"pop": 1}, years=[2001], columns={"pop": {"maturity_date": "2002-03-01"}})
    with pytest.raises(InputError, match="--year-of"):
        agrischolar.validate(folder, record)
    for year_of, year in (("sowing", 2001), ("harvest", 2002)):
        found = agrischolar.validate(folder, record, year_of=year_of, moisture_pct=0)
        assert found.seasons["observed_kg_ha"].tolist() == [2000 + SWINGS[year]]


def test_a_span_of_years_is_never_moved_as_a_year_of_harvest(folder, record):
    make_folder(folder, {"pop": 1}, years=[2001], columns={"pop": {"maturity_date": "2002-03-01"}})
    record.write_text("region,harvest year,yield (kg/ha)\nplot,2001-02,900\nplot,2002-03,700\n")
    found = agrischolar.validate(folder, record, moisture_pct=0)
    assert found.seasons["observed_kg_ha"].tolist() == [900]
    with pytest.raises(InputError, match="Leave out --year-of"):
        agrischolar.validate(folder, record, year_of="harvest")


@pytest.mark.parametrize(("heading", "kg_ha"), [("Dry season yield", 845), ("Dry yield", 1000)])
def test_a_dry_season_is_no_dry_matter(folder, record, heading, kg_ha):
    record.write_text(f"region,year,{heading}\nplot,2001,1000\n")
    found = agrischolar.validate(folder, record, column=heading, unit="kg/ha")
    assert found.seasons["observed_kg_ha"].tolist() == pytest.approx([kg_ha])
