"""A day's advisories for many fields, as one page with a map and a table that can be searched."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from urllib.parse import quote

from agrischolar.live.field_brief import FieldBrief
from agrischolar.reading.atomic import write_atomically
from agrischolar.report.maps import Layer, Place, map_html
from agrischolar.report.templates import render

# In the order of the table, which puts first what needs someone's attention.
_GROUPS = {
    "failed": "No advisory",
    "fertilise": "Fertilise",
    "irrigate": "Irrigate",
    "irrigate_if_dry": "Irrigate if it stays dry",
    "other": "Other work",
    "nothing": "Nothing to do",
}
_LAYERS = {
    "n_kg_ha": ("Nitrogen to apply", "kg N/ha"),
    "irrigation_mm": ("Water to give", "mm"),
    "irrigation_if_dry_mm": ("Water to give if it stays dry", "mm"),
    "yield_kg_ha": ("Projected dry yield", "kg/ha"),
}


def write_field_map(path: Path, day: date, fields: Sequence[FieldBrief]) -> None:
    """The fields' own pages lie in a folder beside `path`."""
    rows, places = [], []
    for number, field in enumerate(sorted(fields, key=_order), 1):
        link = quote(field.page.relative_to(path.parent).as_posix()) if field.page else ""
        rows.append({"field": field, "groups": _groups(field), "link": link})
        if field.location:
            places.append(Place(field.name, *field.location, link=link or f"#field-{number}"))
    counts = Counter(group for field in fields for group in _groups(field))
    page = render(
        "fields.html",
        styles=["page.css", "map.css", "fields.css"],
        scripts=["dom.js", "map.js", "fields.js"],
        day=f"{day.day} {day:%B %Y}",
        rows=rows,
        groups=[(key, label, counts[key]) for key, label in _GROUPS.items() if counts[key]],
        unplaced=len(fields) - len(places),
        map=map_html(places, _layers(fields), "field") if places else "",
    )
    write_atomically(path, page)


def _order(field: FieldBrief) -> tuple[int, str]:
    return list(_GROUPS).index(_groups(field)[0]), field.name


def _groups(field: FieldBrief) -> list[str]:
    found = {
        "failed": field.failed,
        "fertilise": field.n_kg_ha,
        "irrigate": field.irrigation_mm,
        "irrigate_if_dry": field.irrigation_if_dry_mm,
        "other": field.has_other_work,
    }
    return [group for group, applies in found.items() if applies] or ["nothing"]


def _layers(fields: Sequence[FieldBrief]) -> list[Layer]:
    notes = {field.name: _note(field) for field in fields}
    about = "A hatched dot with a red ring is a field that got no advisory."
    about = about if any(field.failed for field in fields) else ""
    layers = []
    for key, (name, unit) in _LAYERS.items():
        values = {field.name: getattr(field, key) for field in fields}
        layers.append(Layer(name, unit, values, signed=False, notes=notes, about=about))
    return [layer for layer in layers if any(layer.results.values())] or layers[:1]


def _note(field: FieldBrief) -> str:
    if field.failed:
        return f"No advisory. {field.text}"
    return f"{field.text} It has warnings." if field.warnings else field.text
