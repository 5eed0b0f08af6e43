"""Takes markers off stems, a whole word list at a time, wherever that makes the grammar shorter.

Cutting row by row cannot do this: once `katon` is taken for a word, no row has a reason to differ.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import combinations, pairwise, permutations, product
from math import log
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from pytest_glossobench.deciphering.parts import BREAKS, Parse, Piece

_WITHIN_WORD = 5.0
"""In nats: what it costs to believe in a marker that no space or hyphen sets apart."""
_MOST_MOVES, _MOST_TRIED = 12, 24


class _Word(NamedTuple):
    slot: str
    value: str
    stem: str
    suffix: str


_Move = tuple[tuple[str, str], ...]
"""Slots, each with an ending to take off its stems."""


def with_markers(parses: Sequence[Parse]) -> list[Parse]:
    letters = Counter("".join(parse.message for parse in parses))
    cost = {it: log(letters.total() / count) for it, count in letters.items()}
    for _ in range(2):  # The second time, from the other end.
        parses = _mirrored(_with_suffixes(parses, cost))
    for _ in range(2):
        parses = [*map(_backwards, _unstraddled(parses))]
    return _attached(_promoted([*map(_by_words, parses)]))


def _unstraddled(parses: Sequence[Parse]) -> list[Parse]:
    """If all of a slot's stems begin with the end of the word before, that is the word's suffix.

    A value that goes unsaid hides this, since the suffix passes for its stem.
    """
    uses = Counter(piece.slot for parse in parses for piece in parse.pieces)
    joined = [it for parse in parses for it in parse.pieces[1:] if not (it.apart or it.prefix)]
    heads = Counter((it.slot, it.stem.partition(" ")[0]) for it in joined)
    straddling = {(it.slot, it.stem.partition(" ")[0]) for it in joined if " " in it.stem}
    stolen = {it for it in straddling if heads[it] > 0.9 * uses[it[0]]}
    found = []
    for parse in parses:
        pieces = list(parse.pieces[:1])
        for it in parse.pieces[1:]:
            head, _, stem = it.stem.partition(" ")
            if it.apart or it.prefix or (it.slot, head) not in stolen:
                pieces.append(it)
                continue
            suffix = pieces[-1].suffix + head + ("" if stem else it.suffix)
            pieces[-1] = pieces[-1]._replace(suffix=suffix)
            if stem:
                pieces.append(it._replace(apart=True, stem=stem))
        found.append(parse._replace(pieces=tuple(pieces)))
    return found


def _backwards(parse: Parse) -> Parse:
    """As if the message were written from its end."""
    pieces = _mirrored([parse])[0].pieces[::-1]
    gaps = [False, *(it.apart for it in pieces)]
    moved = (it._replace(apart=gap) for it, gap in zip(pieces, gaps, strict=False))
    return parse._replace(pieces=tuple(moved))


def _promoted(parses: list[Parse]) -> list[Parse]:
    """Markers that tell the value of a slot which has no piece are that slot's stems."""
    values: dict[tuple[str, bool, str], dict[str, Counter[str]]] = defaultdict(dict)
    for parse in parses:
        for (slot, value), piece in product(parse.silent, parse.pieces):
            for after, text in enumerate((piece.prefix, piece.suffix)):
                if text:
                    values[piece.slot, bool(after), slot].setdefault(text, Counter())[value] += 1
    for (host, after, slot), table in sorted(values.items()):
        uses = sum(it.total() for it in table.values())
        pure = [it for it in table.values() if len(it) == 1 and it.total() > 1]
        telling = sum(it.total() for it in pure) > max(0.7 * uses, 0.25 * len(parses), 5)
        if telling and len({value for it in pure for value in it}) > 1:
            parses = [_as_stem(parse, host, after, slot) for parse in parses]
    return parses


