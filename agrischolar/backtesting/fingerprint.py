"""A hash of all that decides a season's result, so that a rerun never mixes old with new."""

import dataclasses
import hashlib
import json
from datetime import date
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from agrischolar.config.base import Section
from agrischolar.weather.record import Weather
from agrischolar.weather.solar import ClearSky

METHOD_VERSION = 1
"""Raise this with any change of code or default that changes a result."""


def fingerprint(*values: Any) -> str:
    text = json.dumps([METHOD_VERSION, *values], default=_plain, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()


def _plain(value: Any) -> Any:
    # Values at their default are left out, so a release that adds a setting redoes nothing.
    if isinstance(value, Weather):
        return value.digest
    if isinstance(value, ClearSky):
        return list(value)
    if isinstance(value, Section):
        return value.fingerprinted()
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json", exclude_defaults=True)
    if dataclasses.is_dataclass(value):
        return {
            field.name: getattr(value, field.name)
            for field in dataclasses.fields(value)
            if getattr(value, field.name) != field.default
        }
    if isinstance(value, date | Path):
        return str(value)
    raise TypeError(f"{type(value).__name__} has no fingerprint")
