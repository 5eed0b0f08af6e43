"""Numbers as people and their spreadsheets write them."""

import math
import re
from collections.abc import Sequence
from typing import Any


def plain_numbers(column: Sequence[str]) -> Sequence[str]:
    """The whole column tells whether a comma is the decimal mark. `1,234` alone does not."""
    marked = [cell for cell in column if re.search(r"\d[., ']\d", cell)]
    readings = [
        [re.sub(f"(?<=\\d)[{group} '](?=\\d)", "", it).replace(point, ".") for it in column]
        for point, group in (".,", ",.")
        if all(re.fullmatch(_pattern(point, group), it) for it in marked)
    ]
    settled = len(readings) == 1 or (readings and not any("," in it for it in marked))
    return readings[0] if settled else column


def _pattern(point: str, group: str) -> str:
    whole = rf"(\d+|[1-9]\d{{0,2}}([{group} ']\d{{3}})+)"
    return rf"\W?{whole}([{point}]\d+)?([eE][-+]?\d+)? ?%?"


def as_number(value: Any) -> float | None:
    if isinstance(value, str):
        value = re.sub(r"\s*%$", "e-2", value.replace("\u2212", "-"))
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) and not isinstance(value, bool) else None
