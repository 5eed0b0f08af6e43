"""Blocks as GitHub-flavoured Markdown, in which users' and models' text stays text."""

import re
from collections.abc import Iterable, Sequence

from pytest_glossobench.files.escape import printable
from pytest_glossobench.report.blocks import Block, Facts, Grid, Notice, Section, Strip, text_of

# An underscore inside a word is no emphasis, and a bracket before a digit and a point opens an
# interval: both stay, to keep the file readable as it is. A link needs `](`, `][` or `]:`.
_MARKUP = re.compile(
    r"[\\`*<|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|\[(?!-?\d+\.\d+, -?\d+\.\d+\](?![(\[:]))"
)
# GitHub makes links, mentions and pictures of these after it has read the escapes.
_LIVE = re.compile(r"(?:[a-zA-Z]{3,6}://|www\.|@\w|(?<!\w)#\d|:[a-z_+-][\w+-]*:)[^\s`|]*")
_BLOCK_START = re.compile(r"^(\d{1,9}(?=[.)](?: |$))|(?=[#>+=-]))")


def escape(text: str) -> str:
    """One line of inline text."""
    line = printable(text).replace("\n", " ↵ ").strip()
    parts, end = [], 0
    for live in _LIVE.finditer(line):
        parts += [_MARKUP.sub(r"\\\g<0>", line[end : live.start()]), f"`{live[0]}`"]
        end = live.end()
    return "".join(parts) + _MARKUP.sub(r"\\\g<0>", line[end:])


def document(title: str, sections: Iterable[Section], level: int = 1) -> str:
    parts = [f"{'#' * level} {escape(title)}"]
    for section in sections:
        if section.blocks and section.title:
            parts.append(f"{'#' * (level + 1)} {escape(section.title)}")
        parts += map(_block, section.blocks)
    return "\n\n".join(parts) + "\n"


def _block(block: Block) -> str:
    if isinstance(block, Grid):
        return _table(block)
    if isinstance(block, Notice):
        return f"> **{escape(block.lead)}** {escape(block.text)}"
    if isinstance(block, Facts):
        return "\n".join(f"- **{escape(name)}**: {escape(text)}" for name, text in block.pairs)
    return _BLOCK_START.sub(r"\1\\", escape(block.text))


def _table(grid: Grid) -> str:
    kept = [place for place, drawn in enumerate(grid.holds(Strip)) if not drawn]
    numeric = grid.numeric
    lines = [
        _row([escape(grid.columns[place]) for place in kept]),
        _row(["--:" if numeric[place] else "---" for place in kept]),
        *(_row([escape(text_of(row[i])) for i in kept if i < len(row)]) for row in grid.rows),
    ]
    return "\n".join([f"**{escape(grid.title)}**", "", *lines] if grid.title else lines)


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"
