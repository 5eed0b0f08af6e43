"""Puts pydantic's findings into the user's terms: the key, its line, and what to write."""

import re
import reprlib
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from pytest_glossobench.errors import Problem, Source
from pytest_glossobench.files.yaml_tree import Keys

_WANTED = {
    "string_type": "Write text, in quotes",
    "string_too_short": "Write some text",
    "string_pattern_mismatch": "Write some text",
    "tuple_type": "Write a list, as in [a, b]",
    "too_short": "List at least one",
    "dict_type": 'Write a mapping, as in {"key": "value"}',
    "model_type": "Write a mapping of keys to values",
    "int_parsing": "Write a whole number",
    "float_parsing": "Write a number, as in 0.5",
    "bool_parsing": "Write true or false",
}


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    by_lower_case = {choice.lower(): choice for choice in choices}
    found = get_close_matches(word.lower()[:100], by_lower_case, n=1, cutoff=cutoff)
    return by_lower_case[found[0]] if found else None


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A remedy for a word that is not one of the choices."""
    choices = list(choices)
    if found := nearest(word, choices):
        return f"Perhaps you meant {found!r}"
    return f"Use one of {', '.join(choices[:30])}" if choices else "Remove it"


def explain(
    error: ValidationError,
    model: type[BaseModel],
    locate: Callable[[Keys], Source | None] = lambda keys: None,
) -> list[Problem]:
    details = error.errors(include_url=False)
    # A list whose only item is bad is also called too short, which would mislead.
    parents = {detail["loc"][:end] for detail in details for end in range(len(detail["loc"]))}
    return [
        Problem(*_words(detail, model), locate(detail["loc"]))
        for detail in details
        if detail["type"] != "too_short" or detail["loc"] not in parents
    ]


def _words(detail: ErrorDetails, model: type[BaseModel]) -> tuple[str, str]:
    keys, kind, value = detail["loc"], detail["type"], detail["input"]
    name = ".".join(key for key in keys if isinstance(key, str) and "[" not in key)
    if kind == "extra_forbidden":
        return f"unknown key {name!r}", suggestion(str(keys[-1]), _keys_at(model, keys[:-1]))
    if kind == "missing":
        return f"{name!r} is missing", "Add it"
    cause = f"{name!r} cannot be {reprlib.repr(value)}"
    if kind == "literal_error":
        return cause, suggestion(str(value), re.findall("'([^']*)'", detail["msg"]))
    message = detail["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    if kind == "value_error" and isinstance(value, list | dict):
        cause = f"{name!r} cannot be used" if name else "the keys do not go together"
    return cause, _WANTED.get(kind, message[:1].upper() + message[1:].rstrip("."))


def _keys_at(model: type[BaseModel], keys: Keys) -> list[str]:
    for key in keys:
        if field := model.model_fields.get(str(key)):
            model = _model_within(field.annotation) or model
    fields = model.model_fields.items()
    return [field.alias or name for name, field in fields if name != "source"]


def _model_within(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_within, get_args(annotation))), None)
