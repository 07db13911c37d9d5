"""Backtests through PostgreSQL, Prefect's and MLflow's servers, and a Dask cluster of processes."""

import os
import signal
import time
from contextlib import ExitStack
from types import SimpleNamespace

import httpx
import optuna
import pandas as pd
import pytest
from distributed import Client
from mlflow import MlflowClient

from agrischolar import advise
from agrischolar.flows.services.server import free_port
from tests.flows import servers
from tests.flows.rig import SEASONS, WEEKS, Driver, query, season_runs, status_of
from tests.flows.servers import SECRETS, joined, wait_for
from tests.live.fields import day, gives, write_field

pytestmark = pytest.mark.cluster
OUTPUTS = ["tables", "report", "tracking", "summary"]
WEEK_TASKS = [f"{season} week {week}" for season in SEASONS for week in range(WEEKS)]
TASKS = [*SEASONS, *WEEK_TASKS, *OUTPUTS]


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    folder = tmp_path_factory.mktemp("services")
    with ExitStack() as running, pytest.MonkeyPatch.context() as patch:
        start = running.enter_context
        prefect = start(servers.prefect_server(folder / "prefect"))
        mlflow = start(servers.mlflow_server(folder / "mlflow"))
        scheduler = start(servers.dask_scheduler(folder / "scheduler"))
        workers = [start(servers.dask_worker(folder / name, scheduler)) for name in "ab"]
        tracking = {
            "optuna_url": start(servers.postgres()),
            "prefect_url": f"http://127.0.0.1:{prefect.ready().port}/api",
            "mlflow_url": f"http://127.0.0.1:{mlflow.ready().port}",
        }
        # Only now, so that the workers have none of them.
        for name, value in SECRETS.items():
            patch.setenv(name, value)
        login = tuple(SECRETS["PREFECT_API_AUTH_STRING"].split(":"))
        yield SimpleNamespace(
            folder=folder,
            prefect=prefect,
            mlflow=mlflow,
            scheduler=scheduler,
            workers=list(map(joined, workers)),
            tracking=tracking,
            studies=tracking["optuna_url"].replace("postgresql", "postgresql+psycopg2", 1),
            api=start(httpx.Client(base_url=tracking["prefect_url"], auth=login, timeout=60)),
        )


def task_runs(stack, flow_run):
    body = {"flow_runs": {"id": {"any_": [flow_run["id"]]}}}
    return stack.api.post("/task_runs/filter", json=body).json()


def completed_tasks(stack, flow_run):
    def completed():
        runs = [run for run in task_runs(stack, flow_run) if run["state_type"] == "COMPLETED"]
        return len(runs) >= len(TASKS) and runs

    return wait_for(completed, "Prefect's task runs", 60)


def assert_cluster_is_clean(stack):
    with Client(stack.scheduler.address, set_as_default=False) as client:
        assert not any(client.get_metadata([]).values())
        wait_for(lambda: not any(client.processing().values()), "idle workers", 30)
    assert not [path for w in stack.workers for path in (w.folder / "tmp").rglob("agrischolar-*")]


