"""A text, indexed so that the few sentences which bear on another's are found at once."""

import math
from bisect import bisect_left
from collections import defaultdict

from pytest_glossobench.modes.fidelity.literals import Literals
from pytest_glossobench.modes.fidelity.sentences import LONGEST, Sentence, sentences_of
from pytest_glossobench.modes.fidelity.words import content_words, key_of

_MOST_MATCHES = 4
_NEAREST = 16
"""Of the sentences that have a word, this many on each side are weighed, so time stays linear."""
_WINDOW = LONGEST + 200
"""Characters. Entailment models learnt on short premises, and fail on long ones."""


def keys_of(sentence: Sentence) -> set[str]:
    return set(map(key_of, content_words(sentence.text)))


class Passage:
    def __init__(self, text: str) -> None:
        self.sentences = sentences_of(text)
        self.literals = Literals(self.sentences)
        self._keys = [keys_of(sentence) for sentence in self.sentences]
        self._by_key: dict[str, list[int]] = defaultdict(list)
        self._by_wording: dict[str, list[int]] = defaultdict(list)
        for place, sentence in enumerate(self.sentences):
            self._by_wording[_wording(sentence)].append(place)
            for key in self._keys[place]:
                self._by_key[key].append(place)

    def copy_of(self, sentence: Sentence, position: float) -> int | None:
        """Where it stands word for word. `position` runs from 0 to 1 through its own text."""
        near = self._place(position)
        copies = _around(self._by_wording.get(_wording(sentence), []), near)
        return min(copies, key=lambda place: abs(place - near), default=None)

    def matches(self, sentence: Sentence, position: float) -> list[int]:
        """Sentences that between them have its words. Each adds the most to those before it."""
        near = self._place(position)
        wanted = keys_of(sentence) & self._by_key.keys()
        rarity = {key: math.log1p(len(self._keys) / len(self._by_key[key])) for key in wanted}
        candidates = {place for key in wanted for place in _around(self._by_key[key], near)}

        def merit(place: int) -> tuple[float, ...]:
            gain = round(math.fsum(rarity[key] for key in wanted & self._keys[place]), 9)
            return gain, self.sentences[place].kind == "prose", -abs(place - near), -place

        chosen: list[int] = []
        while wanted and len(chosen) < _MOST_MATCHES:
            chosen.append(max(candidates, key=merit))
            wanted -= self._keys[chosen[-1]]
        return chosen

    def windows(self, matches: list[int], position: float) -> list[str]:
        """What to judge a sentence against: its matches, then those with their neighbours."""
        if not self.sentences:
            return []
        core = matches or [self._place(position)]
        wider = [place + step for step in (0, -1, 1) for place in core]
        return list(dict.fromkeys(self._joined(places) for places in (core, wider)))

    def shared(self, sentence: Sentence, places: list[int]) -> float:
        """The share of a sentence's words that those at `places` have too."""
        keys = keys_of(sentence)
        return sum(any(key in self._keys[it] for it in places) for key in keys) / max(1, len(keys))

    def _place(self, position: float) -> int:
        return int(position * len(self.sentences))

    def _joined(self, places: list[int]) -> str:
        """As many of them as fit, the first ones first, set in the text's own order."""
        texts: dict[int, str] = {}
        for place in places:
            if 0 <= place < len(self.sentences):
                text = spoken(self.sentences[place])
                if not texts or sum(map(len, texts.values())) + len(text) <= _WINDOW:
                    texts[place] = text
        return " ".join(texts[place] for place in sorted(texts))


def spoken(sentence: Sentence) -> str:
    """As the model is shown it."""
    text = " ".join(sentence.text.replace("`", "").split())[: LONGEST + 1]
    return text if text[-1:] in ".!?:;," else f"{text}."


def _wording(sentence: Sentence) -> str:
    return sentence.text.rstrip(".!") if sentence.kind != "code" else sentence.text.strip()


def _around(places: list[int], near: int) -> list[int]:
    middle = bisect_left(places, near)
    return places[max(0, middle - _NEAREST) : middle + _NEAREST]
