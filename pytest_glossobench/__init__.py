"""Benchmarks for invented languages, run as pytest tests.

The names in `__all__` are the public API. They load on first use, because every pytest run
imports this package. The command line imports it before pytest starts: PYTEST_DONT_REWRITE.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pytest_glossobench.api import run
    from pytest_glossobench.errors import GlossobenchError
    from pytest_glossobench.games.veyru.world import Veyru
    from pytest_glossobench.language.language import Language
    from pytest_glossobench.language.load import load_language
    from pytest_glossobench.modes.decipher import decipher
    from pytest_glossobench.modes.measure import measure
    from pytest_glossobench.results.store.runs import load_run
    from pytest_glossobench.transcripts.api import drift

__version__ = "0.3.0"
__all__ = [
    "GlossobenchError",
    "Language",
    "Veyru",
    "decipher",
    "drift",
    "load_language",
    "load_run",
    "measure",
    "run",
]

_HOMES = {
    "GlossobenchError": "errors",
    "Language": "language.language",
    "Veyru": "games.veyru.world",
    "decipher": "modes.decipher",
    "drift": "transcripts.api",
    "load_language": "language.load",
    "load_run": "results.store.runs",
    "measure": "modes.measure",
    "run": "api",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
