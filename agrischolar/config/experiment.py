"""The experiment file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BeforeValidator, Field, JsonValue, model_validator

from agrischolar.config.agents import AgentSettings
from agrischolar.config.base import Count, Section, suggest
from agrischolar.config.cluster import ClusterSettings
from agrischolar.config.engines import ApsimSettings, DssatSettings
from agrischolar.config.files import read_settings
from agrischolar.config.knowledge import KnowledgeSettings
from agrischolar.config.llm import LlmSettings
from agrischolar.config.region import Name, Region, parse_years
from agrischolar.config.region_table import expand_regions
from agrischolar.config.services import ServiceSettings
from agrischolar.config.sources import OniSource
from agrischolar.config.tracking import TrackingSettings
from agrischolar.config.variant import PRESETS, Search, Variant
from agrischolar.config.weather import AnalogSettings, ForecastSettings
from agrischolar.errors import InputError

Named = TypeVar("Named", Region, Variant)
Years = str | int | Sequence[int]


class Experiment(Section):
    name: Name = "experiment"
    engine: str = "dssat"
    """`dssat`, `apsim`, or an Engine as `module:Class`."""
    engine_options: dict[str, JsonValue] = {}  # noqa: RUF012 (pydantic copies defaults)
    dssat: DssatSettings = DssatSettings()
    apsim: ApsimSettings = ApsimSettings()
    llm: LlmSettings = LlmSettings()
    knowledge: KnowledgeSettings = KnowledgeSettings()
    agents: AgentSettings = AgentSettings()
    seed: Count = 42
    oni: OniSource = None
    services: ServiceSettings = ServiceSettings()
    cluster: ClusterSettings | None = None
    tracking: TrackingSettings = TrackingSettings()
    trials: Literal["all", "best", "none"] = "all"
    """Which trials the Optuna studies keep."""
    forecast: ForecastSettings = ForecastSettings()
    analog_selection: AnalogSettings = AnalogSettings()
    search: Search = Search()
    variants: Annotated[tuple[Variant, ...], Field(min_length=1)]
    regions: Annotated[tuple[Region, ...], Field(min_length=1), BeforeValidator(expand_regions)]

    @model_validator(mode="before")
    @classmethod
    def _default_variants(cls, given: Any) -> Any:
        return {"variants": ["pop", "guideline"]} | given if isinstance(given, dict) else given

    @model_validator(mode="after")
    def _unique_names(self) -> Self:
        for kind, items in (("variants", self.variants), ("regions", self.regions)):
            names = [item.name for item in items]
            if len(set(names)) < len(names):
                repeated = next(name for name in names if names.count(name) > 1)
                raise ValueError(f"two {kind} are named '{repeated}'; rename one")
        return self

    def resolved(self, variant: Variant) -> Variant:
        """The variant with the experiment's search settings under its own."""
        if not variant.searches:
            return variant
        own = variant.search.model_dump(exclude_unset=True)
        return variant.model_copy(update={"search": self.search.model_copy(update=own)})

    def select(
        self,
        variants: str | Sequence[str] | None = None,
        regions: str | Sequence[str] | None = None,
        years: Years | None = None,
    ) -> "Experiment":
        """Narrow to some regions. Variants may also be presets, and years any in the record."""
        chosen = self.regions if regions is None else _pick(regions, self.regions, "region")
        if years is not None:
            try:
                parsed = parse_years(years)
            except ValueError as error:
                raise InputError(f"--years: {error}.") from None
            chosen = tuple(region.model_copy(update={"years": parsed}) for region in chosen)
        update: dict[str, Any] = {"regions": chosen}
        if variants is not None:
            presets = tuple(Variant.model_validate(name) for name in PRESETS)
            update["variants"] = _pick(variants, presets + self.variants, "variant")
        return self.model_copy(update=update)


def _pick(names: str | Sequence[str], items: Sequence[Named], kind: str) -> tuple[Named, ...]:
    by_name = {item.name: item for item in items}
    if isinstance(names, str):
        names = [names] if names in by_name else [name.strip() for name in names.split(",")]
    for name in names or [""]:
        if name not in by_name:
            raise InputError(f"Unknown {kind} '{name}'. {suggest(name, list(by_name))}")
    return tuple(by_name[name] for name in dict.fromkeys(names))


def load_experiment(path: str | Path) -> Experiment:
    if not Path(path).is_file():
        raise InputError(f"{path}: no such experiment file. `agrischolar init` writes one.")
    return read_settings(Path(path), Experiment)