def _as_stem(parse: Parse, host: str, after: bool, slot: str) -> Parse:
    sense, pieces = tuple(it for it in parse.silent if it[0] == slot), list[Piece]()
    for it in parse.pieces:
        text = it.suffix if after else it.prefix
        if not (sense and it.slot == host and text):
            pieces.append(it)
        elif after:
            pieces += [
                it._replace(suffix=""),
                Piece(sense, text[0] == " ", "", text.lstrip(" "), ""),
            ]
        else:
            rest = it._replace(apart=text[-1] == " ", prefix="")
            pieces += [Piece(sense, it.apart, "", text.rstrip(" "), ""), rest]
    return parse._replace(pieces=tuple(pieces))


def _by_words(parse: Parse) -> Parse:
    """A marker goes with the stem whose word it is in."""
    pieces = list(parse.pieces)
    for at, other in enumerate(parse.pieces[1:]):
        gap = pieces[at].suffix + other.prefix
        if not other.apart and " " in gap:
            suffix, _, prefix = (
                gap.rpartition(" ") if " " in pieces[at].suffix else gap.partition(" ")
            )
            pieces[at] = pieces[at]._replace(suffix=suffix)
            pieces[at + 1] = other._replace(apart=True, prefix=prefix)
    return parse._replace(pieces=tuple(pieces))


def _attached(parses: Sequence[Parse]) -> list[Parse]:
    """A word that always stands between the same two slots might belong to either.

    It goes the way of the other markers, or else to a slot that has a twin to be told from.
    """
    pairs = Counter((a.slot, b.slot) for it in parses for a, b in pairwise(it.pieces))
    uses = Counter(piece.slot for parse in parses for piece in parse.pieces)
    bound = {pair for pair, count in pairs.items() if count == uses[pair[0]] == uses[pair[1]]}
    values = defaultdict(set)
    for slot, value in (it.sense[0] for parse in parses for it in parse.pieces):
        values[slot].add(value)
    twins = {a for a, b in permutations(values, 2) if len(values[a] & values[b]) > 1}

    def between(one: Piece, other: Piece) -> str:
        text = one.suffix + " " * other.apart + other.prefix
        is_word = text[:1] == text[-1:] == " " and (one.slot, other.slot) in bound
        return text.strip(" ") * is_word

    forward = 0.0
    for parse in parses:
        for piece in parse.pieces:
            forward += piece.prefix.endswith(" ") and piece.slot not in {it for _, it in bound}
            forward -= piece.suffix.startswith(" ") and piece.slot not in {it for it, _ in bound}
        for one, other in pairwise(parse.pieces):
            forward += bool(between(one, other)) * ((other.slot in twins) - (one.slot in twins)) / 2
    found = []
    for parse in parses:
        pieces = list(parse.pieces)
        for at, (one, other) in enumerate(pairwise(parse.pieces)):
            if word := between(one, other):
                suffix, prefix = ("", f"{word} ") if forward > 0 else (f" {word}", "")
                pieces[at] = pieces[at]._replace(suffix=suffix)
                pieces[at + 1] = other._replace(apart=True, prefix=prefix)
        found.append(parse._replace(pieces=tuple(pieces)))
    return found


def _mirrored(parses: Sequence[Parse]) -> list[Parse]:
    def mirror(it: Piece) -> Piece:
        return Piece(it.sense, it.apart, it.suffix[::-1], it.stem[::-1], it.prefix[::-1])

    return [Parse(tuple(map(mirror, parse.pieces)), parse.atoms) for parse in parses]


def _word(piece: Piece) -> _Word:
    return _Word(*piece.sense[0], piece.stem, piece.suffix)


