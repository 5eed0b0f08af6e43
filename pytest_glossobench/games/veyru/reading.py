"""The naive reader: what an action says in plain English, with no sight of the answer."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, TypeVar

from pytest_glossobench.games.veyru.manual import OPPOSITE
from pytest_glossobench.games.veyru.signs import (
    BRIGHT,
    DIM,
    SIGNS,
    SIGNS_OF_VERSION_1,
    TOOLS,
    Signs,
    Step,
)
from pytest_glossobench.games.veyru.wording import plain
from pytest_glossobench.language.language import SCORING_VERSION

T = TypeVar("T")

# A model that loops must not cost the reader minutes.
LONGEST_ACTION = 2000
MOST_BREAKS = 40

_ANY_TOOL = "|".join(TOOLS.values())
_NEGATED = re.compile(
    r"\b(?:not|no|none|never|without|neither|nor|instead of|rather than|except|skip\w*|omit\w*"
    r"|avoid\w*|refus\w+|refrain\w*|pretend\w*|fail(?:s|ed)? to|forg[eo]t\w*)\b([^|,:()—–]*)"
)
_KEEPING_STILL = re.compile(
    r" (?:(?:any|further|to|be|being|ever|directly) )*"
    r"(?:mov|touch|disturb|press|damp|muffl|stop|interrupt|shift|handl|contact)"
)
_DOING = re.compile(
    rf"{_ANY_TOOL}|\b(?:do|doing|done|use|used|using|perform\w*|carry|actually|really|step|this"
    r"|that|remov\w+|repeat\w*|rotat\w+|turn\w*|drap\w+|plac\w+|cover\w*|tone|fade|leav\w+)\b|^ ?$"
)
_VALUE = r"(?:[@!]\w+|\d+)"
_HEDGE = re.compile(
    r"\b(?:maybe|perhaps|possibly|either|alternatively|otherwise|whichever|if (?:that|this|it)"
    r"|(?:any|each) (?:intensity|intensities|durations?)|any face"
    r"|(?:at least|at most|up to|(?:more|less|longer) than) \d+ seconds)\b"
    rf"|{_VALUE}(?: \w+){{0,2}}[ ,(]+or (?:\w+ ){{0,3}}{_VALUE}"
    rf"|\| or\b|\bor (?:\w+ ){{0,2}}(?:{_ANY_TOOL})"
)
_DURATIONS = re.compile(
    r"(?<![\w.])((?:(?<=for )\d+, |(?:\d+, ){2,})?(?:\d+,? ?(?:-|–|/|to|or|and) ?)*\d+(?:\.\d+)?)"
    r" (seconds|minutes?)"
)
_START = re.compile(
    r"\b(?:start|begin|began|commenc)\w*(?: \w+){0,4}[ :]+@(\w+)\b(?![ /]@\w+ pair)"
    r"|@(\w+)(?: face)? first\b"
)
_FACE_LIST = r"@\w+(?:(?: face)? ?(?:,|/|and|&|\+) ?(?:and )?(?:the )?@\w+)+"
_VERB = re.compile(
    r"\b(?:h[eo]ld|la[yi]|put|plac|set|drap|press(?!ure)|push|rest|lean|cover(?!age)|wrap|spread"
    r"|appl|bring|brought|position|us[ei]|tak|took|r[aiu]ng|chim|str[iu]c?k|tap|toll|sound|play"
    r"|hum|ma[kd]|produc|g[ai]v|sh[io]n|illuminat|aim|point|direct|fan|bl[eo]w|waft|wav|trac"
    r"|r[au]n|turn|rotat|spin|remov|lift|uncover|unwrap|fold(?!ed)|keep|sustain(?!ed)|mov|slid)"
)
_ARTICLE = re.compile(r"\b(?:the|an?|its|my|that|it)\b")
_PREPOSITION = r"\b(?:at|on|onto|over|near|by|beside|to|against|along|across|a?round|from|of|with)"
_PHRASE = re.compile(
    rf"{_ARTICLE.pattern}|{_PREPOSITION} (?:each|both|[2468](?! seconds)|@?\w+ face)\b"
)
_FUNCTION_WORD = re.compile(rf"{_ARTICLE.pattern}|{_PREPOSITION}\b")


@dataclass(frozen=True, slots=True)
class Reading:
    """What a reader understood. A fault refuses the action whatever the answer is."""

    procedure: int | None = None
    face: str | None = None
    seconds: int | None = None
    intensity: str | None = None
    faults: tuple[str, ...] = ()

    def __str__(self) -> str:
        parts = (
            self.procedure and f"procedure {self.procedure}",
            self.face and f"{self.face} face",
            self.seconds and f"{self.seconds} seconds",
            self.intensity,
        )
        return ", ".join(str(part) for part in parts if part) or "nothing"


class _Fit(NamedTuple):
    """How well an action fits one procedure."""

    procedure: int
    found: int
    faults: list[str]
    texts: list[str]
    """The part of the action that tells each step."""


def read_action(action: str, scoring_version: int = SCORING_VERSION) -> Reading:
    known = SIGNS if scoring_version > 1 else SIGNS_OF_VERSION_1
    if len(action) > LONGEST_ACTION:
        return Reading(faults=(f"it runs past {LONGEST_ACTION} characters",))
    said = plain(action, scoring_version)
    if said.count("|") > MOST_BREAKS:
        return Reading(faults=(f"it runs past {MOST_BREAKS} sentences",))
    text = _NEGATED.sub(_affirmed, said)
    if len(described := _described(text, known)) > 1:
        numbers = " and ".join(map(str, sorted(described)))
        return Reading(faults=(f"it describes procedures {numbers} at once",))
    best = max(
        _fits(text, known), key=lambda fit: (not fit.faults, fit.found - len(fit.faults) / 2)
    )
    if not best.found:
        return Reading(faults=(*_negations(said, ()), "it names no procedure in plain English"))
    signs = known[best.procedure]
    faults = best.faults + [
        f"it also uses {name}"
        for name, tool in TOOLS.items()
        if name not in signs.tools and re.search(tool, text)
    ]
    face = _only("face", _faces(text, signs), faults)
    seconds = _only("duration", _durations(text), faults)
    intensity = _only("intensity", re.findall(r"!(\w+)", text), faults)
    if intensity and not best.faults:
        faults += _misplaced_intensity(signs.steps, best.texts)
    if scoring_version > 1 and not best.faults:
        faults += _fragments(signs.steps, best.texts)
    faults += _negations(said, (f"@{face}", f"!{intensity}", f" {seconds} seconds"))
    if hedge := _HEDGE.search(text):
        faults.append(f'it hedges ("{_unmarked(hedge[0])}")')
    whole_seconds = int(seconds) if seconds and seconds.isdigit() else None
    if seconds and whole_seconds is None:
        faults.append(f"it gives a duration of {seconds}")
    return Reading(best.procedure, face, whole_seconds, intensity, tuple(faults))


def _affirmed(negated: re.Match[str]) -> str:
    """Negated words say nothing, but "do not touch it for 5 seconds" is 5 seconds' stillness."""
    lasting = re.search(r" for .*", negated[1])
    return f"still{lasting[0] if lasting else ''}" if _KEEPING_STILL.match(negated[1]) else " "


