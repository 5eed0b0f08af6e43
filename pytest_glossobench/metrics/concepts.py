"""Finds concepts in English text: whole words and phrases, in any inflection."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

import regex

Word = frozenset[str]
"""A word or a mark, as its spelling and every dictionary form that it may stand for."""

# Marks are tokens too, so that a phrase cannot span a comma and "?" can be a concept.
_TOKEN = regex.compile(r"\d+(?:[.,]\d+)+|[^\W_]+(?:['_][^\W_]+)*|(?![\s\"'`*_“”«»‐-])\X")
_CONTRACTIONS = tuple(
    (re.compile(pattern), words)
    for pattern, words in (
        (r"\bcan(?:not|'?t)\b", "can not"),
        (r"\bwon't\b", "will not"),
        (r"\bshan't\b", "shall not"),
        (r"\bain't\b", "is not"),
        (r"n't\b", " not"),
        (r"\b(do|does|did|is|are|was|were|has|have)nt\b", r"\1 not"),
        (r"\blet's\b", "let us"),
        (r"\b(it|he|she|that|there|here|what|who|where|when|how)'s\b", r"\1 is"),
        (r"'(?<=\w')(?:m|re)\b", " be"),
        (r"'(?<=\w')ve\b", " have"),
        (r"'(?<=\w')ll\b", " will"),
        (r"'(?<=\w')d\b", " would"),
        (r"'(?<=\w')s\b", ""),
    )
)
# What the lemmatiser's dictionary leaves out.
_PARADIGMS = (
    "i me my mine myself",
    "you your yours yourself yourselves",
    "he him his himself",
    "she her hers herself",
    "it its itself",
    "we us our ours ourselves",
    "they them their theirs themselves",
    "who whom whose",
    "this these",
    "that those",
    "a an",
    "person people",
)
_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve"
_BASE_FORM = {form: forms.split()[0] for forms in _PARADIGMS for form in forms.split()}
_BASE_FORM |= {str(number): word for number, word in enumerate(_NUMBERS.split())}
_REGULAR = regex.compile(r"(\p{L}{3,}?)(ies|ied|es|s|ed|ing)")


class Text:
    """A text in which to look for concepts. A concept is a sequence of alternative phrases."""

    def __init__(self, text: str) -> None:
        self._words = _words(text)
        self._places: dict[str, list[int]] = defaultdict(list)
        for place, word in enumerate(self._words):
            for form in word:
                self._places[form].append(place)

    def spans(self, concept: Sequence[str]) -> Iterator[tuple[int, int]]:
        """The start and end, in words, of each mention."""
        for phrase in filter(None, map(_phrase, concept)):
            for start in {place for form in phrase[0] for place in self._places.get(form, ())}:
                here = self._words[start : start + len(phrase)]
                if len(here) == len(phrase) and all(map(frozenset.intersection, here, phrase)):
                    yield start, start + len(phrase)

    def has(self, concept: Sequence[str]) -> bool:
        return any(self.spans(concept))

    def has_in_order(self, concepts: Sequence[Sequence[str]]) -> bool:
        """Whether each concept is mentioned after the one before, with anything between."""
        position = 0
        for concept in concepts:
            ends = [end for start, end in self.spans(concept) if start >= position]
            if not ends:
                return False
            position = min(ends)
        return True


def is_finite_verb(spelling: str) -> bool:
    """Whether the word can be a verb that has a subject before it: sees, saw, will."""
    from lemminflect import getAllLemmas

    word = spelling.lower()
    lemmas = getAllLemmas(word)
    inflected = any(lemma != word for lemma in lemmas.get("VERB", ()))
    return "AUX" in lemmas or (inflected and not word.endswith("ing"))


def english_share(text: str) -> float:
    """Of the text's different words, how many an English dictionary has."""
    from lemminflect import getAllLemmas

    words = set(regex.findall(r"\p{L}+", text.lower()))
    return sum(word in _BASE_FORM or bool(getAllLemmas(word)) for word in words) / (len(words) or 1)


def _words(text: str) -> tuple[Word, ...]:
    text = unicodedata.normalize("NFC", text).lower()
    text = regex.sub("[‘’ʼ]", "'", text).replace("\ufe0f", "")
    for pattern, words in _CONTRACTIONS:
        text = pattern.sub(words, text)
    return tuple(map(_word, _TOKEN.findall(text)))


_phrase = lru_cache(maxsize=65536)(_words)


@lru_cache(maxsize=65536)
def _word(spelling: str) -> Word:
    if spelling in _BASE_FORM:
        return frozenset((spelling, _BASE_FORM[spelling]))
    if not spelling.isalpha():
        return frozenset((spelling,))
    from lemminflect import getAllLemmas

    lemmas = [lemma for forms in getAllLemmas(spelling).values() for lemma in forms]
    return frozenset((spelling, *(lemmas or _regular_stems(spelling))))


def _regular_stems(spelling: str) -> tuple[str, ...]:
    """What a word that no dictionary has may be a regular form of: emojis, texted, vlogging."""
    found = _REGULAR.fullmatch(spelling)
    if not found:
        return ()
    stem, ending = found.groups()
    if ending in ("ies", "ied"):
        return stem + "y", stem + "ie"
    if ending == "s":
        return (stem,)
    return stem, stem + "e", stem[:-1] if stem[-1] == stem[-2] else stem
