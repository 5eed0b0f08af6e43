"""The stems of a grammar that can be trusted, each with its sense."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from math import comb
from statistics import fmean

from rapidfuzz.distance import Levenshtein

from pytest_glossobench.deciphering.grammar import Grammar, slips_allowed
from pytest_glossobench.deciphering.parts import Entry, Means, Piece
from pytest_glossobench.deciphering.trial import Trial

_CONFIDENT = 0.3
_LUCK = 0.001

Stem = tuple[str, Means]


def _means(grammar: Grammar, piece: Piece) -> Means:
    """With no slot, for a word that has its value in several which share their words."""
    (slot, value), *others = piece.sense
    if others:
        return piece.sense
    if (cause := grammar.stem_cause(slot)) in grammar.values:
        # Where a form has another value in each setting, the setting is part of its sense.
        cells = grammar.habits["stem", slot].by_cause
        uses = [key for key, stems in cells.items() if stems[piece.stem, ()]]
        states = [state for it, state in uses if it == value]
        if len(uses) > len(states) == 1 and states[0] is not None:
            return tuple(sorted([(slot, value), (cause, states[0])]))
    shared = any(
        piece.stem in grammar.forms.get((other, value), ()) and grammar.share_words(slot, other)
        for other in grammar.slots
        if other != slot and grammar.stem_cause(other) != slot
    )
    return ((None, value),) if shared else piece.sense


def _places(grammar: Grammar) -> dict[Stem, Counter[int]]:
    """Where each stem stands, from 0: in words if there are spaces, else in symbols."""
    spaced = any(" " in parse.message for parse in grammar.parses)
    places: dict[Stem, Counter[int]] = defaultdict(Counter)
    for parse in grammar.parses:
        text = ""
        for piece in parse.pieces:
            before = text + " " * piece.apart + piece.prefix
            place = before.count(" ") if spaced else len(before)
            places[piece.stem, _means(grammar, piece)][place] += 1
            text += piece.text
    return places


def _stems(grammar: Grammar) -> Iterator[Entry]:
    """By slot and value, with no confidence as yet."""
    places = _places(grammar)
    messages = defaultdict(list)
    for parse in grammar.parses:
        for piece in parse.pieces:
            messages[piece.stem, _means(grammar, piece)].append(parse.message)
    fillers: Counter[str] = Counter()
    for marker, count in grammar.markers.items():
        fillers[marker.strip(" ")] += count * (" " in marker)
    senses = Counter(form for (form, _), each in places.items() if each.total() > 1)
    forms: dict[Means, Counter[str]] = defaultdict(Counter)
    for (form, means), each in places.items():
        forms[means][form] = each.total()
    for means in sorted(forms, key=lambda it: [(s or "", len(v) * v.isdigit(), v) for s, v in it]):
        for form, uses in sorted(forms[means].items(), key=lambda it: (-it[1], it[0])):
            place, there = places[form, means].most_common(1)[0]
            position = place if senses[form] > 1 and there >= 0.9 * uses > 1 else None
            rivals = (
                forms[means] + forms.get(((None, means[0][1]),), Counter())
                if means[0][0] and not means[1:]
                else forms[means]
            )
            # A filler word now and then passes for the stem that it stands beside.
            is_filler = fillers[form] >= uses < max(rivals.values())
            if not (is_filler or _is_stray(form, rivals, messages[form, means])):
                yield Entry(form, means, None, position, uses, 0)


def _is_stray(form: str, rivals: Counter[str], messages: list[str]) -> bool:
    """Whether it may be a wrong row, a slip of the pen, or only what stood beside the real form."""
    own = rivals[form]
    return own < (0.04 if own > 1 else 0.3) * max(rivals.values()) or any(
        (
            uses >= 3 * own
            and (it in form or form in it or Levenshtein.distance(it, form) <= slips_allowed(it))
        )
        or ((own <= 2 or " " in form) and form not in it and all(it in each for each in messages))
        for it, uses in rivals.items()
        if uses >= own
    )


def _with_any_slot(atoms: Means) -> set[tuple[str | None, str]]:
    return {*atoms, *((None, value) for _, value in atoms)}


def evident_stems(grammar: Grammar) -> Iterator[Entry]:
    """Those that go with their sense too closely for luck, by Fisher's test."""
    rows = [(parse.message, _with_any_slot(parse.atoms)) for parse in grammar.parses]
    for entry in _stems(grammar):
        holding = [meant.issuperset(entry.means) for text, meant in rows if entry.form in text]
        meaning = sum(meant.issuperset(entry.means) for _, meant in rows)
        ways = sum(
            comb(meaning, both) * comb(len(rows) - meaning, len(holding) - both)
            for both in range(sum(holding), len(holding) + 1)
        )
        if entry.uses > 1 and ways / comb(len(rows), len(holding)) < _LUCK:
            yield entry._replace(confidence=sum(holding) / (len(holding) + 1))


