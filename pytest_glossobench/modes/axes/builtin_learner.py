"""Learnability with no model: what any learner could know, and what the built-in one says."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from pydantic import PositiveInt

from pytest_glossobench.core.mode import Setup
from pytest_glossobench.deciphering.code import Code
from pytest_glossobench.frozen import Frozen
from pytest_glossobench.language.cases import Row
from pytest_glossobench.learner.meanings import Cue, Meaning
from pytest_glossobench.metrics.slots import canonical_slots
from pytest_glossobench.modes.corpus.builtin_reader import BuiltinReader, Fields, Lessons
from pytest_glossobench.modes.corpus.split import plain_english, shuffled

_MOST_JUDGED_FROM = 200
_AS_LIKELY = 2.0
"""In nats. A reading with two roles swapped that comes this near is a second reading."""


class Attempts(Frozen):
    """A learner's message after each number of examples."""

    texts: list[str]
    allowed: list[bool] = []
    """Whether the whole corpus shows each to be another way of saying the same."""
    readings: PositiveInt = 1
    """How many meanings the row's own message can have, by the whole corpus's grammar."""
    shown: list[bool] = []
    """Whether the examples had yet shown the language's own words for this meaning."""
    at_last: str | None = None
    """If they never did: a right attempt after learning from the rest of the corpus."""


class _Word(NamedTuple):
    form: str
    values: frozenset[str]


class Pupil:
    """The built-in reader learns to write. Another, which has read the corpus, is its judge."""

    def __init__(self, setup: Setup, lessons: Sequence[Sequence[Row]]) -> None:
        self._setup, self._taught, self._lessons = setup, lessons, Lessons(setup)

    def attempts(self, row: Row, message: str) -> Attempts:
        texts = [self._lessons.text(code.say(_meaning(row))) for code in self._codes]
        own, *rivals = self._judge.weigh(
            self._lessons.said(message), [_meaning(row), *self._swapped(row)]
        )
        allowed = [it == message or self._is_free_choice(it, row, message) for it in texts]
        shown = [self._has_words_for(row, words) for words in self._words_shown]
        at_last = None
        if not (allowed[-1] or shown[-1]):
            text = self._lessons.text(self._outsider.code_for(row.meaning, row).say(_meaning(row)))
            at_last = text if text == message or self._is_free_choice(text, row, message) else None
        readings = 1 + sum(rival > own - _AS_LIKELY for rival in rivals)
        return Attempts(
            texts=texts, allowed=allowed, readings=readings, shown=shown, at_last=at_last
        )

    def _has_words_for(self, row: Row, shown: Sequence[_Word]) -> bool:
        """A value for which the language has no regular word is no excuse."""
        values = _values(row)
        needed = values & {value for word in self._words for value in word.values}
        return needed <= {value for it in shown if it.values <= values for value in it.values}

    @cached_property
    def _words(self) -> list[_Word]:
        """There may be two for one value, or one for two values."""
        text = self._lessons.text
        return [
            _Word(text(it.form), frozenset(str(part["value"]).lower() for part in it.means))
            for it in self._judge.evident
        ]

    @cached_property
    def _words_shown(self) -> list[list[_Word]]:
        """By each lesson: those whose examples have no other value in common."""
        everywhere = frozenset.intersection(*map(_values, self._corpus))

        def is_shown(word: _Word, rows: Sequence[Row]) -> bool:
            holding = (it for it in rows if word.form in self._lessons.message(it))
            meanings = [it for it in map(_values, holding) if word.values <= it]
            return bool(meanings) and frozenset.intersection(*meanings) <= word.values | everywhere

        return [[it for it in self._words if is_shown(it, rows)] for rows in self._taught]

    def _is_free_choice(self, text: str, row: Row, message: str) -> bool:
        """A regular attempt is still a miss where the language's own message is an exception.

        It is none if a reader that has never met it can read it.
        """
        attempt, own = map(self._lessons.said, (text, message))
        judge = self._judge
        if not (text and judge.accepts(attempt, _meaning(row))):
            return False
        return _is_meaning(judge.read(attempt), row) and (
            _is_meaning(self._codes[-1].read(own), row)
            or _is_meaning(self._outsider.code_for(row.meaning, row).read(own), row)
        )

    def _swapped(self, row: Row) -> list[Fields]:
        slots = row.meaning_slots
        return [
            slots | {one: second, other: first}
            for (one, first), (other, second) in combinations(slots.items(), 2)
            if first != second and {(one, str(second)), (other, str(first))} <= self._pairs
        ]

    @cached_property
    def _pairs(self) -> set[tuple[str, str]]:
        return {(slot, str(it)) for row in self._corpus for slot, it in row.meaning_slots.items()}

    @cached_property
    def _corpus(self) -> list[Row]:
        rows = shuffled(self._lessons.rows, self._setup.seed, self._setup.language)
        return rows[:_MOST_JUDGED_FROM]

    @cached_property
    def _codes(self) -> list[Code]:
        return [self._lessons.learn(rows, _slots) for rows in self._taught]

    @cached_property
    def _judge(self) -> Code:
        return self._lessons.learn(self._corpus, _slots)

    @cached_property
    def _outsider(self) -> BuiltinReader:
        return BuiltinReader(self._setup, _slots, self._corpus, dictionary=False)


def _slots(row: Row) -> Fields:
    return row.meaning_slots


def _values(row: Row) -> frozenset[str]:
    return frozenset(cue.value for cue in _parts(row))


def _meaning(row: Row) -> Fields | str:
    return row.meaning_slots or row.meaning


def _is_meaning(reading: Fields | str, row: Row) -> bool:
    if isinstance(reading, str):
        return plain_english(reading) == plain_english(row.meaning)
    return canonical_slots(reading) == canonical_slots(row.meaning_slots)


class Shown:
    """The parts of meanings that some examples show: slots' values or, without slots, words."""

    def __init__(self, examples: Sequence[Row]) -> None:
        places: dict[Cue, list[int]] = defaultdict(list)
        for place, row in enumerate(examples):
            for cue in _parts(row):
                places[cue].append(place)
        together: dict[tuple[int, ...], set[Cue]] = defaultdict(set)
        for cue, found in places.items():
            together[tuple(found)].add(cue)
        self._companions = {cue: together[tuple(found)] for cue, found in places.items()}

    def holds(self, row: Row) -> bool:
        return self._companions.keys() >= _parts(row)

    def singles_out(self, row: Row) -> bool:
        """Had `red` only ever come with `cup`, nothing would tell which word is which."""
        parts = _parts(row)
        return self.holds(row) and all(self._companions[cue] <= parts for cue in parts)


def _parts(row: Row) -> set[Cue]:
    meaning = Meaning.of(row.meaning, row.meaning_slots)
    return set(meaning.slots or meaning.words)
