"""95% intervals for a mean score.

The bootstrap here is Rubin's Bayesian one, with half a case added at each end of the scores: on
passes and failures that is Jeffreys' interval. Its quantiles come from its first three cumulants,
which have a closed form, so no random draw ties a published figure to a version of NumPy.
"""

import math
import operator
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

Bounds = tuple[float, float]
Scores = Mapping[str, float]

UNIT = (0.0, 1.0)
FEW_CLUSTERS = 10
_Z = 1.959963984540054
_PRIOR = 0.5
_NEGLIGIBLE = 1e-12


@dataclass(frozen=True, slots=True)
class Interval:
    ci: tuple[float, float] | None
    method: str
    """`wilson`, `bootstrap`, `cluster bootstrap`, `joint bootstrap`, `t` or `none`."""
    cluster_means: dict[str, float] = field(default_factory=dict)
    """Each cluster's mean, where there are too few for a bootstrap."""


def mean(scores: Iterable[float]) -> float:
    """The same to the last bit in any order."""
    values = list(scores)
    return math.fsum(values) / len(values)


def mean_interval(
    scores: Scores,
    clusters: Mapping[str, str] | None = None,
    *,
    pass_fail: bool = False,
    bounds: Bounds | None = UNIT,
) -> Interval:
    """For the mean over cases. A case that `clusters` omits is a cluster of its own."""
    groups = group_by_cluster(scores, clusters or {})
    clustered = len(groups) < len(scores)
    few = len(groups) < FEW_CLUSTERS
    shown = {name: mean(group) for name, group in groups.items()} if clustered and few else {}
    if len(groups) < 2:
        return Interval(None, "none", shown)
    estimate = mean(scores.values())
    if not clustered and (pass_fail or (bounds == UNIT and set(scores.values()) <= {0, 1})):
        return Interval(wilson(estimate, len(scores)), "wilson")
    means = [mean(group) for group in groups.values()]
    if bounds and max(means) - min(means) < _NEGLIGIBLE:
        return Interval(_without_spread(estimate, len(groups), bounds), "wilson", shown)
    if few:
        half = t_quantile(0.975, len(groups) - 1) * standard_error(list(groups.values()))
        return Interval(_around(estimate, (estimate - half, estimate + half), bounds), "t", shown)
    ci = _around(estimate, _bootstrap([(1.0, groups)], bounds), bounds)
    return Interval(ci, "cluster bootstrap" if clustered else "bootstrap")


def joint_interval(
    scores: Mapping[str, Scores],
    weights: Mapping[str, float],
    clusters: Mapping[str, str] | None = None,
    *,
    bounds: Bounds | None = UNIT,
    within_axes: bool = False,
) -> Interval:
    """For the weighted mean of the axes' means. A case is reweighted on all its axes at once.

    `within_axes` keeps it inside the weighted means of the axes' own limits.
    """
    axes = [axis for axis in sorted(scores) if weights.get(axis, 0) > 0]
    groups = [group_by_cluster(scores[axis], clusters or {}) for axis in axes]
    if not axes or min(map(len, groups)) < 2:
        return Interval(None, "none")
    if len(axes) == 1:
        return mean_interval(scores[axes[0]], clusters, bounds=bounds)
    total = math.fsum(weights[axis] for axis in axes)
    estimate = math.fsum(weights[axis] * mean(scores[axis].values()) for axis in axes) / total
    shares = [weights[axis] / total for axis in axes]
    ci = _bootstrap(list(zip(shares, groups, strict=True)), bounds)
    if within_axes:
        own = [mean_interval(scores[axis], clusters, bounds=bounds).ci or ci for axis in axes]
        low, high = (math.fsum(map(operator.mul, shares, ends)) for ends in zip(*own, strict=True))
        bounds = low, high
    return Interval(_around(estimate, ci, bounds), "joint bootstrap")


def wilson(rate: float, n: int) -> tuple[float, float]:
    centre = (rate * n + _Z**2 / 2) / (n + _Z**2)
    half = _Z * math.sqrt(n * rate * (1 - rate) + _Z**2 / 4) / (n + _Z**2)
    return _around(rate, (centre - half, centre + half), UNIT)


