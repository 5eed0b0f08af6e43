"""The plots that set several runs' scores side by side."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import cast, get_args

from pytest_glossobench.core.blocks import (
    ControlStyle,
    Plot,
    Plots,
    Point,
    Scale,
    Series,
    Style,
    plot_of,
)
from pytest_glossobench.files.escape import path_part
from pytest_glossobench.report.sections.scores import registers, scores_of
from pytest_glossobench.report.sections.subject import FEW, Subject
from pytest_glossobench.report.sections.wording import (
    CONTROLS,
    DIRECTIONS,
    about,
    sentence,
    title_of,
)

_MOST_NAMED = 40
_OTHER_MARKS: dict[str, Style] = {"builtin": "ring", "ideal": "dot"}


def score_plots(subjects: Sequence[Subject]) -> list[Plot]:
    if len(subjects) > FEW:
        return _by_run(subjects)
    cards = [subject.run.scorecard for subject in subjects]
    figures = [{name: it for name, it in card.scores().items() if it.of_cases} for card in cards]
    modes = [name for name in scores_of(cards) if any(name in it for it in figures)]
    series = []
    controls: dict[str, list[Point]] = {name: [] for name in CONTROLS}
    for place, (subject, each) in enumerate(zip(subjects, figures, strict=True)):
        height = {mode: modes.index(mode) + _offset(place, len(subjects)) for mode in each}
        points = [Point(it.score, height[mode], it.ci) for mode, it in each.items()]
        series.append(Series(subject.label, points, "dot", place))
        for mode, summary in each.items():
            for name in controls.keys() & summary.controls.keys():
                controls[name].append(Point(summary.controls[name].score, height[mode]))
    for name, points in controls.items():
        style = cast(Style, name) if name in get_args(ControlStyle) else _OTHER_MARKS[name]
        series.append(Series(name, points, style, None))
    caption = "Each score with its 95% interval, and its controls."
    return plot_of("scores", "Scores", caption, Scale("score"), Scale("", names=modes), series)


def register_plots(subjects: Sequence[Subject]) -> list[Plot]:
    if len(subjects) > FEW:
        return []
    figures = [registers(subject.run.scorecard) for subject in subjects]
    names = list(dict.fromkeys(name for each in figures for name in each))
    series = [
        Series(
            subject.label,
            [Point(ms, names.index(name) + _offset(i, len(subjects))) for name, ms in each.items()],
            "dot",
            i,
        )
        for i, (subject, each) in enumerate(zip(subjects, figures, strict=True))
    ]
    caption = "The mean score on the rows of each register."
    return plot_of("registers", "Registers", caption, Scale("ms"), Scale("", names=names), series)


def uncrowded(plots: Plots, subjects: Sequence[Subject]) -> Plots:
    """A mode's plots, in which many runs' series of one kind become one."""
    labels = [subject.label for subject in subjects]
    return Plots([_merged(it, labels) for it in plots.plots]) if labels[FEW:] else plots


def _by_run(subjects: Sequence[Subject]) -> list[Plot]:
    """A plot for each score, with a row for each run."""
    figures = [subject.run.scorecard.scores() for subject in subjects]
    labels = [subject.label for subject in subjects]
    named = len(labels) <= _MOST_NAMED
    runs = Scale("", names=labels) if named else Scale("run, in the table's order", "count")
    plots = []
    for name, score in scores_of(subject.run.scorecard for subject in subjects).items():
        points = [
            Point(it.score, place, x_ci=it.ci) if named else Point(place + 1, it.score)
            for place, each in enumerate(figures)
            if (it := each.get(name))
        ]
        series = Series("with its 95% interval" if named else "a run", points, "dot")
        x, y = (Scale(name, "linear"), runs) if named else (runs, Scale(name, "linear"))
        stem = "scores" if name == "ms" else f"scores-{path_part(name)}"
        caption = sentence("; ".join(filter(None, (about(score), DIRECTIONS[score.direction]))))
        plots += plot_of(stem, title_of(name), caption, x, y, [series])
    return plots


def _merged(plot: Plot, labels: Sequence[str]) -> Plot:
    kinds: dict[str, list[Series]] = defaultdict(list)
    for series in plot.series:
        whose = [it for it in labels if f"{series.label}: ".startswith(f"{it}: ")]
        kind = series.label[len(max(whose, key=len)) + 2 :] if whose else series.label
        kinds[kind].append(series)
    merged = [
        replace(each[0], colour=colour) if len(each) == 1 else _as_one(kind, each, colour)
        for colour, (kind, each) in enumerate(kinds.items())
    ]
    return replace(plot, series=merged)


def _as_one(kind: str, each: Sequence[Series], colour: int) -> Series:
    if each[0].style in ("dot", "ring"):
        dots = [replace(point, label=series.label) for series in each for point in series.points]
        far = {max(dots, key=lambda it: (it.x, it.y)), max(dots, key=lambda it: (it.y, it.x))}
        points = [it if it in far else Point(it.x, it.y) for it in dots]
        return Series(kind or "a run", points, "dot", colour)
    heights = defaultdict(list)
    for point in (point for series in each for point in series.points):
        heights[point.x].append(point.y)
    points = [Point(x, fmean(ys), y_ci=(min(ys), max(ys))) for x, ys in sorted(heights.items())]
    return Series(f"{kind or 'all'}: the runs' mean and range", points, "band", colour)


def _offset(place: int, count: int) -> float:
    return (place - (count - 1) / 2) * min(0.25, 0.75 / count)
