"""The units in which the regions' farmers count, kept in the manifest for the report."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from agrischolar.advisory.wording.amounts import Scale
from agrischolar.advisory.wording.market import Market
from agrischolar.config.units import Units
from agrischolar.reading.stored import restored

if TYPE_CHECKING:
    from agrischolar.backtesting.season_run import SeasonJob


def markets(jobs: Iterable["SeasonJob"]) -> list[dict[str, Any]]:
    """Each distinct one. A report can't work them out, since it may lack the crop's file."""
    found, last = {}, None
    for season in (job.world.season for job in jobs):
        crop, prices, units = season.field.crop, season.prices, season.units
        if last == (crop, prices, units):
            continue
        last = crop, prices, units
        entry = {"crop": crop.name, "currency": prices.currency, "area": units.area}
        stored = entry | {"market": asdict(Market.of(crop, prices, units.grain))}
        found[json.dumps(stored)] = stored
    return list(found.values())


def local_scale(manifest: dict[str, Any], crop: str, currency: str) -> Scale | None:
    """None where the regions disagree, or count in kilograms and hectares as the tables do."""
    stored = manifest.get("markets", [])
    own = [one for one in stored if (one["crop"], one["currency"]) == (crop, currency)]
    if len(own) != 1:
        return None
    area, market = own[0]["area"], restored(Market, own[0]["market"])
    if (area, market.unit) == ("ha", "kg"):
        return None
    return Scale(1, currency, Units(area=area), market=market)
