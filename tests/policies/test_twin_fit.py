"""The fit of the twin to a field's engine: what it sees, what it costs, and when it is refused."""

import json
import os
import random
import subprocess
import sys
from contextlib import ExitStack, closing
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agrischolar import advise
from agrischolar.backtesting.prepare import prepare
from agrischolar.config.experiment import load_experiment
from agrischolar.engines.base import Failure, Job
from agrischolar.engines.twin.engine import TwinEngine
from agrischolar.engines.twin.fitted import FittedTwin, TwinCheck
from agrischolar.engines.twin.parameters import crop_table, shipped_parameters, starting_parameters
from agrischolar.errors import PassingError
from agrischolar.farm.plan import UREA, Plan, dose
from agrischolar.flows.driver.progress import Progress
from agrischolar.flows.driver.recorder import Recorder
from agrischolar.flows.driver.season_queue import SeasonQueue
from agrischolar.policies.calendar import calendar_plan
from agrischolar.policies.twin_fit import source as sources
from agrischolar.policies.twin_fit.least_squares import minimise
from agrischolar.policies.twin_fit.procedure import why_unusable
from agrischolar.policies.twin_fit.source import TwinSource
from agrischolar.results.comparison import compare
from agrischolar.results.packing import PackedSeason, PackedWeeks
from agrischolar.results.state import State
from agrischolar.results.store import Store
from agrischolar.results.streaming import read_store
from agrischolar.results.warnings import result_warnings
from agrischolar.weather.record import DAY, Weather, shift_years
from tests.builders import ROOT, make_job, make_jobs, run, short, write_experiment
from tests.live.fields import day, write_field

YEAR = {"years": 2006}  # the bundled weather has six earlier seasons, of which a fit takes four
SOUND = TwinCheck(20, 8000, 400, 100, 500, flowering_rmse_days=1)
ASKED = []
"""Every job that an `OwnEngine` of this process was given."""


class OwnEngine:
    """A user's simulator with only the required methods and series. Its maize is a later one."""

    def __init__(self, noise=0.0):
        self.noise = noise
        changes = {"flowering_c_d": 1330, "radiation_use_g_mj": 3.3}
        self.model = TwinEngine(shipped_parameters("maize").with_values(changes))

    def version(self):
        return "own 1"

    def check(self, field):
        pass

    def estimate_seconds(self, launches, simulations):
        return 0.001 * simulations

    def simulate(self, jobs):
        ASKED.extend(jobs)
        return list(map(self.finished, jobs, self.model.simulate(jobs)))

    def finished(self, job, outcome):
        draw = random.Random(repr((job.field.sowing_date, job.plan)))
        yield_kg_ha = outcome.yield_kg_ha * (1 + self.noise * draw.uniform(-1, 1))
        daily = replace(outcome.daily, leaf_area_index=None, biomass_kg_ha=None)
        return replace(outcome, yield_kg_ha=yield_kg_ha, daily=daily)


class Changed(OwnEngine):
    def __init__(self, change):
        super().__init__()
        self.finished = change


OWN = {"engine": f"{__name__}:OwnEngine", "variants": ["robust"]}
NOISY = OWN | {"engine_options": {"noise": 0.6}}


@pytest.fixture(autouse=True)
def _new_process():
    sources._fits.clear()
    ASKED.clear()


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    return make_job(tmp_path_factory.mktemp("own"), YEAR, **OWN)


@pytest.fixture(scope="module")
def fit(job):
    return job.twin().fit()


def source_on(job, record):
    return TwinSource.of(job.world.season, job.twin_sowing_rule, record, job.engine, job.engine_key)


def fit_with(job, change):
    return replace(job.twin(), engine=Changed(change), engine_key="changed").fit()


def yields(engine, job, plans):
    field, weather = job.world.season.field, job.world.true_weather
    outcomes = engine.simulate([Job(field, weather, plan) for plan in plans])
    return np.array([one.yield_kg_ha for one in outcomes])


def urea_ladder(job):
    sown = job.world.season.field.sowing_date
    return [Plan(dose(UREA, sown + days * DAY, n) for days in (21, 49)) for n in (20, 40, 60, 80)]


