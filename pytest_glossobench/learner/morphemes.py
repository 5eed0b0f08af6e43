"""Cuts messages into morphemes: one piece for each cue, perhaps empty, in one order for all.

A piece is likely where other messages with its cue have the same piece. Each round weighs every
way to cut each message by what the others were believed to hold in the round before.

It only adds, multiplies and divides, in a fixed order, so every machine gets the same bits.
Small lessons are cut side by side, which is several times as fast, and none affects another.
"""

from collections import Counter, defaultdict
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import count, pairwise, permutations
from typing import NamedTuple

import numpy as np

from pytest_glossobench.learner.meanings import Cue
from pytest_glossobench.metrics.structure import Floats, Integers, numbered

MOST_CUTS = 32
"""The places at which one message may be cut. A longer one is cut between words."""
_ROUNDS = 7
_TRUST = 4.0
"""How much more a cue is expected to repeat its piece than to take a new one."""
_WITHIN_WORD = 0.3
"""The odds of a cut inside a word, in a message that has several."""
_LONGEST_TELLING = 10
"""A shared piece longer than this is no more of a surprise. The limit keeps products finite."""
_LENGTHS = 24
_MOST_ROLES_TO_REORDER = 10
_MOST_ROWS_TO_REORDER = 48
"""With more, a rough order is as good as a search."""
_CELLS_AT_ONCE = 200_000
"""Larger batches take more memory, and are no faster."""


class Lesson(NamedTuple):
    """One learner's examples."""

    messages: Sequence[str]
    cues: Sequence[Sequence[Cue]]


class Grammar(NamedTuple):
    order: dict[Cue, int]
    """Each role's place in a message."""
    morphemes: list[dict[Cue, str]]
    """Each message's piece for each of its cues."""


