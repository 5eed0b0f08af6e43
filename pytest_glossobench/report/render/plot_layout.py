"""A plot as shapes and labels, measured in points from its top left corner.

The page and a paper's files draw the same picture. It is laid out here and not by matplotlib,
which takes longer to import than a small run takes to score.
"""

import math
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Literal, NamedTuple

from pytest_glossobench.core.blocks import Plot, Scale, Series

XY = tuple[float, float]
Anchor = Literal["start", "middle", "end"]
COLOURS = 8
FONT = 9.0
_WIDTH, _HEIGHT, _ROW, _LINE, _LETTER = 288.0, 158.0, 24.5, 13.3, 5.4
_LEAST, _BELOW, _KEY = 40.0, 34.0, 24.0
_MOST_MARKERS = 30


@dataclass(frozen=True, slots=True)
class Shape:
    """Colours are the page's names for them: `ink`, `muted`, `rule`, `paper`, `series-0`..."""

    points: Sequence[XY]
    stroke: str = ""
    fill: str = ""
    """One that is filled is closed."""
    width: float = 1.3
    dashes: Sequence[float] = ()
    opacity: float = 1.0
    radius: float = 0.0
    """If it has one, it is a circle round its only point."""


@dataclass(frozen=True, slots=True)
class Label:
    text: str
    at: XY
    """On its baseline."""
    anchor: Anchor = "middle"
    colour: str = "ink"
    size: float = FONT
    upright: bool = False


@dataclass(frozen=True)
class Picture:
    width: float
    height: float
    parts: list[Shape | Label] = field(default_factory=list)


class _Look(NamedTuple):
    size: float
    joined: bool = True
    hollow: bool = False
    dashes: Sequence[float] = ()
    marker: str = ""


_LOOKS = {
    "line": _Look(3.5),
    "band": _Look(3.5),
    "dashed": _Look(4, hollow=True, dashes=(5, 2.5)),
    "dotted": _Look(3, dashes=(1.3, 2.6)),
    "dot": _Look(6, False),
    "ring": _Look(5.5, False, True),
    "chance": _Look(6, False, marker="x"),
    "word_for_word": _Look(6, False, True, marker="^"),
    "english": _Look(5.5, False, True, marker="D"),
    "no_primer": _Look(5.5, False, True, marker="s"),
}
# Seven shapes against eight colours, so that series differ in print and beyond the palette.
_MARKERS = "os^Dv<>"
_CORNERS: dict[str, Sequence[XY]] = {
    "s": ((-1, -1), (1, -1), (1, 1), (-1, 1)),
    "D": ((0, -1.4), (1.4, 0), (0, 1.4), (-1.4, 0)),
    "^": ((0, -1), (1, 1), (-1, 1)),
    "v": ((0, 1), (1, -1), (-1, -1)),
    "<": ((-1, 0), (1, 1), (1, -1)),
    ">": ((1, 0), (-1, 1), (-1, -1)),
    "x": ((-1, -1), (1, 1), (0, 0), (1, -1), (-1, 1)),
}


@dataclass(frozen=True)
class _Axis:
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]
    is_log: bool = False
    stagger: float = 0.0
    """How much lower every other label stands. A name, unlike a number, cannot be guessed."""

    def share(self, value: float) -> float:
        """Of the way along it."""
        if self.is_log:
            return math.log(max(value, self.low) / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)


