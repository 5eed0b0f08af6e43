"""The plots of the five axes, for one run or several."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import cast

from pydantic import JsonValue

from pytest_glossobench.report.plot import Plot, Point, Scale, Series, Style
from pytest_glossobench.report.scores import estimates, modes_of, registers
from pytest_glossobench.report.subject import Subject
from pytest_glossobench.report.wording import CONTROLS
from pytest_glossobench.results.scorecard import Run

_CLOUD_STEPS = 40
"""Rows are counted on a grid this fine, so that the plot's size does not grow with the corpus."""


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


def axis_plots(subjects: Sequence[Subject]) -> list[Plot]:
    return [
        *plot_of(
            "learning",
            "Learning curves",
            "With no primer: how often the model is exactly right, and how near it comes.",
            Scale("examples shown (k)", "count"),
            Scale("mean over rows"),
            list(_curves(subjects)),
        ),
        *plot_of(
            "compression-recoverability",
            "Compression against recoverability",
            "Short and still readable is at the top right. Bars are 95% intervals.",
            Scale("compression"),
            Scale("recoverability"),
            list(_trade_offs(subjects)),
        ),
    ]


def plot_of(
    name: str, title: str, caption: str, x: Scale, y: Scale, series: Sequence[Series]
) -> list[Plot]:
    """No plot, if there is nothing to show."""
    shown = [each for each in series if each.points]
    return [Plot(name, title, caption, x, y, shown)] if shown else []


def _offset(place: int, count: int) -> float:
    return (place - (count - 1) / 2) * min(0.25, 0.75 / count)


def _curves(subjects: Sequence[Subject]) -> Iterator[Series]:
    for place, subject in enumerate(subjects):
        if not (summary := subject.run.scorecard.axes.get("learnability")):
            continue
        shots = _numbers(summary.details.get("shots"))
        curves: list[tuple[str, list[float], Style]] = [
            ("accuracy", _numbers(summary.details.get("accuracy")), "line"),
            ("edit similarity", _numbers(summary.details.get("edit_similarity")), "dashed"),
        ]
        whose = f"{subject.label}: " if subjects[1:] else ""
        for name, heights, style in curves:
            yield Series(whose + name, list(map(Point, shots, heights)), style, place)
        if not whose:
            english = list(map(Point, shots, _english_accuracy(subject.run, len(shots))))
            yield Series("accuracy in English", english, "dotted", None)


def _english_accuracy(run: Run, length: int) -> list[float]:
    hits = [
        _numbers(record.controls["english"].details.get("hits")) or [0.0] * length
        for record in run.records
        if record.mode == "learnability" and "english" in record.controls
    ]
    return [fmean(column) for column in zip(*hits, strict=False)]


def _trade_offs(subjects: Sequence[Subject]) -> Iterator[Series]:
    for place, subject in enumerate(subjects):
        axes = subject.run.scorecard.axes
        if not ((x := axes.get("compression")) and (y := axes.get("recoverability"))):
            continue
        mean = [Point(x.score, y.score, x.ci, y.ci)]
        yield Series(subject.label if subjects[1:] else "the language", mean, "dot", place)
        if subjects[1:]:
            continue
        yield Series("rows, by count", _cloud(subject.run), "cloud")
        for name in (name for name in CONTROLS if name in y.controls):
            point = Point(x.controls.get(name, x).score, y.controls[name].score)
            yield Series(name, [point], cast(Style, name), None)


def _cloud(run: Run) -> list[Point]:
    compression = {r.id: r.score for r in run.records if r.mode == "compression"}
    cells = Counter(
        (round(compression[r.id] * _CLOUD_STEPS), round(r.score * _CLOUD_STEPS))
        for r in run.records
        if r.mode == "recoverability" and r.id in compression
    )
    return [Point(x / _CLOUD_STEPS, y / _CLOUD_STEPS, count=n) for (x, y), n in cells.items()]


def _numbers(value: JsonValue) -> list[float]:
    items = value if isinstance(value, list) else []
    return [float(item) for item in items if isinstance(item, int | float)]
