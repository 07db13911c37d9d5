"""Where DSSAT's executable or its whole wheel is absent, the twin still runs."""

import csv
import os
import platform
import sys
from dataclasses import replace

import pytest

import agrischolar
from agrischolar.api import DEMO
from agrischolar.config.crop import crop_names
from agrischolar.engines.contract import same_outcome
from agrischolar.engines.dssat.install import bundled_data
from agrischolar.engines.twin.crop import cultivar_traits, named_coefficients
from agrischolar.errors import InputError
from agrischolar.farm.crop import Cultivar
from agrischolar.flows.driver import run as driver
from tests.engines.twin.seasons import ENGINE, usual_job
from tests.flows.rig import Driver

SAYS_SO = "DSSAT doesn't run here, so the demo runs on the twin"


def _forget_cultivars():
    named_coefficients.cache_clear()
    cultivar_traits.cache_clear()


@pytest.fixture
def hide(monkeypatch):
    def hide(what):
        _forget_cultivars()
        if what == "wheel":
            monkeypatch.setitem(sys.modules, "DSSATTools", None)
        else:
            monkeypatch.setattr(platform, "machine", lambda: "aarch64")

    yield hide
    _forget_cultivars()


def test_every_stock_crop_grows_the_same_without_the_wheel(hide):
    jobs = [usual_job(crop) for crop in crop_names()]
    expected = ENGINE.simulate(jobs)
    hide("wheel")
    for job, outcome in zip(jobs, expected, strict=True):
        ENGINE.check(job.field)
        assert same_outcome(ENGINE.simulate([job])[0], outcome)


def test_another_cultivar_needs_the_wheel_but_not_its_executable(hide):
    field = replace(usual_job().field, cultivar=Cultivar("IB0063"))
    hide("executable")
    ENGINE.check(field)
    hide("wheel")
    with pytest.raises(InputError, match="pip install DSSATTools"):
        ENGINE.check(field)


@pytest.mark.parametrize("what", ["wheel", "executable", None])
def test_only_then_does_the_demo_choose_the_twin(hide, what, tmp_path, monkeypatch):
    monkeypatch.setattr(driver, "run_backtest", lambda prepared, *_: prepared)
    if what:
        hide(what)
    prepared = agrischolar.demo(tmp_path / "out")
    assert ("twin" in prepared.engine_version) == bool(what)
    assert any(SAYS_SO in warning for warning in prepared.warnings) == bool(what)


def test_a_users_experiment_is_refused_and_told_of_the_twin(hide):
    hide("executable")
    with pytest.raises(InputError, match="`engine: twin` runs anywhere"):
        agrischolar.check(DEMO)
    engines = agrischolar.doctor()["engines"]
    assert "unavailable" in engines["dssat"]
    assert engines["twin"]["passed"]


@pytest.mark.slow
def test_the_demo_runs_with_the_executable_hidden(tmp_path):
    # Found before the real package by every process, with its crop files and no program.
    wheel = tmp_path / "site" / "DSSATTools"
    wheel.mkdir(parents=True)
    (wheel / "__init__.py").touch()
    (wheel / "dssat-csm-os").symlink_to(bundled_data().parent)
    paths = os.pathsep.join(filter(None, [str(wheel.parent), os.environ.get("PYTHONPATH")]))
    out = tmp_path / "out"
    with Driver(tmp_path, "demo", "--out", out, "--workers", 2, env={"PYTHONPATH": paths}) as demo:
        said = " ".join(demo.end().split())
    assert SAYS_SO in said
    assert "with its shipped parameters" in said
    assert "The simulator is the twin" in (out / "report.html").read_text("utf-8")
    with (out / "seasons.csv").open(encoding="utf-8") as file:
        seasons = list(csv.DictReader(file))
    assert {row["status"] for row in seasons} == {"ok"}

    def profit(variant):
        return sum(float(row["profit"]) for row in seasons if row["variant"] == variant)

    assert profit("zero") < profit("pop") < profit("fast") <= profit("foresight")
