"""An advisory, and its forms: text, a printable page, an SMS and JSON."""

import textwrap
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from agrischolar.config.money import DEFAULT_CURRENCY
from agrischolar.live.language import Message, Voice, say

Section = tuple[Message, list[Message]]

SMS_CHARACTERS = {"en": 160, "hi": 201, "kn": 201}
"""One GSM message, or three parts of a Unicode one."""
ACTION, WARNING, BASIS = say("Action"), say("Warning"), say("Basis")
_UNREVIEWED = say("Machine-translated from English, and not reviewed by a person.")
_UNREVIEWED_BRIEFLY = say("Unreviewed machine translation.")


@dataclass(frozen=True)
class Advisory:
    title: Message
    sections: list[Section]
    brief: list[Message]
    """The SMS."""
    facts: dict[str, Any]
    warnings: tuple[str, ...]
    """For whoever keeps the files, in English."""
    language: str
    state: dict[str, Any] | None = None
    """The policy's, for the history."""

    def text(self, width: int | None = None) -> str:
        lines = [self._voice(self.title)]
        for label, sentences in self._sections():
            line = f"{self._voice(label)}: {' '.join(map(self._voice, sentences))}"
            lines.append(textwrap.fill(line, width, subsequent_indent="  ") if width else line)
        return "\n".join(lines)

    def sms(self) -> str:
        voice, name = replace(self._voice, years=False), self.facts["name"]
        body = " ".join(map(voice, self.brief + [_UNREVIEWED_BRIEFLY] * (self.language != "en")))
        room = SMS_CHARACTERS[self.language] - len(body) - 2
        if len(name) > room > 7:
            # Cut at its end, "survey 112" would pass for another field, "survey 11".
            half = (room - 2) // 2
            name = f"{name[:half]}..{name[-half:]}"
        # One letter outside GSM's alphabet would split an English message in three.
        plain = name.isascii() and not set(name) & set("^{}\\[]~|`")
        named = len(name) <= room and (plain or self.language != "en")
        return f"{name}, {body}" if named else body

    def page(self) -> str:
        from jinja2 import Environment

        template = (Path(__file__).parent / "page.html").read_text("utf-8")
        kinds = {ACTION: "action", WARNING: "warning", BASIS: "basis"}
        sections = [
            (kinds.get(label, ""), self._voice(label), list(map(self._voice, sentences)))
            for label, sentences in self._sections()
        ]
        return (
            Environment(autoescape=True)
            .from_string(template)
            .render(language=self.language, title=self._voice(self.title), sections=sections)
        )

    def to_json(self) -> dict[str, Any]:
        cautions = dict(self.sections).get(WARNING, [])
        return self.facts | {
            "language": self.language,
            "machine_translated": self.language != "en",
            "text": self.text(),
            "sms": self.sms(),
            "warnings": [*map(replace(self._voice, language="en"), cautions), *self.warnings],
        }

    @property
    def _voice(self) -> Voice:
        return Voice(self.language, self.facts["currency"] == DEFAULT_CURRENCY)

    def _sections(self) -> list[Section]:
        notice = [(say("Translation"), [_UNREVIEWED])] * (self.language != "en")
        return [section for section in notice + self.sections if section[1]]