def cut(lessons: Sequence[Lesson]) -> list[Grammar]:
    spaced = [Lesson(_spaced(it.messages), it.cues) for it in lessons]
    # Padding a lesson to another's shape would change how its sums round.
    alike = defaultdict(list)
    for place, (messages, cues) in enumerate(spaced):
        alike[max(len(_cuts(it)) for it in messages), max(map(len, cues))].append(place)
    found: dict[int, Grammar] = {}
    for (cuts, width), places in alike.items():
        cells = max(len(spaced[it].messages) for it in places) * width * cuts * cuts
        step = max(1, _CELLS_AT_ONCE // cells)
        for part in (places[first : first + step] for first in range(0, len(places), step)):
            found.update(zip(part, _Cutter([spaced[it] for it in part]).grammars(), strict=True))
    return [found[place] for place in range(len(lessons))]


def _spaced(messages: Sequence[str]) -> Sequence[str]:
    """Each message gains a leading space if any has several words, so that all words do."""
    return [f" {it}" for it in messages] if any(" " in it for it in messages) else messages


@dataclass(frozen=True)
class _Pieces:
    """Every piece of some messages, as arrays by message, first cut and second cut."""

    texts: list[str]
    lengths: Integers
    ids: Integers
    """Indices into `texts`, where 0 is the empty piece."""
    odds: Floats
    """Of its second cut; 0 where there is no such piece."""
    last: Integers
    """Each message's last cut."""

    @classmethod
    def of(cls, messages: Sequence[str]) -> "_Pieces":
        distinct = {message: _pieces_of(message) for message in messages}
        size = max(len(odds) for _, _, odds in distinct.values())
        ids = np.zeros((len(distinct), size, size), np.int64)
        odds = np.zeros(ids.shape)
        known = {"": 0}
        for row, (texts, own_ids, own_odds) in enumerate(distinct.values()):
            shared = np.array([known.setdefault(text, len(known)) for text in texts])
            ids[row, : len(own_odds), : len(own_odds)] = shared[own_ids]
            odds[row, :, : len(own_odds)] = own_odds
        odds = np.triu(odds, 1) + np.eye(size)
        last = np.array([len(odds) - 1 for _, _, odds in distinct.values()])
        rows, lengths = numbered(messages), np.array(list(map(len, known)))
        return cls(list(known), lengths, ids[rows], odds[rows], last[rows])


@lru_cache(maxsize=256)
def _pieces_of(text: str) -> tuple[list[str], Integers, list[float]]:
    """Its distinct pieces, which of them lies between each two cuts, and each cut's odds."""
    cuts, several = _cuts(text), " " in text[1:]
    known: dict[str, int] = {}
    ids = [[known.setdefault(text[start:end], len(known)) for end in cuts] for start in cuts]
    odds = [_WITHIN_WORD if several and text[end : end + 1].strip() else 1.0 for end in cuts]
    return list(known), np.array(ids), odds


def _cuts(text: str) -> Sequence[int]:
    if len(text) <= MOST_CUTS:
        return range(len(text) + 1)
    starts = [0, *(place for place, char in enumerate(text) if char == " " and place)]
    usable = starts if starts[1:] else range(len(text))
    return [*usable[:: -(-len(usable) // MOST_CUTS)], len(text)]


class _Cutter:
    """Its arrays are by message, cue, first cut and second cut. Spare cues pad short rows.

    Each lesson's cues and roles have numbers of their own, so no tally mixes two lessons.
    """

    def __init__(self, lessons: Sequence[Lesson]) -> None:
        self.pieces = pieces = _Pieces.of([it for each in lessons for it in each.messages])
        self.cues = [row for each in lessons for row in each.cues]
        self.counts = np.array([len(each.cues) for each in lessons])
        self.lesson = np.repeat(np.arange(len(lessons)), self.counts)
        width, size = max(map(len, self.cues)), pieces.ids.shape[1]
        self._number_cues(lessons, width)
        self.rows = np.arange(len(self.cues))
        self.shape = (len(self.cues), width, size, size)
        exists = (pieces.odds > 0) & (np.arange(size) <= pieces.last[:, None, None])
        allowed = exists[:, None] & (self.is_cue[..., None, None] | np.eye(size, dtype=bool))
        self.cells = np.flatnonzero(allowed)
        self.row, self.column, self.start, self.end = np.unravel_index(self.cells, self.shape)
        self.piece = pieces.ids[self.row, self.start, self.end]
        self.odds = pieces.odds[self.row, self.start, self.end]
        self.length = pieces.lengths[self.piece]
        surprises = np.array([_surprises(each.messages) for each in lessons])
        self.surprise = surprises[self.lesson[self.row], np.minimum(self.length, _LONGEST_TELLING)]
        self.place = self.row * width + self.column
        cue = self.cue.ravel()[self.place]
        self.same_piece = _Tally(cue, self.place, self.piece)
        lengths = np.minimum(self.length, _LENGTHS)
        self.same_length = _Tally(self.role.ravel()[self.place], self.place, lengths)
        self.prior = self._expected_lengths()
        self.same_placed_piece = _Tally(cue, self.place, self.piece * size + self.start)
        self.first_guess = self._first_guess()

    def grammars(self) -> Iterator[Grammar]:
        orders = self._best_orders()
        morphemes = self._morphemes(self._columns(orders))
        rows = pairwise([0, *self.counts.cumsum().tolist()])
        for roles, order, (first, end) in zip(self.roles, orders, rows, strict=True):
            yield Grammar(
                {roles[it]: place for place, it in enumerate(order)}, morphemes[first:end]
            )

    def _number_cues(self, lessons: Sequence[Lesson], width: int) -> None:
        """A lesson's roles are numbered from its `first_role`, and that of its spare cues last."""
        self.roles: list[list[Cue]] = []
        self.first_role = [0]
        slots: list[bool] = []
        cells, numbers = [], count()
        for lesson in lessons:
            cues = dict.fromkeys(cue for row in lesson.cues for cue in row)
            roles = list(dict.fromkeys(cue.role for cue in cues))
            places = {role: place for place, role in enumerate(roles, len(slots))}
            known = {cue: (next(numbers), places[cue.role]) for cue in cues}
            spare = (next(numbers), len(slots) + len(roles))
            for row in lesson.cues:
                cells += [*map(known.__getitem__, row), *[spare] * (width - len(row))]
            slots += [*(role.is_slot for role in roles), False]
            self.roles.append(roles)
            self.first_role.append(len(slots))
        self.cue, self.role = np.array(cells).T.reshape(2, -1, width)
        self.is_slot = np.array(slots)[self.role]
        self.is_cue = np.arange(width) < np.array(list(map(len, self.cues)))[:, None]

    def _first_guess(self) -> Floats:
        """A piece that all its cue's other messages hold is likely, most of all in one place."""
        support = np.zeros(len(self.cells))
        for tally in (self.same_piece, self.same_placed_piece):
            found = tally.other_owners()
            support += found * np.square(np.square(found / np.maximum(tally.size, 1)))
        return np.asarray((0.1 * support * self.surprise + 1) * self.prior * self.odds)

    def _expected_lengths(self) -> Floats:
        """Slots are expected to share a message equally, and a word to have no piece at all."""
        whole = self.pieces.lengths[self.pieces.ids[self.rows, 0, self.pieces.last]]
        sharers = np.where(self.is_slot.any(1), self.is_slot.sum(1), self.is_cue.sum(1))
        share = (whole / np.maximum(sharers, 1))[self.row]
        off = (self.length - share) / (0.6 * share + 0.5)
        prior = 1 / (1 + off * off) / (1 + off * off) / (1 + 0.5 * share)
        wording = ~self.is_slot.ravel()[self.place]
        prior = np.where(wording, 0.3 * prior + 0.7 * (self.length == 0), prior)
        return np.asarray(prior)

    def _best_orders(self) -> list[list[int]]:
        """Each lesson moves one role at a time, for as long as that fits its messages better."""
        orders = [list(range(len(roles))) for roles in self.roles]
        searches = {}
        for place, rows in enumerate(self.counts.tolist()):
            roles = len(orders[place])
            searched = roles <= _MOST_ROLES_TO_REORDER and rows <= _MOST_ROWS_TO_REORDER
            if roles > 2 or not searched:
                centres = self._centres[self.first_role[place] :][:roles]
                orders[place] = np.argsort(centres, kind="stable").tolist()
            if searched:
                searches[place] = _search(orders[place])
                next(searches[place])
        spread = self._spread(self.first_guess)
        while searches:
            totals = self._forward(spread, self._columns(orders))[-1][self.rows, self.pieces.last]
            fits = np.bincount(self.lesson, np.log(totals + 1e-300)).tolist()
            for place, search in list(searches.items()):
                try:
                    orders[place] = search.send(round(fits[place], 6))
                except StopIteration as end:
                    orders[place] = end.value
                    del searches[place]
        return orders

    @cached_property
    def _centres(self) -> Floats:
        """Of each role: where the pieces lie that go with its cues and not with others."""
        having, lesson = self.same_piece.size + 1, self.lesson[self.row]
        evidence = np.zeros(len(self.cells))
        for tally in (self.same_piece, self.same_placed_piece):
            beside = tally.other_owners()
            anywhere = _Tally(lesson, self.row, tally.value).other_owners()
            rate = (anywhere - beside + 0.5) / (np.maximum(self.counts[lesson] - having, 0) + 1)
            excess = np.maximum(beside - rate * (having - 1), 0) * (1 - rate) / having
            evidence += excess * excess * excess * (self.length > 0) * self.odds
        middle = (self.start + self.end) / (2 * np.maximum(self.pieces.last[self.row], 1))
        role, roles = self.role.ravel()[self.place], self.first_role[-1]
        total = np.bincount(role, evidence * middle, roles) + 0.5e-6
        return np.asarray(total / (np.bincount(role, evidence, roles) + 1e-6))

    def _morphemes(self, columns: Integers) -> list[dict[Cue, str]]:
        """The likeliest way to cut each message."""
        weights = self._spread(self._settled(columns))
        best, steps = self._at(0), []
        for column in columns:
            paths = best[:, :, None] * weights[self.rows, column]
            steps.append(paths.argmax(1))
            best = paths.max(1)
        found: list[dict[Cue, str]] = [{} for _ in self.rows]
        end = self.pieces.last
        for column, step in zip(columns[::-1], steps[::-1], strict=True):
            start = step[self.rows, end]
            ids = self.pieces.ids[self.rows, start, end].tolist()
            for row, cues, at, piece in zip(found, self.cues, column.tolist(), ids, strict=True):
                if at < len(cues):
                    row[cues[at]] = self.pieces.texts[piece]
            end = start
        return found

    def _settled(self, columns: Integers) -> Floats:
        """Each piece's weight."""
        weights = self.first_guess
        for _ in range(_ROUNDS):
            belief = self._beliefs(weights, columns)
            new = (self.same_length.others(belief) + 2 * self.prior) / (self.same_length.size + 2)
            weights = (_TRUST * self.same_piece.others(belief) * self.surprise + new) * self.odds
        return weights

    def _beliefs(self, weights: Floats, columns: Integers) -> Floats:
        spread = self._spread(weights)
        forward = self._forward(spread, columns)
        before, after = np.zeros((2, *self.shape[:3]))
        rest = self._at(self.pieces.last)
        for column, reach in zip(columns[::-1], forward[-2::-1], strict=True):
            before[self.rows, column], after[self.rows, column] = reach, rest
            rest = (spread[self.rows, column] * rest[:, None]).sum(2)
        before /= rest[:, :1, None] + 1e-300
        size = self.shape[2]
        ends = before.take(self.place * size + self.start), after.take(self.place * size + self.end)
        return np.asarray(ends[0] * weights * ends[1])

    def _forward(self, spread: Floats, columns: Integers) -> list[Floats]:
        reach = [self._at(0)]
        for column in columns:
            reach.append((reach[-1][:, :, None] * spread[self.rows, column]).sum(1))
        return reach

    def _columns(self, orders: Sequence[Sequence[int]]) -> Integers:
        """For each place in a message, which of each row's cues stands there."""
        in_turn = [
            first + role
            for first, order in zip(self.first_role, orders, strict=False)
            for role in (*order, len(order))
        ]
        ranks = np.argsort(in_turn)
        return np.argsort(ranks[self.role], axis=1, kind="stable").T

    def _spread(self, weights: Floats) -> Floats:
        spread = np.zeros(self.shape)
        spread.put(self.cells, weights)
        return spread

    def _at(self, cuts: Integers | int) -> Floats:
        reach = np.zeros((len(self.rows), self.shape[2]))
        reach[self.rows, cuts] = 1
        return reach


class _Tally:
    """Sums over the cells that have the same group and value as a cell, but another owner."""

    def __init__(self, group: Integers, owner: Integers, value: Integers) -> None:
        self.value, span = value, int(value.max()) + 1
        _, first, self.own = np.unique(owner * span + value, return_index=True, return_inverse=True)
        self.key = np.unique((group * span + value)[first], return_inverse=True)[1]
        groups = np.zeros(owner.max() + 1, np.int64)
        groups[owner] = group
        self.size = np.bincount(groups)[group] - 1

    def others(self, amounts: Floats) -> Floats:
        own = np.bincount(self.own, amounts)
        return np.asarray(np.maximum(np.bincount(self.key, own)[self.key] - own, 0)[self.own])

    def other_owners(self) -> Integers:
        return np.asarray(np.bincount(self.key)[self.key][self.own] - 1)


def _surprises(messages: Sequence[str]) -> Floats:
    """By length: the odds against two pieces being equal by chance."""
    counts = Counter("".join(messages)).values()
    alphabet = (sum(counts) ** 2 + 2) / (sum(count * count for count in counts) + 1)
    return np.cumprod([1.0] + [min(alphabet, 30.0)] * _LONGEST_TELLING, dtype=np.float64)


def _search(order: list[int]) -> Generator[list[int], float, list[int]]:
    """Yields orders to try, the given one first, and is sent the fit of each."""
    fits: dict[tuple[int, ...], float] = {}
    while True:
        for each in _neighbours(order):
            if tuple(each) not in fits:
                fits[tuple(each)] = yield each
        if (best := list(max(fits, key=fits.__getitem__))) == order:
            return order
        order = best


def _neighbours(order: list[int]) -> Iterator[list[int]]:
    """The order itself, then each with one role moved."""
    yield order
    for old, new in permutations(range(len(order)), 2):
        moved = list(order)
        moved.insert(new, moved.pop(old))
        yield moved
