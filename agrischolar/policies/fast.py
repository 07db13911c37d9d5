"""`fast`: the same bounds as the paper's search, and a frugal search within them."""

from agrischolar.agents.frugal import frugal_search
from agrischolar.agents.optimization import SearchResult
from agrischolar.agents.space import Space
from agrischolar.agents.view import WeekView
from agrischolar.config.variant import Cutoff
from agrischolar.farm.plan import Plan
from agrischolar.policies.aba import LlmPolicy
from agrischolar.policies.advisory import AdvisoryPolicy
from agrischolar.policies.calendar import calendar_plan

_WHOLE_UNITS = Cutoff(urea_n_step_kg_ha=1, irrigation_step_mm=1)


class FastPolicy(AdvisoryPolicy):
    def search(
        self, view: WeekView, space: Space, first_tries: list[Plan], round_index: int
    ) -> SearchResult:
        first = not (view.age_days or view.issued.actions or round_index)
        start = calendar_plan(view.field, view.calendar) if first else first_tries[-1]
        cutoff = _WHOLE_UNITS if self.variant.cutoff == "none" else self.variant.cutoff
        return frugal_search(view, space, start, cutoff, self.variant.depletion)


class FastLlmPolicy(FastPolicy, LlmPolicy):
    """The model's bounds and rounds, around the frugal search."""
