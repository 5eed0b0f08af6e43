"""The regression gate's test, and the smallest drop that it can be relied on to catch."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pytest_glossobench.metrics.intervals import (
    Scores,
    group_by_cluster,
    mean,
    standard_error,
    t_quantile,
)
from pytest_glossobench.metrics.paired import DIGITS, sign_flip_p

POWER = 0.8
_ENOUGH_TO_TELL_SIZE = 5
_HALVINGS = 30

Counts = NDArray[np.int64]


@dataclass(frozen=True, slots=True)
class Drop:
    """How one mode's scores fell between two runs."""

    before: tuple[tuple[float, ...], ...]
    """How far the earlier scores were above the lowest possible, by cluster."""
    losses: tuple[tuple[float, ...], ...]
    """What each case lost, by cluster; a gain is negative."""
    tolerance: float

    @classmethod
    def between(
        cls,
        before: Scores,
        after: Scores,
        clusters: Mapping[str, str],
        tolerance: float = 0.0,
        lowest: float = 0.0,
    ) -> "Drop":
        """Over the cases of `after`, which must all be in `before`."""
        earlier = {case: before[case] - lowest for case in after}
        losses = {case: round(before[case] - after[case], DIGITS) for case in after}
        return cls(
            tuple(map(tuple, group_by_cluster(earlier, clusters).values())),
            tuple(map(tuple, group_by_cluster(losses, clusters).values())),
            tolerance,
        )

    @property
    def can_fall(self) -> int:
        """How many clusters had any score to lose."""
        return sum(any(round(score, DIGITS) > 0 for score in group) for group in self.before)

    @property
    def exceeds_tolerance(self) -> bool:
        """On average, whether by chance or not."""
        return round(mean(it for group in self.losses for it in group) - self.tolerance, DIGITS) > 0

    def p(self) -> float:
        """One-sided, against a drop no greater than the tolerance."""
        return sign_flip_p(math.fsum(group) - self.tolerance * len(group) for group in self.losses)

    def catchable(self, level: float) -> float | None:
        """The true drop that gives p <= level four times in five; None if even the worst won't."""
        units = len(self.losses)
        if units < max(2, fewest_to_fail(level)):
            return None
        changes = [loss for group in self.losses if (loss := round(math.fsum(group), DIGITS))]
        if len(changes) > units / 2 and len(set(map(abs, changes))) > 1:
            factor = t_quantile(1 - level, units - 1) + t_quantile(POWER, units - 1)
            drop = self.tolerance + factor * standard_error(self.losses)
        else:
            drop = self._catchable_in_steps(changes, level)
        return drop if drop <= mean(score for group in self.before for score in group) else None

    def _catchable_in_steps(self, changes: list[float], level: float) -> float:
        """Where most cases hold still, a drop is a few that fall, and the normal formula fails."""
        step = _typical(changes)
        if len(changes) < _ENOUGH_TO_TELL_SIZE:
            step = max(step, _typical([math.fsum(group) for group in self.before]))
        if not step:
            return math.inf
        moved = math.fsum(change**2 for change in changes) / step**2
        net = abs(math.fsum(changes)) / step
        # A net change that chance cannot explain is signal, and says nothing about the noise.
        noise = max(0.0, moved - net) if net > 2 * math.sqrt(moved) else moved
        units = len(self.losses)
        size = sum(map(len, self.losses)) / units
        share = _share_that_must_fall(units, noise / units, self.tolerance * size / step, level)
        return share * step / size


def fewest_to_fail(level: float) -> int:
    """Fewer falls than this are never significant, however deep: k heads in a row have 2^-k."""
    return math.ceil(-math.log2(level))


def _typical(values: list[float]) -> float:
    """The one size that would give the same total size and sum of squares."""
    total = math.fsum(map(abs, values))
    return math.fsum(value**2 for value in values) / total if total else 0.0


def _share_that_must_fall(n: int, noise: float, tolerance: float, level: float) -> float:
    """Of n cases that move one step or none, a share `noise` moving either way by chance."""
    from scipy.special import bdtr, bdtrc

    rise = min(noise, 1.0) / 2
    chances = np.diff(bdtr(np.arange(n + 1), n, rise), prepend=0.0)
    rises = np.flatnonzero(chances > 1e-9)
    needed = _falls_needed(n, rises, tolerance, level)

    def power(share: float) -> float:
        caught = bdtrc(needed - 1, n - rises, min(1.0, (rise + share) / (1 - rise)))
        return float(chances[rises] @ caught)

    return _smallest(lambda share: power(share) >= POWER)


def _falls_needed(n: int, rises: Counts, tolerance: float, level: float) -> Counts:
    """For each number of rises, the fewest falls that are significant, or one more than can be."""
    from scipy.special import bdtrc, ndtri

    def significant(falls: Counts) -> NDArray[np.bool_]:
        if not tolerance:
            return np.asarray(bdtrc(falls - 1, falls + rises, 0.5) <= level)
        excess = falls - rises - n * tolerance
        squares = falls + rises - 2 * tolerance * (falls - rises) + n * tolerance**2
        return np.asarray(excess > ndtri(1 - level) * np.sqrt(squares))

    low, high = np.zeros_like(rises), n - rises + 1
    while (high - low > 1).any():
        middle = (low + high + 1) // 2
        enough = significant(middle)
        low, high = np.where(enough, low, middle), np.where(enough, middle, high)
    return np.maximum(high, np.minimum(fewest_to_fail(level), n - rises + 1))


def _smallest(suffices: Callable[[float], bool]) -> float:
    if not suffices(1.0):
        return math.inf
    low, high = 0.0, 1.0
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (low, middle) if suffices(middle) else (middle, high)
    return high
