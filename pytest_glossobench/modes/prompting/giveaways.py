"""Data that would earn a score which the language has not."""

import re
from collections.abc import Sequence

from pytest_glossobench.language.cases import Row

MOST_GIVEN_AWAY = 0.1
"""The share of tested rows beyond which a run is not ranked."""

_PADDED_TIMES, _PADDED_CHARACTERS = 2, 20
_NOT_WORDS = re.compile(r"[^\w\n]+")


def spelled_out(primer: str, rows: Sequence[Row]) -> list[Row]:
    """The rows whose whole sentence stands in the primer. A single word is only a gloss."""
    known = _words(primer.replace("\n", " \n "))

    def is_known(english: str) -> bool:
        words = english.split()
        return len(words) > 1 and _words(" ".join(words)) in known

    return [row for row in rows if primer and any(map(is_known, {row.meaning, row.ref_nl}))]


def padded(rows: Sequence[Row]) -> list[Row]:
    """The rows whose `ref_nl` is far longer than their `meaning`."""
    return [
        row
        for row in rows
        if len(row.ref_nl)
        > max(_PADDED_TIMES * len(row.meaning), len(row.meaning) + _PADDED_CHARACTERS)
    ]


def _words(text: str) -> str:
    return _NOT_WORDS.sub(" ", f" {text.lower()} ")
