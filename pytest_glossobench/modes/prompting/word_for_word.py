"""The control `word_for_word`: what a message's gloss line earns with no model."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from pydantic import JsonValue

from pytest_glossobench.core.blindness import WORD_FOR_WORD as NAME
from pytest_glossobench.language.lexicon import Word
from pytest_glossobench.metrics.concepts import Text

__all__ = ["NAME", "closest", "filled"]


def closest(words: Sequence[Word], candidates: Sequence[str]) -> list[str]:
    """Those that use the most of the glosses, and then the fewest other words, in any order."""

    def fit(candidate: str) -> tuple[int, int]:
        text = Text(candidate)
        return sum(text.has(word.senses) for word in words), -len(candidate.split())

    fits = {candidate: fit(candidate) for candidate in candidates}
    return [candidate for candidate in candidates if fits[candidate] == max(fits.values())]


def filled(
    words: Sequence[Word], keys: Iterable[str], values: Mapping[str, Collection[str]]
) -> dict[str, JsonValue]:
    """Each key takes the first gloss left that is among the values which it has in the corpus."""
    found: dict[str, JsonValue] = {}
    left = list(words)
    for key in keys:
        fitting = (
            (it, sense) for it in left for sense in it.senses if sense.lower() in values[key]
        )
        if taken := next(fitting, None):
            left.remove(taken[0])
            found[key] = taken[1]
    return found
