"""Meanings that are slots: as the user wrote them, as atoms, and as English."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from pytest_glossobench.deciphering.english import Stems, words_of
from pytest_glossobench.deciphering.parts import Atom, Row, Sense, cased_like
from pytest_glossobench.deciphering.slot_code import SlotCode
from pytest_glossobench.files.numbers import as_number
from pytest_glossobench.learner.spelling import Spelling
from pytest_glossobench.metrics.slots import canonical_slots

_PLACES = ("units", "tens", "hundreds", "thousands")
_WHOLE = re.compile(r"0|[1-9][0-9]{0,3}")

Meaning = str | Mapping[str, Any]


def atoms_of(slots: Mapping[str, Any]) -> Sense:
    return tuple(sorted(canonical_slots(slots)))


class Slots:
    def __init__(self, meanings: Sequence[tuple[Mapping[str, Any], str]], seed: int) -> None:
        """Each meaning has its slots, and perhaps its English."""
        self._meanings, self._seed = meanings, seed
        self._names: dict[str, str] = {}
        self._values: dict[tuple[str | None, str], Any] = {}
        pairs = {(name, repr(value)): value for it, _ in meanings for name, value in it.items()}
        for (name, _), value in sorted(pairs.items(), key=lambda it: it[0]):
            for slot, text in canonical_slots({name: value}):
                self._names.setdefault(slot, name)
                self._values.setdefault((slot, text), value)
                self._values.setdefault((None, text), value)
        self._models = {slot: value for (slot, _), value in self._values.items()}
        self._spelling = Spelling()
        whole: dict[str, list[str]] = defaultdict(list)
        for atom in self._values:
            whole[atom[0] or ""].append(atom[1])
        self.numbers = {
            slot
            for slot, texts in whole.items()
            if slot and len(texts) > 10 and all(map(_WHOLE.fullmatch, texts))
        }
        """The slots that could be said digit by digit."""
        self.in_digits = False

    def atoms(self, meaning: Meaning) -> Sense:
        if isinstance(meaning, str):
            atoms = self._english.parse(self._words(meaning)).atoms
        else:
            atoms = atoms_of(meaning)
        return tuple(sorted(it for atom in atoms for it in self._digits(atom)))

    def _digits(self, atom: Atom) -> list[Atom]:
        slot, text = atom
        if not (self.in_digits and slot in self.numbers and _WHOLE.fullmatch(text)):
            return [atom]
        return [(f"{slot}\0{power}", digit) for power, digit in enumerate(reversed(text))]

    def meaning(self, atoms: Sense) -> dict[str, Any]:
        whole: dict[str, str] = {}
        for name, text in atoms:
            slot, _, power = name.partition("\0")
            if not power:
                whole[slot] = text
            elif text.isdecimal():
                whole[slot] = str(int(whole.get(slot, 0)) + int(text) * 10 ** int(power))
        return {self._names[atom[0]]: self.value(atom) for atom in whole.items()}

    def slot(self, slot: str) -> str:
        name, _, power = slot.partition("\0")
        return self._names[name] + (f" ({_PLACES[int(power)]})" if power else "")

    def value(self, atom: tuple[str | None, str]) -> Any:
        """One that the examples lack is written like those that they have."""
        if atom in self._values:
            return self._values[atom]
        text, model = atom[1], self._models.get(atom[0])
        if type(model) in (int, float) and (number := as_number(text)) is not None:
            return int(text) if text.isdecimal() else number
        return self._values.get((None, text), cased_like(text, str(model)))

    def label(self, atom: tuple[str | None, str]) -> str:
        """A value, with its slot where it would say little alone: `red`, but `shape=2`."""
        slot, text = atom
        telling = any(map(str.isalpha, text)) and text not in ("true", "false", "yes", "no", "none")
        return (
            f"{self.slot(slot)}={self.value(atom)}"
            if slot and not telling
            else str(self.value(atom))
        )

    @cached_property
    def _stems(self) -> Stems:
        return Stems(word for _, text in self._values for word in words_of(text))

    def _words(self, text: str) -> str:
        return self._spelling.write(self._stems.of(text))

    @cached_property
    def _english(self) -> SlotCode:
        """English is one more code to decipher, in which a value is likely to stand for itself."""
        rows = [Row(self._words(text), atoms_of(slots)) for slots, text in self._meanings if text]
        listed = {text: [self._words(text)] for _, text in self._values}
        return SlotCode(rows, listed, self._seed)
