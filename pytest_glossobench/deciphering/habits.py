"""The choices that a speaker makes, and what each of them depends on."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from itertools import combinations
from math import log, prod, sqrt
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T", bound=Hashable)
Setting = Mapping[str, str]
"""What a choice might depend on: each slot's value, and the neighbours of a piece."""

_OPENNESS = (0.1, 0.5, 2.0, 10.0, 1e6)
"""How many uses' worth of belief is kept for what was never seen. The best of these is taken."""
_OPENNESS_IN_SETTING = 0.3
_EVIDENCE = 4.0
"""In nats. A choice depends on something only if that predicts left-out uses this much better."""


class Use(NamedTuple, Generic[T]):
    key: str
    choice: T
    setting: Setting


class Habit(Generic[T]):
    """What is chosen for each key. It may also depend on one more thing, its `cause`.

    That one rule covers agreement, vowel harmony, circumfixes and an order that goes by a value.
    """

    def __init__(
        self, uses: Sequence[Use[T]], unseen: Callable[[str, T], float], share: float = 0.15
    ) -> None:
        """A cause must explain that `share` of what is left to explain."""
        self._unseen = unseen
        self.counts: dict[str, Counter[T]] = defaultdict(Counter)
        for key, choice, _ in uses:
            self.counts[key][choice] += 1
        self._totals = {key: each.total() for key, each in self.counts.items()}
        self._known: dict[tuple[str, T], float] = {}
        self._openness = max(_OPENNESS, key=self._fit)
        self.fit = self._fit(self._openness)
        """The log of the chance of each use, going by the others."""
        self.cause: str | None = None
        self.by_cause: dict[tuple[str, str | None], Counter[T]] = {}
        if any(len(each) > 1 for each in self.counts.values()):
            self._find_cause(uses, max(_EVIDENCE, -share * self.fit))

    def _left_out(self, key: str, choice: T, openness: float) -> float:
        others = self.counts[key][choice] - 1 + openness * self._unseen(key, choice)
        return others / (self._totals[key] - 1 + openness)

    def _fit(self, openness: float) -> float:
        return sum(
            count * log(self._left_out(key, choice, openness))
            for key, each in self.counts.items()
            for choice, count in each.items()
        )

    def _find_cause(self, uses: Sequence[Use[T]], best: float) -> None:
        plain = {
            (key, choice): self._left_out(key, choice, self._openness)
            for key, each in self.counts.items()
            for choice in each
        }
        kept = _OPENNESS_IN_SETTING
        for cause in sorted({name for use in uses for name in use.setting}):
            cells = Counter((key, setting.get(cause), choice) for key, choice, setting in uses)
            totals = Counter((key, setting.get(cause)) for key, _, setting in uses)
            gain = sum(
                count
                * log(((count - 1) / plain[key, choice] + kept) / (totals[key, state] - 1 + kept))
                for (key, state, choice), count in cells.items()
            )
            if gain > best + 1e-9:
                best, self.cause, self.by_cause = gain, cause, {}
                for (key, state, choice), count in cells.items():
                    self.by_cause.setdefault((key, state), Counter())[choice] = count
        self.fit += best if self.cause else 0

    def chance(self, key: str, choice: T, setting: Setting | None = None) -> float:
        if (plain := self._known.get((key, choice))) is None:
            count = self.counts[key][choice] if key in self.counts else 0
            plain = count + self._openness * self._unseen(key, choice)
            plain = self._known[key, choice] = plain / (self._totals.get(key, 0) + self._openness)
        if self.cause and setting and (seen := self.by_cause.get((key, setting.get(self.cause)))):
            kept = _OPENNESS_IN_SETTING
            return (seen[choice] + kept * plain) / (seen.total() + kept)
        return plain

    def seen(self, key: str, setting: Setting) -> Counter[T]:
        """The choices made in the most nearly like setting."""
        here = self.by_cause.get((key, setting.get(self.cause))) if self.cause else None
        return here or self.counts.get(key) or Counter()


class Order:
    """Of each two slots, which comes first; and which slots keep together."""

    def __init__(self, said: Sequence[tuple[tuple[str, ...], Setting]]) -> None:
        uses: dict[tuple[str, str], list[Use[bool]]] = defaultdict(list)
        for slots, setting in said:
            for one, other in combinations(slots, 2):
                uses[min(one, other), max(one, other)].append(Use("", one < other, setting))
        self.pairs = {pair: Habit(each, lambda *_: 0.5, share=0.4) for pair, each in uses.items()}
        self._causes = sorted({it.cause for it in self.pairs.values() if it.cause})
        self._pull: dict[tuple[str, str], float] = {}
        self._known: dict[object, float] = {}
        self._find_pulls(said)

    def _find_pulls(self, said: Sequence[tuple[tuple[str, ...], Setting]]) -> None:
        """An adjective may go anywhere and yet stay by its noun."""
        kinds = Counter((slots, tuple(map(it.get, self._causes))) for slots, it in said)
        for _ in range(4):
            seen: Counter[tuple[str, str]] = Counter()
            expected: dict[tuple[str, str], float] = defaultdict(float)
            for (slots, states), count in kinds.items():
                setting = {c: it for c, it in zip(self._causes, states, strict=True) if it}
                for last, slot, chances in self._turns(slots, setting):
                    seen[last, slot] += count
                    for other, chance in chances.items():
                        expected[last, other] += count * chance
            for pair, mean in expected.items():
                if pair in self._pull or abs(seen[pair] - mean) > 2.5 * sqrt(mean) + 0.5:
                    self._pull[pair] = self._pull.get(pair, 1) * (seen[pair] + 0.2) / (mean + 0.2)
            if not self._pull:
                return

    def before(self, one: str, other: str, setting: Setting | None = None) -> float:
        habit = self.pairs.get((one, other) if one < other else (other, one))
        return habit.chance("", one < other, setting) if habit else 0.5

    def next(self, last: str, left: Sequence[str], setting: Setting) -> dict[str, float]:
        odds = {
            slot: self._pull.get((last, slot), 1)
            * prod(self.before(slot, other, setting) for other in left if other != slot)
            + 1e-200
            for slot in left
        }
        total = sum(odds.values())
        return {slot: each / total for slot, each in odds.items()}

    def _turns(
        self, slots: tuple[str, ...], setting: Setting
    ) -> Iterator[tuple[str, str, dict[str, float]]]:
        for at, slot in enumerate(slots[:-1]):
            last = slots[at - 1] if at else ""
            yield last, slot, self.next(last, slots[at:], setting)

    def nats(self, slots: tuple[str, ...], setting: Setting) -> float:
        """The log of the chance that these slots come in this order."""
        key = (slots, *map(setting.get, self._causes))
        if key not in self._known:
            self._known[key] = sum(log(it[slot]) for _, slot, it in self._turns(slots, setting))
        return self._known[key]

    def allows(self, slots: tuple[str, ...], setting: Setting) -> bool:
        pairs = combinations(slots, 2)
        return all(self.before(one, other, setting) > 0.06 for one, other in pairs) and all(
            chances[slot] > 0.01 for _, slot, chances in self._turns(slots, setting)
        )

    def arrange(self, slots: Sequence[str], setting: Setting) -> list[str]:
        left, found = sorted(slots), [""]
        while left:
            chances = self.next(found[-1], left, setting)
            found.append(max(left, key=chances.__getitem__))
            left.remove(found[-1])
        return found[1:]
