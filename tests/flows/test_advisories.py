"""Many fields at once."""

import subprocess
import time

import dask
import httpx
import pandas as pd
import pytest
import yaml

from agrischolar import advise
from agrischolar.errors import InputError
from agrischolar.flows.services.server import prefect_server
from agrischolar.live.case import read_case
from agrischolar.live.field_list import list_fields
from agrischolar.tasks.advising import advise_on_workers, need_workers
from agrischolar.tasks.cluster.workers import joined_workers
from agrischolar.tracking.mlflow_client import mlflow_client
from tests.builders import cli, command
from tests.flows import servers
from tests.flows.rig import query
from tests.live.fields import FIELD, day, gives, write_field


def write_table(folder):
    shared = {key: FIELD[key] for key in FIELD.keys() - {"name", "sowing_date"}}
    (folder / "shared.yaml").write_text(yaml.safe_dump(shared))
    (folder / "log.csv").write_text("date,urea_bags\n2009-06-08,1\n")
    (folder / "fields.csv").write_text(
        "name,sowing_date,area_acres,log,language,limits.water_left_mm,Phone\n"
        "=../east,2009-06-08,2,log.csv,kn,0,098765\nwest,2009-06-08,,nowhere.csv,,,\n"
        "south,2009-07-20,,,,,\n"
    )
    return folder / "fields.csv", folder / "shared.yaml"


def test_a_table_lays_its_rows_over_the_defaults(tmp_path):
    east, west, _ = list_fields(*write_table(tmp_path))
    case = read_case(east.source, day(33))
    assert (case.settings.language, case.supply.irrigation_mm) == ("kn", 0)
    assert case.log.total("urea_n_kg_ha") == 25.6
    assert east.history.parent == tmp_path / "fields.history"
    with pytest.raises(InputError, match=r"nowhere\.csv"):
        read_case(west.source, day(33))
    with pytest.raises(InputError, match="each field's own"):
        list_fields(tmp_path / "fields.csv", write_field(tmp_path))


def test_a_folder_lists_what_it_cannot_read(tmp_path):
    write_field(tmp_path, name="twin").rename(tmp_path / "a.yaml")
    write_field(tmp_path, name="twin").rename(tmp_path / "b.yml")
    write_field(tmp_path)
    (tmp_path / "broken.yaml").write_text("name: [")
    (tmp_path / "experiment.yaml").write_text("regions: []")
    fields = list_fields(tmp_path, None)
    assert [(one.name, isinstance(one.source, InputError)) for one in fields] == [
        ("twin", True),
        ("twin", True),
        ("broken.yaml", True),
        ("plot", False),
    ]


@pytest.mark.cluster
def test_one_bad_field_stops_no_other(tmp_path):
    table, shared = write_table(tmp_path)
    out = tmp_path / "out"
    table.write_text(table.read_text().replace("07-20,,", "07-20,?,"))
    flags = ["--date", day(33), "--workers", 1, "--layout", "missing=?"]
    done = cli("advise-all", table, "--defaults", shared, "--out", out, *flags)
    assert done.returncode == 1, done.stderr
    assert done.stderr.startswith("Error: 1 of 3 fields"), done.stderr
    rows = pd.read_csv(out / str(day(33)) / "advisories.csv", dtype={"Phone": str})
    rows = rows.set_index("name")
    assert rows.loc["'=../east", "Phone"] == "098765"
    assert "only copied: ['Phone']" in done.stdout
    assert rows["status"].to_dict() == {"'=../east": "ok", "south": "ok", "west": "failed"}
    assert "ಯೂರಿಯಾ" in (out / str(day(33)) / rows.loc["'=../east", "page"]).read_text()
    assert len(list((tmp_path / "fields.history").iterdir())) == 2
    with mlflow_client(out / "mlflow.db") as client:
        runs = client.search_runs([client.get_experiment_by_name("advisories").experiment_id])
    by_name = {run.data.tags["name"]: run for run in runs}
    assert by_name["west"].info.status == "FAILED"
    logged = by_name["=../east"].data.metrics["urea_n_kg_ha"]
    assert logged == rows.loc["'=../east", "urea_n_kg_ha"] > 0
    assert "'west': FAILED" in done.stdout
    tasks = query(out / "prefect" / "prefect.db", "SELECT name, state_type FROM task_run")
    assert sorted(tasks) == [("=../east", "COMPLETED"), ("south", "COMPLETED")]


