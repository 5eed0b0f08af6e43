"""Reads a benchmark's scores by model id, for `correlate`."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unicodedata import normalize

from pytest_glossobench.errors import Problem, Source, raise_if_any
from pytest_glossobench.files.documents import read_json_records
from pytest_glossobench.files.tables import read_table

_SHAPES = 'Write {"id": score, ...}, or a list of {"model_id": ..., "score": ...}'
_ALIASES = {"ms": "score", "model": "model_id", "id": "model_id"}
_SUMS = ("total", "sum", "average", "mean")


def read_scores(path: Path) -> dict[str, float]:
    """An id whose score is null or blank has none, and is left out. A score of 0 is a score."""
    scores: dict[str, float] = {}
    problems = []
    for source, name, value in _entries(path):
        if value is None or value == "":
            continue
        number = _number(value)
        if not isinstance(name, str | int) or name == "":
            problems.append(Problem("an entry has no model_id", _SHAPES, source))
        elif number is None:
            cause = f"the score of {name!r} is not a number ({str(value)[:40]!r})"
            problems.append(Problem(cause, "Write it like 0.75 or 1234", source))
        elif str(name).strip() in scores:
            problems.append(Problem(f"{name!r} is scored twice", "Keep one score", source))
        else:
            scores[str(name).strip()] = number
    if not scores and not problems:
        problems.append(Problem("the file holds no scores", _SHAPES, Source(path)))
    raise_if_any(problems)
    return scores


def _entries(path: Path) -> Iterator[tuple[Source, Any, Any]]:
    if path.suffix.lower() in (".csv", ".tsv"):
        rows = read_table(path, ("model_id", "score"), _ALIASES)
        rows = [(source, row) for source, row in rows if row["model_id"].lower() not in _SUMS]
        scores = _plain_numbers([normalize("NFKC", row["score"]).strip() for _, row in rows])
        for (source, row), score in zip(rows, scores, strict=True):
            yield source, row["model_id"], score
        return
    records = read_json_records(path)
    if len(records) == 1 and "model_id" not in records[0][1]:
        [(source, fields)] = records
        if not isinstance(board := fields.get("ranked"), list):
            yield from ((Source(path), name, value) for name, value in fields.items())
            return
        records = [(source, entry) for entry in board if isinstance(entry, dict)]
    for source, fields in records:
        yield source, fields.get("model_id"), fields.get("score", fields.get("ms", "missing"))


def _plain_numbers(scores: list[str]) -> list[str]:
    """The whole column tells whether a comma is the decimal mark. `1,234` alone does not."""
    marked = [score for score in scores if re.search(r"\d[., ']\d", score)]
    readings = [
        [re.sub(f"(?<=\\d)[{group} '](?=\\d)", "", it).replace(point, ".") for it in scores]
        for point, group in (".,", ",.")
        if all(re.fullmatch(_number_pattern(point, group), it) for it in marked)
    ]
    settled = len(readings) == 1 or (readings and not any("," in it for it in marked))
    return readings[0] if settled else scores


def _number_pattern(point: str, group: str) -> str:
    whole = rf"(\d+|[1-9]\d{{0,2}}([{group} ']\d{{3}})+)"
    return rf"\W?{whole}([{point}]\d+)?([eE][-+]?\d+)? ?%?"


def _number(value: Any) -> float | None:
    if isinstance(value, str):
        value = re.sub(r"\s*%$", "e-2", value.replace("\u2212", "-"))
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) and not isinstance(value, bool) else None
