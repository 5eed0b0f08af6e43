"""How commands print text, figures and JSON."""

import json
from collections.abc import Iterable, Sequence

from pytest_glossobench.files.escape import printable


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(line))


def figure(value: float | None, form: str = ".3f") -> str:
    return "-" if value is None else format(value, form)


def listed(names: Sequence[str], last: str = "and") -> str:
    """As in "a, b and c"."""
    return f" {last} ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))
