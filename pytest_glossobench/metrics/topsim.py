"""Topographic similarity: whether meanings that are close get messages that are close."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from pytest_glossobench.metrics.structure import Integers, Message, Undefined, numbered, ranks

Correlation = Literal["spearman", "pearson"]
Matrix = NDArray[np.float64]

PERMUTATIONS = 999
_DIGITS = 12
"""Distances that differ only by floating-point error must tie when they are ranked."""


@dataclass(frozen=True, slots=True)
class Distances:
    """Between all pairs of rows, as two square matrices."""

    messages: Matrix
    meanings: Matrix

    def head(self, rows: int) -> "Distances":
        return Distances(self.messages[:rows, :rows], self.meanings[:rows, :rows])


def message_distances(messages: Sequence[Message]) -> Matrix:
    """Edit distance over the longer length."""
    codes: dict[Hashable, int] = {}
    coded = [[codes.setdefault(symbol, len(codes)) for symbol in each] for each in messages]
    return np.asarray(cdist(coded, coded, scorer=Levenshtein.normalized_distance, dtype=np.float64))


def categorical_distances(values: Sequence[Hashable]) -> NDArray[np.bool_]:
    codes = numbered(values)
    return np.asarray(codes[:, None] != codes)


def circular_distances(values: Sequence[float | None], period: float) -> Matrix:
    """The shorter way round, over half the period. A missing value is 1 away from any other."""
    turns, codes = np.unique(np.array(values, float) % period / period, return_inverse=True)
    apart = abs(turns[:, None] - turns)
    table = np.nan_to_num(2 * np.minimum(apart, 1 - apart), nan=1)
    np.fill_diagonal(table, 0)
    return np.asarray(table[np.ix_(codes, codes)])


def vector_distances(vectors: Matrix, metric: Literal["sqeuclidean", "cosine"]) -> Matrix:
    from scipy.spatial.distance import pdist, squareform

    return np.asarray(squareform(pdist(vectors, metric)))


def topsim(distances: Distances, correlation: Correlation) -> float:
    messages, meanings = _standardised(distances, correlation)
    return float((messages * meanings).sum())


def topsim_without_each(
    distances: Distances, correlation: Correlation, groups: Integers
) -> tuple[float, dict[int, float]]:
    """Also with each group of rows left out. The pairs that stay keep their ranks."""
    x, y = _standardised(distances, correlation)
    span = int(groups.max()) + 1
    pairs = (groups[:, None] * span + groups)[_above_diagonal(len(groups))]
    blocks = np.array(
        [np.bincount(pairs, each, span * span) for each in (None, x, y, x * x, y * y, x * y)]
    ).reshape(-1, span, span)
    kept = blocks.sum((1, 2))[:, None] - blocks.sum(1) - blocks.sum(2) + blocks.diagonal(0, 1, 2)
    without = {}
    for group in np.unique(groups).tolist():
        n, sx, sy, sxx, syy, sxy = kept[:, group]
        spreads = n * sxx - sx * sx, n * syy - sy * sy
        if min(spreads) > 1e-9:
            without[group] = float((n * sxy - sx * sy) / np.sqrt(spreads[0] * spreads[1]))
    return float((x * y).sum()), without


def mantel_p(distances: Distances, correlation: Correlation, seed: int) -> float:
    """One-sided: how often messages dealt to the rows at random correlate as well as these do."""
    size = len(distances.messages)
    above = _above_diagonal(size)
    messages = np.zeros((size, size))
    messages[above], meanings = _standardised(distances, correlation)
    cells = (messages + messages.T).ravel()
    # The messages' side sums to 0, so the pairs at the commonest distance can be left out.
    values, counts = np.unique(meanings, return_counts=True)
    meanings -= values[counts.argmax()]
    first, second, weights = (it[meanings != 0] for it in (*above.nonzero(), meanings))

    def correlated(order: Integers) -> float:
        dealt = cells.take((order * size).take(first) + order.take(second))
        return float(np.einsum("i,i", dealt, weights))

    observed = correlated(np.arange(size)) - 10**-_DIGITS
    # Unlike Generator's, RandomState's stream is the same in every version of NumPy.
    generator = np.random.RandomState(seed % 2**32)
    reached = sum(correlated(generator.permutation(size)) >= observed for _ in range(PERMUTATIONS))
    return (reached + 1) / (PERMUTATIONS + 1)


def _standardised(distances: Distances, correlation: Correlation) -> list[Matrix]:
    """Each pair once, centred and scaled so that the dot product is the correlation."""
    size = len(distances.messages)
    if size < 3:
        raise Undefined(f"it needs 3 rows with slots and a message, and there are {size}")
    above, vectors = _above_diagonal(size), []
    for name, matrix in (("messages", distances.messages), ("meanings", distances.meanings)):
        values = matrix[above].round(_DIGITS)
        if values.min() == values.max():
            raise Undefined(f"every pair of {name} is the same distance apart")
        centred = ranks(values) if correlation == "spearman" else values
        centred -= centred.mean()
        vectors.append(centred / np.sqrt((centred * centred).sum()))
    return vectors


def _above_diagonal(size: int) -> NDArray[np.bool_]:
    return ~np.tri(size, dtype=bool)
