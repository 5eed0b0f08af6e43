"""Chunks: runs of items that are batched together, and so go to one worker.

They follow from the node ids alone, which is all that xdist's controller knows of the items.
"""

import math
from collections.abc import Collection, Sequence
from itertools import groupby, pairwise


def chunks_of(
    nodeids: Sequence[str], modules: Collection[str], most_cases: int, workers: int
) -> dict[int, range]:
    """For the index of each item of the given modules, the indices of its chunk."""
    chunks: dict[int, range] = {}
    for module, indices in groupby(range(len(nodeids)), lambda i: nodeids[i].partition("::")[0]):
        if module not in modules:
            continue
        cases = [list(same) for _, same in groupby(indices, lambda i: _parameters(nodeids[i]))]
        # Chunks of one size, and as many for each worker.
        count = min(len(cases), workers * math.ceil(len(cases) / (most_cases * workers)))
        for first, end in pairwise(len(cases) * part // count for part in range(count + 1)):
            chunk = range(cases[first][0], cases[end - 1][-1] + 1)
            chunks.update(dict.fromkeys(chunk, chunk))
    return chunks


def _parameters(nodeid: str) -> str:
    return nodeid.partition("::")[2].partition("[")[2]
