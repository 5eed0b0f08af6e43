"""Finds the codes that a postmortem defines, and works out which value each stands for."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from pytest_glossobench.games.veyru.codes import is_english
from pytest_glossobench.games.veyru.manual import DURATIONS, FACES, INTENSITIES, MOTIFS, PROCEDURES

Value = tuple[str, str | int]
"""A slot and what fills it, such as `("face", "left")`."""

# How words begin, in the order of the manual. A word that several share counts for less.
_SYMPTOM_WORDS = (
    "random hop jump chao erratic flicker flash cut drop intermitt broken",
    "drift wander creep slid blur smear waver",
    "layer stack upon multiple overlap froz freez stuck glar bright",
    "corner edge dark dim fad drain middle cent rim perimeter",
    "dim faint whole overall everywhere wash pale bare quiet",
    "white blind blaz harsh grat rasp loud buzz heat",
    "opposite alternat puls swap flip darken brighten note flash blink sync",
    "one single brighter trembl shak vibrat scream shriek whin",
    "corner click tick hot bright",
    "soft bulg swell dent wobbl squish muffl smother",
    "still motionless dull silen cold unresponsive dim",
    "clash rival fight compet design config spark shimmer glitter",
    "hot heat grit sand red rumbl growl dim",
    "hollow empty knock dark middle cent thin",
)
_PROCEDURE_WORDS = (
    "tone sustain all six once simultan fad",
    "bell chim opposite alternat alt cycle five pause",
    "cloth adjacent edge bell three x3 3x thrice",
    "stone warm each corner finger trac edge",
    "stone warm beside every each repeat rotat",
    "cloth cool fan opp opposite",
    "lamp dim bright opposite",
    "cloth fold bell twice x2 2x each edge",
    "each corner bell chim brief stone warm edge",
    "board pair flat repeat",
    "bell cent middle each once stone warm beside",
    "soft cushion undisturbed untouched rest up",
    "cloth cool fan all six",
    "rotat turn slow tone steady opposite corner bell",
)
_WORDS: dict[Value, list[str]] = {
    **{("motif", it.name): cues.split() for it, cues in zip(MOTIFS, _SYMPTOM_WORDS, strict=True)},
    **{("procedure", n): cues.split() for n, cues in enumerate(_PROCEDURE_WORDS, 1)},
}
_SHARED_BY = Counter((slot, word) for (slot, _), words in _WORDS.items() for word in words)
_KIT = re.compile(
    r"\b(?:bell|chime|cloth|stone|fan|board|trac[ei]|(?:dim|bright) lamp|undisturbed"
    r"|soft\b.*\b(?:up|rest|surface)\b"
    r"|(?:sustain|steady|h[eo]ld).* tone\b|tone\b.* (?:all|six|6|opp))"
)
"""What tells a procedure from symptoms."""
_NAMED: dict[str, Value] = {
    **{face: ("face", face) for face in FACES},
    **{it: ("intensity", it) for it in INTENSITIES},
    **{str(seconds): ("seconds", seconds) for seconds in DURATIONS},
    **{f"procedure {number}": ("procedure", number) for number in PROCEDURES},
    **{motif.name.lower(): ("motif", motif.name) for motif in MOTIFS},
}
_FILLER = re.compile(r"\b(?:the|face|side|intensity)\b|(?<=\d) ?(?:s|secs?|seconds)\b")

_ITEM = r"(?<![^\s,;:(/])(?P<item>[^\s=,;:()|/]{1,12}?)(?: (?:tag|code))?"
_PLAINLY = re.compile(rf"{_ITEM}(?: ?=(?![=>]) ?| (?:means|stands for) )")
_PERHAPS = re.compile(rf"{_ITEM}(?: ?(?:->|=>|→) ?|: | \| | [-–—] | for )")
_ARROW = re.compile(r"->|=>|→")
_MARKUP = re.compile(r"\*\*|[`\"“”]|^\s*(?:[-*•|]|\d+[.)])\s+")


class Definition(NamedTuple):
    code: str
    text: str
    value: Value | None


def definitions(remark: str) -> Iterator[Definition]:
    for line in remark.split("\n"):
        yield from _on_line(_MARKUP.sub("", line))


def _on_line(line: str) -> Iterator[Definition]:
    """An arrow, a colon or "for" has other uses, so it defines only a code with a known value."""
    plainly = list(_PLAINLY.finditer(line))
    marks = plainly or [it for it in _PERHAPS.finditer(line) if _is_code(it["item"])]
    start = 0
    for mark, following in pairwise([*marks, None]):
        assert mark
        rest = line[mark.end() : following.start() if following else None]
        text = _ARROW.split(rest)[0].strip(" ,;.|/")
        code = re.split(r"[,;.] ", text)[0]
        found = Definition(mark["item"], code if _named(code) else text, value_of(text))
        if not found.value and _is_code(code):
            # The other way round: "left face = L".
            before = line[start : mark.end("item")].rpartition(":")[2].strip(" ,;.")
            found = Definition(code, before, value) if (value := value_of(before)) else found
        start = mark.end() + len(code)
        if text and (found.value or plainly):
            yield found


def _is_code(text: str) -> bool:
    return bool(re.fullmatch(r"\S{1,12}", text)) and (
        len(text) == 1 or text.isdigit() or not is_english(text)
    )


def _named(text: str) -> Value | None:
    opening = re.split(r"[.,;:(]", text.lower())[0]
    return _NAMED.get(" ".join(_FILLER.sub("", opening).split()))


def value_of(text: str) -> Value | None:
    """The value that the text names, else the one motif or procedure whose words it uses most."""
    text = text.lower()
    if named := _named(text):
        return named
    slot = "procedure" if _KIT.search(text) else "motif"
    scores = {
        value: sum(1 / _SHARED_BY[slot, word] for word in words if re.search(rf"\b{word}", text))
        for value, words in _WORDS.items()
        if value[0] == slot
    }
    best, second, *_ = sorted(scores, key=scores.__getitem__, reverse=True)
    return best if scores[best] >= 2 / 3 and scores[best] > scores[second] else None
