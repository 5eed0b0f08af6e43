"""Paired tests: could the differences between two runs' scores on the same cases be chance?"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

import numpy as np

from pytest_glossobench.frozen import Frozen
from pytest_glossobench.metrics.intervals import (
    Scores,
    group_by_cluster,
    joint_interval,
    mean,
    mean_interval,
    standard_error,
)

DIGITS = 12
"""Scores that agree to this many decimals are equal."""
_MDE_FACTOR = 2.80
_MOST_OUTCOMES = 2**18
_DRAWS = 19_999
_CELLS_AT_ONCE = 2**21


class Difference(Frozen):
    """A minus B. A subclass says what A and B are."""

    n: int = 0
    diff: float
    ci: tuple[float, float] | None = None
    p: float
    """Two-sided, but for a gate's."""
    p_holm: float = 1.0
    p_bh: float = 1.0
    """`corrected` gives these two. Until then, nothing is significant."""
    effect_size: float | None = None
    """The mean difference in standard deviations of the differences (Cohen's d_z)."""
    mde: float | None = None
    """The true difference that would be found 80% of the time at a two-sided 5%."""


DifferenceT = TypeVar("DifferenceT", bound=Difference)


def corrected(family: Iterable[DifferenceT]) -> list[DifferenceT]:
    """The tests, with each p adjusted for their number."""
    tests = list(family)
    ps = [test.p for test in tests]
    adjusted = zip(tests, holm(ps), benjamini_hochberg(ps), strict=True)
    return [test.replace(p_holm=strict, p_bh=mild) for test, strict, mild in adjusted]


def mean_difference(
    differences: Scores, clusters: Mapping[str, str] | None = None, span: float = 1.0
) -> Difference:
    """`span` is the width of the scores' range, and may be infinite."""
    bounds = (-span, span) if math.isfinite(span) else None
    groups = list(group_by_cluster(differences, clusters or {}).values())
    diff = mean(differences.values())
    return Difference(
        n=len(differences),
        diff=diff,
        ci=mean_interval(differences, clusters, bounds=bounds).ci,
        p=_two_sided(map(math.fsum, groups)),
        effect_size=_effect_size(diff, differences.values()),
        mde=_MDE_FACTOR * standard_error(groups) if len(groups) > 1 else None,
    )


def joint_difference(
    differences: Mapping[str, Scores],
    weights: Mapping[str, float],
    clusters: Mapping[str, str] | None = None,
) -> Difference:
    """Of the weighted mean over axes. A case's differences on all axes change sign together."""
    total = math.fsum(weights.values())
    shares: dict[str, float] = defaultdict(float)
    residuals: dict[str, float] = defaultdict(float)
    for axis in sorted(weights):
        centre = mean(differences[axis].values())
        weight = weights[axis] / total / len(differences[axis])
        for case, difference in differences[axis].items():
            shares[case] += weight * difference
            residuals[case] += weight * (difference - centre)
    n, diff = len(shares), math.fsum(shares.values())
    scaled = {case: n * residual for case, residual in residuals.items()}
    groups = list(group_by_cluster(scaled, clusters or {}).values())
    return Difference(
        n=n,
        diff=diff,
        ci=joint_interval(differences, weights, clusters, bounds=(-1.0, 1.0)).ci,
        p=_two_sided(n * math.fsum(it) for it in group_by_cluster(shares, clusters or {}).values()),
        effect_size=_effect_size(diff, scaled.values()),
        mde=_MDE_FACTOR * standard_error(groups) if len(groups) > 1 else None,
    )


