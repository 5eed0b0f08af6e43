"""The built-in learner: it remembers its examples, and builds new messages from their parts."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from pytest_glossobench.learner.meanings import (
    Cue,
    Meaning,
    Periods,
    number,
    period_of,
    telling_cues,
)
from pytest_glossobench.learner.morphemes import Grammar, Lesson, cut
from pytest_glossobench.metrics.structure import Floats

Example = tuple[Meaning, str]

_REGULAR = 0.85
"""It trusts its morphemes once they account for this share of the examples' symbols."""
_REGULAR_IF_DISTINCT = 0.4
"""Less will do the fewer examples share a message, since a new meaning then needs a new one."""
_MANY_SHARE = 0.25
_ALIKE = 8.0
"""An example counts this many times more for each cue that it shares with the meaning."""
_DIGITS = 9
"""Sums that differ only by floating-point error must tie."""


def similarities(firsts: Sequence[str], seconds: Sequence[str]) -> Floats:
    """Edit similarity, of each with each."""
    scorer = Levenshtein.normalized_similarity
    return np.asarray(cdist(firsts, seconds, scorer=scorer, dtype=np.float64))


class Learner:
    """It draws no random number. The earlier example wins a tie, so give them in a seeded order.

    A meaning that it has met gets its commonest message. A new one gets a message built from
    morphemes if the examples bear those out, and else the one most like those of like meanings.
    """

    def __init__(self, examples: Sequence[Example], periods: Periods | None = None) -> None:
        heard: dict[Meaning, Counter[str]] = defaultdict(Counter)
        for meaning, message in examples:
            heard[meaning][message] += 1
        self._known = {meaning: max(each, key=each.__getitem__) for meaning, each in heard.items()}
        self._messages = list(self._known.values())
        self._periods = periods
        self._cues = telling_cues(list(self._known))

    @classmethod
    def several(cls, lessons: Iterable[Sequence[Example]], periods: Periods) -> list["Learner"]:
        """The same as making each alone, but they look for their morphemes side by side."""
        learners = [cls(examples, periods) for examples in lessons]
        cued = [each for each in learners if each._rows]
        grammars = cut([Lesson(each._messages, each._cues) for each in cued])
        for each, grammar in zip(cued, grammars, strict=True):
            each._grammar = grammar
        return learners

    def say(self, meaning: Meaning, avoid: Collection[str] = ()) -> str:
        """It takes one of `avoid` only if it can think of nothing else. With no examples: ""."""
        if not self._known:
            return ""
        if (known := self._known.get(meaning)) is not None and known not in avoid:
            return known
        cues = self._familiar(meaning)
        built = self._built({cue: self._lexicon[cue] for cue in cues})
        if self._is_regular and built not in avoid:
            return built
        weights = np.ones(len(self._messages))
        for cue in cues:
            weights[self._rows[cue]] *= _ALIKE
        weights /= weights.sum()
        candidates = [built, *self._messages] if cues else self._messages
        if avoid:
            candidates = [
                each for each in (*candidates, *self._variants(cues)) if each not in avoid
            ]
            return _most_like(candidates or [built], self._messages, weights)
        fits = self._among_examples @ weights
        if cues:
            fits = np.append(similarities([built], self._messages) @ weights, fits)
        return candidates[int(fits.round(_DIGITS).argmax())]

    def fits(self, message: str, meanings: Sequence[Meaning]) -> list[float]:
        """To listen: how like the message is what it would itself say for each meaning."""
        return [Levenshtein.normalized_similarity(message, self.say(each)) for each in meanings]

    def _familiar(self, meaning: Meaning) -> list[Cue]:
        """The cues that it knows. For a new value of a slot, the nearest that it does know."""
        slots = (cue if cue in self._rows else self._nearest(cue) for cue in meaning.slots)
        return [cue for cue in (*slots, *meaning.words) if cue and cue in self._rows]

    def _nearest(self, cue: Cue) -> Cue | None:
        if cue.slot not in self._values:
            return None
        known, numbers = self._values[cue.slot]
        if (value := number(cue)) is None or np.isnan(numbers).any():
            return known[0]
        apart = abs(numbers - value)
        if period := period_of(cue.slot, self._periods):
            apart = np.minimum(apart % period, period - apart % period)
        return known[int(apart.argmin())]

    def _built(self, morphemes: dict[Cue, str]) -> str:
        order = self._grammar.order
        cues = sorted(morphemes, key=lambda cue: order[cue.role])
        text = "".join(morphemes[cue] for cue in cues)
        return text.removeprefix(" ")

    def _variants(self, cues: Sequence[Cue]) -> list[str]:
        """Its own construction, with one morpheme changed for any other heard in that place."""
        own = {cue: self._lexicon[cue] for cue in cues}
        heard = (pair for row in self._grammar.morphemes for pair in row.items())
        return [
            self._built(own | {cue: piece})
            for role, piece in dict.fromkeys((cue.role, piece) for cue, piece in heard)
            for cue in cues
            if cue.role == role
        ]

    @cached_property
    def _rows(self) -> dict[Cue, list[int]]:
        rows = defaultdict(list)
        for row, cues in enumerate(self._cues):
            for cue in cues:
                rows[cue].append(row)
        return dict(rows)

    @cached_property
    def _values(self) -> dict[str | None, tuple[list[Cue], Floats]]:
        """Each slot's values, the commonest first, and as numbers."""
        values = defaultdict(list)
        for cue in sorted(self._rows, key=lambda cue: -len(self._rows[cue])):
            values[cue.slot].append(cue)
        return {
            slot: (cues, np.array([number(cue) for cue in cues], float))
            for slot, cues in values.items()
        }

    @cached_property
    def _grammar(self) -> Grammar:
        return cut([Lesson(self._messages, self._cues)])[0] if self._rows else Grammar({}, [])

    @cached_property
    def _pieces(self) -> dict[Cue, list[str]]:
        morphemes = self._grammar.morphemes
        return {cue: [morphemes[row][cue] for row in rows] for cue, rows in self._rows.items()}

    @cached_property
    def _lexicon(self) -> dict[Cue, str]:
        return {cue: _typical(pieces) for cue, pieces in self._pieces.items()}

    @cached_property
    def _is_regular(self) -> bool:
        """Only a cue that recurs can bear its morpheme out, and not by the example that gave it."""
        borne_out = tested = 0
        for cue, pieces in self._pieces.items():
            if pieces[1:]:
                own = self._lexicon[cue]
                borne_out += len(own) * (pieces.count(own) - 1)
                tested += sum(map(len, pieces)) - len(own)
        sharing = 1 - len(set(self._messages)) / len(self._messages)
        extra = (_REGULAR - _REGULAR_IF_DISTINCT) * min(1, sharing / _MANY_SHARE)
        return tested > 0 and borne_out >= (_REGULAR_IF_DISTINCT + extra) * tested

    @cached_property
    def _among_examples(self) -> Floats:
        return similarities(self._messages, self._messages)


def _typical(texts: Sequence[str]) -> str:
    counts = Counter(texts)
    if len(counts) == 1:
        return texts[0]
    return _most_like(list(counts), list(counts), np.array(list(counts.values()), float))


def _most_like(candidates: Sequence[str], texts: Sequence[str], weights: Floats) -> str:
    return candidates[int((similarities(candidates, texts) @ weights).round(_DIGITS).argmax())]
