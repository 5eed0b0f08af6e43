"""A grammar's word order and markers, and the plain sentences that tell of them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from pytest_glossobench.deciphering.grammar import LAST, LETTER, NEXT, VOWEL, Grammar, beside_strays
from pytest_glossobench.deciphering.parts import Entry, Means, Parse, Piece
from pytest_glossobench.files.printing import listed

_VALUE, _FILLED, _BEFORE = range(3)
_Fact = tuple[int, str, str]
"""Of one of those kinds: a slot has some value, has any value, or comes before another slot."""
_NEARLY_ALWAYS = 0.9
_PUNCTUATION = " .,;:!?-_'\""
_OTHER_CAUSES = {
    LAST: "what comes before it",
    NEXT: "what comes after it",
    LETTER: "the letter before it",
    VOWEL: "the vowel before it",
}


class Names(NamedTuple):
    """How forms and slots are shown."""

    form: Callable[[str], str]
    slot: Callable[[str], str]


class _Marker(NamedTuple):
    slot: str
    side: str
    text: str
    """With the space that parts it from its stem, if there is one."""


class Rules:
    def __init__(self, grammar: Grammar, said: Sequence[str], names: Names) -> None:
        """It tells only of the slots that are `said`, since any text can be cut to fit the rest."""
        self._grammar, self._said, self._names = grammar, said, names
        self._pieces = [it for parse in grammar.parses for it in parse.pieces]
        self._uses = Counter(piece.slot for piece in self._pieces)
        self._before: Counter[tuple[str, str]] = Counter()
        for parse in grammar.parses:
            for one, other in combinations(parse.pieces, 2):
                self._before.update((a, b) for a, _ in one.sense for b, _ in other.sense)

    def _is_fixed(self, one: str, other: str) -> bool:
        """Whether the one nearly always comes before the other, where both are said."""
        return self._before[one, other] * (1 - _NEARLY_ALWAYS) >= self._before[other, one]

    @cached_property
    def _arranged(self) -> list[str]:
        left, found = list(self._said), []
        while left:
            found.append(min(left, key=lambda it: sum(self._before[other, it] for other in left)))
            left.remove(found[-1])
        return found

    @property
    def order(self) -> list[str] | None:
        fixed = all(self._is_fixed(*pair) for pair in combinations(self._arranged, 2))
        return self._arranged if fixed and self._arranged else None

    @cached_property
    def _markers(self) -> Counter[_Marker]:
        pieces = (it for it in self._pieces if it.slot in self._said)
        counts = Counter(marker for piece in pieces for marker in _markers_of(piece))
        anywhere: Counter[str] = Counter()
        for marker, count in counts.items():
            anywhere[marker.text.strip()] += count
        enough = max(3, 0.15 * len(self._grammar.parses))
        return Counter(
            {
                it: count
                for it, count in sorted(counts.items())
                if max(
                    count - max(3, 0.15 * self._uses[it.slot]), anywhere[it.text.strip()] - enough
                )
                >= 0
                and (
                    it.text.strip(_PUNCTUATION) or (self.order is None and self._marks(it, counts))
                )
            }
        )

    def _marks(self, marker: _Marker, counts: Counter[_Marker]) -> bool:
        """Whether it tells its slot from some other."""
        shares = [counts[marker._replace(slot=it)] / n for it, n in self._uses.items()]
        own = counts[marker] / self._uses[marker.slot]
        habit = self._grammar.habits[marker.side, marker.slot]
        needed = (habit.cause and counts[marker] > 2) or habit.counts[""][""] < 0.2 * self._uses[
            marker.slot
        ]
        return bool(needed) and own > 4 * min(shares) and own >= 0.3 * max(shares)

    @cached_property
    def _conditions(self) -> dict[_Marker, _Fact]:
        """What holds in just those rows that have a marker, as a tense does of half a circumfix."""
        found, rows = {}, [(_facts(it), it.pieces) for it in self._grammar.parses]
        for marker in self._markers:
            having, lacking = Counter[_Fact](), Counter[_Fact]()
            for facts, pieces in rows:
                for piece in (it for it in pieces if it.slot == marker.slot):
                    (having if marker in _markers_of(piece) else lacking).update(facts)
            uses = self._markers[marker]
            fits = [it for it in having if having[it] - lacking[it] >= _NEARLY_ALWAYS * uses]
            if fits and uses < _NEARLY_ALWAYS * self._uses[marker.slot]:
                found[marker] = min(fits)
        return found

    @cached_property
    def markers(self) -> dict[_Marker, Entry]:
        """By slot, side and text. One that marks nothing has one entry, wherever it stands."""
        groups: dict[tuple[str, Means, str | None], list[_Marker]] = defaultdict(list)
        for marker in self._markers:
            means: Means = ()
            marks = marker.slot if self._marks(marker, self._markers) else None
            cause = self._grammar.habits[marker.side, marker.slot].cause
            if (fact := self._conditions.get(marker)) and fact[0] == _VALUE:
                means, marks = (fact[1:],), None
            elif marks and not fact and cause in self._grammar.values:
                marks = cause
            groups[marker.text.strip(), means, marks].append(marker)
        found: dict[_Marker, Entry] = {}
        for (form, means, marks), each in groups.items():
            uses = sum(map(self._markers.__getitem__, each))
            entry = Entry(form, means, marks, None, uses, round(uses / (uses + 2), 3))
            found |= dict.fromkeys(each, entry)
        return found

    def glossed(self, piece: Piece, side: str) -> list[tuple[str, Entry | None]]:
        """Its prefix or suffix, apart from any unknown words that were taken in with it."""
        text = piece.prefix if side == "prefix" else piece.suffix
        for own, rest in [(text, ""), *beside_strays(side, text)]:
            if entry := self.markers.get(_Marker(piece.slot, side, own)):
                return [(own, entry), (rest, None)][:: 1 if side == "suffix" else -1]
        return [(text, None)]

    def sentences(self) -> list[str]:
        return [*self._of_order(), *self._of_markers(), *self._of_stems()]

    def _named(self, slots: Sequence[str], between: str = ", ") -> str:
        return between.join(map(self._names.slot, slots))

    @cached_property
    def _fused(self) -> list[tuple[str, ...]]:
        """Slots that one form mostly says together."""
        found = Counter(tuple(slot for slot, _ in it.sense) for it in self._pieces if it.sense[1:])
        return sorted(it for it, count in found.items() if count > 0.5 * self._uses[it[0]])

    def _in_order(self, slots: Iterable[str]) -> str:
        """Neither of two fused slots comes first."""
        groups = (next((each for each in self._fused if it in each), (it,)) for it in slots)
        return ", ".join(self._named(it, " with ") for it in dict.fromkeys(groups))

    def _of_order(self) -> Iterator[str]:
        name, order = self._names.slot, self._grammar.order
        if len(self._arranged) < 2:
            return
        if self.order:
            yield f"The order is: {self._in_order(self.order)}."
            return
        parses = self._grammar.parses
        rows = [tuple(it.slot for it in each.pieces if it.slot in self._said) for each in parses]
        causes = Counter(it.cause for it in order.pairs.values() if it.cause)
        for cause, _ in causes.most_common(1):
            orders, right = defaultdict(list), 0
            for value in sorted(self._grammar.values[cause]):
                own = [it for it, p in zip(rows, parses, strict=True) if (cause, value) in p.atoms]
                slots = order.arrange([*{slot for it in own for slot in it}], {cause: value})
                orders[self._in_order(slots)].append(value)
                right += sum([*it] == sorted(it, key=slots.index) for it in own)
            if right < _NEARLY_ALWAYS * self._grammar.values[cause].total():
                yield f"The order varies, partly with {name(cause)}."
                return
            for each, values in orders.items():
                yield f"When {name(cause)} is {listed(values, 'or')}, the order is: {each}."
            return
        two = dict(Counter(rows).most_common(2))
        common = sum(two.values()) > max(0.95 * len(rows), 7)
        if self._arranged[2:] and common and len({*map(frozenset, two)}) == 1 < len(two):
            yield f"The order is either: {'; or: '.join(map(self._in_order, sorted(two)))}."
            return
        yield "The order is free."
        for slot in self._arranged:
            others = [it for it in self._arranged if it != slot]
            later = [it for it in others if self._before[slot, it] > 7 and self._is_fixed(slot, it)]
            if later:
                where = "first" if later == others else f"before {self._named(later, ' and ')}"
                yield f"But {name(slot)} comes {where}."

    def _of_markers(self) -> Iterator[str]:
        form, name = self._names
        idle, sites = [], defaultdict(list)
        for marker, entry in self.markers.items():
            if entry.marks or entry.means:
                sites[marker.slot, marker.side, self._conditions.get(marker)].append(marker.text)
            else:
                idle.append(f"`{form(entry.form)}`")
        for (slot, side, fact), texts in sites.items():
            forms = listed([f"`{form(it.strip())}`" for it in texts], "or")
            apart = all(it != it.strip() for it in texts) or not self._is_spaced
            where = "before" if side == "prefix" else "after"
            cause = self._grammar.habits[side, slot].cause
            agrees = fact or (cause in self._grammar.values and cause != slot)
            if apart:
                said = f"{forms} comes {where} {name(slot)}"
            else:
                said = f"The {side} {forms} {'goes on' if agrees else 'marks'} {name(slot)}"
            if fact:
                kind, one, other = fact
                then = {_VALUE: f"is {other}", _FILLED: "is said"}.get(kind)
                said += f" when {name(one)} {then or f'comes before {name(other)}'}"
            elif cause and texts[1:]:
                said += f", according to {self._cause(cause)}"
            yield said + "."
        if idle:
            yield f"No meaning was found for {listed(list(dict.fromkeys(idle)), 'or')}."

    @cached_property
    def _is_spaced(self) -> bool:
        return any(piece.apart for piece in self._pieces)

    def _cause(self, cause: str) -> str:
        if cause in self._grammar.values:
            return self._names.slot(cause)
        return _OTHER_CAUSES.get(cause, "the stem's first letter")

    def _of_stems(self) -> Iterator[str]:
        name, grammar = self._names.slot, self._grammar
        for slots in self._fused:
            yield f"One form says {self._named(slots, ' and ')} together."
        joined = Counter(
            (it.slot, last.slot)
            for parse in grammar.parses
            for last, it in zip(parse.pieces, parse.pieces[1:], strict=False)
            if not it.apart and self._is_spaced
        )
        for (slot, last), count in sorted(joined.items()):
            if count > 0.8 * min(self._uses[slot], self._uses[last]):
                yield f"One word holds {name(last)} and then {name(slot)}."
        quiet = Counter(atom for parse in grammar.parses for atom in parse.silent)
        for slot in self._said:
            values = grammar.values[slot]
            if bare := [it for it in sorted(values) if quiet[slot, it] > max(2, 0.8 * values[it])]:
                yield f"When {name(slot)} is {listed(bare, 'or')}, nothing is added for it."
            cause = grammar.stem_cause(slot)
            if cause and not any({slot, cause} <= {*it} for it in self._fused):
                yield f"The form of {name(slot)} depends on {self._cause(cause)}."
            if grammar.literal[slot] > 0.5:
                yield f"The value of {name(slot)} is written as it stands."


def _facts(parse: Parse) -> list[_Fact]:
    return [
        *((_VALUE, *atom) for atom in parse.atoms),
        *((_FILLED, slot, "") for slot, _ in parse.atoms),
        *((_BEFORE, one.slot, other.slot) for one, other in combinations(parse.pieces, 2)),
    ]


def _markers_of(piece: Piece) -> Iterator[_Marker]:
    for side, text in (("prefix", piece.prefix), ("suffix", piece.suffix)):
        if text:
            yield _Marker(piece.slot, side, text)
