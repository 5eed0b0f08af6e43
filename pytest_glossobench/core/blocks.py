"""What a report is made of. Blocks hold plain text; each format does its own escaping."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, replace
from itertools import compress
from typing import Literal

from pytest_glossobench.core.outcome import Estimate
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.errors import GlossobenchError

Range = tuple[float, float]
ControlStyle = Literal["chance", "word_for_word", "english", "no_primer"]
Style = Literal["line", "band", "dashed", "dotted", "dot", "ring", "cloud", "faint"] | ControlStyle
"""A `band` is a line whose points' `y_ci` are joined and shaded. The others draw them as bars.
A `cloud` and a `faint` line are background, and are left out of a plot's CSV."""


@dataclass(frozen=True, slots=True)
class Point:
    x: float
    y: float
    x_ci: Range | None = None
    y_ci: Range | None = None
    count: int = 1
    """How many cases a point of a cloud stands for."""
    label: str = ""
    """Written beside it."""


@dataclass(frozen=True, slots=True)
class Series:
    label: str
    """A plot in which all are empty has no legend."""
    points: Sequence[Point]
    style: Style = "line"
    colour: int | None = 0
    """A place in the palette; None is the grey of a control."""


@dataclass(frozen=True, slots=True)
class Scale:
    label: str
    kind: Literal["share", "count", "amount", "linear", "log"] = "share"
    """A share runs from 0 to 1, a count has whole ticks, an amount starts at 0, and a linear
    scale fits its points and their intervals, of any sign."""
    names: Sequence[str] = ()
    """If any, position i is called `names[i]` (from the top down, on the y axis)."""


@dataclass(frozen=True, slots=True)
class Plot:
    name: str
    """The stem of its files."""
    title: str
    caption: str
    x: Scale
    y: Scale
    series: Sequence[Series]
    keeps_colours: bool = False
    """They were chosen for the whole report. If not, the page may choose others."""


Tone = Literal["good", "warn", "bad", "strong", "plain"]
"""Green passed, amber fell short or is in doubt, and red failed. A finding that is none of
these, such as a significant difference, is `strong`."""
ABSENT, EMPTY = "–", "(empty)"


@dataclass(frozen=True, slots=True)
class Number:
    """One that is already formatted."""

    text: str


@dataclass(frozen=True, slots=True)
class Verbatim:
    """Text in which every character counts. As a block, its lines are never wrapped."""

    text: str


@dataclass(frozen=True, slots=True)
class Text:
    """Our own sentences, as a paragraph or a cell. What stands in backticks is set as code."""

    text: str


@dataclass(frozen=True, slots=True)
class Badge:
    text: str
    tone: Tone


@dataclass(frozen=True, slots=True)
class Term:
    """A name, with an explanation that only the web page has room for."""

    text: str
    hint: str = ""


@dataclass(frozen=True, slots=True)
class Strip:
    """A score on a line from 0 to 1, between its controls."""

    score: float | None
    """None if it has no place on such a line."""
    ci: tuple[float, float] | None = None
    controls: Mapping[str, float] = field(default_factory=dict)
    text: str = ""
    """What stands in its place where it cannot be drawn."""


@dataclass(frozen=True, slots=True)
class Span:
    text: str
    label: str = ""
    """A word that marks it, such as "lost"."""
    tone: Tone = "plain"


@dataclass(frozen=True, slots=True)
class Marked:
    """A passage, cut into spans of which some are marked."""

    spans: Sequence[Span]

    @property
    def text(self) -> str:
        return "".join(f"[{it.label}: {it.text}]" if it.label else it.text for it in self.spans)


@dataclass(frozen=True, slots=True)
class Glossed:
    """Lines of forms, each set above its gloss."""

    lines: Sequence[Sequence[tuple[str, str]]]

    @property
    def text(self) -> str:
        return "\n".join(" ".join(f"{form} ({it})" for form, it in line) for line in self.lines)


@dataclass(frozen=True, slots=True)
class Link:
    """To the section, fold or row of the web page that has this anchor. Elsewhere it is text."""

    text: str
    anchor: str

    @classmethod
    def to_case(cls, mode: str, case: str) -> "Link":
        return cls(case, f"case:{mode}:{case}")


def row_anchor(mode: str, case: str) -> str:
    """Of a case's row in its mode's own table. If no row has it, it leads to the list of cases."""
    return f"row:{mode}:{case}"


_Worded = Number | Verbatim | Text | Badge | Term | Strip | Marked | Glossed | Link
Cell = str | int | float | _Worded | None


@dataclass(frozen=True, slots=True)
class Grid:
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    title: str = ""
    total: str | None = None
    """The name of the row that sums up those above it."""
    anchors: Sequence[str] = ()
    """If any, one for each row, so that a link can lead to it."""

    def holds(self, *kinds: type) -> list[bool]:
        """For each column, whether it has cells and all are of these kinds."""
        return [
            any(True for _ in self._cells(place))
            and all(isinstance(cell, kinds) for cell in self._cells(place))
            for place in range(len(self.columns))
        ]

    @property
    def numeric(self) -> list[bool]:
        return self.holds(int, float, Number)

    @property
    def drawn(self) -> list[bool]:
        return self.holds(Strip)

    @property
    def drawn_controls(self) -> list[str]:
        strips = (cell for row in self.rows for cell in row if isinstance(cell, Strip))
        return list(dict.fromkeys(name for strip in strips for name in strip.controls))

    def is_total(self, row: Sequence[Cell]) -> bool:
        return bool(row) and text_of(row[0]) == self.total

    def without_strips(self) -> "Grid":
        """Less the drawings that have no text in their place."""
        worded = (any(map(text_of, self._cells(place))) for place in range(len(self.columns)))
        return self._keeping(
            [it or not drawn for it, drawn in zip(worded, self.drawn, strict=True)]
        )

    def without_blanks(self) -> "Grid":
        """Less the columns that have nothing in them."""
        places = range(len(self.columns))
        return self._keeping([any(cell != "" for cell in self._cells(i)) for i in places])

    def _cells(self, place: int) -> Iterator[Cell]:
        return (row[place] for row in self.rows if row[place] is not None)

    def _keeping(self, wanted: Sequence[bool]) -> "Grid":
        if all(wanted):
            return self
        rows = [list(compress(row, wanted)) for row in self.rows]
        return replace(self, columns=list(compress(self.columns, wanted)), rows=rows)


