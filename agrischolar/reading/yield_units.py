"""The units in which yields are recorded."""

import re
import unicodedata

from agrischolar.errors import InputError
from agrischolar.farm.units import HA_PER_ACRE, KG_PER_LB, KG_PER_TON
from agrischolar.reading.text import quoted

STATE_UNIT = "Give it with --unit, as kg/ha, t/ha, q/ha, lb/acre or bu/acre."
_KG = {
    "kgs?|kilo(gram)?s?": 1.0,
    "t|tons?|(metric )?tonnes?|metric tons?|mt|mg": 1000.0,
    "q|qtls?|quintals?|dt": 100.0,
    "hg|100 ?g": 0.1,
    "lbs?|pounds?": KG_PER_LB,
}
_BUSHELS = "bu|bushels?"
_UNIT = re.compile(
    rf"(?:\bin )?(?<![^\W_])(?P<mass>{'|'.join([*_KG, _BUSHELS])})\.?(?: ?/ ?| per |[ _·]|_per_)"
    r"(?P<area>ha|hectares?|ac|acres?)(?:\^?[-−]1)?(?![^\W_])",
    re.IGNORECASE,
)
_MULTIPLE = re.compile(r"(?<![\d.])(?:10*|0+)[ _]*$|thousand|hundred|lakh|short|long", re.I)


def without_unit(heading: str) -> str:
    text = _UNIT.sub("", unicodedata.normalize("NFKC", heading))
    return re.sub(r"[(\[]\s*[)\]]", "", text).strip(" _,") if text != heading else heading


def kg_ha_in(unit: str, bushel_lb: float | None, source: str) -> float:
    """Of one of the unit that the text states. A bushel is the crop's."""
    text = unicodedata.normalize("NFKC", unit)
    match = _UNIT.search(text)
    if not match or _MULTIPLE.search(text[: match.start()]):
        raise InputError(f"{source}: {quoted(unit)} states no known unit of yield. {STATE_UNIT}")
    mass, per_acre = match["mass"].lower(), match["area"].lower().startswith("a")
    if per_acre and re.fullmatch("tons?", mass):
        raise InputError(
            f"{source}: in {quoted(unit)} a ton may be 1,000 kg or {KG_PER_TON:.0f}. For the first "
            "give --unit t/acre, and for the second convert the table to lb/acre."
        )
    if re.fullmatch(_BUSHELS, mass):
        if not bushel_lb:
            raise InputError(f"{source}: this crop's bushel is unknown. Convert it to lb/acre.")
        kg = bushel_lb * KG_PER_LB
    else:
        kg = next(size for form, size in _KG.items() if re.fullmatch(form, mass))
    return kg / HA_PER_ACRE if per_acre else kg