def _with_suffixes(parses: Sequence[Parse], cost: Mapping[str, float]) -> list[Parse]:
    counts = Counter(_word(piece) for parse in parses for piece in parse.pieces)
    spelled = cache(lambda text: 2 + sum(map(cost.__getitem__, text)))

    def length(words: Mapping[_Word, _Word]) -> float:
        """Of the grammar, and of the messages in it."""
        stems, suffixes = Counter[tuple[str, ...]](), Counter[tuple[str, ...]]()
        for was, word in words.items():
            stems[word[:3]] += counts[was]
            suffixes[word.slot, word.suffix] += counts[was]
        nats = sum(spelled(stem) for _, stem in sorted({it[1:] for it in stems}))
        markers = sorted({suffix for _, suffix in suffixes if suffix})
        nats += sum(spelled(it) + (-3 if it[0] in BREAKS else _WITHIN_WORD) for it in markers)
        return float(nats - sum(n * log(n) for n in (*stems.values(), *suffixes.values())))

    words = _whole(counts)
    for _ in range(_MOST_MOVES):
        options = [{was: _moved(it, move) for was, it in words.items()} for move in _moves(words)]
        if not options or length(best := min(options, key=length)) >= length(words):
            break
        words = best

    def cut(piece: Piece) -> Piece:
        _, _, stem, suffix = words[_word(piece)]
        return piece._replace(stem=stem, suffix=suffix)

    return [Parse(tuple(map(cut, parse.pieces)), parse.atoms) for parse in parses]


def _whole(counts: Counter[_Word]) -> dict[_Word, _Word]:
    """With a suffix that its slot always has put back, so that the cut is chosen afresh."""
    slots, suffixes = Counter[str](), Counter[tuple[str, str]]()
    for word, count in counts.items():
        slots[word.slot] += count
        suffixes[word.slot, word.suffix] += count
    return {
        it: it._replace(stem=it.stem + it.suffix, suffix="")
        if suffixes[it.slot, it.suffix] > 0.9 * slots[it.slot]
        else it
        for it in counts
    }


def _moved(word: _Word, move: _Move) -> _Word:
    for slot, ending in move:
        if slot == word.slot and word.stem.endswith(ending):
            stem = word.stem.removesuffix(ending).rstrip(" ") or word.stem
            return _Word(slot, word.value, stem, word.stem[len(stem) :] + word.suffix)
    return word


def _moves(words: Mapping[_Word, _Word]) -> list[_Move]:
    """Endings that most of a slot's stems have, and pairs of them that take turns on one stem."""
    forms: dict[str, list[tuple[str, str]]] = defaultdict(list)
    stems: Counter[str] = Counter()
    endings: Counter[tuple[str, str]] = Counter()
    for slot, value, stem in sorted({word[:3] for word in words.values()}):
        forms[value].append((slot, stem))
        stems[slot] += 1
        endings.update((slot, stem[at:]) for at in range(1, len(stem)) if _may_cut(stem, at))
    support: Counter[_Move] = Counter()
    for (slot, ending), count in endings.items():
        if ending[0] in BREAKS or 2 * count > max(stems[slot], 4):
            support[((slot, ending),)] = count
    for each in forms.values():
        pairs = combinations(each[:_MOST_TRIED], 2)
        support.update(dict.fromkeys((it for pair in pairs for it in _turns(*pair)), 1))
    likely = [it for it in support if all(endings[each] > 1 for each in it)]
    return sorted(likely, key=lambda it: -support[it])[:_MOST_TRIED]


def _may_cut(stem: str, at: int) -> bool:
    """An ending is whole words, or a part of the last."""
    return stem[at - 1] != " " and (stem[at] == " " or " " not in stem[at:])


def _turns(one: tuple[str, str], other: tuple[str, str]) -> Iterator[_Move]:
    """If either is bare, that is the stem."""
    shared = Prefix.similarity(one[1], other[1])
    is_bare = shared in (len(one[1]), len(other[1]))
    for at in range(shared, shared - 1 if is_bare else max(shared - 4, 0), -1):
        move = [(slot, stem[at:]) for slot, stem in (one, other) if stem[at:]]
        if move and at:
            yield tuple(sorted(move, key=lambda it: (-len(it[1]), it)))
