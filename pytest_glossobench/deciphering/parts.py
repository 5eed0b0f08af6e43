"""A message and its meaning, and the pieces into which they are cut.

Messages here have one character for each symbol.
"""

from typing import NamedTuple

Atom = tuple[str, str]
"""A slot and its value."""


class Row(NamedTuple):
    message: str
    atoms: tuple[Atom, ...]
    """In the order of the slots' names."""


class Piece(NamedTuple):
    """A stem, with the markers on either side of it."""

    sense: tuple[Atom, ...]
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
    atoms: tuple[Atom, ...]

    @property
    def silent(self) -> list[Atom]:
        """What is meant, though no piece says it."""
        said = {atom for piece in self.pieces for atom in piece.sense}
        return [atom for atom in self.atoms if atom not in said]

    @property
    def message(self) -> str:
        return "".join(piece.text for piece in self.pieces)


class Entry(NamedTuple):
    """One form in one sense, as `Code.dictionary` lists it before the form is decoded."""

    form: str
    gloss: str
    means: tuple[tuple[str | None, str], ...]
    marks: str | None
    position: int | None
    count: int
    confidence: float