@dataclass(frozen=True, slots=True)
class Notice:
    """What a reader must know before trusting the numbers."""

    lead: str
    text: str
    tone: Tone = "warn"


@dataclass(frozen=True, slots=True)
class Headline:
    """A result in a plain sentence or two, which the reports and the terminal lead with."""

    text: str
    anchor: str = ""
    """Where the web page tells more."""
    link: str = "More"


@dataclass(frozen=True, slots=True)
class Tally:
    """A whole, as the counts of its parts."""

    parts: Sequence[tuple[int, str, Tone]]

    @property
    def text(self) -> str:
        return ", ".join(f"{count:,} {words}" for count, words, _ in self.parts) + "."


@dataclass(frozen=True, slots=True)
class Opening:
    """The first screen of a page, and the whole of a summary in the terminal.

    One from `Mode.report` takes the place of what a run would say of that mode's score.
    """

    measured: Sequence[Headline] = ()
    result: Sequence[Headline] = ()
    next: Sequence[Headline] = ()
    figures: "Sequence[Block]" = ()
    """A short table or a plot, beside the sentences."""
    failed: Sequence[Headline] = ()
    doubts: Sequence[Headline] = ()
    covers: Sequence[str] = ()
    """Further modes for which it speaks."""

    @property
    def answers(self) -> dict[str, Sequence[Headline]]:
        found = {"Failed": self.failed, "Measured": self.measured, "Result": self.result}
        found |= {"Doubt": self.doubts, "Next": self.next}
        return {question: each for question, each in found.items() if each}

    @classmethod
    def joined(cls, openings: "Sequence[Opening]") -> "Opening":
        return cls(
            *([it for each in openings for it in getattr(each, f.name)] for f in fields(cls))
        )


@dataclass(frozen=True, slots=True)
class Facts:
    """Names, and what there is to say of each."""

    pairs: Sequence[tuple[str, Cell]]


@dataclass(frozen=True, slots=True)
class Plots:
    """Only the web page draws them."""

    plots: Sequence[Plot]


@dataclass(frozen=True, slots=True)
class Fold:
    """Detail that the web page shows on request, and that the other formats leave out."""

    title: str
    blocks: "Sequence[Block]"
    badge: Badge | None = None
    anchor: str = ""


@dataclass(frozen=True, slots=True)
class Searchable:
    """On the web page, a search box that narrows these blocks to the table rows that match."""

    label: str
    blocks: "Sequence[Block]"


@dataclass(frozen=True, slots=True)
class Section:
    """One with no blocks is left out."""

    title: str
    blocks: "Sequence[Block]"
    anchor: str = ""
    """By default a top-level section's is its title, in lower case."""


_Sentences = Text | Notice | Headline | Tally
Block = _Sentences | Verbatim | Grid | Facts | Plots | Opening | Fold | Searchable | Section


def text_of(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell
    if cell is None:
        return ABSENT
    if isinstance(cell, Verbatim):
        return cell.text or EMPTY
    if isinstance(cell, float):
        return f"{cell:.3f}"
    return str(cell) if isinstance(cell, int) else cell.text


def with_code(text: str) -> list[str]:
    """Our own prose, cut so that every second piece is what stood in backticks."""
    return re.split(r"(?<![^\s(])`([^\s`|\\](?:[^\n`|\\]*[^\s`|\\])?)`(?=[.,;:)]*(?:\s|$))", text)


def interval(ci: tuple[float, float] | None, form: str = ".3f") -> Number | None:
    return Number(f"[{ci[0]:{form}}, {ci[1]:{form}}]") if ci else None


def with_interval(estimate: Estimate | None) -> Number | None:
    if estimate is None:
        return None
    bounds = interval(estimate.ci)
    return Number(f"{estimate.score:.3f} {bounds.text}" if bounds else f"{estimate.score:.3f}")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def plot_of(
    name: str, title: str, caption: str, x: Scale, y: Scale, series: Sequence[Series]
) -> list[Plot]:
    """No plot, if there is nothing to show."""
    shown = [each for each in series if each.points]
    return [Plot(name, title, caption, x, y, shown)] if shown else []


def plots_in(blocks: Iterable[Block]) -> Iterator[Plot]:
    for block in blocks:
        if isinstance(block, Plots):
            yield from block.plots
        elif isinstance(block, Section | Fold | Searchable):
            yield from plots_in(block.blocks)
        elif isinstance(block, Opening):
            yield from plots_in(block.figures)


@contextmanager
def left_out_if_damaged(run: Run, notices: list[Block]) -> Iterator[None]:
    """A damaged side file must not cost a run its report."""
    try:
        yield
    except GlossobenchError as error:
        # The report is for passing on, so it names no folder of this machine.
        notices.append(Notice("Left out:", str(error).replace(f"{run.folder}{os.sep}", "")))
