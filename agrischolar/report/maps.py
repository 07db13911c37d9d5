"""A map for any page, with pickers, a legend, hover, zoom and keys, and no library or tiles.

Put `map_html`'s result in a template, and give `templates.render` map.css, dom.js and map.js.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from markupsafe import Markup

from agrischolar.report.map_scale import ZERO_COLOUR, Scale
from agrischolar.report.projection import Place, Points, Sheet, lay_out
from agrischolar.report.templates import fragment

__all__ = ["Layer", "Place", "map_html"]

# Points are whole steps of a grid. Browsers draw in single precision, which bounds how fine it is.
_FEWEST_STEPS, _MOST_STEPS, _STEPS_IN_THE_SMALLEST = 20_000, 4_000_000, 40


@dataclass(frozen=True, eq=False)
class Layer:
    """One way of colouring the places."""

    name: str
    unit: str
    values: Mapping[str, float | None]
    """By place. One that is left out, None or NaN has no result."""
    signed: bool = True
    """Whether it diverges from zero, as a gain does. If not, it rises from zero, as a dose does."""
    notes: Mapping[str, str] = field(default_factory=dict)
    """By place, a further line for its tip."""
    about: str = ""
    choices: Mapping[str, str] = field(default_factory=dict)
    """Further pickers, as {"Variant": "robust"}. All of a map's layers have the same ones."""
    elsewhere: Collection[str] = ()
    """Places that it isn't about, which are only outlined."""

    @cached_property
    def results(self) -> dict[str, float]:
        return {
            name: float(value)
            for name, value in self.values.items()
            if value is not None and math.isfinite(value)
        }

    @cached_property
    def scale(self) -> Scale:
        return Scale.of(self.results.values(), self.signed)


def map_html(places: Sequence[Place], layers: Sequence[Layer], noun: str = "region") -> Markup:
    """Of at least one of each. It opens on the first layer."""
    sheet = lay_out(places)
    grid = _Grid(sheet)
    drawing = {
        "size": grid(sheet.corners).max(axis=0).tolist(),
        "step_m": None if sheet.is_world else grid.step_m,
        "parallels": [(label, grid(line).tolist()) for label, line in sheet.parallels],
        "meridians": [(label, grid(line).tolist()) for label, line in sheet.meridians],
        "places": [
            {
                "name": place.name,
                "link": place.link,
                "centre": grid(shape.centre).tolist(),
                "nudge": [round(shape.nudge[0], 2), round(-shape.nudge[1], 2)],
                "width": round(shape.width_m / grid.step_m),
                "path": "".join(map(grid.path, shape.rings)),
            }
            for place, shape in zip(places, sheet.shapes, strict=True)
        ],
        "zero": ZERO_COLOUR,
        "layers": [_listed(layer, [place.name for place in places]) for layer in layers],
    }
    return fragment("map.html", drawing=drawing, noun=noun)


class _Grid:
    """Right and down from the sheet's top left corner."""

    def __init__(self, sheet: Sheet) -> None:
        (west, _), (_, north) = sheet.corners
        longest_m = float(np.ptp(sheet.corners, axis=0).max())
        # A dot may stand for a field, and its neighbour must come apart from it.
        smallest_m = min(shape.width_m for shape in sheet.shapes)
        fine_m = max(smallest_m / _STEPS_IN_THE_SMALLEST, longest_m / _MOST_STEPS)
        self.step_m = min(fine_m, longest_m / _FEWEST_STEPS)
        self._origin = np.array([west, north])

    def __call__(self, points: Points) -> Any:
        return np.rint((points - self._origin) * [1, -1] / self.step_m).astype(int)

    def path(self, ring: Points) -> str:
        points = self(ring)
        moves = " ".join(map(str, np.diff(points, axis=0).ravel().tolist()))
        return f"M{points[0, 0]} {points[0, 1]}l{moves.replace(' -', '-')}z"


def _listed(layer: Layer, names: Sequence[str]) -> dict[str, Any]:
    scale, values = layer.scale, [layer.results.get(name) for name in names]
    palette, elsewhere = [*scale.colours, ZERO_COLOUR], set(layer.elsewhere)
    return {
        "name": layer.name,
        "unit": layer.unit,
        "about": layer.about,
        "signed": layer.signed,
        "choices": [*layer.choices.items(), ("Show", layer.name)],
        "breaks": scale.breaks,
        "colours": scale.colours,
        "decimals": scale.decimals,
        "values": [None if one is None else round(one, scale.decimals) for one in values],
        "classes": [None if one is None else palette.index(scale.colour(one)) for one in values],
        "notes": [layer.notes.get(name, "") for name in names] if layer.notes else [],
        "elsewhere": [index for index, name in enumerate(names) if name in elsewhere],
    }
