"""YAML as plain data, with the line of every key.

Values are built here from PyYAML's nodes and never by its constructors, so no tag can run code,
`no`, `on` and `off` stay words (as in YAML 1.2), and aliases cannot multiply without bound.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import yaml

from pytest_glossobench.errors import InputError, Problem, Source, raise_if_any
from pytest_glossobench.files.text import SURROGATE, nfc, refusal
from pytest_glossobench.limits import MAX_CONFIG_CHARACTERS, MAX_NESTING, MAX_YAML_VALUES, TOO_DEEP

Keys = tuple[str | int, ...]

_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,30}")
_DECIMAL = re.compile(r"[-+]?([0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))([eE][-+]?[0-9]{1,2})?")
_UNTAGGED = "?"


class WrittenNumber(float):
    """A decimal that remembers its spelling, for where it was meant as text: 1.10 is not 1.1."""

    text: str

    def __new__(cls, text: str) -> Self:
        number = super().__new__(cls, text)
        number.text = text
        return number


@dataclass(frozen=True)
class YamlTree:
    path: Path
    value: Any = None
    lines: dict[Keys, int] = field(default_factory=dict)

    def source(self, *keys: str | int) -> Source:
        """The place of a key, or of the nearest one above it that the file has."""
        while keys and keys not in self.lines:
            keys = keys[:-1]
        return Source(self.path, self.lines.get(keys))


class _Composer(yaml.BaseLoader):
    def resolve(self, kind: Any, value: Any, implicit: Any) -> str:
        return _UNTAGGED


def parse_yaml(text: str, path: Path) -> YamlTree:
    if len(text) > MAX_CONFIG_CHARACTERS:
        cause = f"the file is over the limit of {MAX_CONFIG_CHARACTERS:,} characters for YAML"
        raise refusal(path, None, cause, "Keep data in JSON or CSV files")
    try:
        root = yaml.compose(text, _Composer)
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text, path) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise refusal(path, line, "YAML allows no control characters", "Remove it") from None
    except RecursionError:
        raise refusal(path, None, TOO_DEEP, "Flatten them") from None
    builder = _Builder(path)
    value = builder.build(root, ()) if root else None
    raise_if_any(dict.fromkeys(builder.problems))
    return YamlTree(path, value, builder.lines)


def _syntax_error(error: yaml.MarkedYAMLError, text: str, path: Path) -> InputError:
    reason = ", ".join(filter(None, [error.context, error.problem]))
    # An open bracket or quote is noticed far from where it was written.
    unclosed = any(word in (error.context or "") for word in ("flow", "quoted", "simple key"))
    mark = error.context_mark if unclosed else error.problem_mark
    remedy = "Check the indentation, and put quotes round a value that holds : # * or @"
    if "'\\t'" in reason:
        remedy = "Use spaces, not tabs"
    elif "\xa0" in text:
        remedy = "Replace the file's no-break spaces with ordinary ones"
    elif "escape" in reason:
        remedy = "Write paths with / or in single quotes"
    line = mark.line + 1 if mark else None
    return refusal(path, line, f"this is not valid YAML ({reason})", remedy)


class _Builder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.lines: dict[Keys, int] = {}
        self.problems: list[Problem] = []
        self._values = 0

    def build(self, node: yaml.Node, keys: Keys, depth: int = 1) -> Any:
        line = node.start_mark.line + 1
        self._values += 1
        if self._values > MAX_YAML_VALUES:
            cause = f"with its aliases expanded, the file holds over {MAX_YAML_VALUES:,} values"
            raise refusal(self.path, line, cause, "Use fewer aliases")
        if depth > MAX_NESTING and not isinstance(node, yaml.ScalarNode):
            remedy = "Flatten them, and let no alias refer to itself"
            raise refusal(self.path, line, TOO_DEEP, remedy)
        if node.tag not in (_UNTAGGED, "tag:yaml.org,2002:str"):
            self._note(node, f"the tag {node.tag!r} is not read", "Write a plain value")
        if keys:
            self.lines.setdefault(keys, line)
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node.value, keys, depth + 1)
        if isinstance(node, yaml.SequenceNode):
            return [self.build(item, (*keys, n), depth + 1) for n, item in enumerate(node.value)]
        plain = isinstance(node, yaml.ScalarNode) and not node.style and node.tag == _UNTAGGED
        return _plain(self._text(node)) if plain else self._text(node)

    def _mapping(
        self, pairs: Sequence[tuple[yaml.Node, yaml.Node]], keys: Keys, depth: int
    ) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key_node, node in pairs:
            if not isinstance(key_node, yaml.ScalarNode):
                self._note(key_node, "a key is a list or a mapping", "Use a word")
            elif (key := self._text(key_node)) == "<<":
                merged = self._merge(node, keys, depth) | merged
            elif key in own:
                self._note(key_node, f"the key {key!r} is given twice", "Keep one of them")
            else:
                self.lines[(*keys, key)] = key_node.start_mark.line + 1
                own[key] = self.build(node, (*keys, key), depth)
        return merged | own

    def _merge(self, node: yaml.Node, keys: Keys, depth: int) -> dict[str, Any]:
        value = self.build(node, (*keys, "<<"), depth)
        parts = value if isinstance(value, list) else [value]
        if not all(isinstance(part, dict) for part in parts):
            self._note(node, "<< can only merge mappings", "Give it the alias of a mapping")
            return {}
        return {key: item for part in reversed(parts) for key, item in part.items()}

    def _text(self, node: yaml.Node) -> str:
        text: str = node.value
        if SURROGATE.search(text):  # an emoji escaped as JSON does it, in two halves
            try:
                text = text.encode("utf-16", "surrogatepass").decode("utf-16")
            except UnicodeDecodeError:
                self._note(node, "a string holds half a character", "Restore its other half")
        return nfc(text)

    def _note(self, node: yaml.Node, cause: str, remedy: str) -> None:
        self.problems.append(Problem(cause, remedy, Source(self.path, node.start_mark.line + 1)))


def _plain(text: str) -> Any:
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if _INTEGER.fullmatch(text):
        return int(text)
    return WrittenNumber(text) if _DECIMAL.fullmatch(text) else text
