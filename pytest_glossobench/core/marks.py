"""A fault that a record points to in its text, as `fidelity`'s do. Baselines hold them too."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pytest_glossobench.core.outcome import Outcome, Record
from pytest_glossobench.core.registry import built_in_modes
from pytest_glossobench.core.scorecard import GateResult, Run
from pytest_glossobench.errors import Source
from pytest_glossobench.frozen import Frozen

Fault = Literal["lost", "contradicted", "added"]
_RANKS = ("contradicted", "lost", "added", "lost aside")
_LONGEST_QUOTED = 200


def marked_mode() -> str:
    return next(name for name, mode in built_in_modes().items() if mode.has_marks)


class Standing(Frozen):
    """What makes two marks the same. It has no line, so text may move."""

    fault: Fault
    original: str = ""
    short: str = ""
    """What the short text makes of it. If that changes, the mark must be read again."""


class Mark(Standing):
    """An entry under `details.marks`."""

    aside: bool = False
    """What is lost is a reason or a remark, and no instruction."""
    why: str = ""
    line: int
    """In the short text."""
    original_line: int | None = None

    @property
    def kind(self) -> str:
        return "lost aside" if self.aside else self.fault

    @property
    def rank(self) -> int:
        """The gravest is 0."""
        return _RANKS.index(self.kind)

    @property
    def standing(self) -> Standing:
        return Standing(fault=self.fault, original=self.original, short=self.short)

    def __str__(self) -> str:
        text = self.original if self.fault == "lost" else self.short or self.original
        remarks = "; ".join(filter(None, ["an aside" * self.aside, self.why]))
        return f"{self.fault}: {_quoted(text)}" + (f" ({remarks})" if remarks else "")


@dataclass(frozen=True)
class Located:
    """A mark in a run, with its place in the user's files."""

    record: Record
    number: int
    """Among its record's marks."""
    mark: Mark
    source: Source | None
    """None in a run that was read back."""
    place: str
    original_place: str
    is_new: bool
    """Whether a gate found that the baseline lacks it."""

    def __str__(self) -> str:
        return f"{self.place}: {self.mark}"

    @property
    def beside(self) -> str:
        """The other half of the story."""
        mark = self.mark
        if mark.fault != "lost":
            return f"{self.original_place}: {_quoted(mark.original)}" if mark.original else ""
        left = f"all that is left is {_quoted(mark.short)}" if mark.short else "nothing is left"
        return f"{self.original_place} says it, and {left}"

    @property
    def lines(self) -> str:
        return f"{self}\n    {self.beside}" if self.beside else str(self)


def marks_in(outcome: Outcome) -> list[Mark]:
    return [Mark.model_validate(it) for it in outcome.details.get("marks", ())]


def gate_on_marks(run: Run) -> GateResult | None:
    """The one that held the marks against a baseline."""
    return next((it for it in run.scorecard.gates if it.new_marks is not None), None)


def located_marks(run: Run) -> list[Located]:
    """The gravest first."""
    records = [record for record in run.records if record.details.get("marks")]
    sources = {row.id: row.source for row in run.language.rows} if records else {}
    gate, found = gate_on_marks(run), []
    new = (gate and gate.new_marks) or {}
    for record in records:
        source, original = sources.get(record.id), run.language.originals.get(record.id)
        for number, mark in enumerate(marks_in(record)):
            if original:
                name, other = (from_here(run, it) for it in (record.id, original))
                places = f"{name}:{mark.line}", f"{other}:{mark.original_line}"
                why = re.sub("^the message ", "the short file ", mark.why)
                mark = mark.replace(why=why)
            else:
                places = record.source or record.id, "the original"
            at = source and Source(source.path, mark.line if original else source.line)
            is_new = number in new.get(record.id, ())
            found.append(Located(record, number, mark, at, *places, is_new))
    return sorted(found, key=lambda it: (it.mark.rank, it.record.id, it.number))


def new_marks(run: Run, accepted: Mapping[str, Sequence[Standing]]) -> list[Located]:
    """`accepted` is by case. Two marks of one wording need two in the baseline."""
    left = Counter((case, it) for case, marks in accepted.items() for it in marks)
    new = []
    for it in located_marks(run):
        key = it.record.id, it.mark.standing
        new += [] if left[key] > 0 else [it]
        left[key] -= 1
    return new


def with_marks(result: GateResult, new: Sequence[Located]) -> GateResult:
    """So that a report can tell them from the accepted ones, when the baseline is long gone."""
    numbers: dict[str, tuple[int, ...]] = {}
    for it in new:
        numbers[it.record.id] = (*numbers.get(it.record.id, ()), it.number)
    return result.replace(new_marks=numbers)


def from_here(run: Run, name: str) -> str:
    """A name under `pairs`, as an editor can follow it. Runs are passed on, so never absolute."""
    folder, here = run.language.folder, Path.cwd()
    path = Path(os.path.normpath(folder / name)) if folder else None
    return path.relative_to(here).as_posix() if path and path.is_relative_to(here) else name


def tally(marks: Iterable[Located]) -> str:
    counts = Counter(it.mark.kind for it in marks)
    plural = {kind: "s" * (kind == "lost aside" and count > 1) for kind, count in counts.items()}
    return ", ".join(f"{counts[kind]:,} {kind}{plural[kind]}" for kind in _RANKS if counts[kind])


def _quoted(text: str) -> str:
    text = " ".join(text.split())
    return f'"{text}"' if len(text) <= _LONGEST_QUOTED else f'"{text[:_LONGEST_QUOTED]}..."'
