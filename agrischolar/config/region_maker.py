"""Many regions from their settings, sharing what they have in common."""

from functools import cache
from typing import Any

from pydantic import ValidationError, create_model

from agrischolar.config.base import Section
from agrischolar.config.region import Region

# No default follows from these, and no check of a whole region reads them.
_OF_THE_SITE = (
    *("name", "latitude", "longitude", "elevation_m", "area_ha"),
    *("years", "weather", "soil"),
)


class RegionMaker:
    """Gives what `Region.model_validate` gives, but adds and checks the defaults only once for
    regions that differ in nothing but their sites."""

    def __init__(self, context: Any) -> None:
        self._context = context
        self._first: dict[str, Region] = {}
        self._values: dict[tuple[str, str], Any] = {}

    def __call__(self, settings: dict[str, Any]) -> Region:
        site = {key: settings[key] for key in _OF_THE_SITE if key in settings}
        practice = repr(settings | dict.fromkeys(site))
        if practice not in self._first:
            self._first[practice] = Region.model_validate(settings, context=self._context)
        try:
            values = {key: self._value(key, given) for key, given in site.items()}
        except ValidationError:  # the whole region's check words it
            return Region.model_validate(settings, context=self._context)
        return self._first[practice].model_copy(update=values)

    def _value(self, key: str, given: Any) -> Any:
        written = key, repr(given)
        if written not in self._values:
            section = _section_of(key).model_validate({key: given}, context=self._context)
            self._values[written] = getattr(section, key)
        return self._values[written]


@cache
def _section_of(key: str) -> type[Section]:
    field = Region.model_fields[key]
    definition: dict[str, Any] = {key: (field.annotation, field)}
    return create_model("Site", __base__=Section, **definition)