class Dictionary:
    """A stem's confidence is how often it was read rightly in held-out rows, beyond luck."""

    def __init__(self, grammar: Grammar, trial: Trial) -> None:
        self._grammar, self._proven = grammar, trial.proven
        self._gained: dict[object, float] = defaultdict(float)
        self._open: dict[object, float] = defaultdict(float)
        stems = list(_stems(grammar))
        self._senses: dict[tuple[str, str | None], Counter[Means]] = defaultdict(Counter)
        """A form's senses that one slot could have. Where it has two, either reading is right."""
        for it in (it for it in stems if it.uses > 2):
            self._senses[it.form, it.means[0][0]][it.means] = it.uses
        truths = [_with_any_slot(row.atoms) for row, _ in trial.read]
        luck = cache(lambda senses: fmean(any(map(it.issuperset, senses)) for it in truths))
        for (_, parse), truth in zip(trial.read, truths, strict=True):
            for piece in parse.pieces:
                means = _means(grammar, piece)
                senses = tuple(self._rivals(piece.stem, means))
                for group in (None, means[0][0] or "", (piece.stem, senses)):
                    self._gained[group] += any(map(truth.issuperset, senses)) - luck(senses)
                    self._open[group] += 1 - luck(senses)
        judged = (it._replace(confidence=self._confidence(it)) for it in stems)
        self.entries = [it for it in judged if it.confidence >= _CONFIDENT]
        self._by_stem = {(it.form, it.means): it for it in self.entries}

    def _rivals(self, form: str, means: Means) -> Counter[Means]:
        senses = self._senses[form, means[0][0]]
        return senses if means in senses and len(senses) < 3 else Counter([means])

    def _confidence(self, entry: Entry) -> float:
        """One that was seldom tried is judged by its slot, and that by the whole code."""

        def judged(group: object, otherwise: float) -> float:
            return (self._gained[group] + otherwise) / (self._open[group] + 1)

        usual, *_ = each = [judged(slot or "", judged(None, 0)) for slot, _ in entry.means]
        if any(
            slot not in self._proven and it < _CONFIDENT
            for (slot, _), it in zip(entry.means, each, strict=True)
        ):
            return 0  # Among many stems, a few are right by luck.
        senses = self._rivals(entry.form, entry.means)
        sure = judged((entry.form, tuple(senses)), usual * entry.uses / (entry.uses + 1))
        return sure * senses[entry.means] / senses.total()

    def find(self, piece: Piece) -> Entry | None:
        (slot, value), *_ = piece.sense
        if (literal := self._grammar.literal[slot]) > 0.5 and piece.stem.lower() == value:
            return Entry(piece.stem, piece.sense, None, None, 0, literal)
        senses = (_means(self._grammar, piece), ((None, value),))
        return next(filter(None, (self._by_stem.get((piece.stem, it)) for it in senses)), None)
