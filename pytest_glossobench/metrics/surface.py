"""What can be measured of messages whose meanings are not known."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from pytest_glossobench.metrics.structure import Integers, Message, Undefined, numbered

Kept = NDArray[np.bool_]
"""For each message, whether it counts."""


class Surface:
    def __init__(self, messages: Sequence[Message]) -> None:
        self.lengths = np.array([len(message) for message in messages], np.int64)
        self._row = np.repeat(np.arange(len(messages)), self.lengths)
        self._symbol = numbered(symbol for message in messages for symbol in message)
        within = self._row[1:] == self._row[:-1]
        self._pair_row, self._before = self._row[1:][within], self._symbol[:-1][within]
        pairs = self._before * len(self._symbol) + self._symbol[1:][within]
        self._pair = np.unique(pairs, return_inverse=True)[1]

    @property
    def measures(self) -> dict[str, Callable[[Kept], float]]:
        return {
            "message_length": lambda kept: float(self.lengths[kept].mean()),
            "symbols_used": lambda kept: float(len(self._counts(kept))),
            "symbol_entropy": lambda kept: _entropy(self._counts(kept)),
            "conditional_entropy": self._conditional_entropy,
            "zipf_slope": self._zipf_slope,
        }

    def _counts(self, kept: Kept) -> Integers:
        if not len(counts := _tally(self._symbol[kept[self._row]])):
            raise Undefined("every message is empty")
        return counts

    def _conditional_entropy(self, kept: Kept) -> float:
        if not (pairs := kept[self._pair_row]).any():
            raise Undefined("no message has two symbols")
        return _entropy(_tally(self._pair[pairs])) - _entropy(_tally(self._before[pairs]))

    def _zipf_slope(self, kept: Kept) -> float:
        if len(counts := self._counts(kept)) < 2:
            raise Undefined("there is only one symbol")
        rank, count = np.log(np.arange(1, len(counts) + 1)), np.log(np.sort(counts)[::-1])
        rank -= rank.mean()
        return float(rank @ count / (rank @ rank))


def _tally(codes: Integers) -> Integers:
    counts = np.bincount(codes)
    return counts[counts > 0]


def _entropy(counts: Integers) -> float:
    return float(counts @ np.log2(counts.sum() / counts) / counts.sum())
