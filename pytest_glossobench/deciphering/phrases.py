"""Finds pairs of words that mean something which neither means alone."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from pytest_glossobench.deciphering.glossary import Words
from pytest_glossobench.metrics.structure import Floats

T = TypeVar("T")

_FEWEST = 3
_SHARE = 0.2
"""The least overlap between the pair's rows and the gloss's, as Dice's coefficient."""
_RATIO = 3
_EVIDENCE = 5.0
"""In nats, that each word has the gloss less often without the other."""


def _table(rows: Sequence[Sequence[T]]) -> tuple[Any, dict[T, int]]:
    """A 1 where a row has an item, and the items' numbers."""
    from scipy import sparse  # Late, as it is slow to import and slots do without it.

    numbers: dict[T, int] = {}
    each = [{numbers.setdefault(item, len(numbers)) for item in row} for row in rows]
    items = [item for row in each for item in row]
    starts = np.cumsum([0, *map(len, each)])
    return sparse.csr_array(
        (np.ones(len(items)), items, starts), (len(rows), len(numbers))
    ), numbers


def phrases(pairs: Sequence[tuple[Words, Words]]) -> dict[tuple[str, str], float]:
    """Each with the evidence for it."""
    glosses, _ = _table([meaning for _, meaning in pairs])
    words, numbers = _table([message for message, _ in pairs])
    twos, found = _table([list(pairwise(message)) for message, _ in pairs])
    if not found:
        return {}
    together = (twos.T @ glosses).tocoo()
    uses = twos.sum(axis=0)[together.row]
    kept = (together.data >= _FEWEST) & (
        2 * together.data >= _SHARE * (uses + glosses.sum(axis=0)[together.col])
    )
    two, gloss, both, uses = together.row[kept], together.col[kept], together.data[kept], uses[kept]
    names = list(found)
    singly, evidence = (words.T @ glosses).tocsr(), np.full(len(two), np.inf)
    for side in range(2) if len(two) else ():
        word = np.array([numbers[names[it][side]] for it in two])
        apart, with_gloss = words.sum(axis=0)[word] - uses, singly[word, gloss] - both
        gain = _fit(both, uses) + _fit(with_gloss, apart) - _fit(both + with_gloss, uses + apart)
        evidence = np.minimum(evidence, gain * (both * apart > _RATIO * with_gloss * uses))
    order = np.argsort(evidence, kind="stable")
    return {names[two[at]]: float(evidence[at]) for at in order if evidence[at] > _EVIDENCE}


def _fit(hits: Floats, tries: Floats) -> Floats:
    share = np.clip(hits / np.maximum(tries, 1), 1e-9, 1 - 1e-9)
    nats: Floats = hits * np.log(share) + (tries - hits) * np.log(1 - share)
    return nats


def joined(message: Words, known: dict[tuple[str, str], float]) -> list[str]:
    """With the phrases as single words, the surest first."""
    words = list(message)
    if not known:
        return words
    places = [(known[two], at) for at, two in enumerate(pairwise(message)) if two in known]
    for _, at in sorted(places, reverse=True):
        if words[at] == message[at] and words[at + 1] == message[at + 1]:
            words[at : at + 2] = f"{words[at]} {words[at + 1]}", ""
    return [word for word in words if word]
