"""Faults in a language's design, which its own files show with no model."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

from rapidfuzz.distance import Levenshtein

from pytest_glossobench.core.mode import Setup
from pytest_glossobench.deciphering.alignment import MOST_CUTS
from pytest_glossobench.deciphering.code import Code, Example
from pytest_glossobench.deciphering.slot_code import MOST_SLOTS
from pytest_glossobench.language.cases import Row
from pytest_glossobench.language.language import Language
from pytest_glossobench.language.lexicon import GRAMMATICAL, Lexicon
from pytest_glossobench.language.vocabulary import Entry, glosses_of
from pytest_glossobench.learner.meanings import Meaning
from pytest_glossobench.metrics.concepts import Text
from pytest_glossobench.metrics.seeded import seeded_order
from pytest_glossobench.modes.corpus.builtin_reader import Lessons

UNSAID = "slots that are never said"
OTHER_SENSE = "entries that the corpus uses in another sense"

_FEWEST_ROWS = 8
_MOST_LOOKED_UP = 300
_SHORTEST_ROOT = 3
"""Shorter ones can hardly differ by more than a letter."""
_FEWEST_USES = 3
_GOES_WITH = 0.8
"""The Dice coefficient of the rows that have a word and those that have a sense."""


class Fault(NamedTuple):
    place: str
    text: str
    grave: bool = True

    def __str__(self) -> str:
        return f"{self.place}: {self.text}" if self.place else self.text


class Design:
    """`place` words where a row or an entry stands."""

    def __init__(self, language: Language, place: Callable[[Row | Entry], str]) -> None:
        self._language, self._place = language, place
        self._lessons = Lessons(Setup(language))

    def of_grammar(self) -> dict[str, list[Fault]]:
        """By kind. It takes a second or so, as the built-in reader learns the corpus."""
        rows = [row for row in self._lessons.rows if row.meaning_slots and self._is_said(row)]
        if len(rows) < _FEWEST_ROWS or self._language.config.study:
            return {}
        messages = (self._lessons.said(self._language.normalize(it.ailang or "")) for it in rows)
        code = Code(
            [
                Example(message, row.meaning_slots, row.meaning, self._place(row))
                for message, row in zip(messages, rows, strict=True)
            ],
            seed=self._language.config.seed,
        )
        places = {self._place(row): number for number, row in enumerate(rows)}
        clashes = [
            Fault(it.place, f"{self._lessons.text(it.message)!r} {_readings(*it.readings[:2])}")
            for it in sorted(code.clashes, key=lambda it: places.get(it.place, 0))
        ]
        # A reader that has failed to learn shows nothing of any one slot.
        unsaid = code.unsaid if code.found else []
        too_long = f"{code.left_out:,} (it takes {MOST_CUTS} words and {MOST_SLOTS} slots at most)"
        return {
            "messages with two readings": clashes,
            UNSAID: [Fault("", slot) for slot in unsaid],
            "rows too long for the built-in reader": [Fault("", too_long)] * bool(code.left_out),
        }

    def of_vocabulary(self) -> dict[str, list[Fault]]:
        return {
            OTHER_SENSE: list(self._other_senses()),
            "pairs of roots that differ by one letter or accent": self._near_roots(),
        }

    def _is_said(self, row: Row) -> bool:
        return bool(self._lessons.message(row).strip())

    def _other_senses(self) -> Iterator[Fault]:
        having = Counter(cue for _, cues in self._sample for cue in cues)
        for form, uses in self._uses.items():
            entry = self._lexicon.entries[form]
            together = Counter(cue for _, cues in uses for cue in cues)
            fits = {cue: 2 * n / (len(uses) + having[cue]) for cue, n in sorted(together.items())}
            sense = max(fits, key=fits.__getitem__, default="")
            if len(uses) < _FEWEST_USES or fits.get(sense, 0) < _GOES_WITH:
                continue
            glosses = [gloss.text for gloss in glosses_of(entry)]
            if sense in glosses or having[sense] == len(self._sample):
                continue
            said = (" ".join([row.meaning, *cues]) for row, cues in uses)
            named = sum(Text(text).has(glosses) for text in said)
            if 2 * named < len(uses) and not _is_grammatical(entry):
                row = next(row for row, cues in uses if sense in cues)
                yield Fault(
                    self._place(entry),
                    f"{form!r} is listed as {entry.meaning!r}, but goes with {sense!r} in "
                    f"{together[sense]} of its {len(uses)} rows, such as {self._place(row)}",
                )

    def _near_roots(self) -> list[Fault]:
        """Grave if both fill one slot, since a slip then gives another sound message."""
        alike: dict[str, dict[str, Entry]] = defaultdict(dict)
        for root in self._language.vocabulary.roots:
            if (bare := _bare(root.form)).isalpha():
                cuts = range(len(bare) if len(bare) >= _SHORTEST_ROOT else 0)
                for key in (bare, *(bare[:at] + bare[at + 1 :] for at in cuts)):
                    alike[key].setdefault(root.form, root)
        pairs = {
            (one.form, other.form): (one, other)
            for group in alike.values()
            for one, other in combinations(group.values(), 2)
            if are_near(one.form, other.form) and one.meaning != other.meaning
        }
        faults = [
            Fault(
                self._place(other),
                f"{one.form} ({one.meaning}) and {other.form} ({other.meaning})",
                grave=not self._slots_of(one).isdisjoint(self._slots_of(other)),
            )
            for _, (one, other) in sorted(pairs.items())
        ]
        return sorted(faults, key=lambda fault: not fault.grave)

    def _slots_of(self, entry: Entry) -> set[str]:
        glosses = {gloss.text.lower() for gloss in glosses_of(entry)}
        return {slot for gloss in glosses for slot in self._slots_by_value.get(gloss, ())}

    @cached_property
    def _slots_by_value(self) -> dict[str, set[str]]:
        found = defaultdict(set)
        for row, _ in self._sample:
            for slot, value in row.meaning_slots.items():
                found[str(value).lower()].add(slot)
        return found

    @cached_property
    def _lexicon(self) -> Lexicon:
        return Lexicon(self._language)

    @cached_property
    def _sample(self) -> list[tuple[Row, set[str]]]:
        """Rows with their slots' values or, if they have none, their English words."""
        rows = self._lessons.rows if self._language.vocabulary.roots else []
        if len(rows) > _MOST_LOOKED_UP:
            rows = seeded_order(rows, 0, lambda row: row.id)[:_MOST_LOOKED_UP]
        meanings = ((row, Meaning.of(row.meaning, row.meaning_slots)) for row in rows)
        return [(row, {cue.value for cue in it.slots or it.words}) for row, it in meanings]

    @cached_property
    def _uses(self) -> dict[str, list[tuple[Row, set[str]]]]:
        found = defaultdict(list)
        for row, cues in self._sample:
            words = self._lexicon.words(self._language.normalize(row.ailang or ""))
            for form in dict.fromkeys(word.entry.form for word in words if word.entry):
                found[form].append((row, cues))
        return found


def are_near(one: str, other: str) -> bool:
    first, second = _bare(one), _bare(other)
    long_enough = min(len(first), len(second)) >= _SHORTEST_ROOT
    return one != other and Levenshtein.distance(first, second) <= long_enough


def _bare(form: str) -> str:
    """Less its accents and capitals."""
    letters = unicodedata.normalize("NFD", form.lower())
    plain = "".join(it for it in letters if not "\u0300" <= it <= "\u036f")
    return unicodedata.normalize("NFC", plain)


def _is_grammatical(entry: Entry) -> bool:
    return any(word in entry.meaning.lower() for word in GRAMMATICAL)


def _readings(one: Mapping[str, Any], other: Mapping[str, Any]) -> str:
    slots = [slot for slot in {**one, **other} if one.get(slot) != other.get(slot)]
    first, second = (
        ", ".join(f"{slot} {it.get(slot, 'none')}" for slot in slots) for it in (one, other)
    )
    return f"can mean ({first}) or ({second})"
