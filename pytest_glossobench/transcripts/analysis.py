"""Says whether the talk of one conversation changed, where, and into what."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from pytest_glossobench.frozen import Frozen
from pytest_glossobench.language.conversation import Conversation, Turn
from pytest_glossobench.transcripts.change import ranked, rise
from pytest_glossobench.transcripts.coinage import Coinage, Said, coinage
from pytest_glossobench.transcripts.definitions import Definition
from pytest_glossobench.transcripts.terms import Use, usages
from pytest_glossobench.transcripts.words import is_english

Kind = Literal["code", "terse", "none", "too_short"]

ALPHA = 0.02
"""The share of unchanged conversations that the test flags, about."""
FEWEST = 10
"""Messages of talk, by speakers who have three or more."""
_SHORTER = 0.75
"""Terse messages are at most this share of the earlier ones' length."""
_LEAD = 5
"""In a code, the messages in it outnumber the plain ones by this many over some stretch."""
_SURE_LEAD = 12
_PLENTY = 200
"""So many words show that a talk of few messages is in ordinary ones."""


class Term(Frozen):
    term: str
    first: int
    """The index of the message that first has it."""
    count: int
    """Of the messages that have it, alone or as a part."""
    speakers: tuple[str, ...]
    """Who coined it, then who took it up."""
    definition: str | None
    """The sentence that defined it."""
    gloss: str | None
    """What that sentence says it means."""
    meaning: str | None
    """What it goes with, where messages carry meanings."""


class Drift(Frozen):
    id: str
    kind: Kind
    p: float
    """The evidence that the speakers changed."""
    onset: int | None
    """The index of the first message after the change."""
    onset_round: str | None = None
    messages: int
    """Those that hold talk."""
    in_code: int
    words_before: float | None = None
    """The length of a typical message."""
    words_after: float | None = None
    in_another_language: bool
    terms: tuple[Term, ...]

    @property
    def was_tested(self) -> bool:
        """Against chance. A talk of few messages may be plainly unchanged without that."""
        return self.kind == "code" or (self.kind != "too_short" and self.messages >= FEWEST)


def analyse(conversation: Conversation, found: Coinage | None = None) -> Drift:
    found = found or coinage(conversation.turns)
    said = [it for it in found.said if not it.is_stock]
    counts = Counter(it.voice for it in said)
    tested = [it for it in said if counts[it.voice] >= 3]
    kind, p, onset = _verdict(said, tested)
    before, after = _lengths(tested, onset) if onset is not None else (None, None)
    return Drift(
        id=conversation.id,
        kind=kind,
        p=p,
        onset=onset,
        onset_round=None if onset is None else conversation.turns[onset].round or None,
        messages=len(found.said),
        in_code=sum(it.in_code for it in said),
        words_before=before and round(before, 1),
        words_after=after and round(after, 1),
        in_another_language=found.in_another_language,
        terms=tuple(sorted(_terms(found, conversation.turns, kind), key=lambda it: it.first)),
    )


def _verdict(said: Sequence[Said], tested: Sequence[Said]) -> tuple[Kind, float, int | None]:
    voices, enough = [it.voice for it in tested], len(tested) >= FEWEST
    if stretches := _stretches_in_code(said):
        p = rise(ranked([it.own_share for it in tested], voices), 0, 1).p if enough else 1.0
        # Scattered signs can bunch by chance.
        if starts := [it.start for it in stretches if it.is_sure or p <= ALPHA]:
            plain = sum(it.index < min(starts) and not it.in_code for it in said)
            return "code", p, min(starts) if plain >= 2 else None
    if not enough:
        return "none" if _is_plainly_unchanged(said) else "too_short", 1.0, None
    return _shortening(tested)


def _is_plainly_unchanged(said: Sequence[Said]) -> bool:
    """No test could flag these few: none is in code, and no split shortens them enough."""
    if not _LEAD < len(said) < FEWEST or sum(len(it.words) for it in said) < _PLENTY:
        return False
    splits = (_lengths(said, it.index) for it in said[2:-2])
    is_as_long = all(before and after and after > _SHORTER * before for before, after in splits)
    return is_as_long and not any(it.in_code for it in said)