def group_by_cluster(scores: Scores, clusters: Mapping[str, str]) -> dict[str, list[float]]:
    groups: dict[str, list[float]] = defaultdict(list)
    names = set(clusters.values())
    for case in sorted(scores):
        # A lone case must not fall into a cluster that happens to bear its id.
        alone = f"case {case}" if case in names else case
        groups[clusters.get(case, alone)].append(scores[case])
    return dict(groups)


def standard_error(groups: Sequence[Sequence[float]]) -> float:
    """Of the mean over all cases, when only the groups are independent of each other."""
    estimate = mean(score for group in groups for score in group)
    squares = math.fsum((math.fsum(group) - estimate * len(group)) ** 2 for group in groups)
    return math.sqrt(squares * len(groups) / (len(groups) - 1)) / sum(map(len, groups))


def t_quantile(level: float, degrees: int) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(degrees, level))


def _without_spread(estimate: float, n: int, bounds: Bounds) -> tuple[float, float]:
    """Wilson's limit on the share of cases that differ, each taken to be as far off as can be."""
    share = wilson(0.0, n)[1]
    return estimate + share * (bounds[0] - estimate), estimate + share * (bounds[1] - estimate)


def _bootstrap(
    axes: Sequence[tuple[float, Mapping[str, Sequence[float]]]], bounds: Bounds | None
) -> tuple[float, float]:
    """Each cluster has an exponential weight, and moves the result by its `pull` for each unit."""
    centre = 0.0
    pulls: dict[str, float] = defaultdict(float)
    added: list[float] = []
    for weight, groups in axes:
        ends = _ends([mean(group) for group in groups.values()], bounds)
        cases = sum(map(len, groups.values()))
        size = cases / len(groups)
        mass = cases + 2 * _PRIOR * size
        total = math.fsum(score for group in groups.values() for score in group)
        smoothed = (total + _PRIOR * size * sum(ends)) / mass
        centre += weight * smoothed
        for name, group in groups.items():
            pulls[name] += weight * (math.fsum(group) - smoothed * len(group)) / mass
        added += [weight * size * (end - smoothed) / mass for end in ends]
    second, third = (
        math.fsum(pull**power for pull in pulls.values())
        + _PRIOR * math.fsum(pull**power for pull in added)
        for power in (2, 3)
    )
    spread = math.sqrt(second)
    skew = 2 * third / spread**3 if spread > _NEGLIGIBLE else 0.0
    t = t_quantile(0.975, min(len(groups) for _, groups in axes) - 1)
    return centre + spread * _skewed(-t, skew), centre + spread * _skewed(t, skew)


def _ends(means: Sequence[float], bounds: Bounds | None) -> tuple[float, float]:
    """Where the added half cases lie: twice as far apart as the extremes, where there is room.

    A sample tends to miss a long tail. The more its scores tie, the less it says of how far the
    rare other ones reach, and the nearer the ends go to the bounds.
    """
    low, high = min(means), max(means)
    seen = high - low
    if bounds is None:
        return low - seen / 2, high + seen / 2
    room = bounds[1] - bounds[0] - seen
    tied = (max(Counter(round(value, 12) for value in means).values()) - 1) / (len(means) - 1)
    reach = max(tied, seen / room) if seen < room else 1.0
    return low + reach * (bounds[0] - low), high + reach * (bounds[1] - high)


def _skewed(quantile: float, skew: float) -> float:
    """Wilson and Hilferty's quantile of a standardised gamma, written to hold at zero skew."""
    shifted = quantile - skew / 6
    step = shifted * skew / 6
    return shifted * (1 + step + step**2 / 3)


def _around(estimate: float, ci: tuple[float, float], bounds: Bounds | None) -> tuple[float, float]:
    floor, ceiling = bounds or (-math.inf, math.inf)
    return min(estimate, max(floor, ci[0])), max(estimate, min(ceiling, ci[1]))
