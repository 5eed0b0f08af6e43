"""A study in a report: its findings first, then a plot of each measure, and the tests in tables."""

from collections.abc import Iterator, Sequence

from pytest_glossobench.core.blocks import (
    Block,
    Cell,
    Fold,
    Grid,
    Headline,
    Number,
    Opening,
    Plots,
    Section,
    Text,
    counted,
    interval,
    with_interval,
)
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.core.study import Study, StudyPoint, StudyTest
from pytest_glossobench.core.trends import MOST_PAIRED, TABLES, are_numbers
from pytest_glossobench.files.printing import listed
from pytest_glossobench.files.tables import csv_text
from pytest_glossobench.metrics.paired import Difference
from pytest_glossobench.report.sections.study_contrast import contrast
from pytest_glossobench.report.sections.study_findings import (
    Findings,
    differences_in,
    is_clear,
    levels,
    main_measures,
    spoken,
)
from pytest_glossobench.report.sections.study_languages import language_section
from pytest_glossobench.report.sections.study_plots import StudyPlots, undefined_for
from pytest_glossobench.report.sections.wording import sentence

GROUPS = "groups.csv"

_MOST_CONDITIONS, _MOST_COLUMNS, _MOST_BETWEEN = 4, 4, 3
_ROOM_FOR_A_TABLE = 350
"""Findings of more characters than this give the figures themselves."""
_TESTED = ("95% interval", "p", "Corrected p")


def study_files(study: Study) -> dict[str, str]:
    tables = {name: rows_of(study) for name, rows_of in TABLES.items()}
    return {f"{name}.csv": csv_text(list(rows[0]), rows) for name, rows in tables.items() if rows}


def study_parts(runs: Sequence[Run]) -> list[Block]:
    """Nothing, unless one of them is a study."""
    if not any(run.scorecard.study for run in runs):
        return []
    return _of_several(runs) if runs[1:] else _of_one(runs[0])


def are_separate_studies(runs: Sequence[Run]) -> bool:
    """Rather than runs of one, whose languages could be paired."""
    cards = [run.scorecard for run in runs]
    designs = {(card.language, card.study.by) for card in cards if card.study}
    return len(designs) > 1 and all(card.study for card in cards)


def _of_one(run: Run) -> list[Block]:
    assert run.scorecard.study
    findings, plots = Findings(run.scorecard.study), StudyPlots([run])
    study = findings.study
    leading = [*dict.fromkeys(it.measure for it in findings.leading if it.measure)]
    leading = leading or findings.main[:2]
    tables = {
        "trends": findings.trends,
        "comparisons": findings.comparisons,
        "correlations": findings.links,
    }
    files = listed([GROUPS, *(f"{name}.csv" for name, rows in tables.items() if rows)])
    opening = Opening(
        measured=[Headline(_design(run, study))],
        result=[Headline(it.text) for it in findings.leading],
        doubts=[Headline(sentence(it)) for it in _doubts(findings)],
        next=[
            Headline(
                f"The page plots every measure. All figures and tests are in {files}.",
                "study",
                "Study",
            )
        ],
        figures=[*_glance(findings), Plots([it for name in leading for it in plots.of(name)])],
        covers=[name for name in run.scorecard.axes if name in study.measures],
    )
    blocks = [*_plots(plots, [study], leading), *_tables(findings)]
    has_words = "ease" in findings.main or "topsim" in study.measures
    return [opening, Section("Study", blocks), *([language_section(run)] if has_words else [])]


