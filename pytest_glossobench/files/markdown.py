"""Reads the pipe tables of a Markdown file, with their cells as Markdown shows them.

Rows are found here, since a renderer drops a row's extra cells and the rows after a blank line.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pytest_glossobench.errors import Source
from pytest_glossobench.files.tables import column_name
from pytest_glossobench.files.text import nfc, read_text, refusal

_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_QUOTE_MARKS = re.compile(r"^ {0,3}(?:> ?)+(?=\s*\|.*\|.*\|)", re.MULTILINE)
_FENCE = re.compile(r" {0,3}(```|~~~)[^`]*$")
_HEADING = re.compile(r" {0,3}(#{1,6})\s+([^|\s].*)")
_UNDERLINE = re.compile(r" {0,3}(={3,}|-{3,})\s*")
_RULE_CELL = re.compile(r":?[-–—]+:?")
_PIPE = re.compile(r"(?<!\\)\|")
_MARKUP = re.compile(r"[\\`*_~\[<&]")
_STRUCK_OUT = re.compile(r"[\s|]*~~[^|~]+~~\s*\|")
_TAG = re.compile(r"</?(\w+)")
_WIKI_LINK = re.compile(r"\[\[(?:[^\[\]|]*\|)?([^\[\]|]+)\]\]")
_FOOTNOTE = re.compile(r"(?<=\S) ?\[\^\w+\]")


@dataclass(frozen=True)
class MarkdownTable:
    source: Source
    headings: tuple[str, ...]
    """Those that it stands under, outermost first."""
    columns: list[str]
    rows: list[tuple[Source, list[str]]] = field(default_factory=list)


@dataclass(frozen=True)
class MarkdownFile:
    tables: list[MarkdownTable] = field(default_factory=list)
    other_lines: list[tuple[Source, str]] = field(default_factory=list)
    """What is neither a table, a heading nor a comment, as it is written."""


def read_markdown(path: Path) -> MarkdownFile:
    text = _COMMENT.sub(lambda found: "\n" * found[0].count("\n"), read_text(path))
    written = _QUOTE_MARKS.sub("", text).split("\n")
    lines, renderer = list(_without_code(written)), _Renderer(text)
    file, table = MarkdownFile(), None
    headings: dict[int, str] = {}
    for number, (line, following) in enumerate(zip(lines, [*lines[1:], ""], strict=True), 1):
        source, is_row = Source(path, number), _PIPE.search(line)
        if heading := _heading(line, following):
            headings = {level: text for level, text in headings.items() if level < heading[0]}
            headings[heading[0]] = renderer.shown(heading[1])
            table = None
        elif _is_rule(line):
            continue
        elif is_row and _is_rule(following):
            columns = [column_name(cell) for cell in renderer.cells(line)]
            file.tables.append(table := MarkdownTable(source, tuple(headings.values()), columns))
        elif is_row and table and (line.lstrip()[0] == "|" or _PIPE.search(lines[number - 2])):
            if any(cells := renderer.cells(line)) and not _STRUCK_OUT.match(line):
                table.rows.append((source, cells))
        elif line.lstrip().startswith("|"):
            remedy = "Start the table with a header and a line of dashes, as in | --- | --- |"
            raise refusal(path, number, "this row belongs to no table", remedy)
        elif written[number - 1].strip():
            file.other_lines.append((source, written[number - 1]))
    return file


def _without_code(lines: list[str]) -> Iterator[str]:
    """Code blocks are blanked, so that lines keep their numbers."""
    fence = None
    for line in lines:
        mark = _FENCE.match(line)
        yield "" if fence or mark else line
        if mark and fence in (None, mark[1]):
            fence = None if fence else mark[1]


def _heading(line: str, following: str) -> tuple[int, str] | None:
    if found := _HEADING.match(line):
        return len(found[1]), found[2].rstrip("# \t")
    if line.strip() and "|" not in line and _UNDERLINE.fullmatch(following):
        return (1 if "=" in following else 2), line.strip()
    return None


def _is_rule(line: str) -> bool:
    cells = line.strip().strip("|").split("|")
    return "|" in line and all(_RULE_CELL.fullmatch(cell.strip()) for cell in cells)


class _Renderer:
    def __init__(self, document: str) -> None:
        from markdown_it import MarkdownIt

        self._parser = MarkdownIt().enable("strikethrough")
        self._definitions: dict[str, Any] = {}
        """Of the links that are written `[text][name]`."""
        links = re.findall(r"^ {0,3}\[[^^\]\n][^\]\n]*\]:.*", document, re.MULTILINE)
        self._parser.parse("\n\n".join(links), self._definitions)

    def cells(self, line: str) -> list[str]:
        cells = _PIPE.split(line.strip().removeprefix("|"))
        return [self.shown(it.replace("\\|", "|")) for it in (cells if cells[-1] else cells[:-1])]

    def shown(self, text: str) -> str:
        """Less what is struck out. A `<br>` is a line feed."""
        if not _MARKUP.search(text):
            return text.strip()
        text = _FOOTNOTE.sub("", _WIKI_LINK.sub(r"\1", text.strip()))
        [inline] = self._parser.parseInline(text, self._definitions)
        parts, struck = [], 0
        for token in inline.children or ():
            struck += token.nesting * (token.tag == "s")
            if not struck:
                is_html = token.type == "html_inline"
                parts.append(_shown_tag(token.content, text) if is_html else token.content)
        return nfc("".join(parts)).strip()


def _shown_tag(tag: str, cell: str) -> str:
    """One that is never closed is text, as is the infix in `s<um>ulat`."""
    name = found[1].lower() if (found := _TAG.match(tag)) else ""
    if name == "br" or tag.lower() in ("</p>", "</li>"):
        return "\n"
    return "" if name in ("img", "wbr") or f"</{name}>" in cell.lower() else tag
