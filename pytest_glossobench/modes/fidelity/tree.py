"""Reads Markdown or plain text as a tree, so that each sentence knows what governs it."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from textwrap import dedent

import regex
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from pytest_glossobench.modes.fidelity import sentences
from pytest_glossobench.modes.fidelity.sentences import Lines, Sentence, Step, whole
from pytest_glossobench.modes.fidelity.words import FUNCTION_WORDS, is_english

Under = tuple[int, ...]

# The parser drops whatever is nested deeper than its limit, which is 20 unless raised.
_MARKDOWN = MarkdownIt(options_update={"maxNesting": 200}).enable("table")
_MARKDOWN.disable(sentences.UNPARSED)
_FRONT_MATTER = re.compile(r"---\s*\n[\w-]+:.*?\n---[ \t]*(?=[\r\n]|$)", re.DOTALL)
_LONGEST_SETTING = 4
"""Words. A longer value in front matter, such as a description, is prose."""
_KEY = re.compile(r"[^\s-]|-\S")
_NESTED = re.compile(r".*:\s*\n\s*(?:-|\S+:)\s")
_COMMENT = regex.compile(r"(?s)(?:```.*?```|`[^`\n]+`)(*SKIP)(*FAIL)|<!--.*?(?:-->|$)")
_INDENTED_PROSE = re.compile(r"[^\W\d_][^=(){}\[\]<>$_/\\|]*\w[.!?]\s*")
_BARS = re.compile(r"(?<!\\)\|")
_BOX = re.compile(r"\[([ xX])\]\s+")
_SIGNS = {"ticked": "✅✓✔☑👍", "crossed": "❌✗✘✖🚫⛔👎", "not ticked": "☐⬜"}
_TAG = re.compile(r"<(/?)([A-Za-z][\w-]*)(?:\s[^<>]*)?>")
_ANNOUNCES = re.compile(r"(?i)\b(?:following|follows|these|below)\b")
_BEFORE_STOP = regex.compile(r"(?r)(\pL+)\.\s*$")
_ABBREVIATIONS = frozenset(["min", "max", "temp", "figs", "sec", "no", "ref", "misc"])
"""Those that are words too."""


def sentences_of(text: str) -> list[Sentence]:
    return _Reader(f"{text}\n").found or sentences.marks_alone(text)


class _Reader:
    def __init__(self, text: str) -> None:
        self.found: list[Sentence] = []
        self._text, self._lines = text, sentences.lines_of(text)
        self._tags: list[tuple[str, int]] = []
        """The open tags, such as `<rules>`, with which prompts mark their sections."""
        self._comments = [edge for it in _COMMENT.finditer(text) for edge in it.span()]
        if front := _FRONT_MATTER.match(text):
            self._front_matter([line for line in self._lines if line[0] < front.end()][1:-1])
            text = re.sub(r"[^\r\n]", " ", front[0]) + text[front.end() :]
        self._siblings(SyntaxTreeNode(_MARKDOWN.parse(text)).children, ())

    def _add(self, sentence: Sentence, under: Under, runs_on: bool = False) -> int:
        place = len(self.found)
        under = tuple(sorted({*under, *(tag for _, tag in self._tags)}))
        block = self.found[-1].block if runs_on else place
        hidden = all(bisect(self._comments, it) % 2 for it in (sentence.start, sentence.end - 1))
        self.found.append(replace(_with_tick(sentence), under=under, block=block, hidden=hidden))
        return place

    def _lines_of(self, node: SyntaxTreeNode) -> Lines:
        return self._lines[slice(*(node.map or (0, 0)))]

    def _front_matter(self, lines: Lines) -> None:
        """A key and all that is nested in it are one block, so no value can change keys."""
        keys = [n for n, (start, _) in enumerate(lines) if _KEY.match(self._text, start)]
        for entry in (lines[slice(*at)] for at in pairwise([*keys, len(lines)])):
            setting = self._text[entry[0][0] : entry[-1][1]].rstrip()
            if setting.split()[_LONGEST_SETTING:] and not _NESTED.match(setting):
                self._paragraph(entry, ())
            else:
                self._add(whole(self._text, entry, setting, "code"), ())

    def _siblings(self, nodes: Sequence[SyntaxTreeNode], outer: Under, item: bool = False) -> None:
        """A heading governs up to the next of its rank, and a lead-in the block after it."""
        headings: dict[str, int] = {}
        lead: Under = ()
        for node in nodes:
            first = len(self.found)
            if node.type == "heading":
                headings = {tag: place for tag, place in headings.items() if tag < node.tag}
                lines = self._lines_of(node)
                said = self._cut(lines[: max(1, len(lines) - 1)])
                for it in said:
                    under = (*outer, *headings.values())
                    self._add(replace(it, kind="label"), under, runs_on=it is not said[0])
                headings |= {node.tag: first} if said else {}
                lead = ()
                continue
            if node.type == "paragraph" and lead and not _leads_prose(self.found[lead[0]]):
                lead = ()
            self._block(node, (*outer, *headings.values(), *lead))
            said_any = node.type == "paragraph" and len(self.found) > first
            lead = (len(self.found) - 1,) if said_any and _leads(self.found[-1]) else ()
            if item and said_any and node is nodes[0]:
                outer = (*outer, first)

    def _block(self, node: SyntaxTreeNode, under: Under) -> None:
        lines = self._lines_of(node)
        if node.type == "paragraph" or (
            node.type == "code_block" and _INDENTED_PROSE.fullmatch(node.content)
        ):
            self._paragraph(lines, under)
        elif node.type in ("fence", "code_block") and node.content.strip():
            block = whole(self._text, lines, dedent(node.content), "code")
            self._add(replace(block, tick=node.info.strip()), under)
        elif node.type == "table":
            self._table(node, under)
        elif node.type == "blockquote":
            self._siblings(node.children, under)
        elif node.type.endswith("_list"):
            series = len(self.found)
            for item in node.children:
                first = len(self.found)
                self._siblings(item.children, under, item=True)
                if item.info.isdecimal() and self.found[first:]:
                    step = Step(series, int(item.info))
                    self.found[first] = replace(self.found[first], step=step)

    def _paragraph(self, lines: Lines, outer: Under) -> None:
        """Within it, a label or a question governs up to the next, and a title all its line."""
        title: Under = ()
        lead: Under = ()
        found, end = self._cut(lines), None
        wrapped = any("\n" in self._text[it.start : it.end] for it in found)
        for it in found:
            runs_on = end is not None and (wrapped or "\n" not in self._text[end : it.start])
            end = it.end
            title = title if runs_on else ()
            if tag := _TAG.fullmatch(it.text):
                self._tag(tag, it, outer)
            elif it.kind == "label" or it.text.endswith("?"):
                lead = (self._add(it, (*outer, *title), runs_on),)
            else:
                place = self._add(it, (*outer, *title, *lead), runs_on)
                if not runs_on and self._text.startswith(("**", "[ ]", "[x]", "[X]"), it.start):
                    title = (place,)

    def _tag(self, tag: re.Match[str], sentence: Sentence, under: Under) -> None:
        closes, name = tag.groups()
        if closes:
            self._tags = [it for it in self._tags if it[0] != name]
        elif f"</{name}>" in self._text:
            said = re.sub(r"[_-]", " ", name) + tag[0][len(name) + 1 : -1]
            self._tags.append((name, self._add(replace(sentence, text=said, kind="label"), under)))
        else:
            self._add(sentence, under)

    def _table(self, node: SyntaxTreeNode, under: Under) -> None:
        """Each cell is said of its row's first, under its column's name."""
        head, *rows = (row for part in node.children for row in part.children)
        names = list(sentences.cells(head.to_tokens(), 0))
        if any(names):
            said = ", ".join(filter(None, names))
            self._add(whole(self._text, self._lines_of(head), said, "label"), under)
        for row in rows:
            first, *rest = sentences.cells(row.to_tokens(), 0)
            source = self._text[slice(*self._lines_of(row)[0])].strip("> \t\r\n").strip("|")
            if len(_BARS.findall(source)) > len(rest):  # The parser drops cells with no column.
                self._paragraph(self._lines_of(row), under)
                continue
            cells = [(name, cell) for name, cell in zip(names[1:], rest, strict=True) if cell]
            for said in [f"{first}: {name} is {cell}" for name, cell in cells] or [first]:
                for part in sentences.PART.findall(said.strip(": ")):
                    self._add(whole(self._text, self._lines_of(row), part), under)

    def _cut(self, lines: Lines) -> list[Sentence]:
        paragraph, offset = sentences.flowing(self._text, lines), lines[0][0]
        bare = [paragraph[start - offset : end - offset].strip() for start, end in lines]
        breaks = (
            start - offset
            for (start, _), (line, following) in zip(lines[1:], pairwise(bare), strict=True)
            if _stands_alone(line, following, small=bare[0][:1].islower())
        )
        return list(sentences.cut(paragraph, offset, sorted({*_ends(paragraph), *breaks})))


def _stands_alone(line: str, following: str, small: bool) -> bool:
    """Whether a line ends its sentence with no full stop, as terse rules do."""
    if line.endswith((">", ":", ":**")) or following.startswith("<"):
        return True
    last, first = line.rpartition(" ")[2].lower(), following.partition(" ")[0]
    if last in FUNCTION_WORDS or not last[-1:].isalnum():
        return False
    if small and len(line) <= sentences.WRAPPED:
        return True
    return first.istitle() and first != "I" and is_english(first.rstrip(":,").lower())


def _ends(paragraph: str) -> Iterator[int]:
    """A full stop before a small letter ends an abbreviation, unless sentences start that way."""
    start = 0
    for end in sentences.ENDS.finditer(paragraph):
        before, following = paragraph[start : end.end()], paragraph[end.end() : end.end() + 1]
        word = _BEFORE_STOP.search(before)
        if word and "\n" not in end[0] and (following.islower() or following.isdigit()):
            short = word[1].lower()
            capitals = next(filter(str.isalpha, before)).isupper() and following.islower()
            if capitals or short in _ABBREVIATIONS or short == "etc" or not is_english(short):
                continue
        start = end.end()
        yield start


def _leads(sentence: Sentence) -> bool:
    announces = bool(_ANNOUNCES.search(sentence.text))
    return sentence.kind == "label" or _leads_prose(sentence) or announces


def _leads_prose(sentence: Sentence) -> bool:
    return sentence.text.endswith((":", "?"))


def _with_tick(sentence: Sentence) -> Sentence:
    if sentence.kind == "code":
        return sentence
    text = sentence.text
    ticks: Iterable[str] = [name for name, signs in _SIGNS.items() if set(signs) & set(text)]
    if box := _BOX.match(text):
        text, ticks = text[box.end() :], ["not ticked" if box[1] == " " else "ticked"]
    struck = ["struck out"] * (text.count("~~") > 1)
    return replace(sentence, text=text, tick=" and ".join([*ticks, *struck]))
