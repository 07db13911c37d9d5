"""What is known of an experiment's regions beyond their settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from agrischolar.errors import InputError
from agrischolar.reading.names import listed


@dataclass(frozen=True)
class RegionOrigin:
    """It stays in the driver, and is no part of a fingerprint, the manifest or a tracker."""

    boundaries: Mapping[str, str] = field(default_factory=dict)
    """The simplified GeoJSON geometry of each region that has one, by its name."""
    unusable: Mapping[str, str] = field(default_factory=dict)
    """Those that aren't among the experiment's regions, each with the reason."""
    leaves_out: bool | None = None
    """Whether the user has said to go on without such regions; None for a list of regions."""
    warnings: tuple[str, ...] = ()


def by_reason(unusable: Mapping[str, str]) -> list[str]:
    """A sentence for each reason, which names every region."""
    names: dict[str, list[str]] = {}
    for name, reason in unusable.items():
        names.setdefault(reason, []).append(name)
    return [
        f"{own[0]} {reason}." if len(own) == 1 else f"Each of these {reason}: {listed(own, None)}."
        for reason, own in names.items()
    ]


def refusal_of(unusable: Mapping[str, str], usable: int, leaves_out: bool | None) -> InputError:
    remedy = "Correct the coordinates or the data"
    if usable and leaves_out is None:
        remedy += ", or remove those regions"
    elif usable:
        remedy += (
            ", or add `leave_out: unusable` under `regions` to run the others. `leave_out` also "
            "takes a list of names"
        )
    count = f"{len(unusable):,} of {len(unusable) + usable:,} regions can't be run."
    return InputError("\n".join([count, *by_reason(unusable), f"{remedy}."]))
