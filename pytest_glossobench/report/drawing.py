"""Draws plots with matplotlib, for the web page and as files. Slow to import."""

import io
import math
import re
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal
from xml.etree import ElementTree

import matplotlib
from matplotlib import font_manager, ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D, Bbox

from pytest_glossobench.core.blocks import Plot, Point, Scale, Series
from pytest_glossobench.files.escape import printable

Format = Literal["svg", "pdf", "png"]

_SERIES = ("#1f63a8", "#c2570c", "#12806a", "#a23f97", "#8a6d00", "#4a9cc9", "#c23b52", "#5b52c7")
_INK, _MUTED, _RULE, _PAPER = "#1d2530", "#5b6673", "#e1e4e8", "#ffffff"
_ON_THE_PAGE = {
    **{colour: f"var(--series-{place})" for place, colour in enumerate(_SERIES)},
    _INK: "var(--ink)",
    _MUTED: "var(--muted)",
    _RULE: "var(--rule)",
    _PAPER: "var(--paper)",
}
# Seven shapes against eight colours, so that series differ in print and beyond the palette.
_MARKERS = "os^Dv<>"
_LOOKS: dict[str, dict[str, Any]] = {
    "line": {"markersize": 3.5},
    "band": {"markersize": 3.5, "linewidth": 1.5},
    "dashed": {"markersize": 4, "linestyle": (0, (4, 2)), "markerfacecolor": _PAPER},
    "dotted": {"markersize": 3, "linestyle": (0, (1, 2))},
    "dot": {"markersize": 7, "linestyle": "", "markeredgecolor": _PAPER, "zorder": 4},
    "ring": {"markersize": 5.5, "linestyle": "", "markerfacecolor": _PAPER, "zorder": 4},
    "chance": {"markersize": 6, "linestyle": "", "marker": "x"},
    "word_for_word": {"markersize": 6, "linestyle": "", "marker": "^", "markerfacecolor": _PAPER},
    "english": {"markersize": 5.5, "linestyle": "", "marker": "D", "markerfacecolor": _PAPER},
    "no_primer": {"markersize": 5.5, "linestyle": "", "marker": "s", "markerfacecolor": _PAPER},
}
_SETTINGS: dict[Any, Any] = {
    "font.size": 9,
    "lines.linewidth": 1.3,
    "lines.solid_capstyle": "butt",
    "text.color": _INK,
    "text.parse_math": False,
    "axes.edgecolor": _MUTED,
    "axes.labelcolor": _INK,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.grid": True,
    "grid.color": _RULE,
    "grid.linewidth": 0.6,
    "xtick.color": _MUTED,
    "ytick.color": _MUTED,
    "legend.frameon": False,
    "legend.borderaxespad": 0,
    "legend.columnspacing": 1.0,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
}
_UNDATED: dict[str, dict[str, None]] = {
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
    "pdf": {"CreationDate": None},
    "png": {},
}
# In inches.
_WIDTH, _HEIGHT, _ROW, _LINE, _GUTTER, _LETTER = 4.0, 2.2, 0.34, 0.185, 0.62, 0.075
_LEGEND_LETTERS = 44
_MOST_MARKERS = 30


def as_file(plot: Plot, form: Format) -> bytes:
    buffer = io.BytesIO()
    with _settings(plot):
        figure = _figure(plot, own_font=form != "svg")
        figure.savefig(buffer, format=form, dpi=200, metadata=_UNDATED[form])
    return buffer.getvalue()


def as_element(plot: Plot) -> str:
    """An `<svg>` for the page, with the page's colours and font, and ids that no other has."""
    root = ElementTree.fromstring(as_file(plot, "svg"))
    for element in list(root.iter()):
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {name.rpartition("}")[2]: value for name, value in element.items()}
        if element.tag == "g":
            element.attrib.pop("id", None)
        elif element.tag == "style":
            element.clear()
        if style := element.get("style"):
            themed = re.sub("#[0-9a-f]{6}", lambda hex: _ON_THE_PAGE.get(hex[0], hex[0]), style)
            element.set("style", re.sub("font-family:[^;]*;?", "", themed))
    root.attrib = {"viewBox": root.attrib["viewBox"], "role": "img", "aria-label": plot.title}
    return ElementTree.tostring(root, encoding="unicode")


