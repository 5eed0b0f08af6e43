"""Sums over every way to cut a message and to order its slots, for many rows at once.

A state is a place in the message, with the set of atoms that were said before it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from pytest_glossobench.metrics.structure import Floats, Integers

MOST_IN_ANY_ORDER = 8
_REACH = 3
"""Among more atoms than that, one comes at most this far ahead of its turn."""


class _Step(NamedTuple):
    """From the sets of one size to those of the next."""

    left: Floats
    """By atom and set: 1 if it is not yet said."""
    allowed: Floats
    after: Integers
    """By atom and set: the set that saying it leads to."""
    into: Floats
    """By that set, and by atom and set together: 1 where the one leads to the other."""


@cache
def _steps(width: int) -> list[_Step]:
    reach = width if width <= MOST_IN_ANY_ORDER else _REACH
    steps, sets = [], [0]
    for _ in range(width):
        left = np.array([[not said >> atom & 1 for said in sets] for atom in range(width)])
        allowed = left & (np.arange(width)[:, None] <= left.argmax(axis=0) + reach)
        later: dict[int, int] = {}
        after = np.zeros(left.shape, dtype=np.int64)
        for atom, index in np.argwhere(allowed).tolist():
            after[atom, index] = later.setdefault(sets[index] | 1 << atom, len(later))
        into = (after.ravel() == np.arange(len(later))[:, None]) & allowed.ravel()
        steps.append(_Step(left * 1.0, allowed * 1.0, after, into * 1.0))
        sets = list(later)
    return steps


@dataclass(frozen=True)
class Batch:
    """Rows with as many atoms as one another.

    Its methods take the weights of prefixes, stems and suffixes, each by row, atom, start and end,
    and the chance that one atom comes `before` another, by row and the two atoms.
    """

    rows: list[int]
    atoms: Integers
    ends: Integers

    @property
    def shape(self) -> tuple[int, int, int, int]:
        size = int(self.ends.max()) + 1
        return len(self.rows), self.atoms.shape[1], size, size

    @property
    def cells(self) -> int:
        return int(np.prod(self.shape))

    def weigh(
        self, weights: Sequence[Floats], before: Floats, slopes: Sequence[Floats]
    ) -> tuple[float, Floats]:
        """The log of the rows' odds, and how often each atom came before each other.

        Into `slopes` goes the derivative of that log by each weight.
        """
        prefix, suffix = weights[0], weights[2]
        stem, headed, whole = _joined(weights)
        turns, reached, moved = self._forward(whole, before)
        everyone = np.arange(len(self.rows))
        odds = reached[-1][everyone, 0, self.ends] + 1e-300
        rest = np.zeros_like(reached[-1])
        rest[everyone, 0, self.ends] = 1 / odds
        precedes, afters = np.zeros_like(before), []
        back = np.ascontiguousarray(whole.mT)
        for index, step in reversed(list(enumerate(_steps(self.shape[1])))):
            after = rest[:, step.after]
            precedes += np.einsum("rasp,rasp->ras", moved[index], after) @ step.left.T
            after *= turns[index][..., None]
            afters.append(after)
            rest = (after @ back).sum(axis=1)
        slope = np.concatenate(reached[-2::-1], axis=1).mT[:, None] @ np.concatenate(afters, axis=2)
        before_suffix = slope @ suffix.mT
        np.matmul(before_suffix, stem.mT, out=slopes[0])
        np.matmul(prefix.mT, before_suffix, out=slopes[1])
        np.matmul(headed.mT, slope, out=slopes[2])
        _diagonal(slopes[1])[:] = _diagonal(slope)
        return float(np.log(odds).sum()), precedes

    def _forward(
        self, whole: Floats, before: Floats
    ) -> tuple[list[Floats], list[Floats], list[Floats]]:
        count, width, size, _ = self.shape
        logs = np.log(before) * (1 - np.eye(width))
        turns, reached, moved = [], [np.tile(np.eye(1, size), (count, 1, 1))], []
        for step in _steps(width):
            turn = np.exp(logs @ step.left) * step.allowed
            turns.append(turn / turn.sum(axis=1, keepdims=True))
            moved.append((reached[-1][:, None] @ whole) * turns[-1][..., None])
            reached.append(step.into @ moved[-1].reshape(count, -1, size))
        return turns, reached, moved

    def paths(
        self, weights: Sequence[Floats], before: Floats
    ) -> Iterator[list[tuple[int, tuple[int, int, int, int]]]]:
        """For each row, the atoms that are said, each with the four cuts around its three parts."""
        stem, headed, whole = _joined(weights)
        _, reached, moved = self._forward(whole, before)
        row = np.arange(len(self.rows))
        end, state, found = self.ends, np.zeros_like(row), []
        for index, step in reversed(list(enumerate(_steps(self.shape[1])))):
            ways = moved[index][row, :, :, end].reshape(len(row), -1) * step.into[state]
            atom, state = np.divmod(ways.argmax(axis=1), step.after.shape[1])
            start = (reached[index][row, state] * whole[row, atom, :, end]).argmax(axis=1)
            last = (headed[row, atom, start] * weights[2][row, atom, :, end]).argmax(axis=1)
            first = (weights[0][row, atom, start] * stem[row, atom, :, last]).argmax(axis=1)
            found.append(np.stack([self.atoms[row, atom], start, first, last, end], axis=1))
            end = start
        for path in np.stack(found[::-1], axis=1).tolist():
            yield [(atom, (a, b, c, d)) for atom, a, b, c, d in path if a < d]


def _diagonal(squares: Floats) -> Floats:
    view: Floats = np.einsum("...ii->...i", squares)
    return view


def _joined(weights: Sequence[Floats]) -> tuple[Floats, Floats, Floats]:
    """Stems; those with a prefix; whole pieces. An atom that is not said has no markers."""
    prefix, stem, suffix = weights
    said = stem.copy()
    _diagonal(said)[:] = 0
    headed = prefix @ said
    whole = headed @ suffix
    _diagonal(whole)[:] = _diagonal(stem)
    return said, headed, whole
