"""A study in a report: each measure by condition and over time, and the tests between them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from pytest_glossobench.core.blocks import (
    Badge,
    Block,
    Cell,
    Fold,
    Grid,
    Headline,
    Number,
    Opening,
    Plot,
    Plots,
    Point,
    Scale,
    Section,
    Series,
    Text,
    counted,
    interval,
    plot_of,
    with_interval,
)
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.core.study import TRANSMISSION_ERROR, Study, StudyPoint, StudyTest
from pytest_glossobench.files.escape import path_part
from pytest_glossobench.files.tables import csv_text
from pytest_glossobench.language.study import is_number, natural_order
from pytest_glossobench.report.wording import meaning_of, title_of
from pytest_glossobench.results.comparison import ALPHA

GROUPS = "groups.csv"

_MOST_LINES, _MOST_DOTS, _MOST_ROWS, _MOST_TESTS = 8, 24, 24, 3
_DETAIL = ("posdis", "bosdis", "entropy", "learning_bits")
_ERROR = (
    f"{TRANSMISSION_ERROR} is how far a language's messages are from those of the time before, "
    "from 0 (the same) to 1 (nothing in common)."
)

ByCondition = Mapping[str, Sequence[StudyPoint]]


def groups_csv(study: Study) -> str:
    rows = study.rows()
    return csv_text(list(rows[0]), rows)


def study_parts(runs: Sequence[Run]) -> list[Block]:
    """Nothing, unless one of them is a study."""
    card = runs[0].scorecard
    opening = [_opening(card.study, list(card.axes))] if card.study and not runs[1:] else []
    return [*opening, study_section(runs)]


def _opening(study: Study, modes: Sequence[str]) -> Opening:
    conditions = len(_by_condition(study))
    design = [counted(conditions, "condition")] if conditions > 1 else []
    for column in filter(None, (study.unit, study.time)):
        values = {group.key[column] for group in study.groups}
        design.append(f"{counted(len(values), 'value')} of {column}")
    parts = f" ({', '.join(design)})" if design else ""
    text = f"A study of {counted(len(study.groups), 'language')}{parts}, each scored on its own."
    found = [f"{_finding(it)}." for it in _findings(study)[:_MOST_TESTS]]
    if study.tests and all(test.p_holm > ALPHA for test in study.tests):
        found = ["No two conditions differ significantly."]
    main = study.replace(measures=_main_measures(study))
    return Opening(
        measured=[Headline(text)],
        result=list(map(Headline, found)),
        next=[Headline("See how the languages differ.", "study", "Study")],
        figures=[_point_grid(main, _shown_points(study)[:_MOST_ROWS], intervals=False)],
        covers=modes,
    )


def study_section(runs: Sequence[Run]) -> Section:
    """Several runs' studies share their plots."""
    studies = [(run.label, run.scorecard.study) for run in runs if run.scorecard.study]
    if not studies:
        return Section("Study", [])
    lines: dict[str, Sequence[StudyPoint]] = {}
    tables: list[Block] = []
    for label, study in studies:
        own = _by_condition(study)
        for name, points in own.items():
            lines[_line_name(name if len(own) > 1 else "", label if studies[1:] else "", study)] = (
                points
            )
        tables += [Section(label, _tables(study))] if studies[1:] else _tables(study)
    measures = dict.fromkeys(name for _, study in studies for name in study.measures)
    time = next((study.time for _, study in studies if study.time), None)
    units = " or ".join(dict.fromkeys(study.unit for _, study in studies if study.unit))
    spread = f"over each {units}" if units else "over a language's rows, where there is one"
    about = f"Each language is scored on its own rows. Intervals are 95%, {spread}."
    about += f" {_ERROR}" if TRANSMISSION_ERROR in measures else ""
    most = _MOST_LINES if time else _MOST_DOTS
    if len(lines) > most:
        about += f" The plots show the first {most} of {len(lines):,} conditions."
    shown = dict(list(lines.items())[:most])
    plots = [
        plot
        for name in measures
        for plot in (_over_time(name, time, shown) if time else _side_by_side(name, shown))
    ]
    return Section("Study", [Text(about), Plots(plots), *tables])


def _main_measures(study: Study) -> tuple[str, ...]:
    """As many as a terminal has room for."""
    return tuple(name for name in study.measures if name not in _DETAIL)


def _findings(study: Study) -> list[StudyTest]:
    """The significant differences in the main measures, the surest first."""
    found = (it for it in study.tests if it.p_holm <= ALPHA and it.measure not in _DETAIL)
    return sorted(found, key=lambda test: test.p_holm)


