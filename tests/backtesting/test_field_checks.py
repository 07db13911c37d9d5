"""What `check`, `simulate` and `advise` say of a doubtful field."""

import warnings
from datetime import date

import pandas as pd
import pytest
import yaml

from agrischolar import InputError, advise, check, simulate
from agrischolar.backtesting.field_warnings import field_warnings, too_late
from agrischolar.backtesting.prepare import prepare
from agrischolar.backtesting.trial_seasons import late_seasons
from agrischolar.engines.base import Job
from agrischolar.engines.dssat.engine import DssatEngine
from agrischolar.farm.plan import Action, Plan
from agrischolar.weather.record import Weather
from tests.engines.fields import (
    REGION,
    calendar_job,
    experiment,
    experiment_file,
    made_up_weather,
    record,
)

LAYERS = {"thickness_mm": [200, 800], "bulk_density_g_cm3": 1.45, "organic_carbon_pct": 0.5}
LAYERS |= {"lower_limit": 0.1, "drained_upper_limit": 0.22, "saturation": 0.4}
LATE = {"cultivar": {"coefficients": {"P1": 700, "P5": 2000}}}
POP = {"variants": ["pop"]}
PLAN = Plan([Action(date(2008, 7, 10), 60, 30)])


def saved(weather, path):
    table = pd.DataFrame(weather.values, columns=["tmin", "tmax", "rain", "radiation"])
    table.set_index(pd.Index(weather.dates, name="date")).to_csv(path)
    return str(path)


def simulated(*arguments, **options):
    with warnings.catch_warnings(record=True, action="always") as caught:
        row = simulate(arguments[0], "hyderabad", 2008, *arguments[1:], **options)
    return row, " ".join(str(one.message) for one in caught)


@pytest.mark.parametrize(
    ("region", "said"),
    [
        ({"plants_per_m2": 67}, "`plants_per_m2` is 67, which is implausible for maize"),
        ({"crop": "wheat", "plants_per_m2": 6.7}, "implausible for wheat"),
        ({"row_spacing_mm": 75}, "`row_spacing_mm` is 75"),
        ({"soil": {"layers": LAYERS | {"thickness_mm": [20, 80]}}}, "only 100 mm deep"),
        (
            {"soil": {"sand_pct": 40, "clay_pct": 20, "organic_carbon_pct": 1, "depth_mm": 200}},
            "only 200",
        ),
        ({"soil": {"layers": LAYERS | {"organic_carbon_pct": 5}}}, "rare in so hot a climate"),
        ({"soil": {"layers": LAYERS | {"organic_carbon_pct": 12}}}, "for its bulk density"),
        ({"soil": {"layers": LAYERS | {"drained_upper_limit": 0.11}}}, "10 mm of usable water"),
        ({"soil": {"layers": LAYERS, "latitude": -17.5}}, "far from the site"),
    ],
)
def test_a_slip_of_a_unit_is_warned_of(region, said):
    (warning,) = field_warnings(experiment(region).regions[0], calendar_job(region).field)
    assert said in warning


@pytest.mark.parametrize("crop", ["rice", "tomato", "cabbage"])
def test_a_direct_seeded_crop_is_not_taken_for_a_winter_one(crop):
    region = {"crop": crop, "transplanting": "none"}
    assert field_warnings(experiment(region).regions[0], calendar_job(region).field) == []


@pytest.mark.parametrize("crop", ["maize", "sorghum", "pearl_millet", "wheat"])
def test_a_crops_own_defaults_draw_no_warning(tmp_path, crop):
    found = check(experiment_file(tmp_path, {"crop": crop}, **POP)).warnings
    assert not [warning for warning in found if warning.startswith("hyderabad:")]


def test_check_tries_one_season_for_many_regions_of_a_kind(tmp_path, monkeypatch):
    batches, real = [], DssatEngine.simulate
    monkeypatch.setattr(
        DssatEngine, "simulate", lambda self, jobs: batches.append(len(jobs)) or real(self, jobs)
    )
    regions = [REGION | LATE | {"name": f"r{n}", "plants_per_m2": 20} for n in range(7)]
    found = "\n".join(check(experiment_file(tmp_path, regions=regions, **POP)).warnings)
    assert batches == [1]
    for said in ("is too late", "advice ends on day 126", "no irrigation within", "implausible"):
        assert found.count(said) == 1
    assert found.count("r0, r1, r2, r3, r4 and 2 more: ") == 4


def test_a_cultivar_that_the_cold_stops_is_too_late(tmp_path):
    weather = saved(made_up_weather(42, 9, 27, 2.5, years=10), tmp_path / "cold.csv")
    region = {"latitude": 42, "weather": weather, "sowing": {"date": "05-05"}}
    found = " ".join(check(experiment_file(tmp_path, region, **POP)).warnings)
    assert "IF0007 is too late for this site and sowing date: the cold" in found


