"""Finds pairs of words that mean something which neither means alone."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from pytest_glossobench.deciphering.glossary import Side, Words, links
from pytest_glossobench.metrics.structure import Floats, Integers

_FEWEST = 3
_OVERLAP = 0.2
"""The least between the pair's rows and the gloss's, as Dice's coefficient."""
_RATIO, _EVIDENCE = 3, 5.0
"""Without the other, each word has the gloss that many times less often, by that many nats."""


def _together(forms: Side, glosses: Side) -> tuple[Integers, Integers]:
    """Each form with each gloss that it meets, as one number, and how many rows have both."""
    here, there = links(forms, glosses)
    keys = forms.tokens[here] * len(glosses.words) + glosses.tokens[there]
    return np.unique(keys, return_counts=True)


def _fit(hits: Floats, tries: Floats) -> Floats:
    share = np.clip(hits / np.maximum(tries, 1), 1e-9, 1 - 1e-9)
    nats: Floats = hits * np.log(share) + (tries - hits) * np.log(1 - share)
    return nats


def phrases(lesson: Sequence[tuple[Words, Words]]) -> dict[str, float]:
    """Each with the evidence for it."""
    written = [set(map(" ".join, pairwise(message))) for message, _ in lesson]
    counts = Counter(two for each in written for two in each)
    twos = Side([[it for it in each if counts[it] >= _FEWEST] for each in written])
    words, glosses = (Side([list(set(pair[side])) for pair in lesson]) for side in range(2))
    if not twos.words:
        return {}
    keys, both = _together(twos, glosses)
    two, gloss = np.divmod(keys, len(glosses.words))
    kept = (both >= _FEWEST) & (2 * both >= _OVERLAP * (twos.uses[two] + glosses.uses[gloss]))
    two, gloss, hits, uses = two[kept], gloss[kept], both[kept] * 1.0, twos.uses[two[kept]]
    single_keys, singly = _together(words, glosses)
    evidence = np.full(len(two), np.inf)
    for side in range(2):
        word = words.find([twos.words[it].split(" ")[side] for it in two])
        others = singly[np.searchsorted(single_keys, word * len(glosses.words) + gloss)] - hits
        apart = words.uses[word] - uses
        gain = _fit(hits, uses) + _fit(others, apart) - _fit(hits + others, uses + apart)
        evidence = np.minimum(evidence, gain * (hits * apart > _RATIO * others * uses))
    surest_last = np.argsort(evidence, kind="stable").tolist()
    return {twos.words[two[at]]: evidence[at] for at in surest_last if evidence[at] > _EVIDENCE}


def joined(message: Words, known: dict[str, float]) -> list[str]:
    """With the phrases as single words, the surest first."""
    words, twos = list(message), list(map(" ".join, pairwise(message)))
    for _, at in sorted(
        ((known[it], at) for at, it in enumerate(twos) if it in known), reverse=True
    ):
        if words[at] == message[at] and words[at + 1] == message[at + 1]:
            words[at : at + 2] = twos[at], ""
    return [word for word in words if word]