@contextmanager
def _settings(plot: Plot) -> Iterator[None]:
    """The same picture whatever the user's own matplotlib settings, which are left as they were."""
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update({**_SETTINGS, "svg.hashsalt": plot.name})
        # An SVG keeps its text as text, so the viewer's fonts supply what ours lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def _figure(plot: Plot, *, own_font: bool) -> Figure:
    names = [_shortened(_legible(name, own_font), 40) for name in plot.y.names]
    labels = [
        textwrap.fill(_legible(series.label, own_font), _LEGEND_LETTERS, max_lines=4)
        for series in plot.series
    ]
    left = max([_GUTTER, *(0.2 + _LETTER * len(name) for name in names)])
    row = _ROW * (1 + len(plot.series) // 6) if len(names) <= 12 or labels[1:] else _LINE
    tall = row * len(names) if names else _HEIGHT
    columns = max(1, min(3, _LEGEND_LETTERS // (max(map(len, labels)) + 3)))
    legend = math.ceil(sum(label.count("\n") + 1 for label in labels) / columns) * _LINE + 0.1
    legend = legend if any(labels) else 0.0
    width, height = _WIDTH + left - _GUTTER, tall + legend + 0.6
    figure = Figure(figsize=(width, height))
    box = (left / width, (legend + 0.5) / height, (width - left - 0.15) / width, tall / height)
    axes = figure.add_axes(box)
    handles = [_draw(axes, series, _nudge(plot, series)) for series in plot.series]
    points = [point for series in plot.series for point in series.points]
    _scale(axes.xaxis, plot.x, [x for it in points for x in (it.x, *(it.x_ci or ()))], own_font)
    if names:
        axes.set_yticks(range(len(names)), names, color=_INK)
        axes.set_ylim(len(names) - 0.5, -0.5)
    else:
        _scale(axes.yaxis, plot.y, [y for it in points for y in (it.y, *(it.y_ci or ()))], own_font)
    _label_points(axes, [point for point in points if point.label], own_font)
    if not legend:
        return figure
    corner = ((_GUTTER - 0.15) / width, legend / height)
    key = figure.legend(
        handles, ["-"] * len(labels), loc="upper left", bbox_to_anchor=corner, ncols=columns
    )
    # Set afterwards, since matplotlib hides a label that starts with an underscore.
    for text, label in zip(key.get_texts(), labels, strict=True):
        text.set_text(label)
    return figure


def _nudge(plot: Plot, series: Series) -> float:
    """Lines over whole numbers are set a little apart, or equal ones would hide each other."""
    colours = list(dict.fromkeys(each.colour for each in plot.series if each.colour is not None))
    if plot.x.kind != "count" or series.colour is None or series.style == "band":
        return 0.0
    return (colours.index(series.colour) - (len(colours) - 1) / 2) * min(0.2, 0.7 / len(colours))


def _draw(axes: Axes, series: Series, nudge: float) -> Artist:
    colour = _MUTED if series.colour is None else _SERIES[series.colour % len(_SERIES)]
    xs, ys = [point.x + nudge for point in series.points], [point.y for point in series.points]
    if series.style == "cloud":
        most = max(point.count for point in series.points)
        areas = [max(6, min(22, 300 / most) * point.count) for point in series.points]
        axes.scatter(xs, ys, areas, colour, alpha=0.25, linewidths=0, clip_on=False)
        return axes.plot([], [], "o", color=colour, alpha=0.25, markeredgewidth=0)[0]
    if series.style == "band":
        lows, highs = zip(*(it.y_ci or (math.nan,) * 2 for it in series.points), strict=True)
        axes.fill_between(xs, lows, highs, color=colour, alpha=0.16, linewidth=0)
    for point in series.points:
        if point.x_ci:
            axes.plot(point.x_ci, [point.y] * 2, color=colour)
        if point.y_ci and (series.style != "band" or len(xs) == 1):
            axes.plot([point.x + nudge] * 2, point.y_ci, color=colour)
    look = {"marker": _MARKERS[(series.colour or 0) % len(_MARKERS)], **_LOOKS[series.style]}
    look["markevery"] = 1 if look.get("linestyle") == "" else math.ceil(len(xs) / _MOST_MARKERS)
    return axes.plot(xs, ys, color=colour, clip_on=False, **look)[0]


def _label_points(axes: Axes, points: Sequence[Point], own_font: bool) -> None:
    """Each label on the side with more room, moved up or down where it would cover another."""
    to_points = axes.transData + Affine2D().scale(72 / axes.figure.dpi)
    middle = to_points.transform(axes.transLimits.inverted().transform((0.5, 0.5)))[0]
    taken: list[Bbox] = []
    for point in sorted(points, key=lambda it: -it.y):
        label = _shortened(_legible(point.label, own_font), 28)
        x, y = to_points.transform((point.x, point.y))
        width, side = len(label) * _LETTER * 62, 1 if x < middle else -1
        places = {
            rise: Bbox.from_bounds(x + 5 * side - width * (side < 0), y + rise - 4, width, 9)
            for rise in (7, -8, 17, -18, 27, -28)
        }
        rise = min(places, key=lambda it: places[it].count_overlaps(taken))
        taken.append(places[rise])
        align = "left" if side > 0 else "right"
        at: dict[str, Any] = {"xytext": (5 * side, rise), "textcoords": "offset points"}
        axes.annotate(label, (point.x, point.y), **at, ha=align, va="center", fontsize=8)


def _shortened(text: str, longest: int) -> str:
    """Less its middle, since like names differ at one end or the other."""
    half = longest // 2
    return text if len(text) <= longest else f"{text[:half]}…{text[1 - half :]}"


def _scale(axis: Axis, scale: Scale, values: list[float], own_font: bool) -> None:
    axes = axis.axes
    axis.set_label_text(_legible(scale.label, own_font))
    low, high = min(values), max(values)
    margin = (high - low) * 0.06 or max(abs(high) * 0.1, 0.05)
    if scale.names:
        names = [_shortened(_legible(name, own_font), 12) for name in scale.names]
        step = math.ceil(sum(len(name) + 2 for name in names) / _LEGEND_LETTERS)
        axis.set_ticks(range(0, len(names), step), names[::step])
        axes.set_xlim(-0.5, len(names) - 0.5)
        return
    if scale.kind == "linear" and low < 0 < high and axis is axes.yaxis:
        axes.axhline(0, color=_MUTED, linewidth=0.6, zorder=1)
    if scale.kind == "log":
        (axes.set_xscale if axis is axes.xaxis else axes.set_yscale)("log")
        decades = high / low > 300
        axis.set_major_locator(ticker.LogLocator(subs=(1,) if decades else (1, 2, 5)))
        axis.set_major_formatter(ticker.FuncFormatter(_short))
        axis.set_minor_locator(ticker.NullLocator())
    elif scale.kind == "count":
        axis.set_major_locator(ticker.MaxNLocator(8, integer=True, steps=[1, 2, 4, 5, 10]))
    limits = {
        "share": (-0.04, 1.04),
        "count": (low - 0.5, high + 0.5),
        "amount": (0, max(high, 1) * 1.08),
        "linear": (low - margin, high + margin),
        "log": (low / 1.6, high * 1.6),
    }[scale.kind]
    (axes.set_xlim if axis is axes.xaxis else axes.set_ylim)(limits)


def _short(value: float, _place: int) -> str:
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if value >= size:
            return f"{value / size:g}{suffix}"
    return f"{value:g}"


def _legible(text: str, own_font: bool) -> str:
    """Spell out what the file cannot show, which is better than an empty box."""
    line = re.sub("[\ufffe\uffff]", "\ufffd", " ".join(printable(text).split()))
    if line.isascii() or not own_font:
        return line
    font = font_manager.get_font(font_manager.findfont("DejaVu Sans"))
    return "".join(c if font.get_char_index(ord(c)) else f"<U+{ord(c):04X}>" for c in line)
