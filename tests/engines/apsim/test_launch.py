"""Finding and starting APSIM. The programs here only fail, or leave a real failed database."""

import json
import pickle
import sqlite3
import sys
from contextlib import closing
from dataclasses import replace
from shutil import copyfile

import pytest

from agrischolar import api, check, cli
from agrischolar.config.engines import ApsimSettings
from agrischolar.config.experiment import load_experiment
from agrischolar.engines.apsim.engine import ApsimEngine
from agrischolar.engines.base import Failure
from agrischolar.errors import InputError
from agrischolar.farm.plan import Plan
from tests.builders import REGION, write_experiment
from tests.engines.fields import calendar_job, experiment_file, program

VERSION = "if '--version' in sys.argv: sys.exit(print('APSIM 2025.2.7659.0'))\n"


@pytest.fixture(scope="module")
def job():
    return calendar_job(engine="apsim")


def run_cli(monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", ["agrischolar", *map(str, arguments)])
    monkeypatch.setattr(cli.signal, "signal", lambda *_: None)
    with pytest.raises(SystemExit) as ended:
        cli.main()
    return ended.value.code


def test_with_no_apsim_the_command_exits_2_and_says_how_to_get_it(
    no_apsim, tmp_path, monkeypatch, capsys
):
    (plan := tmp_path / "plan.csv").write_text("date,urea_n_kg_ha,irrigation_mm\n2008-07-20,46,0\n")
    config = experiment_file(tmp_path, engine="apsim")
    options = ["--region", "hyderabad", "--year", 2008, "--plan", plan]
    assert run_cli(monkeypatch, "simulate", config, *options) == 2
    printed = capsys.readouterr()
    assert not printed.out
    assert all(part in printed.err for part in ("apsim.info", ".[apsim]", "executable"))
    with pytest.raises(InputError, match="APSIM wasn't found"):
        check(config)


@pytest.mark.parametrize(
    "keys",
    [
        {"engine": "apsim"},
        {"judge": {"engine": "apsim"}},
        {"scenarios": [{"name": "other", "engine": "apsim"}]},
    ],
)
def test_nobody_is_sent_to_install_apsim_for_a_crop_that_it_lacks(no_apsim, tmp_path, keys):
    config = write_experiment(tmp_path, {"crop": "tomato"}, **keys)
    with pytest.raises(InputError, match=f"{REGION['name']}: .* no released model of tomato"):
        check(config)


def test_doctor_tests_dssat_and_reports_a_missing_apsim(no_apsim, tmp_path, monkeypatch, capsys):
    assert run_cli(monkeypatch, "doctor") == 0
    printed = capsys.readouterr().out
    assert printed.count("\n  ok ") == 12  # DSSAT's and the twin's
    assert all(part in printed for part in ("Python: 3.", "DSSAT CSM 4.8", "apsim: not available"))
    assert run_cli(monkeypatch, "doctor", experiment_file(tmp_path, engine="apsim")) == 2


def test_doctor_fails_with_the_engines_own_words(tmp_path, monkeypatch, capsys):
    models = program(tmp_path / "Models", VERSION + "print('No such variable'); sys.exit(1)")
    config = experiment_file(tmp_path, engine="apsim", apsim={"executable": str(models)})
    assert run_cli(monkeypatch, "doctor", config) == 1
    printed = capsys.readouterr().out
    assert all(part in printed for part in ("APSIM 2025.2.7659.0", str(models), "FAILED"))
    assert printed.count("No such variable") == 1


def test_models_is_found_by_file_folder_or_path(no_apsim, tmp_path, monkeypatch):
    models = program(tmp_path / "APSIM 2025" / "bin" / "Models", VERSION)
    for place in (models, *models.parents[:2]):
        assert ApsimEngine(ApsimSettings(executable=place)).version() == "APSIM 2025.2.7659.0"
    monkeypatch.setenv("PATH", str(models.parent))
    assert ApsimEngine().describe() == str(models)


@pytest.mark.parametrize("key", ["executable", "command"])
def test_a_wrong_setting_is_named(key, tmp_path):
    with pytest.raises(InputError, match=rf"nowhere.*`apsim\.{key}`"):
        ApsimEngine(ApsimSettings(**{key: str(tmp_path / "nowhere")})).version()


def test_a_release_in_an_error_is_not_taken_for_a_working_install(tmp_path):
    error = "You must install .NET.\\nApp: /opt/APSIM2025.2.7659.0/bin/Models"
    models = program(tmp_path / "Models", f"print('{error}'); sys.exit(131)")
    with pytest.raises(InputError, match=r"You must install \.NET"):
        ApsimEngine(ApsimSettings(executable=models)).version()


def test_a_command_typed_as_text_keeps_its_quotes_and_backslashes():
    settings = ApsimSettings(command='"C:\\Program Files\\run.exe" -v {folder}:/a#b')
    assert settings.command == ("C:\\Program Files\\run.exe", "-v", "{folder}:/a#b")


def test_a_batch_is_one_launch_of_the_users_command(job, tmp_path):
    log = tmp_path / "log"
    wrapper = program(
        tmp_path / "a container",
        "import json\nmodel = json.load(open(sys.argv[3]))\n"
        "seen = [sys.argv[1:], os.getcwd(), sorted(os.listdir()), len(model['Children']) - 1]\n"
        f"print(json.dumps(seen), file=open({str(log)!r}, 'a'))\n"
        "print('System.Exception: Bad file', os.path.abspath(sys.argv[3]))\n"
        "print('   at Models.Program.Main()'); sys.exit(1)",
    )
    engine = ApsimEngine(ApsimSettings(command=[str(wrapper), "{folder}:/work", "$HOME; x"]))
    results = engine.simulate([job, replace(job, plan=Plan()), job])
    ((arguments, folder, files, simulations),) = map(json.loads, log.read_text().splitlines())
    assert arguments == [f"{folder}:/work", "$HOME; x", "season.apsimx", "--cpu-count", "1"]
    assert (files, simulations) == (["season.apsimx", "weather1.met"], 2)
    message = "APSIM wrote no database. APSIM failed with exit code 1 Bad file ./season.apsimx"
    assert results == [Failure(message)] * 3


def test_a_killed_launch_is_the_machines_fault(job, tmp_path):
    models = program(tmp_path / "Models", "os.kill(os.getpid(), 9)")
    (result,) = ApsimEngine(ApsimSettings(executable=models)).simulate([job])
    assert (result.passing, "SIGKILL" in result.message) == (True, True)


def leaving(real, tmp_path, name):
    """An engine whose Models leaves a real database, with its first simulation as ours."""
    database = copyfile(real / name, tmp_path / "left.db")
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("UPDATE _Simulations SET Name = 'Plan1' WHERE ID = 1")
    body = f"import shutil; shutil.copy({str(database)!r}, 'season.db'); sys.exit('Link error')"
    return ApsimEngine(ApsimSettings(executable=program(tmp_path / "Models", VERSION + body)))


def test_each_simulation_gets_its_own_error(job, real, tmp_path):
    engine = leaving(real, tmp_path, "error_wheat_2025.2_partial_report.db")
    engine.version()
    partial, absent = engine.simulate([job, replace(job, plan=Plan())])
    assert partial.message.startswith("APSIM stopped: End of file reached")
    assert absent.message.endswith("Link error")


def test_a_finished_simulation_is_still_read_when_the_launch_fails(job, real, tmp_path):
    (result,) = leaving(real, tmp_path, "maize_2026.4_five_sims.db").simulate([job])
    assert result.message.startswith("APSIM's report has 10 rows")  # it has one for each harvest


def test_a_worker_with_another_release_is_refused(job, real, tmp_path):
    engine = leaving(real, tmp_path, "maize_2026.4_five_sims.db")
    engine.version()
    (result,) = pickle.loads(pickle.dumps(engine)).simulate([job])
    assert "APSIM 2026.4.8027.0 ran here, but the run is recorded as APSIM 2025.2" in result.message


def test_check_counts_launches_so_a_larger_batch_is_quicker(tmp_path, monkeypatch):
    apsim = {"executable": str(program(tmp_path / "Models", VERSION))}
    with pytest.raises(InputError, match="APSIM wrote no database"):
        check(experiment_file(tmp_path, engine="apsim", apsim=apsim))
    monkeypatch.setattr("agrischolar.api.backtests.WorkEstimate.trial_warnings", lambda *_: [])
    small, large = (
        check(experiment_file(tmp_path, engine="apsim", apsim=apsim, search={"batch": batch}))
        for batch in (4, 32)
    )
    assert small.simulations == large.simulations
    assert small.cpu_seconds > 1.5 * large.cpu_seconds
    assert any("hasn't yet been run against APSIM" in warning for warning in small.warnings)


def test_the_papers_experiment():
    paper = load_experiment(api.CONFIGS / "paper.yaml")
    assert (paper.engine, paper.search.batch) == ("apsim", 16)
    assert [variant.name for variant in paper.variants] == ["pop", "aba", "loose", "unbounded"]
    assert [(region.name, region.water, region.years) for region in paper.regions] == [
        ("mandya", "irrigated", tuple(range(2015, 2026))),
        ("haveri", "rainfed", tuple(range(2015, 2026))),
    ]
    assert {region.weather.source for region in paper.regions} == {"era5"}
