"""Issuing a plan that was settled at sowing."""

from agrischolar.agents.optimization import SearchResult
from agrischolar.agents.space import Space
from agrischolar.farm.plan import Plan
from agrischolar.policies.base import Decision


def follow(
    plan: Plan, space: Space, reason: str, simulations: int, searches: tuple[SearchResult, ...] = ()
) -> Decision:
    """This week's part of the plan, cut to what the guideline allows at the crop's real stage."""
    allowed = space.admit(plan)
    action = allowed.on(space.today)
    return Decision(
        urea_n_kg_ha=action.urea_n_kg_ha,
        irrigation_mm=action.irrigation_mm,
        later=allowed.after(space.today),
        bounds=space.this_week,
        bounds_source="guideline",
        structure_source="guideline",
        reasons=(reason,),
        searches=searches,
        other_simulations=simulations,
    )
