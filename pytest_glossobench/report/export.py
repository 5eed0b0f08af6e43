"""A report's figures as files for a paper: CSV, a LaTeX table, and the plots."""

from collections.abc import Iterator, Sequence

from pytest_glossobench.core.blocks import (
    Notice,
    Plot,
    Scale,
    plots_in,
)
from pytest_glossobench.core.scorecard import CASE_FIELDS
from pytest_glossobench.errors import InputError, Problem
from pytest_glossobench.files.escape import path_part
from pytest_glossobench.files.tables import column_name, csv_text
from pytest_glossobench.report.render.drawing import FORMATS, Format, as_file
from pytest_glossobench.report.render.latex import latex, tabular
from pytest_glossobench.report.render.plot_layout import XY
from pytest_glossobench.report.sections.contents import Contents
from pytest_glossobench.report.sections.score_plots import register_plots, score_plots
from pytest_glossobench.report.sections.scores import score_grid, scores_of
from pytest_glossobench.report.sections.side_by_side import scores_grid
from pytest_glossobench.report.sections.study import GROUPS, study_files
from pytest_glossobench.report.sections.subject import Subject


def exported_files(
    subjects: Sequence[Subject],
    measures: Sequence[str] = (),
    forms: Sequence[Format] = FORMATS,
    inches: XY | None = None,
) -> dict[str, str | bytes]:
    """With `measures`, only their plots."""
    contents = Contents(subjects)
    files: dict[str, str | bytes] = {
        "scores.csv": _scores_csv(subjects),
        "cases.csv": _cases_csv(subjects),
        "scores.tex": _scores_tex(contents),
    }
    curves = list({it.name: it for it in plots_in(contents.parts)}.values())
    plots = [*score_plots(subjects), *register_plots(subjects), *curves]
    for plot in _chosen(plots, measures) if measures else plots:
        files |= {f"{plot.name}.{form}": as_file(plot, form, inches) for form in forms}
        files |= {f"{plot.name}.csv": _plot_csv(plot)} if plot in curves else {}
    return files


def _chosen(plots: Sequence[Plot], measures: Sequence[str]) -> Iterator[Plot]:
    """A study's plots go by their measures, and the others by the names of their files."""
    known = {column_name(plot.name.removeprefix("study-")): plot for plot in plots}
    for name in measures:
        if not (plot := known.get(column_name(path_part(column_name(name))))):
            remedy = f"Choose from {', '.join(known)}" if known else "Leave out --measures"
            raise InputError(Problem(f"there is no plot of {name!r}", remedy))
        yield plot


def groups_file(subjects: Sequence[Subject]) -> dict[str, str]:
    """The long table, with a row for each language or run; and a lone study's tests."""
    if not subjects[1:]:
        study = subjects[0].run.scorecard.study
        return study_files(study) if study else {}
    rows = [row for subject in subjects for row in _group_rows(subject)]
    measures = scores_of(subject.run.scorecard for subject in subjects)
    names = dict.fromkeys(name for row in rows for name in row)
    columns = [*(it for it in names if it not in measures), *(it for it in measures if it in names)]
    return {GROUPS: csv_text(columns, ([*map(row.get, columns)] for row in rows))}


def _group_rows(subject: Subject) -> list[dict[str, object]]:
    card = subject.run.scorecard
    run: dict[str, object] = {
        "run": subject.label,
        "language": card.language,
        "model_id": card.model_id,
    }
    scores: dict[str, object] = {name: it.score for name, it in card.scores().items()}
    own = card.study.rows() if card.study else [{"n": len(subject.run.language.rows), **scores}]
    # A study may have a column of its own called `run` or `language`.
    return [{f"_{k}" if k in row else k: it for k, it in run.items()} | row for row in own]


def _scores_csv(subjects: Sequence[Subject]) -> str:
    columns = ("run", "language", "model_id", "bench_version", "extent", "rankable")
    figures = ("mode", "condition", "score", "ci_low", "ci_high", "n", "errors")
    return csv_text((*columns, *figures), (row for it in subjects for row in _score_rows(it)))


def _score_rows(subject: Subject) -> Iterator[Sequence[object]]:
    card = subject.run.scorecard
    run = (subject.label, card.language, card.model_id, card.bench_version)
    for mode, summary in card.scores().items():
        for name, it in {"language": summary, **summary.controls}.items():
            counts = (it.n, it.errors) if mode in card.axes else (summary.n or None, None)
            figures = (it.score, *(it.ci or (None, None)), *counts)
            yield *run, card.extent, card.rankable, mode, name, *figures


def _cases_csv(subjects: Sequence[Subject]) -> str:
    rows = (
        (
            subject.label,
            *(getattr(record, name) for name in CASE_FIELDS),
            grade.grade if (grade := subject.grades.get((record.mode, record.id))) else None,
        )
        for subject in subjects
        for record in subject.run.records
    )
    return csv_text(("run", *CASE_FIELDS, "grade"), rows)


def _plot_csv(plot: Plot) -> str:
    def named(scale: Scale, value: float) -> object:
        return scale.names[round(value)] if scale.names else value

    rows = [
        (
            *(series.label, named(plot.x, it.x), named(plot.y, it.y)),
            *(*(it.x_ci or (None, None)), *(it.y_ci or (None, None)), it.label or None),
        )
        for series in plot.series
        if series.style not in ("cloud", "faint")
        for it in series.points
    ]
    names: tuple[str, ...] = ("series", plot.x.label, plot.y.label or "name")
    names += ("x_low", "x_high", "y_low", "y_high", "label")
    kept = [i for i in range(len(names)) if i < 3 or any(row[i] is not None for row in rows)]
    return csv_text([names[i] for i in kept], ([row[i] for i in kept] for row in rows))


def _scores_tex(contents: Contents) -> str:
    subjects = contents.subjects
    grid = scores_grid(subjects) if subjects[1:] else score_grid(subjects[0].run.scorecard)
    caveats = [f"% {latex(text)}" for text in _caveats(contents)]
    return "\n".join([r"% Needs \usepackage{booktabs}.", *caveats, *tabular(grid)]) + "\n"


def _caveats(contents: Contents) -> Iterator[str]:
    for it in contents.first_screen:
        if isinstance(it, Notice):
            yield f"{it.lead} {it.text}"
        else:
            yield from (headline.text for headline in (*it.failed, *it.doubts))