def _of_several(runs: Sequence[Run]) -> list[Block]:
    studies = {run.label: run.scorecard.study for run in runs if run.scorecard.study}
    first, (tests, limits) = next(iter(studies.values())), contrast(runs)
    main = list(dict.fromkeys(name for it in studies.values() for name in main_measures(it)))
    found, plots = list(differences_in(tests, main, first, str))[:_MOST_BETWEEN], StudyPlots(runs)
    result = [it.text for it in found]
    if tests and not found:
        result = ["The studies do not clearly differ in any of the main measures."]
    leading = list(dict.fromkeys([*(it.measure for it in found), *main]))[:_MOST_COLUMNS]
    leading *= are_separate_studies(runs)
    blocks: list[Block] = [*map(Text, limits), *_plots(plots, [*studies.values()], leading)]
    if tests:
        method = "Welch's t-test between their units. Slopes are over the times that both have."
        blocks += [Text(f"{method} {_corrected(tests)}"), _comparison_grid(tests, first)]
    for label, study in studies.items():
        findings = Findings(study)
        blocks.append(
            Fold(label, [*(Text(it.text) for it in findings.leading), *_tables(findings)])
        )
    sizes = [f"{label} ({counted(len(it.groups), 'language')})" for label, it in studies.items()]
    said, doubts = (result, limits) if result else (limits, [])
    opening = Opening(
        measured=[Headline(f"{len(studies)} studies: {listed(sizes)}.")],
        result=[*map(Headline, said[:_MOST_BETWEEN])],
        doubts=[*map(Headline, doubts[:_MOST_BETWEEN])],
        next=[Headline("See every test, and each study's own findings.", "study", "Study")],
        figures=[Plots([it for name in leading for it in plots.of(name)])],
    )
    return [opening, Section("Study", blocks)]


def _design(run: Run, study: Study) -> str:
    parts = []
    for column in study.by:
        count = len({group.key[column] for group in study.groups})
        span = f"{study.times[0]} to {study.times[-1]}" if column == study.time else f"{count:,}"
        parts += [f"{column} ({span})"] if count > 1 else []
    by = f", by {listed(parts)}" if parts else ""
    text = f"{counted(len(study.groups), 'language')}{by}, each scored on its own."
    models = run.scorecard.provenance.models.values()
    names = dict.fromkeys(str(it.get("name")).rpartition("/")[2] for it in models)
    return text + (f" It used {listed(list(names))}." if names else "")


def _doubts(findings: Findings) -> Iterator[str]:
    study = findings.study
    gaps = {spoken(name): undefined_for(study, name) for name in findings.main}
    parts = [f"{name} for {n:,} of {of:,}" for name, (n, of) in gaps.items() if n]
    if parts:
        yield f"some languages have no value, and are left out: {listed(parts)}"


def _glance(findings: Findings) -> list[Block]:
    """The main measures' means in each condition, at its first time and its last."""
    study, names = findings.study, findings.main[:_MOST_COLUMNS]
    if not study.points[1:] or sum(len(it.text) for it in findings.leading) > _ROOM_FOR_A_TABLE:
        return []
    rows: list[Sequence[Cell]] = []
    for condition in list(findings.conditions)[:_MOST_CONDITIONS]:
        points = [point for point in study.points if point.condition == condition]
        rows.append((condition, *(_first_to_last(points, name) for name in names)))
    if rest := len(findings.conditions) - len(rows):
        rows.append((f"({rest:,} more)", *[""] * len(names)))
    corner = "first → last" if study.times[1:] else "mean"
    return [Grid((corner, *names), rows)] if names else []


def _first_to_last(points: Sequence[StudyPoint], name: str) -> Cell:
    values = [point.measures[name].score for point in points if name in point.measures]
    return Number(" → ".join(levels(values[0], *values[1:][-1:]))) if values else None


