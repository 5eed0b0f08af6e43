"""How close two texts are, from 0 to 1."""

from functools import cache
from typing import TYPE_CHECKING

from rapidfuzz.distance import Levenshtein

if TYPE_CHECKING:
    from sacrebleu.metrics.chrf import CHRF


@cache
def _chrf() -> "CHRF":
    from sacrebleu.metrics.chrf import CHRF

    return CHRF()


def chrf(hypothesis: str, reference: str) -> float:
    return float(_chrf().sentence_score(hypothesis, [reference]).score) / 100


def edit_similarity(a: str, b: str) -> float:
    return Levenshtein.normalized_similarity(a, b)
