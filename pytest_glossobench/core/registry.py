"""Finds the modes: this package's, then those under the entry-point group `glossobench.modes`."""

import math
import pkgutil
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from pydantic import ValidationInfo, field_validator, model_validator

from pytest_glossobench.core.mode import AnyMode
from pytest_glossobench.core.study import TRANSMISSION_ERROR
from pytest_glossobench.errors import InputError, Problem
from pytest_glossobench.files.tables import column_name
from pytest_glossobench.language.config import Config, Gates, StudyConfig
from pytest_glossobench.language.explain import suggestion
from pytest_glossobench.language.fields import as_keyword, as_list
from pytest_glossobench.language.language import PRIMER, STORED
from pytest_glossobench.metrics.structure import MEASURES, Measure
from pytest_glossobench.models.dialogue import BUILTIN

_PACKAGE = "pytest_glossobench"


@cache
def built_in_modes() -> dict[str, type[AnyMode]]:
    """From `MODES` in each module under `modes`, and in each game's own `modes`."""
    modules = [it.name for it in pkgutil.walk_packages(*_place("modes"))]
    modules += [f"{game.name}.modes" for game in pkgutil.iter_modules(*_place("games"))]
    found = (mode for name in modules for mode in getattr(import_module(name), "MODES", ()))
    return {mode.name: mode for mode in sorted(found, key=lambda mode: (mode.order, mode.name))}


@cache
def all_modes() -> dict[str, type[AnyMode]]:
    """By name, in the order in which scorecards list them."""
    modes = dict(built_in_modes())
    owners: dict[str, object] = dict.fromkeys(map("config key {!r}".format, Config.model_fields))
    owners |= {f"mode {name!r}": None for name in ("ms", *MEASURES)}
    owners[f"prompt {PRIMER.stem!r}"] = PRIMER
    points = entry_points(group="glossobench.modes")
    added = [mode for point in points for mode in getattr(point.load(), "MODES", ())]
    for mode in (*built_in_modes().values(), *sorted(added, key=lambda mode: mode.name)):
        for name, owner in _claims(mode):
            if owners.setdefault(name, owner) != owner:
                cause = f"{mode.__module__} brings the {name}, and that name is taken"
                raise InputError(Problem(cause, "Rename it there, or uninstall its package"))
        modes[mode.name] = mode
    return modes


@cache
def full_config_type() -> type[Config]:
    """`Config`, with the keys that the modes bring."""
    keys = dict.fromkeys(mode.config_keys for mode in all_modes().values() if mode.config_keys)
    return type("Config", (*reversed(keys), _CheckedConfig), {"__doc__": Config.__doc__})


