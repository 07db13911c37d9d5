"""Arguments that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agrischolar.errors import InputError

if TYPE_CHECKING:
    from agrischolar.config.llm import LlmSettings

Config = Annotated[Path, typer.Argument(help="The experiment file.", show_default=False)]
Out = Annotated[Path, typer.Option(help="The folder for results. The same command resumes there.")]
Workers = Annotated[int | None, typer.Option(min=1, help="Local workers; by default, one a core.")]
Scheduler = Annotated[
    str | None, typer.Option(help="Run on this Dask cluster, as tcp://host:8786 or tls://…")
]
StateDir = Annotated[
    Path | None, typer.Option(help="A local disk for the live databases, if --out is on NFS.")
]
Folder = Annotated[Path, typer.Argument(help="A backtest's folder.", show_default=False)]
Variants = Annotated[str | None, typer.Option(help="These variants or presets, as pop,guideline.")]
Regions = Annotated[str | None, typer.Option(help="Only these regions, separated by commas.")]
Years = Annotated[str | None, typer.Option(help="These sowing years, as 2010-2012.")]
Model = Annotated[
    str | None,
    typer.Option(help="A .gguf file, a Hugging Face repository, or the server's name for a model."),
]
BaseUrl = Annotated[str | None, typer.Option(help="An OpenAI-compatible server, ending in /v1.")]


def llm_settings(settings: "LlmSettings", model: str | None, base_url: str | None) -> "LlmSettings":
    """`settings` with --model and --base-url laid over them."""
    from pydantic import ValidationError

    given = settings.model_dump(exclude_unset=True)
    if model:
        given |= {"model": model, "file": None}
    if base_url:
        given |= {"base_url": base_url, "file": None}
    try:
        return type(settings).model_validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        flag = "--base-url" if "base_url" in problem["loc"] else "--model"
        raise InputError(f"{flag} {problem['msg'].removeprefix('Value error, ')}.") from None
