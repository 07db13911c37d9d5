"""The crops that ship with the project, each a data file."""

from functools import cache
from typing import Any

from agrischolar.config.base import Section, suggest
from agrischolar.config.files import DATA, read_settings
from agrischolar.farm.crop import Crop, Stage


class DssatCrop(Section):
    code: str
    model: str
    cultivar: str
    main_coefficients: tuple[str, ...] = ()
    """Those of development and grain that a judge perturbs, unless it names its own."""
    other_models: dict[str, str] = {}  # noqa: RUF012 (pydantic copies defaults)
    """Each with a stock cultivar that has all its coefficients."""

    @property
    def genotype_stem(self) -> str:
        return f"{self.model}048" if self.model in self.other_models else f"{self.code}CER048"


class ApsimCrop(Section):
    plant: str
    cultivar: str
    nitrogen_factor: str = "Leaf.Fn"
    """The plant's variable that falls from 1 to 0 as nitrogen runs short."""


class CropFile(Section):
    stages: dict[str, float]
    usual_days_to_flowering: int
    usual_days_to_maturity: int
    longest_season_days: int
    dssat: DssatCrop
    apsim: ApsimCrop | None = None
    region_defaults: dict[str, Any]
    rainfed_defaults: dict[str, Any] = {}  # noqa: RUF012 (pydantic copies defaults)
    """Keys that replace those of region_defaults in a rainfed region."""


def crop_names() -> list[str]:
    return sorted(path.stem for path in (DATA / "crops").glob("*.yaml"))


@cache
def crop_file(name: str) -> CropFile:
    if name not in (names := crop_names()):
        raise ValueError(f"unknown crop '{name}'. {suggest(name, names)}")
    return read_settings(DATA / "crops" / f"{name}.yaml", CropFile)


def load_crop(name: str) -> Crop:
    data = crop_file(name)
    return Crop(
        name,
        tuple(Stage(stage, development) for stage, development in data.stages.items()),
        data.usual_days_to_flowering,
        data.usual_days_to_maturity,
        data.longest_season_days,
    )