class _CheckedConfig(Config):
    """Adds the checks that need to know the modes."""

    @model_validator(mode="before")
    @classmethod
    def _with_implied_keys(cls, values: Any, info: ValidationInfo) -> Any:
        """Those of the preset and of `pairs`. An optional mode's settings also ask for it."""
        if not isinstance(values, dict) or info.context == STORED:
            return values
        if "decoder" in values:  # As the option is called.
            values = {"decoder_model": values["decoder"]} | values
            del values["decoder"]
        given = {key: value for key, value in values.items() if value is not None}
        also = [name for name, mode in built_in_modes().items() if mode.in_preset]
        if as_keyword(given.get("preset")) == "local":
            given = {"lookup": True, "learner": BUILTIN, "also": also} | given
        elif as_keyword(given.get("preset")) == BUILTIN:  # It has no view of how a root looks.
            also = [name for name in also if built_in_modes()[name].sees_meaning]
            given = {"decoder_model": BUILTIN, "learner": BUILTIN, "also": also} | given
        if given.get("pairs"):
            paired = [mode for mode in built_in_modes().values() if mode.for_pairs]
            given.setdefault("axes", [it.name for it in paired if it.part_of_ms])
            optional = (it.name for it in paired if it.optional)
            given["also"] = [*as_list(given.get("also", [])), *optional]
        asked = [name for name, mode in all_modes().items() if mode.optional and name in given]
        if asked and given.get("also") != []:
            given["also"] = [*as_list(given.get("also", [])), *asked]
        return values | given

    @field_validator("also")
    @classmethod
    def _known_modes(cls, names: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        """A stored run may name a mode that is not installed here."""
        optional = [name for name, mode in all_modes().items() if mode.optional]
        for name in () if info.context == STORED else set(names).difference(all_modes()):
            raise ValueError(f"there is no mode {name!r}. {suggestion(name, optional)}")
        return tuple(sorted(names))

    @field_validator("study")
    @classmethod
    def _own_names(cls, study: StudyConfig | None, info: ValidationInfo) -> StudyConfig | None:
        """Gates, tables and plots know a measure by its name alone."""
        if study and info.context != STORED:
            ours = {*all_modes(), *MEASURES, "ms", "n", TRANSMISSION_ERROR}
            for name in study.measures:
                if column_name(name) in map(column_name, study.by):
                    raise ValueError(f"{name!r} is under both `by` and `measures`; keep one")
                if column_name(name) in ours:
                    raise ValueError(
                        f"one of our own figures is called {name!r}, so rename that column, "
                        f"as in 'my_{name}'"
                    )
        return study

    @field_validator("gates")
    @classmethod
    def _can_be_checked(cls, gates: Gates, info: ValidationInfo) -> Gates:
        measures = measures_in(info.data.get("study"))
        scores = [*all_modes(), "ms", *measures]
        for names, known in ((gates.min, scores), (gates.structure, measures)):
            for name in set(names).difference(known):
                raise ValueError(f"there is no score {name!r}. {suggestion(name, known)}")
        if fault := floor_fault(gates.min, measures):
            raise ValueError(fault)
        return gates


def measures_in(study: StudyConfig | None) -> dict[str, Measure]:
    """Those of whole languages that a gate may name, as it spells them."""
    own = Measure("", "", (-math.inf, math.inf))
    return {
        **MEASURES,
        TRANSMISSION_ERROR: Measure("", "", (0, 1), "lower"),
        **{
            name: it for mode in all_modes().values() for name, it in mode.language_measures.items()
        },
        **dict.fromkeys(map(as_keyword, study.measures if study else ()), own),
    }


def floor_fault(floors: Mapping[str, float], measures: Mapping[str, Measure]) -> str | None:
    ranges = {name: measure.bounds for name, measure in measures.items()}
    ranges |= {name: mode.score_range for name, mode in all_modes().items()}
    for name, floor in floors.items():
        low, high = ranges.get(name, (0, 1))
        if name in measures and measures[name].direction == "lower":
            return f"Lower is better for {name}, so it takes no floor. List it under `structure`"
        if not low <= floor <= high:
            return f"A floor for {name} is a value from {low:g} to {high:g}"
    return None


def mode_named(given: str, also: Sequence[str] = ()) -> str:
    """A mode's name as a user typed it, or one of the other names allowed there."""
    name, known = given.strip().replace("-", "_"), [*all_modes(), *also]
    if name not in known:
        near = get_close_matches(name, known, n=1)
        remedy = f"The nearest is {near[0]!r}" if near else f"Use one of {', '.join(known)}"
        raise InputError(Problem(f"there is no mode {given!r}", remedy))
    return name


def ms_axes() -> list[str]:
    """The modes that make up `ms`."""
    return [name for name, mode in built_in_modes().items() if mode.part_of_ms]


def _place(folder: str) -> tuple[list[str], str]:
    """As `pkgutil` takes it."""
    return [str(Path(__file__).parents[1] / folder)], f"{_PACKAGE}.{folder}."


def _claims(mode: type[AnyMode]) -> Iterator[tuple[str, object]]:
    """The names that it takes, each with what it means by it."""
    yield f"mode {mode.name!r}", mode
    for key in mode.config_keys.model_fields if mode.config_keys else ():
        yield f"config key {key!r}", mode.config_keys
    for file in mode.prompt_files:
        yield f"prompt {file.stem!r}", file
