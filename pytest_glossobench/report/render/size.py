"""Keeps blocks in proportion, however much they hold. What is left out is said."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeVar

from pytest_glossobench.core.blocks import (
    Block,
    Cell,
    Facts,
    Fold,
    Grid,
    Headline,
    Notice,
    Plots,
    Searchable,
    Section,
    Text,
    Verbatim,
    text_of,
)

_ELSEWHERE = "The JSON leaves out nothing."
_FEWEST = 4
_CHARACTERS, _POINTS = 50, 10
"""How long a text, and how many points a plot may have, for each row that a table may."""

BlockT = TypeVar("BlockT", bound=Block)


def clipped(text: str, longest: int = 100) -> str:
    return text if len(text) <= longest else f"{text[:longest]}… ({len(text):,} characters)"


def fitted(render: Callable[[int], str], most_rows: int, most_bytes: int) -> str:
    """The text for the longest tables, up to `most_rows`, with which it fits."""
    while (size := len((text := render(most_rows)).encode())) > most_bytes and most_rows > _FEWEST:
        most_rows = max(_FEWEST, min(most_rows // 2, most_rows * most_bytes // size))
    return text


def cut(block: BlockT, most: int) -> BlockT:
    """With at most so many rows in a table and parts in a section, and its texts in proportion."""
    if isinstance(block, Section | Fold | Searchable):
        kept = [part for inner in block.blocks[:most] for part in _cut(inner, most)]
        return replace(block, blocks=[*kept, *_rest(len(block.blocks), most, "parts")])
    if isinstance(block, Text | Notice | Headline | Verbatim):
        return replace(block, text=clipped(block.text, most * _CHARACTERS))
    return block


def _cut(block: Block, most: int) -> Iterator[Block]:
    if isinstance(block, Grid):
        rows = [[_cell(cell, most) for cell in row] for row in block.rows[:most]]
        yield replace(block, rows=rows)
        yield from _rest(len(block.rows), most, "rows")
    elif isinstance(block, Facts):
        yield Facts([(name, _cell(cell, most)) for name, cell in block.pairs[:most]])
        yield from _rest(len(block.pairs), most, "entries")
    elif isinstance(block, Plots):
        light = [
            it for it in block.plots if sum(len(s.points) for s in it.series) <= most * _POINTS
        ]
        yield Plots(light[:most])
        if missing := len(block.plots) - len(light[:most]):
            yield Text(
                f"Plots left out for their size: {missing}. glossobench report --to draws all."
            )
    else:
        yield cut(block, most)


def _cell(cell: Cell, most: int) -> Cell:
    if cell is None or isinstance(cell, int | float) or len(text_of(cell)) <= most * _CHARACTERS:
        return cell
    text = clipped(text_of(cell), most * _CHARACTERS)
    return text if isinstance(cell, str) else Verbatim(text)


def _rest(count: int, most: int, things: str) -> list[Block]:
    said = f"Those are the first {most:,} of {count:,} {things}. {_ELSEWHERE}"
    return [Text(said)] if count > most else []
