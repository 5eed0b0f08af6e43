"""How commands print text, figures and JSON."""

import json
from collections.abc import Iterable

from pytest_glossobench.files.escape import printable


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(line))


def figure(value: float | None, form: str = ".3f") -> str:
    return "-" if value is None else format(value, form)
