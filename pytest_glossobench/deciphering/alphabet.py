"""Turns messages into text with one character for each symbol, and back."""

import re
import unicodedata
from collections.abc import Sequence

import regex

from pytest_glossobench.deciphering.doubling import Doubling
from pytest_glossobench.learner.spelling import Spelling

Message = str | Sequence[str]
Written = str | list[str] | list[int]

_SPACES = regex.compile(r"[^\S\n]+")
_INTEGER = regex.compile(r"0|-?[1-9]\d{0,17}")
_PLAIN_WORD = re.compile(r"\w+(?:['-]\w+)*|[^\s\w.,;:!\"()]")
_WORD = regex.compile(
    r"(?:[\w--\p{Han}--\p{Extended_Pictographic}](?![\ufe0f\u20e3])|(?<=\w)['’-](?=\w))+"
    r"|(?![\s.,;:!\"“”()。、，])\X",
    regex.V1,
)
_GRAPHEME = regex.compile(r"\X")
_SELECTOR = "\ufe0f"
"""It asks for an emoji's coloured form, and keyboards differ in adding it."""


class Alphabet:
    def __init__(self, messages: Sequence[Message]) -> None:
        self.of_lists = bool(messages) and not any(isinstance(it, str) for it in messages)
        symbols = {symbol for it in messages for symbol in it} if self.of_lists else ()
        self._integers = all(map(_INTEGER.fullmatch, symbols))
        texts = [it for it in messages if isinstance(it, str) and it]
        # A capital that only opens the sentence is no part of a word.
        self._capital = sum(it[0].isupper() for it in texts) > 0.9 * len(texts) and (
            sum(it[1:].islower() for it in texts if " " in it) > 0.5 * len(texts)
        )
        # Where there are no spaces, one of these may stand for them.
        joint = "".join(texts)
        signs = ";,|/" if " " not in joint and 2 * sum(map(str.isalnum, joint)) > len(joint) else ""
        everywhere = (
            it for it in signs if all(it in text and "" not in text.split(it) for text in texts)
        )
        self._space = next(everywhere, " ")
        selected = (it for text in texts if _SELECTOR in text for it in _GRAPHEME.findall(text))
        self._usual = {it.replace(_SELECTOR, ""): it for it in selected if _SELECTOR in it}
        self._spelling = Spelling()
        self.doubling: Doubling | None = None

    def encode(self, message: Message) -> str:
        if self.of_lists:
            symbols = message.split() if isinstance(message, str) else map(str, message)
            return self._spelling.write(list(symbols))
        text = message if isinstance(message, str) else " ".join(map(str, message))
        text = _SPACES.sub(
            " ", unicodedata.normalize("NFC", text.replace(self._space, " "))
        ).strip()
        text = text[:1].lower() + text[1:] if self._capital else text
        if self._usual or _SELECTOR in text:
            bare = (it.replace(_SELECTOR, "") for it in _GRAPHEME.findall(text))
            text = "".join(self._usual.get(it, it) for it in bare)
        text = self._spelling.write(text)
        return self.doubling.fold(text) if self.doubling else text

    def words(self, message: Message) -> tuple[str, ...]:
        """Encoded. A symbol of a list is a word, as is an emoji or a Han character."""
        text = self.encode(message)
        if self.of_lists:
            return tuple(text)
        if text.isascii():
            return tuple(_PLAIN_WORD.findall(text))
        return tuple(map(self._spelling.write, _WORD.findall(self._spelling.read(text))))

    def decode(self, text: str) -> Written:
        if not self.of_lists:
            text = self.doubling.unfold(text) if self.doubling else text
            return self._spelling.read(text).replace(" ", self._space)
        symbols = [self._spelling.read(character) for character in text.replace(" ", "")]
        return [*map(int, symbols)] if self._integers and _are_integers(symbols) else symbols

    def sentence(self, text: str) -> Written:
        """A whole message."""
        said = self.decode(text)
        return said[:1].upper() + said[1:] if self._capital and isinstance(said, str) else said


def _are_integers(symbols: Sequence[str]) -> bool:
    return all(map(_INTEGER.fullmatch, symbols))


def as_text(written: Written | Message) -> str:
    return written if isinstance(written, str) else " ".join(map(str, written))
