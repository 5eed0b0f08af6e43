"""The plots that set several runs' scores side by side."""

from collections.abc import Sequence
from typing import cast

from pytest_glossobench.core.blocks import Plot, Point, Scale, Series, Style, plot_of
from pytest_glossobench.report.scores import estimates, modes_of, registers
from pytest_glossobench.report.subject import Subject
from pytest_glossobench.report.wording import CONTROLS


def score_plots(subjects: Sequence[Subject]) -> list[Plot]:
    figures = [estimates(subject.run.scorecard) for subject in subjects]
    modes = modes_of(figures)
    series = []
    controls: dict[str, list[Point]] = {name: [] for name in CONTROLS}
    for place, (subject, each) in enumerate(zip(subjects, figures, strict=True)):
        height = {mode: modes.index(mode) + _offset(place, len(subjects)) for mode in each}
        points = [Point(it.score, height[mode], it.ci) for mode, it in each.items()]
        series.append(Series(subject.label, points, "dot", place))
        for mode, summary in each.items():
            for name in controls.keys() & summary.controls.keys():
                controls[name].append(Point(summary.controls[name].score, height[mode]))
    series += [Series(name, points, cast(Style, name), None) for name, points in controls.items()]
    caption = "Each score with its 95% interval, and its controls."
    return plot_of("scores", "Scores", caption, Scale("score"), Scale("", names=modes), series)


def register_plots(subjects: Sequence[Subject]) -> list[Plot]:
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


def _offset(place: int, count: int) -> float:
    return (place - (count - 1) / 2) * min(0.25, 0.75 / count)
