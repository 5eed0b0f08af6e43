"""Disentanglement (Chaabouni et al. 2020): whether each part of a message tells of one slot.

A *feature* is the symbol at a position (posdis), or how often a symbol occurs (bosdis). Its score
is the gap between the two slots that it tells most about, over its own entropy.
"""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

Message = Sequence[Hashable]
Column = Sequence[Hashable]
"""One slot's value in each row."""
Integers = NDArray[np.int64]
Floats = NDArray[np.float64]


class Undefined(Exception):
    """A measure has no value for this input; the text says why."""


def posdis(messages: Sequence[Message], slots: Sequence[Column]) -> float:
    """Short messages count as padded."""
    return _disentanglement([list(enumerate(message)) for message in messages], slots, "symbols")


def bosdis(messages: Sequence[Message], slots: Sequence[Column]) -> float:
    bags = [list(Counter(message).items()) for message in messages]
    return _disentanglement(bags, slots, "bag of symbols")


def numbered(values: Iterable[Hashable]) -> Integers:
    """Equal values get equal numbers, counted from 0."""
    codes: dict[Hashable, int] = {}
    return np.array([codes.setdefault(value, len(codes)) for value in values], np.int64)


def _disentanglement(
    rows: Sequence[Sequence[tuple[Hashable, Hashable]]], slots: Sequence[Column], what: str
) -> float:
    if len(slots) < 2:
        raise Undefined(f"it needs 2 slots, and the rows have {len(slots)}")
    columns = [numbered(slot) for slot in slots]
    if not any(column.any() for column in columns):
        raise Undefined("every row has the same slot values")
    features = _Features(rows)
    own = features.entropy_given(np.zeros(len(rows), np.int64))
    varies = own > 1e-9
    if not varies.any():
        raise Undefined(f"every message has the same {what}")
    left = np.sort([features.entropy_given(column) for column in columns], axis=0)
    return float(((left[1] - left[0])[varies] / own[varies]).mean())


class _Features:
    """Only the values that rows have are stored, so a large vocabulary costs no more than a small.

    Lacking a feature (being too short, or not using the symbol) is one more value of it.
    """

    def __init__(self, rows: Sequence[Sequence[tuple[Hashable, Hashable]]]) -> None:
        self.row = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
        self.feature = numbered(feature for row in rows for feature, _ in row)
        self.value = numbered(pair for row in rows for pair in row)
        self.feature_of_value = self.feature[np.unique(self.value, return_index=True)[1]]

    def entropy_given(self, column: Integers) -> Floats:
        """The conditional entropy of each feature, times the number of rows."""
        sizes, groups = np.bincount(column), column[self.row]
        keys, counts = np.unique(self.value * len(sizes) + groups, return_counts=True)
        having = np.bincount(self.feature_of_value[keys // len(sizes)], _x_log_x(counts))
        keys, counts = np.unique(self.feature * len(sizes) + groups, return_counts=True)
        whole = sizes[keys % len(sizes)]
        lacking = _x_log_x(whole - counts)
        return np.asarray(np.bincount(keys // len(sizes), _x_log_x(whole) - lacking) - having)


def _x_log_x(counts: NDArray[np.intp]) -> Floats:
    return np.asarray(counts * np.log2(np.maximum(counts, 1)))


def entropy(symbols: Iterable[Hashable]) -> float:
    """Bits per symbol, from the symbols' observed frequencies; 0 when there are none."""
    counts = Counter(symbols).values()
    total = sum(counts)
    return math.fsum(count / total * math.log2(total / count) for count in counts)
