"""A run, with what its folder holds beside it."""

import inspect
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from pytest_glossobench.core.blocks import (
    Block,
    Headline,
    Notice,
    Opening,
    Plots,
    Section,
    left_out_if_damaged,
)
from pytest_glossobench.core.mode import AnyMode
from pytest_glossobench.core.registry import all_modes
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.report.sections.study import study_parts
from pytest_glossobench.report.sections.surface import surface_parts
from pytest_glossobench.results.compare.comparison import short_names
from pytest_glossobench.results.store.review import Grade, load_reviews

FEW = 4
"""Up to this many runs get a column and a colour each. More get a row each."""
_PLACED = Notice | Headline | Opening | Plots | Section


@dataclass(frozen=True)
class Subject:
    run: Run
    grades: Mapping[tuple[str, str], Grade]
    notices: Sequence[Block]

    @classmethod
    def of(cls, run: Run, folder: Path | None) -> "Subject":
        run = replace(run, folder=folder, label=run.scorecard.model_id)
        grades: dict[tuple[str, str], Grade] = {}
        notices: list[Block] = []
        with left_out_if_damaged(run, notices):
            grades = load_reviews(folder, run) if folder else {}
        return cls(run, grades, notices)

    @property
    def label(self) -> str:
        return self.run.label

    @cached_property
    def parts(self) -> list[Block]:
        return mode_parts([self])


def told_apart(subjects: Sequence[Subject]) -> list[Subject]:
    """Labelled with as much of their ids, languages and versions as differs."""
    names = short_names([subject.run for subject in subjects])
    return [
        replace(subject, run=replace(subject.run, label=name))
        for subject, name in zip(subjects, names, strict=True)
    ]


def mode_parts(subjects: Sequence[Subject]) -> list[Block]:
    """What a study and the modes bring to the report. A part that several share is made once."""
    runs = [subject.run for subject in subjects]
    parts = [*study_parts(runs), *surface_parts(runs)]
    sharing = defaultdict(list)
    for mode in modes_in(runs):
        sharing[inspect.getattr_static(mode, "report")].append(mode)
    for modes in sharing.values():
        mode, names = modes[-1], [it.name for it in modes]
        blocks = [
            replace(it, covers=[*names, *it.covers]) if isinstance(it, Opening) else it
            for it in mode.report(runs)
        ]
        parts += [block for block in blocks if isinstance(block, _PLACED)]
        loose = [block for block in blocks if not isinstance(block, _PLACED)]
        parts.append(Section(mode.name, loose))
    return parts


def modes_in(runs: Sequence[Run]) -> list[type[AnyMode]]:
    """The installed modes that any of the runs ran."""
    ran = {name for run in runs for name in run.scorecard.axes}
    return [mode for name, mode in all_modes().items() if name in ran]


def shows_details(mode: str) -> bool:
    return mode in all_modes() and all_modes()[mode].shows_details
