"""Statistics for a study, whose sample is a few independent units, such as chains or seeds."""

import math
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from pytest_glossobench.metrics.intervals import Bounds, mean, t_quantile
from pytest_glossobench.metrics.structure import Floats, numbered, ranks

ANYWHERE = (-math.inf, math.inf)
FEWEST_TO_CORRELATE = 4
_NEGLIGIBLE = 1e-12


class Tested(NamedTuple):
    """A figure with its 95% interval and its two-sided p against 0, where the units allow them."""

    value: float
    ci: Bounds | None = None
    p: float | None = None


def band(values: Sequence[float], bounds: Bounds = ANYWHERE) -> Bounds | None:
    """Student's interval for the mean, within `bounds`, and longer on the side of a long tail.

    Scores near a limit are skewed, and Student's own interval then covers about 90%. The extra
    length is the first term of the Cornish-Fisher expansion of t (Johnson 1978), and at most t.
    """
    if (n := len(values)) < 2:
        return None
    centre, error = mean(values), _standard_error(values)
    t, extra = t_quantile(0.975, n - 1), 0.0
    if n > 2 and error > _NEGLIGIBLE:
        cubes = math.fsum(((value - centre) / error) ** 3 for value in values)
        extra = cubes / (n * (n - 1) * (n - 2)) * (2 * t * t + 1) / 6
        extra = max(-t, min(t, extra * (1 + 6 / n)))  # Few values understate their skew.
    low, high = centre - error * (t - min(extra, 0)), centre + error * (t + max(extra, 0))
    return min(centre, max(bounds[0], low)), max(centre, min(bounds[1], high))


def slope(xs: Sequence[float], ys: Sequence[float]) -> float | None:
    """By least squares. None without two different xs."""
    if len(set(xs)) < 2:
        return None
    if len(set(ys)) < 2:
        return 0.0
    x0, y0 = mean(xs), mean(ys)
    products = math.fsum((x - x0) * (y - y0) for x, y in zip(xs, ys, strict=True))
    return products / math.fsum((x - x0) ** 2 for x in xs)


def student(values: Sequence[float]) -> Tested:
    """The one-sample t-test of their mean."""
    centre, n = mean(values), len(values)
    if n < 2:
        return Tested(centre)
    if (error := _standard_error(values)) <= _NEGLIGIBLE * abs(centre):
        # With no spread t is undefined. This is the chance that all agree in sign by luck.
        return Tested(centre, (centre, centre), 2.0 ** (1 - n) if centre else 1.0)
    return _by_t(centre, error, n - 1)


def rank_correlation(
    xs: Sequence[float], ys: Sequence[float], clusters: Sequence[Hashable]
) -> Tested | None:
    """Spearman's, tested by leaving out each cluster in turn. None if either side is constant."""
    x, y = (ranks(np.array(each, float)) - (len(each) + 1) / 2 for each in (xs, ys))
    if not (x.any() and y.any()):
        return None
    groups = numbered(clusters)
    sums = np.array([np.bincount(groups, each) for each in (None, x, y, x * x, y * y, x * y)])
    whole = sums.sum(1, keepdims=True)
    rho, without, count = float(_pearson(whole)[0]), _pearson(whole - sums), sums.shape[1]
    if count < FEWEST_TO_CORRELATE or np.isnan(without).any():
        return Tested(rho)
    # On Fisher's scale, so that the interval stays within -1 and 1.
    z, *others = np.arctanh(np.clip([rho, *without], _NEGLIGIBLE - 1, 1 - _NEGLIGIBLE)).tolist()
    # A few clusters can agree by luck, but clustering never makes a correlation surer.
    error = max((count - 1) * _standard_error(others), 1 / math.sqrt(len(x) - 3))
    _, ci, p = _by_t(z, error, count - 1)
    assert ci
    return Tested(rho, (min(rho, math.tanh(ci[0])), max(rho, math.tanh(ci[1]))), p)


def _pearson(sums: Floats) -> Floats:
    n, x, y, xx, yy, xy = sums
    spreads = (n * xx - x * x) * (n * yy - y * y)
    return np.asarray((n * xy - x * y) / np.sqrt(np.where(spreads > 0, spreads, np.nan)))


def _by_t(value: float, error: float, degrees: int) -> Tested:
    from scipy.special import stdtr

    half = t_quantile(0.975, degrees) * error
    p = float(2 * stdtr(degrees, -abs(value) / error))
    return Tested(value, (value - half, value + half), p)


def _standard_error(values: Sequence[float]) -> float:
    centre, n = mean(values), len(values)
    return math.sqrt(math.fsum((value - centre) ** 2 for value in values) / (n * (n - 1)))
