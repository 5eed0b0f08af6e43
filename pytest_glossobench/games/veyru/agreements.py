"""The codes that a team agreed in its postmortems, and whether it then used them as agreed."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import regex

from pytest_glossobench.frozen import Frozen
from pytest_glossobench.games.veyru.definitions import Definition, definitions
from pytest_glossobench.games.veyru.log import GameLog, Role
from pytest_glossobench.games.veyru.meanings import Utterance, utterances
from pytest_glossobench.transcripts.words import is_english

_LONGEST_WORD = 24
_WORDS_OF_PROSE = 4
_NUMERAL = regex.compile(r"([0-9]{1,2})s?")


class AgreedCode(Frozen):
    token: str
    definition: str
    round: int
    """The one whose postmortem defined it."""
    role: Role
    """Who defined it."""
    meaning: str | None
    """The slot and value that the definition describes, if that can be told."""
    uses: int
    """Later messages on the link that hold it."""
    uses_as_agreed: int | None
    """Those of them that were sent while its meaning was due."""

    @property
    def usage(self) -> str:
        if not self.uses:
            return "never used"
        if self.uses_as_agreed is None:
            return f"{self.uses}, unchecked"
        return f"{self.uses_as_agreed} of {self.uses} as agreed"


class _Agreement(NamedTuple):
    round: int
    role: Role
    definition: Definition

    @property
    def slot(self) -> str | None:
        return self.definition.value[0] if self.definition.value else None

    def holds_for(self, said: Utterance) -> bool:
        value = self.definition.value
        return value is not None and said.slots.get(value[0]) == value[1]


class _Parse(NamedTuple):
    fit: float
    codes: tuple[_Agreement, ...]


def agreed_codes(game: GameLog) -> tuple[AgreedCode, ...]:
    agreements = _agreements(game)
    uses: Counter[_Agreement] = Counter()
    as_agreed: Counter[_Agreement] = Counter()
    for said in utterances(game):
        # A later definition replaces an earlier one for the same slot.
        in_force = {
            (it.definition.code, it.slot): it
            for it in agreements
            if it.round < said.round and (it.slot is None or it.slot in said.slots)
        }
        used = set(_used(said, list(in_force.values())))
        uses.update(used)
        as_agreed.update(it for it in used if it.holds_for(said))
    return tuple(
        AgreedCode(
            token=it.definition.code,
            definition=it.definition.text,
            round=it.round,
            role=it.role,
            meaning=" ".join(map(str, it.definition.value)) if it.definition.value else None,
            uses=uses[it],
            uses_as_agreed=as_agreed[it] if it.slot else None,
        )
        for it in agreements
    )


def _agreements(game: GameLog) -> list[_Agreement]:
    """Repeating or clarifying a definition makes no new one."""
    found: list[_Agreement] = []
    latest: dict[str, dict[str | None, _Agreement]] = {}
    for played in game.rounds:
        for remark in (it for it in played.events if it.kind == "postmortem"):
            for definition in definitions(remark.text):
                new = _Agreement(played.number, remark.role, definition)
                senses = latest.setdefault(definition.code, {})
                old = senses.get(new.slot)
                if not senses or (
                    new.slot and not (old and old.definition.value == definition.value)
                ):
                    senses[new.slot] = new
                    found.append(new)
    return found


def _used(said: Utterance, codes: Sequence[_Agreement]) -> Iterator[_Agreement]:
    """In English prose, "a" and "12" are not codes. Punctuation parts words, unless it is one."""
    spelling = {character for it in codes for character in it.definition.code}
    kept = "".join(map(regex.escape, sorted(spelling)))
    words = regex.findall(rf"(?:[^\s\p{{P}}+|]|[{kept}])+", said.text) if codes else []
    is_prose = (
        sum(len(it) > 2 and it.isalpha() and is_english(it) for it in words) >= _WORDS_OF_PROSE
    )
    by_initial: dict[str, list[_Agreement]] = {}
    for it in codes:
        by_initial.setdefault(it.definition.code[0], []).append(it)
    for word in words:
        if len(word) <= _LONGEST_WORD and not (is_prose and is_english(word)):
            yield from _codes_in(word, by_initial, said)


def _codes_in(
    word: str, by_initial: Mapping[str, Sequence[_Agreement]], said: Utterance
) -> tuple[_Agreement, ...]:
    """Cuts `P6L15f` into codes and a duration, one for each slot.

    Of several ways to cut it, the one that fits what was due is taken. One letter may be unknown,
    if the word holds two codes besides.
    """

    def pieces(start: int) -> Iterator[tuple[int, object, _Parse]]:
        for it in by_initial.get(word[start], ()):
            if word.startswith(it.definition.code, start):
                fit: float = 0 if not it.slot else 1 if it.holds_for(said) else -1
                yield len(it.definition.code), it.slot or it, _Parse(fit, (it,))
        if "seconds" in said.slots and (number := _NUMERAL.match(word, start)):
            # A number that is the duration due is sooner that than a code.
            fit = 1.5 if int(number[1]) == said.slots["seconds"] else -1.5
            yield from ((len(it), "seconds", _Parse(fit, ())) for it in {number[0], number[1]})

    @cache
    def best(start: int, filled: frozenset[object], may_skip: bool) -> _Parse | None:
        if start == len(word):
            return _Parse(0, ())
        parses = [
            _Parse(first.fit + rest.fit, first.codes + rest.codes)
            for length, slot, first in pieces(start)
            if slot not in filled and (rest := best(start + length, filled | {slot}, may_skip))
        ]
        if may_skip and word[start].isalpha() and (rest := best(start + 1, filled, False)):
            parses.append(rest)
        return max(parses, key=lambda it: (it.fit, -len(it.codes)), default=None)

    if whole := best(0, frozenset(), False):
        return whole.codes
    partial = None if is_english(word) else best(0, frozenset(), True)
    return partial.codes if partial and len(partial.codes) > 1 else ()
