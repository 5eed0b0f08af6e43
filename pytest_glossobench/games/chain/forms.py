"""The form of messages: the random words that a chain starts from, and what a model may say."""

import json
from collections.abc import Sequence
from itertools import count
from typing import TypeVar

import regex

from pytest_glossobench.metrics.seeded import seeded_order

T = TypeVar("T")

_CONSONANTS, _VOWELS = "hklmnpw", "aeiou"
_SYLLABLES = 9
"""A random language is made of this many, as in Kirby, Cornish and Smith (2008)."""
_LENGTHS = (2, 3, 4)
_GRAPHEME = regex.compile(r"\X")

RANDOM_WORD = f"start: /([{_CONSONANTS}][{_VOWELS}]){{{_LENGTHS[0]},{_LENGTHS[-1]}}}/"
"""A grammar."""


def random_words(how_many: int, seed: int) -> list[str]:
    """No two are the same."""
    every = [consonant + vowel for consonant in _CONSONANTS for vowel in _VOWELS]
    syllables = seeded_order(every, seed, str)[:_SYLLABLES]
    words: dict[str, None] = {}
    for draw in count():
        if len(words) == how_many:
            break
        length = _pick(_LENGTHS, seed, f"{draw}")
        words["".join(_pick(syllables, seed, f"{draw}.{at}") for at in range(length))] = None
    return list(words)


def grammar_of(messages: Sequence[str]) -> str:
    """Their words if most have several, and else their symbols; as many as the longest has."""
    spaced = 2 * sum(len(message.split()) > 1 for message in messages) > len(messages)
    parts = [each.split() if spaced else _GRAPHEME.findall(each) for each in messages]
    known = sorted({part for each in parts for part in each})
    further = ('(" " PART)?' if spaced else "PART?",) * (max(map(len, parts)) - 1)
    choices = " | ".join(json.dumps(part, ensure_ascii=False) for part in known)
    return f"start: MESSAGE\nMESSAGE: {' '.join(('PART', *further))}\nPART: {choices}"


def _pick(items: Sequence[T], seed: int, name: str) -> T:
    return seeded_order(items, seed, lambda item: f"{name}:{item}")[0]
