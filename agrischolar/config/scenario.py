"""A scenario: a change to the world that all variants face."""

from typing import Any, Self, TypeVar

from pydantic import JsonValue, ValidationInfo, field_validator, model_validator

from agrischolar.config.base import Count, Section, suggest
from agrischolar.config.judge import JudgeSettings, factor, percent_change
from agrischolar.config.money import Prices, ShadowCosts
from agrischolar.config.region import Name, Region
from agrischolar.config.weather import AnalogSettings, ForecastSettings
from agrischolar.config.weather_change import WeatherChange
from agrischolar.errors import InputError
from agrischolar.farm.product import PRODUCTS

Settings = TypeVar("Settings", bound=Section)
Changes = dict[str, JsonValue]
"""Only the keys that differ from the experiment's."""

BASE_SCENARIO = "base"


def merged(settings: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Mappings merge at every depth; any other value is replaced."""
    return settings | {
        key: merged(settings[key], value)
        if isinstance(value, dict) and isinstance(settings.get(key), dict)
        else value
        for key, value in changes.items()
    }


def changed(settings: Settings, changes: Changes) -> Settings:
    return settings.model_validate(merged(settings.model_dump(), changes)) if changes else settings


class Scenario(Section):
    name: Name
    prices: Changes = {}  # noqa: RUF012 (pydantic copies defaults)
    """Each a new value, or a change to each region's own such as +20%."""
    shadow_costs: Changes = {}  # noqa: RUF012
    seed: Count | None = None
    forecast: Changes = {}  # noqa: RUF012
    analog_selection: Changes = {}  # noqa: RUF012
    judge: JudgeSettings | None = None
    """In place of the experiment's."""
    weather: WeatherChange = WeatherChange()
    region: dict[str, Any] = {}  # noqa: RUF012
    """Keys that replace those of every region."""
    engine: str | None = None
    """In place of the experiment's, for the advice as well as its score."""
    engine_options: Changes = {}  # noqa: RUF012

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: Any) -> Any:
        if isinstance(given, str) and given != BASE_SCENARIO:
            raise ValueError(
                f"say what '{given}' changes, as {{name: {given}, seed: 1}}; only "
                f"{BASE_SCENARIO} stands alone"
            )
        return {"name": given} if isinstance(given, str) else given

    @field_validator("prices", "shadow_costs")
    @classmethod
    def _money(cls, given: Changes, info: ValidationInfo) -> Changes:
        if "currency" in given:
            raise ValueError("a scenario keeps each region's currency; remove that key")
        some = Prices(grain_per_kg=0) if info.field_name == "prices" else ShadowCosts()
        checked = changed(some, _relative_as_zero(given)).model_dump(include=set(given))
        return merged(checked, _relative(given))

    @field_validator("forecast", "analog_selection", mode="before")
    @classmethod
    def _own_keys(cls, given: Any, info: ValidationInfo) -> Any:
        model = ForecastSettings if info.field_name == "forecast" else AnalogSettings
        return model.model_validate(given).model_dump(mode="json", exclude_unset=True)

    @field_validator("region")
    @classmethod
    def _region_keys(cls, given: dict[str, Any]) -> dict[str, Any]:
        for key in given:
            if key in ("name", "years", "area_ha"):
                raise ValueError(f"scenarios share each region's {key}; remove that key")
            if key not in Region.model_fields:
                raise ValueError(f"unknown key '{key}'. {suggest(key, list(Region.model_fields))}")
        return given

    @model_validator(mode="after")
    def _base_is_unchanged(self) -> Self:
        if self.name == BASE_SCENARIO and self.model_dump(exclude_defaults=True, exclude={"name"}):
            raise ValueError(f"'{BASE_SCENARIO}' is the unchanged experiment; choose another name")
        return self

    @property
    def amounts(self) -> list[str]:
        """The keys that it gives as sums of money, which hold in only one currency."""
        values = self.prices | self.shadow_costs
        values.pop("grain_moisture", None)
        return [key for key, value in values.items() if _is_amount(value)]

    @property
    def has_synthetic_forecast(self) -> bool:
        """Whether it sets the forecast's errors, which an archive's forecasts can't be given."""
        return bool(self.forecast.keys() - {"days"})

    def priced(self, region: Region) -> Region:
        if not self.prices and not self.shadow_costs:
            return region
        return region.model_copy(
            update={
                "prices": _repriced(region.prices, self.prices, region),
                "shadow_costs": _repriced(region.shadow_costs, self.shadow_costs, region),
            }
        )

    def forecast_from(self, usual: ForecastSettings) -> ForecastSettings:
        # Errors given for an experiment that has no forecast would otherwise change nothing.
        return changed(
            usual if usual.days or not self.forecast else ForecastSettings(), self.forecast
        )


def _relative(given: dict[str, Any]) -> dict[str, Any]:
    """Those of the values that are changes such as +20%, at any depth."""
    found: dict[str, Any] = {}
    for key, value in given.items():
        if isinstance(value, dict):
            found[key] = _relative(value)
        elif "%" in str(value):
            found[key] = change = percent_change(value)
            if change is None or change[0] == "±" or factor(change) < 0 or key == "grain_moisture":
                other = "" if key == "grain_moisture" else ", or a change such as +20% or -20%"
                raise ValueError(f"give {key} as a number{other}")
    return found


def _relative_as_zero(given: dict[str, Any]) -> dict[str, Any]:
    def zeros(values: dict[str, Any]) -> dict[str, Any]:
        return {key: zeros(one) if isinstance(one, dict) else 0 for key, one in values.items()}

    return merged(given, zeros(_relative(given)))


def _is_amount(value: object) -> bool:
    if isinstance(value, dict):
        return any(map(_is_amount, value.values()))
    return bool(value) and not isinstance(value, str)


def _repriced(money: Settings, changes: dict[str, Any], region: Region) -> Settings:
    def new(usual: float, value: Any) -> Any:
        return round(usual * factor(value), 9) if isinstance(value, str) else value

    update = {}
    for key, value in changes.items():
        if isinstance(value, dict):
            listed = {
                name: new(_listed(region, key, name, one), one) for name, one in value.items()
            }
            update[key] = getattr(money, key) | listed
        else:
            update[key] = new(getattr(money, key), value)
    return money.model_copy(update=update)


def _listed(region: Region, key: str, name: str, change: object) -> float:
    """The price that a change to an entry of `products`, `operations` or `labour` starts from."""
    if not isinstance(change, str):
        return 0.0
    if name in (listed := getattr(region.prices, key)):
        return float(listed[name])
    products = PRODUCTS | {one.name: one for one in region.own_products}
    if key == "products" and name in products:
        return region.prices.of(products[name])
    raise InputError(
        f"{region.name} has no prices.{key}.{name} to change by {change}. Give the scenario a sum."
    )
