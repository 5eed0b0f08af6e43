"""The rows that the structure measures read, as symbols, slots and distances."""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

import numpy as np
import regex
from pydantic import JsonValue

from pytest_glossobench.language.language import Language
from pytest_glossobench.language.symbols import root_key
from pytest_glossobench.metrics import topsim
from pytest_glossobench.metrics.seeded import seeded_order
from pytest_glossobench.metrics.slots import canonical_slots
from pytest_glossobench.metrics.structure import Floats, Message, Undefined

LONGEST_MESSAGE = 2000
"""In characters, or in symbols for a list. Edit distance is quadratic, so longer ones are cut."""
MOST_ROWS = 10_000
TOPSIM_ROWS = 2000
TOPSIM_LENGTH = 200_000
"""Of all the sampled messages together."""
DISENTANGLEMENT_LENGTH = 500_000

_GRAPHEME = regex.compile(r"\X")
_AS_JSON = json.JSONEncoder(sort_keys=True).encode


class Said(NamedTuple):
    """A meaning and its message."""

    id: str
    meaning: str
    slots: Mapping[str, JsonValue]
    text: str
    symbols: tuple[str, ...] | None
    """If the corpus gives the message as a list."""


Apart = Callable[[Said, Said], float]
"""The user's own distance between two rows' meanings."""


class Sample:
    """The rows with slots in a seeded order. Each measure takes as many as it can afford."""

    def __init__(
        self, language: Language, said: Sequence[Said], written: bool, apart: Apart | None = None
    ) -> None:
        self.language = language
        self.written = written
        self._apart = apart
        self.distance = "function" if apart else language.config.structure.distance
        self.periods = language.config.structure.periods
        self.count = len(said)
        lengths = [len(self._uncut(each)) for each in said]
        self.cut = sum(length > LONGEST_MESSAGE for length in lengths)
        mean = max(1, fmean([min(length, LONGEST_MESSAGE) for length in lengths] or [0]))
        seed = language.config.seed
        if len(said) > MOST_ROWS and language.scoring_version > 1:
            said = _drawn(said, seed)
        self.rows = _shuffled(said, seed)[: int(DISENTANGLEMENT_LENGTH / mean)]
        self.paired = min(len(said), TOPSIM_ROWS, int(TOPSIM_LENGTH / mean))

    def _uncut(self, said: Said) -> str | tuple[str, ...]:
        return said.text if self.written or said.symbols is None else said.symbols

    @cached_property
    def unit(self) -> str:
        return symbol_unit(self.language, self.rows, self.written)

    @cached_property
    def messages(self) -> list[Message]:
        if not self.rows:
            raise Undefined("no row has both meaning_slots and a message")
        split = cache(splitter(self.language, self.unit))
        cut = (self._uncut(row)[:LONGEST_MESSAGE] for row in self.rows)
        return [split(each) if isinstance(each, str) else each for each in cut]

    @cached_property
    def categorical(self) -> dict[str, list[str | None]]:
        """Each slot's values, but for the circular ones."""
        rows = [
            dict(canonical_slots({n: v for n, v in each.items() if n not in self.periods}))
            for each in (row.slots for row in self.rows)
        ]
        return {name: [row.get(name) for row in rows] for name in sorted(set().union(*rows))}

    @cached_property
    def numbers(self) -> dict[str, Floats]:
        """Those of them that hold a number in every row."""
        found = {}
        for name, values in self.categorical.items():
            with suppress(ValueError):
                found[name] = np.array(values, float)
        return {name: values for name, values in found.items() if np.isfinite(values).all()}

    @cached_property
    def _circular(self) -> list[tuple[list[float | None], float]]:
        return [
            ([_angle(row, name, period) for row in self.rows], period)
            for name, period in sorted(self.periods.items())
        ]

    @cached_property
    def slots(self) -> list[Sequence[Hashable]]:
        return [*self.categorical.values(), *(angles for angles, _ in self._circular)]

    @cached_property
    def distances(self) -> topsim.Distances:
        messages = topsim.message_distances(self.messages[: self.paired])
        if self._apart:
            return topsim.Distances(messages, _by_function(self.rows[: self.paired], self._apart))
        meanings = {"hamming": self._hamming, "euclidean": self._euclidean, "cosine": self._cosine}
        return topsim.Distances(messages, meanings[self.distance](self.paired))

    def _hamming(self, size: int) -> topsim.Matrix:
        total = np.zeros((size, size))
        for values in self.categorical.values():
            total += topsim.categorical_distances(values[:size])
        for angles, period in self._circular:
            total += topsim.circular_distances(angles[:size], period)
        return total

    def _euclidean(self, size: int) -> topsim.Matrix:
        """A slot that is not all numbers differs by 0 or 1, and an angle by the shorter way."""
        if not (self.numbers or self.periods):
            raise Undefined("Euclidean distance needs a slot that holds a number in every row")
        squares = topsim.vector_distances(self._vectors(size), "sqeuclidean")
        for name in self.categorical.keys() - self.numbers.keys():
            squares += topsim.categorical_distances(self.categorical[name][:size])
        for angles, period in self._circular:
            squares += (topsim.circular_distances(angles[:size], period) * period / 2) ** 2
        return np.sqrt(squares)

    def _cosine(self, size: int) -> topsim.Matrix:
        if others := sorted({*self.categorical, *self.periods} - self.numbers.keys()):
            raise Undefined(f"cosine distance needs a plain number for {others[0]!r} in every row")
        vectors = self._vectors(size)
        if len(zeros := np.flatnonzero(~vectors.any(1))):
            raise Undefined(f"cosine distance has no value for row {self.rows[zeros[0]].id}, all 0")
        return topsim.vector_distances(vectors, "cosine")

    def _vectors(self, size: int) -> topsim.Matrix:
        return np.array([it[:size] for it in self.numbers.values()]).reshape(-1, size).T


