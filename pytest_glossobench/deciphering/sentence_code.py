"""A code whose meanings are free sentences, read word by word."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import groupby
from math import log
from statistics import fmean

from pytest_glossobench.deciphering.english import Stems, words_of
from pytest_glossobench.deciphering.glossary import Glossary, Words
from pytest_glossobench.deciphering.parts import Entry, Progress
from pytest_glossobench.deciphering.phrases import joined, phrases
from pytest_glossobench.deciphering.spacing import Spacing, is_unspaced
from pytest_glossobench.deciphering.trial import EVIDENCE, evidence, folds

Pair = tuple[tuple[str, ...], str]
"""The words of a message, and its meaning."""

MOST_WORDS = 200
_SURE = 0.1
"""A word is glossed if its gloss is in this share of its meanings, beyond what chance gives."""
_EVIDENCE_OF_SENSE = 3.5
_MOST_SENSES = 4


class SentenceCode:
    def __init__(
        self, pairs: Sequence[Pair], listed: Mapping[str, Sequence[str]], seed: int
    ) -> None:
        self.pairs, self._listed, self._seed = pairs, listed, seed
        meanings = {text: words_of(text) for _, text in pairs}
        self._stems = Stems(word for words in meanings.values() for word in words)
        words = [word for said in dict(pairs) for word in said]
        self._spacing = Spacing(words) if is_unspaced(words) else None
        stemmed = (
            (self._cut(said), tuple(map(self._stems.stem, meanings[text]))) for said, text in pairs
        )
        self._lesson = [
            it for it in dict.fromkeys(stemmed) if all(0 < len(x) <= MOST_WORDS for x in it)
        ]
        self.usable = sum(
            0 < len(it) <= MOST_WORDS and 0 < len(meanings[text]) <= MOST_WORDS
            for it, text in pairs
        )
        self._hints = [((form,), self._stems.of(it)) for it in listed for form in listed[it]]
        self._read = dict(pairs)
        self._said = {text: said for said, text in pairs}

    @cached_property
    def _by_word(self) -> Glossary:
        return Glossary([*self._lesson, *(it for it in self._hints if it[1])])

    @cached_property
    def _phrases(self) -> dict[str, float]:
        return phrases(self._lesson)

    @cached_property
    def _by_phrase(self) -> Glossary:
        """A word's own sense shows once the phrases that it is in are set apart."""
        return Glossary([(joined(said, self._phrases), meant) for said, meant in self._lesson])

    @cached_property
    def senses(self) -> dict[str, list[Entry]]:
        """Each form's senses, the best first, less those that luck would give."""
        glossary, rows = self._by_phrase, len(self._lesson)
        entries = []
        for form, senses in glossary.senses.items():
            uses = glossary.said.counts[form]
            for word, together in senses[: 2 * _MOST_SENSES] if form != "?" else ():
                usual = min(glossary.meant.counts[word] / rows, 0.99)
                sure = (together / (uses + 1) - usual) / (1 - usual)
                # A particle goes a little with the commonest words, and means none of them.
                telling = word != "?" and together > 1 and sure > min(2 * usual, 0.3)
                if telling and _surprise(together, uses, usual) > _EVIDENCE_OF_SENSE:
                    entries.append(Entry(form, ((None, word),), None, None, together, sure))
        # A name's title comes with the name's gloss too, but the name accounts for it.
        owners = {
            it.means: it.confidence
            for it in sorted(entries, key=lambda it: it.confidence)
            if it.uses > 0.9 * glossary.meant.counts[it.means[0][1]] and it.confidence > 0.9
        }
        found: dict[str, list[Entry]] = {}
        for it in entries:
            least = _SURE / (2 if it.form in found else 3)
            if it.confidence >= max(least, 0.8 * owners.get(it.means, 0)):
                found.setdefault(it.form, []).append(it)
        return {form: each[:_MOST_SENSES] for form, each in found.items()}

    def _is_entry(self, form: str) -> bool:
        """A phrase must mean something new, and neither hide a sure word nor hold a particle."""
        if form not in self.senses or " " not in form:
            return form in self.senses
        means, rows = self.senses[form][0].means, len(self._lesson)
        return all(
            self.senses[word][0].confidence < 0.8
            and all(it.means != means for it in self.senses[word])
            if word in self.senses
            else self._by_phrase.said.counts[word] < 0.1 * rows
            for word in form.split(" ")
        )

    def entries(self) -> list[Entry]:
        """The commonest forms first."""
        counts = self._by_phrase.said.counts
        forms = sorted(filter(self._is_entry, self.senses), key=lambda it: (-counts[it], it))
        return [it._replace(form=self._shown(form)) for form in forms for it in self.senses[form]]

    def _shown(self, form: str) -> str:
        return form.replace(" ", "") if self._spacing else form

    def _cut(self, message: Words) -> tuple[str, ...]:
        spacing = self._spacing
        return (
            tuple(it for word in message for it in spacing.cut(word)) if spacing else tuple(message)
        )

    def gloss(self, message: Words) -> Iterator[tuple[str, Entry | None]]:
        for phrase in joined(self._cut(message), self._phrases):
            for form in [phrase] if self._is_entry(phrase) else phrase.split(" "):
                best = self.senses[form][0] if form in self.senses else None
                yield self._shown(form), best if best and best.confidence >= _SURE else None

    @cached_property
    def _unmet(self) -> dict[str, str]:
        return {
            form: gloss for gloss in reversed(list(self._listed)) for form in self._listed[gloss]
        }

    def read(self, message: tuple[str, ...]) -> str:
        words = (
            it.means[0][1] if it else "" if form in self.senses else self._unmet.get(form)
            for form, it in self.gloss(message)
        )
        return self._read.get(message) or " ".join(filter(None, words))

    @cached_property
    def _forms(self) -> dict[str, str]:
        entries = sorted(self.entries(), key=lambda it: it.uses * it.confidence)
        listed = {gloss: forms[0] for gloss, forms in self._listed.items()}
        return listed | {it.means[0][1]: it.form for it in entries}

    def say(self, text: str) -> str:
        """Word for word, unless the meaning was met."""
        forms = " ".join(self._forms.get(word, "") for word in self._stems.of(text))
        words = self._said.get(text) or [word for word, _ in groupby(forms.split())]
        return ("" if self._spacing and text not in self._said else " ").join(words)

    def weigh(self, message: Words, text: str) -> float:
        words = self._cut(message)[:MOST_WORDS]
        return self._by_word.weigh(words, self._stems.of(text)[:MOST_WORDS])

    def accepts(self, message: tuple[str, ...], text: str) -> bool:
        return bool(message) and (
            " ".join(message) == self.say(text) or (message, text) in self.pairs
        )

    def tried(self, progress: Progress) -> tuple[float, float, int, bool]:
        """On held-out rows: word F1, that of guessing, their number, and whether it beat luck."""
        scores, guesses, wins = [], [], []
        for taught, held in folds(self.pairs, lambda it: it[1].lower(), self._seed, progress):
            student = SentenceCode(taught, self._listed, self._seed)
            common = Counter(word for _, meant in student._lesson for word in set(meant))
            size = round(common.total() / max(len(taught), 1))
            guess = sorted(common, key=lambda it: (-common[it], it))[:size]
            for (said, text), (_, other) in zip(held, [*held[1:], *held[:1]], strict=True):
                read, meant = student._stems.of(student.read(said)), student._stems.of(text)
                scores.append(_f1(read, meant))
                guesses.append(_f1(guess, meant))
                if scores[-1] != (mistaken := _f1(read, student._stems.of(other))):
                    wins.append((scores[-1] > mistaken, 0.5))
        return fmean(scores), fmean(guesses), len(scores), evidence(wins) > EVIDENCE


def _surprise(hits: int, tries: int, chance: float) -> float:
    """In nats: how much better their own rate explains the hits than chance does."""
    parts = ((hits, chance), (tries - hits, 1 - chance))
    return sum(count * log(count / tries / share) for count, share in parts if count > 0)


def _f1(read: Words, meant: Words) -> float:
    return 2 * len({*read} & {*meant}) / max(len({*read}) + len({*meant}), 1)
