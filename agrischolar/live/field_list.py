"""Many fields: a folder of field files, or a table with a row for each."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from agrischolar.config.base import Section
from agrischolar.config.rows import read_rows
from agrischolar.errors import InputError
from agrischolar.live.history import history_path
from agrischolar.live.settings import FieldSettings
from agrischolar.live.source import Source, read_source
from agrischolar.reading.layout import Layout

# They mark an experiment, a stage table or crop, a cultivar and a profile, which often lie beside
# field files.
_OTHER_FILES = {"regions", "stages", "coefficients", "commands", "crops", "place"}


@dataclass(frozen=True)
class Listed:
    name: str
    source: Source | InputError
    history: Path
    own: dict[str, str] = field(default_factory=dict)
    """The text of the user's own columns in a table, such as a phone number."""

    @property
    def stem(self) -> str:
        return file_stem(self.name)

    @property
    def location(self) -> tuple[float, float] | None:
        """Its latitude and longitude, if those can be read, whatever else is wrong with it."""
        given = {} if isinstance(self.source, InputError) else self.source.values
        try:
            latitude, longitude = (float(str(given[key])) for key in ("latitude", "longitude"))
        except (KeyError, ValueError):
            return None
        return (latitude, longitude) if abs(latitude) <= 90 and abs(longitude) <= 180 else None


def file_stem(name: str) -> str:
    """Safe in a path, and different for different names even where case is ignored."""
    kept = "".join(c if unicodedata.category(c)[0] in "LMN" else "-" for c in name[:40])
    digest = hashlib.sha256(name.encode()).hexdigest()[:8]
    return f"{re.sub('-+', '-', kept).strip('-') or 'field'}_{digest}"


def list_fields(path: Path, defaults: Path | None, layout: Layout | None = None) -> list[Listed]:
    """A field that can't be read is listed with its error, so that it stops no other."""
    layout = layout or Layout()
    if path.is_dir() and (defaults or layout.model_dump(exclude_defaults=True)):
        flag = "--defaults" if defaults else "--layout"
        raise InputError(f"{flag} goes with a table of fields, not a folder.")
    fields = list(_in_folder(path) if path.is_dir() else _in_table(path, defaults, layout))
    if not fields:
        raise InputError(f"{path} holds no field files. `agrischolar init` writes an example.")
    # Either might be the stale copy, so neither is advised.
    counts = Counter(one.name for one in fields)
    repeated = InputError("Another field has the same name. Rename one.")
    return [replace(one, source=repeated) if counts[one.name] > 1 else one for one in fields]


def _in_folder(folder: Path) -> Iterator[Listed]:
    for path in sorted(folder.iterdir()):
        if path.suffix.lower() not in (".yaml", ".yml") or path.name.startswith("."):
            continue
        try:
            source = read_source(path)
        except InputError as error:
            yield Listed(path.name, error, history_path(path))
            continue
        if "sowing_date" in source.values or not source.values.keys() & _OTHER_FILES:
            yield Listed(str(source.values.get("name", path.name)), source, history_path(path))


def _in_table(table: Path, defaults: Path | None, layout: Layout) -> Iterator[Listed]:
    if table.suffix.lower() in (".yaml", ".yml"):
        raise InputError(f"{table} is one field, for `agrischolar advise`. Name a folder or table.")
    base = read_source(defaults) if defaults else Source({}, table.resolve().parent, str)
    # One farm's doses or samples must never pass for another's.
    if own := sorted(base.values.keys() & {"log", "observations", "name"}):
        raise InputError(f"{base.locate(own[:1])}: {own[0]} is each field's own. Make it a column.")
    folder = table.with_suffix(".history")
    known = FieldSettings.model_fields
    for row in read_rows(table, layout, known, "fields", "name,sowing_date", _inner_keys()):
        name = str(row.settings.get("name", row.place))
        source = row.fault or base.under(row.place, row.settings)
        yield Listed(name, source, folder / f"{file_stem(name)}.jsonl", row.own)


def _inner_keys() -> list[str]:
    """Such as limits.canal_days. A single word, such as `id`, may well head the user's own."""
    return [
        f"{name}.{key}"
        for name, setting in FieldSettings.model_fields.items()
        if isinstance(setting.annotation, type) and issubclass(setting.annotation, Section)
        for key in setting.annotation.model_fields
        if "_" in key
    ]
