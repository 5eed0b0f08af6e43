"""The scorecard's `structure`: how a language's messages mirror their meanings, with no model."""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from statistics import fmean

import numpy as np
import regex
from pydantic import JsonValue

from pytest_glossobench.language.cases import Row, meaning_key
from pytest_glossobench.language.language import Language
from pytest_glossobench.language.symbols import root_key
from pytest_glossobench.metrics import topsim
from pytest_glossobench.metrics.seeded import seeded_order
from pytest_glossobench.metrics.slots import canonical_slots
from pytest_glossobench.metrics.structure import Message, Undefined, bosdis, entropy, posdis

LONGEST_MESSAGE = 2000
"""In characters, or in symbols for a list. Edit distance is quadratic, so longer ones are cut."""
TOPSIM_ROWS = 2000
TOPSIM_LENGTH = 200_000
"""Of all the sampled messages together."""
MANTEL_ROWS = 300
DISENTANGLEMENT_LENGTH = 500_000

_DIGITS = 10
"""Machines differ in the last few, and a stored run must rescore to the same figures anywhere."""
_GRAPHEME = regex.compile(r"\X")

Said = tuple[Row, str]


def measure_structure(
    language: Language, messages: Mapping[str, str] | None = None, *, brief: bool = False
) -> dict[str, JsonValue]:
    """`messages`, by row id, are a writer's and replace the corpus's own.

    `brief` is for one language of many: no intervals, Mantel test or lists of collisions.
    """
    written = messages is not None
    texts = messages if messages is not None else {row.id: row.ailang for row in language.rows}
    said = [(row, text) for row in language.rows if (text := texts.get(row.id)) is not None]
    sample = _Sample(language, [each for each in said if each[0].meaning_slots], written)
    config = language.config.structure
    measures: dict[str, Callable[[], float]] = {
        "topsim": lambda: topsim.topsim(sample.distances, config.correlation),
        "topsim_p": lambda: topsim.mantel_p(
            sample.distances.head(MANTEL_ROWS), config.correlation, language.config.seed
        ),
        "posdis": lambda: posdis(sample.messages, sample.slots),
        "bosdis": lambda: bosdis(sample.messages, sample.slots),
        "entropy": lambda: _message_entropy(said),
    }
    if brief:
        del measures["topsim_p"]
    values: dict[str, JsonValue] = dict.fromkeys(measures)
    reasons: dict[str, JsonValue] = {}
    for name, measure in measures.items():
        try:
            values[name] = round(measure(), _DIGITS) + 0.0  # never -0.0
        except Undefined as reason:
            reasons[name] = str(reason)
    return {
        **values,
        "n": len(sample.said),
        "source": "writer" if written else "corpus",
        "correlation": config.correlation,
        "symbols": sample.unit,
        "circular": dict(sample.periods),
        "permutations": topsim.PERMUTATIONS,
        **sample.statement(),
        "reasons": reasons,
        **({} if brief else _collisions(said)),
    }