def test_a_fit_to_dssat_follows_a_cultivar_in_a_season_that_it_never_saw(tmp_path):
    region = YEAR | {"cultivar": {"name": "IB0035"}}
    job = make_job(tmp_path, region, variants=["robust"])
    fit, plans = job.twin().fit(), urea_ladder(job)
    engines = (job.engine, TwinEngine(fit.parameters), TwinEngine())
    true, fitted, shipped = (yields(one, job, plans) for one in engines)

    assert fit.usable
    assert fit.check.difference_r2 > 0.7
    assert fitted == pytest.approx(true, rel=0.12)
    assert abs(fitted - true).mean() < abs(shipped - true).mean() / 2
    # The gains from 80 to 120 and to 160 kg N/ha. It overstates that from 40, far from the optimum.
    assert np.diff(fitted[1:]) == pytest.approx(np.diff(true[1:]), abs=250)


def test_a_users_own_engine_is_followed_more_closely_than_by_the_shipped_twin(job, fit):
    engines = (job.engine, TwinEngine(fit.parameters), TwinEngine())
    true, fitted, shipped = (yields(one, job, urea_ladder(job)) for one in engines)
    assert fit.usable
    assert fit.check.flowering_rmse_days < 1
    assert abs(fitted - true).max() < 0.03 * true.mean()
    assert abs(fitted - true).mean() < abs(shipped - true).mean() / 2


def test_a_fit_is_repeatable_counts_its_runs_and_simulates_only_earlier_weather(job, fit):
    sources._fits.clear()
    ASKED.clear()
    assert job.twin().fit() == fit
    assert fit.simulations == len(ASKED) == len({(one.field, one.plan) for one in ASKED})
    assert fit.simulations == pytest.approx(job.twin().expected_simulations, rel=0.1)
    assert max(one.weather.end for one in ASKED) < job.world.season.field.start_date

    ASKED.clear()
    assert job.twin().fit() == fit
    assert not ASKED


@settings(max_examples=10)
@given(st.integers(0, 150))
def test_no_weather_from_the_seasons_first_day_on_reaches_a_fit(job, days_in):
    truth, first = job.world.truth, job.world.season.field.start_date + days_in * DAY
    flooded = truth.overlaid(Weather(first, np.tile([30.0, 44, 90, 5], (30, 1))))
    assert source_on(job, flooded).seasons == job.twin().seasons
    assert source_on(job, flooded).fingerprint == job.twin().fingerprint


def test_a_change_to_an_earlier_seasons_weather_is_fitted_again(job):
    first = job.twin().seasons[0].season.field.sowing_date + 50 * DAY
    changed = job.world.truth.overlaid(Weather(first, np.array([[20.0, 30, 33, 15]])))
    assert source_on(job, changed).fingerprint != job.twin().fingerprint


def test_held_out_seasons_decide_the_verdict_and_not_the_parameters(job, fit):
    def cut_in(year):
        def change(job, outcome):
            outcome = OwnEngine().finished(job, outcome)
            share = 0.4 if job.field.sowing_date.year == year else 1
            return replace(outcome, yield_kg_ha=share * outcome.yield_kg_ha)

        return change

    def rain_mm(one):
        field = one.season.field
        last = field.sowing_date + field.crop.usual_days_to_maturity * DAY
        return one.weather.before(last).rain_mm.sum()

    held_out = sorted(job.twin().seasons, key=rain_mm)[1].season.field.sowing_date.year
    other = fit_with(job, cut_in(held_out))
    assert other.values == fit.values
    assert not other.usable
    assert "its yields were off" in other.reason


@pytest.mark.parametrize(
    ("region", "settings", "refitted"),
    [
        ({"years": 2005}, {}, False),
        ({"name": "another"}, {"seed": 7}, False),
        ({"uncertainty": {"members": 64}}, {}, False),
        ({"soil": "vertisol"}, {}, True),
        ({"cultivar": {"name": "IB0035"}}, {}, True),
        ({"water": "rainfed"}, {}, True),
        ({"sowing": {"date": "06-20"}}, {}, True),
        ({"prices": {"grain_per_kg": 11}}, {}, True),
        ({}, {"engine_options": {"noise": 0.1}}, True),
    ],
)
def test_a_kept_fit_serves_until_something_that_shapes_it_changes(
    tmp_path, job, region, settings, refitted
):
    other = make_job(tmp_path, YEAR | region, **OWN | settings)
    assert (other.twin().fingerprint != job.twin().fingerprint) == refitted


