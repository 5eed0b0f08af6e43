"""Finds where a series of messages rises to a new level, and tests that against chance."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Series = NDArray[np.float64]

SHUFFLES = 999
_MOST_POINTS = 400
"""A longer series is tested on the means of this many stretches, so that its cost is bounded."""
_MOST_ALIKE = 0.9


class Change(NamedTuple):
    place: int
    """Of the first point at the new level."""
    p: float


def ranked(values: Sequence[float], groups: Sequence[Hashable]) -> Series:
    """Each value's rank within its group, from -0.5 to 0.5, so that who speaks is no change."""
    places: dict[Hashable, list[int]] = {}
    for place, group in enumerate(groups):
        places.setdefault(group, []).append(place)
    given, ranks = np.asarray(values), np.zeros(len(values))
    for own in places.values():
        _, which, counts = np.unique(given[own], return_inverse=True, return_counts=True)
        ranks[own] = (np.cumsum(counts) - counts / 2)[which] / len(own) - 0.5
    return ranks


def rise(series: Series, earliest: float, latest: float) -> Change:
    """The best split between these shares of the way, and how often a shuffle splits as well.

    Neighbouring messages are alike, so a shuffle is calmer than real talk that has not changed.
    The evidence is cut by the factor that this likeness adds to the variance of a sum.
    """
    heights = _heights(series, earliest, latest)
    place = int(heights.argmax()) + 1
    if heights.max() <= 1e-9:
        return Change(place, 1.0)
    if len(series) > _MOST_POINTS:
        series = np.array([part.mean() for part in np.array_split(series, _MOST_POINTS)])
        heights = _heights(series, earliest, latest)
    evidence = heights.max() / np.sqrt(_inflation(series, int(heights.argmax()) + 1))
    shuffles = np.random.default_rng(0).permuted(np.tile(series, (SHUFFLES, 1)), axis=1)
    as_high = _heights(shuffles, earliest, latest).max(axis=1) >= evidence - 1e-9
    return Change(place, (int(as_high.sum()) + 1) / (SHUFFLES + 1))


def _heights(series: Series, earliest: float, latest: float) -> Series:
    """For each split, how far the later mean lies above the earlier, over its standard error."""
    count = series.shape[-1]
    before = np.arange(1, count)
    sums = np.cumsum(series.mean(axis=-1, keepdims=True) - series, axis=-1)[..., :-1]
    allowed = (before >= max(2, earliest * count)) & (before <= min(count - 3, latest * count))
    return np.where(allowed, sums / np.sqrt(before * (count - before) / count), 0)


def _inflation(series: Series, place: int) -> float:
    """How much the likeness of neighbours adds to the variance, the change itself aside.

    Their correlation is taken at a distance of two as well, since two speakers take turns.
    """
    rest = np.concatenate([part - part.mean() for part in np.split(series, [place])])
    if (spread := rest @ rest) < 1e-12:
        return 1.0
    alike = max(rest[lag:] @ rest[:-lag] / spread for lag in (1, 2))
    # Fitting the best two means makes it come out too low, and most so in a short series.
    alike = np.clip(alike + (2 + 8 * alike) / len(series), 0, _MOST_ALIKE)
    return float(1 + spread / (series.var() * len(series)) * 2 * alike / (1 - alike))
