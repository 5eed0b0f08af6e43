"""Tidies cut messages a whole word list at a time, which cutting row by row cannot do."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import log

from pytest_glossobench.deciphering.fusion import fused
from pytest_glossobench.deciphering.parts import Parse, Piece

_WORTH = 7.0
"""In nats: what a marker must save in the spelling of stems."""
_NEARLY_ALL = 0.8


def refine(parses: Sequence[Parse]) -> list[Parse]:
    letters = Counter("".join(parse.message for parse in parses))
    cost = {it: log(letters.total() / count) for it, count in letters.items()}
    cost |= {it: _WORTH for it in " -_,.;:'" if it in cost and cost[it] > 1.5}
    parses = fused(parses)
    for _ in range(2):  # The second time, from the other end.
        parses = _mirrored(_with_suffixes(parses, cost))
    return list(parses)


def _mirrored(parses: Sequence[Parse]) -> list[Parse]:
    def mirror(it: Piece) -> Piece:
        return Piece(it.sense, it.apart, it.suffix[::-1], it.stem[::-1], it.prefix[::-1])

    return [Parse(tuple(map(mirror, parse.pieces)), parse.atoms) for parse in parses]


def _with_suffixes(parses: Sequence[Parse], cost: dict[str, float]) -> list[Parse]:
    """An ending that all of a slot's stems have is a marker."""
    stems: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for piece in (piece for parse in parses for piece in parse.pieces):
        stems[piece.slot][piece.sense[0][1], piece.stem] += 1
    endings = {slot: _ending(each, cost) for slot, each in stems.items()}

    def bare(slot: str) -> set[tuple[str, str]]:
        return {(value, stem.removesuffix(endings[slot])) for value, stem in stems[slot]}

    own = {}
    for slot, ending in endings.items():
        # What the same words end in, whatever their slot, is part of the words.
        alike = [endings[it] for it in stems if len(bare(it) & bare(slot)) > 1]
        shared = next((n for n in range(len(ending), 0, -1) if _all_start(alike, ending[:n])), 0)
        own[slot] = ending[shared:] if alike[1:] else ending

    def cut(it: Piece) -> Piece:
        ending = own[it.slot]
        if ending and it.stem.endswith(ending) and (stem := it.stem[: -len(ending)].rstrip(" ")):
            return it._replace(stem=stem, suffix=it.stem[len(stem) :] + it.suffix)
        return it

    return [Parse(tuple(map(cut, parse.pieces)), parse.atoms) for parse in parses]


def _all_start(texts: Sequence[str], start: str) -> bool:
    return all(text.startswith(start) for text in texts)


def _ending(stems: Counter[tuple[str, str]], cost: dict[str, float]) -> str:
    uses: Counter[str] = Counter()
    values = defaultdict(set)
    for (value, stem), count in stems.items():
        for at in range(1, len(stem)):
            uses[stem[at:]] += count
            values[stem[at:]].add(value)
    saved = {
        ending: (len(values[ending]) - 1) * sum(map(cost.__getitem__, ending))
        for ending, count in uses.items()
        if count >= 0.9 * stems.total()
    }
    return max((it for it in saved if saved[it] >= _WORTH), key=len, default="")
