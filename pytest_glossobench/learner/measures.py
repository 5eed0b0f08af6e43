"""How well the built-in learner does on a language: `ease`, `regularity` and `learning_bits`.

Examples come in a seeded order, one for each meaning. Each measure takes as many as it can afford.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from rapidfuzz.distance import Levenshtein

from pytest_glossobench.learner.coder import CONTEXTS, Coder
from pytest_glossobench.learner.meanings import Periods, telling_cues
from pytest_glossobench.learner.morphemes import MOST_CUTS
from pytest_glossobench.learner.speaker import Example, Learner
from pytest_glossobench.metrics.structure import Floats

MOST_ROWS = 1000
LONGEST = 200
"""In symbols. The rest of a message is not read."""
_FEWEST_SAMPLED = 32
_CUTTING_WORK = 600_000
_CODING_WORK = 100_000
_SLIGHT = 0.03
"""A regularity this small is not told from chance, however many rows there are."""


@dataclass(frozen=True)
class Coding:
    """Each message's bits, averaged over several orders."""

    real: Floats
    shuffled: Floats
    """With the meanings shuffled."""
    by_chance: float
    """The regularity that shuffled meanings seldom pass."""


def ease_by_row(examples: Sequence[Example], periods: Periods, seed: int) -> Floats:
    """Each half is followed by the other, so every row is learned as often as it is guessed."""
    cuts = min(MOST_CUTS, max(len(message) for _, message in examples)) + 1
    examples = examples[: _affordable(_CUTTING_WORK, _cues(examples) * cuts * cuts)]
    count, generator = len(examples), _generator(seed)
    splits = max(1, min(4, 256 // count))
    orders = [generator.permutation(count) for _ in range(splits)]
    halves = [half for order in orders for half in (order[: count // 2], order[count // 2 :])]
    scores = np.zeros(count)
    for learner in Learner.several(([examples[row] for row in it] for it in halves), periods):
        scores += [
            Levenshtein.normalized_similarity(learner.say(meaning), message)
            for meaning, message in examples
        ]
    return scores / len(halves)


def coding(examples: Sequence[Example], periods: Periods, seed: int) -> Coding:
    """Each order of messages is coded with its own meanings, and with those of the next order."""
    work = fmean(len(message) + 1 for _, message in examples) * (_cues(examples) + 1) * CONTEXTS
    meanings, messages = zip(*examples[: _affordable(_CODING_WORK, work)], strict=True)
    coder, generator = Coder(meanings, messages, periods), _generator(seed)
    passes = max(2, min(8, _CODING_WORK // coder.size))
    orders = np.array([generator.permutation(len(messages)) for _ in range(passes)])
    real, shuffled = coder.bits(orders, orders), coder.bits(orders, np.roll(orders, 1, axis=0))
    spread = np.std(shuffled.sum(1), ddof=1) / shuffled.sum(1).mean()
    return Coding(real.mean(0), shuffled.mean(0), max(_SLIGHT, 1.5 * float(spread)))


def _cues(examples: Sequence[Example]) -> int:
    return max(1, *map(len, telling_cues([meaning for meaning, _ in examples])))


def _affordable(work: int, each: float) -> int:
    return max(_FEWEST_SAMPLED, int(work / each))


def _generator(seed: int) -> np.random.RandomState:
    """Unlike Generator's, its stream is the same in every version of NumPy."""
    return np.random.RandomState(seed % 2**32)
