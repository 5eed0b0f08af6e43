"""Works out which value of the manual each code that a postmortem defines stands for."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from pytest_glossobench.games.veyru.manual import DURATIONS, FACES, INTENSITIES, MOTIFS, PROCEDURES
from pytest_glossobench.transcripts import definitions as general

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


class Definition(NamedTuple):
    code: str
    text: str
    value: Value | None


def definitions(remark: str) -> Iterator[Definition]:
    for term, gloss, *_ in general.definitions(remark, is_meaning=value_of):
        clause = general.first_clause(gloss)
        yield Definition(term, clause if _named(clause) else gloss, value_of(gloss))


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
