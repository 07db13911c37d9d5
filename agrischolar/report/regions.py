"""The part of the report for many regions: their map, their list and their figures."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import pandas as pd
from markupsafe import Markup

from agrischolar.report import figures, panels, region_layers, tables
from agrischolar.report.backtest import Backtest
from agrischolar.report.groups import Group, overall
from agrischolar.report.map_figure import map_picture
from agrischolar.report.maps import Layer, map_html
from agrischolar.report.observed import Observed
from agrischolar.report.panels import Looks, Picture
from agrischolar.report.places import read_places
from agrischolar.report.projection import lay_out
from agrischolar.report.table_format import Table
from agrischolar.results.comparison import compare
from agrischolar.results.terms import Terms
from agrischolar.results.totals import region_areas

_FEWEST_PLACES_DRAWN = 4
_FIGURES = {
    region_layers.GAIN: "map",
    region_layers.RISK: "map-risk",
    region_layers.WATER: "map-water",
    region_layers.NITROGEN: "map-nitrogen",
}


class Regions:
    """Of a backtest in which every variant finished some season of `scenario`."""

    def __init__(self, backtest: Backtest, scenario: str, observed: Observed | None = None) -> None:
        self._backtest, self._scenario, self._observed = backtest, scenario, observed
        self._places = read_places(backtest)

    def map(self) -> Markup:
        """It opens on the variant that did best, in the scenario that the report is about."""
        return map_html(self._places, self._layers)

    def details(self) -> dict[str, Any]:
        """For regions.js: the areas in the map's order, and each region's comparison."""
        terms, areas = Terms.of(self._backtest.seasons), region_areas(self._backtest.settings)
        table = Table("", "", self._comparison, tables.comparison_columns("{money}", terms)[1:])
        keys = ("region", "scenario", "variant", "currency", "seasons")
        return {
            "areas": [areas.get(place.name) for place in self._places],
            "listed": region_layers.LISTED,
            "columns": [(column.heading, column.unit) for column in table.columns],
            "rows": [
                {key: record[key] for key in keys} | {"cells": cells}
                for record, cells in zip(table.records, table.rows, strict=True)
            ],
        }

    def table(self) -> Table:
        terms = Terms.of(self._backtest.in_scenario(self._scenario))
        rows = self._comparison[self._comparison["scenario"] == self._scenario]
        return tables.regions(rows, terms)

    def pictures(self, groups: Sequence[Group], looks: Looks) -> list[Picture]:
        pictures = []
        for group in groups:
            if group.seasons["region"].nunique() > 1 and (variant := group.challenger):
                pictures += self._maps(group, variant)
                gaps = region_layers.region_gaps(group, variant)
                name = f"ranked-{group.slug}"
                pictures.append(
                    figures.ranked(name, "region", gaps, group, variant, looks[variant])
                )
        return pictures

    def _maps(self, group: Group, variant: str) -> list[Picture]:
        choices = region_layers.choices_of(group, variant)
        layers = [one for one in self._layers if one.choices == choices]
        places = [place for place in self._places if place.name not in layers[0].elsewhere]
        sheet, names = lay_out(places), [place.name for place in places]
        if len({shape.centre.tobytes() for shape in sheet.shapes}) < _FEWEST_PLACES_DRAWN:
            return []
        title = f"{panels.short(variant, 20)} against {panels.short(group.baseline, 20)}"
        return [
            map_picture(f"{_FIGURES[layer.name]}-{group.slug}", title, sheet, names, layer)
            for layer in layers
            # Rainfed regions save no water, and a blank map says nothing.
            if layer.name in _FIGURES and any(round(one, 2) for one in layer.results.values())
        ]

    @cached_property
    def _comparison(self) -> pd.DataFrame:
        frame = compare(self._backtest.seasons, self._backtest.variants)
        return frame.assign(label=frame["variant"].map(self._backtest.label))

    @cached_property
    def _layers(self) -> list[Layer]:
        layers = []
        for scenario in dict.fromkeys([self._scenario, *self._backtest.scenarios]):
            groups = overall(self._backtest, scenario)
            begun = {name for group in groups for name in group.finished["region"].unique()}
            for group in groups:
                elsewhere = begun - set(group.finished["region"].unique())
                variants = [group.challenger or group.baseline, *group.variants]
                for variant in dict.fromkeys(variants) if len(group.seasons) else ():
                    layers += region_layers.variant_layers(group, variant, elsewhere)
                    if self._observed:
                        layers += self._observed.layers(group, variant, elsewhere)
        return layers
