"""Each check finds its fault, and none is found where the rules are kept."""

import re
from dataclasses import replace
from datetime import date

import pandas as pd
import pytest

import agrischolar
from agrischolar.advisory.step import issued_plan
from agrischolar.backtesting.agronomy_checks import CHECKED, FAULTS, agronomy_counts, faulty_weeks
from agrischolar.backtesting.replay import replay
from agrischolar.cli.summary import print_result
from agrischolar.config.limits import Limits
from agrischolar.farm.plan import Action
from agrischolar.report.backtest import read_backtest
from agrischolar.report.page import build
from agrischolar.results.comparison import compare
from agrischolar.results.folder import RUNS, sqlite_url
from agrischolar.results.result import BacktestResult
from agrischolar.results.tables import season_row
from agrischolar.tracking.mlflow_client import mlflow_client
from tests.advisory.rule_cases import DRY_START, job_for, own, region_with
from tests.builders import run
from tests.report.folders import make_folder

DRY_THEN_A_STORM = {0: 20, 28: 40, 29: 40}


def careless(folder, rules):
    region = region_with(folder, DRY_THEN_A_STORM, 5, **DRY_START, water="rainfed")
    return job_for(folder, own("Careless", rules, weeks=[3, 4]), region)


def faults(job, weeks):
    weather = job.world.true_weather
    found = faulty_weeks(job.world.season, weeks, issued_plan(weeks, weather), weather)
    return {name: numbers for name, numbers in found.items() if numbers}


@pytest.fixture(scope="module")
def unruled(tmp_path_factory):
    job = careless(tmp_path_factory.mktemp("careless"), False)
    return job, *run(job)


def test_urea_on_dry_soil_and_before_a_storm_are_found(unruled):
    job, record, weeks = unruled
    assert faults(job, weeks) == {"urea_on_dry_soil": [3], "urea_before_storm": [4]}
    row = season_row(job.key, record)
    assert [row[name] for name in (CHECKED, *FAULTS)] == [5, 1, 1, 0, 0]


def test_the_rules_prevent_both_and_the_check_sees_if_they_fail(tmp_path, monkeypatch):
    job = careless(tmp_path, True)
    _, weeks = run(job)
    assert faults(job, weeks) == {}

    def at_once(advisory, weather):
        return [Action(date.fromisoformat(advisory["date"]), advisory["urea_n_kg_ha"])]

    monkeypatch.setattr("agrischolar.advisory.step.followed", at_once)
    assert faults(job, weeks) == {"urea_on_dry_soil": [3]}


def test_water_that_follows_excuses_a_dry_soil(unruled):
    job, _, weeks = unruled
    for change in ({"rain_forecast_3_days_mm": 13}, {"irrigation_mm": 25}):
        watered = replace(weeks[3], advisory=weeks[3].advisory | change)
        assert "urea_on_dry_soil" not in faults(job, [*weeks[:3], watered])


def test_a_promise_that_is_put_off_again_is_found(tmp_path):
    region = region_with(tmp_path, {0: 40}, 4)
    job = job_for(tmp_path, own("Dithering", False), region)
    wanted = {"promises_put_off": [2, 3], "unexplained_changes": [1, 2, 3]}
    assert faults(job, run(job)[1]) == wanted
    job = job_for(tmp_path, own("Dithering", True), region)
    assert "promises_put_off" not in faults(job, run(job)[1])


def test_a_change_needs_a_reason_and_not_only_a_mention(unruled):
    job, _, weeks = unruled

    def with_text(text):
        advisory = weeks[1].advisory | {"season_n_kg_ha": 75, "text": text}
        return faults(job, [weeks[0], replace(weeks[1], advisory=advisory)])

    change = "The plan has changed: the season's total rises by 0.7 bags of urea"
    assert with_text(f"{change}, because it pays.") == {}
    assert with_text(f"{change}. Wait, because it is dry.") == {"unexplained_changes": [1]}


def test_a_season_with_an_earlier_releases_advisory_has_blanks_and_no_zeros(unruled):
    job, _, weeks = unruled
    added = ("urea_plan", "season_n_kg_ha", "next_urea_date", "rain_forecast_3_days_mm")
    older = {name: value for name, value in weeks[0].advisory.items() if name not in added}
    resumed = [replace(weeks[0], advisory=older), *weeks[1:]]
    blank = replay(job.world, issued_plan(resumed), job.engine, resumed)
    assert [season_row(job.key, blank)[name] for name in (CHECKED, *FAULTS)] == [None] * 5


def test_a_farm_without_a_limit_for_storms_has_no_count_of_them(unruled):
    job, _, weeks = unruled
    season = replace(job.world.season, limits=Limits(urea_waits_for_rain_mm=None))
    weather = job.world.true_weather
    counts = agronomy_counts(season, weeks, issued_plan(weeks, weather), weather)
    assert counts["urea_on_dry_soil"] == 1
    assert "urea_before_storm" not in counts


@pytest.mark.slow
def test_the_counts_reach_the_tables_the_terminal_the_report_and_mlflow(tmp_path, capsys):
    counts = dict(zip((CHECKED, *FAULTS), (17, 1, 2, 3, 4), strict=True))
    older = dict.fromkeys(counts)
    yields, own = {"pop": 5000, "fast": 5100}, {"fast": counts, "pop": older}
    folder = make_folder(tmp_path / "out", yields, years=[2001, 2002], columns=own)
    backtest = read_backtest(folder)
    comparison = compare(backtest.seasons, backtest.variants)
    totals = comparison.set_index("variant")[list(counts)]
    assert list(totals.loc["fast"]) == [34, 2, 4, 6, 8]
    assert totals.loc["pop"].isna().all()

    advisories = pd.read_csv(folder / "advisories.csv")
    result = BacktestResult(folder, backtest.seasons, advisories, comparison, ())
    print_result(result, ())
    assert re.search(r"Rules broken.*\n.*\n *fast +34 +2 +4 +6 +8", capsys.readouterr().out)

    files = build(backtest, None)
    assert b"\nfast,34,2,4,6,8" in files["tables/agronomy-plot.csv"]
    assert b"advisories that break a rule" in files["report.html"]

    agrischolar.sync(folder)
    with mlflow_client(sqlite_url(folder / RUNS)) as client:
        experiments = [one.experiment_id for one in client.search_experiments()]
        (logged,) = client.search_runs(experiments, "attributes.run_name = 'plot 2001 fast'")
    assert {name: logged.data.metrics[name] for name in counts} == counts
