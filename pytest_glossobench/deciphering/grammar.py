"""A grammar, learned from cut messages: how likely a speaker is to say a meaning in a given way."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from itertools import combinations, permutations
from math import exp, log
from typing import Any

from rapidfuzz.distance import Levenshtein

from pytest_glossobench.deciphering.habits import Habit, Order, Setting, Use
from pytest_glossobench.deciphering.parts import Atom, Parse, Sense, cased_like

Stem = tuple[str, Sense]
"""Its letters, and what else it says besides the value that it is filed under."""

SILENCE: Stem = ("", ())
LAST, NEXT, LETTER, VOWEL, FIRST = "\0last", "\0next", "\0letter", "\0vowel", "\0first"
"""In a setting: the slots either side, the letter and vowel before, and the stem's first letter."""


def slips_allowed(stem: str) -> int:
    return min(len(stem) // 3, 2)


def beside_strays(side: str, marker: str) -> Iterator[tuple[str, str]]:
    """The ways to part a marker into whole words, those next to the stem and those beyond."""
    for at in (at for at, letter in enumerate(marker) if letter == " "):
        yield (
            (marker[:at], marker[at:]) if side == "suffix" else (marker[at + 1 :], marker[: at + 1])
        )


class Grammar:
    def __init__(self, parses: Sequence[Parse], listed: Mapping[str, Sequence[str]]) -> None:
        """`listed` has the forms that a vocabulary gives to each value."""
        self.parses, self.listed = parses, listed
        self.values: dict[str, Counter[str]] = defaultdict(Counter)
        self.forms: dict[Atom, Counter[str]] = defaultdict(Counter)
        for parse in parses:
            for slot, value in parse.atoms:
                self.values[slot][value] += 1
            for piece in parse.pieces:
                if not piece.sense[1:]:
                    self.forms[piece.sense[0]][piece.stem] += 1
        self.slots = sorted(self.values)
        letters = Counter("".join(parse.message for parse in parses))
        self._total = letters.total() + len(letters) + 1
        self._letters = {it: log((count + 1) / self._total) for it, count in letters.items()}
        self.ties = {pair: self._tie(*pair) for pair in permutations(self.slots, 2)}
        self.literal = {slot: self._literal(slot) for slot in self.slots}
        self._unseen_stem = cache(self._new_stem)
        self.prior = cache(self._prior)
        self.stem_cause = cache(self._stem_cause)
        self._learn()

    def _learn(self) -> None:
        uses: dict[tuple[str, str], list[Use[Any]]] = defaultdict(list)
        for parse in self.parses:
            for site, use in _uses(parse):
                uses[site].append(use)
        self._markers = {
            site: Counter(use.choice for use in each)
            for site, each in uses.items()
            if site[0] in ("prefix", "suffix")
        }
        self.markers = sum(self._markers.values(), Counter[str]())
        self.habits: dict[tuple[str, str], Habit[Any]] = {}
        for slot in self.slots:
            for part, unseen in (
                ("stem", partial(self._unseen_stem, slot)),
                ("apart", lambda *_: 0.5),
                ("prefix", partial(self._new_marker, ("prefix", slot))),
                ("suffix", partial(self._new_marker, ("suffix", slot))),
            ):
                self.habits[part, slot] = Habit(uses[part, slot], cache(unseen))
        self.order = Order([(_slots(parse), dict(parse.atoms)) for parse in self.parses])
        self.causes = {it.cause for it in (*self.habits.values(), *self.order.pairs.values())}

    def _tie(self, slot: str, other: str) -> float:
        """How often a value's form in one slot is one that it has in the other."""
        shared = [it for it in self.values[slot] if it in self.values[other]]
        pairs = [(self.forms[slot, it], self.forms[other, it]) for it in shared]
        same = sum(
            sum(count for form, count in mine.items() if form in theirs) / mine.total()
            for mine, theirs in pairs
            if mine
        )
        return (same + 0.19 / max(len(self.parses), 4)) / (len(shared) + 0.5)

    def share_words(self, slot: str, other: str) -> bool:
        return self.ties[slot, other] > 0.5 and len(self.values[slot] & self.values[other]) > 1

    def _stem_cause(self, slot: str) -> str | None:
        """What settles which of its forms a value has. A habit's cause may only sway the odds."""
        habit, pooled, misses = (
            self.habits["stem", slot],
            defaultdict[str, Counter[Stem]](Counter),
            0,
        )
        for (value, state), stems in habit.by_cause.items():
            if state is not None or habit.cause in self.values:  # Silence has no neighbours.
                pooled[value] += stems
                misses += stems.total() - max(stems.values())
        without = sum(it.total() - max(it.values()) for it in pooled.values())
        return habit.cause if 4 * misses + 2 < without else None

    def _literal(self, slot: str) -> float:
        """How often a value is written as it stands, as names and numbers may be."""
        same = sum(it in map(str.lower, self.forms[slot, it]) for it in self.values[slot])
        return same / (len(self.values[slot]) + 1)

    def _as_written(self, slot: str, value: str) -> str:
        """Values are in lower case, and names may not be."""
        forms = (form for it in self.values[slot] for form in self.forms[slot, it])
        return cased_like(value, next((it for it in forms if it.lower() in self.values[slot]), ""))

    def spelling(self, text: str) -> float:
        """The log of the chance of a text that is made up on the spot."""
        rare = -log(self._total)
        return sum(self._letters.get(it, rare) for it in text) + len(text) * log(0.8) + log(0.25)

    def _new_marker(self, site: tuple[str, str], _: str, marker: str) -> float:
        if not marker:
            return 0.5
        here = self._markers.get(site, Counter())
        elsewhere = self.markers[marker] - here[marker]
        share = elsewhere / (self.markers.total() - here.total() + 1)
        chance = 0.2 * share + 0.15 * exp(max(self.spelling(marker), -600))
        # An unknown word beside a marker does not hide it.
        for own, rest in beside_strays(site[0], marker):
            usual = (here[own] + 0.1) / (here.total() + 1)
            chance += (
                0.15
                * usual
                * (
                    self.markers[rest] * bool(own) / (self.markers.total() + 1)
                    + exp(max(self.spelling(rest), -600))
                )
            )
        return chance

    def borrowed(self, slot: str, value: str) -> dict[str, float]:
        """The forms that a value might have in a slot, from all but its uses there."""
        found: dict[str, float] = defaultdict(float)
        for other in self.slots:
            if other != slot and (forms := self.forms.get((other, value))):
                for form, count in forms.items():
                    found[form] += self.ties[slot, other] * count / forms.total()
        for form in self.listed.get(value, ()):
            found[form] += 0.5
        if self.literal[slot]:
            found[self._as_written(slot, value)] += self.literal[slot]
        total = max(1.0, sum(found.values()))
        return {form: share / total for form, share in found.items()}

    def _new_stem(self, slot: str, value: str, stem: Stem) -> float:
        text, also = stem
        if not text:
            return 0.03
        borrowed = self.borrowed(slot, value)
        chance = 0.2 * exp(max(self.spelling(text), -600)) * 0.1 ** len(also)
        if also:
            return chance
        own = self.forms.get((slot, value), Counter())
        for form, share in [*borrowed.items(), *((it, own[it] / own.total()) for it in own)]:
            slips = Levenshtein.distance(form, text, score_cutoff=2)
            if 0 < slips <= slips_allowed(form):
                chance += share * (0.2 / (len(form) * len(self._letters))) ** slips
        return chance + 0.7 * borrowed.get(text, 0)

    def _prior(self, slot: str, value: str | None) -> float:
        """The log of the chance of a value before any message is seen. None is an empty slot."""
        values, rows = self.values[slot], len(self.parses)
        if value is None:
            return log((rows - values.total() + 1e-5) / (rows + 1))
        ties = [self.ties[slot, it] for it in self.slots if it != slot and value in self.values[it]]
        once = sum(count == 1 for count in values.values())
        unmet = (once + 0.2) / (len(values) + 1) * 0.3
        count = values[value] and (
            values.total() / len(values) if self._is_even(slot) else values[value]
        )
        return log((count + max([unmet * (0.3 if ties else 1), *ties])) / (rows + 1))

    def _is_even(self, slot: str) -> bool:
        """Whether its values differ in frequency by no more than luck."""
        counts = self.values[slot].values()
        mean = sum(counts) / len(counts)
        return sum((it - mean) ** 2 for it in counts) / mean < 2 * len(counts)

    def likelihood(self, parse: Parse) -> float:
        """The log of the chance that the meaning is said in just this way."""
        habits = self.habits
        nats = sum(log(habits[site].chance(*use)) for site, use in _uses(parse))
        return nats + self.order.nats(_slots(parse), dict(parse.atoms))

    def expectation(self, atoms: Sequence[Atom]) -> float:
        meant = dict(atoms)
        return sum(self.prior(slot, meant.get(slot)) for slot in self.slots)

    def is_regular(self, parse: Parse, fewest: int = 1) -> bool:
        """Whether every choice in it is one that the examples show, that many times."""
        for (part, slot), (key, choice, setting) in _uses(parse):
            habit = self.habits[part, slot]
            if habit.seen(key, setting)[choice] >= fewest:
                continue
            if part != "stem" or habit.counts.get(key, Counter())[choice] >= fewest:
                return False
            if self.borrowed(slot, key).get(choice[0], 0) < 0.1:
                return False
        return self.order.allows(_slots(parse), dict(parse.atoms))

    def with_twins_placed(self) -> "Grammar":
        """Where two slots have one value, only a grammar can tell which word is which."""
        parses = [
            max([it, *others], key=self.likelihood) if (others := [*_swaps(it)]) else it
            for it in self.parses
        ]
        return self if parses == self.parses else Grammar(parses, self.listed)

    @property
    def fit(self) -> float:
        """The log of the chance of each row, going by the others."""
        orders = sum(self.order.nats(_slots(it), dict(it.atoms)) for it in self.parses)
        return orders + sum(habit.fit for habit in self.habits.values())

    @cached_property
    def regularity(self) -> float:
        """The share of its rows in which every choice is one that another row shows too."""
        return sum(self.is_regular(it, fewest=2) for it in self.parses) / max(len(self.parses), 1)

    def say(self, atoms: Sequence[Atom]) -> str:
        meant = {slot: value for slot, value in atoms if slot in self.values}
        left, senses = dict(meant), {}
        for slot in sorted(meant):
            if slot in left:
                text, also = self._stem(slot, left, meant)
                for each, _ in ((slot, ""), *also) if text else ():
                    del left[each]
                if text:
                    senses[slot] = dict([(slot, meant[slot]), *also])
        slots, message = self.order.arrange(list(senses), meant), ""
        for at, slot in enumerate(slots):
            setting = _around(meant, slots, at, message)
            stem = self._stem(slot, senses[slot], setting)[0]
            setting[FIRST] = stem[:1]
            message += " " * (at > 0 and self._usual("apart", slot, setting))
            message += (self._usual("prefix", slot, setting) or "") + stem
            message += self._usual("suffix", slot, setting | _sounds(message)) or ""
        return message

    def _stem(self, slot: str, left: Mapping[str, str], setting: Setting) -> Stem:
        """The one that says the most of what is left to say, and then the likeliest."""
        habit, value = self.habits["stem", slot], left[slot]
        own = [it for it in habit.counts.get(value, ()) if left.items() >= set(it[1])]
        options = [*own, *((form, ()) for form in self.borrowed(slot, value))]
        rank = {it: (len(it[1]), habit.chance(value, it, setting)) for it in options}
        return max(rank, key=rank.__getitem__, default=SILENCE)

    def _usual(self, part: str, slot: str, setting: Setting) -> Any:
        seen = self.habits[part, slot].seen("", setting)
        return max(sorted(seen), key=seen.__getitem__, default=False)


def _swaps(parse: Parse) -> Iterator[Parse]:
    for (at, one), (later, other) in combinations(enumerate(parse.pieces), 2):
        if (
            one.stem == other.stem
            and len(one.sense + other.sense) == 2
            and one.sense[0][1] == other.sense[0][1]
        ):
            pieces = list(parse.pieces)
            pieces[at], pieces[later] = (
                one._replace(sense=other.sense),
                other._replace(sense=one.sense),
            )
            yield Parse(tuple(pieces), parse.atoms)


def _slots(parse: Parse) -> tuple[str, ...]:
    return tuple(piece.slot for piece in parse.pieces)


@cache
def _is_vowel(letter: str) -> bool:
    return unicodedata.normalize("NFD", letter.lower())[0] in "aeiouyıøæɛɔəɨаеиоуыэюяαεηιουω"


def _sounds(text: str) -> dict[str, str]:
    return {LETTER: text[-1:], VOWEL: next(filter(_is_vowel, reversed(text)), "")}


def _around(meant: Setting, slots: Sequence[str], at: int, text: str) -> dict[str, str]:
    last, following = slots[at - 1] if at else "", slots[at + 1] if slots[at + 1 :] else ""
    return {**meant, LAST: last, NEXT: following, **_sounds(text)}


def _uses(parse: Parse) -> Iterator[tuple[tuple[str, str], Use[Any]]]:
    """Each choice that was made, but for the order, by its part and slot."""
    meant, slots, text = dict(parse.atoms), _slots(parse), ""
    for at, piece in enumerate(parse.pieces):
        (slot, value), setting = piece.sense[0], _around(meant, slots, at, text)
        yield ("stem", slot), Use(value, (piece.stem, piece.sense[1:]), setting)
        setting = {**setting, FIRST: piece.stem[:1]}
        if at:
            yield ("apart", slot), Use("", piece.apart, setting)
        yield ("prefix", slot), Use("", piece.prefix, setting)
        text += " " * piece.apart + piece.prefix + piece.stem
        yield ("suffix", slot), Use("", piece.suffix, setting | _sounds(text))
        text += piece.suffix
    for slot, value in parse.silent:
        yield ("stem", slot), Use(value, SILENCE, meant)
