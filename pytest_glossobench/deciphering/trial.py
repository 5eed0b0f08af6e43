"""Tries a code on rows that were held back, to tell what it found from what it imagined."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import permutations
from math import log
from statistics import fmean
from typing import TypeVar

from pytest_glossobench.deciphering.parts import Parse, Progress, Row
from pytest_glossobench.deciphering.slot_code import SlotCode
from pytest_glossobench.metrics.seeded import seeded_order
from pytest_glossobench.metrics.slots import slot_f1

T = TypeVar("T")

_FOLDS = 6
_ENOUGH_TESTED = 150
_MOST_TESTED, _MOST_TAUGHT = 600, 8000
EVIDENCE = log(100)
"""Guessing is this lucky at most once in a hundred times."""


def folds(
    rows: Sequence[T], meaning: Callable[[T], str], seed: int, progress: Progress
) -> Iterator[tuple[list[T], list[T]]]:
    """Rows to learn from and rows to test, which share no meaning, until enough are tested."""
    meanings = seeded_order(set(map(meaning, rows)), seed, str)
    count, tested = min(_FOLDS, len(meanings)), 0
    for fold in range(count):
        progress(f"reading rows that were held back, part {fold + 1}")
        held = set(meanings[fold::count][:_MOST_TESTED])
        taught = set([it for it in meanings if it not in held][:_MOST_TAUGHT])
        yield (
            [it for it in rows if meaning(it) in taught],
            [it for it in rows if meaning(it) in held],
        )
        if (tested := tested + len(held)) >= _ENOUGH_TESTED:
            return


def evidence(outcomes: Sequence[tuple[bool, float]]) -> float:
    """Against guessing, in nats, from whether each answer was right and how common its truth is."""
    return max(
        sum(log(1 - skill + skill * right / share) for right, share in outcomes)
        for skill in (0.1, 0.3, 0.6, 0.9, 0.98)
    ) - log(2)


class Trial:
    def __init__(self, code: SlotCode, progress: Progress) -> None:
        self._code = code
        self.read: list[tuple[Row, Parse]] = []
        self._guessed: list[float] = []
        for taught, held in folds(code.rows, lambda row: repr(row.atoms), code.seed, progress):
            student = SlotCode(taught, code.listed, code.seed)
            guess = frozenset(student.parser.guess().atoms)
            for row in seeded_order(set(held), code.seed, repr)[:_MOST_TESTED]:
                self.read.append((row, student.parse(row.message)))
                self._guessed.append(slot_f1(guess, frozenset(row.atoms)))

    @property
    def accuracy(self) -> float:
        return fmean(slot_f1(frozenset(it.atoms), frozenset(row.atoms)) for row, it in self.read)

    @property
    def chance(self) -> float:
        """That of the commonest values or, if it is higher, of its answers to other rows."""
        sample = [(frozenset(row.atoms), frozenset(it.atoms)) for row, it in self.read[:100]]
        crossed = [slot_f1(a[0], b[1]) for a, b in permutations(sample, 2)]
        return max(fmean(self._guessed), fmean(crossed or [0]))

    @cached_property
    def by_slot(self) -> dict[str, list[tuple[str | None, str | None]]]:
        """What was meant and what was read, where None is an empty slot."""
        pairs = [(dict(row.atoms), dict(parse.atoms)) for row, parse in self.read]
        slots = self._code.grammar.slots
        return {slot: [(a.get(slot), b.get(slot)) for a, b in pairs] for slot in slots}

    @cached_property
    def _evidence(self) -> dict[str, float]:
        found = {}
        for slot, pairs in self.by_slot.items():
            counts = Counter(meant for meant, _ in pairs)
            found[slot] = evidence([(a == b, counts[a] / len(pairs)) for a, b in pairs])
        return found

    @cached_property
    def proven(self) -> list[str]:
        """The slots that were read better than luck would allow."""
        return [slot for slot, nats in self._evidence.items() if nats > EVIDENCE]

    @cached_property
    def told(self) -> list[str]:
        """Once there is known to be a code, a further slot in it is less of a surprise."""
        return [it for it, nats in self._evidence.items() if self.proven and nats > EVIDENCE / 3]
