"""Blocks as lines for a terminal or a log. It leaves out plots and folds."""

import shutil
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

import wcwidth

from pytest_glossobench.core.blocks import (
    Block,
    Cell,
    Facts,
    Glossed,
    Grid,
    Headline,
    Notice,
    Opening,
    Searchable,
    Section,
    Tally,
    Text,
    Verbatim,
    text_of,
)
from pytest_glossobench.files.escape import printable

_GAP = "  "
_NARROWEST = 24
"""No column is wrapped to less than this."""


def print_blocks(blocks: Iterable[Block], *, verbose: bool = False) -> None:
    for line in terminal_lines(blocks, verbose=verbose):
        print(line)


def terminal_lines(blocks: Iterable[Block], *, verbose: bool = False, width: int = 0) -> list[str]:
    """Sections are shown only if `verbose`, so what stands outside them should fit one screen."""
    shown = (block for block in blocks if verbose or not isinstance(block, Section))
    return list(_joined(shown, width or shutil.get_terminal_size((100, 24)).columns))


def _joined(blocks: Iterable[Block], width: int) -> Iterator[str]:
    """Sentences follow one another closely. All else has an empty line on each side."""
    before: Block | None = None
    for block in blocks:
        if lines := list(_lines(block, width)):
            close = all(isinstance(it, Text | Headline | Notice | Tally) for it in (before, block))
            yield from lines if close or before is None else ("", *lines)
            before = block


def _lines(block: Block, width: int) -> Iterator[str]:
    match block:
        case Opening():
            answers = [(name, it.text) for name, each in block.answers.items() for it in each]
            yield from _joined([Facts(answers), *block.figures], width)
        case Section(title, blocks):
            if inner := list(_joined(blocks, width - len(_GAP))):
                yield from (*_wrapped(title, width), *(it and _GAP + it for it in inner))
        case Searchable(_, blocks):
            yield from _joined(blocks, width)
        case Grid():
            yield from _table(block.without_strips(), width)
        case Facts(pairs):
            yield from _facts(pairs, width)
        case Verbatim(text):
            yield from printable(text).splitlines()
        case Notice(lead, text):
            yield from _wrapped(f"{lead} {text}", width, _GAP)
        case Text() | Headline() | Tally():
            yield from _wrapped(block.text, width)


def _wrapped(text: str, width: int, indent: str = "") -> list[str]:
    """A long word stays whole, since it may be a path to copy."""
    lines = []
    for line in printable(text).expandtabs(4).split("\n"):
        if wcwidth.width(line) <= width:
            lines.append(line)
            continue
        lines += textwrap.wrap(
            line, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
        )
    return lines


def _cell(cell: Cell, width: int) -> list[str]:
    if not isinstance(cell, Glossed):
        return _wrapped(text_of(cell), width)
    lines: list[str] = []
    for words in cell.lines:
        above = below = ""
        for word in words:
            form, gloss = (_one_line(it) for it in word)
            room = max(wcwidth.width(form), wcwidth.width(gloss))
            if above and wcwidth.width(above) + room > width:
                lines, above, below = [*lines, above, below], "", ""
            above += wcwidth.ljust(form, room) + _GAP
            below += wcwidth.ljust(gloss, room) + _GAP
        lines += [above, below]
    return [line.rstrip() for line in lines]


def _one_line(text: str) -> str:
    return " ".join(printable(text).split())


def _facts(pairs: Sequence[tuple[str, Cell]], width: int) -> Iterator[str]:
    labels = [f"{_one_line(name)}: " for name, _ in pairs]
    room = min(max(map(wcwidth.width, labels), default=0), _NARROWEST)
    for label, before, (_, cell) in zip(labels, ["", *labels], pairs, strict=False):
        start = wcwidth.ljust("" if label == before else label, room)
        for line in _cell(cell, max(_NARROWEST, width - wcwidth.width(start))):
            yield (start + line).rstrip()
            start = " " * room


def _table(grid: Grid, width: int) -> Iterator[str]:
    if not grid.rows:
        return
    rows = [grid.columns, *grid.rows]

    def widest(column: Iterable[Cell], room: int) -> int:
        return max((wcwidth.width(line) for it in column for line in _cell(it, room)), default=0)

    columns = list(zip(*rows, strict=True))
    rooms = [widest(column, width) for column in columns]
    for place in sorted(range(len(rooms)), key=lambda place: -rooms[place]):
        excess = sum(rooms) + len(_GAP) * (len(rooms) - 1) - width
        if excess > 0 and rooms[place] > _NARROWEST:
            rooms[place] = widest(columns[place], max(_NARROWEST, rooms[place] - excess))
    aligned = [wcwidth.rjust if numeric else wcwidth.ljust for numeric in grid.numeric]
    yield from _wrapped(grid.title, width) if grid.title else ()
    for row in rows:
        for parts in zip_longest(*map(_cell, row, rooms), fillvalue=""):
            texts = (align(it, room) for align, it, room in zip(aligned, parts, rooms, strict=True))
            yield _GAP.join(texts).rstrip()
