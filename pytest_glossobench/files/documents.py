"""Reads JSON, JSON Lines and YAML."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pytest_glossobench.errors import InputError, Problem, Source, raise_if_any
from pytest_glossobench.files.text import SURROGATE, decode_file, nfc, refusal
from pytest_glossobench.files.yaml_tree import parse_yaml
from pytest_glossobench.limits import (
    MAX_LINE_CHARACTERS,
    MAX_NESTING,
    MAX_PROBLEMS_PER_FILE,
    TOO_DEEP,
)

FileRecord = tuple[Source, dict[str, Any]]

NOT_AN_OBJECT = "this is not a JSON object"

_BLANK = re.compile(r"\s*")
_SEPARATOR = re.compile(r"[\s,:]*")
_DOCUMENT = re.compile(r'\[|\{\s*"cases"|\{[ \t]*\n')


class _Refused(ValueError):
    """Python would read this JSON, but not as its author meant it. Holds cause and remedy."""


def read_yaml(path: Path) -> Any:
    return parse_yaml(decode_file(path), path).value


def read_json(path: Path) -> Any:
    """The one JSON value in a file, with its strings in NFC."""
    return parse_json(decode_file(path), path)


def parse_json(text: str, path: Path) -> Any:
    scanner = _Scanner(text, path)
    start = scanner.skip(_BLANK, 0)
    value, end = scanner.decode(start)
    if (rest := scanner.skip(_BLANK, end)) < len(scanner.text):
        cause = "there is more text after the JSON value"
        raise refusal(path, scanner.line(rest), cause, "Keep one value in the file")
    return scanner.checked(value, start, end)


def read_json_records(path: Path) -> list[FileRecord]:
    """The objects of JSON Lines, an array or `{"cases": [...]}`, whatever the file's suffix."""
    records, problems = scan_json_records(path)
    raise_if_any(problems)
    return records


def scan_json_records(path: Path) -> tuple[list[FileRecord], list[Problem]]:
    """As `read_json_records`, but a bad line does not hide the others."""
    scanner = _Scanner(decode_file(path), path)
    records: list[FileRecord] = []
    problems: list[Problem] = []
    start = scanner.skip(_BLANK, 0)
    while start < len(scanner.text) and len(problems) < MAX_PROBLEMS_PER_FILE:
        try:
            value, end = scanner.decode(start)
        except InputError as error:
            problems += error.problems
            end = scanner.next_record(start)
        else:
            for span in scanner.members(value, start, end):
                try:
                    records.append(scanner.record(*span))
                except InputError as error:
                    problems += error.problems
        start = scanner.skip(_SEPARATOR, end)
    return records, problems


class _Scanner:
    """Decodes a file value by value, so that each keeps its line."""

    def __init__(self, text: str, path: Path) -> None:
        self.path = path
        self.text = text
        self._counted = (0, 1)

    def skip(self, pattern: re.Pattern[str], position: int) -> int:
        found = pattern.match(self.text, position)
        return found.end() if found else position

    def line(self, position: int) -> int:
        start, line = self._counted if position >= self._counted[0] else (0, 1)
        self._counted = (position, line + self.text.count("\n", start, position))
        return self._counted[1]

    def next_record(self, start: int) -> int:
        """Where to go on after an error: only JSON Lines can be resumed."""
        found = self.text.find("\n{", start) if not _DOCUMENT.match(self.text, start) else -1
        return found + 1 if found >= 0 else len(self.text)

    def decode(self, start: int) -> tuple[Any, int]:
        try:
            return _DECODER.raw_decode(self.text, start)
        except json.JSONDecodeError as error:
            raise self._syntax_error(error, start) from None
        except _Refused as error:
            if _DOCUMENT.match(self.text, start):
                list(self._children(start))  # one of them raises, with a nearer line
            raise refusal(self.path, self.line(start), *error.args) from None
        except RecursionError:
            raise refusal(self.path, self.line(start), TOO_DEEP, "Flatten them") from None
        except ValueError:
            cause = "a number has thousands of digits"
            raise refusal(self.path, self.line(start), cause, "Put it in quotes") from None

    def members(self, value: Any, start: int, end: int) -> Iterator[tuple[Any, int, int]]:
        """The records in a top-level value, each with its span."""
        if isinstance(value, dict) and isinstance(value.get("cases"), list):
            spans = list(self._children(start))
            start = spans[2 * list(value).index("cases") + 1][1]
        elif not isinstance(value, list):
            return iter([(value, start, end)])
        return self._children(start)

    def record(self, value: Any, start: int, end: int) -> FileRecord:
        line = self.line(start)
        if not isinstance(value, dict):
            remedy = 'Write each record as {"field": value, ...}'
            raise refusal(self.path, line, NOT_AN_OBJECT, remedy)
        if end - start > MAX_LINE_CHARACTERS:
            cause = f"the record is over the limit of {MAX_LINE_CHARACTERS:,} characters"
            raise refusal(self.path, line, cause, "Shorten or remove it")
        return Source(self.path, line), self.checked(value, start, end)

    def checked(self, value: Any, start: int, end: int) -> Any:
        raw = self.text[start:end]
        shallow = raw.count("[") + raw.count("{") <= MAX_NESTING
        if shallow and "\\u" not in raw and nfc(raw) == raw:
            return value
        try:
            return _composed(value, 1)
        except _Refused as error:
            raise refusal(self.path, self.line(start), *error.args) from None

    def _children(self, start: int) -> Iterator[tuple[Any, int, int]]:
        """The items of a well-formed array, or the keys and values of an object by turns."""
        position = self.skip(_SEPARATOR, start + 1)
        while self.text[position] not in "]}":
            value, end = self.decode(position)
            yield value, position, end
            position = self.skip(_SEPARATOR, end)

    def _syntax_error(self, error: json.JSONDecodeError, start: int) -> InputError:
        # A line left open is only noticed on the next one.
        last = start + len(self.text[start : self.next_record(start)].rstrip())
        position = min(error.pos, last)
        column = position - self.text.rfind("\n", 0, position)
        found = self.text[position : position + 1]
        if found in ("'", "“", "”"):
            remedy = 'Use straight double quotes (")'
        elif found in ("/", "#"):
            remedy = "Remove the comment: JSON has none"
        elif found in ("]", "}") and self.text[start:position].rstrip().endswith(","):
            remedy = "Remove the comma before the closing bracket"
        else:
            remedy = "Check the quotes, commas and brackets there"
        reason = error.msg.removesuffix(" at").removesuffix(" starting").lower()
        cause = f"this is not valid JSON ({reason} at column {column})"
        return refusal(self.path, self.line(position), cause, remedy)


def _composed(value: Any, depth: int) -> Any:
    if isinstance(value, str):
        if half := SURROGATE.search(value):
            cause = f"a string holds half a character ({half[0]!a})"
            raise _Refused(cause, "Restore its other half, or remove it")
        return nfc(value)
    if not isinstance(value, list | dict):
        return value
    if depth > MAX_NESTING:
        raise _Refused(TOO_DEEP, "Flatten them")
    if isinstance(value, list):
        return [_composed(item, depth + 1) for item in value]
    return _object([(_composed(k, depth), _composed(v, depth + 1)) for k, v in value.items()])


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise _Refused(f"the key {key!r} is given twice in one object", "Keep one of them")
    return fields


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise _Refused(f"{text[:20]} is not a finite number", "Write null for a missing value")
    return number


_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_float=_finite, parse_constant=_finite)
