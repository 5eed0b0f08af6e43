"""Ties a message's roots and compounds to the English that stands for them."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from pytest_glossobench.language.language import Language
from pytest_glossobench.language.symbols import Token
from pytest_glossobench.language.vocabulary import Entry, glosses_of
from pytest_glossobench.metrics.concepts import Text

# Abbreviations as in the Leipzig Glossing Rules.
_LABELS = {
    "i": "1SG",
    "we": "1PL",
    "you": "2",
    "he": "3",
    "she": "3",
    "they": "3PL",
    "not": "NEG",
    "negation": "NEG",
    "question": "Q",
    "command": "IMP",
    "imperative": "IMP",
    "plural": "PL",
    "past": "PST",
    "future": "FUT",
    "object": "OBJ",
    "subject": "SBJ",
    "predicate": "PRED",
    "topic": "TOP",
    "emphasis": "EMPH",
}
_CONTENT_WORDS_TOO = ("past", "future", "object", "subject", "topic", "emphasis")
GRAMMATICAL = ("marker", "particle", "suffix", "prefix", "tense")


@dataclass(frozen=True, slots=True)
class Word:
    """A root, a compound with the roots that it is made of, or a token that is neither."""

    text: str
    tokens: tuple[Token, ...]
    entry: Entry | None

    @property
    def senses(self) -> tuple[str, ...]:
        """The English that may stand for it."""
        if not self.entry:
            return (self.text.strip('"“”«»「」'),)
        return tuple(gloss.text for gloss in glosses_of(self.entry))

    @property
    def gloss(self) -> str:
        if not self.entry:
            is_name = self.text[0].isupper()
            return "?" if self.tokens[0].kind == "unknown" and not is_name else self.text
        glosses = glosses_of(self.entry)
        words = (glosses[0].text if glosses else self.entry.meaning).split() or ["?"]
        if words[1:] and words[-1] in GRAMMATICAL:
            return ".".join(_LABELS.get(word, word.upper()) for word in words[:-1])
        gloss = ".".join(words)
        return gloss if gloss in _CONTENT_WORDS_TOO else _LABELS.get(gloss.lower(), gloss)


class Lexicon:
    def __init__(self, language: Language) -> None:
        self._language = language
        vocabulary = language.vocabulary
        self.entries = {entry.form: entry for entry in (*vocabulary.compounds, *vocabulary.roots)}
        self._glosses = {
            form: tuple(gloss.text for gloss in glosses_of(entry, language.scoring_version))
            for form, entry in self.entries.items()
        }
        self._compounds: dict[str, list[tuple[tuple[Token, ...], Entry]]] = defaultdict(list)
        parsed = [(language.tokens(entry.form), entry) for entry in vocabulary.compounds]
        for parts, entry in sorted(parsed, key=lambda each: -len(each[0])):
            if parts[1:]:
                self._compounds[_name(parts[0])].append((parts, entry))

    def words(self, message: str) -> list[Word]:
        return [word for line in message.split("\n") for word in self._line(line)]

    def interlinear(self, message: str) -> list[list[tuple[str, str]]]:
        """For each line, its forms with their glosses."""
        lines = (self._line(line) for line in message.split("\n") if line.strip())
        return [[(word.text, word.gloss) for word in line] for line in lines]

    def stands_for(self, form: str, concept: Sequence[str]) -> bool:
        return Text("; ".join(self._glosses[form])).has(concept)

    def named_in(self, text: Text) -> list[str]:
        """The forms of which the text uses a gloss."""
        return [form for form, glosses in self._glosses.items() if text.has(glosses)]

    def entries_for(self, english: str) -> list[Entry]:
        """The entries that gloss the sentence's words, in the sentence's order."""
        text = Text(english)
        spans = {form: min(text.spans(self._glosses[form])) for form in self.named_in(text)}
        return [self.entries[form] for form in sorted(spans, key=lambda form: (spans[form], form))]

    @cached_property
    def grammar_roots(self) -> list[Entry]:
        """Those that the spec mentions, and those glossed as markers and the like."""
        language = self._language
        mentioned = {token.entry.form for token in language.tokens(language.spec) if token.entry}
        return [
            root
            for root in language.vocabulary.roots
            if root.form in mentioned
            or any(it.endswith(GRAMMATICAL) for it in self._glosses[root.form])
        ]

    def named_beyond(self, text: Text, held: Collection[str]) -> int:
        """How many more entries the text names. A word that glosses several counts once."""
        spoken_for = {span for form in held for span in text.spans(self._glosses[form])}
        count = 0
        for glosses in self._glosses.values():
            if spans := set(text.spans(glosses)) - spoken_for:
                spoken_for |= spans
                count += 1
        return count

    def _line(self, line: str) -> Iterator[Word]:
        tokens = self._language.tokens(line)
        spans, end = [], 0
        for token in tokens:
            start = line.index(token.text, end)
            end = start + len(token.text)
            spans.append((start, end))
        index = 0
        while index < len(tokens):
            word = Word(tokens[index].text, (tokens[index],), tokens[index].entry)
            for parts, entry in self._compounds.get(_name(tokens[index]), ()):
                here = tokens[index : index + len(parts)]
                text = line[spans[index][0] : spans[index + len(here) - 1][1]]
                # A space parts what the vocabulary writes as one word.
                joined = len(text.split()) <= len(entry.form.split())
                if joined and [*map(_name, here)] == [*map(_name, parts)]:
                    word = Word(text, here, entry)
                    break
            yield word
            index += len(word.tokens)


def _name(token: Token) -> str:
    return token.entry.form if token.entry else token.text
