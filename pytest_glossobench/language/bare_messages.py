"""Reads a corpus that is only messages, as many emergent ones are."""

import re
from pathlib import Path
from typing import Any

from pytest_glossobench.errors import InputError, Source
from pytest_glossobench.files.documents import FileRecord, parse_json
from pytest_glossobench.files.text import decode_file, nfc, refusal
from pytest_glossobench.language.vectors import printed_list

TEXT = ".txt"

_INTEGERS = re.compile(r"-?\d+(?:[\s,;]+-?\d+)*[,;]?")
_NAMES_FIELDS = re.compile(r"^\{|\b(meaning|ailang)\b", re.IGNORECASE)


def text_messages(path: Path) -> list[FileRecord]:
    """One a line. Lines of integers are lists, so that `eos` applies to them."""
    lines = {number: nfc(line) for number, line in _lines(decode_file(path)).items()}
    messages: list[Any] = [*map(printed_list, lines.values())]
    if None in messages:
        messages = [*lines.values()]
        split = [re.findall(r"-?\d+", it) for it in messages if _INTEGERS.fullmatch(it)]
        if len(split) == len(messages) and any(it[1:] for it in split):
            messages = split
        elif len(split) == len(messages) - 1 > 1 and not _INTEGERS.fullmatch(messages[0]):
            cause = "the other lines are integers, and this one is not"
            raise refusal(path, min(lines), cause, "If it is a heading, remove it")
        elif _NAMES_FIELDS.search(messages[0]) or all("\t" in it for it in messages):
            cause = "a .txt file holds one message a line, and this one seems to have columns"
            raise refusal(path, min(lines), cause, "Rename it to end in .tsv, .csv or .jsonl")
    return [(Source(path, n), {"ailang": it}) for n, it in zip(lines, messages, strict=True)]


def json_messages(path: Path) -> list[FileRecord]:
    """From JSON Lines or one array, whose items are lists or text. Else there are none."""
    text = decode_file(path)
    try:
        whole = parse_json(text, path)
        found = [(Source(path), it) for it in whole] if isinstance(whole, list) else []
    except InputError:
        found = [(Source(path, n), _parsed(line, path, n)) for n, line in _lines(text).items()]
    are_messages = all(isinstance(it, list | str) for _, it in found)
    return [(source, {"ailang": it}) for source, it in found if are_messages]


def _parsed(line: str, path: Path, number: int) -> Any:
    try:
        return parse_json(line, path)
    except InputError as error:
        raise refusal(path, number, error.problems[0].cause, "Write one message a line") from None


def _lines(text: str) -> dict[int, str]:
    return {n: line.strip() for n, line in enumerate(text.split("\n"), 1) if line.strip()}
