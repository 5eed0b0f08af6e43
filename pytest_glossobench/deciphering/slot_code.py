"""A code whose meanings are slots, learned from rows."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from math import exp, log

from pytest_glossobench.deciphering.alignment import MOST_CUTS, align, cuts_of
from pytest_glossobench.deciphering.cues import Cues
from pytest_glossobench.deciphering.echoes import as_markers, unsettled, with_echoes
from pytest_glossobench.deciphering.fusion import fused
from pytest_glossobench.deciphering.grammar import Grammar
from pytest_glossobench.deciphering.habits import Habit, Use
from pytest_glossobench.deciphering.lattice import MOST_IN_ANY_ORDER
from pytest_glossobench.deciphering.markers import with_markers
from pytest_glossobench.deciphering.parsing import Parser, Reading
from pytest_glossobench.deciphering.parts import Parse, Progress, Row, Sense
from pytest_glossobench.metrics.seeded import seeded_order

MOST_SLOTS = 32
RIVAL = log(20)
"""A reading that is this much less likely than another is out of the question."""
_MOST_ROWS_TO_RETRY = 200
_SOUND = 0.9
_ENOUGH_ROWS = 500
_ENOUGH_USES = 12
_MOST_ROWS, _MOST_CELLS = 4000, 5_000_000
"""A row has a cell for each slot and stretch of its message. These fit in half a gigabyte."""


class SlotCode:
    def __init__(
        self,
        rows: Sequence[Row],
        listed: Mapping[str, Sequence[str]],
        seed: int,
        progress: Progress = lambda _: None,
    ) -> None:
        self.rows, self.listed, self.seed = [it for it in rows if it.atoms], listed, seed
        self.meanings: dict[str, Counter[Sense]] = defaultdict(Counter)
        self._messages: dict[Sense, Counter[str]] = defaultdict(Counter)
        for message, atoms in self.rows:
            self.meanings[message][atoms] += 1
            self._messages[atoms][message] += 1
        self._lesson = _lesson(rows, seed)
        self.grammar = _grammar(self._lesson, listed, progress).with_twins_placed()
        self.parser = Parser(self.grammar)

    @cached_property
    def usable(self) -> int:
        return sum(map(_is_usable, self.rows))

    def parse(self, message: str, atoms: Sense | None = None) -> Parse:
        """Unless its meaning is given, a message that was met means what it most often meant."""
        if atoms is not None:
            return max(self.parser.ways(message, atoms, slips=True)).parse
        if seen := self.meanings.get(message):
            most = [it for it in sorted(seen) if seen[it] == max(seen.values())]
            ways = [it for each in most[:8] for it in self.parser.ways(message, each, slips=True)]
            return max(ways).parse
        if not message:
            return Parse((), ())
        readings = self.parser.readings(message)
        parse = readings[0].parse if readings else self.parser.guess()
        if not self._lesson or (self._is_sound and readings and self.grammar.is_regular(parse)):
            return parse
        return parse._replace(atoms=self._reconsidered(message, parse, readings))

    @property
    def _is_sound(self) -> bool:
        return self.grammar.regularity > _SOUND

    @property
    def _trust(self) -> float:
        """In what the grammar makes of one slot."""
        return float(min(max(self.grammar.regularity ** (1 / len(self.grammar.slots)), 0.3), 0.98))

    @cached_property
    def _cues(self) -> Cues:
        return Cues(self._lesson)

    def _reconsidered(self, message: str, parse: Parse, readings: Sequence[Reading]) -> Sense:
        """With a second opinion, which counts for more the less regular the grammar is."""
        grammar, meant = self.grammar, dict[str, str | None](parse.atoms)
        trust = self._trust
        odds = [(exp(nats - readings[0].nats), dict(it.atoms)) for nats, it in readings]
        total = sum(each for each, _ in odds) or 1
        for slot, hints in self._cues.hints(message).items():
            belief = {it: (1 - trust) * exp(grammar.prior(slot, it)) for it in hints}
            for each, values in odds:
                belief[values.get(slot)] = belief.get(values.get(slot), 0) + trust * each / total
            belief = {it: each * exp(hints.get(it, 0)) for it, each in belief.items()}
            best = max(belief, key=belief.__getitem__)
            if belief[best] > 1.5 * belief.get(meant.get(slot), 0):
                meant[slot] = best
        return tuple(sorted((slot, it) for slot, it in meant.items() if it is not None))

    def say(self, atoms: Sense) -> str:
        if seen := self._messages.get(atoms):
            return max(sorted(seen), key=seen.__getitem__)
        if self._places:
            usual = (habit.seen("", dict(atoms)) for habit in self._places)
            return "".join(max(sorted(it), key=it.__getitem__) for it in usual)
        return self.grammar.say(atoms)

    @cached_property
    def _places(self) -> list[Habit[str]]:
        """A choice for each place in the message, where that fits better than the grammar."""
        rows = self._lesson
        if len({len(row.message) for row in rows}) != 1:
            return []
        chance = 1 / len({symbol for row in rows for symbol in row.message})
        places = [
            Habit([Use("", row.message[at], dict(row.atoms)) for row in rows], lambda *_: chance)
            for at in range(len(rows[0].message))
        ]
        explained = 2 * sum(bool(it.cause) for it in places) > len(places)
        return (
            places if explained and sum(it.fit for it in places) > self.grammar.fit + RIVAL else []
        )

    def weigh(self, message: str, atoms: Sense) -> float:
        nats = max(it.nats for it in self.parser.ways(message, atoms, slips=True))
        if self._is_sound or not self._lesson:
            return nats
        meant, hints = dict(atoms), self._cues.hints(message)
        hinted = sum(each.get(meant.get(slot), 0) for slot, each in hints.items())
        return self._trust * nats + hinted

    def accepts(self, message: str, atoms: Sense) -> bool:
        if message in self._messages.get(atoms, ()):
            return True
        if self._places and message == self.say(atoms):
            return True
        if not self.grammar.values.keys() >= dict(atoms).keys():
            return False
        grammar = self.grammar
        best = [grammar.likelihood(it) for _, it in self.parser.readings(message, slips=False)[:1]]
        return any(
            parse.pieces and nats > max(best, default=nats) - RIVAL and grammar.is_regular(parse)
            for nats, parse in self.parser.ways(message, atoms, slips=False)
        )


def _grammar(
    rows: Sequence[Row], listed: Mapping[str, Sequence[str]], progress: Progress
) -> Grammar:
    parses = align(rows, listed, progress)
    plain = Grammar(fused(parses), listed)
    small = len(rows) <= _MOST_ROWS_TO_RETRY and len(plain.slots) <= MOST_IN_ANY_ORDER - 2
    if not (small and plain.regularity > 0.1 and (slots := unsettled(parses))):
        return plain
    echoed = align([with_echoes(row, slots) for row in rows], listed, progress)
    other = Grammar(fused(with_markers([*map(as_markers, echoed)])), listed)
    return other if _worth(other) > _worth(plain) + RIVAL else plain


def _worth(grammar: Grammar) -> float:
    """Its fit, less the cost of its stems: a few verbs may each be learned with `ne` and `pas`."""
    stems = {piece.stem for parse in grammar.parses for piece in parse.pieces}
    return grammar.fit + sum(map(grammar.spelling, sorted(stems)))


def _is_usable(row: Row) -> bool:
    return 0 < len(row.atoms) <= MOST_SLOTS and 1 < len(cuts_of(row.message)) <= MOST_CUTS + 1


def _lesson(rows: Sequence[Row], seed: int) -> list[Row]:
    """The distinct rows. Of a great many, enough to meet each value a dozen times."""
    usable = set(filter(_is_usable, set(rows)))
    uses: Counter[tuple[str, str]] = Counter()
    chosen: list[Row] = []
    for row in seeded_order(usable, seed, repr):
        if len(chosen) < _ENOUGH_ROWS or min(map(uses.__getitem__, row.atoms)) < _ENOUGH_USES:
            chosen.append(row)
            uses.update(row.atoms)
    cells = accumulate(len(it.atoms) * len(cuts_of(it.message)) ** 2 for it in chosen[:_MOST_ROWS])
    return chosen[: sum(it <= _MOST_CELLS for it in cells)]
