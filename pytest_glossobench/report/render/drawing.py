"""Draws a plot's picture: as SVG, or through matplotlib as PDF and PNG."""

import io
import re
from collections.abc import Callable
from typing import Literal
from xml.etree.ElementTree import Element, SubElement, tostring

from pytest_glossobench.core.blocks import Plot
from pytest_glossobench.files.escape import printable
from pytest_glossobench.report.render.plot_layout import XY, Label, Picture, Shape, picture_of

Format = Literal["svg", "pdf", "png"]
FORMATS: tuple[Format, ...] = ("svg", "pdf", "png")

_SERIES = ("#1f63a8", "#e0701a", "#a23f97", "#1a9fb5", "#3b2f8f", "#dd7fb4", "#6b4a3f", "#8c86e6")
_ON_PAPER = {
    **{f"series-{place}": colour for place, colour in enumerate(_SERIES)},
    "ink": "#1d2530",
    "muted": "#5b6673",
    "rule": "#e1e4e8",
    "paper": "#ffffff",
    "": "none",
}
_INCH = 72
_SIDES = {"start": "left", "middle": "center", "end": "right"}


def as_element(plot: Plot) -> str:
    """An `<svg>` for the page, with the page's colours and font."""
    root = _svg(picture_of(plot, _one_line), lambda name: f"var(--{name})" if name else "none")
    root.attrib |= {"role": "img", "aria-label": _one_line(plot.title)}
    return tostring(root, encoding="unicode")


def as_file(plot: Plot, form: Format, inches: XY | None = None) -> bytes:
    size = inches and (inches[0] * _INCH, inches[1] * _INCH)
    if form != "svg":
        return _painted(picture_of(plot, _in_our_font, size), form)
    picture = picture_of(plot, _one_line, size)
    root = _svg(picture, _ON_PAPER.__getitem__)
    root.insert(0, Element("rect", width="100%", height="100%", fill=_ON_PAPER["paper"]))
    root.attrib |= {"width": f"{picture.width:.1f}pt", "height": f"{picture.height:.1f}pt"}
    root.attrib |= {"xmlns": "http://www.w3.org/2000/svg", "font-family": "DejaVu Sans, sans-serif"}
    return tostring(root, encoding="unicode").encode()


def _svg(picture: Picture, colour: Callable[[str], str]) -> Element:
    box = f"0 0 {picture.width:.1f} {picture.height:.1f}"
    root = Element("svg", {"viewBox": box, "stroke-linejoin": "round"})
    for it in picture.parts:
        if isinstance(it, Label):
            x, y = (f"{value:.1f}" for value in it.at)
            turn = {"transform": f"rotate(-90 {x} {y})"} if it.upright else {}
            style = f"fill:{colour(it.colour)};font-size:{it.size:g}px;text-anchor:{it.anchor}"
            SubElement(root, "text", turn, x=x, y=y, style=style).text = it.text
            continue
        style = f"fill:{colour(it.fill)}"
        style += f";stroke:{colour(it.stroke)};stroke-width:{it.width:g}" if it.stroke else ""
        style += f";stroke-dasharray:{','.join(map(str, it.dashes))}" if it.dashes else ""
        style += f";opacity:{it.opacity:g}" if it.opacity < 1 else ""
        if it.radius:
            x, y = (f"{value:.1f}" for value in it.points[0])
            SubElement(root, "circle", cx=x, cy=y, r=f"{it.radius:.1f}", style=style)
        else:
            points = " ".join(f"{x:.1f},{y:.1f}" for x, y in it.points)
            SubElement(root, "polygon" if it.fill else "polyline", points=points, style=style)
    return root


def _painted(picture: Picture, form: Format) -> bytes:
    """The same whatever the user's own matplotlib settings, which are left as they were."""
    import matplotlib
    from matplotlib.figure import Figure
    from matplotlib.patches import Circle, Polygon
    from matplotlib.transforms import Affine2D

    buffer = io.BytesIO()
    with matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update({"text.parse_math": False, "pdf.fonttype": 42})
        figure = Figure(figsize=(picture.width / _INCH, picture.height / _INCH))
        shares = Affine2D().scale(1 / picture.width, -1 / picture.height).translate(0, 1)
        placing = shares + figure.transFigure
        for it in picture.parts:
            if isinstance(it, Shape):
                first, closed = it.points[0], bool(it.fill)
                patch = Circle(first, it.radius) if it.radius else Polygon(it.points, closed=closed)
                patch.set(fc=_ON_PAPER[it.fill], ec=_ON_PAPER[it.stroke], lw=it.width)
                patch.set(transform=placing, alpha=it.opacity, joinstyle="round")
                patch.set(ls=(0, [dash / it.width for dash in it.dashes]) if it.dashes else "-")
                figure.add_artist(patch)
            else:
                text = figure.text(*it.at, it.text, transform=placing, rotation_mode="anchor")
                text.set(color=_ON_PAPER[it.colour], size=it.size, ha=_SIDES[it.anchor])
                text.set(rotation=90 * it.upright)
        undated = {"CreationDate": None} if form == "pdf" else {}
        figure.savefig(buffer, format=form, dpi=300, metadata=undated)
    return buffer.getvalue()


def _one_line(text: str) -> str:
    return re.sub("[\ufffe\uffff]", "\ufffd", " ".join(printable(text).split()))


def _in_our_font(text: str) -> str:
    """Spells out what the file cannot show, which is better than an empty box."""
    from matplotlib import font_manager

    font = font_manager.get_font(font_manager.findfont("DejaVu Sans"))
    return "".join(
        c if font.get_char_index(ord(c)) else f"<U+{ord(c):04X}>" for c in _one_line(text)
    )
