"""The experiment's `tracking:`: servers in place of the embedded ones, and how much they get."""

from typing import Annotated, Literal
from urllib.parse import parse_qsl, urlsplit

from pydantic import AfterValidator

from agrischolar.config.base import Section

Detail = Literal["full", "compact"]
_POSTGRES_OPTIONS = {"host", "sslmode", "sslrootcert", "sslcert", "sslkey", "passfile", "service"}


def _checked(url: str, schemes: tuple[str, ...], example: str, secret_in: str) -> str:
    # The settings are copied to the manifest, and a message never repeats the address.
    try:
        parts = urlsplit(url)
        usable = parts.scheme in schemes and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not url.isprintable() or " " in url:
        raise ValueError(f"must look like {example}, with any password in {secret_in}")
    if parts.scheme.startswith("http"):
        secret = "@" in url or bool(parts.query)
        if not parts.hostname:
            raise ValueError(f"must look like {example}")
    else:
        options = {name for name, _ in parse_qsl(parts.query, keep_blank_values=True)}
        secret = parts.password is not None or "@" in parts.path or not options <= _POSTGRES_OPTIONS
    if secret or parts.fragment:
        raise ValueError(f"must hold no password or key; put that in {secret_in}")
    return url.rstrip("/")


def _prefect_url(url: str) -> str:
    secret_in = "PREFECT_API_AUTH_STRING or PREFECT_API_KEY"
    url = _checked(url, ("http", "https"), "http://host:4200/api", secret_in)
    return url if urlsplit(url).path else f"{url}/api"


def _mlflow_url(url: str) -> str:
    secret_in = "MLFLOW_TRACKING_PASSWORD or MLFLOW_TRACKING_TOKEN"
    return _checked(url, ("http", "https"), "http://host:5000", secret_in)


def _optuna_url(url: str) -> str:
    schemes = ("postgresql", "postgresql+psycopg2", "postgresql+psycopg")
    return _checked(url, schemes, "postgresql://user@host/database", "PGPASSWORD or ~/.pgpass")


class TrackingSettings(Section):
    prefect_url: Annotated[str, AfterValidator(_prefect_url)] | None = None
    mlflow_url: Annotated[str, AfterValidator(_mlflow_url)] | None = None
    optuna_url: Annotated[str, AfterValidator(_optuna_url)] | None = None
    detail: Detail = "full"
