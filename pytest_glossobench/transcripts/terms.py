"""Takes fused terms apart, and finds what a term goes with where meanings are known."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Sequence
from typing import NamedTuple

import regex

LIKELY = 2 / 3
"""The least agreement at which a meaning is given."""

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


def usages(uses: Sequence[Use], whole: Container[str] = ()) -> Iterator[Usage]:
    """Each term, and each part of several: `P6L15f` has `P6`, `L` and `f`.

    Letters part from their number if they are known to be `whole`, or go with a meaning alone.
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

    bare = _parts(places, keeps_number=lambda letters: False)
    telling = {it for it, within in bare.items() if meaning(holding(within))[1] >= LIKELY}
    for term, within in _parts(places, lambda it: it not in telling and it not in whole).items():
        # A part that is only ever met in one term says no more than that term does.
        if term in within or len(within) > 1 or term in whole:
            value, agreement = meaning(held := holding(within))
            yield Usage(term, held, within, value if agreement >= LIKELY else None, agreement)


def _parts(terms: Iterable[str], keeps_number: Callable[[str], bool]) -> dict[str, set[str]]:
    within = defaultdict(set)
    for term in terms:
        within[term].add(term)
        for letters, number in _PIECE.findall(term) if regex.search("[0-9]", term) else ():
            within[letters + number if keeps_number(letters) else letters].add(term)
    return within
