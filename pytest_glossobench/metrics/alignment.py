"""The best one-to-one alignment of two graphs' nodes, with a proof that it is the best.

A *cell* pairs a node of A with a node of B, and is numbered `a * width + b`. A *link* pairs two
edges that have the same role, and scores a point when the cells at both its ends are aligned.
Splitting each link's point between its ends leaves a linear assignment, whose value is an upper
bound and whose solution is an alignment. Subgradient steps tighten the split, and where a gap
remains the search branches on a cell.
"""

import heapq
import math
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
from numpy.typing import NDArray

Edge = tuple[int, str, int]
Floats = NDArray[np.float64]
Integers = NDArray[np.intp]
Mask = NDArray[np.bool_]

WORK_LIMIT = 100_000_000
"""Cells and links visited for one pair. Unlike seconds, it is the same on every machine."""
LINK_LIMIT = 500_000
"""Keeps memory in check: roles whose links would pass it count towards the bound only."""

_WORK_PER_ASSIGNMENT = 2000
_TIGHTENING_STEPS = 20
_STALLS_BEFORE_HALVING = 5
_CLIMBING_STEPS = 5
_ROUNDING = 1e-6


def best_alignment(
    shape: tuple[int, int], gains: list[int], edges_a: list[Edge], edges_b: list[Edge]
) -> tuple[int, int]:
    """The best score found, and a bound on any. `gains` lists a cell once for each point."""
    pairs, unsearched = _pair_edges(edges_a, edges_b)
    (nodes_a, degrees_a), (nodes_b, degrees_b) = _ends(edges_a, pairs[0]), _ends(edges_b, pairs[1])
    ends = nodes_a * shape[1] + nodes_b
    # An edge matches once at most. Saying so for the node with fewer such edges bounds tighter.
    edges = np.where(degrees_a <= degrees_b, pairs[0], len(edges_a) + pairs[1])
    root = _Branch(
        gains=np.bincount(np.array(gains, np.intp), minlength=math.prod(shape)).astype(float),
        ends=ends,
        rivalries=ends * (len(edges_a) + len(edges_b)) + edges,
        split=np.full(ends.shape[1], 0.5),
    )
    search = _Search(shape)
    bound = search.run(root)
    return search.best, bound + unsearched


def _pair_edges(edges_a: list[Edge], edges_b: list[Edge]) -> tuple[Integers, int]:
    """The links, as a row of A's edges and a row of B's, and the most that any left out can add."""
    by_role: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, edges in enumerate((edges_a, edges_b)):
        for index, (_, role, _) in enumerate(edges):
            by_role[role][side].append(index)
    of_a: list[int] = []
    of_b: list[int] = []
    unsearched = 0
    for in_a, in_b in by_role.values():
        if len(of_a) + len(in_a) * len(in_b) > LINK_LIMIT:
            unsearched += min(len(in_a), len(in_b))
        else:
            of_a += sorted(in_a * len(in_b))
            of_b += in_b * len(in_a)
    return np.array([of_a, of_b], np.intp), unsearched


def _ends(edges: list[Edge], picks: Integers) -> tuple[Integers, Integers]:
    """The picked edges' sources and targets, and how many edges of that role each has."""
    leaving = Counter([edge[:2] for edge in edges])
    entering = Counter([edge[1:] for edge in edges])
    rows = [(edge[0], edge[2], leaving[edge[:2]], entering[edge[1:]]) for edge in edges]
    table = np.array(rows, np.intp).reshape(-1, 4)[picks].T
    return table[:2], table[2:]


@dataclass(frozen=True, slots=True)
class _Branch:
    """What is left to decide once some cells have been aligned or ruled out."""

    gains: Floats
    ends: Integers
    """Each link's source cell (row 0) and target cell (row 1)."""
    rivalries: Integers
    """Of the link ends that share a number here, one at most can score."""
    split: Floats
    """The share of each link's point that goes to its source."""
    banked: float = 0.0

    def without(self, cells: Integers | int) -> "_Branch":
        allowed = np.ones(len(self.gains), bool)
        allowed[cells] = False
        kept = allowed[self.ends].all(axis=0)
        ends, rivalries = self.ends[:, kept], self.rivalries[:, kept]
        return _Branch(self.gains * allowed, ends, rivalries, self.split[kept], self.banked)

    def aligning(self, cell: int, width: int) -> "_Branch":
        size = len(self.gains)
        gains = self.gains + np.bincount(self.ends[::-1][self.ends == cell], minlength=size)
        row, column = divmod(cell, width)
        taken = np.r_[row * width : (row + 1) * width, column:size:width]
        return replace(self, gains=gains, banked=self.banked + gains[cell]).without(taken)


