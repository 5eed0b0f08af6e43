"""A message and its meaning, and the pieces into which they are cut.

Messages here have one character for each symbol.
"""

from collections.abc import Callable
from typing import NamedTuple

BREAKS = " -,.;:"
"""What may part the pieces of a message in letters."""

Progress = Callable[[str], None]
"""It is told of each step of the work."""
ECHO = "\0echo"
"""It ends the name of a slot that says another's value again, further on."""
Atom = tuple[str, str]
"""A slot and its value."""
Sense = tuple[Atom, ...]
"""In the order of the slots' names."""


class Row(NamedTuple):
    message: str
    atoms: Sense


class Piece(NamedTuple):
    """A stem, with the markers on either side of it."""

    sense: Sense
    """Several for a fused form."""
    apart: bool
    """Whether a space comes before it."""
    prefix: str
    stem: str
    suffix: str

    @property
    def slot(self) -> str:
        return self.sense[0][0]

    @property
    def text(self) -> str:
        return " " * self.apart + self.prefix + self.stem + self.suffix


class Parse(NamedTuple):
    pieces: tuple[Piece, ...]
    atoms: Sense

    @property
    def silent(self) -> list[Atom]:
        """What is meant, though no piece says it."""
        said = {atom for piece in self.pieces for atom in piece.sense}
        return [atom for atom in self.atoms if atom not in said]

    @property
    def message(self) -> str:
        return "".join(piece.text for piece in self.pieces)


Means = tuple[tuple[str | None, str], ...]
"""Atoms, with no slot where a word has its value in several."""


class Entry(NamedTuple):
    """A form in one of its senses. A marker means nothing."""

    form: str
    means: Means
    marks: str | None
    position: int | None
    uses: int
    confidence: float


def cased_like(text: str, model: str) -> str:
    return text.title() if model.istitle() else text.upper() if model.isupper() else text
