"""Several backtests beside each other: their results, and how their settings differ."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from agrischolar.config.experiment import Experiment
from agrischolar.config.scenario import Scenario, merged
from agrischolar.config.variant import Variant
from agrischolar.report.backtest import Backtest
from agrischolar.report.groups import MOST_REGIONS_DRAWN, Gap
from agrischolar.results.comparison import paired_seasons

_SEASON = ["scenario", "region", "year"]
_MEANS = ["yield_kg_ha", "urea_n_kg_ha", "irrigation_mm", "profit"]
_NAMED_LISTS = ("regions", "variants", "scenarios")
ABSENT = "(absent)"


@dataclass(frozen=True)
class Row:
    variant: str
    backtest: int
    """Its place among those compared."""
    seasons: int
    currency: str
    means: dict[str, float]
    change: Gap | None
    """In profit, from the first backtest that has this variant, if seasons and currency match."""


@dataclass(frozen=True)
class Block:
    title: str
    rows: list[Row]
    same_seasons: bool
    left_out: int
    """Seasons that only some of the backtests have."""


@dataclass(frozen=True)
class Difference:
    setting: str
    values: tuple[str, ...]


def results(backtests: Sequence[Backtest]) -> list[Block]:
    """One for each scenario and region; many regions are pooled by currency."""
    tables = []
    for place, one in enumerate(backtests):
        own = paired_seasons(one.seasons, one.variants)
        tables.append(own.assign(backtest=place, variant=own["variant"].map(one.label)))
    seasons = pd.concat(tables)
    if seasons["region"].nunique() <= MOST_REGIONS_DRAWN:
        seasons["title"] = seasons["region"]
    else:
        seasons["title"] = "Regions in " + seasons["currency"]
    order = list(dict.fromkeys(one.label(v.name) for one in backtests for v in one.variants))
    several = seasons["scenario"].nunique() > 1
    return [
        _block(f"{title}, scenario {scenario}" if several else str(title), own, order)
        for (title, scenario), own in seasons.groupby(["title", "scenario"])
    ]


def _block(title: str, seasons: pd.DataFrame, order: list[str]) -> Block:
    # A wet year in only one of them would pass for an effect of the settings.
    having = seasons.groupby(_SEASON)["backtest"].transform("nunique").to_numpy()
    shared = having == seasons["backtest"].nunique()
    left_out = len(seasons[~shared].drop_duplicates(_SEASON)) if shared.any() else 0
    kept = (seasons[shared] if shared.any() else seasons).set_index(_SEASON)
    rows = []
    for variant in order:
        runs = [own for _, own in kept[kept["variant"] == variant].groupby("backtest")]
        for own in runs:
            first, currency = runs[0], own["currency"].iloc[0]
            alike = own is not first and shared.any() and currency == first["currency"].iloc[0]
            change = Gap.of(own["profit"] - first["profit"]) if alike else None
            means = {name: float(own[name].mean()) for name in _MEANS}
            rows.append(
                Row(variant, int(own["backtest"].iloc[0]), len(own), currency, means, change)
            )
    return Block(title, rows, bool(shared.any()), left_out)


def differences(backtests: Sequence[Backtest]) -> list[Difference]:
    """Settings, inputs and versions. One that many regions share is given once."""
    found = _differences((), [_settings(one) for one in backtests])
    alike: dict[tuple[Any, ...], list[tuple[str, ...]]] = {}
    for path, values in found:
        in_region = path[0] == "regions" and len(path) > 1
        alike.setdefault((in_region, path[2:] if in_region else path, values), []).append(path)
    listed = []
    for (*_, values), paths in alike.items():
        if len(paths) > MOST_REGIONS_DRAWN:
            paths = [("regions", f"({len(paths):,} of them)", *paths[0][2:])]
        listed += [Difference(".".join(path), values) for path in paths]
    return listed


def _settings(backtest: Backtest) -> dict[str, Any]:
    # A folder from an earlier release lacks the newer settings, and ran as their defaults do.
    settings = merged(
        Experiment.model_construct(variants=(), regions=()).model_dump(mode="json"),
        backtest.settings,
    )
    for key, unset in (
        ("variants", Variant.model_construct(name="", preset="")),
        ("scenarios", Scenario.model_construct(name="")),
    ):
        settings[key] = [merged(unset.model_dump(mode="json"), item) for item in settings[key]]
    inputs = dict(backtest.manifest["inputs"])
    for key in _NAMED_LISTS:
        settings[key] = {item["name"]: dict(item) for item in settings[key]}
    # The same file name may hold other weather.
    for region, weather in inputs.pop("weather").items():
        settings["regions"][region]["weather_sha256"] = weather["sha256"]
    return settings | {"inputs": inputs, "versions": backtest.manifest["versions"]}


def _differences(
    path: tuple[str, ...], values: list[Any]
) -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
    if all(value == values[0] for value in values):
        return []
    sections = [value for value in values if isinstance(value, dict)]
    found = []
    if len(sections) < len(values):
        found.append((path, tuple(_shown(path, value) for value in values)))
    if len(sections) > 1:
        for key in dict.fromkeys(key for section in sections for key in section):
            # A backtest that lacks the whole section was listed above, and says nothing here.
            own = [section.get(key, ABSENT) for section in sections]
            for inner, shown in _differences((*path, key), own):
                texts = iter(shown)
                found.append(
                    (inner, tuple(next(texts) if isinstance(v, dict) else ABSENT for v in values))
                )
    return found


def _shown(path: tuple[str, ...], value: Any) -> str:
    if isinstance(value, dict):
        named = len(path) == 2 and path[0] in _NAMED_LISTS
        if named or len(value) > 6:
            return "(present)"
    if (
        path[-1] == "years"
        and isinstance(value, list)
        and value == [*range(value[0], value[-1] + 1)]
    ):
        return f"{value[0]}-{value[-1]}" if len(value) > 1 else str(value[0])
    if isinstance(value, str):
        return value[:12] if path[-1].endswith("sha256") else value
    return "none" if value is None else json.dumps(value, ensure_ascii=False)
