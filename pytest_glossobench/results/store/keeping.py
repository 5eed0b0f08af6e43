"""Decides when a stored run is too good to be written over, and where it goes instead."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from pytest_glossobench.core.outcome import Record
from pytest_glossobench.core.scorecard import Run, Scorecard
from pytest_glossobench.errors import InputError
from pytest_glossobench.results.scoring.assemble import outcomes_of
from pytest_glossobench.results.store.runs import SCORECARD, read_records, read_scorecard

_KEPT = ".kept"
_STEPS = ("generations", "rounds")


@dataclass(frozen=True)
class Holdings:
    """How much work a run holds."""

    whole: bool
    complete: bool
    outage: bool
    answers: Counter[str]
    """By mode, with those of its controls and further seeds."""
    cases: set[str]
    steps: int
    """The generations of its chains and the rounds of its games, of which a case has many."""

    @classmethod
    def of(cls, scorecard: Scorecard, records: Iterable[Record]) -> "Holdings":
        answers: Counter[str] = Counter()
        cases, outage, steps = set(), False, 0
        for record in records:
            reached = [each.error_kind != "backend" for each in outcomes_of(record)]
            answers[record.mode] += sum(reached)
            outage = outage or not all(reached)
            cases.add(record.id)
            steps += sum(
                len(it) for key in _STEPS if isinstance(it := record.details.get(key), list)
            )
        return cls(scorecard.extent == "whole", scorecard.complete, outage, answers, cases, steps)

    @classmethod
    def at(cls, folder: Path) -> "Holdings | None":
        try:
            return cls.of(read_scorecard(folder), read_records(folder))
        except InputError:
            return None

    def advantage(self, later: "Holdings") -> str | None:
        """What would be lost if the later run took this one's place."""
        if later.outage and not self.outage:
            return "had no back-end errors"
        if self.complete and not later.complete:
            return "was complete"
        if self.answers.total() > later.answers.total():
            return "has more answers"
        if self.steps > later.steps:
            return "has more generations or rounds"
        if not self.whole:  # One filter after another is no reason to keep each.
            return None
        if fuller := self.answers - later.answers:
            return f"has more answers for {', '.join(fuller)}"
        return "has other cases" if len(self.cases - later.cases) > len(self.cases) / 2 else None


def is_kept(folder: Path) -> bool:
    return bool(re.fullmatch(rf"\{_KEPT}\d*", folder.suffix))


def place_to_keep(
    folder: Path, run: Run, in_use: Callable[[Path], bool]
) -> tuple[Path, str] | None:
    """Where the run in `folder` must go before `run` is written there, and why."""
    if not (folder / SCORECARD).is_file():
        return None
    earlier = Holdings.at(folder)
    later = Holdings.of(run.scorecard, run.records)
    if not (why := earlier.advantage(later) if earlier else "cannot be read by this release"):
        return None
    places = (Path(f"{folder}{_KEPT}{number if number > 1 else ''}") for number in count(1))

    def is_free(place: Path) -> bool:
        """A run that was kept before gives way to one that is at least as good."""
        if not place.exists():
            return True
        own_files = any(not (folder / file.name).exists() for file in place.glob("*"))
        if not earlier or own_files or in_use(place) or not (kept := Holdings.at(place)):
            return False
        return not kept.advantage(earlier)

    return next(filter(is_free, places)), why
