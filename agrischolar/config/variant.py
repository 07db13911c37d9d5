"""A variant: one way of making the weekly decisions."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, JsonValue, model_validator

from agrischolar.config.base import ConfigPath, Count, Number, Section, Whole, suggest
from agrischolar.config.guidance import BoundsSettings, Structure
from agrischolar.config.region import Name

BASELINE = "pop"
CONTROLLERS = ("direct", "react")


class Search(Section):
    """Week t of K has trials + trials_per_week_left × (K − t − 1) trials a round."""

    trials: Annotated[Whole, Field(ge=2)] = 25
    trials_per_week_left: Count = 4
    batch: Annotated[Whole, Field(ge=1)] = 8
    """Trials asked at once. It changes the results, so it never follows the cluster's size."""

    def budget(self, week: int, weeks: int) -> int:
        return self.trials + self.trials_per_week_left * (weeks - week - 1)


class Cutoff(Section):
    """Turns the search's best plan into one that a farmer can follow."""

    urea_n_step_kg_ha: Annotated[Number, Field(ge=1)] = 5.0
    irrigation_step_mm: Annotated[Number, Field(ge=1)] = 5.0
    drop_losing_doses: bool = True


class Risk(Section):
    """Choose by the mean profit of the worst analog years, not of all."""

    worst_share: Annotated[Number, Field(gt=0, le=1)]


_UNSTRUCTURED = {"structure": "none", "cutoff": "none"}
PRESETS: dict[str, dict[str, Any]] = {
    "pop": {},
    "zero": {},
    "aba": {"bounds": "llm", "structure": "llm"},
    "guideline": {"bounds": "guideline"},
    "loose": {"bounds": {"urea_n_kg_ha": [0, 200], "irrigation_mm": [0, 150]}, **_UNSTRUCTURED},
    # DSSAT stops at 1,000 mm in a day.
    "unbounded": {"bounds": {"urea_n_kg_ha": [0, 999], "irrigation_mm": [0, 999]}, **_UNSTRUCTURED},
    "fast": {"bounds": "guideline"},
    "tuned": {},
    "threshold": {},
    "foresight": {},
    "direct": {},
    "react": {},
}
# Files written before the other presets existed may use their names freely.
_RESERVED_NAMES = ("pop", "zero", "aba", "guideline", "loose", "unbounded")
_SEARCH_KEYS = ("bounds", "structure", "cutoff", "search", "analogs", "risk")
_CONTROLLER_KEYS = {
    **dict.fromkeys(
        ("context", "instructions", "skills", "retrieval", "memory_weeks"), CONTROLLERS
    ),
    **dict.fromkeys(("tool_calls", "what_ifs"), ("react",)),
}
_OWN_KEYS: dict[str, tuple[str, ...]] = {
    "budget": ("tuned", "foresight"),
    "earlier_years": ("tuned",),
    "depletion": ("threshold", "fast"),
    **_CONTROLLER_KEYS,
}