@pytest.mark.parametrize(("frost", "late"), [(date(2008, 6, 20), False), (date(2008, 10, 1), True)])
def test_only_a_frost_after_flowering_shows_a_late_cultivar(frost, late):
    job = calendar_job()
    weather = job.weather.overlaid(Weather(frost, [-3, 20, 0, 20]))
    found = too_late(job.field, weather, date(2008, 8, 25), date(2008, 10, 15))
    assert (f"a killing frost came on {frost}" in " ".join(found)) == late


def test_check_refuses_a_record_that_ends_before_a_late_crop_ripens(tmp_path):
    weather = saved(record().before(date(2008, 11, 15)), tmp_path / "short.csv")
    with pytest.raises(InputError, match=r"2008 can't .* The weather ends on 2008-11-14"):
        check(experiment_file(tmp_path, LATE | {"weather": weather}, **POP))


def test_an_unripe_season_is_a_result_with_a_warning(tmp_path):
    row, said = simulated(experiment_file(tmp_path, LATE), PLAN)
    assert (row["status"], row["maturity_date"]) == ("ok", "2008-12-30")
    assert "harvested unripe on 2008-12-30" in said
    seasons = pd.DataFrame([row | {"variant": "pop"}])
    (warning,) = late_seasons(prepare(experiment(LATE, **POP)).jobs, seasons)
    assert warning.startswith("hyderabad 2008: The cultivar IF0007 is too late")
    longer, said = simulated(experiment_file(tmp_path, LATE | {"longest_season_days": 300}), PLAN)
    assert longer["maturity_date"] > "2009"
    assert "too late" not in said


def test_advice_carries_the_warnings(tmp_path):
    field = REGION | LATE | {"area_ha": 1, "sowing_date": "2008-06-20", "plants_per_m2": 16}
    field["log"] = [{"date": "2008-07-18", "urea_n_kg_ha": 100}]
    (path := tmp_path / "field.yaml").write_text(yaml.safe_dump(field | {"oni": "none"}))
    summary = advise(path, date="2009-01-20", save=False)
    said = " ".join(summary["warnings"])
    assert "harvested unripe on 6 Jan 2009" in summary["text"]
    assert "`plants_per_m2` is 16" in said
    assert "too late" in said


def test_weather_of_one_season_runs_on_the_climate_in_its_header(tmp_path):
    region = {"sowing": {"date": "06-20"}}
    whole = calendar_job(region)
    season = record().between(whole.field.start_date, date(2008, 11, 10))
    DssatEngine().write_inputs(Job(whole.field, season, Plan()), tmp_path)
    expected, _ = simulated(experiment_file(tmp_path, region), PLAN)
    row, said = simulated(experiment_file(tmp_path, region | {"weather": "AGSC0001.WTH"}), PLAN)
    assert row == expected
    assert "less than a year" not in said

    bare = saved(season.between(date(2008, 6, 20), season.end), tmp_path / "trial.csv")
    path = experiment_file(tmp_path, region | {"weather": bare}, **POP)
    row, said = simulated(path, PLAN)
    assert row["yield_kg_ha"] == pytest.approx(expected["yield_kg_ha"], rel=0.3)
    assert "less than a year" in said
    assert "The weather starts on 2008-06-20" in said
    with pytest.raises(InputError, match="needs weather from"):
        check(path)


def test_simulate_takes_a_scenario_and_a_frame_and_gives_the_days(tmp_path):
    scenarios = [
        {"name": "dear", "prices": {"grain_per_kg": "+50%"}},
        {"name": "rich", "weather": {"co2_ppm": 800}},
        {"name": "judged", "judge": {"cultivar": "IB0063"}},
    ]
    path = experiment_file(tmp_path, scenarios=scenarios)
    base, _ = simulated(path, PLAN)
    dear, rich, judged = (simulated(path, PLAN, scenario=one["name"])[0] for one in scenarios)
    assert (dear["scenario"], dear["revenue"]) == ("dear", pytest.approx(1.5 * base["revenue"]))
    assert rich["yield_kg_ha"] != base["yield_kg_ha"] != judged["yield_kg_ha"]

    columns = {"date": [pd.Timestamp("2008-07-10")], "urea_n_kg_ha": [60], "irrigation_mm": [30.0]}
    assert simulated(path, columns)[0] == base
    row, _ = simulated(path, pd.DataFrame(columns).set_index("date"), daily=True)
    days = row.pop("daily")
    assert row == base
    assert [f"{day:%F}" for day in days["date"].iloc[[0, -1]]] == [
        row["sowing_date"],
        row["maturity_date"],
    ]
    assert days["n_stress"].max() > 0
    assert list(days.columns[-2:]) == ["leaf_area_index", "biomass_kg_ha"]
    assert days["leaf_area_index"].max() > 1
    assert days["biomass_kg_ha"].iloc[-1] > row["yield_kg_ha"]
    with pytest.raises(InputError, match=r"^The plan.*urea_n_kg_ha"):
        simulated(path, pd.DataFrame(columns | {"urea_n_kg_ha": ["lots"]}))
