"""A text, indexed so that the few sentences which bear on another's are found at once."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from pytest_glossobench.modes.fidelity.sentences import LONGEST, Sentence
from pytest_glossobench.modes.fidelity.words import content_words, key_of

MOST_MATCHES = 4
_NEAREST = 16
"""Of the sentences that have a word, this many on each side are weighed, so time stays linear."""
_WINDOW = LONGEST + 200
"""Characters. Entailment models learnt on short premises, and fail on long ones."""


def keys_of(text: str) -> set[str]:
    return set(map(key_of, content_words(text)))


def wording(sentence: Sentence) -> str:
    return sentence.text.rstrip(".!") if sentence.kind != "code" else sentence.text.strip()


class Passage:
    """A `position` runs from 0 to 1 through the other text."""

    def __init__(
        self, sentences: Sequence[Sentence], keys: Callable[[str], set[str]] = keys_of
    ) -> None:
        self.sentences = sentences
        self.keys = [keys(sentence.text) for sentence in sentences]
        self._by_key: dict[str, list[int]] = defaultdict(list)
        self._by_wording: dict[str, list[int]] = defaultdict(list)
        for place, sentence in enumerate(sentences):
            self._by_wording[wording(sentence)].append(place)
            for key in self.keys[place]:
                self._by_key[key].append(place)

    def place(self, position: float) -> int:
        return int(position * len(self.sentences))

    def copies(self, sentence: Sentence, position: float) -> list[int]:
        """Where it stands word for word."""
        return _around(self._by_wording.get(wording(sentence), []), self.place(position))

    def having(self, keys: Iterable[str], position: float) -> set[int]:
        near = self.place(position)
        return {place for key in keys for place in _around(self._by_key.get(key, []), near)}

    def rarities(self, keys: set[str]) -> dict[str, float]:
        """Of those that it has."""
        found = keys & self._by_key.keys()
        return {key: math.log1p(len(self.keys) / len(self._by_key[key])) for key in found}

    def shared(self, keys: set[str], places: Sequence[int]) -> float:
        """The share of these words that the sentences at `places` have too."""
        return sum(any(key in self.keys[it] for it in places) for key in keys) / max(1, len(keys))


def fitting(places: Iterable[int], said: Callable[[int], str]) -> dict[int, str]:
    """As many sentences as fit in a window, the first ones first."""
    texts: dict[int, str] = {}
    for place in places:
        if not texts or sum(map(len, texts.values())) + len(said(place)) <= _WINDOW:
            texts[place] = said(place)
    return texts


def spoken(text: str) -> str:
    """As the model is shown it."""
    text = " ".join(text.replace("`", "").split())[: LONGEST + 1]
    return text if text[-1:] in ".!?:;," else f"{text}."


def _around(places: list[int], near: int) -> list[int]:
    middle = bisect_left(places, near)
    return places[max(0, middle - _NEAREST) : middle + _NEAREST]
