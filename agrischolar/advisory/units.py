"""From the simulator's units to the farmer's."""

from agrischolar.farm.field import UREA_N_FRACTION

UREA_BAG_KG = 45
DAP_BAG_KG = 50
LITRES_PER_MM_HA = 10_000
HA_PER_ACRE = 0.40468564


def urea_kg(n_kg: float) -> float:
    """Agri-SCHOLAR eq. 2."""
    return n_kg / UREA_N_FRACTION


def urea_bags(n_kg: float) -> float:
    return urea_kg(n_kg) / UREA_BAG_KG
