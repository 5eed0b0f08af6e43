"""The plots that the five axes bring to a report."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import cast

from pydantic import JsonValue

from pytest_glossobench.core.blocks import Plots, Point, Scale, Series, Style, plot_of
from pytest_glossobench.core.scorecard import Run

_CLOUD_STEPS = 40
"""Rows are counted on a grid this fine, so that the plot's size does not grow with the corpus."""


def learning_curves(runs: Sequence[Run]) -> Plots:
    caption = "From examples alone: how often the learner is exactly right, and how near it comes."
    x, y = Scale("examples shown (k)", "count"), Scale("mean over rows")
    return Plots(plot_of("learning", "Learning curves", caption, x, y, list(_curves(runs))))


def trade_off(runs: Sequence[Run]) -> Plots:
    name, title = "compression-recoverability", "Compression against recoverability"
    caption = "Short and still readable is at the top right. Bars are 95% intervals."
    x, y = Scale("compression"), Scale("recoverability")
    return Plots(plot_of(name, title, caption, x, y, list(_trade_offs(runs))))


def _curves(runs: Sequence[Run]) -> Iterator[Series]:
    for place, run in enumerate(runs):
        if not (summary := run.scorecard.axes.get("learnability")):
            continue
        shots = _numbers(summary.details.get("shots"))
        curves: list[tuple[str, list[float], Style]] = [
            ("accuracy", _numbers(summary.details.get("accuracy")), "line"),
            ("edit similarity", _numbers(summary.details.get("edit_similarity")), "dashed"),
        ]
        whose = f"{run.label}: " if runs[1:] else ""
        for name, heights, style in curves:
            yield Series(whose + name, list(map(Point, shots, heights)), style, place)
        if not whose:
            english = list(map(Point, shots, _english_accuracy(run, len(shots))))
            yield Series("accuracy in English", english, "dotted", None)


def _english_accuracy(run: Run, length: int) -> list[float]:
    hits = [
        _numbers(record.controls["english"].details.get("hits")) or [0.0] * length
        for record in run.records
        if record.mode == "learnability" and "english" in record.controls
    ]
    return [fmean(column) for column in zip(*hits, strict=False)]


def _trade_offs(runs: Sequence[Run]) -> Iterator[Series]:
    for place, run in enumerate(runs):
        axes = run.scorecard.axes
        if not ((x := axes.get("compression")) and (y := axes.get("recoverability"))):
            continue
        mean = [Point(x.score, y.score, x.ci, y.ci)]
        yield Series(run.label if runs[1:] else "the language", mean, "dot", place)
        if runs[1:]:
            continue
        yield Series("rows, by count", _cloud(run), "cloud")
        for name in (name for name in ("chance", "english", "no_primer") if name in y.controls):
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