class Variant(Section):
    name: Name
    preset: str
    """One of PRESETS, or a Policy as `module:Class`."""
    bounds: Literal["guideline", "llm"] | BoundsSettings | None = None
    structure: Literal["guideline", "llm", "none"] | Structure = "guideline"
    cutoff: Literal["none"] | Cutoff = Cutoff()
    search: Search = Search()
    options: dict[str, JsonValue] = {}  # noqa: RUF012 (pydantic copies defaults)
    """Keyword arguments for a `module:Class` policy."""
    analogs: Annotated[Whole, Field(ge=1)] = 1
    """How many of the nearest analog years each candidate is simulated on."""
    risk: Literal["mean"] | Risk = "mean"
    budget: Annotated[Whole, Field(ge=20)] = 1000
    """Plans that a season of `foresight` or `tuned` may try."""
    earlier_years: Annotated[Whole, Field(ge=1)] = 30
    """The most that `tuned` looks back."""
    depletion: Annotated[Number, Field(gt=0, lt=1)] = 0.55
    """The share of the root zone's water that may go before irrigation (FAO-56, table 22)."""
    context: Literal["none", "expert-prompt", "skills", "instructions"] = "none"
    """What a controller is told beside its sensors, memory and guidance."""
    instructions: Annotated[str, Field(max_length=20_000)] = ""
    skills: ConfigPath | None = None
    """A library in place of the shipped one."""
    retrieval: bool = True
    """Whether a controller gets guidance."""
    memory_weeks: Annotated[Count, Field(le=45)] = 3
    tool_calls: Annotated[Count, Field(le=20)] = 3
    """In a week, before it must act."""
    what_ifs: Annotated[Count, Field(le=20)] = 2
    """How many of those may be simulations."""

    @property
    def own_keys(self) -> list[str]:
        return [key for key, owners in _OWN_KEYS.items() if self.preset in owners]

    @property
    def others_keys(self) -> list[str]:
        """The controllers' keys that mean nothing for it."""
        return [key for key in _CONTROLLER_KEYS if key not in self.own_keys]

    @property
    def searches(self) -> bool:
        return self.bounds is not None

    @property
    def asks_llm(self) -> bool:
        return self.bounds == "llm" or self.preset in CONTROLLERS

    @property
    def worst_share(self) -> float:
        return 1.0 if self.risk == "mean" else self.risk.worst_share

    @property
    def within_guideline(self) -> bool:
        """Whether it is held to the limits that `foresight` has."""
        if self.searches:
            return self.bounds == self.structure == "guideline"
        return self.preset in ("zero", "tuned", "foresight")

    @property
    def effort(self) -> str:
        """How hard it searches, in words; empty if it doesn't."""
        if self.preset == "foresight":
            return f"up to {self.budget:,} plans on the true weather; a ceiling, not advice"
        if self.preset == "tuned":
            return f"up to {self.budget:,} calendars on up to {self.earlier_years} earlier years"
        if self.preset in CONTROLLERS:
            tools = f", with up to {self.tool_calls} tool calls a week" * (self.preset == "react")
            return f"the model chooses the doses{tools}; context {self.context}"
        if not self.searches:
            return ""
        search = self.search
        trials = (
            "a few trials a week"
            if self.preset == "fast"
            else f"{search.trials} trials a week, plus {search.trials_per_week_left} for each "
            "week left"
        )
        return trials + (f", each on {self.analogs} analog years" if self.analogs > 1 else "")

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, given: Any) -> Any:
        if isinstance(given, str):
            given = {"name": given}
        if not isinstance(given, dict) or not given.keys() & {"name", "preset"}:
            return given
        preset = str(given.get("preset", given.get("name")))
        if preset not in PRESETS and ":" not in preset:
            raise ValueError(f"unknown preset '{preset}'. {suggest(preset, list(PRESETS))}")
        defaults = PRESETS.get(preset, {})
        if not defaults and (keys := [key for key in _SEARCH_KEYS if key in given]):
            raise ValueError(f"'{preset}' doesn't search, so remove {keys[0]}")
        if preset == "fast" and "search" in given:
            raise ValueError("'fast' chooses its own trials, so remove search")
        for key, owners in _OWN_KEYS.items():
            if key in given and preset not in owners:
                raise ValueError(f"{key} is only for {' and '.join(owners)}, so remove it")
        if defaults.get("structure") == "llm" and given.get("bounds", "llm") != "llm":
            raise ValueError("aba's bounds are the model's; start from another preset")
        if "context" not in given and (
            texts := [k for k in ("instructions", "skills") if k in given]
        ):
            raise ValueError(f"to use its {texts[0]}, add `context: {texts[0]}`")
        merged = {"name": preset, "preset": preset} | defaults | given
        if isinstance(defaults.get("bounds"), dict) and isinstance(given.get("bounds"), dict):
            merged["bounds"] = defaults["bounds"] | given["bounds"]
        # A key left out would silently close an input, or lift a limit.
        for key, model in (("bounds", BoundsSettings), ("structure", Structure)):
            own = merged.get(key)
            if isinstance(own, dict) and own.keys() < model.model_fields.keys():
                missing = ", ".join(name for name in model.model_fields if name not in own)
                raise ValueError(f"{key} must also give {missing}")
        if "name" not in given and given.keys() & {"bounds", "structure", "cutoff"}:
            raise ValueError(f"this is no longer '{preset}', so give it a name")
        return merged

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.name in _RESERVED_NAMES and self.name != self.preset:
            raise ValueError(f"'{self.name}' is a preset's name; call this variant something else")
        if self.structure == "llm" and not self.asks_llm:
            raise ValueError("`structure: llm` goes only with `bounds: llm`")
        if self.risk != "mean" and self.analogs == 1:
            raise ValueError("risk needs several outcomes to weigh; set `analogs` to 2 or more")
        if self.context == "instructions" and not self.instructions.strip():
            raise ValueError("`context: instructions` needs your text under `instructions`")
        if self.options and self.preset in PRESETS:
            raise ValueError("options are for a module:Class policy")
        if self.bounds is None and PRESETS.get(self.preset):
            raise ValueError(f"'{self.preset}' needs bounds; remove the empty key")
        return self
