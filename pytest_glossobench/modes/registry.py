"""Finds the modes: this package's, then those under the entry-point group `glossobench.modes`."""

import pkgutil
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from typing import Any

from pytest_glossobench import modes
from pytest_glossobench.errors import InputError, Problem
from pytest_glossobench.language.config import AXES
from pytest_glossobench.modes.base import Mode

_FIRST = (*AXES, "strict_decode", "natural_interpret", "roundtrip", "smatch", "coverage", "veyru")


@cache
def all_modes() -> dict[str, type[Mode[Any, Any]]]:
    """By name, in the order in which scorecards list them."""
    own = pkgutil.iter_modules(modes.__path__, f"{modes.__name__}.")
    modules = [import_module(module.name) for module in own]
    modules += [point.load() for point in entry_points(group="glossobench.modes")]
    found = {mode.name: mode for module in modules for mode in getattr(module, "MODES", ())}
    return {name: found[name] for name in (*_FIRST, *sorted(found)) if name in found}


def mode_named(given: str, also: Sequence[str] = ()) -> str:
    """A mode's name as a user typed it, or one of the other names allowed there."""
    name, known = given.strip().replace("-", "_"), [*all_modes(), *also]
    if name not in known:
        near = get_close_matches(name, known, n=1)
        remedy = f"The nearest is {near[0]!r}" if near else f"Use one of {', '.join(known)}"
        raise InputError(Problem(f"there is no mode {given!r}", remedy))
    return name
