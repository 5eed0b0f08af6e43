"""`Code`: what can be worked out of a language from examples of its use."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import Any, NamedTuple

from pytest_glossobench.deciphering.alphabet import Alphabet, Message, Written, as_text
from pytest_glossobench.deciphering.glossary import Glossary
from pytest_glossobench.deciphering.grammar import Sense
from pytest_glossobench.deciphering.parts import Row
from pytest_glossobench.deciphering.slot_code import SlotCode
from pytest_glossobench.metrics.slots import canonical_slots

Meaning = str | Mapping[str, Any]


class Example(NamedTuple):
    message: Message
    slots: Mapping[str, Any] = MappingProxyType({})
    text: str = ""
    place: str = ""
    """Where it was read from, such as `corpus.csv:12`."""


def _atoms(slots: Mapping[str, Any]) -> Sense:
    return tuple(sorted(canonical_slots(slots)))


def _words(text: str) -> list[str]:
    return re.findall(r"\w+|[^\w\s.,!\"]", text.lower())


class Code:
    def __init__(
        self, examples: Iterable[Example], vocabulary: Iterable[tuple[str, str]] = (), seed: int = 0
    ) -> None:
        self.examples = sorted(
            examples, key=lambda it: (as_text(it.message), _atoms(it.slots), it.text)
        )
        self.seed = seed
        self._alphabet = Alphabet([it.message for it in self.examples])
        self._names: dict[tuple[str, str], tuple[str, Any]] = {}
        for example in self.examples:
            for name, value in example.slots.items():
                for atom in canonical_slots({name: value}):
                    self._names.setdefault(atom, (name, value))
        self._slots = {atom[0]: name for atom, (name, _) in self._names.items()}
        encode = self._alphabet.encode
        rows = [Row(encode(it.message), _atoms(it.slots)) for it in self.examples if it.slots]
        listed = defaultdict(list)
        for form, gloss in sorted(vocabulary):
            listed[gloss.lower()].append(encode(form.strip("-")))
        self._code = SlotCode(rows, dict(listed), seed)

    @cached_property
    def _glossary(self) -> Glossary:
        return Glossary([(_words(as_text(it.message)), _words(it.text)) for it in self.examples])

    @cached_property
    def _wording(self) -> SlotCode:
        rows = [Row(it.text.lower(), _atoms(it.slots)) for it in self.examples]
        return SlotCode(rows, {}, self.seed)

    def _meant(self, meaning: Meaning) -> Sense:
        if isinstance(meaning, str):
            return self._wording.parse(meaning.lower()).atoms
        return _atoms(meaning)

    def read(self, message: Message) -> Any:
        if not self._slots:
            senses = self._glossary.senses
            return " ".join(senses[it][0][0] for it in _words(as_text(message)) if it in senses)
        atoms = self._code.parse(self._alphabet.encode(message)).atoms
        return dict(self._names.get(it, (self._slots[it[0]], it[1])) for it in atoms)

    def say(self, meaning: Meaning) -> Written:
        if not self._slots:
            forms = self._glossary.forms
            return " ".join(forms[it][0][0] for it in _words(str(meaning)) if it in forms)
        return self._alphabet.sentence(self._code.say(self._meant(meaning)))

    def weigh(self, message: Message, meanings: Sequence[Meaning]) -> list[float]:
        if not self._slots:
            said = _words(as_text(message))
            return [self._glossary.weigh(said, _words(str(it))) for it in meanings]
        return [
            self._code.weigh(self._alphabet.encode(message), self._meant(it)) for it in meanings
        ]

    def accepts(self, message: Message, meaning: Meaning) -> bool:
        if not self._slots:
            return self.say(meaning) == as_text(message)
        return self._code.accepts(self._alphabet.encode(message), self._meant(meaning))
