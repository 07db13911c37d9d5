"""`regions:` as a table with a row for each, over shared defaults."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import ValidationError, ValidationInfo

from agrischolar.config.base import ConfigPath, Section, suggest
from agrischolar.config.files import refusal
from agrischolar.config.problems import describe
from agrischolar.config.region import Region
from agrischolar.errors import InputError
from agrischolar.reading import limits
from agrischolar.reading.numbers import AmbiguousNumberError, Mark, decimal_mark, parse_number
from agrischolar.reading.table import Sheet, read_records
from agrischolar.reading.text import quoted
from agrischolar.reading.yaml import TEXT_KEYS, parse_yaml, plain_value

Keys = tuple[str, ...]

_ALIASES = {
    "region": "name",
    "lat": "latitude",
    "lon": "longitude",
    "long": "longitude",
    "elevation": "elevation_m",
}
_SHORT_FORMS = {"weather": "file", "soil": "preset"}
# A row that uses one of a section's forms replaces a default that uses another.
_FORMS = {
    "weather": ({"file"}, {"source"}),
    "soil": ({"preset"}, {"file", "id"}, {"sand_pct", "clay_pct"}),
    "sowing": ({"date"}, {"start", "end"}),
}
_PATHS = ("file", "guidance", "log", "rain_gauge")
_SUFFIXES: dict[Keys, tuple[str, ...]] = {
    ("cultivar",): (".yaml", ".yml"),
    ("forecast",): (".csv", ".json", ".txt", ".xlsx"),
}
_KEYWORDS = (("water",), ("crop",), ("soil", "preset"), ("weather", "source"))


class RegionTable(Section):
    file: ConfigPath
    defaults: dict[str, Any] = {}  # noqa: RUF012 (pydantic copies defaults)


def expand_regions(given: Any, info: ValidationInfo) -> Any:
    """The table's regions, or `given` as it is if it names no table."""
    if isinstance(given, str | Path):
        given = {"file": given}
    if not isinstance(given, dict):
        return given
    if "file" not in given:
        raise ValueError("give a list, with '- ' before each region, or {file: regions.csv}")
    table = RegionTable.model_validate(given, context=info.context)
    regions, problems = [], []
    for place, own in read_rows(table.file, Region.model_fields, "regions"):
        if isinstance(own, InputError):
            raise own
        try:
            regions.append(Region.model_validate(over(table.defaults, own), context=info.context))
        except ValidationError as error:
            problems += [f"{place}, {each.text}" for each in describe(error.errors())]
    if problems:
        raise refusal(["A region is its row's cells over `regions.defaults`:", *problems])
    return regions


def read_rows(
    path: Path, known: Collection[str], noun: str, example: str = "name,latitude,longitude"
) -> Iterator[tuple[str, dict[str, Any] | InputError]]:
    """Each row's place, and its settings under the `known` keys or why they can't be read."""
    sheet = read_records(path, partial(_score, known), limits.DATA_BYTES, example)
    if not 1 < len(sheet.rows) <= limits.REGIONS + 1:
        raise InputError(
            f"{path} lists {len(sheet.rows) - 1:,} {noun}. Give 1 to {limits.REGIONS:,}."
        )
    columns = _columns(sheet, known)
    mark = decimal_mark(
        cell
        for _, cells in sheet.rows[1:]
        for keys, cell in zip(columns, cells, strict=True)
        if keys and keys[-1] not in TEXT_KEYS
    )
    for line, cells in sheet.rows[1:]:
        place = sheet.place(line)
        try:
            yield place, _settings(columns, cells, mark, path.resolve().parent, place)
        except InputError as error:
            yield place, error


def _keys(label: str) -> Keys:
    first, *rest = (re.sub(r"[\W_]+", "_", key).strip("_") for key in label.lower().split("."))
    keys = (_ALIASES.get(first, first), *rest)
    return (*keys, _SHORT_FORMS[first]) if not rest and first in _SHORT_FORMS else keys


def _score(known: Collection[str], cells: Sequence[str]) -> int:
    return sum(_keys(cell)[0] in known for cell in cells)


def _columns(sheet: Sheet, known: Collection[str]) -> list[Keys]:
    """Each column's keys; none for one that is the user's own."""
    line, labels = sheet.rows[0]
    columns: list[Keys] = []
    for label in labels:
        keys = () if re.match(r"#|(note|comment|remark)s?$", label.lower()) else _keys(label)
        if keys and keys[0] not in known:
            raise InputError(
                f"{sheet.place(line)}: unknown column {quoted(label)}. "
                f"{suggest(keys[0], list(known))} Start a heading with # to have its "
                "column ignored."
            )
        if keys and keys in columns:
            raise InputError(f"{sheet.place(line)}: two columns give {label}. Remove one.")
        columns.append(keys)
    return columns


def _settings(
    columns: list[Keys], cells: list[str], mark: Mark, folder: Path, place: str
) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for keys, cell in zip(columns, cells, strict=True):
        if not keys or not cell:
            continue
        value: Any
        if cell[0] in "[{" and keys != ("name",):
            value = parse_yaml(cell, f"{place}, {keys[0]}").value
        elif keys[-1] in _PATHS or cell.lower().endswith(_SUFFIXES.get(keys, ())):
            value = str(folder.joinpath(Path(cell).expanduser()))
        else:
            value = _scalar(cell.lower() if keys in _KEYWORDS else cell, keys[-1], mark, place)
        if isinstance(value, dict) and keys[1:] == (_SHORT_FORMS.get(keys[0]),):
            keys = keys[:1]
        for key in reversed(keys[1:]):
            value = {int(key) if re.fullmatch("[0-9]{1,9}", key) else key: value}
        settings[keys[0]] = _merged(settings.get(keys[0]), value)
    return settings


def _scalar(cell: str, key: str, mark: Mark, place: str) -> Any:
    value = plain_value(cell, key)
    if key in TEXT_KEYS or isinstance(value, int):
        return value
    try:
        number = parse_number(cell, mark)
    except AmbiguousNumberError as error:
        raise InputError(f"{place}, {key}: {error}.") from None
    return value if number is None else number


def over(defaults: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    merged = dict(defaults)
    for key, value in own.items():
        default = defaults.get(key)
        if isinstance(default, str) and key in _SHORT_FORMS:
            default = {_SHORT_FORMS[key]: default}
        if isinstance(default, dict) and isinstance(value, dict):
            forms = _FORMS.get(key, ())
            used = [[bool(form & side.keys()) for form in forms] for side in (default, value)]
            replaces_layers = "layers" in default and any(used[1])
            if replaces_layers or (any(used[0]) and any(used[1]) and used[0] != used[1]):
                default = None
        merged[key] = _merged(default, value)
    return merged


def _merged(under: Any, over: Any) -> Any:
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    return under | {key: _merged(under.get(key), value) for key, value in over.items()}
