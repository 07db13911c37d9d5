"""The report and dashboards of one real backtest, in Chromium. Each test leaves a screenshot."""

import re
import shutil
import signal
import subprocess
from contextlib import contextmanager

import httpx
import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect

from agrischolar.report import write_report
from tests.builders import REGION, cli, command, short, write_experiment
from tests.report.folders import HOSTILE, make_folder

pytestmark = pytest.mark.ui
MANDYA = HOSTILE[3]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    home = tmp_path_factory.mktemp("browsed")
    regions = [REGION | short(5) | {"name": name} for name in HOSTILE]
    config = write_experiment(home, name="trial", variants=["pop", "guideline"], regions=regions)
    done = cli("backtest", config, "--out", home / "first", "--workers", 1)
    assert done.returncode == 0, done.stderr
    assert {path.name for path in home.iterdir()} == {"experiment.yaml", "first"}
    # As when results are copied from a cluster.
    return (home / "first").rename(home / "moved #1")


@pytest.fixture(scope="module")
def seasons(folder):
    return _table(folder / "seasons.csv").set_index(["region", "variant"])


@pytest.fixture(scope="module")
def weeks(folder):
    table = _table(folder / "advisories.csv")
    return table[(table["region"] == MANDYA) & (table["variant"] == "guideline")].set_index("week")


def _table(path):
    return pd.read_csv(path).replace({"region": {"'=1+1": "=1+1"}})


@contextmanager
def running_ui(folder):
    with subprocess.Popen(command("ui", folder), stdout=subprocess.PIPE, text=True) as process:
        try:
            links = {}
            for line in process.stdout:
                links |= re.findall(r"(\w+) +(http://\S+)", line)
                if line.startswith("Ready"):
                    break
            yield process, links, psutil.Process(process.pid).children(recursive=True)
        finally:
            process.send_signal(signal.SIGTERM)


@pytest.fixture(scope="module")
def ui(folder):
    with running_ui(folder) as (process, links, children):
        yield process, links, children
    assert process.returncode == 0
    assert not psutil.wait_procs(children, timeout=10)[1]


def open_alone(page, folder, tmp_path):
    """As if it had been mailed. Returns the list that script errors will go to."""
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))
    page.goto(shutil.copy(folder / "report.html", tmp_path / "mailed.html").as_uri())
    return errors


@pytest.mark.smoke
def test_the_report_shows_the_tables_numbers(page, folder, seasons, weeks, tmp_path):
    errors = open_alone(page, folder, tmp_path)
    profit = seasons["profit"].groupby("variant").mean()
    expect(page.locator(".finding")).to_contain_text(f"{profit.max() - profit.min():,.0f} INR/ha")
    expect(page.locator(".finding")).to_have_text(re.compile(rf"^{profit.idxmax()} .*the most"))
    expect(page.locator("#finding tbody tr").first).to_contain_text(f"{profit.max():,.0f}")
    widths = page.locator("figure img").evaluate_all("all => all.map(one => one.naturalWidth)")
    assert len(widths) >= 7
    assert all(widths)

    assert page.locator("#region option").all_text_contents() == sorted(HOSTILE)
    for region in HOSTILE:
        page.select_option("#region", region)
        expected = seasons.loc[(region, "guideline")]
        expect(page.locator("#season .chosen")).to_contain_text(f"{expected.profit:,.0f}")
    view = page.locator("#season")
    expect(view.locator("svg")).to_have_count(6)
    expect(view).to_contain_text(f"the final {expected.yield_kg_ha:,.0f} kg/ha")
    expect(view.locator(".advisory")).to_have_count(len(weeks))
    week = weeks["urea_n_kg_ha"].idxmax()
    row = weeks.loc[week]
    expect(view.locator(".advisory").nth(week)).to_contain_text(row.text.split("Outlook: ")[1])
    assert {
        f"Week {week}: {row.urea_n_kg_ha:g} kg N/ha",
        f"Week {week}: nothing, or {row.urea_n_min:g} to {row.urea_n_max:g} kg N/ha",
    } <= set(view.locator("title").all_text_contents())
    page.select_option("#variant", "pop")
    expect(view.locator(".chosen")).to_contain_text(f"{seasons.profit[MANDYA, 'pop']:,.0f}")

    expect(view.locator(".advisory summary").first).to_contain_text("kg/ha of DAP at sowing")
    page.reload()
    expect(view.locator(".chosen")).to_contain_text(f"{seasons.profit[MANDYA, 'pop']:,.0f}")
    expect(page.locator("#region")).to_have_value(MANDYA)

    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert not errors


@pytest.mark.smoke
def test_the_weekly_view_of_ranges_scenarios_and_failed_seasons(page, tmp_path):
    yields = {"pop": 5000, HOSTILE[0]: lambda key: None if key.scenario == "dry" else 6000}
    shape = {"years": [2001], "scenarios": ["base", "dry"], "presets": {HOSTILE[0]: "foresight"}}
    folder = make_folder(tmp_path / "results", yields, **shape)
    (folder / "store.db").unlink()
    advisories = pd.read_csv(folder / "advisories.csv")
    ends = ["projected_yield_low_kg_ha", "projected_yield_high_kg_ha"]
    advisories.loc[advisories["week"] == 1, ends] = [4000, 7000]
    advisories.to_csv(folder / "advisories.csv", index=False)
    write_report(folder)
    errors = open_alone(page, folder, tmp_path)
    page.select_option("#variant", HOSTILE[0])
    expect(page.locator("#season .chosen")).to_contain_text(f"{HOSTILE[0]} (ceiling, not advice)")
    expect(page.locator("#season")).to_contain_text("Daily rain and soil water are missing")
    expect(page.locator("#season rect")).to_have_text(["Week 1: 4,000 to 7,000 kg/ha"])
    page.select_option("#scenario", "dry")
    expect(page.locator("#season")).to_contain_text("This season failed: It crashed & burnt")
    assert "NaN" not in page.locator("#season").inner_html()
    assert not errors


