"""Shannon entropy."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable


def entropy(symbols: Iterable[Hashable]) -> float:
    """Bits per symbol, from the symbols' observed frequencies; 0 when there are none."""
    counts = Counter(symbols).values()
    total = sum(counts)
    return math.fsum(count / total * math.log2(total / count) for count in counts)
