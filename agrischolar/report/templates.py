"""Pages that hold their own style and script, and fetch nothing from the network."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup


def render(template: str, styles: Sequence[str], scripts: Sequence[str], **values: object) -> bytes:
    """All three name files of this folder. The template includes head.html, and has `script`."""
    script = "\n".join(map(_text, scripts))
    page = fragment(
        template,
        style=Markup("\n".join(map(_text, styles))),
        script=Markup(script),
        script_sha256=hashlib.sha256(script.encode()).digest(),
        **values,
    )
    return page.encode()


def fragment(template: str, **values: object) -> Markup:
    """Every value that isn't `Markup` is escaped."""
    return Markup(_environment().get_template(template).render(values))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FunctionLoader(_text),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment


def _text(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")
