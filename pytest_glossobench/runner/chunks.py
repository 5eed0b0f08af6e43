"""Chunks: runs of items that are batched together, and so go to one worker.

They follow from the node ids alone, which is all that xdist's controller knows of the items.
"""

import math
from collections.abc import Collection, Sequence
from itertools import groupby


def chunks_of(
    nodeids: Sequence[str], modules: Collection[str], most_cases: int, workers: int
) -> dict[int, range]:
    """For the index of each item of the given modules, the indices of its chunk."""
    chunks: dict[int, range] = {}
    for module, indices in groupby(range(len(nodeids)), lambda i: nodeids[i].partition("::")[0]):
        if module not in modules:
            continue
        cases = [list(same) for _, same in groupby(indices, lambda i: _parameters(nodeids[i]))]
        # As many equal chunks for each worker.
        count = workers * math.ceil(len(cases) / (most_cases * workers))
        size = math.ceil(len(cases) / count)
        for first in range(0, len(cases), size):
            group = cases[first : first + size]
            chunk = range(group[0][0], group[-1][-1] + 1)
            chunks.update(dict.fromkeys(chunk, chunk))
    return chunks


def _parameters(nodeid: str) -> str:
    return nodeid.partition("::")[2].partition("[")[2]
