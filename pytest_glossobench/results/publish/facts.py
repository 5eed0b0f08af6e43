"""Sets what a stored file states against what is worked out again, fact by fact.

A later release may work out more figures, and may word any sentence otherwise. Which text is a
sentence is told by its field's `Wording`.
"""

import json
import math
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, field, is_dataclass, replace
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from pytest_glossobench.core.outcome import Outcome
from pytest_glossobench.format1 import format1
from pytest_glossobench.frozen import Wording

_ROUNDING = 1e-9
"""Processors differ in a float's last digits."""
_LONGEST_SHOWN = 80
_FIGURE = re.compile(r"\d+(?:\.\d+)?")
_ABSENT = "(absent)"


@dataclass
class Verification:
    mismatches: list[str] = field(default_factory=list)
    """A damaged or missing file is one."""
    unchecked: list[str] = field(default_factory=list)
    """What must be taken on trust."""


@dataclass(frozen=True)
class Comparer:
    """At one place in one file."""

    found: Verification
    file: str
    data: Container[str] = ()
    """The texts of the language's cases."""
    replies: tuple[str, ...] = ()
    path: str = ""
    name: str = ""
    """Of the field that it is in."""
    wording: Wording | None = None
    in_format1: bool = True
    """Whether every release has written this place, so that no file can lack it."""

    def compare(self, stated: Any, derived: Any) -> None:
        if stated == derived:
            return
        if self.wording is Wording.PROSE or (self.wording and self._is_prose(stated, derived)):
            self._compare_sentences(stated, derived)
        elif _both(BaseModel, stated, derived):
            self._compare_fields(stated, derived)
        elif is_dataclass(stated) and is_dataclass(derived):
            self.compare(to_jsonable_python(stated), to_jsonable_python(derived))
        elif _both(dict, stated, derived):
            required = [key for key in derived if self.in_format1 and key in format1().keys]
            for key in dict.fromkeys([*stated, *required]):
                self._at(key).compare(stated.get(key, _ABSENT), derived.get(key, _ABSENT))
        elif _both(list | tuple, stated, derived) and len(stated) == len(derived):
            for index, pair in enumerate(zip(stated, derived, strict=True)):
                replace(self, path=f"{self.path}[{index}]").compare(*pair)
        elif not (
            _both(int | float, stated, derived) and math.isclose(stated, derived, abs_tol=_ROUNDING)
        ):
            self._mismatch(stated, derived)

    def _at(self, key: str) -> "Comparer":
        return replace(self, path=f"{self.path}.{key}".removeprefix("."))

    def _compare_fields(self, stated: BaseModel, derived: BaseModel) -> None:
        replies = self.replies
        if isinstance(derived, Outcome):
            replies = tuple(it.output for it in (*derived.upstream, *derived.exchanges))
        for name, about in type(derived).model_fields.items():
            ours, theirs = getattr(stated, name), getattr(derived, name)
            given = name in stated.model_fields_set
            if name == "schema_version" or (given and ours == theirs):
                continue
            old = self.in_format1 and name in format1().keys
            wording = next((it for it in about.metadata if isinstance(it, Wording)), None)
            inner = replace(self._at(name), name=name, wording=wording, replies=replies)
            if given:
                # What a mode keeps in its free-form fields may grow at any time.
                replace(inner, in_format1=old and not wording).compare(ours, theirs)
            elif old and not wording:
                inner._mismatch(_ABSENT, theirs)

    def _is_prose(self, stated: Any, derived: Any) -> bool:
        """In a mixed field, a label is a fact, and so is what the data or a model said."""
        texts = [it for side in (stated, derived) for it in _items(side) if it is not _ABSENT]
        if not all(isinstance(it, str) and len(it.split()) != 1 for it in texts):
            return False
        return not any(
            text in self.data or any(text in reply for reply in self.replies)
            for text in filter(None, _items(derived))
        )

    def _compare_sentences(self, stated: Any, derived: Any) -> None:
        """One that is still worded the same must give the same figures."""
        ours = [(it, _words(it)) for it in _items(to_jsonable_python(stated))]
        theirs = [(it, _words(it)) for it in _items(to_jsonable_python(derived))]
        for sentence, words in ours:
            alike = [it for it, its_words in theirs if its_words == words]
            if alike and not any(_same_figures(sentence, it) for it in alike):
                self._mismatch(sentence, alike[0])
        line = f"{self.file}: the text of `{self.name}`, which this release words otherwise"
        reworded = {words for _, words in ours} != {words for _, words in theirs}
        if reworded and line not in self.found.unchecked:
            self.found.unchecked.append(line)

    def _mismatch(self, stated: Any, derived: Any) -> None:
        line = f"{self.file}: {self.path} is {shown(stated)}, but works out as {shown(derived)}"
        self.found.mismatches.append(line)


def leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value


def shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, default=to_jsonable_python)
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}..."


def _items(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _words(sentence: Any) -> tuple[str, ...]:
    """A sentence or a table, less its figures."""
    return tuple(_FIGURE.sub("#", it) if isinstance(it, str) else "#" for it in leaves(sentence))


def _same_figures(a: Any, b: Any) -> bool:
    """In text, to as many decimals as both give."""
    for ours, theirs in zip(leaves(a), leaves(b), strict=True):
        if _both(str, ours, theirs):
            for x, y in zip(_FIGURE.findall(ours), _FIGURE.findall(theirs), strict=False):
                decimals = min(len(it.partition(".")[2]) for it in (x, y))
                if abs(float(x) - float(y)) > 0.5 * 10**-decimals + _ROUNDING:
                    return False
        elif _both(int | float, ours, theirs):
            if not math.isclose(ours, theirs, abs_tol=_ROUNDING):
                return False
        elif ours != theirs:
            return False
    return True


def _both(kind: Any, a: Any, b: Any) -> bool:
    return isinstance(a, kind) and isinstance(b, kind)