def welch(a: Sequence[float], b: Sequence[float]) -> Difference:
    """Of the means of two independent samples, of two or more each, by Welch's t-test."""
    from scipy.special import stdtr, stdtrit

    n, diff = len(a) + len(b), mean(a) - mean(b)
    spread_a, spread_b = (standard_error([[value] for value in side]) ** 2 for side in (a, b))
    error = math.sqrt(spread_a + spread_b)
    if not round(error, DIGITS):
        # With no spread t is undefined. This is the chance that a shuffle parts them as cleanly.
        p = min(1.0, 2 / math.comb(n, len(a))) if round(diff, DIGITS) else 1.0
        return Difference(n=n, diff=diff, p=p)
    degrees = error**4 / (spread_a**2 / (len(a) - 1) + spread_b**2 / (len(b) - 1))
    half = float(stdtrit(degrees, 0.975)) * error
    p = float(2 * stdtr(degrees, -abs(diff) / error))
    return Difference(n=n, diff=diff, ci=(diff - half, diff + half), p=p, mde=_MDE_FACTOR * error)


def sign_flip_p(differences: Iterable[float]) -> float:
    """The chance of a sum at least this high, were each difference's sign a coin toss.

    Exact where the sums can be listed, as for passes and failures; else from seeded draws.
    """
    changes = [change for value in differences if (change := round(value, DIGITS))]
    sizes = sorted(map(abs, changes))
    # A sum that ties with the observed one must count, whatever its rounding.
    observed = math.fsum(changes) - len(changes) * 10.0 ** (1 - DIGITS)
    counts = Counter(sizes)
    if sum(math.log(count + 1) for count in counts.values()) <= math.log(_MOST_OUTCOMES):
        return _exact_tail(counts, observed)
    return _sampled_tail(sizes, observed)


def holm(ps: Sequence[float]) -> list[float]:
    """Adjusted so that the chance of any false discovery is held."""
    adjusted, highest = [0.0] * len(ps), 0.0
    for rank, index in enumerate(sorted(range(len(ps)), key=ps.__getitem__)):
        adjusted[index] = highest = min(1.0, max(highest, (len(ps) - rank) * ps[index]))
    return adjusted


def benjamini_hochberg(ps: Sequence[float]) -> list[float]:
    """Adjusted so that the expected share of false discoveries is held."""
    adjusted, lowest = [0.0] * len(ps), 1.0
    for rank, index in enumerate(sorted(range(len(ps)), key=ps.__getitem__, reverse=True)):
        adjusted[index] = lowest = min(lowest, ps[index] * len(ps) / (len(ps) - rank))
    return adjusted


def _two_sided(differences: Iterable[float]) -> float:
    values = list(differences)
    sign = math.copysign(1.0, math.fsum(values))
    return min(1.0, 2 * sign_flip_p(sign * value for value in values))


def _effect_size(diff: float, differences: Iterable[float]) -> float | None:
    values = sorted(differences)
    spread = float(np.std(values, ddof=1)) if len(values) > 1 else 0.0
    return diff / spread if round(spread, DIGITS) else None


def _exact_tail(counts: Mapping[float, int], observed: float) -> float:
    sums, chances = np.zeros(1), np.ones(1)
    for size, count in counts.items():
        sums = np.add.outer(sums, size * np.arange(-count, count + 1, 2)).ravel()
        chances = np.multiply.outer(chances, _coin_tosses(count)).ravel()
    return min(1.0, float(chances[sums >= observed].sum()))


def _coin_tosses(count: int) -> list[float]:
    """The chance of each number of heads."""
    chances, ways, total = [], 1, 2**count
    for heads in range(count + 1):
        chances.append(ways / total)
        ways = ways * (count - heads) // (heads + 1)
    return chances


def _sampled_tail(sizes: Sequence[float], observed: float) -> float:
    # RandomState's stream is frozen, so a p stays the same under every version of NumPy.
    generator = np.random.RandomState(0)
    values, step = np.array(sizes), max(1, _CELLS_AT_ONCE // len(sizes))
    reached = 0
    for start in range(0, _DRAWS, step):
        rows = min(step, _DRAWS - start)
        octets = generator.randint(256, size=(rows, -(-len(sizes) // 8)), dtype=np.uint8)
        heads = np.unpackbits(octets, axis=1, count=len(sizes))
        reached += int((2 * np.einsum("ij,j", heads, values) - values.sum() >= observed).sum())
    return (reached + 1) / (_DRAWS + 1)