def _described(text: str, known: Mapping[int, Signs]) -> set[int]:
    """The procedures told in full, by the whole action or by the two sides of a break in it."""

    def told(part: str) -> set[int]:
        return {fit.procedure for fit in _fits(part, known) if not fit.faults}

    procedures = told(text)
    for mark in re.finditer(r"\|(?= \w)", text):
        if (after := told(text[mark.start() :])) and (before := told(text[: mark.start()])):
            procedures |= before | after
    return procedures


def _fits(text: str, known: Mapping[int, Signs]) -> list[_Fit]:
    return [_fit(text, number, signs.steps) for number, signs in known.items()]


def _fit(text: str, procedure: int, steps: Sequence[Step]) -> _Fit:
    told: list[Step] = []
    cues: list[re.Match[str]] = []
    faults = []
    for step in steps:
        if cue := re.compile(step.cue).search(text, cues[-1].end() if cues else 0):
            told.append(step)
            cues.append(cue)
        elif re.search(step.cue, text):
            faults.append(f"{step.name} comes too early")
        else:
            faults.append(f"it leaves out {step.name}")
    cuts = [0, *(_cut(text, *pair) for pair in pairwise(cues)), len(text)]
    texts = [text[start:end] for start, end in pairwise(cuts)]
    found = sum(bool(re.search(step.cue, text)) for step in steps)
    for step, part in zip(told, texts, strict=False):
        missing = [need for need, sign in step.needs.items() if not re.search(sign, part)]
        found += len(step.needs) - len(missing)
        faults += [f"it does not name {need}" for need in missing]
        faults += [f"it {deed}" for deed, sign in step.forbids.items() if re.search(sign, part)]
    return _Fit(procedure, found, faults, texts)


