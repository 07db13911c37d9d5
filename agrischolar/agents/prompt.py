"""The prompt templates in prompts/."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from string import Template

from agrischolar.config.base import Section
from agrischolar.config.files import read_settings
from agrischolar.knowledge import Passage
from agrischolar.llm import Message

_FOLDER = Path(__file__).parent / "prompts"


class Example(Section):
    ask: str
    reply: str


class Prompt(Section):
    system: str
    examples: tuple[Example, ...]
    ask: str
    retry: str
    revise: str = ""

    def opening(self, passages: Sequence[Passage], situation: str) -> list[Message]:
        """The fixed part first, so that a model can reuse it."""
        week = fill(self.ask, passages=listing(passages), situation=situation)
        return [*fixed_part(self.system, self.examples), week]


def fixed_part(system: str, examples: Sequence[Example]) -> list[Message]:
    messages = [Message("system", system)]
    for example in examples:
        messages += [Message("user", example.ask), Message("assistant", example.reply)]
    return messages


def listing(passages: Sequence[Passage]) -> str:
    """Numbered rather than named, since an id or a source may hold a year."""
    lines = (f"[{number}] {one_line(passage.text)}" for number, passage in enumerate(passages, 1))
    return "\n".join(lines) or "None."


def fill(template: str, **values: str) -> Message:
    return Message("user", Template(template).substitute(values))


def one_line(text: str) -> str:
    """One line with no angle brackets, so that a document can't forge a turn or a passage."""
    return " ".join(text.split()).replace("<", "\u2039").replace(">", "\u203a")


@cache
def prompts() -> dict[str, Prompt]:
    return {path.stem: read_settings(path, Prompt) for path in sorted(_FOLDER.glob("*.yaml"))}
