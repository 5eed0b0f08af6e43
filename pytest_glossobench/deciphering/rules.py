"""A grammar's word order and markers, and the plain sentences that tell of them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from pytest_glossobench.deciphering.grammar import LAST, LETTER, NEXT, VOWEL, Grammar, beside_strays
from pytest_glossobench.deciphering.parts import Entry, Means, Piece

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
    def __init__(self, grammar: Grammar, unsaid: Sequence[str], names: Names) -> None:
        self._grammar, self._names = grammar, names
        self._pieces = [it for parse in grammar.parses for it in parse.pieces]
        self._uses = Counter(piece.slot for piece in self._pieces)
        said = Counter(slot for piece in self._pieces for slot, _ in piece.sense)
        self._said = [
            slot
            for slot, values in sorted(grammar.values.items())
            if slot not in unsaid and said[slot] > 0.1 * values.total()
        ]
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
        counts = Counter(marker for piece in self._pieces for marker in _markers_of(piece))
        anywhere: Counter[str] = Counter()
        for marker, count in counts.items():
            anywhere[marker.text.strip()] += count
        enough = max(3, 0.15 * len(self._grammar.parses))
        return Counter(
            {
                it: count
                for it, count in sorted(counts.items())
                if it.slot in self._said
                and max(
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

    def _tells(self, marker: _Marker) -> Means:
        """The one value with which it comes, as half of a circumfix does."""
        habit = self._grammar.habits[marker.side, marker.slot]
        states = [state for (_, state), each in habit.by_cause.items() if each[marker.text]]
        if habit.cause in self._grammar.values and len(states) == 1 and states[0] is not None:
            return ((habit.cause, states[0]),)
        return ()

    @cached_property
    def markers(self) -> dict[tuple[str, str, str], Entry]:
        """By slot, side and text. One that marks nothing has one entry, wherever it stands."""
        groups: dict[tuple[str, Means, str | None], list[_Marker]] = defaultdict(list)
        for marker in self._markers:
            means = self._tells(marker)
            marks = marker.slot if not means and self._marks(marker, self._markers) else None
            cause = self._grammar.habits[marker.side, marker.slot].cause
            marks = cause if marks and cause in self._grammar.values else marks
            groups[marker.text.strip(), means, marks].append(marker)
        found: dict[tuple[str, str, str], Entry] = {}
        for (form, means, marks), each in groups.items():
            uses = sum(map(self._markers.__getitem__, each))
            entry = Entry(form, means, marks, None, uses, round(uses / (uses + 2), 3))
            found |= dict.fromkeys(each, entry)
        return found

    def glossed(self, piece: Piece, side: str) -> list[tuple[str, Entry | None]]:
        """Its prefix or suffix, apart from any unknown words that were taken in with it."""
        text = piece.prefix if side == "prefix" else piece.suffix
        for own, rest in [(text, ""), *beside_strays(side, text)]:
            if entry := self.markers.get((piece.slot, side, own)):
                return [(own, entry), (rest, None)][:: 1 if side == "suffix" else -1]
        return [(text, None)]

    def sentences(self) -> list[str]:
        return [*self._of_order(), *self._of_markers(), *self._of_stems()]

    def _listed(self, slots: Sequence[str], between: str = ", ") -> str:
        return between.join(map(self._names.slot, slots))

    def _of_order(self) -> Iterator[str]:
        name, order = self._names.slot, self._grammar.order
        if len(self._arranged) < 2:
            return
        if self.order:
            yield f"The order is: {self._listed(self.order)}."
            return
        causes = Counter(it.cause for it in order.pairs.values() if it.cause)
        if causes:
            cause, orders = causes.most_common(1)[0][0], defaultdict(list)
            for value in sorted(self._grammar.values[cause]):
                rows = (it for it in self._grammar.parses if (cause, value) in it.atoms)
                slots = list({piece.slot for parse in rows for piece in parse.pieces})
                orders[tuple(order.arrange(slots, {cause: value}))].append(value)
            for each, values in orders.items():
                when = f"When {name(cause)} is {_either(values)}"
                yield f"{when}, the order is: {self._listed(each)}."
            return
        usual = Counter(tuple(it.slot for it in parse.pieces) for parse in self._grammar.parses)
        two = usual.most_common(2)
        if self._arranged[2:] and sum(count for _, count in two) > max(0.95 * usual.total(), 7):
            both = "; or: ".join(self._listed(it) for it, _ in sorted(two))
            yield f"The order is either: {both}."
            return
        yield "The order is free."
        for slot in self._arranged:
            others = [it for it in self._arranged if it != slot]
            later = [it for it in others if self._before[slot, it] > 7 and self._is_fixed(slot, it)]
            if later:
                where = "first" if later == others else f"before {self._listed(later, ' and ')}"
                yield f"But {name(slot)} comes {where}."

    def _of_markers(self) -> Iterator[str]:
        form, name = self._names
        idle, sites = [], defaultdict(list)
        for (slot, side, text), entry in self.markers.items():
            if entry.marks or entry.means:
                sites[slot, side, entry.means].append(text)
            else:
                idle.append(f"`{form(entry.form)}`")
        for (slot, side, means), texts in sites.items():
            forms = _either([f"`{form(it.strip())}`" for it in texts])
            apart = all(it != it.strip() for it in texts) or not self._is_spaced
            where = "before" if side == "prefix" else "after"
            cause = self._grammar.habits[side, slot].cause
            agrees = cause in self._grammar.values and cause != slot
            if apart:
                said = f"{forms} comes {where} {name(slot)}"
            else:
                said = f"The {side} {forms} {'goes on' if agrees else 'marks'} {name(slot)}"
            if means:
                said += f" when {name(str(means[0][0]))} is {means[0][1]}"
            elif cause and texts[1:]:
                said += f", according to {self._cause(cause)}"
            yield said + "."
        if idle:
            yield f"No meaning was found for {_either(list(dict.fromkeys(idle)))}."

    @cached_property
    def _is_spaced(self) -> bool:
        return any(piece.apart for piece in self._pieces)

    def _cause(self, cause: str) -> str:
        if cause in self._grammar.values:
            return self._names.slot(cause)
        return _OTHER_CAUSES.get(cause, "the stem's first letter")

    def _of_stems(self) -> Iterator[str]:
        name, grammar = self._names.slot, self._grammar
        fused = Counter(tuple(slot for slot, _ in it.sense) for it in self._pieces if it.sense[1:])
        for slots, count in sorted(fused.items()):
            if count > 0.5 * self._uses[slots[0]]:
                yield f"One form says {self._listed(slots, ' and ')} together."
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
                yield f"When {name(slot)} is {_either(bare)}, nothing is added for it."
            if (cause := grammar.habits["stem", slot].cause) and self._uses[slot]:
                yield f"The form of {name(slot)} depends on {self._cause(cause)}."
            if grammar.literal[slot] > 0.5:
                yield f"The value of {name(slot)} is written as it stands."


def _markers_of(piece: Piece) -> Iterator[_Marker]:
    for side, text in (("prefix", piece.prefix), ("suffix", piece.suffix)):
        if text:
            yield _Marker(piece.slot, side, text)


def _either(items: Sequence[str]) -> str:
    return " or ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