def _plots(plots: StudyPlots, studies: Sequence[Study], shown: Sequence[str]) -> list[Block]:
    """Of the measures that are not `shown` already."""
    main = dict.fromkeys(name for study in studies for name in main_measures(study))
    rest = dict.fromkeys(name for study in studies for name in study.measures if name not in main)
    about = "Each language is scored on its own rows. Intervals are 95%, over "
    if units := " or ".join(dict.fromkeys(study.unit for study in studies if study.unit)):
        about += f"each {units}, whose own values are drawn faintly."
    else:
        about += "a language's rows."
    if len(plots.conditions) > plots.most:
        about += f" The plots show the first {plots.most} of {len(plots.conditions):,} conditions."
    first, others = (
        [plot for name in names if name not in shown for plot in plots.of(name)]
        for names in (main, rest)
    )
    folded = [Fold(counted(len(others), "further measure"), [Plots(others)])] if others else []
    return [Text(about), *([Plots(first)] if first else []), *folded]


def _tables(findings: Findings) -> Iterator[Block]:
    study, several = findings.study, len(findings.conditions) > 1
    unit = f"each {study.unit or 'language'}"
    if findings.trends:
        step = study.time if are_numbers(study.times) else f"step in the order of {study.time}"
        method = (
            f"A trend is the mean of the least-squares slopes of {unit}, for one {step}, with "
            f"Student's t-test. {_corrected(findings.trends)}"
        )
        rows: list[Sequence[Cell]] = [
            (it.measure, it.condition * several, it.first, it.last, it.n, *_figures(it))
            for it in findings.trends
        ]
        grid = Grid(
            ("Measure", "Condition", "First", "Last", "Units", "Slope", *_TESTED), rows, "Trends"
        )
        yield from (Text(method), grid.without_blanks())
    if tests := findings.comparisons:
        method = "Conditions are compared by a paired test on the meanings that they share."
        if study.unit:
            method = f"Conditions are compared by Welch's t-test, in which {unit} counts once."
        method += " Each meets only the first." * (len(findings.conditions) > MOST_PAIRED)
        yield from (Text(f"{method} {_corrected(tests)}"), _comparison_grid(tests, study))
    if findings.links:
        method = (
            f"Spearman's correlation over the languages, in whose test {unit} counts once. "
            "Measures that follow the same conditions or times will correlate. "
            + _corrected(findings.links)
        )
        rows = [(it.own, it.measure, it.n, it.units, *_figures(it)) for it in findings.links]
        grid = Grid(
            ("Your column", "Measure", "Languages", "Units", "rho", *_TESTED),
            rows,
            "Your columns against ours",
        )
        yield from (Text(method), grid)
    yield Fold("Every mean, with its interval", [_mean_grid(study, several)])


def _corrected(tests: Sequence[Difference]) -> str:
    count = sum(bool(it.ci) or it.p < 1 for it in tests)
    return f"p is corrected for these {count:,} tests (Holm), and * marks a finding." * (count > 1)


def _figures(test: Difference) -> tuple[Cell, ...]:
    ps: tuple[Cell, ...] = (None, None)
    if test.ci or test.p < 1:
        ps = Number(f"{test.p:.2g}"), Number(f"{test.p_holm:.2g}{' *' * is_clear(test)}")
    form = "+.3f" if abs(test.diff) >= 0.01 or not test.diff else "+.2g"
    return Number(f"{test.diff:{form}}"), interval(test.ci, form), *ps


def _comparison_grid(tests: Sequence[StudyTest], study: Study) -> Grid:
    rows: list[Sequence[Cell]] = [
        (
            it.measure,
            "slope" if it.of == "slope" else f"{study.time} {it.time}" if it.time else "",
            *(it.a, it.b, *_figures(it)),
        )
        for it in sorted(tests, key=lambda it: it.p)
    ]
    columns = ("Measure", "In", "A", "B", "A - B", *_TESTED)
    return Grid(columns, rows, "Conditions compared").without_blanks()


def _mean_grid(study: Study, several: bool) -> Grid:
    rows: list[Sequence[Cell]] = [
        (
            *(point.condition * several, point.time or "", point.languages),
            *map(with_interval, map(point.measures.get, study.measures)),
        )
        for point in study.points
    ]
    return Grid(
        ("condition", study.time or "", "languages", *study.measures), rows
    ).without_blanks()
