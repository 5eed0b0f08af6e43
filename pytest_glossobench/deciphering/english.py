"""The words of meanings that are sentences."""

from collections.abc import Iterable
from functools import cache

import regex

_WORD = regex.compile(r"\p{Han}|[\w--\p{Han}]+(?:'\w+)?|\?|\p{Extended_Pictographic}", regex.V1)
_SHORT = {"n't": "not", "'m": "am", "'re": "are", "'ve": "have", "'ll": "will", "'d": "would"}
_IRREGULAR = {"can't": "can not", "cannot": "can not", "won't": "will not", "let's": "let us"}
_ENDINGS = ["ies:y", "ied:y", "s:", "es:", "ed:e", "ed:", "ing:e", "ing:"]
_SHORTEST_STEM = 3


@cache
def _spelled_out(word: str) -> list[str]:
    for short, full in (*_SHORT.items(), ("'s", "'s")):
        if word.endswith(short) and word not in _IRREGULAR:
            return [word.removesuffix(short), full]
    return _IRREGULAR.get(word, word).split()


def words_of(text: str) -> list[str]:
    words = _WORD.findall(text.lower().replace("’", "'"))
    return [each for word in words for each in _spelled_out(word) if each]


class Stems:
    """`dogs` counts as `dog`, where `dog` is known."""

    def __init__(self, known: Iterable[str]) -> None:
        self._known = set(known)
        self.stem = cache(self._stem)

    def _stem(self, word: str) -> str:
        endings = (it.split(":") for it in _ENDINGS)
        stems = (word.removesuffix(end) + new for end, new in endings if word.endswith(end))
        return next((it for it in stems if len(it) >= _SHORTEST_STEM and it in self._known), word)

    def of(self, text: str) -> list[str]:
        return [*map(self.stem, words_of(text))]
