"""Sentences that follow one pattern, lined up in columns which then serve as slots."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from math import log

from pytest_glossobench.deciphering.english import words_of
from pytest_glossobench.deciphering.parts import Sense

_SAMPLE, _MOST_COLUMNS = 100, 24
_ENDING = _MOST_COLUMNS
"""The ending of a column's word is a further column, with a number that is this much higher."""


@cache
def _lemma(word: str) -> str:
    from lemminflect import getAllLemmas  # It is slow to import, and free text does without it.

    lemmas = getAllLemmas(word)
    return str(lemmas.get("VERB", lemmas.get("NOUN", [word]))[0])


def _ending(word: str) -> str:
    """Roughly what its inflection is, as `-ed` for `saw`."""
    ending = next((it for it in ("s", "ing") if word.endswith(it)), "ed")
    return "" if _lemma(word) == word else f"-{ending}"


class Pattern:
    """In `The dog sees the cat`, three columns vary. The others only frame them."""

    def __init__(self, texts: Sequence[str], columns: list[Counter[str]], rows: int) -> None:
        self._columns, self._rows = columns, rows
        self._lined = lined = [self._words(text) for text in texts]
        forms: dict[tuple[int, str], set[str]] = defaultdict(set)
        for at, word in (it for words in lined for it in words.items()):
            forms[at, _lemma(word)].add(word)
        self._plain = {key: min(each) if len(each) == 1 else key[1] for key, each in forms.items()}
        self._inflected = {at for (at, _), each in forms.items() if len(each) > 1}
        self._values = [self._valued(words) for words in lined]
        self._written = {
            (at, values[at], values.get(at + _ENDING)): word
            for values, words in zip(self._values, lined, strict=True)
            for at, word in words.items()
        }
        self._leaders: dict[int, int | None] = {}
        """A column that never varies, or that follows from another, is no slot."""
        kinds = [len({it.get(at) for it in self._values}) for at in range(_ENDING * 2)]
        slots: list[int] = []
        for at in sorted(range(_ENDING * 2), key=lambda it: -kinds[it]):
            leaders = [
                it
                for it in slots
                if len({(row.get(it), row.get(at)) for row in self._values}) == kinds[it]
                and 3 * kinds[it] <= len(texts)
            ]
            if kinds[at] == 1 or leaders:
                self._leaders[at] = leaders[-1] if kinds[at] > 1 else None
            else:
                slots.append(at)
        self._capital = all(text[:1].isupper() for text in texts)
        self._stop = "." * (2 * sum(text.endswith(".") for text in texts) > len(texts))

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Pattern | None":
        """None if they are too various. The texts come in a seeded order."""
        sample = sorted(map(words_of, texts[:_SAMPLE]), key=len, reverse=True)
        counts = Counter(word for words in sample for word in words)
        if sum(count == 1 for count in counts.values()) > 8 + 0.1 * counts.total() or not counts:
            return None
        sample = [[*map(_lemma, words)] for words in sample]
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
        return cls(texts[: 5 * _SAMPLE], columns, len(sample))

    def _words(self, text: str) -> dict[int, str]:
        words = words_of(text)
        places = _line_up([*map(_lemma, words)], self._columns, self._rows)
        return {at: word for word, (at, new) in zip(words, places, strict=True) if not new}

    def _valued(self, words: Mapping[int, str]) -> dict[int, str]:
        """`saw` is `see` and `-ed`. A word that has one form only keeps it."""
        values = {at: self._plain.get((at, _lemma(it)), it) for at, it in words.items()}
        endings = {at + _ENDING: _ending(it) for at, it in words.items() if at in self._inflected}
        return values | {at: it for at, it in endings.items() if it}

    def atoms(self, text: str) -> Sense:
        values = self._valued(self._words(text))
        return tuple((f"{at:02}", it) for at, it in values.items() if at not in self._leaders)

    def meaning(self, atoms: Sense) -> str:
        given = {int(slot): word for slot, word in atoms}
        for at, leader in self._leaders.items() if atoms else ():
            rows = (
                it for it in self._values if leader is None or it.get(leader) == given.get(leader)
            )
            if value := next(rows, {}).get(at):
                given[at] = value
        words = [
            self._written.get((at, given[at], given.get(at + _ENDING)), given[at])
            for at in sorted(given)
            if at < _ENDING
        ]
        text = " ".join(words).replace(" ?", "?").replace(" 's", "'s")
        text += self._stop * (text[-1:] not in ("", "?"))
        return text[:1].upper() + text[1:] if self._capital else text

    @cached_property
    def _numbers(self) -> dict[int, int]:
        varying = (it for it in range(_ENDING) if {it, it + _ENDING} - self._leaders.keys())
        return {at: number for number, at in enumerate(varying, 1)}

    def slot(self, slot: str) -> str:
        is_ending, at = divmod(int(slot), _ENDING)
        return f"{'the ending of ' * is_ending}[{self._numbers[at]}]"

    def __str__(self) -> str:
        """Such as `the [1: dog, cat] [2: sees, bites] it`."""
        shown = []
        for at in range(len(self._columns)):
            words = Counter(it[at] for it in self._lined if at in it)
            common = [word for word, _ in words.most_common(2)]
            if words and at in self._numbers:
                common += ["..."] * (len(words) > 2) + ["or none"] * (
                    words.total() < len(self._lined)
                )
                shown.append(f"[{self._numbers[at]}: {', '.join(common)}]")
            elif words:
                shown.append("/".join(common))
        return " ".join(shown)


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