def picture_of(plot: Plot, legible: Callable[[str], str], size: XY | None = None) -> Picture:
    """`legible` makes a text fit to show. `size` is of the whole, with its legend."""
    points = [point for series in plot.series for point in series.points]
    keyed = [(it, legible(it.label)) for it in plot.series if it.label and it.style != "faint"]
    if names := [_shortened(legible(name), 40) for name in plot.y.names]:
        row = _ROW * (1 + len(keyed) // 6) if len(names) <= 12 or keyed[1:] else _LINE
        y, tall = _Axis(len(names) - 0.5, -0.5, list(enumerate(names))), row * len(names)
    else:
        values = [y for it in points for y in (it.y, *(it.y_ci or ()))]
        y, tall = _axis(plot.y, values, legible, 4 if size and size[1] < _HEIGHT else 6), _HEIGHT
    left = max(45.0, (14 if names else 24) + _LETTER * max(len(text) for _, text in y.ticks))
    width = max(size[0], left + _LEAST) if size else _WIDTH + left - 45
    legend, below = _legend(keyed, width - 38)
    top, right = 7.0, width - 11
    values = [x for it in points for x in (it.x, *(it.x_ci or ()))]
    x = _axis(plot.x, values, legible, max(2, round((right - left) / 38)))
    margin = _BELOW + x.stagger
    bottom = top + (max(_LEAST, size[1] - top - margin - below) if size else tall)

    def place(across: float, up: float) -> XY:
        return left + x.share(across) * (right - left), bottom + y.share(up) * (top - bottom)

    picture = Picture(width, bottom + margin + below)
    parts = picture.parts
    for number, (value, text) in enumerate(x.ticks):
        at, foot = place(value, y.low)[0], bottom + number % 2 * x.stagger
        parts += [_rule((at, top), (at, foot + 3)), Label(text, (at, foot + 13), colour="muted")]
    for value, text in y.ticks:
        at, is_zero = place(x.low, value)[1], value == 0 and plot.y.kind == "linear" and not names
        parts.append(_rule((left - 3, at), (right, at), "muted" if is_zero else "rule"))
        parts.append(Label(text, (left - 6, at + 3), "end", "ink" if names else "muted"))
    parts.append(Shape([(left, top), (left, bottom), (right, bottom)], "muted", width=0.6))
    parts.append(Label(legible(plot.x.label), ((left + right) / 2, bottom + margin - 7)))
    parts += [] if names else [Label(legible(plot.y.label), (12, (top + bottom) / 2), upright=True)]
    for series in sorted(
        plot.series, key=lambda it: (it.style != "faint", it.style in ("dot", "ring"))
    ):
        parts += _drawn(series, place, _nudge(plot, series))
    labelled = [(place(it.x, it.y), legible(it.label)) for it in points if it.label]
    parts += _point_labels(labelled, (left + right) / 2)
    for series, lines, (across, down) in legend:
        parts += _key(series, lines, (34 + across, bottom + margin + down))
    return picture


def _rule(start: XY, end: XY, colour: str = "rule") -> Shape:
    return Shape([start, end], colour, width=0.6)


def _axis(scale: Scale, values: list[float], legible: Callable[[str], str], room: int) -> _Axis:
    """`room` is for so many ticks."""
    if scale.names:
        names = [_shortened(legible(name), 12) for name in scale.names]
        crowding = (max(map(len, names)) + 1) * len(names) / (7 * room)
        named = list(enumerate(names))[:: math.ceil(crowding / 2)]
        return _Axis(-0.5, len(names) - 0.5, named, stagger=(FONT + 2) * (crowding > 1))
    low, high = min(values), max(values)
    if scale.kind == "log":
        low = min((it for it in values if it > 0), default=1) / 1.6
        high = max(high, low * 1.6) * 1.6
        powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)))
        steps = (1,) if high / low > 300 else (1, 2, 5)
        ticks = [it * 10.0**power for power in powers for it in steps]
        return _Axis(low, high, [(it, _short(it)) for it in ticks if low <= it <= high], True)
    margin = (high - low) * 0.06 if high - low > 1e-9 * abs(high) else max(abs(high) * 0.1, 0.05)
    low, high = {
        "share": (-0.04, 1.04),
        "count": (low - max(0.5, margin / 2), high + max(0.5, margin / 2)),
        "amount": (0, max(high, 1) * 1.08),
        "linear": (low - margin, high + margin),
    }[scale.kind]
    least = max((high - low) / room, 1 if scale.kind == "count" else 0)
    power = math.floor(math.log10(least))
    gap = next(it * 10.0**power for it in (1, 2, 5, 10) if it * 10.0**power >= least)
    ticks = [it * gap for it in range(math.ceil(low / gap), math.floor(high / gap) + 1)]
    digits = max(0, -math.floor(math.log10(gap) + 1e-9))
    texts = [_short(it) if gap >= 5000 else f"{it:.{digits}f}".replace("-", "−") for it in ticks]
    return _Axis(low, high, list(zip(ticks, texts, strict=True)) or [(low, "")])


def _short(value: float) -> str:
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= size:
            return f"{value / size:g}{suffix}"
    return f"{value:g}"


def _nudge(plot: Plot, series: Series) -> float:
    """Lines over whole numbers are set a little apart, or equal ones would hide each other."""
    if plot.x.kind != "count" or series.colour is None or series.style in ("band", "faint"):
        return 0.0
    colours = list(dict.fromkeys(each.colour for each in plot.series if each.colour is not None))
    return (colours.index(series.colour) - (len(colours) - 1) / 2) * min(0.2, 0.7 / len(colours))


def _colour(series: Series) -> str:
    return "muted" if series.colour is None else f"series-{series.colour % COLOURS}"


