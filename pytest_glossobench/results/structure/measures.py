"""The scorecard's `structure`: how a language's messages mirror their meanings, with no model."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import compress

import numpy as np
from numpy.typing import NDArray
from pydantic import JsonValue

from pytest_glossobench.language.cases import NO_MEANINGS
from pytest_glossobench.language.language import Language
from pytest_glossobench.learner import measures as learning
from pytest_glossobench.learner.meanings import Meaning
from pytest_glossobench.learner.speaker import Example
from pytest_glossobench.learner.spelling import Spelling
from pytest_glossobench.metrics import jackknife, topsim
from pytest_glossobench.metrics.seeded import seeded_order
from pytest_glossobench.metrics.slots import canonical_slots
from pytest_glossobench.metrics.structure import (
    MEASURES,
    SURFACE,
    Disentanglement,
    Floats,
    Integers,
    Undefined,
    numbered,
)
from pytest_glossobench.metrics.surface import Surface
from pytest_glossobench.results.structure import slots as structure_slots
from pytest_glossobench.results.structure.sample import Apart, Said, Sample, splitter, symbol_unit

MANTEL_ROWS = 300
BY_HEART = (
    "regularity is no better than chance: either the language must be learned by heart, or its "
    "order is free, which this measure cannot follow. `glossobench decipher` tells which"
)
TOO_FEW = "regularity is no better than chance, but there are too few meanings for rules to show"
IN_ENGLISH = (
    "regularity is no better than chance, but the messages borrow the words of their meanings: "
    "the learner knows no English, so its measures say little here"
)
ALL_DISTINCT = "no two messages are the same, so entropy is only log2 of their number"

_WORD = re.compile(r"[^\W\d_]{3,}")
"""Shorter ones, and numbers, are in an invented language by accident."""
_FEWEST_TO_FIND_RULES = 8
_DIGITS = 10
"""Machines differ in the last few, and a stored run must rescore to the same figures anywhere."""
_ALSO_TAUGHT = 2.0
"""Widens the learner's shifts. They leave out a row's own score, but not what it taught."""
_UNSEEN_BITS = 6.0
"""A sample can miss three pairs of rows with one message, each worth two bits of total entropy."""

Found = tuple[float, Mapping[int, float]]
"""A measure, and its shift for each group of meanings."""


def measure_structure(
    language: Language, messages: Mapping[str, str] | None = None, *, brief: bool = False
) -> dict[str, JsonValue]:
    """`messages`, by row id, are a writer's and replace the corpus's own.

    `brief` is for one language of many: no intervals, Mantel test or lists of collisions.
    """
    if language.originals:  # Whole files are no language's messages.
        return {}
    texts = messages if messages is not None else {row.id: row.ailang for row in language.rows}
    said = [
        Said(row.id, row.meaning, row.meaning_slots, text, row.symbols)
        for row in language.rows
        if (text := texts.get(row.id)) is not None
    ]
    return Structure(language, said, written=messages is not None, brief=brief).figures()


class Structure:
    """Of `said`. The language gives only its settings and its roots."""

    def __init__(
        self,
        language: Language,
        said: Sequence[Said],
        written: bool = False,
        brief: bool = False,
        apart: Apart | None = None,
    ) -> None:
        self._language = language
        self._said, self._written, self._brief = said, written, brief
        self._config, self._seed = language.config.structure, language.config.seed
        self._sample = Sample(language, [it for it in said if it.slots or apart], written, apart)
        self._texts = [each.text for each in said]
        self._lacks_meanings = bool(said) and not said[0].meaning
        self._only_surface = self._lacks_meanings and language.scoring_version > 2
        self._sampled: dict[str, int] = {}
        self._taught: dict[str, int] = {}
        self._cut_for_learner, self._meanings_left_out = 0, False

    def figures(self) -> dict[str, JsonValue]:
        sample = self._sample
        measures: dict[str, Callable[[], Found]] = {
            "topsim": self._topsim,
            **({} if self._brief else {"topsim_p": self._mantel_p}),
            "posdis": lambda: self._jackknifed(Disentanglement.of_positions),
            "bosdis": lambda: self._jackknifed(Disentanglement.of_bags),
            "entropy": self._entropy,
            "ease": self._ease,
            "regularity": self._regularity,
            "learning_bits": lambda: self._learned("learning_bits", self._coding.real),
            **{name: partial(self._of_surface, name) for name in SURFACE if self._only_surface},
            **{name: partial(self._of_rows, it.of) for name, it in MEASURES.items() if it.of},
        }
        found: dict[str, Found] = {}
        reasons: dict[str, JsonValue] = {}
        for name, measure in measures.items():
            try:
                found[name] = measure()
            except Undefined as reason:
                reasons[name] = NO_MEANINGS if self._lacks_meanings else str(reason)
        sizes = dict.fromkeys(MEASURES, len(sample.rows))
        sizes |= {"topsim": sample.paired, "entropy": len(self._said), **self._taught}
        sizes |= dict.fromkeys(SURFACE, len(self._said))
        return {
            **{name: _rounded(found[name][0]) if name in found else None for name in measures},
            "n": sample.count,
            "sizes": {name: sizes[name] for name in MEASURES if name in found},
            "source": "writer" if self._written else "corpus",
            "correlation": self._config.correlation,
            "distance": sample.distance,
            "symbols": self._unit,
            "circular": dict(sample.periods),
            "permutations": topsim.PERMUTATIONS,
            **self._sampling(),
            **self._lengths(),
            "unsaid": [*self._unsaid],
            "reasons": reasons,
            "notes": [*self._notes(found)],
            **({} if self._brief else self._collisions() | _intervals(found, sizes)),
        }

    @cached_property
    def meanings_by_message(self) -> dict[str, set[str]]:
        """Of the messages that have several. Meanings are told apart as expressivity does it."""
        return _with_several(self._texts, self._keys)

    @cached_property
    def _unit(self) -> str:
        if self._only_surface:
            return symbol_unit(self._language, self._said, self._written)
        return self._sample.unit

    @cached_property
    def _unsaid(self) -> list[str]:
        with suppress(Undefined):
            return structure_slots.unsaid_slots(self._sample)
        return []

    @cached_property
    def _keys(self) -> list[str]:
        return [" ".join(each.meaning.split()) for each in self._said]

    @cached_property
    def _sums(self) -> Integers:
        return jackknife.checksums(self._keys)

    def _groups(self, rows: Iterable[Said]) -> Integers:
        return jackknife.groups_of(jackknife.checksums(" ".join(it.meaning.split()) for it in rows))

    def _topsim(self) -> Found:
        distances, correlation = self._sample.distances, self._config.correlation
        if self._brief:
            return topsim.topsim(distances, correlation), {}
        groups = self._groups(self._sample.rows[: self._sample.paired])
        value, without = topsim.topsim_without_each(distances, correlation, groups)
        return value, {group: each - value for group, each in without.items()}

    def _mantel_p(self) -> Found:
        distances = self._sample.distances.head(MANTEL_ROWS)
        return topsim.mantel_p(distances, self._config.correlation, self._seed), {}

    def _jackknifed(self, kind: Callable[..., Disentanglement]) -> Found:
        self._need_categories()
        measure = kind(self._sample.messages, self._sample.slots)
        return self._without_each_group(measure.score)

    def _of_rows(self, measure: Callable[..., float]) -> Found:
        columns = self._sample.messages, *self._sample.slots

        def score(without: NDArray[np.bool_] | None) -> float:
            kept = [it if without is None else [*compress(it, ~without)] for it in columns]
            return measure(kept[0], kept[1:])

        return self._without_each_group(score)

    def _without_each_group(self, score: Callable[[NDArray[np.bool_] | None], float]) -> Found:
        value, shifts = score(None), {}
        groups = self._groups(() if self._brief else self._sample.rows)
        for group in np.unique(groups).tolist():
            with suppress(Undefined):
                shifts[group] = score(groups == group) - value
        return value, shifts

    def _need_categories(self) -> None:
        if self._language.scoring_version > 2 and structure_slots.are_continuous(self._sample):
            raise Undefined("it counts each slot's values, and these meanings are continuous")

    @cached_property
    def _dealt(self) -> Integers:
        """With no meanings, the group of each message, in their sorted order."""
        return np.random.RandomState(0).permutation(len(self._said)) % jackknife.GROUPS

    @cached_property
    def _surface(self) -> Surface:
        split, rows = splitter(self._language, self._unit), sorted(self._said, key=lambda r: r.text)
        return Surface([split(it.text) if it.symbols is None else it.symbols for it in rows])

    def _of_surface(self, name: str) -> Found:
        measure = self._surface.measures[name]
        value, shifts = measure(self._dealt >= 0), {}
        # A count of kinds only grows with the sample, so it has no interval.
        skipped = self._brief or name == "symbols_used" or len(self._said) < 2
        for group in () if skipped else np.unique(self._dealt).tolist():
            with suppress(Undefined):
                shifts[group] = measure(self._dealt != group) - value
        return value, shifts

    def _lengths(self) -> dict[str, JsonValue]:
        """How many messages have each length."""
        counts = Counter(self._surface.lengths.tolist()) if self._only_surface else {}
        return {"lengths": {str(it): counts[it] for it in sorted(counts)}} if counts else {}

    def _entropy(self) -> Found:
        if not self._said:
            raise Undefined("no row has a message")
        texts = self._texts
        codes = numbered(sorted(texts) if self._lacks_meanings else texts)
        groups = self._dealt if self._lacks_meanings else jackknife.groups_of(self._sums)
        counts = np.bincount(codes)[codes].astype(np.float64)
        # A row also changes the surprise of the others that have its message.
        added = (counts - 1) * np.log2(np.maximum(counts - 1, 1)) - counts * np.log2(counts)
        return float(np.log2(len(texts) / counts).mean()), _shifts(added, groups)

    def _ease(self) -> Found:
        scores = learning.ease_by_row(self._lessons[1], self._sample.periods, self._seed)
        return self._learned("ease", scores)

    def _regularity(self) -> Found:
        real, shuffled = self._coding.real, self._coding.shuffled
        ratio = real.sum() / shuffled.sum()
        # By row, in such a way that the mean is the ratio, and moves as the ratio would.
        return self._learned("regularity", 1 - ratio - (real - ratio * shuffled) / shuffled.mean())

    def _learned(self, name: str, by_row: Floats) -> Found:
        rows, self._taught[name] = self._lessons[0], len(by_row)
        if len(by_row) < len(rows) or self._meanings_left_out:
            self._sampled[name] = len(by_row)
        shifts = {} if self._brief else _shifts(by_row, self._groups(rows[: len(by_row)]))
        return float(by_row.mean()), {group: _ALSO_TAUGHT * it for group, it in shifts.items()}

    @cached_property
    def _coding(self) -> learning.Coding:
        return learning.coding(self._lessons[1], self._sample.periods, self._seed)

    @cached_property
    def _lessons(self) -> tuple[list[Said], list[Example]]:
        """One row for each meaning: to recall a row that came before is not to learn a rule."""
        self._need_categories()
        draws = jackknife.scrambled(self._sums, self._seed)
        drawn = np.flatnonzero(np.isin(draws, np.unique(draws)[: learning.MOST_ROWS]))
        self._meanings_left_out = len(drawn) < len(draws)
        alike: dict[tuple[int, str], list[Said]] = defaultdict(list)
        for place, draw in zip(drawn.tolist(), draws[drawn].tolist(), strict=True):
            alike[draw, self._keys[place]].append(self._said[place])
        rows: dict[object, Said] = {}
        for (_, key), own in sorted(alike.items()):
            counts = Counter(each.text for each in own)
            texts = seeded_order(((key, text) for text in counts), self._seed, ascii)
            text = max((text for _, text in texts), key=counts.__getitem__)
            row = next(each for each in own if each.text == text)
            rows.setdefault((canonical_slots(row.slots), text) if row.slots else key, row)
        if len(rows) < 2:
            raise Undefined(f"it needs 2 meanings with a message, and there are {len(rows)}")
        messages = [self._symbols(row) for row in rows.values()]
        self._cut_for_learner = sum(len(message) > learning.LONGEST for message in messages)
        spelling = Spelling()
        return list(rows.values()), [
            (Meaning.of(row.meaning, row.slots), spelling.write(message[: learning.LONGEST]))
            for row, message in zip(rows.values(), messages, strict=True)
        ]

    def _symbols(self, row: Said) -> str | Sequence[str]:
        if row.symbols is None:
            return row.text
        return row.text.split() if self._written else row.symbols

    def _sampling(self) -> dict[str, JsonValue]:
        sample = self._sample
        sizes = {"topsim": sample.paired, "topsim_p": min(sample.paired, MANTEL_ROWS)}
        sizes |= dict.fromkeys(("posdis", "bosdis"), len(sample.rows))
        rows: dict[str, JsonValue] = {name: n for name, n in sizes.items() if n < sample.count}
        rows |= self._sampled
        if not (rows or sample.cut):
            return {}
        return {"sampling": {"seed": self._seed, "rows": rows, "messages_cut": sample.cut}}

    def _notes(self, found: Mapping[str, Found]) -> Iterator[str]:
        with suppress(Undefined):
            yield from structure_slots.slot_notes(self._sample)
        if self._unsaid:
            yield structure_slots.unsaid_note(self._unsaid)
        if self._lacks_meanings and len(set(self._texts)) == len(self._texts):
            yield ALL_DISTINCT
        if "regularity" in found and found["regularity"][0] <= self._coding.by_chance:
            if self._taught["regularity"] < _FEWEST_TO_FIND_RULES:
                yield TOO_FEW
            else:
                yield IN_ENGLISH if _borrows_words(self._lessons[0]) else BY_HEART
        if self._sampled:
            sizes = ", ".join(f"{size:,} for {name}" for name, size in self._sampled.items())
            yield f"the learner saw a seeded sample of the meanings: {sizes}"
        if self._cut_for_learner:
            yield (
                f"the learner read only the first {learning.LONGEST} symbols of "
                f"{self._cut_for_learner:,} long messages"
            )

    def _collisions(self) -> dict[str, JsonValue]:
        """Each meaning is shown in one of its wordings."""
        meanings = [each.meaning for each in self._said]
        pairs = () if meanings == self._keys else zip(meanings, self._keys, strict=True)
        wording = {key: meaning for meaning, key in sorted(pairs, reverse=True)}
        synonyms = {} if self._lacks_meanings else _with_several(self._keys, self._texts)
        return {
            "ambiguous": [
                {"message": text, "meanings": [*sorted(map(wording.get, keys, keys))]}
                for text, keys in sorted(self.meanings_by_message.items())
            ],
            "synonyms": [
                {"meaning": wording.get(key, key), "messages": [*sorted(texts)]}
                for key, texts in sorted(synonyms.items())
            ],
        }


def _borrows_words(rows: Sequence[Said]) -> bool:
    """Whether most of the messages' words are the meanings' own, as in terse English."""
    known = {word for row in rows for word in _WORD.findall(row.meaning.lower())}
    used = [word for row in rows for word in _WORD.findall(row.text.lower())]
    return 2 * sum(word in known for word in used) > len(used)


def _with_several(keys: Sequence[str], values: Sequence[str]) -> dict[str, set[str]]:
    """Only the keys that have several values get a set, as most have one."""
    last = dict(zip(keys, values, strict=True))
    found: dict[str, set[str]] = {}
    for key, value in zip(keys, values, strict=True) if len(last) < len(keys) else ():
        if value != last[key]:
            found.setdefault(key, {last[key]}).add(value)
    return found


def _shifts(by_row: Floats, groups: Integers) -> dict[int, float]:
    """Of a mean over rows."""
    centred, sizes = by_row - by_row.mean(), np.bincount(groups)
    return {
        group: -float(centred[groups == group].sum()) / (len(by_row) - size)
        for group, size in enumerate(sizes.tolist())
        if 0 < size < len(by_row)
    }


def _intervals(found: Mapping[str, Found], sizes: Mapping[str, int]) -> dict[str, JsonValue]:
    intervals: dict[str, JsonValue] = {}
    stored: dict[str, JsonValue] = {}
    for name in filter(found.__contains__, MEASURES):
        value, by_group = found[name]
        shifts = [
            _rounded(by_group[group]) if group in by_group else None
            for group in range(jackknife.GROUPS)
        ]
        unseen = (_UNSEEN_BITS if name == "entropy" else 1) / sizes[name]
        if ci := jackknife.interval(_rounded(value), shifts, MEASURES[name].bounds, unseen):
            intervals[name], stored[name] = [*map(_rounded, ci)], [*shifts]
    return {"ci": intervals, "jackknife": stored}


def _rounded(value: float) -> float:
    return round(float(value), _DIGITS) + 0.0  # never -0.0
