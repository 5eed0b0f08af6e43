"""Finds the words of a text that has no spaces, from how often runs of letters recur."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import log

_LONGEST, _ROUNDS, _MOST_LEARNED = 10, 5, 3000
_FEWEST = 3


def is_unspaced(words: Sequence[str]) -> bool:
    """Whether these seem to be whole sentences."""
    return 2 * len(set(words)) > len(words) and sum(map(len, words)) > _LONGEST * len(words)


class Spacing:
    """A word list that spells the texts briefly, counting the cost of the list itself."""

    def __init__(self, texts: Iterable[str]) -> None:
        texts = sorted(set(texts))
        texts = texts[:: 1 + len(texts) // _MOST_LEARNED]
        letters = Counter("".join(texts))
        spelled = {it: log(letters.total() / count) for it, count in letters.items()}
        counts = Counter(
            text[at : at + size]
            for text in texts
            for size in range(1, _LONGEST + 1)
            for at in range(len(text) - size + 1)
        )
        for _ in range(_ROUNDS):
            total = counts.total()
            self._costs = {
                word: log(total / count) + sum(map(spelled.__getitem__, word)) / count
                for word, count in counts.items()
                if count >= _FEWEST
            }
            counts = Counter(word for text in texts for word in self.cut(text))

    def cut(self, text: str) -> list[str]:
        best = [(0.0, 0)]
        for end in range(1, len(text) + 1):
            ways = [(best[-1][0] + 15, end - 1)]
            for start in range(max(end - _LONGEST, 0), end):
                if (cost := self._costs.get(text[start:end])) is not None:
                    ways.append((best[start][0] + cost, start))
            best.append(min(ways))
        words, end = [], len(text)
        while end:
            words.append(text[best[end][1] : end])
            end = best[end][1]
        return words[::-1]
