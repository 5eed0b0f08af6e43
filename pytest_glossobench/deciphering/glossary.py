"""For meanings that are free sentences: which words of a message go with which of its meaning.

This is IBM Model 1 (Brown et al. 1993) in both directions, trained to agree (Liang et al. 2006),
with a liking for words in like places (Dyer et al. 2013).
"""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from pytest_glossobench.metrics.structure import Floats, Integers

Words = Sequence[str]

_ROUNDS = 5
_UNMATCHED = 0.15
"""The share of words that have no counterpart."""
_SMOOTHING = 1.0
"""Each word is taken to have been met this many more times, beside words drawn at random."""
_PULL = 1.0


class Side:
    """The words of all the messages, or of all the meanings, as numbers."""

    def __init__(self, texts: Sequence[Words]) -> None:
        self.counts = Counter(chain.from_iterable(texts))
        self.words = sorted(self.counts)
        self.numbers = {word: number for number, word in enumerate(self.words)}
        self.tokens = np.array([self.numbers[it] for text in texts for it in text], dtype=np.int64)
        self.lengths = np.array([len(text) for text in texts], dtype=np.int64)
        self.starts = np.cumsum(self.lengths) - self.lengths
        self.uses = np.array([self.counts[word] for word in self.words] + [0.5])
        self.shares = self.uses / self.uses.sum()
        within = np.arange(len(self.tokens)) - np.repeat(self.starts, self.lengths)
        rows = np.repeat(np.arange(len(texts)), self.lengths)
        self.firsts = np.zeros(len(self.tokens))
        self.firsts[np.unique(rows * len(self.words) + self.tokens, return_index=True)[1]] = 1
        self.places = (within + 0.5) / np.repeat(self.lengths, self.lengths)

    def find(self, words: Words) -> Integers:
        """An unknown word has the last number."""
        return np.array([self.numbers.get(it, len(self.words)) for it in words], dtype=np.int64)


def links(said: Side, meant: Side) -> tuple[Integers, Integers]:
    """Each word of a message with each word of its meaning, by their places among the tokens."""
    across = np.repeat(meant.lengths, said.lengths)
    here = np.repeat(np.arange(len(said.tokens)), across)
    shift = np.repeat(meant.starts, said.lengths) - (np.cumsum(across) - across)
    return here, np.arange(len(here)) + np.repeat(shift, across)


class Glossary:
    def __init__(self, pairs: Sequence[tuple[Words, Words]]) -> None:
        """Each pair has a message's words, and then its meaning's."""
        self.said, self.meant = Side([it[0] for it in pairs]), Side([it[1] for it in pairs])
        said, meant = self.said, self.meant
        here, there = links(said, meant)
        self._width = len(meant.words) + 1
        keys = said.tokens[here] * self._width + meant.tokens[there]
        self._keys, pair = np.unique(keys, return_inverse=True)
        self._forms, self._glosses = np.divmod(self._keys, self._width)
        self._together = np.bincount(pair, meant.firsts[there], len(self._keys))
        near = np.exp(-_PULL * np.abs(said.places[here] - meant.places[there]))
        ways = [(said, here, self._forms), (meant, there, self._glosses)]
        priors = [near / np.bincount(at, near)[at] * (1 - _UNMATCHED) for _, at, _ in ways]
        chances = [side.shares[words] for side, _, words in ways]
        self._linked: Floats = np.zeros(len(self._keys))
        for _ in range(_ROUNDS):
            beliefs = []
            for (side, at, _), prior, chance in zip(ways, priors, chances, strict=True):
                odds = prior * chance[pair]
                alone = _UNMATCHED * side.shares[side.tokens]
                beliefs.append(odds / (np.bincount(at, odds, len(alone)) + alone)[at])
            self._linked = np.bincount(pair, np.sqrt(beliefs[0] * beliefs[1])).astype(float)
            self._matched = [np.bincount(it, self._linked, len(s.uses)) for s, _, it in ways]
            chances = list(self._chances(self._linked, self._forms, self._glosses))

    def _chances(self, linked: Floats, forms: Integers, glosses: Integers) -> tuple[Floats, Floats]:
        """Of the form given the gloss, and of the gloss given the form."""
        by_form, by_gloss = self._matched
        return (
            (linked + _SMOOTHING * self.said.shares[forms]) / (by_gloss[glosses] + _SMOOTHING),
            (linked + _SMOOTHING * self.meant.shares[glosses]) / (by_form[forms] + _SMOOTHING),
        )

    def weigh(self, message: Words, meaning: Words) -> float:
        """The log of how much likelier the two are together than apart."""
        if not (message and meaning and len(self._keys)):
            return 0.0
        forms, glosses = self.said.find(message)[:, None], self.meant.find(meaning)[None, :]
        keys = forms * self._width + glosses
        at = np.minimum(np.searchsorted(self._keys, keys), len(self._keys) - 1)
        there, back = self._chances(self._linked[at] * (self._keys[at] == keys), forms, glosses)
        places = [(np.arange(len(it)) + 0.5) / len(it) for it in (message, meaning)]
        near = np.exp(-_PULL * np.abs(places[0][:, None] - places[1]))
        gains = (
            (there * near).sum(axis=1) / near.sum(axis=1) / self.said.shares[forms[:, 0]],
            (back * near).sum(axis=0) / near.sum(axis=0) / self.meant.shares[glosses[0]],
        )
        return sum(float(np.log(_UNMATCHED + (1 - _UNMATCHED) * it).sum()) for it in gains) / 2

    @cached_property
    def senses(self) -> dict[str, list[tuple[str, int]]]:
        """Each form's glosses, the best first, with how many of its uses had that word too."""
        found: dict[str, list[tuple[str, int]]] = {}
        (kept,) = (self._linked > 0.5).nonzero()
        # A gloss must be frequent with the form, and be the form's more than any other's.
        merit = self._linked[kept] ** 2 / (self.meant.uses[self._glosses[kept]] + 3)
        for at in kept[np.argsort(-merit.round(9), kind="stable")].tolist():
            sense = (self.meant.words[self._glosses[at]], int(self._together[at]))
            found.setdefault(self.said.words[self._forms[at]], []).append(sense)
        return found
