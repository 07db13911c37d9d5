"""The report's figures. Each is one small panel, so that a page or a paper can arrange them."""

import math
import textwrap
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from agrischolar.report import panels
from agrischolar.report.groups import Gap, Group
from agrischolar.report.panels import Looks, Picture
from agrischolar.report.style import INK, Look
from agrischolar.report.table_format import SIGNED, number
from agrischolar.results.columns import IMPRACTICAL

_MOST_ROWS_NAMED = 30
_Y_LABEL_LETTERS = 30


def by_year(group: Group, looks: Looks, name: str, key: str, noun: str, unit: str) -> Picture:
    """Agri-SCHOLAR's Figures 2 to 4."""
    years = group.by_season(key).groupby("year").mean()
    # A year that was left out breaks the line.
    years = years.reindex(range(years.index.min(), years.index.max() + 1))
    axes = panels.new_axes(group.title, 2.9 + panels.legend_height_in(group.variants))
    for variant in group.variants:
        look = looks[variant]
        line = "--" if look.dashed else "-"
        axes.plot(
            years.index,
            years[variant],
            linestyle=line,
            linewidth=1.2,
            clip_on=False,
            **panels.marks(look),
        )
    axes.set(xlabel="Sowing year", ylabel=textwrap.fill(f"{noun} ({unit})", _Y_LABEL_LETTERS))
    axes.set_xlim(years.index[0] - 0.5, years.index[-1] + 0.5)
    least, most = min(years.min().min(), 0), max(years.max().max(), 1)
    axes.set_ylim(1.05 * least, 1.05 * most)
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
    axes.xaxis.set_major_formatter("{x:.0f}")
    panels.scale(axes.yaxis)
    panels.legend(axes, group, looks, group.variants)
    pooled = ", mean of the regions" if group.seasons["region"].nunique() > 1 else ""
    return panels.picture(axes, f"{name}-{group.slug}", f"{noun} by season{pooled}.")


def gains(group: Group, looks: Looks) -> Picture:
    shown, note = _rivals(group)
    profit = group.by_season("profit")
    axes = panels.new_axes(group.title, 1.15 + 0.42 * len(shown))
    gaps = [group.gap(variant, group.baseline) for variant in shown]
    for row, (variant, gap) in enumerate(zip(shown, gaps, strict=True)):
        years = (profit[variant] - profit[group.baseline]).groupby("year").mean()
        colour = looks[variant].colour
        axes.plot(
            years, np.full(len(years), row + 0.22), "|", color=colour, alpha=0.6, markersize=6
        )
        _estimate(axes, row, gap, looks[variant])
        axes.annotate(
            number(gap.mean, SIGNED),
            (gap.mean, row),
            (0, 6),
            textcoords="offset points",
            horizontalalignment="center",
            fontsize=8,
        )
    _rows(axes, [panels.wrapped(group, variant) for variant in shown], margin=0.65)
    _difference_axis(axes, _gain_label(group))
    bars = "" if math.isnan(gaps[0].low) else " with its 95% interval"
    gain = f"Mean gain over {group.baseline} in {group.terms.profit.lower()}"
    caption = f"{gain}{bars}. Each tick is one year.{note}"
    return panels.picture(axes, f"profit-gain-{group.slug}", caption)


def sources(group: Group, looks: Looks) -> Picture:
    parts = {
        "Revenue": ("revenue", 1),
        "Production\ncost": ("production_cost", -1),
        "Cash margin": ("cash_margin", 1),
    }
    cash_rows = len(parts)
    if group.terms.has_shadow_costs:
        parts["Shadow costs\n(not paid)"] = ("sustainability_penalty", -1)
        parts["Profit after\nshadow costs"] = ("profit", 1)
    means = pd.DataFrame(
        {name: sign * group.by_season(key).mean() for name, (key, sign) in parts.items()}
    )
    shown, note = _rivals(group)
    axes = panels.new_axes(
        group.title, 1.5 + 0.14 * len(parts) * len(shown) + panels.legend_height_in(shown)
    )
    height = 0.8 / len(shown)
    for index, variant in enumerate(shown):
        change = means.loc[variant].to_numpy() - means.loc[group.baseline].to_numpy()
        rows = np.arange(len(parts)) - 0.4 + (index + 0.5) * height
        bars = axes.barh(rows, change, 0.9 * height, **panels.fill(looks[variant]))
        axes.bar_label(bars, [number(value, SIGNED) for value in change], padding=2, fontsize=7.5)
    axes.axhline(cash_rows - 0.5, color="#999999", linewidth=0.6)
    axes.use_sticky_edges = False
    axes.margins(x=0.2)
    _rows(axes, list(parts))
    _difference_axis(axes, f"Effect, against {group.baseline} ({group.money})")
    panels.legend(axes, group, looks, shown, bars=True)
    caption = f"Where the difference from {group.baseline} comes from. A saving is positive.{note}"
    return panels.picture(axes, f"profit-sources-{group.slug}", caption)


