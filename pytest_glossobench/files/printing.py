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


def interval(ci: tuple[float, float] | None, form: str = ".3f") -> str:
    return f"[{ci[0]:{form}}, {ci[1]:{form}}]" if ci else "-"


def table(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
