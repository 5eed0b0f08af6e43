"""Intervals and tests for a measure of a whole language, which is no mean over cases.

Meanings fall into a fixed set of groups by their text, and a *shift* is how far the measure moves
when one group is left out. Two languages put a shared meaning in the same group, so their shifts
pair up where they have meanings in common, and are independent where they have none.
"""

import math
from collections.abc import Iterable, Sequence
from zlib import crc32

import numpy as np

from pytest_glossobench.metrics.intervals import Bounds, mean, t_quantile
from pytest_glossobench.metrics.paired import Difference
from pytest_glossobench.metrics.structure import Integers

GROUPS = 16
Shifts = Sequence[float | None]
"""By group; None for one that holds no meaning."""
_FEWEST = 4
_MDE_FACTOR = 2.80


def checksums(texts: Iterable[str]) -> Integers:
    return np.array([crc32(text.encode("utf-8", "replace")) for text in texts], np.int64)


def scrambled(sums: Integers, seed: int = 0) -> Integers:
    """As good as a hash for dealing rows, and far quicker. Checksums alone follow their texts."""
    for key in (seed % 2**32, 0x9E3779B9, 0):
        sums = (sums ^ sums >> 16 ^ key) * 0x45D9F3B % 2**32
    return sums


def groups_of(sums: Integers) -> Integers:
    """From the checksums of meanings."""
    return scrambled(sums) * GROUPS >> 32


def interval(
    value: float, shifts: Shifts, bounds: Bounds, unseen: float = 0.0
) -> tuple[float, float] | None:
    """`unseen` is how far it could be moved by rows of a kind that the sample happens to lack."""
    known = [shift for shift in shifts if shift is not None]
    if len(known) < _FEWEST:
        return None
    half = math.hypot(t_quantile(0.975, len(known) - 1) * _standard_error(known), unseen)
    return min(value, max(bounds[0], value - half)), max(value, min(bounds[1], value + half))


def difference(diff: float, ours: Shifts, theirs: Shifts, n: int = 0) -> Difference | None:
    from scipy.special import stdtr

    if min(sum(shift is not None for shift in each) for each in (ours, theirs)) < _FEWEST:
        return None
    pairs = [pair for pair in zip(ours, theirs, strict=True) if pair != (None, None)]
    shifts = [(a or 0.0) - (b or 0.0) for a, b in pairs]
    error = _standard_error(shifts)
    t = abs(diff) / max(error, 1e-12)
    # No test of so many groups can be surer than if they all agreed in sign.
    p = max(2 * float(stdtr(len(shifts) - 1, -t)), 2.0 ** (1 - len(shifts)))
    ci = interval(diff, shifts, (-math.inf, math.inf))
    return Difference(n=n, diff=diff, ci=ci, p=p, mde=_MDE_FACTOR * error)


def _standard_error(shifts: Sequence[float]) -> float:
    centre, count = mean(shifts), len(shifts)
    return math.sqrt((count - 1) / count * math.fsum((shift - centre) ** 2 for shift in shifts))