@pytest.mark.smoke
def test_a_deployed_backtest_runs_through_every_service(stack, rig, tmp_path):
    out, config = tmp_path / "out", rig.config(tmp_path, name="deployed", tracking=stack.tracking)
    arguments = ("deploy", config, "--out", out, "--scheduler", stack.scheduler.address)
    schedule = ("--cron", "0 2 29 2 *", "--timezone", "Asia/Kolkata", "--years", "2008")
    with Driver(tmp_path, *arguments, *schedule) as server:
        server.wait_for(lambda: "Registered backtest/deployed" in server.said, "it registered")
        deployment = stack.api.get("/deployments/name/backtest/deployed").json()
        assert deployment["schedules"][0]["schedule"]["cron"] == "0 2 29 2 *"
        # As the UI's form does.
        start = {"parameters": {"years": "2008-2009"}, "state": {"type": "SCHEDULED"}}
        run = stack.api.post(f"/deployments/{deployment['id']}/create_flow_run", json=start).json()

        def ended():
            now = stack.api.get(f"/flow_runs/{run['id']}").json()
            return now["end_time"] and now

        run = server.wait_for(ended, "the flow's end")
        assert run["state_type"] == "COMPLETED", server.said
        server.process.terminate()
        said = server.end()

    rig.assert_undisturbed(out, stack.tracking["mlflow_url"], stack.studies, "deployed ")
    assert not [name for name in ("mlflow.db", "optuna.db", "prefect") if (out / name).exists()]
    assert run["name"].startswith("experiment 2008-2009 ")
    children = {"flow_runs": {"parent_flow_run_id": {"any_": [run["id"]]}}}
    (subflow,) = stack.api.post("/flow_runs/filter", json=children).json()
    assert stack.api.get(f"/flows/{subflow['flow_id']}").json()["name"] == "run-experiment"
    tasks = completed_tasks(stack, subflow)
    assert sorted(task["name"] for task in tasks) == sorted(TASKS)
    assert all(
        f"Task run '{season}'" in "".join(w.log for w in stack.workers) for season in SEASONS
    )
    (artifact,) = stack.api.post("/artifacts/filter", json={}).json()
    assert "- **plot, guideline, INR.** Seasons: 2." in artifact["data"]

    first = season_runs(stack.tracking["mlflow_url"], "deployed ")
    named = next(run for run in first if "optuna_studies" in run.data.tags).data.tags
    study = optuna.load_study(
        study_name=named["optuna_studies"].partition(" to ")[0], storage=stack.studies
    )
    assert sum(trial.user_attrs["issued"] for trial in study.trials) == 1

    written = [path for top in (out, stack.folder) for path in top.rglob("*") if path.is_file()]
    assert "s3cret" not in said
    assert not [path for path in written if b"s3cret" in path.read_bytes()]
    assert_cluster_is_clean(stack)


def test_workers_that_cannot_reach_prefect_and_an_mlflow_that_stops(stack, rig, tmp_path):
    """With no URL, Prefect is on the driver's loopback. One of the workers is killed too."""
    tracking = stack.tracking | {"prefect_url": None}
    out, config = tmp_path / "out", rig.config(tmp_path, name="plain", tracking=tracking)
    logged = [len(worker.log) for worker in stack.workers]
    rig.hold("2009-2")
    with Driver(
        tmp_path, "backtest", config, "--out", out, "--scheduler", stack.scheduler.address
    ) as driver:
        held = rig.reached("2009-2", driver)
        driver.wait_for(lambda: season_runs(tracking["mlflow_url"], "plain "), "a tracked season")
        stack.mlflow.stop()
        os.kill(held, signal.SIGKILL)
        rig.release("2009-2")
        said = driver.end()
    assert "MLflow is behind" in said
    assert status_of(out)["untracked"] == ["MLflow"]
    assert not any("Task run" in w.log[n:] for w, n in zip(stack.workers, logged, strict=True))
    tasks = query(out / "prefect" / "prefect.db", "SELECT name, state_type FROM task_run")
    assert sorted(tasks) == sorted((name, "COMPLETED") for name in OUTPUTS)
    lines = query(out / "prefect" / "prefect.db", "SELECT message FROM log")
    for news in (*(f"{season} done" for season in SEASONS), "MLflow can't be written"):
        assert any(news in line for (line,) in lines), news

    with Driver(tmp_path, "sync", out) as driver:
        assert "MLflow can't be written" in driver.end(2)
    stack.mlflow.start()
    stack.mlflow.ready()
    for news in ("MLflow is up to date: ", "MLflow is up to date.\n"):
        with Driver(tmp_path, "sync", out) as driver:
            assert news in driver.end()
    rig.assert_undisturbed(out, tracking["mlflow_url"], stack.studies, "plain ")
    assert status_of(out)["untracked"] == []
    assert_cluster_is_clean(stack)


def test_a_prefect_url_that_only_the_driver_can_reach_and_a_killed_driver(stack, rig, tmp_path):
    out = tmp_path / "out"
    config = rig.config(tmp_path, name="cut off", tracking=stack.tracking)
    arguments = ("backtest", config, "--out", out, "--scheduler", stack.scheduler.address)
    dead = f"http://127.0.0.1:{free_port()}"
    proxy = {"http_proxy": dead, "HTTP_PROXY": dead, "no_proxy": "", "NO_PROXY": ""}
    with joined(servers.dask_worker(tmp_path / "worker", stack.scheduler, proxy)) as worker:
        rig.hold("2008-1")
        with Driver(tmp_path, *arguments) as driver:
            rig.reached("2008-1", driver)
            driver.kill()
        rig.release("2008-1")
        with Driver(tmp_path, *arguments) as driver:
            assert "1 of 3 workers can't reach Prefect" in driver.end()
        worker.stop(signal.SIGTERM)
    rig.assert_undisturbed(out, stack.tracking["mlflow_url"], stack.studies, "cut off ")
    assert not any(week == "2008-2" for week in rig.repeated())  # the abandoned season stopped
    assert_cluster_is_clean(stack)


