"""Wrong meanings that are close to the right one, and how each differs from it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import combinations, islice, pairwise

import regex
from pydantic import JsonValue
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from pytest_glossobench.language.cases import Row
from pytest_glossobench.metrics.concepts import Text, is_finite_verb
from pytest_glossobench.metrics.seeded import seeded_order
from pytest_glossobench.metrics.slots import Slots, canonical_slots

FOILS = 3

_WORD = regex.compile(r"\w+(?:['’]\w+)*|[^\s\p{P}]")
_NOUN_PHRASE = regex.compile(r"\b(?:the|an?) (\w+)(?= (\w+))?", regex.IGNORECASE)
_SYMMETRIC = regex.compile(r"\W*(?:and|or|is|are|was|were)\W*", regex.IGNORECASE)
_NEGATIONS = ("not", "no", "never")
_HELPERS = ("a", "the", "do", "be", "will", "to")
_MOST_WORDS_NAMED = 3


def wording(english: str) -> tuple[str, ...]:
    """Meanings with the same wording are the same meaning."""
    return (*_WORD.findall(english.lower()), *"?" * english.rstrip().endswith("?"))


class Foils:
    """They come from meanings alone, so a change to the language leaves them as they are."""

    def __init__(self, rows: Sequence[Row], seed: int, others: Iterable[str] = ()) -> None:
        self._rows = rows
        meanings = seeded_order({*(row.meaning for row in rows), *others}, seed, str)
        self._meanings = {wording(meaning): meaning for meaning in meanings}
        self._wordings = list(self._meanings)

    def nearest(self, english: str, row: Row | None = None) -> list[str]:
        """By edit distance in words. One has the roles swapped, where that can be made."""
        slots = canonical_slots(row.meaning_slots) if row else frozenset()
        same = {wording(english), *self._paraphrases.get(slots, ())}
        swapped = [
            it for it in (self._slots_swapped(english, slots), _subject_swapped(english)) if it
        ]
        found = {wording(it): it for it in swapped[:1] if wording(it) not in same}
        near = process.extract(
            wording(english), self._wordings, scorer=Levenshtein.distance, limit=len(same) + FOILS
        )
        for words, _, _ in near:
            if words not in same:
                found.setdefault(words, self._meanings[words])
        return list(islice(found.values(), FOILS))

    def slots_of(self, foil: str, row: Row) -> dict[str, JsonValue] | None:
        """Those of a row with this English, or the row's own with two swapped or one replaced."""
        if known := self._slots.get(wording(foil)):
            return known
        slots, places = row.meaning_slots, _places(row)
        for (one, here), (other, there) in combinations(places.items(), 2):
            if wording(_swapped(row.meaning, here, there) or "") == wording(foil):
                return slots | {one: slots[other], other: slots[one]}
        for name, (start, end) in places.items():
            before, after = wording(row.meaning[:start]), wording(row.meaning[end:])
            words = wording(foil)
            middle = words[len(before) : len(words) - len(after)]
            if middle and (*before, *middle, *after) == words:
                return slots | {name: " ".join(middle)}
        return None

    @cached_property
    def _slots(self) -> dict[tuple[str, ...], dict[str, JsonValue]]:
        rows = sorted(self._rows, key=lambda row: (row.meaning, str(row.meaning_slots)))
        return {wording(row.meaning): row.meaning_slots for row in rows}

    @cached_property
    def _paraphrases(self) -> dict[Slots, set[tuple[str, ...]]]:
        """Rows with the same slots say the same thing, so one is no foil for another."""
        found = defaultdict(set)
        for row in self._rows:
            if slots := canonical_slots(row.meaning_slots):
                found[slots].add(wording(row.meaning))
        return found

    @cached_property
    def _values(self) -> dict[str, set[str]]:
        return slot_values(self._paraphrases)

    def _slots_swapped(self, english: str, slots: Slots) -> str | None:
        """Two slots are roles if the same things can fill both."""
        for (one, first), (other, second) in combinations(sorted(slots), 2):
            if first != second and not self._values[one].isdisjoint(self._values[other]):
                match [*_mentions(first, english)], [*_mentions(second, english)]:
                    case [here], [there] if swapped := _swapped(english, here, there):
                        return swapped
        return None


def english_for(slots: Mapping[str, JsonValue], rows: Sequence[Row]) -> str | None:
    """The shortest English that a row has for these slots, or else with these values put in."""
    alike = [row for row in rows if row.meaning_slots.keys() == slots.keys()]
    alike.sort(key=lambda row: (row.meaning_slots != slots, len(row.meaning), row.meaning))
    for row in alike:
        if row.meaning_slots == slots:
            return row.meaning
        places = _places(row)
        spans = sorted(places.values())
        if len(places) == len(slots) and all(a[1] <= b[0] for a, b in pairwise(spans)):
            english = row.meaning
            for name, (start, end) in sorted(places.items(), key=lambda it: it[1], reverse=True):
                english = f"{english[:start]}{slots[name]}{english[end:]}"
            return english[0].upper() + english[1:] if row.meaning[0].isupper() else english
    return None


def _places(row: Row) -> dict[str, tuple[int, int]]:
    """Where its English names each slot's value, if it does so just once."""
    spans = {name: [*_mentions(str(it), row.meaning)] for name, it in row.meaning_slots.items()}
    return {name: found[0] for name, found in spans.items() if len(found) == 1}


def slot_values(filled: Iterable[Slots]) -> dict[str, set[str]]:
    """The values that each slot takes."""
    found = defaultdict(set)
    for slots in filled:
        for name, value in slots:
            found[name].add(value)
    return found


def contrast(right: str, foil: str) -> str:
    """The one thing in which they differ, in a few words."""
    lost, added = _lacking(right, foil), _lacking(foil, right)
    if Text(right).has(_NEGATIONS) != Text(foil).has(_NEGATIONS):
        return "negation"
    if not lost and not added:
        return "roles or order" if Text(right).has("?") == Text(foil).has("?") else "question"
    if max(len(lost), len(added)) > _MOST_WORDS_NAMED:
        return "several words"
    return " / ".join(sorted(" ".join(words) or "nothing" for words in (lost, added)))


def _lacking(text: str, other: str) -> list[str]:
    known = Text(other)
    words = _WORD.findall(text.lower())
    return [word for word in words if not known.has([word]) and not Text(word).has(_HELPERS)]


def _mentions(value: str, english: str) -> Iterator[tuple[int, int]]:
    pattern = rf"(?<!\w){regex.escape(value)}(?!\w)"
    return (found.span() for found in regex.finditer(pattern, english, regex.IGNORECASE))


def _subject_swapped(english: str) -> str | None:
    """`the friend seeks the fish`: a noun before a verb changes places with the next noun."""
    for subject, other in pairwise(_NOUN_PHRASE.finditer(english)):
        if subject[2] and is_finite_verb(subject[2]):
            return _swapped(english, subject.span(1), other.span(1))
    return None


def _swapped(english: str, one: tuple[int, int], other: tuple[int, int]) -> str | None:
    (a, b), (c, d) = sorted((one, other))
    between = regex.sub(r"(?i)\b(?:the|an?)\b", "", english[b:c])
    if b > c or _SYMMETRIC.fullmatch(between):
        return None
    return english[:a] + english[c:d] + english[b:c] + english[a:b] + english[d:]
