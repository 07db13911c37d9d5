"""Users' own engines and policies, named as `module:Class`."""

import hashlib
import importlib
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from agrischolar.errors import InputError


def instantiate(reference: str, options: Mapping[str, Any], methods: tuple[str, ...]) -> Any:
    module_name, _, class_name = reference.partition(":")
    try:
        made = getattr(importlib.import_module(module_name), class_name)(**options)
    except Exception as error:  # anything can go wrong in a user's module
        raise InputError(
            f"'{reference}' can't be loaded: {error!r}. Check its name and options, and that its "
            "module is installed or on PYTHONPATH."
        ) from error
    if missing := [name for name in methods if not callable(getattr(made, name, None))]:
        raise InputError(f"'{reference}' needs the methods {', '.join(missing)}.")
    return made


def source_hashes(reference: str) -> list[str]:
    """Of the module named, and of those that define the class and its bases; not of ours."""
    module_name, _, class_name = reference.partition(":")
    maker = getattr(importlib.import_module(module_name), class_name)
    names = [module_name, *(each.__module__ for each in getattr(maker, "__mro__", [maker]))]
    files = [
        getattr(sys.modules.get(name), "__file__", None)
        for name in dict.fromkeys(names)
        if name.partition(".")[0] not in ("agrischolar", *sys.stdlib_module_names)
    ]
    return [
        hashlib.sha256(Path(file).read_bytes()).hexdigest()
        for file in files
        if file and Path(file).is_file()
    ]