def test_mlflow_lists_filters_and_opens_the_seasons(page, ui, seasons, weeks, tmp_path):
    page.goto(ui[1]["MLflow"])
    for region in HOSTILE:
        expect(page.get_by_role("link", name=f"{region} 2009 pop")).to_be_visible()
    season = seasons.loc[(MANDYA, "guideline")]
    profit = re.compile(rf"^{season.profit:.1f}"[:-1])
    expect(page.get_by_role("gridcell").filter(has_text=profit).first).to_be_visible()
    expect(page.get_by_role("gridcell", name="guideline", exact=True).first).to_be_in_viewport()
    assert page.get_by_role("columnheader", name="Run Name").first.bounding_box()["width"] > 300
    page.screenshot(path=tmp_path / "list.png")

    search = page.get_by_placeholder("metrics.rmse")
    search.fill(f"tags.region = '{MANDYA}' and tags.year = '2009' and tags.variant = 'guideline'")
    search.press("Enter")
    expect(page.get_by_role("link", name=f"{MANDYA} 2009 pop")).to_have_count(0)
    page.get_by_role("link", name=f"{MANDYA} 2009 guideline").click()
    expect(page.get_by_text(profit).first).to_be_visible()
    expect(page.get_by_role("link", name="penalty_leaching").first).to_be_attached()
    page.screenshot(path=tmp_path / "run.png")

    page.get_by_role("tab", name="Artifacts").click()
    page.get_by_text("advisories.txt").click()
    expect(page.locator("body")).to_contain_text(weeks.text[3])
    page.get_by_text("advisories.json").first.click()
    expect(page.get_by_role("cell", name=weeks.date[3], exact=True).first).to_be_visible()


@pytest.mark.smoke
def test_mlflows_parent_run_has_the_comparison_and_figures(page, ui, seasons, tmp_path):
    page.goto(ui[1]["MLflow"])
    page.get_by_role("link", name="trial", exact=True).click()
    mean = seasons.xs("guideline", level="variant")["profit"].mean()
    expect(page.get_by_text("earned the most")).to_be_in_viewport()
    page.get_by_text("Show more").click()
    expect(page.get_by_role("cell", name=f"{mean:,.0f}", exact=True).first).to_be_visible()
    page.screenshot(path=tmp_path / "parent.png")
    page.get_by_role("tab", name="Artifacts").click()
    page.get_by_text("figures", exact=True).first.click()
    expect(page.get_by_text("yield-all_regions.png")).to_be_visible()


@pytest.mark.smoke
def test_optuna_shows_the_trial_that_was_issued(page, ui, weeks):
    page.goto(ui[1]["Optuna"])
    page.get_by_placeholder("Search study").fill(f"{MANDYA} 2009 guideline")
    page.get_by_text(f"{MANDYA} | 2009 | base | guideline | week 03 | round 1").click()
    page.wait_for_url("**/studies/*")
    page.goto(f"{page.url}/smartSelection")
    expect(page.get_by_text("urea_n_kg_ha").first).to_be_visible()
    issued = page.get_by_role("row").filter(has_text=re.compile("true", re.IGNORECASE))
    expect(issued).to_have_count(1)
    cells = issued.get_by_role("cell").all_inner_texts()
    numbers = pd.to_numeric(pd.Series(cells), errors="coerce").tolist()
    for name in ("projected_profit", "projected_yield_kg_ha"):
        assert pytest.approx(weeks[name][3], abs=0.1) in numbers


@pytest.mark.smoke
def test_prefect_opens_on_the_backtests_run(page, ui):
    page.goto(ui[1]["Prefect"])
    page.get_by_role("tab", name="Task Runs").click()
    expect(page.get_by_text(re.compile(f"{MANDYA} 2009")).first).to_be_visible()


@pytest.mark.smoke
def test_the_servers_listen_on_loopback_and_mlflow_runs_no_commands(ui):
    _, links, children = ui
    sockets = [one for child in children for one in child.net_connections()]
    assert [one.laddr.ip for one in sockets if one.status == "LISTEN"] == ["127.0.0.1"] * 3
    mlflow = links["MLflow"].removesuffix("/seasons")
    with httpx.Client(trust_env=False, timeout=60) as client:
        assert client.get(f"{mlflow}/ajax-api/3.0/mlflow/assistant/config").status_code == 404


def test_the_end_of_one_dashboard_ends_the_command(folder, tmp_path):
    for name in ("store.db", "optuna.db"):
        shutil.copy(folder / name, tmp_path)
    with running_ui(tmp_path) as (process, links, children):
        assert list(links) == ["Optuna"]
        children[0].kill()
        assert process.wait(30) == 1
    assert not (tmp_path / "mlflow.db").exists()