def _line_name(condition: str, run: str, study: Study) -> str:
    alone = f"mean over each {study.unit}, with its 95% band" if study.unit else "the language"
    return ": ".join(filter(None, (run, condition))) or alone


def _by_condition(study: Study) -> ByCondition:
    found = defaultdict(list)
    for point in study.points:
        found[point.condition].append(point)
    return found


def _shown_points(study: Study) -> list[StudyPoint]:
    """All, if they are few; else each condition's first and last."""
    if len(study.points) <= _MOST_ROWS:
        return list(study.points)
    lines = _by_condition(study).values()
    return [point for points in lines for point in (points[0], *points[1:][-1:])]


def _over_time(measure: str, time: str, lines: ByCondition) -> list[Plot]:
    times = sorted(
        {it.time for each in lines.values() for it in each if it.time}, key=natural_order
    )
    if all(map(is_number, times)):
        places = {it: float(it) for it in times}
        x = Scale(time, "count" if all(it.is_integer() for it in places.values()) else "linear")
    else:
        places, x = {it: place for place, it in enumerate(times)}, Scale(time, names=times)
    series = [
        Series(
            name,
            [
                Point(places[point.time], it.score, y_ci=it.ci)
                for point in points
                if point.time and (it := point.measures.get(measure))
            ],
            "band",
            colour,
        )
        for colour, (name, points) in enumerate(lines.items())
    ]
    title = f"{_spaced(measure).capitalize()} by {time}"
    y = Scale(_spaced(measure), "linear")
    return plot_of(f"study-{path_part(measure)}", title, meaning_of(measure), x, y, series)


def _side_by_side(measure: str, lines: ByCondition) -> list[Plot]:
    dots = [
        Point(it.score, place, x_ci=it.ci)
        for place, points in enumerate(lines.values())
        if (it := points[-1].measures.get(measure))
    ]
    x, y = Scale(_spaced(measure), "linear"), Scale("", names=list(lines))
    title, series = _spaced(measure).capitalize(), [Series("", dots, "dot")]
    return plot_of(f"study-{path_part(measure)}", title, meaning_of(measure), x, y, series)


def _spaced(measure: str) -> str:
    return title_of(measure).replace("_", " ")


def _point_grid(study: Study, points: Sequence[StudyPoint], *, intervals: bool) -> Grid:
    several = len(_by_condition(study)) > 1
    rows: list[Sequence[Cell]] = [
        (
            *([point.condition] if several else []),
            *([point.time] if study.time else []),
            point.languages,
            *(
                it.score if it and not intervals else with_interval(it)
                for it in map(point.measures.get, study.measures)
            ),
        )
        for point in points
    ]
    keys = [*(["condition"] if several else []), *filter(None, [study.time])]
    return Grid((*keys, "languages", *study.measures), rows)


def _tables(study: Study) -> list[Block]:
    blocks: list[Block] = [_point_grid(study, _shown_points(study), intervals=False)]
    if study.tests:
        blocks += [Text(_test_method(study)), _test_grid(study.tests)]
    elif len(_by_condition(study)) > 1 and study.unit:
        blocks.append(Text(f"Conditions are not tested: each needs two values of {study.unit}."))
    every = _point_grid(study, study.points, intervals=True)
    return [*blocks, Fold("Every mean, with its interval", [every])]


def _test_method(study: Study) -> str:
    when = f" at the last {study.time} that they share" if study.time else ""
    how = (
        f"Welch's t-test, in which each {study.unit} counts once"
        if study.unit
        else "a paired test on the meanings that they share"
    )
    return f"Conditions are compared{when} by {how}. Within a measure, p is Holm-corrected."


def _test_grid(tests: Sequence[StudyTest]) -> Grid:
    rows: list[Sequence[Cell]] = [
        (
            *(it.measure, it.a, it.b, Number(f"{it.diff:+.3f}"), interval(it.ci, "+.3f")),
            Number(f"{it.p_holm:.2g}"),
            Badge(f"{it.a if it.diff > 0 else it.b} is significantly higher", "good")
            if it.p_holm <= ALPHA
            else Badge("not significant", "plain"),
        )
        for it in tests
    ]
    columns = ("Measure", "A", "B", "A - B", "95% interval", "p", "Finding")
    return Grid(columns, rows, "Conditions compared")


def _finding(test: StudyTest) -> str:
    higher, lower = (test.a, test.b) if test.diff > 0 else (test.b, test.a)
    return (
        f"{test.measure} is higher for {higher} than for {lower}, by {abs(test.diff):.3f} "
        f"(significant, p = {test.p_holm:.2g})"
    )
