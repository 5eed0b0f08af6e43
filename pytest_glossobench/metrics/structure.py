"""The structure measures by name, and disentanglement (Chaabouni et al. 2020).

Disentanglement is whether each part of a message tells of one slot. A *feature* is the symbol
at a position (posdis), or how often a symbol occurs (bosdis). Its score is the gap between the two
slots that it tells most about, over its own entropy.
"""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

Message = Sequence[Hashable]
Column = Sequence[Hashable]
"""One slot's value in each row."""
Integers = NDArray[np.int64]
Floats = NDArray[np.float64]


class Undefined(Exception):
    """A measure has no value for this input; the text says why."""


@dataclass(frozen=True, slots=True)
class Measure:
    label: str
    description: str
    bounds: tuple[float, float]
    direction: Literal["higher", "lower", "neither"] = "higher"
    """Which way is better."""
    of: Callable[[Sequence[Message], Sequence[Column]], float] | None = None
    """From the messages and each slot's values. Without it, `Structure` has a quicker way."""


_AMOUNT = (0, math.inf)
SURFACE = {
    "message_length": Measure("Length", "the symbols in a message, on average", _AMOUNT, "neither"),
    "symbols_used": Measure("Symbols", "how many different symbols are used", _AMOUNT, "neither"),
    "symbol_entropy": Measure(
        "Symbol entropy", "how varied the symbols are, in bits", _AMOUNT, "neither"
    ),
    "conditional_entropy": Measure(
        "Conditional entropy", "how varied a symbol is given the one before", _AMOUNT, "neither"
    ),
    "zipf_slope": Measure(
        "Zipf slope", "log frequency by log rank; words give about -1", (-math.inf, 0), "neither"
    ),
}
"""What messages get where they have no meanings."""

MEASURES = {
    "topsim": Measure("Topographic similarity", "how far like meanings get like messages", (-1, 1)),
    "posdis": Measure(
        "Positional disentanglement", "how far each position tells of one slot", (0, 1)
    ),
    "bosdis": Measure(
        "Bag-of-symbols disentanglement", "how far each symbol tells of one slot", (0, 1)
    ),
    "entropy": Measure(
        "Message entropy", "how varied the messages are, in bits", _AMOUNT, "neither"
    ),
    "ease": Measure("Ease", "how closely a learner says it all, having seen half", (0, 1)),
    "regularity": Measure(
        "Regularity", "how much knowing the meanings helps to learn the messages", (-1, 1)
    ),
    "learning_bits": Measure(
        "Learning bits", "the bits that a learner needs for a message", _AMOUNT, "lower"
    ),
    **SURFACE,
}
"""The keys of a scorecard's `structure` that are scores."""


def posdis(messages: Sequence[Message], slots: Sequence[Column]) -> float:
    return Disentanglement.of_positions(messages, slots).score()


def bosdis(messages: Sequence[Message], slots: Sequence[Column]) -> float:
    return Disentanglement.of_bags(messages, slots).score()


def numbered(values: Iterable[Hashable]) -> Integers:
    """Equal values get equal numbers, counted from 0."""
    codes: dict[Hashable, int] = {}
    return np.array([codes.setdefault(value, len(codes)) for value in values], np.int64)


def ranks(values: Floats) -> Floats:
    """Ties share their mean rank. Importing `scipy.stats` for this would double a cached run."""
    distinct, counts = np.unique(values, return_counts=True)
    return np.asarray(counts.cumsum() - (counts - 1) / 2)[distinct.searchsorted(values)]


class Disentanglement:
    """Only the values that rows have are stored, so a large vocabulary costs no more than a small.

    Lacking a feature (being too short, or not using the symbol) is one more value of it.
    """

    def __init__(
        self,
        rows: Sequence[Sequence[tuple[Hashable, Hashable]]],
        slots: Sequence[Column],
        what: str,
    ) -> None:
        if len(slots) < 2:
            raise Undefined(f"it needs 2 slots, and the rows have {len(slots)}")
        columns = [numbered(slot) for slot in slots]
        if not any(column.any() for column in columns):
            raise Undefined("every row has the same slot values")
        self._what, self._count = what, len(rows)
        self._row = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
        feature = numbered(feature for row in rows for feature, _ in row)
        value = numbered(pair for row in rows for pair in row)
        self._tables = [
            _Table(feature, value, self._row, column)
            for column in (np.zeros(len(rows), np.int64), *columns)
        ]

    @classmethod
    def of_positions(cls, messages: Sequence[Message], slots: Sequence[Column]) -> Self:
        """Short messages count as padded."""
        return cls([list(enumerate(message)) for message in messages], slots, "symbols")

    @classmethod
    def of_bags(cls, messages: Sequence[Message], slots: Sequence[Column]) -> Self:
        bags = [list(Counter(message).items()) for message in messages]
        return cls(bags, slots, "bag of symbols")

    def score(self, left_out: NDArray[np.bool_] | None = None) -> float:
        rows = np.zeros(self._count, bool) if left_out is None else left_out
        cells = np.flatnonzero(rows[self._row])
        own, *given = (table.entropy(rows, cells) for table in self._tables)
        varies = own > 1e-9
        if not varies.any():
            raise Undefined(f"every message has the same {self._what}")
        left = np.sort(given, axis=0)
        return float(((left[1] - left[0])[varies] / own[varies]).mean())


class _Table:
    """How often each value of each feature goes with each value of one slot."""

    def __init__(self, feature: Integers, value: Integers, row: Integers, column: Integers) -> None:
        self._column, self._sizes = column, np.bincount(column)
        span, groups = len(self._sizes), column[row]
        _, first, self._cell = np.unique(
            value * span + groups, return_index=True, return_inverse=True
        )
        self._counts = np.bincount(self._cell)
        keys, self._pair = np.unique((feature * span + groups)[first], return_inverse=True)
        self._feature, self._group = np.divmod(keys, span)

    def entropy(self, rows_out: NDArray[np.bool_], cells_out: Integers) -> Floats:
        """The conditional entropy of each feature, times the number of rows."""
        sizes = self._sizes - np.bincount(self._column[rows_out], minlength=len(self._sizes))
        counts = self._counts - np.bincount(self._cell[cells_out], minlength=len(self._counts))
        whole = sizes[self._group]
        having = np.bincount(self._pair, _x_log_x(counts))
        lacking = _x_log_x(whole - np.bincount(self._pair, counts))
        return np.asarray(np.bincount(self._feature, _x_log_x(whole) - lacking - having))


def _x_log_x(counts: Integers | Floats) -> Floats:
    return np.asarray(counts * np.log2(np.maximum(counts, 1)))


def entropy(symbols: Iterable[Hashable]) -> float:
    """Bits per symbol, from the symbols' observed frequencies; 0 when there are none."""
    counts = Counter(symbols).values()
    total = sum(counts)
    return math.fsum(count / total * math.log2(total / count) for count in counts)
