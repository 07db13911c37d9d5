import re
import shutil

import pytest
from matplotlib.figure import Figure
from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 200_000


@pytest.fixture
def _undrawn(monkeypatch):
    """Figures are built but not rendered, which is most of a report's time."""
    monkeypatch.setattr(Figure, "savefig", lambda *_, **__: None)


@pytest.fixture(scope="module")
def browser():
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    if not (path := next(found, None)):
        pytest.fail("Chromium isn't on the PATH. On Debian: apt install chromium")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser, tmp_path):
    """A test fails if its page opens a dialog or asks anything of another machine."""
    page, faults = browser.new_page(viewport={"width": 1280, "height": 800}), []
    page.set_default_timeout(PATIENCE_MS)
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    elsewhere = re.compile(r"^https?://(?!127\.0\.0\.1:)")
    page.route(elsewhere, lambda route: (faults.append(route.request.url), route.abort()))
    yield page
    page.screenshot(path=tmp_path / "page.png")
    page.close()
    assert not faults
