"""Reads a benchmark's scores by model id, for `correlate`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unicodedata import normalize

from pytest_glossobench.errors import Problem, Source, raise_if_any
from pytest_glossobench.files.documents import read_json_records
from pytest_glossobench.files.numbers import as_number, plain_numbers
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
        number = as_number(value)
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
        scores = plain_numbers([normalize("NFKC", row["score"]).strip() for _, row in rows])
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
