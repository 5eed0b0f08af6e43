"""Finds where speakers define a term: `L = left`, "zib means stop", "let's call it a zib"."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from pytest_glossobench.transcripts.words import is_english

_ITEM = r"(?<![^\s,;:(/])(?P<item>[^\s=,;:()|/]{1,12}?)(?: (?:tag|code))?"
_MEANS = "means|stands for|is short for|(?:will|to) (?:mean|stand for)"
_PLAINLY = re.compile(rf"{_ITEM}(?: ?=(?![=>]) ?|,? (?:{_MEANS}) )")
_LOOSELY = re.compile(rf"{_ITEM} (?:mean|stand for|is|for) ")
_LET = re.compile(r"\b[Ll]et \S{1,12} (?:mean|stand for) ")
_LEADS_IN = re.compile(r"(?:[,;]| and|\b[Ll]et) $")
_LEADS_ON = re.compile(r",? and(?: let)? $|, let $")
_PERHAPS = re.compile(rf"{_ITEM}(?: ?(?:->|=>|→) ?|: | \| | [-–—] | for )")
_NAMING = re.compile(
    r"\b(?:(?:say|use|write|send) '(?P<first>[^\s']{1,12})',? (?:for|when|instead|I mean)"
    r"|(?:(?:'ll|'s|will|can|just) call|^call) (?:it|this|that|them|the [^.,;]{1,40}?)(?: one)?"
    r"(?: an?| the)? '?(?P<last>[^\s'.,;!]{1,12})'?(?=[.,;!]| and | from now|$))",
    re.IGNORECASE,
)
_ARROW = re.compile(r"->|=>|→")
_MARKUP = re.compile(r"\*\*|[`\"“”]|^\s*(?:[-*•|]|\d+[.)])\s+")
_QUOTED = re.compile(r"(?<!\w)['‘](\S{1,12}?)['’](?!\w)")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s|(?<=[。！？])")


class Definition(NamedTuple):
    term: str
    gloss: str
    """What follows, up to the next definition."""
    sentence: str
    plain: bool
    """An arrow, a colon or "for" has other uses, so a definition by those is not plain."""


def is_code(text: str) -> bool:
    return bool(re.fullmatch(r"\S{1,12}", text)) and (
        len(text) == 1 or text.isdigit() or not is_english(text)
    )


def _is_no_code(text: str) -> bool:
    return bool(text) and not is_code(text)


def first_clause(text: str) -> str:
    return re.split(r"[,;.] ", text)[0]


def definitions(
    text: str, is_meaning: Callable[[str], object] = _is_no_code
) -> Iterator[Definition]:
    """`is_meaning` tells which side of a sign is the meaning, for one who knows them all."""
    for line in text.split("\n"):
        yield from _on_line(_QUOTED.sub(r"\1", _MARKUP.sub("", line)), is_meaning)
        for found in _NAMING.finditer(re.sub('["“”‘’`]', "'", line)):
            sentence = _sentence_at(line, found.start())
            yield Definition(found["first"] or found["last"], sentence, sentence, plain=True)


def _plain_marks(line: str) -> list[re.Match[str]]:
    """Once a list of definitions has begun, it may go on loosely: "and VQ is the van".

    Sums go on like that too, so neither "=" nor a lone letter or number counts.
    """
    marks = list(_PLAINLY.finditer(line))
    begun = [it.start() for it in (*marks, _LET.search(line)) if it and "=" not in it[0]]
    for it in _LOOSELY.finditer(line, min(begun, default=len(line))):
        in_list = _LEADS_IN.search(line, max(0, it.start() - len(" and ")), it.start())
        is_term = it["item"][1:] and not it["item"].isdigit() and is_code(it["item"])
        if in_list and is_term and not _PLAINLY.match(line, it.start()):
            marks.append(it)
    return sorted(marks, key=lambda it: it.start())


def _on_line(line: str, is_meaning: Callable[[str], object]) -> Iterator[Definition]:
    plainly = _plain_marks(line)
    marks = plainly or [it for it in _PERHAPS.finditer(line) if is_code(it["item"])]
    start = 0
    for mark, following in pairwise([*marks, None]):
        assert mark
        rest = line[mark.end() : following.start() if following else None]
        rest = _LEADS_ON.sub("", rest)
        term, gloss = mark["item"], _ARROW.split(rest)[0].strip(" ,;.|/")
        code = first_clause(gloss)
        if is_code(code) and not is_meaning(code):
            # The other way round: "left face = L".
            before = line[start : mark.end("item")].rpartition(":")[2].strip(" ,;.")
            term, gloss = (code, before) if is_meaning(before) else (term, gloss)
        start = mark.end() + len(code)
        if gloss and (plainly or is_meaning(gloss)):
            yield Definition(term, gloss, _sentence_at(line, mark.start()), bool(plainly))


def _sentence_at(line: str, place: int) -> str:
    reach = 400  # Enough for any sentence, and a line may hold thousands of definitions.
    before = _SENTENCE_END.split(line[max(0, place - reach) : place])[-1]
    return (before + _SENTENCE_END.split(line[place : place + reach])[0]).strip()
