"""What a map of many fields says of one."""

from dataclasses import dataclass
from pathlib import Path

from agrischolar.advisory.wording.document import Advisory
from agrischolar.live.field_list import Listed


@dataclass(frozen=True)
class FieldBrief:
    name: str
    location: tuple[float, float] | None
    text: str
    """The action in English, or why there is no advisory. A failed field has none of the rest."""
    page: Path | None = None
    crop: str = ""
    stage: str = ""
    warnings: str = ""
    n_kg_ha: float | None = None
    irrigation_mm: float | None = None
    irrigation_if_dry_mm: float | None = None
    yield_kg_ha: float | None = None
    has_other_work: bool = False

    @property
    def failed(self) -> bool:
        return self.page is None

    @classmethod
    def of(cls, field: Listed, advisory: Advisory, page: Path) -> "FieldBrief":
        facts = advisory.data
        operations = facts["other_operations"] or facts["due_operations"]
        return cls(
            field.name,
            field.location,
            advisory.in_english("action") or "The season is over.",
            page,
            facts["crop"],
            facts["stage"],
            " ".join([advisory.in_english("warning"), *advisory.warnings]).strip(),
            facts["urea_n_kg_ha"],
            facts["irrigation_mm"],
            (facts["conditional_irrigation"] or {}).get("irrigation_mm", 0.0),
            facts["projected_yield_kg_ha"],
            bool(operations) or facts["kind"] == "pre-sowing",
        )
