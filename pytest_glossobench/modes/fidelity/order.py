"""Lies told with all the right words, in the wrong places. Entailment models often miss them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import regex

from pytest_glossobench.modes.fidelity.sentences import Sentence
from pytest_glossobench.modes.fidelity.words import FUNCTION_WORDS, key_of

_TOKEN = regex.compile(r"[^\W_]+|[-=]>|[→⇒<>,;]|['’]s\b")
_ONE_WAY = frozenset(
    "after because before from into onto over than then to toward under until → ⇒ -> => < >".split()  # noqa: SIM905
)
_LISTING = frozenset((",", ";", "and", "or", "vs", "versus", "but", "while"))
_TURNING = frozenset(("by", "of", "from", "'s", "’s"))
"""With one of these added or dropped, a sentence may be turned round and mean the same."""
_FOLLOWS = regex.compile(r"(?i)(?:then|next|after that|afterwards|finally|lastly)\b")


def exchanged_words(first: str, second: str) -> tuple[str, str] | None:
    """Two parts that changed places round a third: `motor drives pump`, `pump drives motor`."""
    ours, theirs = (_TOKEN.findall(text.lower()) for text in (first, second))
    here, there = _single_words(ours), _single_words(theirs)
    pairs = [(here[key], there[key]) for key in here if key in there]
    ranks = {place: rank for rank, place in enumerate(sorted(place for _, place in pairs))}
    runs: list[list[tuple[int, int]]] = []
    for rank, pair in enumerate(pairs):
        if runs and ranks[pair[1]] == ranks[runs[-1][-1][1]] + 1:
            runs[-1].append(pair)
        elif runs or ranks[pair[1]] != rank:
            runs.append([pair])
    if len(runs) < 3 or not runs[0][0][1] > runs[1][0][1] > runs[2][0][1]:
        return None
    left, _, right = runs[:3]
    between = set(ours[left[-1][0] + 1 : right[0][0]]), set(theirs[right[-1][1] + 1 : left[0][1]])
    listed = _LISTING & (between[0] | between[1]) and not _ONE_WAY & between[0] & between[1]
    if listed or _TURNING & (between[0] ^ between[1]):
        return None
    return " ".join(ours[left[0][0] : left[-1][0] + 1]), " ".join(
        ours[right[0][0] : right[-1][0] + 1]
    )


def _single_words(tokens: Sequence[str]) -> dict[str, int]:
    """The place of each word that comes once. Of the small words, only those with a direction."""
    keys = {
        place: token if token in _ONE_WAY else key_of(token)
        for place, token in enumerate(tokens)
        if token in _ONE_WAY or not (token in FUNCTION_WORDS or token in _LISTING | _TURNING)
    }
    counts = Counter(keys.values())
    return {key: place for place, key in keys.items() if counts[key] == 1}


def reversed_steps(
    ours: Sequence[Sentence], theirs: Sequence[Sentence], homes: Mapping[int, int]
) -> Iterator[int]:
    """Steps that the other text puts before the step that they follow.

    `homes` gives the place in `theirs` of each sentence of `ours` that has one.
    """
    steps = sorted((it.step, place) for place, it in enumerate(ours) if it.step and place in homes)
    numbered = {(a[1], b[1]) for a, b in pairwise(steps) if a[0].series == b[0].series}
    following = {(place - 1, place) for place in homes if _FOLLOWS.match(ours[place].text)}
    for earlier, later in sorted(numbered | following):
        if earlier in homes and _comes_before(theirs, homes[later], homes[earlier]):
            yield later


def _comes_before(sentences: Sequence[Sentence], one: int, other: int) -> bool:
    first, second = sentences[one].step, sentences[other].step
    if first and second and first.number != second.number:
        return first.number < second.number
    return one < other
