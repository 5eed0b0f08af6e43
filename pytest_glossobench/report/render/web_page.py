"""Blocks as one web page, which needs no other file and may fetch nothing."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup

from pytest_glossobench import __version__
from pytest_glossobench.core.blocks import (
    Badge,
    Block,
    Cell,
    Fold,
    Glossed,
    Grid,
    Marked,
    Notice,
    Number,
    Opening,
    Plot,
    Section,
    Term,
    counted,
    plots_in,
    text_of,
    with_code,
)
from pytest_glossobench.files.escape import printable
from pytest_glossobench.report.render.size import cut, fitted

_TEMPLATES = Path(__file__).with_name("templates")
_MOST_BYTES, _MOST_ROWS = 9_500_000, 5000
_MOST_NOTICES = 8
_PROSE = 30
"""A column with a longer text than this takes a line of its own on a phone."""
_PHONE = 50
"""How many characters a phone has room for in a row of a table."""
_PALETTE = 8
_MARKS = {
    "chance": "guessing",
    "word_for_word": "copying out the English for each word",
    "english": "the same test in plain English",
    "no_primer": "a reader not taught the language",
    "builtin": "the built-in reader, from the examples alone",
    "ideal": "an ideal learner",
}
"""The key to the controls on a strip."""


@dataclass(frozen=True)
class Casebook:
    """The data of a run's list of cases, which `cases.js` draws."""

    json: str
    """Safe inside a script element."""
    omissions: str
    """What it leaves to `results.jsonl`."""


def web_page(
    title: str,
    blocks: Sequence[Block],
    *,
    kind: str = "",
    byline: str = "",
    cases: Casebook | None = None,
) -> str:
    """`kind` stands above the title. Sections go below the first screen, and all else on it."""
    scripts = ("page.js", "cases.js") if cases else ("page.js",)
    script = "".join((_TEMPLATES / name).read_text("utf-8") for name in scripts)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    opening = Opening.joined([it for it in blocks if isinstance(it, Opening)])
    loose = [it for it in blocks if not isinstance(it, Opening | Notice | Section)]
    notices: list[Block] = [it for it in blocks if isinstance(it, Notice)]
    if rest := notices[_MOST_NOTICES:]:
        notices[_MOST_NOTICES:] = [Fold(counted(len(rest), "more notice"), rest)]
    drawn: dict[int, Markup] = {}
    colours = _colours(list(plots_in(blocks)))

    def svg(plot: Plot) -> Markup:
        from pytest_glossobench.report.render.drawing import as_element

        if id(plot) not in drawn:
            drawn[id(plot)] = Markup(as_element(_recoloured(plot, colours)))
        return drawn[id(plot)]

    def page(most: int) -> str:
        return _template().render(
            title=title,
            kind=kind,
            byline=byline,
            answers=opening.answers,
            figures=cut(Section("", [*opening.figures, *loose]), most).blocks,
            notices=cut(Section("", notices), most).blocks,
            sections=[cut(it, most) for it in blocks if isinstance(it, Section) and it.blocks],
            cases=cases,
            controls=_MARKS,
            svg=svg,
            script=Markup(script),
            script_hash=Markup(digest),
            style=Markup((_TEMPLATES / "page.css").read_text("utf-8")),
            version=__version__,
        )

    return fitted(page, _MOST_ROWS, _MOST_BYTES)


def _meanings(plot: Plot) -> dict[int, str]:
    """What each of its colours stands for: as a rule, a run or a condition."""
    found: dict[int, str] = {}
    for series in plot.series:
        if series.colour is not None and not found.get(series.colour):
            found[series.colour] = series.label
    whose = {colour: label.partition(": ")[0] for colour, label in found.items()}
    return whose if len(set(whose.values())) == len(whose) else found


def _colours(plots: Sequence[Plot]) -> dict[str, int]:
    """One for each thing that a plot tells from another, and a last for all that stand alone."""
    free = (_meanings(plot) for plot in plots if not plot.keeps_colours)
    names = [*(it for each in free if len(each) > 1 for it in each.values()), ""]
    taken = {colour for plot in plots if plot.keeps_colours for colour in _meanings(plot)}
    return {name: place % _PALETTE for place, name in enumerate(dict.fromkeys(names), len(taken))}


def _recoloured(plot: Plot, colours: Mapping[str, int]) -> Plot:
    """So that a colour keeps its meaning from plot to plot, while the palette lasts."""
    new = {old: colours.get(name, colours[""]) for old, name in _meanings(plot).items()}
    if plot.keeps_colours or len(set(new.values())) < len(new):
        return plot
    series = [it if it.colour is None else replace(it, colour=new[it.colour]) for it in plot.series]
    return replace(plot, series=series)


def _with_code(text: str) -> Markup:
    pieces = enumerate(with_code(printable(text)))
    return Markup().join(Markup("<code>%s</code>") % it if i % 2 else it for i, it in pieces)


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters |= {
        "kind": lambda value: type(value).__name__,
        "text": text_of,
        "with_code": _with_code,
        "prose": _prose,
        "wide": _wide,
        "anchor": lambda text: printable(text).replace("\n", " "),
        "percent": lambda share: f"{min(1, max(0, share)):.1%}",
    }
    return environment.get_template("page.html.j2")


def _wide(grid: Grid) -> bool:
    """Whether a phone could not show all its columns, even with their texts wrapped."""

    def narrowest(cell: Cell) -> int:
        words = [text_of(cell)] if isinstance(cell, Number | Badge) else text_of(cell).split()
        return max(map(len, words), default=0)

    columns = zip(grid.columns, *grid.rows, strict=False)
    return sum(max(map(narrowest, column)) + 2 for column in columns) > _PHONE


def _prose(grid: Grid) -> list[bool]:
    """For each column, whether it takes a line of its own on a phone."""

    def is_long(cell: Cell) -> bool:
        hint = cell.hint if isinstance(cell, Term) else ""
        return isinstance(cell, Marked | Glossed) or len(text_of(cell) + hint) > _PROSE

    columns = zip(grid.numeric, zip(*grid.rows, strict=True), strict=False)
    return [not numeric and any(map(is_long, column)) for numeric, column in columns]
