"""The report's comparison with recorded yields, which `agrischolar validate` makes."""

import json
from collections.abc import Collection
from dataclasses import dataclass

import pandas as pd

from agrischolar.report.backtest import Backtest
from agrischolar.report.groups import MOST_REGIONS_DRAWN, Group
from agrischolar.report.maps import Layer
from agrischolar.report.plurals import counted
from agrischolar.report.region_layers import choices_of
from agrischolar.report.table_format import SIGNED, TEXT, Column, Table, number
from agrischolar.results.observed import OBSERVED_JSON, read_observed

_CORRELATION = "+z.2f"
_MOST_NAMED = 5
_HOW_TO_READ = (
    "The yield gap is the simulated yield less the recorded one. It holds both the simulator's "
    "bias and all that farms lose to what isn't simulated. The correlation is of each side's "
    "departures from its own trend, and says whether good and bad years agree."
)


@dataclass(frozen=True, eq=False)
class Observed:
    rows: pd.DataFrame
    """Of observed.csv."""
    text: str
    warnings: list[str]

    @classmethod
    def read(cls, backtest: Backtest) -> "Observed | None":
        """None if there is no comparison with these seasons."""
        rows = read_observed(backtest.folder)
        if rows is None:
            return None
        about = json.loads((backtest.folder / OBSERVED_JSON).read_text("utf-8"))
        warnings = list(about["warnings"])
        if names := about["unmatched_regions"]:
            more = f", and others that {OBSERVED_JSON} lists" if names[_MOST_NAMED:] else ""
            warnings.append(
                f"The record names no match for {counted(len(names), 'region')}: "
                f"{', '.join(names[:_MOST_NAMED])}{more}."
            )
        rows = rows.assign(label=rows["variant"].map(backtest.label))
        return cls(rows, f"{about['basis']} {_HOW_TO_READ}", warnings)

    def tables(self, scenario: str) -> list[Table]:
        """Many regions are only pooled here, since the map has each."""
        rows = self.rows[self.rows["scenario"] == scenario]
        regions = rows["region"].nunique()
        if regions == 1:
            rows = rows[~rows["pooled"]]
        elif regions > MOST_REGIONS_DRAWN:
            rows = rows[rows["pooled"]]
        pooled_names = rows["regions"].map(lambda count: counted(count, "region"))
        rows = rows.assign(region=rows["region"].astype(object).fillna(pooled_names))
        interval = "{correlation_low} to {correlation_high}"
        columns = [
            Column("region", "Region", form=TEXT),
            Column("label", "Variant", form=TEXT),
            Column("years", "Years"),
            Column("observed_kg_ha", "Recorded", "kg/ha"),
            Column("simulated_kg_ha", "Simulated", "kg/ha"),
            Column(
                "yield_gap_kg_ha", "Yield gap", "kg/ha", SIGNED, "{yield_gap_pct}% of simulated"
            ),
            Column("bias_pct", "Bias", "% of recorded", SIGNED),
            Column("rmse_kg_ha", "RMSE", "kg/ha"),
            Column("anomaly_correlation", "Correlation", "95% interval", _CORRELATION, interval),
        ]
        caption = "Simulated against recorded dry yields. observed.csv has every region's."
        return [Table("observed", caption, rows, columns)] if len(rows) else []

    def layers(self, group: Group, variant: str, elsewhere: Collection[str]) -> list[Layer]:
        rows = self.rows[~self.rows["pooled"] & ~self.rows["region"].isin(list(elsewhere))]
        rows = rows[(rows["scenario"] == group.scenario) & (rows["variant"] == variant)]
        if rows.empty:
            return []
        gaps, correlations, gap_notes, correlation_notes = {}, {}, {}, {}
        for row in rows.to_dict("records"):
            name, years = row["region"], counted(row["years"], "year")
            gaps[name], correlations[name] = row["yield_gap_kg_ha"], row["anomaly_correlation"]
            gap_notes[name] = f"{number(row['observed_kg_ha'])} kg/ha recorded, over {years}"
            low, high = (number(row[f"correlation_{end}"], _CORRELATION) for end in ("low", "high"))
            correlation_notes[name] = f"{years}; 95% interval {low} to {high}" if low else years
        label, choices = group.backtest.label(variant), choices_of(group, variant)
        gap = f"The mean dry yield of {label}, less the recorded one."
        agreement = (
            f"How well the good and bad years of {label} agree with the record's, detrended."
        )
        return [
            Layer(name, unit, values, True, notes, about, choices, elsewhere)
            for name, unit, values, notes, about in (
                ("Yield gap", "kg/ha", gaps, gap_notes, gap),
                ("Correlation with the record", "", correlations, correlation_notes, agreement),
            )
        ]