def test_another_fields_fit_is_passed_over(job, fit):
    sources._fits.clear()
    stale = replace(fit, fingerprint="another field's", values=())
    failing = replace(job, engine=Changed(lambda *_: Failure("No licence.")), kept_twin=stale)
    assert "No licence." in failing.twin().fit().reason
    assert replace(failing, kept_twin=fit).twin().fit() == fit


@pytest.mark.slow
def test_another_process_makes_the_same_bytes(tmp_path, fit):
    script = (
        "import json, pathlib, sys; from tests.policies.test_twin_fit import *\n"
        "print(json.dumps(make_job(pathlib.Path(sys.argv[1]), YEAR, **OWN).twin().fit().to_json()))"
    )
    others = {"PYTHONHASHSEED": "7", "OMP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "2"}
    command = [sys.executable, "-c", script, str(tmp_path)]
    printed = subprocess.check_output(command, cwd=ROOT, env=os.environ | others, text=True)
    assert printed.strip() == json.dumps(fit.to_json())


def test_a_damaged_fit_is_not_read(fit):
    stored = json.loads(json.dumps(fit.to_json()))
    assert FittedTwin.from_json(stored) == fit
    stored["values"][3][1] += 1
    for damaged in (stored, None, [], {"fingerprint": fit.fingerprint}):
        assert FittedTwin.from_json(damaged) is None


@pytest.mark.parametrize(
    ("errors", "fault"),
    [
        ({}, ""),
        ({"yield_rmse_kg_ha": 2100}, "its yields were off by 2,100 kg/ha"),
        ({"difference_rmse_kg_ha": 400}, "its differences between plans were off by 400"),
        ({"difference_rmse_kg_ha": 200, "difference_sd_kg_ha": 10}, ""),
        ({"flowering_rmse_days": 8}, "its flowering was off by 8 days"),
    ],
)
def test_each_limit_refuses_a_twin(errors, fault):
    check = replace(SOUND, **errors)
    reason = why_unusable(check, [check, check, SOUND, SOUND], usual_kg_ha=8000)
    assert fault in reason
    assert bool(reason) == bool(fault)
    assert not why_unusable(check, [check, SOUND, SOUND, SOUND], usual_kg_ha=8000)


def test_an_error_in_a_drought_is_set_against_the_fields_usual_yield():
    drought = replace(SOUND, mean_yield_kg_ha=500)
    assert not why_unusable(drought, [drought], usual_kg_ha=3000)
    assert why_unusable(drought, [drought], usual_kg_ha=500)


def test_a_failed_run_is_left_out_and_a_fault_of_the_machine_is_raised(job):
    def without_urea_at_sowing(job, outcome):
        return outcome if job.plan.amount(UREA, job.field.sowing_date) else Failure("Crashed.")

    assert fit_with(job, without_urea_at_sowing).usable
    assert any(isinstance(without_urea_at_sowing(one, None), Failure) for one in ASKED)
    sources._fits.clear()
    with pytest.raises(PassingError, match="Timed out"):
        fit_with(job, lambda *_: Failure("Timed out.", passing=True))
    assert not sources._fits


def test_one_earlier_season_is_too_few(job):
    start = shift_years(job.world.season.field.start_date, -1)
    fit = source_on(job, job.world.truth.between(start, job.world.truth.end)).fit()
    assert "Add earlier years" in fit.reason
    assert not ASKED


def test_the_twin_is_not_fitted_to_itself(tmp_path):
    fit = make_job(tmp_path, YEAR, engine="twin", variants=["robust"]).twin().fit()
    assert (fit.usable, fit.simulations) == (True, 0)
    assert fit.parameters == shipped_parameters("maize")


def test_a_backtest_fits_once_and_counts_a_bad_fit_as_a_fallback(tmp_path):
    region = short(2) | {"years": "2005-2006"}
    path = write_experiment(tmp_path, region, **NOISY | {"variants": ["robust", "fast"]})
    prepared = prepare(load_experiment(path))
    variants = prepared.experiment.variants
    with closing(Store(tmp_path / "store.db")) as store, ExitStack() as stack:

        def started():
            progress = stack.enter_context(closing(Progress(False, tmp_path)))
            return Recorder(prepared, store, State(tmp_path, tmp_path), progress)

        recorder = started()
        queue = SeasonQueue([season for season in recorder.to_do if season.fit], {})
        (first,), _ = queue.take(worker_idle=True)
        assert queue.take(worker_idle=True) is None
        fit = recorder.inputs([first])[0].job.twin().fit()
        recorder.record(first, fit)
        queue.fitted(first)
        assert queue

        # As after a crash, in a new process.
        sources._fits.clear()
        recorder = started()
        assert not any(season.fit for season in recorder.to_do)
        for inputs in recorder.inputs([season.key for season in recorder.to_do]):
            record, weeks = run(inputs.job)
            for packed in (PackedWeeks.of(weeks), PackedSeason.of(record)):
                recorder.record(inputs.job.key, packed)
        assert not sources._fits
        tables = read_store(store, prepared.fingerprints, tmp_path)

    seasons = tables.seasons
    robust, fast = (seasons[seasons["variant"] == name] for name in ("robust", "fast"))
    assert not fit.usable
    assert robust["twin_used"].tolist() == [0, 0]
    assert robust["twin_fallback"].tolist() == [fit.reason] * 2
    assert robust["twin_simulations"].isna().all()
    assert fast["twin_fit"].isna().all()
    assert robust["fit_simulations"].tolist() == [fit.simulations, 0]
    mean = compare(seasons, variants).set_index("variant")["simulations"]["robust"]
    assert mean == pytest.approx(robust["simulations"].mean() + fit.simulations / 2, abs=0.1)
    warnings = result_warnings(seasons, tables.advisories.frames(), variants)
    assert any("robust went without the twin in 2 of 2 season(s)" in one for one in warnings)


def test_a_season_on_a_sound_twin_says_so(tmp_path):
    record, _ = run(make_job(tmp_path, YEAR | short(2), **OWN))
    assert (record.columns["twin_used"], record.columns["twin_fallback"]) == (1, None)
    assert record.columns["twin_simulations"] > record.columns["simulations"]


def test_a_real_field_keeps_its_fit_in_its_history(tmp_path):
    def earlier_seasons_run(age_days, **keys):
        sources._fits.clear()
        ASKED.clear()
        keys |= {"engine": OWN["engine"], "variant": "robust", "sowing_date": sown(0)}
        advisory = advise(write_field(tmp_path, **keys), date=sown(age_days))
        return sum(one.field.sowing_date.year < 2006 for one in ASKED), advisory

    def sown(age_days):
        return shift_years(day(age_days), -3)

    runs, advisory = earlier_seasons_run(70)
    assert runs > 40
    assert not any("without the twin" in one for one in advisory["warnings"])
    assert earlier_seasons_run(77, observations={"flowering_date": sown(74)})[0] == 0

    runs, advisory = earlier_seasons_run(84, engine_options=NOISY["engine_options"])
    assert runs > 40
    assert any("without the twin. The twin fits" in one for one in advisory["warnings"])


@pytest.mark.parametrize("crop", crop_table())
def test_each_crops_shipped_twin_is_fitted_and_near_dssat(tmp_path, crop):
    (job,) = make_jobs(tmp_path, YEAR | {"crop": crop}, variants=["pop"])
    season = job.world.season
    plans = [calendar_plan(season.field, season.calendar, season.decision_days)]
    assert shipped_parameters(crop) != starting_parameters(crop)
    assert yields(TwinEngine(), job, plans) == pytest.approx(
        yields(job.engine, job, plans), rel=0.25
    )


@settings(max_examples=20)
@given(st.lists(st.floats(-0.5, 1.5), min_size=3, max_size=3))
def test_least_squares_finds_the_nearest_point_within_the_ranges(target):
    def residuals(point):
        assert ((point >= 0) & (point <= 1)).all()
        return 100 * (np.exp(point[:3]) - np.exp(target))

    middle = np.full(4, 0.5)
    found = minimise(residuals, middle + 0.2, middle, prior_sd=1, iterations=30)
    assert found[:3] == pytest.approx(np.clip(target, 0, 1), abs=0.05)
    assert found[3] == pytest.approx(0.5, abs=0.01)  # nothing but the prior bears on it
