"""Finds the forms that say several things at once, as `went` says both `go` and `past`.

Cutting gives each piece one value. So such a form comes out as halves that are never apart, or as a
piece beside which something else always goes unsaid.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import log

from pytest_glossobench.deciphering.parts import Atom, Parse, Piece, Sense

_NEARLY_ALL = 0.8
_EVIDENCE = 3.5
"""In nats, for one form. A whole table of forms that behave alike needs less for each."""

Word = tuple[Sense, str]


def fused(parses: Sequence[Parse]) -> list[Parse]:
    parses = list(parses)
    # Where values go unsaid only now and then, fused forms are to be expected.
    quiet = Counter(atom for parse in parses for atom in parse.silent)
    met = Counter(atom for parse in parses for atom in parse.atoms)
    fitful = sum(count for atom, count in quiet.items() if count < _NEARLY_ALL * met[atom])
    needed = _EVIDENCE / 4 if fitful > 0.05 * met.total() else _EVIDENCE
    for _ in range(3):
        if (joined := _joined(parses, needed)) == parses:
            break
        parses = joined
    return _with_leftovers(_with_silent(parses, needed))


def _word(piece: Piece) -> Word:
    return piece.sense, piece.stem


def _words(parses: Iterable[Parse]) -> Counter[Word]:
    return Counter(_word(piece) for parse in parses for piece in parse.pieces)


def _convincing(
    gains: dict[tuple[Word, Sense], tuple[int, float]], words: Counter[Word], needed: float
) -> set[tuple[Word, Sense]]:
    """Of words that always come with something: those for which that is no accident."""
    uses: Counter[str] = Counter()
    for (sense, _), count in words.items():
        uses[sense[0][0]] += count * (count > 1)
    tables = defaultdict(list)
    for ((sense, _), other), each in gains.items():
        tables[sense[0][0], other[0][0]].append(each)
    whole = {
        pair
        for pair, each in tables.items()
        if sum(count for count, _ in each) >= _NEARLY_ALL * uses[pair[0]]
        and sum(gain - 1 for _, gain in each) > 2 * _EVIDENCE
    }
    return {
        (word, other)
        for (word, other), (_, gain) in gains.items()
        if gain > needed or (gain > 0 and (word[0][0][0], other[0][0]) in whole)
    }


def _join(one: Piece, other: Piece) -> Piece:
    stem = one.stem + one.suffix + " " * other.apart + other.prefix + other.stem
    return Piece(tuple(sorted(one.sense + other.sense)), one.apart, one.prefix, stem, other.suffix)


def _joined(parses: Sequence[Parse], needed: float) -> list[Parse]:
    words = _words(parses)
    senses = Counter(piece.sense for parse in parses for piece in parse.pieces)
    pairs = Counter((_word(a), _word(b)) for it in parses for a, b in pairwise(it.pieces))
    gains = {
        (one, other[0]): (count, count * log(min(senses[one[0]], senses[other[0]]) / count))
        for (one, other), count in pairs.items()
        if count > 1 and count >= _NEARLY_ALL * max(words[one], words[other])
    }
    bound, found = _convincing(gains, words, needed), []
    for parse in parses:
        pieces = list(parse.pieces[:1])
        for piece in parse.pieces[1:]:
            if (_word(pieces[-1]), piece.sense) in bound:
                piece = _join(pieces.pop(), piece)
            pieces.append(piece)
        found.append(Parse(tuple(pieces), parse.atoms))
    return found


def _with_silent(parses: Sequence[Parse], needed: float) -> list[Parse]:
    words = _words(parses)
    beside = Counter((_word(it), atom) for p in parses for atom in p.silent for it in p.pieces)
    senses = Counter(piece.sense for parse in parses for piece in parse.pieces)
    usual = Counter((it.sense, atom) for p in parses for atom in p.silent for it in p.pieces)
    gains: dict[tuple[Word, Sense], tuple[int, float]] = {
        (word, (atom,)): (count, count * log(senses[word[0]] / usual[word[0], atom]))
        for (word, atom), count in beside.items()
        if count > 1 and count >= _NEARLY_ALL * words[word]
    }
    known: dict[str, dict[Word, set[Atom]]] = defaultdict(dict)
    for word, other in sorted(_convincing(gains, words, needed)):
        known[word[1]].setdefault(word, set(word[0])).update(other)

    def completed(parse: Parse) -> Parse:
        silent, pieces = set(parse.silent), list(parse.pieces)
        for at in sorted(range(len(pieces)), key=lambda it: -words[_word(pieces[it])]):
            own = set(pieces[at].sense)
            fits = [it for it in known[pieces[at].stem].values() if own < it <= own | silent]
            if fits:
                silent -= (sense := max(fits, key=len))
                pieces[at] = pieces[at]._replace(sense=tuple(sorted(sense)))
        return Parse(tuple(pieces), parse.atoms)

    return list(map(completed, parses))


def _with_leftovers(parses: Sequence[Parse]) -> list[Parse]:
    """A word that is met once says whatever else its message leaves out, and others never do."""
    words = _words(parses)
    if not any(sense[1:] for sense, _ in words):
        return list(parses)
    plain = [it for it in parses if all(words[_word(piece)] > 1 for piece in it.pieces)]
    quiet = Counter(atom for parse in plain for atom in parse.silent)
    met = Counter(atom for parse in plain for atom in parse.atoms)
    found = []
    for parse in parses:
        once = [at for at, piece in enumerate(parse.pieces) if words[_word(piece)] == 1]
        missing = [atom for atom in parse.silent if 2 * quiet[atom] <= met[atom]]
        if len(once) == 1 and missing:
            pieces = list(parse.pieces)
            sense = tuple(sorted([*pieces[once[0]].sense, *missing]))
            pieces[once[0]] = pieces[once[0]]._replace(sense=sense)
            parse = Parse(tuple(pieces), parse.atoms)
        found.append(parse)
    return found
