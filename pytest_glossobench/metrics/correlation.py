"""Rank agreement between two benchmarks' scores for the same models."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import permutations
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Convergence = Literal["converged", "weak", "divergent"]

FEWEST = 5
"""With four, even perfect agreement has p = 0.083."""
_MOST_LISTED = 8
_DRAWS = 19_999


@dataclass(frozen=True, slots=True)
class Agreement:
    n: int
    spearman_rho: float | None
    kendall_tau: float | None
    p: float | None
    """Two-sided, for rho, by permutation."""
    verdict: Convergence | None
    reason: str
    """Why there is no verdict."""


def rank_agreement(ours: Mapping[str, float], theirs: Mapping[str, float]) -> Agreement:
    from scipy import stats

    shared = sorted(ours.keys() & theirs.keys())
    n = len(shared)
    x, y = ([scores[name] for name in shared] for scores in (ours, theirs))
    too_few = f"a verdict needs {FEWEST} ids in both files, and there are {n}" if n < FEWEST else ""
    if len(set(x)) < 2 or len(set(y)) < 2:
        return Agreement(n, None, None, None, None, too_few or "one file's scores are all equal")
    a, b = (stats.rankdata(values) - (n + 1) / 2 for values in (x, y))
    # Rounded, so that a rho of exactly 0.7 falls on the right side of its threshold.
    rho = round(float(a @ b / np.sqrt((a @ a) * (b @ b))), 12)
    tau = round(float(stats.kendalltau(x, y).statistic), 12)
    verdict: Convergence = "converged" if rho >= 0.7 else "weak" if rho >= 0.5 else "divergent"
    return Agreement(n, rho, tau, _permutation_p(a, b), None if too_few else verdict, too_few)


def _permutation_p(a: NDArray[np.float64], b: NDArray[np.float64]) -> float:
    """Centred ranks are halves, so their products compare exactly."""
    observed = abs(a @ b)
    if len(b) <= _MOST_LISTED:
        return float(np.mean(np.abs(np.array(list(permutations(b))) @ a) >= observed))
    generator = np.random.RandomState(0)
    reached = sum(bool(abs(generator.permutation(b) @ a) >= observed) for _ in range(_DRAWS))
    return (reached + 1) / (_DRAWS + 1)