def ablation(group: Group, looks: Looks, variants: Sequence[str]) -> Picture:
    """Agri-SCHOLAR's Table 3, beside the doses that the reward doesn't see."""
    figure = Figure((panels.WIDTH_IN, 1.2 + 0.35 * len(variants)), layout="constrained")
    left, right = figure.subplots(1, 2, sharey=True)
    profit = group.by_season("profit")[list(variants)]
    unfit = sum(group.by_season(key)[list(variants)].mean().to_numpy() for key in IMPRACTICAL)
    colours = [looks[variant].colour for variant in variants]
    rows = range(len(variants))
    left.barh(rows, profit.mean(), 0.6, xerr=profit.std().fillna(0), color=colours, ecolor=INK)
    right.bar_label(right.barh(rows, unfit, 0.6, color=colours), fmt="%.1f", padding=2, fontsize=8)
    right.margins(x=0.18)
    left.set(title=panels.short(group.title, 50), xlabel=f"{group.terms.profit}\n({group.money})")
    right.set(xlabel="Unfit doses (a season)")
    _rows(left, [panels.short(variant) for variant in variants])
    for axes in (left, right):
        panels.scale(axes.xaxis, ticks=3)
    right.tick_params(axis="y", length=0)
    caption = (
        "Mean profit ± its standard deviation across seasons, and doses unfit for the guidance."
    )
    return panels.picture(left, f"ablation-{group.slug}", caption)


def ranked(
    name: str, kind: str, gaps: Mapping[str, Gap], group: Group, variant: str, look: Look
) -> Picture:
    """`variant`'s gain in each region or scenario, largest first."""
    order = sorted(gaps, key=lambda key: -gaps[key].mean)
    named = len(order) <= _MOST_ROWS_NAMED
    title = f"{panels.short(variant)} by {kind}"
    axes = panels.new_axes(title, 1.2 + 0.2 * len(order) if named else 3.8)
    if named:
        for row, key in enumerate(order):
            _estimate(axes, row, gaps[key], look)
        _rows(axes, [panels.short(key) for key in order])
    else:
        ranks = np.arange(1, len(order) + 1)
        low, mean, high = np.array([(gaps[k].low, gaps[k].mean, gaps[k].high) for k in order]).T
        axes.fill_betweenx(ranks, low, high, step="mid", color=look.colour, alpha=0.25, linewidth=0)
        axes.plot(mean, ranks, color=look.colour)
        axes.set(ylabel=f"{kind.capitalize()} (rank)", ylim=(len(order) + 0.5, 0.5))
    _difference_axis(axes, _gain_label(group))
    ahead = sum(gap.mean > 0 for gap in gaps.values())
    caption = f"{variant} is ahead of {group.baseline} in {ahead:,} of {len(gaps):,} {kind}s"
    if not all(math.isnan(gap.low) for gap in gaps.values()):
        clear = sum(gap.low > 0 for gap in gaps.values())
        caption += f", and its 95% interval is above zero in {clear:,}"
    if not named:
        caption += f". It does best in {order[0]} and worst in {order[-1]}"
    return panels.picture(axes, name, f"{caption}.")


def _gain_label(group: Group) -> str:
    return f"{group.terms.profit}, against {group.baseline} ({group.money})"


def _rivals(group: Group) -> tuple[list[str], str]:
    """The variants to draw against the baseline, most profitable first, and a note of any other."""
    means = group.by_season("profit").mean().drop(group.baseline)
    rivals = list(means.sort_values(ascending=False, kind="stable").index)
    zeros = [name for name in group.backtest.in_role("floor") if name in rivals]
    rest = means.drop(zeros) - group.by_season("profit")[group.baseline].mean()
    if zeros and len(rest):
        loss = -group.gap(zeros[0], group.baseline).mean
        if loss > 2 * rest.abs().max():
            note = f" {zeros[0]}'s loss, {number(loss)} {group.money}, is too large to draw here."
            return [name for name in rivals if name not in zeros], note
    return rivals, ""


def _estimate(axes: Axes, row: int, gap: Gap, look: Look) -> None:
    axes.plot([gap.low, gap.high], [row, row], color=look.colour, linewidth=1.6)
    marks = panels.marks(look)
    axes.plot(gap.mean, row, **marks | {"markersize": 1.3 * marks["markersize"]})


def _rows(axes: Axes, labels: Sequence[str], margin: float = 0.5) -> None:
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.5, -margin)
    axes.tick_params(axis="y", length=0)


def _difference_axis(axes: Axes, label: str) -> None:
    axes.axvline(0, color="#777777", linewidth=0.9, zorder=1)
    axes.spines["left"].set_visible(False)
    axes.set_xlabel(label)
    panels.scale(axes.xaxis, ticks=5)
