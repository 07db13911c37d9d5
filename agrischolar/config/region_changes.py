"""A region's settings as they were written, with some of them changed.

Changes are made before the defaults are added, so that another crop brings its own.
"""

from pathlib import Path
from typing import Any

from pydantic import ValidationError

from agrischolar.config.crop import crop_name, is_crop_path
from agrischolar.config.problems import describe
from agrischolar.config.region import Region
from agrischolar.config.region_maker import RegionMaker
from agrischolar.config.region_table import over

Written = dict[str, Any]

_CROP_KEYS = (
    *("cultivar", "weeks", "longest_season_days", "overwinters", "plants_per_m2"),
    *("row_spacing_mm", "sowing_depth_mm", "sowing", "basal_dap_kg_ha", "calendar", "guidance"),
    *("transplanting", "paddy", "harvest"),
)
_CROP_PRICES = ("grain_per_kg", "grain_moisture", "straw_per_kg", "seed_per_1000_plants")
# With one of these parts it is another source or cultivar, which takes nothing from the first.
_REPLACED_BY = {"weather": {"file", "source"}, "forecast_archive": {"file"}, "cultivar": {"name"}}


def changed_region(
    written: Written, changes: Written, context: Any, make: RegionMaker | None = None
) -> tuple[Region, list[str]]:
    """The changed region, and the written keys that stay with the crop they were meant for.

    Raises ValueError if it is no valid region.
    """
    crop, left_out = written.get("crop", "maize"), list[str]()
    if _crop_name(changes.get("crop", crop), context) != _crop_name(crop, context):
        written, left_out = _without_its_crop(written)
    kept = dict(written)
    for key, parts in _REPLACED_BY.items():
        if isinstance(changes.get(key), dict) and changes[key].keys() & parts:
            kept.pop(key, None)
    settings = over(kept, changes)
    if isinstance(changes.get("calendar"), dict):  # a list of doses is replaced whole
        settings["calendar"] = settings["calendar"] | changes["calendar"]
    try:
        return (make or RegionMaker(context))(settings), left_out
    except ValidationError as error:
        raise ValueError(describe(error.errors())[0].text) from None


def _crop_name(crop: object, context: Any) -> str:
    reference = str(crop)
    if is_crop_path(reference):
        folder = (context or {}).get("folder", Path.cwd())
        reference = str(Path(folder, Path(reference).expanduser()))
    return crop_name(reference)


def _without_its_crop(written: Written) -> tuple[Written, list[str]]:
    kept = {key: value for key, value in written.items() if key not in _CROP_KEYS}
    left_out = [key for key in written if key in _CROP_KEYS]
    if isinstance(prices := written.get("prices"), dict):
        kept["prices"] = {key: value for key, value in prices.items() if key not in _CROP_PRICES}
        left_out += [f"prices.{key}" for key in prices if key in _CROP_PRICES]
    return kept, left_out
