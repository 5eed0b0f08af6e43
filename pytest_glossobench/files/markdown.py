"""Reads the pipe tables of a Markdown file."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from pytest_glossobench.errors import Source
from pytest_glossobench.files.tables import column_name
from pytest_glossobench.files.text import read_text, refusal

_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_FENCE = re.compile(r" {0,3}(```|~~~)[^`]*$")
_HEADING = re.compile(r" {0,3}(#{1,6})\s+([^|\s].*)")
_UNDERLINE = re.compile(r" {0,3}(={3,}|-{3,})\s*")
_RULE_CELL = re.compile(r":?[-–—]+:?")
_PIPE = re.compile(r"(?<!\\)\|")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_CODE = re.compile(r"(?<![`\\])(`+) ?([^`]+?) ?\1(?!`)")
_BOLD = re.compile(r"\*\*([^*]+)\*\*")
_EMPHASIS = re.compile(r"([*_]{1,2})([^*_]+)\1")


@dataclass(frozen=True)
class MarkdownTable:
    source: Source
    headings: tuple[str, ...]
    """Those that it stands under, outermost first."""
    columns: list[str]
    rows: list[tuple[Source, list[str]]] = field(default_factory=list)


def read_markdown_tables(path: Path) -> list[MarkdownTable]:
    """Cells lose their padding, code marks and emphasis."""
    lines = _visible_lines(read_text(path))
    tables: list[MarkdownTable] = []
    headings: dict[int, str] = {}
    table = None
    for number, (line, following) in enumerate(zip(lines, [*lines[1:], ""], strict=True), 1):
        source = Source(path, number)
        if heading := _heading(line, following):
            headings = {level: text for level, text in headings.items() if level < heading[0]}
            headings[heading[0]] = heading[1]
            table = None
        elif _is_rule(line) or not _PIPE.search(line):
            continue
        elif _is_rule(following):
            columns = [column_name(cell) for cell in _cells(line)]
            tables.append(table := MarkdownTable(source, tuple(headings.values()), columns))
        elif table and (line.lstrip().startswith("|") or _PIPE.search(lines[number - 2])):
            # Rows after a blank line are still meant for the table, though they render as prose.
            if any(cells := _cells(line)):
                table.rows.append((source, cells))
        elif line.lstrip().startswith("|"):
            remedy = "Start the table with a header and a line of dashes, as in | --- | --- |"
            raise refusal(path, number, "this row belongs to no table", remedy)
    return tables


def _visible_lines(text: str) -> list[str]:
    """Comments and code blocks are blanked, so that lines keep their numbers."""
    lines, fence = [], None
    for line in _COMMENT.sub(lambda found: "\n" * found[0].count("\n"), text).split("\n"):
        mark = _FENCE.match(line)
        lines.append("" if fence or mark else line)
        if mark and fence in (None, mark[1]):
            fence = None if fence else mark[1]
    return lines


def _heading(line: str, following: str) -> tuple[int, str] | None:
    if found := _HEADING.match(line):
        return len(found[1]), found[2].rstrip("# \t")
    if line.strip() and "|" not in line and _UNDERLINE.fullmatch(following):
        return (1 if "=" in following else 2), line.strip()
    return None


def _is_rule(line: str) -> bool:
    cells = line.strip().strip("|").split("|")
    return "|" in line and all(_RULE_CELL.fullmatch(cell.strip()) for cell in cells)


def _cells(line: str) -> list[str]:
    cells = _PIPE.split(line.strip().removeprefix("|"))
    return [_plain(cell.strip()) for cell in (cells if cells[-1] else cells[:-1])]


def _plain(cell: str) -> str:
    if emphasised := _EMPHASIS.fullmatch(cell):
        cell = emphasised[2]
    parts = _CODE.split(cell.replace("\\|", "|"))
    parts[0::3] = [_ESCAPE.sub(r"\1", _BOLD.sub(r"\1", prose)) for prose in parts[0::3]]
    del parts[1::3]
    return "".join(parts)