def write_fields(folder, **variants):
    folder.mkdir()
    for name, variant in variants.items():
        write_field(folder, name=name, variant=variant).rename(folder / f"{name}.yaml")
    return folder


def test_only_a_handful_of_fields_with_no_foreign_code_do_without_workers(tmp_path):
    fields = write_fields(tmp_path / "fields", own=gives(), plain="fast", wrong="no such")
    own, plain, wrong = list_fields(fields, None)
    assert not need_workers([plain] * 7 + [wrong])
    assert need_workers([plain] * 9)
    assert need_workers([plain, own])


@pytest.mark.cluster
def test_a_field_that_kills_its_worker_stops_no_other_of_its_chunk(tmp_path):
    variants = {
        "a": gives(mm=10),
        "b": {"name": "deadly", "preset": "tests.plugins:AlwaysKillsItsWorker"},
        "c": {"name": "buggy", "preset": "tests.plugins:Buggy"},
        "d": gives(mm=20),
    }
    fields, out = write_fields(tmp_path / "fields", **variants), tmp_path / "out"
    done = cli("advise-all", fields, "--out", out, "--date", day(33), "--workers", 1)
    assert done.stderr.startswith("Error: 2 of 4 fields"), done.stderr
    rows = pd.read_csv(out / str(day(33)) / "advisories.csv").set_index("name")
    assert rows.loc[["a", "d"], "irrigation_mm"].tolist() == [10, 20]
    assert "worker died on each of 3 tries" in rows.loc["b", "error"]
    assert "division by zero" in rows.loc["c", "error"]
    tasks = dict(query(out / "prefect" / "prefect.db", "SELECT name, state_type FROM task_run"))
    assert (tasks["c"], tasks["d"]) == ("FAILED", "COMPLETED")
    assert "RUNNING" not in tasks.values()


@pytest.mark.cluster
def test_the_fields_that_are_left_fail_when_the_scheduler_is_lost(tmp_path):
    fields = list_fields(write_fields(tmp_path / "f", **dict.fromkeys("abcdef", gives())), None)
    with (
        servers.dask_scheduler(tmp_path / "scheduler") as scheduler,
        servers.joined(servers.dask_worker(tmp_path / "worker", scheduler)),
        dask.config.set({"distributed.comm.timeouts.connect": "3s"}),
        joined_workers(scheduler.address) as workers,
    ):
        issued = advise_on_workers(fields, day(33), workers, lambda: False)
        first = next(issued)
        scheduler.stop()
        results = [first, *issued]
    assert sorted(field.name for field, _, _ in results) == list("abcdef")
    assert first[1].data["name"] == first[0].name
    assert "The Dask cluster was lost" in str(results[-1][1])


@pytest.mark.cluster
def test_a_weekly_deployment_gives_what_advise_does(tmp_path):
    (fields := tmp_path / "fields").mkdir()
    alone = advise(write_field(fields), date=day(33), save=False)
    with prefect_server(tmp_path / "prefect") as server, httpx.Client(trust_env=False) as http:
        server.wait_until_ready()
        url = server.api_url
        arguments = [fields, "--out", tmp_path / "out", "--cron", "0 5 * * 1", "--prefect-url", url]
        serving = subprocess.Popen(
            command("advise-all", *arguments), env=server.env, stdout=subprocess.PIPE, text=True
        )
        try:
            assert "Registered advisories/fields" in serving.stdout.readline()
            deployment = http.get(f"{url}/deployments/name/advisories/fields").json()
            assert deployment["schedules"][0]["schedule"]["cron"] == "0 5 * * 1"
            run = http.post(
                f"{url}/deployments/{deployment['id']}/create_flow_run",
                json={"parameters": {"date": str(day(33))}},
            ).json()
            deadline = time.monotonic() + 500
            while run["state_type"] in ("SCHEDULED", "PENDING", "RUNNING"):
                assert time.monotonic() < deadline
                time.sleep(2)
                run = http.get(f"{url}/flow_runs/{run['id']}", timeout=60).json()
            assert run["state_type"] == "COMPLETED", run["state"]["message"]
        finally:
            serving.terminate()
            serving.communicate(timeout=120)
    (row,) = pd.read_csv(tmp_path / "out" / str(day(33)) / "advisories.csv").to_dict("records")
    assert row["text"] == alone["text"]
