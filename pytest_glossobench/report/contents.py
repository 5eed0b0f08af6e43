"""What a report says, and in what order, whatever its format."""

from collections.abc import Sequence
from dataclasses import replace

from pytest_glossobench.core.blocks import (
    Badge,
    Block,
    Facts,
    Fold,
    Grid,
    Notice,
    Plot,
    Plots,
    Section,
    Text,
)
from pytest_glossobench.report import background, scores
from pytest_glossobench.report.case_lists import clipped, verdict_of
from pytest_glossobench.report.checklist import checklist, parity
from pytest_glossobench.report.score_plots import register_plots, score_plots
from pytest_glossobench.report.side_by_side import difference_blocks, wide_grid
from pytest_glossobench.report.subject import Subject, mode_parts

_WORST = 10


def title_of(subjects: Sequence[Subject]) -> str:
    return ", ".join(dict.fromkeys(subject.run.language.name for subject in subjects))


def subtitle_of(subjects: Sequence[Subject]) -> str:
    return f"{len(subjects)} runs side by side" if subjects[1:] else subjects[0].label


def counts(subjects: Sequence[Subject]) -> Block:
    if subjects[1:]:
        return Facts([(subject.label, scores.verdict_line(subject.run)) for subject in subjects])
    return Text(scores.verdict_line(subjects[0].run))


def notices(subjects: Sequence[Subject]) -> list[Notice]:
    """One that several runs share is given once."""
    whose: dict[Notice, list[str]] = {}
    for subject in subjects:
        for it in (
            *scores.notices(subject.run.scorecard),
            *mode_parts([subject]),
            *subject.notices,
        ):
            if isinstance(it, Notice):
                whose.setdefault(it, []).append(subject.label)
    if not subjects[1:]:
        return list(whose)
    found = [replace(it, text=f"{it.text} ({', '.join(labels)})") for it, labels in whose.items()]
    fair = parity([subject.run for subject in subjects])
    return found if fair.met else [*found, Notice("No parity.", fair.reason)]


def sections(subjects: Sequence[Subject]) -> list[Section]:
    """All but the cases, which each format lists in its own way."""
    found = _of_several(subjects) if subjects[1:] else _of_one(subjects[0])
    return [section for section in found if section.blocks]


def brief(subjects: Sequence[Subject]) -> list[Block]:
    """For a pull request."""
    blocks = [counts(subjects), *notices(subjects)]
    if not subjects[1:]:
        return [*blocks, scores.score_grid(subjects[0].run.scorecard), *_gates(subjects[0])]
    return [*blocks, wide_grid(subjects), *(Section(it.label, _gates(it)) for it in subjects)]


def _from_modes(subjects: Sequence[Subject]) -> tuple[list[Plot], list[Section]]:
    parts = mode_parts(subjects)
    plots = [plot for part in parts if isinstance(part, Plots) for plot in part.plots]
    return plots, [part for part in parts if isinstance(part, Section)]


def _of_one(subject: Subject) -> list[Section]:
    card = subject.run.scorecard
    plots, own_sections = _from_modes([subject])
    return [
        Section("Scorecard", scores.scorecard_blocks(card)),
        Section("Gates", scores.gate_blocks(card)),
        Section("Plots", [Plots(plots)] if plots else []),
        Section("Registers", scores.register_blocks(card)),
        *own_sections,
        Section("Modes", scores.mode_blocks(card)),
        Section("Structure", background.structure_blocks(card)),
        Section("Grades", background.grade_blocks(subject)),
        _credibility([subject]),
        Section("Provenance", background.provenance_blocks(card)),
    ]


def _of_several(subjects: Sequence[Subject]) -> list[Section]:
    own_plots, own_sections = _from_modes(subjects)
    groups = [*score_plots(subjects), *register_plots(subjects)], own_plots
    return [
        Section("Scores", [Text("With 95% intervals."), wide_grid(subjects)]),
        Section("Plots", [Plots(plots) for plots in groups if plots]),
        Section("Differences", difference_blocks(subjects)),
        *own_sections,
        _credibility(subjects),
        Section("Runs", [Section(subject.label, _one_of_several(subject)) for subject in subjects]),
    ]


def _one_of_several(subject: Subject) -> list[Block]:
    card = subject.run.scorecard
    detail = {
        "Modes": scores.mode_blocks(card),
        "Structure": background.structure_blocks(card),
        "Grades": background.grade_blocks(subject),
        "Provenance": background.provenance_blocks(card),
    }
    folds = [Fold(title, blocks) for title, blocks in detail.items() if blocks]
    return [*scores.gate_blocks(card), *scores.scorecard_blocks(card), *folds]


def _credibility(subjects: Sequence[Subject]) -> Section:
    rows = [
        (check.name, Badge("met", "good") if check.met else Badge("not met", "warn"), check.reason)
        for check in checklist([subject.run for subject in subjects])
    ]
    return Section("Credibility", [Grid(("Check", "Status", "Why"), rows)])


def _gates(subject: Subject) -> list[Block]:
    card = subject.run.scorecard
    records = {f"{record.mode}[{record.id}]": record for record in subject.run.records}
    # A regression gate is one mode's, and names its cases by id alone.
    worse = dict.fromkeys(
        f"{gate.name.removeprefix('regression:')}[{case}]" if ":" in gate.name else case
        for gate in card.gates
        for case in gate.worse
    )
    rows = [
        (it.mode, it.id, verdict_of(it), it.score, clipped(it.message), clipped(it.reason))
        for it in (records[name] for name in worse if name in records)
    ]
    title = "Worse than in the baseline"
    title += f": {_WORST} of {len(rows):,} cases" if len(rows) > _WORST else ""
    grid = Grid(("Mode", "Case", "Verdict", "Score", "Message", "Why"), rows[:_WORST], title)
    return [*scores.gate_blocks(card, brief=True), *([grid] if rows else [])]
