"""Meanings that are sentences: their words, and the slots of those that follow one pattern."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from math import log

import regex

from pytest_glossobench.deciphering.parts import Sense

_WORD = regex.compile(r"\p{Han}|[\w--\p{Han}]+(?:'\w+)?|\?|\p{Extended_Pictographic}", regex.V1)
_SHORT = {"n't": "not", "'m": "am", "'re": "are", "'ve": "have", "'ll": "will", "'d": "would"}
_IRREGULAR = {"can't": "can not", "cannot": "can not", "won't": "will not", "let's": "let us"}
_ENDINGS = ["ies:y", "ied:y", "s:", "es:", "ed:e", "ed:", "ing:e", "ing:"]
_SHORTEST_STEM = 3
_SAMPLE, _MOST_COLUMNS = 100, 24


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


class Pattern:
    """Sentences such as `The dog sees the cat`, lined up in columns that then serve as slots."""

    def __init__(self, texts: Sequence[str], columns: list[Counter[str]], rows: int) -> None:
        self._columns, self._rows = columns, rows
        lined = [self._lined(words_of(text)) for text in texts]
        having = [{n for n, it in enumerate(lined) if at in it} for at in range(len(columns))]
        varied = [at for at in range(len(columns)) if len({it[at] for it in lined if at in it}) > 1]
        self._leader: dict[int, int | None] = {}
        """A word that is always there, or just when another column is, only frames the others."""
        for at in sorted(set(range(len(columns))) - set(varied)):
            leaders = [it for it in varied if having[it] == having[at]]
            if len(having[at]) == len(lined) or leaders:
                self._leader[at] = leaders[0] if leaders else None
            else:
                varied.append(at)
        self._capital = all(text[:1].isupper() for text in texts)
        self._stop = "." * (2 * sum(text.endswith(".") for text in texts) > len(texts))

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Pattern | None":
        """None if they are too various. The texts come in a seeded order."""
        sample = sorted(map(words_of, texts[:_SAMPLE]), key=len, reverse=True)
        counts = Counter(word for words in sample for word in words)
        if sum(count == 1 for count in counts.values()) > 8 + 0.1 * counts.total() or not counts:
            return None
        columns: list[Counter[str]] = []
        placed: list[list[tuple[Counter[str], str]]] = [[] for _ in sample]
        for turn in range(3):
            for index, words in enumerate(sample):
                for column, word in placed[index]:
                    column -= Counter([word])
                columns = [it for it in columns if it]
                places = _line_up(words, columns, len(sample) - 1 if turn else index)
                placed[index] = _entered(words, places, columns)
                if len(columns) > min(_MOST_COLUMNS, 2 * len(sample[0]) + 2):
                    return None
        return cls(texts[: 20 * _SAMPLE], columns, len(sample))

    def _lined(self, words: Sequence[str]) -> dict[int, str]:
        places = _line_up(words, self._columns, self._rows)
        return {at: word for word, (at, new) in zip(words, places, strict=True) if not new}

    def atoms(self, text: str) -> Sense:
        lined = self._lined(words_of(text))
        return tuple((f"{at:02}", word) for at, word in lined.items() if at not in self._leader)

    def meaning(self, atoms: Sense) -> str:
        words = {int(slot): word for slot, word in atoms}
        for at, leader in self._leader.items() if atoms else ():
            if leader is None or leader in words:
                words[at] = next(iter(self._columns[at]))
        text = " ".join(words[at] for at in sorted(words)).replace(" ?", "?").replace(" 's", "'s")
        text += self._stop * (text[-1:] not in ("", "?"))
        return text[:1].upper() + text[1:] if self._capital else text

    def slot(self, slot: str) -> str:
        """Such as `word 2 (dog, cat)`."""
        words = self._columns[int(slot)]
        return f"word {int(slot) + 1} ({', '.join(sorted(words, key=lambda it: -words[it])[:2])})"


def _entered(
    words: Sequence[str], places: Sequence[tuple[int, bool]], columns: list[Counter[str]]
) -> list[tuple[Counter[str], str]]:
    found = []
    for word, (at, new) in reversed(list(zip(words, places, strict=True))):
        if new:
            columns.insert(at, Counter())
        columns[at][word] += 1
        found.append((columns[at], word))
    return found


def _line_up(
    words: Sequence[str], columns: Sequence[Counter[str]], rows: int
) -> list[tuple[int, bool]]:
    """Each word's column, and whether that is a new one, to stand before the one of that number."""
    Path = tuple[float, tuple[tuple[int, bool], ...]]
    novel, unplaced = 0.02, log(0.0002)
    best: list[Path] = [(unplaced * n, ((0, True),) * n) for n in range(len(words) + 1)]
    for at, column in enumerate(columns):
        total, kinds = column.total(), len(column)
        filled = (total + 0.5) / (max(rows, total) + 1)
        now = [(nats + log(1 - filled), path) for nats, path in best]
        for n, word in enumerate(words):
            here = log(filled * (column[word] + kinds * novel) / (total + kinds))
            now[n + 1] = max(
                now[n + 1],
                (best[n][0] + here, (*best[n][1], (at, False))),
                (now[n][0] + unplaced, (*now[n][1], (at + 1, True))),
            )
        best = now
    return list(best[-1][1])
