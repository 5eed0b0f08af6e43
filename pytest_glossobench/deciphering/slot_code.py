"""A code whose meanings are slots, learned from rows."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from math import log

from pytest_glossobench.deciphering.alignment import MOST_CUTS, align, cuts_of
from pytest_glossobench.deciphering.fusion import fused
from pytest_glossobench.deciphering.grammar import Grammar
from pytest_glossobench.deciphering.parsing import Parser
from pytest_glossobench.deciphering.parts import Parse, Row, Sense
from pytest_glossobench.metrics.seeded import seeded_order

MOST_SLOTS = 32
RIVAL = log(20)
"""A reading that is this much less likely than another is out of the question."""
_ENOUGH_ROWS = 500
_ENOUGH_USES = 12
_MOST_ROWS = 4000


class SlotCode:
    def __init__(self, rows: Sequence[Row], listed: Mapping[str, Sequence[str]], seed: int) -> None:
        self.rows, self.listed, self.seed = rows, listed, seed
        self.meanings: dict[str, Counter[Sense]] = defaultdict(Counter)
        self._messages: dict[Sense, Counter[str]] = defaultdict(Counter)
        for message, atoms in rows:
            self.meanings[message][atoms] += 1
            self._messages[atoms][message] += 1
        self.grammar = Grammar(fused(align(_lesson(rows, seed), listed)), listed)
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
        return readings[0].parse if readings else self.parser.guess()

    def say(self, atoms: Sense) -> str:
        if seen := self._messages.get(atoms):
            return max(sorted(seen), key=seen.__getitem__)
        return self.grammar.say(atoms)

    def weigh(self, message: str, atoms: Sense) -> float:
        return max(it.nats for it in self.parser.ways(message, atoms, slips=True))

    def accepts(self, message: str, atoms: Sense) -> bool:
        if message in self._messages.get(atoms, ()):
            return True
        if not self.grammar.values.keys() >= dict(atoms).keys():
            return False
        grammar = self.grammar
        best = [grammar.likelihood(it) for _, it in self.parser.readings(message, slips=False)[:1]]
        return any(
            parse.pieces and nats > max(best, default=nats) - RIVAL and grammar.is_regular(parse)
            for nats, parse in self.parser.ways(message, atoms, slips=False)
        )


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
    return chosen[:_MOST_ROWS]