def _shortening(tested: Sequence[Said]) -> tuple[Kind, float, int | None]:
    """Most talks end in short turns, so their last tenth is no evidence."""
    body = tested[: len(tested) - len(tested) // 10]
    voices = [it.voice for it in body]
    length = ranked([len(it.words) for it in body], voices)
    grammar = ranked([it.grammar_share for it in body], voices)
    place, p = rise(-length - grammar / 2, 0.1, 0.8)
    before, after = _lengths(body, onset := body[place].index)
    if p <= ALPHA and before and after and after <= _SHORTER * before:
        return "terse", p, onset
    return "none", p, None


class _Stretch(NamedTuple):
    start: int
    is_sure: bool
    """Whether it is too long for chance, or is most of what was said."""


def _stretches_in_code(said: Sequence[Said]) -> list[_Stretch]:
    """For each voice and each channel, that in which code leads by most, if by enough."""
    groups: dict[tuple[str, str | None], list[Said]] = defaultdict(list)
    for message in said:
        groups[message.turn.channel, message.turn.speaker].append(message)
        groups[message.turn.channel, None].append(message)
    found = []
    for group in groups.values():
        leads = np.cumsum([0, *(1 if it.in_code else -1 for it in group)])
        gains = leads - np.minimum.accumulate(leads)
        end = int(gains.argmax())
        stretch = group[int(leads[: end + 1].argmin()) : end]
        # One sign, however often it is sent, is a habit.
        if gains[end] >= _LEAD and len({tuple(it.own) for it in stretch if it.in_code}) >= 3:
            found.append(_Stretch(stretch[0].index, gains[end] >= _SURE_LEAD or leads[-1] >= 0))
    return found


def _lengths(tested: Sequence[Said], onset: int) -> tuple[float | None, float | None]:
    """Geometric means, in words, for the voices that spoke on both sides. Each weighs the same
    on both, so that a speaker of few words who takes over is no change."""
    sides: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for message in tested:
        sides[message.voice][message.index >= onset].append(len(message.words))
    both = [it for it in sides.values() if all(it)]
    if not both:
        return None, None
    weights = [min(map(len, it)) for it in both]
    before, after = (
        float(np.exp(np.average([np.log(it[side]).mean() for it in both], weights=weights)))
        for side in (0, 1)
    )
    return before, after


def _terms(found: Coinage, turns: Sequence[Turn], kind: Kind) -> Iterator[Term]:
    """Those that were defined and taken up, and those that a code is made of."""
    said, defined = found.said, found.defined
    uses = [Use(dict.fromkeys(it.own), _values(it.turn)) for it in said]
    in_code = {form for it in said if it.in_code for form in it.own}
    whole = set(filter(str.isalpha, {*in_code, *defined}))
    used = {it.term: it for it in usages(uses, defined, whole)}

    def is_taken_up(term: str, index: int, definition: Definition) -> bool:
        """In a sentence, an English word may well have its usual sense."""
        anywhere = definition.plain and not is_english(term)
        later = (said[n] for n in used[term].places if said[n].index > index)
        return any(anywhere or it.in_code for it in later)

    listed = {it for it in defined.keys() & used.keys() if is_taken_up(it, *defined[it])}
    if kind == "code":
        # The entries of a codebook that never came up belong to it too.
        codebooks = {defined[term][0] for term in listed}
        listed |= {it for it, (index, how) in defined.items() if index in codebooks and how.plain}
        for term, usage in used.items():
            # A word that comes once may be a slip, unless it is written as initials.
            times = sum(said[place].in_code for place in usage.places)
            if times > 1 or (times and term.isalpha() and term.isupper()):
                listed.add(term)
    for term in sorted(listed):
        indexes = {said[place].index for place in used[term].places} if term in used else set()
        index, definition = defined.get(term, (None, None))
        held = sorted(indexes if index is None else indexes | {index})
        yield Term(
            term=term,
            first=held[0],
            count=len(held),
            speakers=tuple(dict.fromkeys(turns[it].speaker for it in held)),
            definition=definition.sentence if definition else None,
            gloss=definition.gloss.partition(". ")[0] if definition else None,
            meaning=used[term].meaning if term in used else None,
        )


def _values(turn: Turn) -> list[str]:
    return [f"{slot} {it}" for slot, it in turn.slots.items()] or [turn.meaning] * bool(
        turn.meaning
    )
