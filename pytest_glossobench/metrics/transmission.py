"""How far a language's messages are from those of the time before."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from pytest_glossobench.metrics.intervals import mean

Uses = Counter[Sequence[str]]
"""How often each message was used for one meaning."""

MOST_MATCHED = 200


def transmission_error(
    before: Mapping[str, Uses], now: Mapping[str, Uses], scoring_version: int
) -> float | None:
    """The mean over the meanings that the two share."""
    distance = matched_distance if scoring_version > 2 else _between_all
    shared = before.keys() & now.keys()
    return mean(distance(before[it], now[it]) for it in shared) if shared else None


def matched_distance(before: Uses, now: Uses) -> float:
    """The mean edit distance when each use is matched with one of the other time.

    Equal messages are matched first, and the rest as cheaply as can be. Shares count, not counts.
    """
    sizes = before.total(), now.total()
    whole = math.lcm(*sizes)
    ours, theirs = (
        Counter({message: count * whole // size for message, count in uses.items()})
        for uses, size in zip((before, now), sizes, strict=True)
    )
    lost, gained = ours - theirs, theirs - ours
    if not (moved := lost.total()):
        return 0.0
    if len(lost) == 1 or len(gained) == 1:
        costs = (
            lost[a] * gained[b] / moved * Levenshtein.normalized_distance(a, b)
            for a, b in product(lost, gained)
        )
        return math.fsum(costs) / whole
    from scipy.optimize import linear_sum_assignment

    size = min(MOST_MATCHED, moved // math.gcd(*lost.values(), *gained.values()))
    sides = _evenly(lost, size), _evenly(gained, size)
    table = cdist(*sides, scorer=Levenshtein.normalized_distance, dtype=np.float64)
    return mean(table[linear_sum_assignment(table)].tolist()) * moved / whole


def _evenly(uses: Uses, size: int) -> list[Sequence[str]]:
    """So many messages, each in proportion to its uses."""
    messages = sorted(uses, key=tuple)
    ends = np.cumsum([uses[message] for message in messages])
    return [messages[it] for it in ends.searchsorted((np.arange(size) + 0.5) * ends[-1] / size)]


def _between_all(before: Uses, now: Uses) -> float:
    return mean(Levenshtein.normalized_distance(*pair) for pair in product(before, now))
