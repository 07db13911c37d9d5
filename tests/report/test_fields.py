"""The map of a day's fields."""

import re
from dataclasses import replace
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect

from agrischolar.errors import InputError
from agrischolar.live.advise import advise_file
from agrischolar.live.advisory_folder import advisory_folder
from agrischolar.live.field_list import list_fields
from agrischolar.report.fields import write_field_map
from tests.live.fields import day, gives, write_field

HOSTILE = "</script><img src=x onerror=alert(1)> ಮಂಡ್ಯ #1"


@pytest.fixture(scope="module")
def issued(tmp_path_factory):
    """Two fields that are advised, one that failed, and one that isn't even on the map."""
    home = tmp_path_factory.mktemp("day")
    fields = {
        HOSTILE: {"variant": gives(n_kg_ha=40), "language": "kn"},
        "wet": {"variant": gives(mm=30), "latitude": 17.6},
        "unsown": {"sowing_date": None, "longitude": 78.4},
        "nowhere": {"latitude": 117.5},
    }
    for number, (name, keys) in enumerate(fields.items()):
        write_field(home, name=name, **keys).rename(home / f"{number}.yaml")
    with advisory_folder(home / "out", day(33)) as folder:
        for number, field in enumerate(list_fields(home, None)):
            try:
                folder.add(field, advise_file(home / f"{number}.yaml", day(33), None, False))
            except InputError as error:
                folder.add(field, error)
        write_field_map(folder.map, day(33), folder.briefs)
    return folder


def test_it_says_what_to_do_and_links_each_page(issued):
    text = issued.map.read_text()
    rows = re.findall(r'<tr id="field-\d+" class="([^"]*)".*?</tr>', text, re.DOTALL)
    assert rows == ["failed", "failed", "fertilise", "irrigate"]
    assert "bags of urea" in text  # in English, whatever the field's language
    assert "<img" not in text
    assert "can't be read: 1." in text
    links = [unquote(link) for link in re.findall(r'<a href="([^"]*)"', text)]
    assert [(issued.map.parent / link).is_file() for link in links] == [True, True]


def test_fields_that_all_failed_have_a_page_with_no_map(issued, tmp_path):
    lost = [replace(one, location=None) for one in issued.briefs if one.failed]
    write_field_map(tmp_path / "map.html", day(33), lost)
    text = (tmp_path / "map.html").read_text()
    assert text.count("<b>No advisory.</b>") == 2
    assert '<div class="map">' not in text


@pytest.mark.ui
def test_a_field_is_found_and_opened(issued, page):
    page.goto(issued.map.as_uri())
    rows, dots = page.locator("#fields tbody tr:visible"), page.locator("circle[data-place]")
    expect(dots).to_have_count(3)
    page.select_option("#group", "irrigate")
    expect(rows).to_have_text([re.compile("wet.*Irrigate 30 mm", re.DOTALL)])
    page.locator('circle[fill^="url"]').click()
    expect(page.locator("tr:target")).to_contain_text("sowing_date")
    page.fill("#search", "ಮಂಡ್ಯ MAIZE")
    expect(rows).to_have_count(1)
    expect(page.locator(".marks .picked")).to_have_count(1)
    dots.nth(1).click()
    expect(page.locator("body")).to_contain_text("ಯೂರಿಯಾ")
