"""Codes messages one after another, predicting each symbol from all that came before it.

There is an expert for each cue of the meaning (and for none) in each context: none, the place
(which word, and where in it), the last one, two and three symbols, and the whole prefix. An expert
predicts what has followed in its context so far, and counts for as much as experts of its kind have
been right so far. All of that is running sums, so a whole pass is a few sorts.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

from pytest_glossobench.learner.meanings import (
    Cue,
    Meaning,
    Periods,
    number,
    period_of,
    telling_cues,
)
from pytest_glossobench.metrics.structure import Floats, Integers, numbered

CONTEXTS = 6
_BINS = 4
"""A slot of many numbers is also seen in this many bins, and again with the bins half shifted."""
_POSITIONS = 16
_END = None


class Coder:
    def __init__(
        self, meanings: Sequence[Meaning], messages: Sequence[str], periods: Periods | None = None
    ) -> None:
        self._read_meanings(meanings, periods)
        self._read_messages(messages)

    @property
    def size(self) -> int:
        """The predictions in one pass."""
        return self._contexts.size * self._cues.shape[1]

    def bits(self, messages: Integers, meanings: Integers) -> Floats:
        """For each pass, the bits of each message, by its index.

        A row of `messages` is one pass's order, and `meanings` says what each is taken to mean.
        """
        passes, count = messages.shape
        lengths = self._lengths[messages.ravel()]
        turn = np.repeat(np.arange(messages.size), lengths)
        position = np.arange(len(turn)) - (lengths.cumsum() - lengths)[turn]
        message, run = messages.ravel()[turn], turn // count
        event = self._starts[message] + position
        chance = self._chances(event, meanings.ravel()[turn], run)
        bits = np.bincount(run * count + message, -np.log2(chance))
        return np.asarray(bits, float).reshape(passes, count)

    def _chances(self, event: Integers, meaning: Integers, run: Integers) -> Floats:
        """Of each true symbol. The arrays within are by symbol, cue and context."""
        symbol, alphabet = self._symbols[event], int(self._symbols.max()) + 2
        cue, role = self._cues[meaning][:, :, None], self._roles[meaning][:, :, None]
        passes = run[:, None, None]
        expert = _Before(_joined(passes, cue, self._contexts[event][:, None]))
        seen = expert.count()
        same = _Before(_joined(expert.group, symbol[:, None, None])).count()
        awake = ((seen > 0) & (role > 0)).astype(np.int64)
        vote = same / np.maximum(seen, 1)
        purity = expert.total(2 * same + 1) / np.maximum(seen * seen, 1)
        kind = _joined(passes, role, np.arange(CONTEXTS))
        earned = np.round(vote * awake * 1024).astype(np.int64)  # whole numbers add exactly
        record = purity * seen / (seen + 2)
        for detail in ((purity == 1) * (1 + (seen > 1)), self._places[event][:, None, None]):
            past = _Before(_joined(kind, detail))
            record = (past.total(earned) / 1024 + 2 * record) / (past.total(awake) + 2)
        weight = (record * record * purity) ** 3 * awake
        total = weight.sum((1, 2)) + 1e-30
        sure = (weight * record).sum((1, 2)) / total
        plain = (same[:, 0, 0] + 0.5) / (seen[:, 0, 0] + 0.5 * alphabet)
        return np.asarray(sure * (weight * vote).sum((1, 2)) / total + (1 - sure) * plain)

    def _read_meanings(self, meanings: Sequence[Meaning], periods: Periods | None) -> None:
        """Role 0 pads short rows, and the first cue of each is no cue at all."""
        cues = telling_cues(meanings)
        bins = _bins({cue for row in cues for cue in row}, periods)
        rows: list[list[tuple[Hashable, Hashable]]] = [
            [
                ("none", ""),
                *((cue.slot or "word", cue) for cue in row),
                *(((cue.slot, "bin"), each) for cue in row for each in bins.get(cue, ())),
            ]
            for row in cues
        ]
        width = max(map(len, rows))
        cells = [cell for row in rows for cell in (*row, *[(None, None)] * (width - len(row)))]
        self._roles = numbered([None, *(role for role, _ in cells)])[1:].reshape(-1, width)
        self._cues = numbered(cells).reshape(-1, width)

    def _read_messages(self, messages: Sequence[str]) -> None:
        self._lengths = np.array([len(message) + 1 for message in messages])
        self._starts = self._lengths.cumsum() - self._lengths
        self._symbols = numbered(symbol for message in messages for symbol in (*message, _END))
        prefixes = [message[:end] for message in messages for end in range(len(message) + 1)]
        places = [(each.count(" "), len(each) - each.rfind(" ")) for each in prefixes]
        self._places = np.minimum(
            [_POSITIONS * word + min(at, _POSITIONS - 1) for word, at in places], _POSITIONS**2
        )
        self._contexts = numbered(
            context
            for prefix, place in zip(prefixes, places, strict=True)
            for context in enumerate(("", place, prefix[-1:], prefix[-2:], prefix[-3:], prefix))
        ).reshape(-1, CONTEXTS)


def _bins(cues: set[Cue], periods: Periods | None) -> dict[Cue, list[tuple[int, int]]]:
    slots: dict[str | None, dict[Cue, float]] = defaultdict(dict)
    for cue in cues:
        if (value := number(cue)) is not None:
            slots[cue.slot][cue] = value
    found = {}
    for slot, values in slots.items():
        if len(values) <= 2 * _BINS:
            continue
        period = period_of(slot, periods)
        for rank, cue in enumerate(sorted(values, key=lambda cue: (values[cue], cue))):
            place = _BINS * (values[cue] % period / period if period else rank / len(values))
            found[cue] = [(0, int(place)), (1, int(place + 0.5) % (_BINS + (not period)))]
    return found


def _joined(*parts: Integers) -> Integers:
    """One number for each combination."""
    key = parts[0]
    for part in parts[1:]:
        key = key * (int(part.max()) + 1) + part
    return key


class _Before:
    """Running sums over the earlier cells that have the same key."""

    def __init__(self, keys: Integers) -> None:
        self._shape, size = keys.shape, keys.size
        shift = size.bit_length()
        # Far quicker than a stable argsort.
        packed = np.sort(keys.ravel() << shift | np.arange(size))
        self._order, ranked = packed & ((1 << shift) - 1), packed >> shift
        starts = np.arange(size)
        starts[1:] *= ranked[1:] != ranked[:-1]
        self._first = np.maximum.accumulate(starts)

    @property
    def group(self) -> Integers:
        """The keys, renumbered to lie below the number of cells."""
        return self._unsorted(self._first)

    def count(self) -> Integers:
        return self._unsorted(np.arange(len(self._first)) - self._first)

    def total(self, amounts: Integers) -> Integers:
        ranked = amounts.ravel()[self._order]
        running = ranked.cumsum() - ranked
        return self._unsorted(running - running[self._first])

    def _unsorted(self, values: Integers) -> Integers:
        result = np.empty_like(values)
        result[self._order] = values
        return result.reshape(self._shape)
