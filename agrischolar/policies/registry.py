"""The policy behind a variant."""

from agrischolar.agents.consulting import Consultant
from agrischolar.config.variant import Variant
from agrischolar.controllers.briefing import Briefing
from agrischolar.plugins import instantiate
from agrischolar.policies.aba import LlmPolicy
from agrischolar.policies.advisory import AdvisoryPolicy
from agrischolar.policies.base import Policy
from agrischolar.policies.calendar import CalendarPolicy, ZeroPolicy
from agrischolar.policies.controller import Controller
from agrischolar.policies.fast import FastLlmPolicy, FastPolicy
from agrischolar.policies.threshold import ThresholdPolicy


def make_policy(
    variant: Variant, consultant: Consultant | None = None, briefing: Briefing | None = None
) -> Policy:
    fast = variant.preset == "fast"
    if variant.asks_llm:
        if consultant is None:
            raise ValueError(f"{variant.name} needs a language model")
        if briefing:
            return Controller(variant, consultant, briefing)
        return (FastLlmPolicy if fast else LlmPolicy)(variant, consultant)
    if variant.searches:
        return (FastPolicy if fast else AdvisoryPolicy)(variant)
    if variant.preset == "pop":
        return CalendarPolicy()
    if variant.preset == "threshold":
        return ThresholdPolicy(variant.depletion)
    if variant.preset == "zero":
        return ZeroPolicy()
    policy: Policy = instantiate(variant.preset, variant.options, ("start", "decide"))
    return policy