def symbol_unit(language: Language, rows: Sequence[Said], written: bool) -> str:
    """What a symbol is. A list is split already, and a writer copies it with spaces."""
    if rows and all(row.symbols is not None for row in rows):
        return "words" if written else "given"
    if (configured := language.config.structure.symbols) != "auto":
        return configured
    if language.vocabulary.roots:
        return "roots"
    texts = [row.text for row in rows]
    if 2 * sum(len(text.split(maxsplit=1)) > 1 for text in texts) > len(texts):
        return "words"
    plain = all(text.isascii() or len(_GRAPHEME.findall(text)) == len(text) for text in texts)
    return "characters" if plain else "graphemes"


def _by_function(rows: Sequence[Said], apart: Apart) -> topsim.Matrix:
    table = np.zeros((len(rows), len(rows)))
    table[np.triu_indices(len(rows), 1)] = [apart(*pair) for pair in combinations(rows, 2)]
    if len(bad := np.argwhere(~np.isfinite(table))):
        a, b = (rows[place].id for place in bad[0])
        raise Undefined(f"the distance between the meanings {a} and {b} is no finite number")
    return table + table.T


def _drawn(said: Sequence[Said], seed: int) -> list[Said]:
    """As many rows as any measure takes. It is blind to order too, but quicker than a shuffle."""
    contents = [f"{each.meaning}\n{each.text}" for each in said]
    order = sorted(range(len(said)), key=contents.__getitem__)
    dealt = np.random.RandomState(seed % 2**32).permutation(len(said))[:MOST_ROWS]
    return [said[order[place]] for place in dealt.tolist()]


def _shuffled(said: Iterable[Said], seed: int) -> list[Said]:
    """By content, since ids may be line numbers. Repeats are numbered so that they fall apart."""
    repeats: dict[str, int] = defaultdict(int)

    def key(each: Said) -> str:
        content = _AS_JSON([each.slots, each.text])
        repeats[content] += 1
        return f"{repeats[content]}:{content}"

    return seeded_order(said, seed, key)


def splitter(language: Language, unit: str) -> Callable[[str], Message]:
    if unit == "roots":
        return lambda text: [
            token.entry.form if token.entry else token.text for token in language.tokens(text)
        ]
    if unit == "words":
        return lambda text: root_key(text).split()
    if unit == "graphemes":
        return lambda text: _GRAPHEME.findall(root_key(text))
    return list


def _angle(row: Said, slot: str, period: float) -> float | None:
    if (value := row.slots.get(slot)) is None:
        return None
    try:
        number = float(str(value))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise Undefined(f"the circular slot {slot!r} is not a number in row {row.id!r}")
    return number % period
