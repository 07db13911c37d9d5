"""The report's totals, in which a region counts by its area of the crop."""

import math
from dataclasses import dataclass
from typing import Any

import pandas as pd

from agrischolar.report.groups import Group
from agrischolar.report.plurals import counted
from agrischolar.report.table_format import SIGNED, TEXT, Column, Table, number
from agrischolar.results.totals import region_areas, totals

_MULTIPLES = {1e12: "trillion ", 1e9: "billion ", 1e6: "million ", 1.0: ""}


@dataclass(frozen=True)
class Totals:
    text: str
    caveats: list[str]
    tables: list[Table]


def area_totals(group: Group) -> Totals | None:
    """None unless a region with a result has an area."""
    areas = region_areas(group.backtest.settings)
    rows = totals(group.finished, group.backtest.variants, areas)
    if rows.empty:
        return None
    rows = rows.assign(label=rows["variant"].map(group.backtest.label))
    first = rows.to_dict("records")[0]
    area = number(first["area_ha"], ",.0f" if first["area_ha"] >= 100 else ".3g")
    extent = f"{area} ha in {counted(first['regions'], 'region')}"
    caption = f"{group.title}: a mean year's totals over {extent}"
    tables = [Table(f"totals-{group.slug}", f"{caption}.", rows, _columns(group, rows, ""))]
    rivals = rows[rows["variant"] != group.baseline]
    if len(rivals):
        columns = _columns(group, rivals, "_vs_baseline")
        caption += f", less those of {group.baseline}."
        tables.append(Table(f"totals-gain-{group.slug}", caption, rivals, columns))
    return Totals(_text(group, rivals, extent), _caveats(group, first, areas), tables)


def _columns(group: Group, rows: pd.DataFrame, ending: str) -> list[Column]:
    def column(key: str, heading: str, unit: str) -> Column:
        key += ending
        largest = rows[key].abs().max()
        per = _multiple(largest)
        form = f"{'+' if ending else ''}z,.{_decimals(largest / per)}f"
        note = f"{{{key}_low}} to {{{key}_high}}" if ending else ""
        return Column(key, heading, _MULTIPLES[per] + unit, form, note, per=per)

    cash = [column("total_cash_margin", "Cash margin", group.currency)]
    return [
        Column("label", "Variant", form=TEXT),
        *(cash if group.terms.has_shadow_costs else []),
        column("total_profit", group.terms.profit, group.currency),
        column("profit", "The same a hectare", group.money),
        column("production_t", f"Dry {group.terms.organ}", "t"),
        column("water_m3", "Irrigation", "m³"),
        column("nitrogen_t", "Nitrogen", "t N"),
    ]


def _multiple(amount: float) -> float:
    return next((one for one in _MULTIPLES if abs(amount) >= one), 1.0)


def _decimals(amount: float) -> int:
    """For about three figures."""
    return 2 if 0 < abs(amount) < 10 else 1 if 0 < abs(amount) < 100 else 0


def _text(group: Group, rivals: pd.DataFrame, extent: str) -> str:
    advice = rivals[~rivals["is_ceiling"]].sort_values("profit_vs_baseline", ascending=False)
    if advice.empty:
        return ""
    best = advice.to_dict("records")[0]
    gain = best["profit_vs_baseline"]
    low, high = (number(best[f"profit_vs_baseline_{end}"], SIGNED) for end in ("low", "high"))
    interval = f" (95% interval {low} to {high})" if low else ""
    net = " after shadow costs" if group.terms.has_shadow_costs else ""
    cash = best["total_cash_margin_vs_baseline"]
    per = _multiple(cash)
    amount = f"{abs(cash) / per:,.{_decimals(cash / per)}f} {_MULTIPLES[per]}{group.currency}"
    return (
        f"Weighted by area, {best['variant']} earned {number(abs(gain))} {group.money} "
        f"{'less' if gain < 0 else 'more'} than {group.baseline}{net}{interval}. Over {extent}, "
        f"it made {amount} {'less' if cash < 0 else 'more'} cash a year."
    )


def _caveats(group: Group, row: dict[Any, Any], areas: dict[str, float]) -> list[str]:
    """A total over some of the regions must not pass for one over all."""
    begun, finished = (set(one["region"].unique()) for one in (group.finished, group.seasons))
    not_begun = areas.keys() - set(group.backtest.seasons["region"].unique())
    caveats = []
    if without := begun - areas.keys():
        caveats.append(f"The totals leave out {_some(without)}, with no area_ha.")
    if lost := {name for name in (begun - finished) | not_begun if areas.get(name)}:
        area = number(math.fsum(areas[name] for name in lost))
        caveats.append(
            f"The totals leave out {area} ha in {_some(lost)}, where no season was finished by "
            "every variant."
        )
    if not row["same_years"]:
        caveats.append("The regions' years differ, and each counts with the mean of its own.")
    return caveats


def _some(regions: set[str]) -> str:
    if len(regions) <= 3:
        return ", ".join(sorted(regions))
    return f"{len(regions):,} regions, such as {min(regions)}"