class _Search:
    """Best-first branch and bound."""

    def __init__(self, shape: tuple[int, int]) -> None:
        self.shape = shape
        self.best = 0
        self.work = 0

    def run(self, root: _Branch) -> int:
        """Raise `best` as far as the work limit allows, and return the bound that is left."""
        order = count()
        queue = [(-math.inf, next(order), root)]
        while queue and self.can_improve(-queue[0][0]) and self.work < WORK_LIMIT:
            negated, _, branch = heapq.heappop(queue)
            if unsettled := self.tighten(branch):
                bound, branch, cell = unsettled
                for child in (branch.aligning(cell, self.shape[1]), branch.without(cell)):
                    heapq.heappush(queue, (max(negated, -bound), next(order), child))
        return max(self.best, int(_ROUNDING - queue[0][0])) if queue else self.best

    def can_improve(self, bound: float) -> bool:
        return bound + _ROUNDING >= self.best + 1

    def tighten(self, branch: _Branch) -> tuple[float, _Branch, int] | None:
        """The branch's bound, its best split and its most disputed cell, unless it is settled."""
        size, ends, split = len(branch.gains), branch.ends.ravel(), branch.split
        _, first, rivalry = np.unique(
            branch.rivalries.ravel(), return_index=True, return_inverse=True
        )
        bound, rate, stalls = math.inf, 1.0, 0
        votes, disputes = np.zeros(size), np.full(len(split), _ROUNDING)
        for _ in range(_TIGHTENING_STEPS):
            shares, largest = np.concatenate((split, 1 - split)), np.zeros(len(first))
            np.maximum.at(largest, rivalry, shares)
            weights = branch.gains + np.bincount(ends[first], largest, size)
            aligned = self.assign(branch, weights)
            value = branch.banked + weights[aligned].sum()
            if value < bound - _ROUNDING:
                bound, tightest, stalls = value, split, 0
            elif (stalls := stalls + 1) % _STALLS_BEFORE_HALVING == 0:
                rate /= 2
            if not self.can_improve(bound):
                return None
            slope = _slope(aligned[ends] & (shares == largest[rivalry]), rivalry, split)
            votes += aligned
            disputes += abs(slope)
            step = rate * (value - self.best) / ((slope * slope).sum() or 1)
            split = (split - step * slope).clip(0, 1)
        self.climb(branch, votes / _TIGHTENING_STEPS)
        cell = int(np.bincount(ends, np.tile(disputes, 2)).argmax())
        return bound, replace(branch, split=tightest), cell

    def climb(self, branch: _Branch, belief: Floats) -> None:
        """Align the neighbours of likely cells. A good score found early prunes most branches."""
        ends, far_ends = branch.ends.ravel(), branch.ends[::-1].ravel()
        for _ in range(_CLIMBING_STEPS):
            weights = branch.gains + np.bincount(ends, belief[far_ends], len(belief))
            belief = (belief + self.assign(branch, weights)) / 2

    def assign(self, branch: _Branch, weights: Floats) -> Mask:
        """The heaviest alignment, whose true score becomes `best` if it is."""
        from scipy.optimize import linear_sum_assignment

        rows, columns = linear_sum_assignment(weights.reshape(self.shape), maximize=True)
        aligned = np.zeros(len(weights), bool)
        aligned[rows * self.shape[1] + columns] = True
        links = np.count_nonzero(aligned[branch.ends[0]] & aligned[branch.ends[1]])
        self.best = max(self.best, int(branch.banked + branch.gains[aligned].sum() + links))
        self.work += _WORK_PER_ASSIGNMENT + len(weights) + branch.ends.size
        return aligned


def _slope(counted: Mask, rivalry: Integers, split: Floats) -> Floats:
    """How the bound moves with each link's split, given the link ends that it counted."""
    claims = (counted / np.maximum(np.bincount(rivalry, counted), 1)[rivalry]).reshape(2, -1)
    slope: Floats = claims[0] - claims[1]
    slope[np.where(slope > 0, split == 0, split == 1)] = 0
    return slope