def _drawn(series: Series, place: Callable[[float, float], XY], nudge: float) -> Iterator[Shape]:
    colour, points = _colour(series), [replace(it, x=it.x + nudge) for it in series.points]
    places = [place(it.x, it.y) for it in points]
    if series.style == "faint" and places[1:]:
        yield Shape(places, colour, width=0.6, opacity=0.3)
        return
    if series.style in ("faint", "cloud"):
        area = min(22, 300 / max(it.count for it in points))
        for it, at in zip(points, places, strict=True):
            yield Shape([at], fill=colour, opacity=0.25, radius=max(6, area * it.count) ** 0.5 / 2)
        return
    for has_ci, group in groupby(points, lambda it: it.y_ci is not None):
        run = list(group)
        lows, highs = ([place(it.x, it.y_ci[end]) for it in run if it.y_ci] for end in (0, 1))
        if has_ci and series.style == "band" and run[1:]:
            yield Shape([*lows, *reversed(highs)], fill=colour, opacity=0.16)
        else:
            yield from (Shape(ends, colour) for ends in zip(lows, highs, strict=True))
    for it in points:
        yield from [Shape([place(end, it.y) for end in it.x_ci], colour)] if it.x_ci else ()
    yield from _line(series, places, places)


def _line(series: Series, through: Sequence[XY], marked: Sequence[XY]) -> Iterator[Shape]:
    colour, look = _colour(series), _LOOKS[series.style]
    if look.joined:
        yield Shape(
            through, colour, width=1.6 if series.style == "band" else 1.3, dashes=look.dashes
        )
        marked = marked[:: math.ceil(len(marked) / _MOST_MARKERS) or 1]
    marker, half = look.marker or _MARKERS[(series.colour or 0) % len(_MARKERS)], look.size / 2
    fill = "" if marker == "x" else "paper" if look.hollow else colour
    for x, y in marked:
        corners = [(x + half * dx, y + half * dy) for dx, dy in _CORNERS.get(marker, [(0, 0)])]
        yield Shape(corners, colour, fill, width=1, radius=half * (marker == "o"))


def _legend(
    keyed: Sequence[tuple[Series, str]], room: float
) -> tuple[list[tuple[Series, list[str], XY]], float]:
    """Where each entry goes, in as many columns as fit, and the height of it all."""
    letters = max(8, int((room - _KEY) / _LETTER))
    entries = [(series, textwrap.wrap(text, letters, max_lines=4)) for series, text in keyed]
    longest = max((len(line) for _, lines in entries for line in lines), default=0)
    wide = _KEY + 8 + _LETTER * longest
    columns, down, placed = max(1, min(4, int(room / wide))), 0.0, []
    for start in range(0, len(entries), columns):
        row = entries[start : start + columns]
        placed += [(*entry, (wide * column, down)) for column, entry in enumerate(row)]
        down += _LINE * max(len(lines) for _, lines in row)
    return placed, down + 3 * bool(entries)


def _key(series: Series, lines: Sequence[str], corner: XY) -> Iterator[Shape | Label]:
    x, y = corner[0], corner[1] + 7
    if series.style == "cloud":
        yield Shape([(x + 9, y)], fill=_colour(series), opacity=0.25, radius=3)
    else:
        yield from _line(series, [(x, y), (x + 18, y)], [(x + 9, y)])
    for number, line in enumerate(lines):
        yield Label(line, (x + _KEY, y + 3 + _LINE * number), "start")


def _point_labels(labelled: Sequence[tuple[XY, str]], middle: float) -> Iterator[Label]:
    """Each on the side with more room, moved up or down where it would cover another."""
    taken: list[tuple[float, float, float]] = []
    for (x, y), whole in sorted(labelled, key=lambda it: it[0][1]):
        text, side = _shortened(whole, 28), 1 if x < middle else -1
        start, end = sorted((x + 5 * side, x + (5 + 4.7 * len(text)) * side))
        beside = [level for left, right, level in taken if left < end and start < right]
        levels = [y - rise for rise in (7, -8, 17, -18, 27, -28)]
        level = min(
            (sum(abs(it - other) < 9 for other in beside), n, it) for n, it in enumerate(levels)
        )[2]
        taken.append((start, end, level))
        yield Label(text, (x + 5 * side, level + 3), "start" if side > 0 else "end", size=8)


def _shortened(text: str, longest: int) -> str:
    """Less its middle, since like names differ at one end or the other."""
    half = longest // 2
    return text if len(text) <= longest else f"{text[:half]}…{text[1 - half :]}"