def test_fields_on_the_cluster_now_and_then_from_a_work_pool(stack, tmp_path):
    (fields := tmp_path / "fields").mkdir()
    write_field(fields, name="other", variant=gives(mm=30)).rename(fields / "other.yaml")
    alone = advise(write_field(fields), date=day(33), save=False)
    prefect, mlflow = stack.tracking["prefect_url"], stack.tracking["mlflow_url"]
    out = tmp_path / "out"
    arguments = ["advise-all", fields, "--out", out, "--scheduler", stack.scheduler.address]
    arguments += ["--prefect-url", prefect, "--mlflow-url", mlflow]

    def ask(method, path, body=None):
        # Prefect answers 503 while its SQLite file is locked, and its own clients then ask again.
        while (reply := stack.api.request(method, path, json=body)).status_code == 503:
            print(reply.text)
            time.sleep(1)
        assert reply.is_success, reply.text
        return reply.json()

    def assert_issued(flow_run):
        table = out / str(day(33)) / "advisories.csv"
        assert pd.read_csv(table).set_index("name").loc["plot", "text"] == alone["text"]
        table.unlink()
        (out / f"{day(33)}-map.html").unlink()
        assert not [name for name in ("mlflow.db", "prefect", "dask") if (out / name).exists()]
        states = {run["name"]: run["state_type"] for run in task_runs(stack, flow_run)}
        assert (states["plot"], states["other"]) == ("COMPLETED", "COMPLETED")
        client = MlflowClient(mlflow)
        runs = client.search_runs([client.get_experiment_by_name("advisories").experiment_id])
        water = [(run.data.tags["name"], run.data.metrics["irrigation_mm"]) for run in runs]
        assert sorted(water) == [("other", 30), ("plot", alone["irrigation_mm"])]

    with Driver(tmp_path, *arguments, "--date", day(33)) as driver:
        driver.end()
    named = {"flows": {"name": {"any_": ["advisories"]}}}
    assert_issued(*ask("POST", "/flow_runs/filter", named))

    with servers.prefect_worker(tmp_path / "pool", prefect, "farms") as worker:
        wait_for(lambda: stack.api.get("/work_pools/farms").is_success, "the work pool")
        with Driver(tmp_path, *arguments, "--cron", "0 5 29 2 *", "--work-pool", "farms") as driver:
            assert "Registered advisories/fields" in driver.end()
        deployment = ask("GET", "/deployments/name/advisories/fields")
        body, deadline_s = {"parameters": {"date": str(day(33))}}, time.monotonic() + 300
        run = ask("POST", f"/deployments/{deployment['id']}/create_flow_run", body)
        while run["state_type"] in ("SCHEDULED", "PENDING", "RUNNING"):
            assert time.monotonic() < deadline_s, worker.log
            time.sleep(1)
            run = ask("GET", f"/flow_runs/{run['id']}")
        assert run["state_type"] == "COMPLETED", worker.log
    assert_issued(run)
    assert_cluster_is_clean(stack)


def test_losing_prefect_only_warns_and_losing_the_scheduler_stops(stack, rig, tmp_path):
    """Last, since it ends both."""
    config = rig.config(tmp_path, name="lost", tracking=stack.tracking)
    arguments = ("backtest", config, "--out", tmp_path / "out")
    arguments += ("--scheduler", stack.scheduler.address)
    rig.hold("2008-1")
    with Driver(tmp_path, *arguments, "--years", "2008") as driver:
        rig.reached("2008-1", driver)
        stack.prefect.stop()
        rig.release("2008-1")
        assert "Prefect missed the end" in driver.end()
    assert status_of(tmp_path / "out")["done"] == 2

    rig.hold("2009-1")
    impatient = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "5s"}
    with Driver(tmp_path, *arguments, env=impatient) as driver:
        rig.reached("2009-1", driver)
        stack.scheduler.stop()
        assert "The Dask scheduler was lost" in driver.end(2)
    assert status_of(tmp_path / "out")["state"] == "stopped"