class _Sample:
    """The rows with slots in a seeded order. Each measure takes as many as it can afford."""

    def __init__(self, language: Language, said: Sequence[Said], written: bool) -> None:
        self.language = language
        self.written = written
        slots = language.config.structure.slots
        self.periods = {name: slot.circular for name, slot in slots.items() if slot.circular}
        self.said = _shuffled(said, language.config.seed)
        lengths = [len(self._uncut(each)) for each in said]
        self.cut = sum(length > LONGEST_MESSAGE for length in lengths)
        mean = max(1, fmean([min(length, LONGEST_MESSAGE) for length in lengths] or [0]))
        self.rows = [row for row, _ in self.said[: int(DISENTANGLEMENT_LENGTH / mean)]]
        self.paired = min(len(said), TOPSIM_ROWS, int(TOPSIM_LENGTH / mean))

    def statement(self) -> dict[str, JsonValue]:
        sizes = {"topsim": self.paired, "topsim_p": min(self.paired, MANTEL_ROWS)}
        sizes |= dict.fromkeys(("posdis", "bosdis"), len(self.rows))
        rows: dict[str, JsonValue] = {name: n for name, n in sizes.items() if n < len(self.said)}
        if not (rows or self.cut):
            return {}
        seed = self.language.config.seed
        return {"sampling": {"seed": seed, "rows": rows, "messages_cut": self.cut}}

    def _uncut(self, said: Said) -> str | tuple[str, ...]:
        row, text = said
        return text if self.written or row.symbols is None else row.symbols

    @cached_property
    def _unsplit(self) -> list[str | tuple[str, ...]]:
        return [self._uncut(each)[:LONGEST_MESSAGE] for each in self.said[: len(self.rows)]]

    @cached_property
    def unit(self) -> str:
        """What a symbol is. A list is split already, and a writer copies it with spaces."""
        if self.rows and all(row.symbols is not None for row in self.rows):
            return "words" if self.written else "given"
        if (configured := self.language.config.structure.symbols) != "auto":
            return configured
        if self.language.vocabulary.roots:
            return "roots"
        texts = [text for _, text in self.said[: len(self.rows)]]
        if 2 * sum(len(text.split(maxsplit=1)) > 1 for text in texts) > len(texts):
            return "words"
        plain = all(text.isascii() or len(_GRAPHEME.findall(text)) == len(text) for text in texts)
        return "characters" if plain else "graphemes"

    @cached_property
    def messages(self) -> list[Message]:
        if not self.rows:
            raise Undefined("no row has both meaning_slots and a message")
        split = cache(_splitter(self.language, self.unit))
        return [split(each) if isinstance(each, str) else each for each in self._unsplit]

    @cached_property
    def _categorical(self) -> list[list[str | None]]:
        rows = [
            dict(canonical_slots({n: v for n, v in each.items() if n not in self.periods}))
            for each in (row.meaning_slots for row in self.rows)
        ]
        return [[row.get(name) for row in rows] for name in sorted(set().union(*rows))]

    @cached_property
    def _circular(self) -> list[tuple[list[float | None], float]]:
        return [
            ([_angle(row, name, period) for row in self.rows], period)
            for name, period in sorted(self.periods.items())
        ]

    @property
    def slots(self) -> list[Sequence[Hashable]]:
        return [*self._categorical, *(angles for angles, _ in self._circular)]

    @cached_property
    def distances(self) -> topsim.Distances:
        size = self.paired
        meanings = np.zeros((size, size))
        for values in self._categorical:
            meanings += topsim.categorical_distances(values[:size])
        for angles, period in self._circular:
            meanings += topsim.circular_distances(angles[:size], period)
        return topsim.Distances(topsim.message_distances(self.messages[:size]), meanings)


def _shuffled(said: Iterable[Said], seed: int) -> list[Said]:
    """By content, since ids may be line numbers. Repeats are numbered so that they fall apart."""
    repeats: dict[str, int] = defaultdict(int)

    def key(each: Said) -> str:
        content = json.dumps([each[0].meaning_slots, each[1]], sort_keys=True)
        repeats[content] += 1
        return f"{repeats[content]}:{content}"

    return seeded_order(said, seed, key)


def _splitter(language: Language, unit: str) -> Callable[[str], Message]:
    if unit == "roots":
        return lambda text: [
            token.entry.form if token.entry else token.text for token in language.tokens(text)
        ]
    if unit == "words":
        return lambda text: root_key(text).split()
    if unit == "graphemes":
        return lambda text: _GRAPHEME.findall(root_key(text))
    return list


def _angle(row: Row, slot: str, period: float) -> float | None:
    if (value := row.meaning_slots.get(slot)) is None:
        return None
    try:
        number = float(str(value))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise Undefined(f"the circular slot {slot!r} is not a number in row {row.id!r}")
    return number % period


def _message_entropy(said: Sequence[Said]) -> float:
    if not said:
        raise Undefined("no row has a message")
    return entropy(text for _, text in said)


def _collisions(said: Iterable[Said]) -> dict[str, JsonValue]:
    """Meanings are told apart as expressivity does it. Each is shown in one of its wordings."""
    wording: dict[str, str] = {}
    meanings, messages = defaultdict(set), defaultdict(set)
    for row, text in said:
        key = meaning_key(row)
        wording[key] = min(row.meaning, wording.get(key, row.meaning))
        meanings[text].add(key)
        messages[key].add(text)
    return {
        "ambiguous": [
            {"message": text, "meanings": [*sorted(wording[key] for key in keys)]}
            for text, keys in sorted(meanings.items())
            if len(keys) > 1
        ],
        "synonyms": [
            {"meaning": wording[key], "messages": [*sorted(texts)]}
            for key, texts in sorted(messages.items())
            if len(texts) > 1
        ],
    }
