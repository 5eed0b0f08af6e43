"""Several runs in one table, and their paired differences."""

from collections.abc import Sequence

from pytest_glossobench.core.blocks import (
    Badge,
    Block,
    Cell,
    Facts,
    Grid,
    Number,
    Section,
    Term,
    Text,
    interval,
    with_interval,
)
from pytest_glossobench.report.scores import estimates, modes_of
from pytest_glossobench.report.subject import Subject
from pytest_glossobench.report.wording import meaning_of
from pytest_glossobench.results.comparison import ALPHA, Contrast, compare_runs

_ABOUT = (
    "Each run minus the first, as a mean over their shared cases, with a paired permutation test. "
    "The p-values are Holm-corrected across a table's modes (ms stands apart), not across runs."
)


def wide_grid(subjects: Sequence[Subject]) -> Grid:
    figures = [estimates(subject.run.scorecard) for subject in subjects]
    modes = modes_of(figures)
    rows = [
        (Term(mode, meaning_of(mode)), *(with_interval(each.get(mode)) for each in figures))
        for mode in modes
    ]
    return Grid(("Mode", *(subject.label for subject in subjects)), rows, total="ms")


def difference_blocks(subjects: Sequence[Subject]) -> list[Block]:
    first, *others = subjects
    return [Text(_ABOUT), *(_differences(first, other) for other in others)]


def _differences(first: Subject, other: Subject) -> Section:
    comparison = compare_runs(other.run, first.run)
    contrasts = comparison.axes | ({"ms": comparison.ms} if comparison.ms else {})
    rows = [_row(mode, contrasts[mode]) for mode in modes_of([contrasts])]
    columns = ("Mode", "n", "Difference", "95% interval", "p", "Finding")
    grid = Grid(columns, rows, total="ms") if rows else Text("They share no case.")
    parity = [("no parity", ", ".join(comparison.parity))] if comparison.parity else []
    notes = Facts([*parity, *(("note", note) for note in comparison.notes)])
    return Section(f"{other.label} (A) minus {first.label} (B)", [grid, notes])


def _row(mode: str, contrast: Contrast) -> Sequence[Cell]:
    if contrast.p_holm > ALPHA:
        finding = Badge("not told apart", "plain")
    else:
        finding = Badge("higher", "good") if contrast.diff > 0 else Badge("lower", "bad")
    difference, p = Number(f"{contrast.diff:+.3f}"), Number(f"{contrast.p_holm:.2g}")
    return Term(mode), contrast.n, difference, interval(contrast.ci, "+.3f"), p, finding
