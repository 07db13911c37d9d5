"""NOAA's Oceanic Niño Index, and which of its values were published by a date."""

import re
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from agrischolar.errors import InputError
from agrischolar.reading import limits
from agrischolar.reading.numbers import parse_number
from agrischolar.reading.text import quoted, read_text

_SEASONS = ("DJF", "JFM", "FMA", "MAM", "AMJ", "MJJ", "JJA", "JAS", "ASO", "SON", "OND", "NDJ")
_PUBLISHED_BY_DAY = 10
_FILL_CODES = (-9.9, -9.99, -99.0, -99.9, -99.99, -999.0, -9999.0, 99.9, 99.99)
_LARGEST_C = 5


@dataclass(frozen=True)
class Oni:
    anomaly_c: dict[int, float]
    """By each season's middle month, counted as 12 × year + month − 1."""

    def known_on(self, day: date) -> float | None:
        """The newest value out by `day`, or None if the table lacks it."""
        return self.anomaly_c.get(_newest_month(day))

    def known_throughout(self, first: date, last: date) -> bool:
        months = range(_newest_month(first), _newest_month(last) + 1)
        return all(month in self.anomaly_c for month in months)

    def published_by(self, day: date) -> "Oni":
        newest = _newest_month(day)
        return Oni({month: value for month, value in self.anomaly_c.items() if month <= newest})


def _newest_month(day: date) -> int:
    # March-May, centred on April, comes out in the first days of June.
    return 12 * day.year + day.month - 1 - (2 if day.day >= _PUBLISHED_BY_DAY else 3)


def parse_oni(text: str, source: str) -> Oni:
    """CPC's table (ONI or RONI, a season a line) or PSL's (a year a line)."""
    anomaly_c: dict[int, float] = {}
    width = 0
    ended: tuple[int, str] | None = None
    for number, line in enumerate(text.split("\n"), 1):
        words = _words(line)
        if not words or not (words[0] in _SEASONS or _is_psl_row(words)):
            continue
        values, seasonal = _row(words), words[0] in _SEASONS
        width = width or len(words)
        # Only the year in progress may be short; elsewhere a lost value would shift the months.
        if values is None or len(words) > width or ended or (len(words) < width and seasonal):
            number, line = ended or (number, line)
            raise InputError(
                f"{source}, line {number}: {quoted(line.strip())} is no ONI row. Expected one "
                "such as 'DJF 1950 24.72 -1.53', or a year and its twelve values."
            )
        if any(anomaly_c.get(month, value) != value for month, value in values.items()):
            raise InputError(
                f"{source}, line {number} gives a season again, with another value. Keep one."
            )
        anomaly_c |= values
        ended = (number, line) if len(words) < width else None
    known = {month: value for month, value in anomaly_c.items() if value not in _FILL_CODES}
    if not known:
        raise InputError(
            f"{source} holds no ONI values. Use NOAA's oni.ascii.txt, or set `oni: none`."
        )
    return Oni(known)


def _words(line: str) -> list[str]:
    """Split on spaces or a spreadsheet's separator, which a comma is only if nothing else is."""
    line = line.upper().replace('"', " ")
    if len(words := re.findall(r"[^\s;]+", line)) < 3 or words[0].endswith(","):
        words = re.findall(r"[^\s,]+", line)
    return words


def _is_psl_row(words: list[str]) -> bool:
    """Not the first line, which holds two years, nor the notes at the end."""
    starts_with_year = re.fullmatch(r"[12][0-9]{3}", words[0])
    return bool(starts_with_year) and len(words) > 2 and _number(words[1]) is not None


def _number(word: str) -> float | None:
    return parse_number(word.replace(",", "."))


def _row(words: list[str]) -> dict[int, float] | None:
    if words[0] in _SEASONS:
        if len(words) not in (3, 4):
            return None
        year, first, cells = words[1], _SEASONS.index(words[0]), words[-1:]
    else:
        year, first, cells = words[0], 0, words[1:]
    if not re.fullmatch(r"[12][0-9]{3}", year) or len(cells) > 12:
        return None
    values = {}
    for month, cell in enumerate(cells, 12 * int(year) + first):
        value = _number(cell)
        if value is None or (abs(value) > _LARGEST_C and value not in _FILL_CODES):
            return None
        values[month] = value
    return values


def read_oni(path: Path) -> Oni:
    try:
        text = read_text(path, limits.SETTINGS_BYTES)
    except InputError as error:
        raise InputError(f"{error} `oni:` takes a file, noaa or none.") from None
    return parse_oni(text, str(path))
