"""Sentences from gettext catalogues. A number is never translated, only formatted."""

import re
from dataclasses import dataclass
from datetime import date
from functools import cache
from pathlib import Path

LANGUAGES = ("en", "hi", "kn")
CATALOGUES = Path(__file__).parent / "locale"


@dataclass(frozen=True)
class Message:
    """An English template with its values: an int is shown whole, a float to one decimal."""

    template: str
    values: tuple[tuple[str, "Message | str | float | date"], ...] = ()


def say(template: str, **values: Message | str | float | date) -> Message:
    """The mark by which `pybabel extract -k say` finds a sentence."""
    return Message(template, tuple(values.items()))


def verbatim(text: str) -> Message:
    return Message("{text}", (("text", text),))


@dataclass(frozen=True)
class Voice:
    language: str
    lakhs: bool
    """Whether English groups digits as India does."""
    years: bool = True

    def __call__(self, message: Message) -> str:
        template = catalogue(self.language).get(message.template, message.template)
        return template.format_map({name: self._show(value) for name, value in message.values})

    def _show(self, value: Message | str | float | date) -> str:
        from babel.dates import format_date
        from babel.numbers import format_decimal

        if isinstance(value, Message | str):
            return value if isinstance(value, str) else self(value)
        if isinstance(value, date):
            # Some short months are everyday words in Hindi and Kannada.
            month = "MMM" if self.language == "en" else "MMMM"
            return format_date(value, f"d {month}" + " y" * self.years, self.language)
        pattern = ("#,##,##0" if self.lakhs else "#,##0") + ".0" * isinstance(value, float)
        return format_decimal(round(value, 1) + 0, pattern, "en")


@cache
def catalogue(language: str) -> dict[str, str]:
    """Without entries that are fuzzy, or that would add, drop or change a number."""
    from babel.messages.pofile import read_po

    if language == "en":
        return {}
    with (CATALOGUES / f"{language}.po").open("rb") as file:
        pairs = [(str(one.id), str(one.string)) for one in read_po(file) if not one.fuzzy]
    return {source: own for source, own in pairs if own and _figures(own) == _figures(source)}


def _figures(template: str) -> list[str]:
    return sorted(re.findall(r"\{\w+\}|[{}]|\d+", template))
