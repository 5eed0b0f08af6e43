"""What a model is shown of a language: the whole primer or, with `lookup`, a few entries a turn."""

from collections.abc import Collection, Iterable
from functools import cached_property, lru_cache

import regex

from pytest_glossobench.core.mode import Setup
from pytest_glossobench.language.language import Language
from pytest_glossobench.language.lexicon import Lexicon, Word
from pytest_glossobench.language.symbols import root_key
from pytest_glossobench.language.vocabulary import Entry
from pytest_glossobench.modes.prompting import fewshot
from pytest_glossobench.modes.prompting.grammars import MessageShape
from pytest_glossobench.templating import Prompts

SYMBOL = regex.compile(r"\w+|[^\s\p{P}]")
QUOTATION = regex.compile(r'"([^"\n]+)"|“([^“”\n]+)”')

_GLOSS_LABEL = "Word by word"
_STRONGER = "Name a stronger reader with --glossobench-decoder"
_NAME = regex.compile(r"(?<!\w)\p{Lu}\w+(?: \p{Lu}\w+)*")
_SENTENCE_OPENS = regex.compile(r"(?:\A|[.!?:\n\"“])\W*\Z")


class Briefing:
    """The primer and the turns of one mode, under its control if it has one."""

    def __init__(self, setup: Setup, prompts: Prompts) -> None:
        self._setup, self._language, self._prompts = setup, setup.language, prompts
        self._words: dict[str, list[Word]] = {}

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self._language)

    @property
    def _has_dictionary(self) -> bool:
        return self._language.config.lookup and bool(self._language.vocabulary.roots)

    @property
    def glosses(self) -> bool:
        """Whether the reader gets a gloss line. A control withholds it with the primer."""
        return self._has_dictionary and not self._setup.control

    @property
    def reader_primer(self) -> str:
        if self._setup.control:
            return ""
        return self._short_primer(writes=False) if self.glosses else self._language.primer

    @property
    def writer_primer(self) -> str:
        return self._short_primer(writes=True) if self._has_dictionary else self._language.primer

    def words(self, message: str) -> list[Word]:
        if message not in self._words:
            self._words[message] = self.lexicon.words(message)
        return self._words[message]

    def forms(self, message: str) -> list[str]:
        return list(dict.fromkeys(word.entry.form for word in self.words(message) if word.entry))

    def interlinear(self, message: str) -> list[list[list[str]]]:
        """For a record: each line's forms with their glosses."""
        lines = self.lexicon.interlinear(message) if self._language.vocabulary.roots else ()
        return [[list(pair) for pair in line] for line in lines]

    def gloss_line(self, message: str) -> str:
        """In the message's order, which is how a small reader tells who did what."""
        lines = (line for line in message.split("\n") if line.strip())
        return " / ".join("; ".join(map(_looked_up, self.words(line))) for line in lines)

    def bare_gloss(self, message: str) -> str:
        """The English of the gloss line."""
        return " ".join(
            word.entry.meaning if word.entry else word.text for word in self.words(message)
        )

    def is_copy(self, reading: str, message: str) -> bool:
        """Whether it repeats the gloss line or an entry of it, or is only that line's English."""
        if not self.glosses:
            return False
        given, words = _spaced(reading), self.words(message)
        entries = (f"= {word.entry.meaning}" for word in words if word.entry)
        if any(_spaced(part) in given for part in (_GLOSS_LABEL, *entries)):
            return True
        english = _spaced(self.bare_gloss(message))
        line = _spaced(self.gloss_line(message).replace("=", " "))
        if line != english and line in given:
            return True
        if any(word.senses[1:] for word in words):
            return english in given  # a reading chooses among a word's senses
        # For a lone word with one gloss, that gloss is all that a reading could be.
        return len(words) > 1 and given == english

    def glossed(self, turn: str, message: str) -> str:
        """A reader's turn, with the gloss line under it if there is to be one."""
        if not self.glosses:
            return turn
        return f"{turn}\n{fewshot.labelled(self._prompts, _GLOSS_LABEL, self.gloss_line(message))}"

    def message_turn(self, message: str, keys: Iterable[str] = ()) -> str:
        return self.glossed(fewshot.message_turn(self._prompts, message, keys), message)

    def meaning_turn(self, english: str) -> str:
        turn = fewshot.meaning_turn(self._prompts, english)
        if not self._has_dictionary:
            return turn
        entries = "; ".join(f"{it.meaning} = {it.form}" for it in self.lexicon.entries_for(english))
        return f"{turn}\n{fewshot.labelled(self._prompts, 'Dictionary', entries)}"

    def constrains(self, seat: str | None) -> bool:
        return self._language.config.lookup and self._setup.can(seat, "grammar")

    def message_grammar(self, seat: str, english: str, names: Collection[str] = ()) -> str:
        """Holds a writer to the entries that it was shown. Empty if it is not to be held."""
        if not (self._has_dictionary and self.constrains(seat)):
            return ""
        shown = [*self.lexicon.entries_for(english), *self.lexicon.grammar_roots]
        entries: Iterable[Entry] = shown or self.lexicon.entries.values()
        return self._shape.grammar(entries, literals_in(english, names), len(english.split()))

    def unconstrained_notes(self, seat: str | None) -> tuple[str, ...]:
        if not self._has_dictionary or self.constrains(seat):
            return ()
        return (f"the {seat}'s back end cannot constrain its replies, so they were left free",)

    @property
    def remedy(self) -> str:
        """For a reader that cannot see the language."""
        if self._language.config.lookup or not self._language.vocabulary.roots:
            return _STRONGER
        return f"{_STRONGER} or, for a small one, set `preset: local`"

    @cached_property
    def _shape(self) -> MessageShape:
        return MessageShape.of(self._language, self.lexicon)

    def _short_primer(self, *, writes: bool) -> str:
        language = self._language
        bare = Language(
            config=language.config,
            spec=language.normalize(language.spec),
            templates=language.templates,
        )
        roots = self.lexicon.grammar_roots if writes else ()
        return self._prompts.render("lookup_primer", spec=bare.primer, writes=writes, roots=roots)


def literals_in(english: str, names: Collection[str] = ()) -> set[str]:
    """The English that a message may keep: the sentence's own quotations and names."""
    allowed = {found[1] or found[2] for found in QUOTATION.finditer(english)}
    for name in _NAME.finditer(english):
        words = name[0].split()
        # Any word has a capital at the start of a sentence, so there it must be a known name.
        opens = _SENTENCE_OPENS.search(english, 0, name.start())
        if opens and name[0] not in names and words[0] not in names:
            words = words[1:]
        allowed |= {*words, " ".join(words)}
    return allowed


@lru_cache(maxsize=4096)
def _spaced(text: str) -> str:
    """Its words and symbols with a space round each, and no case or punctuation."""
    return f" {' '.join(SYMBOL.findall(root_key(text).lower()))} "


def _looked_up(word: Word) -> str:
    if word.entry:
        return f"{word.text} = {word.entry.meaning}"
    return word.text if word.gloss == word.text else f"{word.text} = {word.gloss}"
