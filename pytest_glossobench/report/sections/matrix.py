"""The matrix of writers and readers."""

from collections.abc import Iterator

from pytest_glossobench.core.blocks import (
    Block,
    Cell,
    Grid,
    Number,
    Section,
    Text,
    interval,
    text_of,
)
from pytest_glossobench.core.outcome import Estimate
from pytest_glossobench.results.compare.comparison import ALPHA
from pytest_glossobench.results.compare.matrix import Matrix, ModeMatrix

TITLE = "Who understands whom"
_LEGEND = "Each row is a writer and each column a reader. * marks a model that reads itself."


def matrix_section(matrix: Matrix | None) -> Section:
    if not (matrix and matrix.modes):
        return Section(TITLE, [])
    blocks: list[Block] = [Text(f"{_LEGEND} Scores come with 95% intervals.")]
    for mode, part in matrix.modes.items():
        rows: list[list[Cell]] = [
            [writer, *map(Number, cells)] for writer, *cells in _rows(matrix, part)
        ]
        blocks += [Grid(("Writer", *matrix.readers), rows, mode), Text(_finding(part))]
    return Section(TITLE, blocks)


def _rows(matrix: Matrix, part: ModeMatrix) -> Iterator[list[str]]:
    for writer, scores in zip(matrix.writers, part.scores, strict=True):
        pairs = zip(matrix.readers, scores, strict=True)
        yield [writer, *(_cell(score, own=reader == writer) for reader, score in pairs)]


def _cell(estimate: Estimate, own: bool) -> str:
    errors = f", {estimate.errors} of {estimate.n} unanswered" if estimate.errors else ""
    return f"{estimate.score:.3f}{'*' * own} {text_of(interval(estimate.ci))}{errors}"


def _finding(part: ModeMatrix) -> str:
    if not (test := part.own_advantage):
        return f"Whether a model reads its own messages better is not tested: {part.untested}."
    if test.p_holm > ALPHA:
        finding = "These cases do not show that a model reads its own messages better"
    else:
        finding = f"A model reads its own messages {'better' if test.diff > 0 else 'worse'}"
    bounds = text_of(interval(test.ci, "+.3f"))
    return (
        f"{finding} than others': {test.diff:+.3f} {bounds} on {test.n} cases, "
        f"allowing for each writer's and reader's skill (Holm-corrected p = {test.p_holm:.2g})."
    )
