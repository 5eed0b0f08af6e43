"""Splits a message into roots, alike for spaced words, unspaced scripts and emoji."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

import regex

from pytest_glossobench.language.affixes import HYPHENS, Homographs
from pytest_glossobench.language.spelling import INVISIBLE, Spellings
from pytest_glossobench.language.spelling import root_key as root_key
from pytest_glossobench.language.vocabulary import Entry, Vocabulary

TokenKind = Literal["root", "numeral", "literal", "punctuation", "unknown"]

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー"
_LETTER = rf"[\p{{L}}--[{_UNSPACED}\p{{Extended_Pictographic}}]]"
_DIGIT = r"\d(?![\ufe0f\u20e3])"  # not the digit inside a keycap emoji
_SHORTCODE = regex.compile(r":(?:[\w+-]*\p{L}[\w+-]*|(?<!\d:)[+-]?\d+(?=:(?!\d))):")
_GRAPHEME = regex.compile(r"\X")
_SPACE = regex.compile(r"[^\S\n]*")
_SPANS_A_SPACE = regex.compile(r'["“«「\p{Grapheme_Cluster_Break=Prepend}]')
_WORDS_REMEMBERED = 20_000


@cache
def _patterns(unseen: str) -> tuple[regex.Pattern[str], regex.Pattern[str]]:
    """A place within a word, and a token other than a root. `unseen` does not end a word."""
    within_word = rf"(?<={_LETTER}(?:\p{{M}}|{unseen})*){unseen}*{_LETTER}|(?<=\d){_DIGIT}"
    other = (
        r'(?P<literal>"[^"\n]*"|“[^“”\n]*”|«[^«»\n]*»|「[^「」\n]*」)'
        rf"|(?P<numeral>(?:{_DIGIT})+(?:[.,:](?:{_DIGIT})+)*)"
        r"|(?P<punctuation>\n|[[\p{P}$+<=>^`|~]--\p{Extended_Pictographic}](?![\ufe0f\u20e3])"
        rf"|{unseen}+)|(?P<unknown>(?:{unseen}*+(?={_LETTER})\X)+|\X)"
    )
    return regex.compile(within_word, regex.V1), regex.compile(other, regex.V1)


@dataclass(frozen=True, slots=True)
class Token:
    kind: TokenKind
    """A line break is punctuation; other white space gives no token."""
    text: str
    """As it stands in the message."""
    entry: Entry | None = None
    """Set for a root, and for nothing else."""


class Lexer:
    """Takes the longest root at each place. A word is split only if roots cover all of it."""

    def __init__(self, vocabulary: Vocabulary, scoring_version: int = 3) -> None:
        entries = (*vocabulary.roots, *vocabulary.compounds)
        self._shortcodes = {e.shortcode: e for e in reversed(entries) if e.shortcode}
        unseen, hyphens = ("(?:(?!))", "-") if scoring_version == 1 else (INVISIBLE, HYPHENS)
        self._within_word, self._other = _patterns(unseen)
        self._spellings = Spellings(vocabulary.roots, scoring_version)
        self._homographs = Homographs(vocabulary.roots if scoring_version >= 3 else ())
        for root in vocabulary.roots:
            self._spellings.add(root.form, root)
        for root in vocabulary.roots:
            self._spellings.add(root.form.strip(hyphens), root)  # an affix is listed with one
        for compound in vocabulary.compounds:
            # A word that has worn down past its parts is still a word of the language.
            if [token.kind for token in self._scanned(compound.form)] == ["unknown"]:
                self._spellings.add(compound.form, compound)
        self._has_phrases = any(" " in it for it in (*self._spellings.prefixes, *self._shortcodes))
        self._words: dict[str, tuple[Token, ...]] = {}

    def tokens(self, text: str) -> tuple[Token, ...]:
        if self._has_phrases or _SPANS_A_SPACE.search(text):
            return self._scanned(text)
        found: list[Token] = []
        for word in text.split(" "):
            if (tokens := self._words.get(word)) is None:
                tokens = self._scanned(word)
                if len(self._words) < _WORDS_REMEMBERED:
                    self._words[word] = tokens
            found += tokens
        return tuple(found)

    def _scanned(self, text: str) -> tuple[Token, ...]:
        found: list[Token] = []
        position, word_start = _end(_SPACE, text, 0), 0
        while position < len(text):
            for token in self._tokens_at(text, position):
                found.append(token)
                position += len(token.text)
            end, position = position, _end(_SPACE, text, position)
            marked = found[-1].kind == "punctuation"
            if self._homographs.exist and (marked or position > end or end == len(text)):
                word = slice(word_start, len(found) - marked)
                found[word] = self._told_apart(found[word])
                word_start = len(found)
        return tuple(found)

    def _told_apart(self, word: list[Token]) -> list[Token]:
        entries = self._homographs.in_word([(it.text, it.entry) for it in word])
        return [replace(token, entry=entry) for token, entry in zip(word, entries, strict=True)]

    def normalize(self, text: str) -> str:
        """The text with each of the language's shortcodes turned into its root."""
        if not self._shortcodes:
            return text
        parts = text.split(":")
        out, index = [parts[0]], 1
        while index < len(parts):
            entry = self._shortcodes.get(f":{parts[index]}:") if index + 1 < len(parts) else None
            out += [entry.form, parts[index + 1]] if entry else [":", parts[index]]
            index += 2 if entry else 1
        return "".join(out)

    def unknown_shortcodes(self, text: str) -> list[str]:
        if not self._shortcodes or ":" not in text:
            return []
        unknown = (token.text for token in self.tokens(text) if token.kind == "unknown")
        return [code for code in dict.fromkeys(unknown) if _SHORTCODE.fullmatch(code)]

    def _tokens_at(self, text: str, start: int) -> list[Token]:
        if self._shortcodes and text[start] == ":":
            code = text[start : text.find(":", start + 1) + 1]
            if entry := self._shortcodes.get(code):
                return [Token("root", code, entry)]
            if _SHORTCODE.match(text, start):
                return [Token("unknown", code)]
        if roots := self._cover_word(text, start, exactly=False):
            if all(root.entry and root.text == root.entry.form for root in roots):
                return roots
            # With the roots `a`, `B` and `ab`, the word `aB` is the first two.
            exact = self._cover_word(text, start, exactly=True)
            return max(exact, roots, key=lambda chain: sum(len(root.text) for root in chain))
        other = self._other.match(text, start)
        assert other  # its last choice is any grapheme
        kind: TokenKind = other.lastgroup  # type: ignore[assignment]
        return [Token(kind, other[0])]

    def _cover_word(self, text: str, start: int, exactly: bool) -> list[Token]:
        """Roots from here to the end of the word, longest first; none if they cannot reach it."""
        chain: list[Token] = []
        choices = [self._roots_at(text, start, exactly)]
        position, tried = start, set()
        while choices:
            if (token := next(choices[-1], None)) is None:
                choices.pop()
                position -= len(chain.pop().text) if chain else 0
            elif (end := position + len(token.text)) not in tried:
                tried.add(end)
                chain.append(token)
                if not self._within_word.match(text, end):
                    return chain
                position = end
                choices.append(self._roots_at(text, end, exactly))
        return []

    def _roots_at(self, text: str, start: int, exactly: bool) -> Iterator[Token]:
        spellings, found, outline = self._spellings, [], ""
        for grapheme in _GRAPHEME.finditer(text, start):
            outline += spellings.outline(grapheme[0])
            if outline not in spellings.prefixes:
                break
            if entry := spellings.find(written := text[start : grapheme.end()], outline, exactly):
                found.append(Token("root", written, entry))
        return reversed(found)


def _end(pattern: regex.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start
