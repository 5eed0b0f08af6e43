"""Cuts Markdown or plain text into the sentences that are judged one by one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import regex
from markdown_it import MarkdownIt
from markdown_it.token import Token

Kind = Literal["prose", "label", "code"]

LONGEST = 400
"""Characters. A longer sentence is cut, so that it fits a model beside its window."""
_WRAPPED = 60
"""A line this long may have been broken by an editor, in the middle of its sentence."""

# An indented paragraph is more often prose than code, and `__init__.py` and `2*3*4` stress nothing.
_MARKDOWN = MarkdownIt().enable("table")
_MARKDOWN.disable(["code", "emphasis", "reference", "html_block", "html_inline"])
_STRESS = regex.compile(r"\*\*+(?!\d)|(?<!\S)\*\*+|(?<![\w*])\*(?=\pL)|(?<=[\pL.])\*(?!\w)")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|$)")
_MARKERS = re.compile(r"(?:\s*(?:>|(?:[-*+•]|\d{1,9}[.)]|#{1,6})(?=\s)))*\s*")
_ENDS = regex.compile(
    r"""(?:`[^`]+`|\([^()\r\n]{1,200}\))(*SKIP)(*FAIL)
    | (?<!\b(?i:e\.g|i\.e|vs|cf|approx|incl|dr|mrs?|ms|prof|st|fig|jr)|(?:^|[\s.])\pL|^\W*\d+|\.)
      [.!?][)"'”’*_]*\s+
    | [\r\n]\s* | ;\s+""",
    regex.VERBOSE,
)
_LABEL = re.compile(r".*:\**|\*\*[^*]*[^*.!]\*\*")
_PART = re.compile(
    rf"\S(?:.{{0,{LONGEST}}}$|.{{99,{LONGEST}}}[;:,](?=\s)|.{{0,{LONGEST}}}(?=\s)|.{{{LONGEST}}})"
)


class Step(NamedTuple):
    series: int
    """The same for all the items of one list."""
    number: int
    """As it is written."""


@dataclass(frozen=True, slots=True)
class Sentence:
    """Or a heading, a table's row or a block of code."""

    start: int
    end: int
    """Its place in the whole text."""
    text: str
    """Without markup, but for the backticks round code."""
    kind: Kind = "prose"
    """A label is a heading, or the words that lead into a list."""
    step: Step | None = None
    """If it opens an item of a numbered list."""


def sentences_of(text: str) -> list[Sentence]:
    lines = [line.span() for line in _LINE.finditer(text)]
    tokens = _MARKDOWN.parse(text)
    found: list[Sentence] = []
    lists: list[int] = []
    headers: list[str] = []
    for place, token in enumerate(tokens):
        own = lines[slice(*token.map)] if token.map else []
        if token.type == "ordered_list_open":
            lists.append(place)
        elif token.type == "ordered_list_close":
            lists.pop()
        elif token.type == "fence" and token.content.strip():
            found.append(_trimmed(text, own[0][0], own[-1][1], token.content, "code"))
        elif token.type == "tr_open":
            cells = list(_cells(tokens, place))
            if tokens[place - 1].type == "thead_open":
                headers = cells
            found += _row(text, own[0], headers, cells)
        elif token.type == "heading_open":
            found += (replace(it, kind="label") for it in _prose(text, own[:1]))
        elif token.type == "paragraph_open":
            prose, number = list(_prose(text, own)), tokens[place - 1].info
            if prose and number.isdecimal() and lists:
                prose[0] = replace(prose[0], step=Step(lists[-1], int(number)))
            found += prose
    # A text of marks alone is still a text.
    return found or [Sentence(*part.span(), part[0]) for part in _PART.finditer(text)]


def _cells(tokens: Sequence[Token], place: int) -> Iterator[str]:
    while tokens[place].type != "tr_close":
        if tokens[place].type == "inline":
            yield _plain(tokens[place].content)
        place += 1


def _row(
    text: str, line: tuple[int, int], headers: Sequence[str], cells: Sequence[str]
) -> Iterator[Sentence]:
    """Each cell is said of the row's first, under its column's name."""
    if cells is headers:
        yield _trimmed(text, *line, ", ".join(filter(None, cells)), "label")
        return
    said = [f"{name} is {cell}" for name, cell in zip(headers[1:], cells[1:], strict=True) if cell]
    for part in _PART.findall(f"{cells[0]}: {', '.join(said)}".strip(": ")):
        yield _trimmed(text, *line, part)


def _prose(text: str, lines: Sequence[tuple[int, int]]) -> Iterator[Sentence]:
    offset, flowing = lines[0][0], _flowing([text[start:end] for start, end in lines])
    ends = [end.end() for end in _ENDS.finditer(flowing)]
    for start, end in zip([0, *ends], [*ends, len(flowing)], strict=True):
        for part in _PART.finditer(flowing[start:end].rstrip()):
            plain, before = _plain(part[0]).removesuffix(";"), offset + start
            if regex.search(r"[\w\p{So}]", plain):
                kind: Kind = "label" if _LABEL.fullmatch(part[0]) else "prose"
                yield Sentence(before + part.start(), before + part.end(), plain, kind)


def _flowing(lines: Sequence[str]) -> str:
    """The lines with spaces for list markers and for breaks within a sentence, so none moves."""
    bare = [_MARKERS.sub(lambda it: " " * len(it[0]), line, count=1) for line in lines]
    return "".join(
        line.rstrip().ljust(len(line))
        if len(line) > _WRAPPED or following.lstrip()[:1].islower()
        else line
        for line, following in zip(bare, [*bare[1:], ""], strict=True)
    )


def _plain(source: str) -> str:
    parts, address = [], ""
    for token in _MARKDOWN.parseInline(source)[0].children or ():
        if token.type == "link_open":
            address = "" if token.markup == "autolink" else f" ({token.attrs['href']})"
        elif token.type == "link_close":
            parts.append(address)
        elif token.type == "image":
            parts.append(f"{token.content} ({token.attrs['src']})")
        elif token.type == "code_inline":
            parts.append(f"`{token.content}`")
        else:
            parts.append(_STRESS.sub("", token.content))
    return " ".join("".join(parts).split())


def _trimmed(text: str, start: int, end: int, said: str, kind: Kind = "prose") -> Sentence:
    source = text[start:end]
    return Sentence(end - len(source.lstrip()), start + len(source.rstrip()), said, kind)
