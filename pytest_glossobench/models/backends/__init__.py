"""The back ends, one file each. Packages add theirs as `glossobench.backends` entry points."""

import pkgutil
from importlib import metadata

from pytest_glossobench.errors import InputError, Problem
from pytest_glossobench.models.backend import Backend

_BUILT_IN = {
    "api": f"{__name__}.server:ServerBackend",
    "builtin": f"{__name__}.builtin:BuiltinBackend",
    "classifier": f"{__name__}.classifier:ClassifierBackend",
    "gguf": f"{__name__}.gguf:GgufBackend",
    "hf": f"{__name__}.hf:TransformersBackend",
    "python": f"{__name__}.python:PythonBackend",
}


def find_backend(kind: str) -> type[Backend]:
    found: type[Backend] = pkgutil.resolve_name(_BUILT_IN.get(kind) or _added(kind))
    return found


def _added(kind: str) -> str:
    added = metadata.entry_points(group="glossobench.backends")
    if kind not in added.names:
        kinds = ", ".join(sorted({*_BUILT_IN, *added.names}))
        raise InputError(Problem(f"There is no back end {kind!r}", f"Use one of {kinds}"))
    return f"{added[kind].module}:{added[kind].attr}"
