"""A map as a figure for a paper, in the projection and the colours of the page's."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PathCollection
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.patches import Patch
from matplotlib.path import Path

from agrischolar.report import panels
from agrischolar.report.map_scale import ZERO_COLOUR
from agrischolar.report.maps import Layer
from agrischolar.report.panels import Picture
from agrischolar.report.projection import Shape, Sheet
from agrischolar.report.style import RULE
from agrischolar.report.table_format import number

_MAP_PT = 310  # about the length of the map's longer side
_SMALLEST_PT = 1.5
_HATCH, _EDGE = "////////", "#666666"


def map_picture(
    name: str, title: str, sheet: Sheet, places: Sequence[str], layer: Layer
) -> Picture:
    """`places` are the names of the sheet's shapes."""
    width_m, height_m = np.ptp(sheet.corners, axis=0)
    axes = panels.new_axes(title, 1.3 + 4.3 * min(height_m / width_m, 1))
    axes.set_aspect("equal")
    axes.set_axis_off()
    _graticule(axes, sheet)
    colours = [
        layer.scale.colour(layer.results[place]) if place in layer.results else None
        for place in places
    ]
    painted = sorted(zip(sheet.shapes, colours, strict=True), key=lambda one: -one[0].width_m)
    m_per_pt = max(width_m, height_m) / _MAP_PT
    radius_pt = float(np.clip(55 / np.sqrt(len(places)), 1.8, 5))
    for missing in (False, True):
        own = [(shape, colour or "white") for shape, colour in painted if (not colour) == missing]
        hatch = _HATCH if missing else None
        areas = [(_outline(shape), colour) for shape, colour in own if shape.rings]
        if areas:
            paths, faces = zip(*areas, strict=True)
            axes.add_collection(
                PathCollection(paths, facecolor=faces, edgecolor=_EDGE, linewidth=0.15, hatch=hatch)
            )
        dots = [
            (*(shape.centre + radius_pt * m_per_pt * np.array(shape.nudge)), colour)
            for shape, colour in own
            if shape.width_m < _SMALLEST_PT * m_per_pt
        ]
        if dots:
            x, y, faces = zip(*dots, strict=True)
            size = (2 * radius_pt) ** 2
            axes.scatter(x, y, size, faces, edgecolors=_EDGE, linewidths=0.4, hatch=hatch, zorder=3)
    _key(axes, layer, colours)
    projection = "Equal Earth" if sheet.is_world else "Lambert's azimuthal equal-area"
    return panels.picture(axes, name, f"{layer.about} The projection is {projection}.")


def _outline(shape: Shape) -> Path:
    return Path.make_compound_path(*(Path(ring, closed=True) for ring in shape.rings))


def _graticule(axes: Axes, sheet: Sheet) -> None:
    sides = (
        (sheet.parallels, "right", "center", (-2, 0)),
        (sheet.meridians, "center", "top", (0, -2)),
    )
    for lines, across, up, offset in sides:
        for label, line in lines:
            axes.plot(*line.T, color=RULE, linewidth=0.5, zorder=0)
            axes.annotate(
                label,
                line[0],
                offset,
                textcoords="offset points",
                horizontalalignment=across,
                verticalalignment=up,
                fontsize=7,
                color=_EDGE,
            )


def _key(axes: Axes, layer: Layer, used: Sequence[str | None]) -> None:
    figure, scale = panels.figure_of(axes), layer.scale
    norm = BoundaryNorm(scale.breaks, len(scale.colours), extend="both")
    bar = figure.colorbar(
        ScalarMappable(norm, ListedColormap(scale.colours)),
        ax=axes,
        location="bottom",
        aspect=32,
        pad=0.03,
        extendfrac="auto",
        label=f"{layer.name} ({layer.unit})",
    )
    form = "+z,.10g" if layer.signed else "z,.10g"
    labels = [number(one, form) if one else "0" for one in scale.breaks]
    bar.set_ticks(scale.breaks, labels=labels, fontsize=7)
    marks = {
        ZERO_COLOUR: Patch(facecolor=ZERO_COLOUR, edgecolor=_EDGE, linewidth=0.4, label="0"),
        None: Patch(fill=False, edgecolor=_EDGE, linewidth=0.4, hatch=_HATCH, label="No result"),
    }
    if handles := [mark for colour, mark in marks.items() if colour in used]:
        figure.legend(handles=handles, loc="outside lower center", ncols=2)
