"""Takes fused terms apart, and finds what a term goes with where meanings are known."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Sequence
from typing import NamedTuple

import regex

LIKELY = 2 / 3
"""The least agreement at which a meaning is given."""

_LONGEST = 24
_PIECE = regex.compile(r"(\p{Lu}\p{Ll}+|\p{Lu}+|\p{Ll}+)([0-9]*)")


class Use(NamedTuple):
    """A message, as far as its terms go."""

    terms: Collection[str]
    values: Sequence[str] = ()
    """What it meant, such as "face left"."""


class Usage(NamedTuple):
    term: str
    places: list[int]
    """Of the messages that hold it, alone or as a part."""
    within: set[str]
    """The whole terms that hold it."""
    meaning: str | None
    """The value that it goes with most closely, if any is close."""
    agreement: float
    """Dice's coefficient between the messages with the term and those with that value."""


def usages(
    uses: Sequence[Use], defined: Container[str] = (), whole: Container[str] = ()
) -> Iterator[Usage]:
    """Each term, and each part of several: `P6L15f` has `P6`, `L` and `f`.

    A term is cut into `defined` ones if it can be, and else by case and digits. Letters then part
    from their number if they are known to be `whole`, or go with a meaning alone.
    """
    places: dict[str, set[int]] = defaultdict(set)
    for place, use in enumerate(uses):
        for term in use.terms:
            places[term].add(place)

    def holding(terms: Iterable[str]) -> list[int]:
        return sorted({place for term in terms for place in places[term]})

    # Messages in plain words would count against every term.
    overall = Counter(value for place in holding(places) for value in uses[place].values)

    def meaning(held: Sequence[int]) -> tuple[str, float]:
        counts = Counter(value for place in held for value in uses[place].values)
        dice = {value: 2 * n / (len(held) + overall[value]) for value, n in counts.items()}
        best = max(dice.values(), default=0.0)
        return " or ".join(value for value in dice if dice[value] == best), best

    bare = _parts(places, defined, keeps_number=lambda letters: False)
    telling = {it for it, within in bare.items() if meaning(holding(within))[1] >= LIKELY}
    parts = _parts(places, defined, lambda it: it not in telling and it not in whole)
    for term, within in parts.items():
        # A part that is only ever met in one term says no more than that term does, and a
        # string of defined terms is a sentence.
        if term in defined or ((term in within or len(within) > 1) and not _cut(term, defined)):
            value, agreement = meaning(held := holding(within))
            yield Usage(term, held, within, value if agreement >= LIKELY else None, agreement)


def _parts(
    terms: Iterable[str], defined: Container[str], keeps_number: Callable[[str], bool]
) -> dict[str, set[str]]:
    within = defaultdict(set)
    for term in terms:
        pieces = _PIECE.findall(term) if regex.search("[0-9]", term) else ()
        by_shape = (letters + number * keeps_number(letters) for letters, number in pieces)
        for part in (term, *(_cut(term, defined) or by_shape)):
            within[part].add(term)
    return within


def _cut(term: str, defined: Container[str]) -> list[str]:
    """Into the fewest defined terms and numbers. It gives the terms, or none if it cannot."""
    if not defined or len(term) > _LONGEST:
        return []
    cuts: dict[int, list[str]] = {0: []}
    for end in range(1, len(term) + 1):
        ways = [
            [*before, piece]
            for start, before in cuts.items()
            if (piece := term[start:end]) in defined or (piece.isdigit() and not term.isdigit())
        ]
        if ways:
            cuts[end] = min(ways, key=len)
    return [piece for piece in cuts.get(len(term), ()) if piece in defined]
