"""Splits a message into roots, alike for spaced words, unspaced scripts and emoji."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import regex

from pytest_glossobench.language.vocabulary import Entry, Vocabulary

TokenKind = Literal["root", "numeral", "literal", "punctuation", "unknown"]

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー"
_LETTER = rf"[\p{{L}}--[{_UNSPACED}\p{{Extended_Pictographic}}]]"
_DIGIT = r"\d(?![\ufe0f\u20e3])"  # not the digit inside a keycap emoji
_SHORTCODE = regex.compile(r":(?:[\w+-]*\p{L}[\w+-]*|(?<!\d:)[+-]?\d+(?=:(?!\d))):")
_GRAPHEME = regex.compile(r"\X")
_SPACE = regex.compile(r"[^\S\n]*")
_WITHIN_WORD = regex.compile(rf"(?V1)(?<={_LETTER}\p{{M}}*){_LETTER}|(?<=\d){_DIGIT}")
_OTHER = regex.compile(
    r'(?V1)(?P<literal>"[^"\n]*"|“[^“”\n]*”|«[^«»\n]*»|「[^「」\n]*」)'
    rf"|(?P<numeral>(?:{_DIGIT})+(?:[.,:](?:{_DIGIT})+)*)"
    r"|(?P<punctuation>\n|[[\p{P}$+<=>^`|~]--\p{Extended_Pictographic}](?![\ufe0f\u20e3]))"
    rf"|(?P<unknown>(?:(?={_LETTER})\X)+|\X)"
)


@dataclass(frozen=True, slots=True)
class Token:
    kind: TokenKind
    """A line break is punctuation; other white space gives no token."""
    text: str
    """As it stands in the message."""
    entry: Entry | None = None
    """Set for a root, and for nothing else."""


def root_key(form: str) -> str:
    """What tells one root from another: variation selectors do not."""
    return form.replace("\ufe0f", "").replace("\ufe0e", "")


class Lexer:
    """Takes the longest root at each place. A word is split only if roots cover all of it."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        entries = (*vocabulary.roots, *vocabulary.compounds)
        self._shortcodes = {e.shortcode: e for e in reversed(entries) if e.shortcode}
        self._lower_case = all(root.form == root.form.lower() for root in vocabulary.roots)
        self._roots: dict[str, Entry] = {}
        self._prefixes: set[str] = set()
        for root in vocabulary.roots:
            self._add(root.form, root)
        for root in vocabulary.roots:
            self._add(root.form.strip("-"), root)  # an affix is listed with its hyphen
        for compound in vocabulary.compounds:
            # A word that has worn down past its parts is still a word of the language.
            if [token.kind for token in self.tokens(compound.form)] == ["unknown"]:
                self._add(compound.form, compound)

    def tokens(self, text: str) -> tuple[Token, ...]:
        found: list[Token] = []
        position = _end(_SPACE, text, 0)
        while position < len(text):
            for token in self._tokens_at(text, position):
                found.append(token)
                position += len(token.text)
            position = _end(_SPACE, text, position)
        return tuple(found)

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

    def _add(self, form: str, entry: Entry) -> None:
        if key := self._key(form):
            self._roots.setdefault(key, entry)
            self._prefixes.update(key[:end] for end in range(1, len(key) + 1))

    def _key(self, text: str) -> str:
        # Where no root has a capital, one in a message only starts a sentence.
        return root_key(text.lower() if self._lower_case else text)

    def _tokens_at(self, text: str, start: int) -> list[Token]:
        if self._shortcodes and text[start] == ":":
            code = text[start : text.find(":", start + 1) + 1]
            if entry := self._shortcodes.get(code):
                return [Token("root", code, entry)]
            if _SHORTCODE.match(text, start):
                return [Token("unknown", code)]
        if roots := self._cover_word(text, start):
            return roots
        other = _OTHER.match(text, start)
        assert other  # its last choice is any grapheme
        kind: TokenKind = other.lastgroup  # type: ignore[assignment]
        return [Token(kind, other[0])]

    def _cover_word(self, text: str, start: int) -> list[Token]:
        """Roots from here to the end of the word, longest first; none if they cannot reach it."""
        chain: list[Token] = []
        choices = [self._roots_at(text, start)]
        position, tried = start, set()
        while choices:
            if (token := next(choices[-1], None)) is None:
                choices.pop()
                position -= len(chain.pop().text) if chain else 0
            elif (end := position + len(token.text)) not in tried:
                tried.add(end)
                chain.append(token)
                if not _WITHIN_WORD.match(text, end):
                    return chain
                position = end
                choices.append(self._roots_at(text, end))
        return []

    def _roots_at(self, text: str, start: int) -> Iterator[Token]:
        found, key = [], ""
        for grapheme in _GRAPHEME.finditer(text, start):
            key += self._key(grapheme[0])
            if key not in self._prefixes:
                break
            if entry := self._roots.get(key):
                found.append(Token("root", text[start : grapheme.end()], entry))
        return reversed(found)


def _end(pattern: regex.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start
