"""The best one-to-one alignment of two graphs' nodes."""

import numpy as np

Edge = tuple[int, str, int]


def best_alignment(
    shape: tuple[int, int], gains: list[int], edges_a: list[Edge], edges_b: list[Edge]
) -> tuple[int, int]:
    from scipy.optimize import Bounds, LinearConstraint, milp
    from scipy.sparse import coo_array

    n, m = shape
    size = n * m
    both = [(s * m + u, t * m + v) for s, r, t in edges_a for u, q, v in edges_b if r == q]
    entries = [(row, x, 1) for x in range(size) for row in (x // m, n + x % m)]
    for k, ends in enumerate(both):
        for side, x in enumerate(ends):
            entries += [(n + m + 2 * k + side, x, -1), (n + m + 2 * k + side, size + k, 1)]
    rows, columns, values = zip(*entries, strict=True)
    cost = np.r_[np.bincount(np.array(gains, int), minlength=size), np.ones(len(both))]
    limits = np.r_[np.ones(n + m), np.zeros(2 * len(both))]
    matrix = coo_array((values, (rows, columns))).tocsr()
    found = milp(
        -cost, integrality=1, bounds=Bounds(0, 1), constraints=LinearConstraint(matrix, ub=limits)
    )
    return round(-found.fun), round(-found.fun)
