"""Blocks as GitHub-flavoured Markdown, in which users' and models' text stays text."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from pytest_glossobench.core.blocks import (
    Block,
    Cell,
    Facts,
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
    with_code,
)
from pytest_glossobench.files.escape import printable

# An underscore inside a word is no emphasis, and an interval is no link: both stay as they are,
# which keeps the file readable unrendered.
_MARKUP = re.compile(
    r"[\\`*<|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|#$|\[(?![-+\d.]+, [-+\d.]+\](?![(\[:]))"
)
# GitHub makes links, mentions and emoji of these even when they are escaped, but not in code.
_LIVE = re.compile(r"((?:(?:https?|ftp)://|www\.|@\w|#\d|:[\w+-]*[a-z][\w+-]*:)[^\s`|\\]*)", re.I)
_PLAIN = re.compile(r"[a-zA-Z0-9 ,;'\"(){}=%/?!+-]*")
_BLOCK_START = re.compile(r"^(\d{1,9}(?=[.)](?: |$))|(?=[#>+=-]))")


def markdown(section: Section, level: int = 1) -> str:
    return "\n\n".join(_parts(section, level)) + "\n"


@lru_cache(maxsize=4096)
def escape(text: str) -> str:
    """One line of inline text."""
    if _PLAIN.fullmatch(text):
        return text.strip()
    return _unmarked(printable(text).replace("\n", " ↵ ").strip())


def _unmarked(line: str) -> str:
    return _spans(_LIVE.split(line), lambda piece: _MARKUP.sub(_escaped, piece))


def _prose(text: str) -> str:
    return _spans(with_code(printable(text).replace("\n", " ").strip()), _unmarked)


def _spans(pieces: Iterable[str], otherwise: Callable[[str], str]) -> str:
    """Every second piece is code."""
    return "".join(f"`{it}`" if place % 2 else otherwise(it) for place, it in enumerate(pieces))


def _cell(cell: Cell) -> str:
    return _prose(cell.text) if isinstance(cell, Text) else escape(text_of(cell))


def _escaped(found: re.Match[str]) -> str:
    # Even an escaped backtick would join the ones that open or close a code span beside it.
    return "&#96;" if found[0] == "`" else f"\\{found[0]}"


def _parts(block: Block, level: int) -> Iterator[str]:
    match block:
        case Section(title, blocks):
            if inner := [part for each in blocks for part in _parts(each, level + 1)]:
                yield f"{'#' * level} {escape(title)}"
                yield from inner
        case Searchable(_, blocks):
            yield from (part for each in blocks for part in _parts(each, level))
        case Opening():
            answers = block.answers.items()
            said = Facts([(name, Text(" ".join(it.text for it in each))) for name, each in answers])
            yield from (part for each in (said, *block.figures) for part in _parts(each, level))
        case Grid() if block.rows:
            yield from _table(block.without_strips())
        case Verbatim(text) if text:
            fence = "`" * max([3, *(len(it) + 1 for it in re.findall("`+", text))])
            yield f"{fence}\n{printable(text)}\n{fence}"
        case Notice(lead, text):
            yield f"> **{escape(lead)}** {_prose(text)}"
        case Facts(pairs) if pairs:
            yield "\n".join(f"- {_opening(escape(name))}: {_cell(it)}" for name, it in pairs)
        case Text() | Headline() | Tally():
            yield _opening(_prose(block.text))


def _opening(text: str) -> str:
    return _BLOCK_START.sub(r"\1\\", text)


def _table(grid: Grid) -> Iterator[str]:
    if grid.title:
        yield f"**{escape(grid.title)}**"
    head = [map(escape, grid.columns), ("--:" if right else "---" for right in grid.numeric)]
    body = (map(_cell, row) for row in grid.rows)
    yield "\n".join(map(_row, (*head, *body)))


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"
