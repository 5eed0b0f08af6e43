"""The learner reads one character a symbol, so longer symbols get a character of their own."""

from collections.abc import Sequence

import regex

_GRAPHEME = regex.compile(r"\X")
_PRIVATE_USE, _ROOM = 0xF0000, 0x20000


class Spelling:
    def __init__(self) -> None:
        self._characters: dict[str, str] = {}
        self._symbols: dict[str, str] = {}

    def write(self, message: str | Sequence[str]) -> str:
        """Text is taken by graphemes, and a list by its items."""
        if not isinstance(message, str):
            return "".join(map(self._character, message))
        if message.isascii():
            return message
        return "".join(self._character(it) if it[1:] else it for it in _GRAPHEME.findall(message))

    def read(self, text: str, between: str = "") -> str:
        return between.join(self._symbols.get(character, character) for character in text)

    def _character(self, symbol: str) -> str:
        if symbol not in self._characters:
            self._characters[symbol] = chr(_PRIVATE_USE + len(self._characters) % _ROOM)
            self._symbols[self._characters[symbol]] = symbol
        return self._characters[symbol]