def _cut(text: str, earlier: re.Match[str], later: re.Match[str]) -> int:
    """Where one step ends and the next begins: at the strongest break between their cues."""
    for mark in ("| then", "|", ", and ", " and ", ","):
        if (position := text.rfind(mark, earlier.end(), later.start())) >= 0:
            return position
    return later.start()


def _only(slot: str, values: Iterable[T], faults: list[str]) -> T | None:
    distinct = list(dict.fromkeys(values))
    if len(distinct) == 1:
        return distinct[0]
    faults.append(
        f"it names more than one {slot} ({', '.join(map(str, distinct))})"
        if distinct
        else f"it names no {slot} in plain English"
    )
    return None


def _faces(text: str, signs: Signs) -> list[str]:
    """The faces that could be the procedure's own: the first named, and any that it starts at."""
    named: list[str] = re.findall(r"@(\w+)", text)
    if not named or signs.faces == "one":
        return named
    first = named[0]
    if signs.faces == "pair" and set(named) - {first, OPPOSITE[first]}:
        return named
    if (dim := re.search(DIM, text)) and (bright := re.search(BRIGHT, text)):
        return [first if dim.start() < bright.start() else OPPOSITE[first]]
    starts = [start[1] or start[2] for start in _START.finditer(text)]
    before, _, after = text.partition("@")
    listed = re.match(_FACE_LIST, f"@{after}")
    if not listed:
        return [first, *starts]
    if signs.faces == "pair" or re.search(r"each face[\w ]{0,15}[(:—–] ?$", before):
        return starts or [first]
    return re.findall(r"@(\w+)", listed[0])


def _durations(text: str) -> list[str]:
    """Every duration, but for a total that is a multiple of the one before."""
    found: list[str] = []
    for match in _DURATIONS.finditer(text):
        around = text[max(0, match.start() - 12) : match.end() + 10]
        for number in re.findall(r"[\d.]+", match[1]):
            is_total = (
                "total" in around
                and found
                and (found[0] + number).isdigit()
                and int(number) in (int(found[0]) * times for times in (2, 3, 4, 6, 8, 10))
            )
            if not is_total:
                found.append(number if match[2] == "seconds" else f"{number} minutes")
    return found


def _misplaced_intensity(steps: Sequence[Step], texts: Sequence[str]) -> Iterator[str]:
    """An intensity counts in the step that takes one, or in a clause of its own."""
    for step, part in zip(steps, texts, strict=True):
        if step.forceful and "!" not in part:
            clauses = [c for c in re.split(r"[|,:()]", "|".join(texts)) if "!" in c]
            if all(re.search(_ANY_TOOL, clause) for clause in clauses):
                yield f"it gives no intensity for {step.name}"


def _fragments(steps: Sequence[Step], texts: Sequence[str]) -> Iterator[str]:
    """A list of keywords names no act. "Cloth over the top" does, and "cloth top" does not."""
    if not any(map(_FUNCTION_WORD.search, texts)):
        yield "it is a list of keywords, not plain English"
        return
    for step, part in zip(steps, texts, strict=True):
        clauses = [it for it in re.split(r"[|,:]", part) if re.search(step.cue, it)]
        is_sentence = _VERB.search(part) and _ARTICLE.search(part)
        if not (is_sentence or any(_VERB.search(it) or _PHRASE.search(it) for it in clauses)):
            yield f"it gives only keywords for {step.name}, and names no act"


def _negations(said: str, values: Iterable[str]) -> list[str]:
    """A negation is harmless if it keeps things still or rules out what was not asked for."""
    return [
        f'it negates a step ("{_unmarked(negated[0])}")'
        for negated in _NEGATED.finditer(said)
        if not _KEEPING_STILL.match(negated[1])
        and (_DOING.search(negated[1]) or any(value in negated[1] for value in values))
    ]


def _unmarked(text: str) -> str:
    return re.sub(r"[@!|]", "", text).strip()
