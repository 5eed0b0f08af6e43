"""Measures a judge on labelled actions."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pytest_glossobench.errors import Problem, Source, raise_if_any
from pytest_glossobench.files.tables import read_table
from pytest_glossobench.files.text import refusal
from pytest_glossobench.frozen import Frozen
from pytest_glossobench.games.veyru.judge import Ruling, compare, judge, reading_of, reading_request
from pytest_glossobench.games.veyru.manual import FACES, INTENSITIES, PROCEDURES, Treatment
from pytest_glossobench.games.veyru.phrases import INSTALLED
from pytest_glossobench.limits import MAX_PROBLEMS_PER_FILE
from pytest_glossobench.metrics.intervals import mean, wilson
from pytest_glossobench.models.model import Model
from pytest_glossobench.models.request import NoAnswer, Reply, Request

Part = Literal["tuning", "held_out"]

_TRUTH = dict.fromkeys(("true", "yes", "1"), True) | dict.fromkeys(("false", "no", "0"), False)
_CHOICES: dict[str, tuple[Sequence[str], str]] = {
    "procedure": ([str(n) for n in PROCEDURES], "a number from 1 to 14"),
    "face": (FACES, f"one of {', '.join(FACES)}"),
    "seconds": ([str(n) for n in range(1, 1000)], "a whole number from 1 to 999"),
    "intensity": (INTENSITIES, f"one of {', '.join(INTENSITIES)}"),
    "label": (list(_TRUTH), "true or false"),
}


@dataclass(frozen=True, slots=True)
class Labelled:
    source: Source
    action: str
    due: Treatment
    label: bool

    @property
    def part(self) -> Part:
        """Two in five actions are held out. Copies of an action fall on the same side."""
        digest = hashlib.sha256(" ".join(self.action.lower().split()).encode()).hexdigest()
        return "tuning" if int(digest, 16) % 5 < 3 else "held_out"


class Agreement(Frozen):
    """A row that the judge could not read counts as wrong."""

    n: int
    errors: int
    accuracy: float | None
    accuracy_ci: tuple[float, float] | None
    negatives: int
    false_accept_rate: float | None
    """Of the rows labelled false."""
    false_accept_ci: tuple[float, float] | None


def read_labels(path: Path) -> list[Labelled]:
    rows, problems = [], []
    for source, row in read_table(path, required=(*_CHOICES, "action")):
        cells = {name: row[name].strip().lower().removesuffix(".0") for name in _CHOICES}
        faults = [
            Problem(f"{name} is {row[name][:40]!r}", f"Write {wanted}", source)
            for name, (choices, wanted) in _CHOICES.items()
            if cells[name] not in choices
        ]
        if not row["action"].strip():
            faults.append(Problem("action is empty", "Write what the observer did", source))
        problems += faults
        if not faults:
            label = _TRUTH[cells.pop("label")]
            rows.append(Labelled(source, row["action"], Treatment.model_validate(cells), label))
    raise_if_any(problems[:MAX_PROBLEMS_PER_FILE])
    if not rows:
        raise refusal(path, None, "there are no rows", "Add labelled actions below the header")
    return rows


def rule_on(rows: Sequence[Labelled], model: Model | None = None) -> list[Ruling | NoAnswer]:
    if model is None:
        return [judge(row.action, row.due) for row in rows]
    requests = [reading_request(INSTALLED, row.action) for row in rows]
    return list(map(_ruling, rows, requests, model.ask(requests)))


def _ruling(row: Labelled, request: Request, reply: Reply) -> Ruling | NoAnswer:
    try:
        return compare(reading_of(reply, request), row.due)
    except NoAnswer as failure:
        return failure


def agreement(judged: Sequence[tuple[Labelled, Ruling | NoAnswer]]) -> Agreement:
    right = [isinstance(it, Ruling) and it.accepted == row.label for row, it in judged]
    let_in = [isinstance(it, Ruling) and it.accepted for row, it in judged if not row.label]
    return Agreement(
        n=len(right),
        errors=sum(isinstance(it, NoAnswer) for _, it in judged),
        accuracy=mean(right) if right else None,
        accuracy_ci=wilson(mean(right), len(right)) if right else None,
        negatives=len(let_in),
        false_accept_rate=mean(let_in) if let_in else None,
        false_accept_ci=wilson(mean(let_in), len(let_in)) if let_in else None,
    )
