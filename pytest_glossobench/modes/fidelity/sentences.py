"""Cuts a paragraph of Markdown into sentences, each of which knows its place in the file."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import regex
from markdown_it import MarkdownIt
from markdown_it.token import Token

Kind = Literal["prose", "label", "code"]
Lines = Sequence[tuple[int, int]]
"""Where each starts and ends in the whole text."""

LONGEST = 400
"""Characters. A longer sentence is cut, so that it fits a model beside its window."""
WRAPPED = 60
"""A line this long may have been broken by an editor, in the middle of its sentence."""

# `__init__.py` and `2*3*4` stress nothing, and HTML is text like any other.
UNPARSED = ["emphasis", "reference", "html_block", "html_inline"]
_INLINE = MarkdownIt().disable(UNPARSED)
_STRESS = regex.compile(r"\*\*+(?!\d)|(?<!\S)\*\*+|(?<![\w*])\*(?=\pL)|(?<=[\pL.])\*(?!\w)")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|$)")
_MARKERS = re.compile(r"(?:\s*(?:>|(?:[-*+•]|\d{1,9}[.)]|#{1,6})(?=\s)))*\s*")
ENDS = regex.compile(
    r"""(?:`[^`]+`|\([^()\r\n]{1,200}\))(*SKIP)(*FAIL)
    | (?<!\b(?i:e\.g|i\.e|vs|cf|approx|incl|dr|mrs?|ms|prof|st|fig|jr)|(?:^|[\s.])\pL|^\W*\d+|\.)
      [.!?][)"'”’*_]*\s+
    | [\r\n]\s* | ;\s+""",
    regex.VERBOSE,
)
_LABEL = re.compile(r".*:\**|\*\*[^*]*[^*.!]\*\*")
PART = re.compile(
    rf"\S(?:.{{0,{LONGEST}}}$|.{{99,{LONGEST}}}[;:,](?=\s)|.{{0,{LONGEST}}}(?=\s)|.{{{LONGEST}}})"
)


class Step(NamedTuple):
    series: int
    """The same for all the items of one list."""
    number: int
    """As it is written."""


@dataclass(frozen=True, slots=True)
class Sentence:
    """Or a heading, a table's cell or a block of code."""

    start: int
    end: int
    """Its place in the whole text."""
    text: str
    """Without markup, but for the backticks round code."""
    kind: Kind = "prose"
    """A label is a heading, or the words that lead into a list."""
    step: Step | None = None
    """If it opens an item of a numbered list."""
    under: tuple[int, ...] = ()
    """The sentences that govern it, outermost first: headings, lead-ins, questions, items."""
    block: int = 0
    """The same for the sentences that run on from one another."""
    tick: str = ""
    """Such as "ticked" or "struck out". Of a block of code, the words after its fence."""
    hidden: bool = False
    """Whether it is in an HTML comment."""


def lines_of(text: str) -> Lines:
    return [line.span() for line in _LINE.finditer(text)]


def flowing(text: str, lines: Lines) -> str:
    """The lines with spaces for list markers and for breaks within a sentence, so none moves."""
    bare = [_MARKERS.sub(lambda it: " " * len(it[0]), text[slice(*at)], count=1) for at in lines]
    return "".join(
        line.rstrip().ljust(len(line))
        if len(line) > WRAPPED or following.lstrip()[:1].islower()
        else line
        for line, following in zip(bare, [*bare[1:], ""], strict=True)
    )


def cut(paragraph: str, offset: int, ends: Sequence[int]) -> Iterator[Sentence]:
    for start, end in zip([0, *ends], [*ends, len(paragraph)], strict=True):
        for part in PART.finditer(paragraph[start:end].rstrip()):
            said, before = plain(part[0]).removesuffix(";"), offset + start
            if regex.search(r"[\w\p{So}]", said):
                kind: Kind = "label" if _LABEL.fullmatch(part[0]) else "prose"
                yield Sentence(before + part.start(), before + part.end(), said, kind)


def cells(tokens: Sequence[Token], place: int) -> Iterator[str]:
    """Of the table's row that opens at `place`."""
    while tokens[place].type != "tr_close":
        if tokens[place].type == "inline":
            yield plain(tokens[place].content)
        place += 1


def plain(source: str) -> str:
    parts, address = [], ""
    for token in _INLINE.parseInline(source)[0].children or ():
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


def whole(text: str, lines: Lines, said: str, kind: Kind = "prose") -> Sentence:
    """One sentence that takes up these lines."""
    start, end = lines[0][0], lines[-1][1]
    source = text[start:end]
    return Sentence(end - len(source.lstrip()), start + len(source.rstrip()), said, kind)


def marks_alone(text: str) -> list[Sentence]:
    """A text with no word in it is still a text."""
    return [Sentence(*part.span(), part[0]) for part in PART.finditer(text)]
