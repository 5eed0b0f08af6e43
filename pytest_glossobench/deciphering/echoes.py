"""Values that are said in two places: by a circumfix, or by a stem with an infix in it.

The rows are cut again with a second slot for the value. Its pieces then become markers, and the
grammar finds for itself what they depend on.
"""

from collections import defaultdict
from collections.abc import Sequence

from pytest_glossobench.deciphering.parts import ECHO, Parse, Piece, Row

_FORMS_A_VALUE = 1.4


def unsettled(parses: Sequence[Parse]) -> list[str]:
    """The two slots, at most, whose values have the most forms, if they have several."""
    forms, values = defaultdict(set), defaultdict(set)
    for parse in parses:
        said = {piece.sense[0]: piece.stem for piece in parse.pieces}
        for slot, value in parse.atoms:
            values[slot].add(value)
            # Silence is as unsettled as the stem that speaks for it.
            forms[slot].add((value, said.get((slot, value), "")))
    excess = {slot: len(forms[slot]) / len(values[slot]) for slot in sorted(values)}
    quiet = {slot for parse in parses for slot, _ in parse.silent}
    slots = sorted(excess, key=lambda it: -excess[it] - 0.5 * (it in quiet))[:2]
    return slots if slots and max(excess.values()) > _FORMS_A_VALUE else []


def with_echoes(row: Row, slots: Sequence[str]) -> Row:
    echoes = [(slot + ECHO, value + ECHO) for slot, value in row.atoms if slot in slots]
    return Row(row.message, tuple(sorted([*row.atoms, *echoes])))


def as_markers(parse: Parse) -> Parse:
    pieces: list[Piece] = []
    for piece in parse.pieces:
        slot, value = (it.removesuffix(ECHO) for it in piece.sense[0])
        if all(it.slot != slot for it in pieces):
            pieces.append(piece._replace(sense=((slot, value),)))
        else:
            pieces[-1] = pieces[-1]._replace(suffix=pieces[-1].suffix + piece.text)
    return Parse(tuple(pieces), tuple(it for it in parse.atoms if not it[0].endswith(ECHO)))
