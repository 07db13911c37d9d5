"""The refusal for a library of the extra `geo` that isn't installed."""

from importlib.util import find_spec

from agrischolar.errors import InputError


def require(module: str, purpose: str) -> None:
    if find_spec(module) is None:
        raise InputError(f"{purpose} needs {module}. Install it: pip install '.[geo]'")
