"""What the report's figures share: their size, marks, legend and export."""

import io
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MaxNLocator

from agrischolar.report.groups import Group
from agrischolar.report.style import Look
from agrischolar.report.table_format import number

WIDTH_IN, _PNG_DPI = 5.2, 200
_LARGEST_SVG_BYTES = 200_000
Looks = Mapping[str, Look]


@dataclass(frozen=True)
class Picture:
    name: str
    caption: str
    svg: bytes
    png: bytes

    @property
    def in_page(self) -> tuple[str, bytes]:
        """Its media type and contents. A map of many boundaries is far smaller as a PNG."""
        if len(self.svg) > max(len(self.png), _LARGEST_SVG_BYTES):
            return "image/png", self.png
        return "image/svg+xml", self.svg


def new_axes(title: str, height_in: float) -> Axes:
    axes = Figure((WIDTH_IN, height_in), layout="constrained").subplots()
    axes.set_title(short(title, 50))
    return axes


def figure_of(axes: Axes) -> Figure:
    figure = axes.figure
    assert isinstance(figure, Figure)
    return figure


def marks(look: Look) -> dict[str, Any]:
    return {
        "color": look.colour,
        "marker": look.marker,
        "markersize": 7 if look.marker == "*" else 4.5,
    }


def fill(look: Look) -> dict[str, Any]:
    if look.dashed:
        return {"facecolor": "white", "edgecolor": look.colour, "hatch": "////", "linewidth": 0.6}
    return {"facecolor": look.colour}


def scale(axis: Axis, ticks: int = 6) -> None:
    axis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 2.5, 5, 10]))
    axis.set_major_formatter(FuncFormatter(tick))
    axis.grid(True)


def tick(value: float, _: int) -> str:
    return number(round(value, 6), "z,.10g")


def legend_height_in(variants: Sequence[str]) -> float:
    return 0.18 * math.ceil(len(variants) / 3)


def legend(
    axes: Axes, group: Group, looks: Looks, variants: Iterable[str], bars: bool = False
) -> None:
    labels = {variant: wrapped(group, variant).replace("\n", " ") for variant in variants}
    handles = [
        Patch(**fill(looks[variant]))
        if bars
        else Line2D(
            [], [], linestyle="--" if looks[variant].dashed else "-", **marks(looks[variant])
        )
        for variant in labels
    ]
    across = 3 if sum(sorted(map(len, labels.values()))[-3:]) <= 55 else 2
    figure_of(axes).legend(
        handles, labels.values(), loc="outside lower center", ncols=across, columnspacing=1.2
    )


def wrapped(group: Group, variant: str) -> str:
    return (
        f"{short(variant)}\n{group.backtest.label(variant).removeprefix(variant).strip()}".strip()
    )


def short(name: str, most: int = 28) -> str:
    """The middle goes, since similar names tend to differ at their ends."""
    return name if len(name) <= most else f"{name[: most // 2 - 1]}…{name[-most // 2 :]}"


def picture(axes: Axes, name: str, caption: str) -> Picture:
    figure, png, svg = figure_of(axes), io.BytesIO(), io.BytesIO()
    # An exported figure travels without the page's warning.
    figure.text(0.995, 0.995, "simulated", color="#777777", fontsize=7, ha="right", va="top")
    figure.savefig(png, format="png", dpi=_PNG_DPI, metadata={"Software": None})
    figure.set_layout_engine("none")  # laying it out is most of the cost, so once is enough
    figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return Picture(name, caption, svg.getvalue(), png.getvalue())
