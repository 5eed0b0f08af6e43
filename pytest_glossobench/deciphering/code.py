"""`Code`: what can be worked out of a language from examples of its use."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import Any, NamedTuple

from pytest_glossobench.deciphering import faults
from pytest_glossobench.deciphering.alphabet import Alphabet, Message, Written, as_text
from pytest_glossobench.deciphering.dictionary import Dictionary, evident_stems
from pytest_glossobench.deciphering.doubling import Doubling
from pytest_glossobench.deciphering.meanings import Meaning, Slots
from pytest_glossobench.deciphering.parts import Entry, Means, Progress, Row, Sense
from pytest_glossobench.deciphering.pattern import Pattern
from pytest_glossobench.deciphering.rules import Names, Rules
from pytest_glossobench.deciphering.sentence_code import SentenceCode
from pytest_glossobench.deciphering.slot_code import SlotCode
from pytest_glossobench.deciphering.trial import Trial
from pytest_glossobench.metrics.seeded import seeded_order

FORMAT = 1


class Example(NamedTuple):
    message: Message
    slots: Mapping[str, Any] = MappingProxyType({})
    text: str = ""
    place: str = ""
    """Where it was read from, such as `corpus.csv:12`."""


class Word(NamedTuple):
    """An entry of the dictionary: a form in one sense."""

    form: Written
    gloss: str
    means: list[dict[str, Any]]
    marks: str | None
    position: int | None
    count: int  # type: ignore[assignment]
    confidence: float


class Clash(NamedTuple):
    message: Written
    readings: list[Any]
    """The first is one that the examples give it."""
    place: str


class _Tested(NamedTuple):
    accuracy: float
    chance: float
    rows: int
    found: bool


class Code:
    """It learns from the examples' slots, or from their text if most have none.

    `vocabulary` pairs forms with glosses, to help with words that the examples lack. The findings,
    from `accuracy` down, are worked out when first asked for, and take a few more fits.
    """

    def __init__(
        self,
        examples: Iterable[Example],
        vocabulary: Iterable[tuple[str, str]] = (),
        seed: int = 0,
        progress: Progress = lambda _: None,
    ) -> None:
        self.examples = sorted(examples, key=_content)
        self._progress = progress
        self._alphabet = alphabet = Alphabet([it.message for it in self.examples])
        self._meanings: Slots | Pattern | None
        if 2 * sum(bool(it.slots) for it in self.examples) >= max(len(self.examples), 1):
            self._meanings = Slots([(it.slots, it.text) for it in self.examples], seed)
        else:
            texts = seeded_order({it.text for it in self.examples if it.text}, seed, str)
            self._meanings = Pattern.of(texts)
        self._rows = self._as_rows()
        if doubling := Doubling.of(self._rows):
            alphabet.doubling = doubling
            self._rows = self._as_rows()
        listed: dict[str, list[str]] = {}
        for form, gloss in sorted(vocabulary):
            listed.setdefault(gloss.lower(), []).append(alphabet.encode(form.strip("-") or form))
        self._code: SlotCode | SentenceCode
        if self._meanings:
            self._code = SlotCode(self._rows, listed, seed, progress)
            self._try_digits(self._code)
        else:
            pairs = [(alphabet.words(it.message), it.text) for it in self.examples if it.text]
            self._code = SentenceCode(pairs, listed, seed)

    def _as_rows(self) -> list[Row]:
        meanings, encode = self._meanings, self._alphabet.encode
        if isinstance(meanings, Slots):
            return [Row(encode(it.message), meanings.atoms(it.slots)) for it in self.examples]
        if meanings:
            return [Row(encode(it.message), meanings.atoms(it.text)) for it in self.examples]
        return []

    def _try_digits(self, code: SlotCode) -> None:
        """Numbers that seldom recur may be said digit by digit."""
        slots = self._meanings
        if isinstance(slots, Slots) and slots.numbers and code.grammar.regularity < 0.8:
            slots.in_digits = True
            rows = self._as_rows()
            other = SlotCode(rows, code.listed, code.seed)
            slots.in_digits = other.grammar.regularity > max(0.7, code.grammar.regularity + 0.2)
            if slots.in_digits:
                self._rows, self._code = rows, other

    def __repr__(self) -> str:
        return f"<Code learned from {len(self.examples):,} examples>"

    @property
    def has_slots(self) -> bool:
        return isinstance(self._meanings, Slots)

    @property
    def left_out(self) -> int:
        """The examples that were blank, too long, or without a meaning of the kind in use."""
        return len(self.examples) - self._code.usable

    def _message(self, message: Message) -> Message:
        """A subclass may take more kinds of input, here and in `_meaning`."""
        return message

    def _meaning(self, meaning: Meaning) -> Meaning:
        return meaning

    def _words(self, message: Message) -> tuple[str, ...]:
        return self._alphabet.words(self._message(message))

    def _encoded(self, message: Message) -> str:
        return self._alphabet.encode(self._message(message))

    def _text(self, meaning: Meaning) -> str:
        meaning = self._meaning(meaning)
        return meaning if isinstance(meaning, str) else " ".join(map(str, meaning.values()))

    def read(self, message: Message) -> Any:
        """Its likeliest meaning: slots if the examples had them, else text."""
        if isinstance(self._code, SentenceCode):
            return self._code.read(self._words(message))
        assert self._meanings
        return self._meanings.meaning(self._code.parse(self._encoded(message)).atoms)

    def say(self, meaning: Meaning) -> Written:
        """The likeliest message. What it has no word for is left out."""
        if isinstance(self._code, SentenceCode):
            return self._alphabet.sentence(self._code.say(self._text(meaning)))
        return self._alphabet.sentence(self._code.say(self._atoms(meaning)))

    def weigh(self, message: Message, meanings: Sequence[Meaning]) -> list[float]:
        """For each meaning, the log of how likely it is to be said so, but for a constant."""
        if isinstance(self._code, SentenceCode):
            words = self._words(message)
            return [self._code.weigh(words, self._text(it)) for it in meanings]
        text = self._encoded(message)
        return [self._code.weigh(text, self._atoms(it)) for it in meanings]

    def accepts(self, message: Message, meaning: Meaning) -> bool:
        """Whether the message says the meaning with no choice that the examples do not show."""
        if isinstance(self._code, SentenceCode):
            return self._code.accepts(self._words(message), self._text(meaning))
        return self._code.accepts(self._encoded(message), self._atoms(meaning))

    def _atoms(self, meaning: Meaning) -> Sense:
        if isinstance(self._meanings, Slots):
            return self._meanings.atoms(self._meaning(meaning))
        assert self._meanings
        return self._meanings.atoms(self._text(meaning))

    def gloss(
        self, message: Message, meaning: Meaning | None = None
    ) -> list[tuple[Written, str | None]]:
        """Each part of the message, with its gloss if the dictionary has one."""
        return [part for word in self.interlinear(message, meaning) for part in word]

    def interlinear(
        self, message: Message, meaning: Meaning | None = None
    ) -> list[list[tuple[Written, str | None]]]:
        """The same parts, grouped in words. Knowing the meaning helps to cut them."""
        words: list[list[tuple[Written, str | None]]] = []
        for apart, text, entry in self._parts(message, meaning):
            if apart or not words:
                words.append([])
            shown = self._word(entry).gloss if entry and self.found else ""
            words[-1].append((self._alphabet.decode(text), shown or None))
        return words

    def _parts(
        self, message: Message, meaning: Meaning | None
    ) -> Iterator[tuple[bool, str, Entry | None]]:
        if isinstance(self._code, SentenceCode):
            yield from ((True, *it) for it in self._code.gloss(self._words(message)))
            return
        text = self._encoded(message)
        parse = self._code.parse(text, None if meaning is None else self._atoms(meaning))
        parts: list[tuple[str, Entry | None]] = []
        for piece in parse.pieces if self.found else ():
            parts += [(" " * piece.apart, None), *self._rules.glossed(piece, "prefix")]
            parts += [(piece.stem, self._stems.find(piece)), *self._rules.glossed(piece, "suffix")]
        apart, unspaced = True, " " not in text
        for part, entry in _unknown_joined(parts or [(text, None)]):
            for each in [part] if entry else re.split("(?= )", part):
                if each.strip(" "):
                    yield apart or unspaced or each[0] == " ", each.strip(" "), entry
                apart = each.endswith(" ") or (apart and not each)

    @cached_property
    def _trial(self) -> Trial:
        assert isinstance(self._code, SlotCode)
        return Trial(self._code, self._progress)

    @cached_property
    def _tested(self) -> _Tested:
        if not self._code.usable:
            return _Tested(0, 0, 0, False)
        if isinstance(self._code, SentenceCode):
            return _Tested(*self._code.tried(self._progress))
        trial = self._trial
        return _Tested(trial.accuracy, trial.chance, len(trial.read), bool(trial.told))

    @property
    def accuracy(self) -> float:
        """F1 on examples that it had not learned from: of their slots, else of their words."""
        return self._tested.accuracy

    @property
    def chance(self) -> float:
        return self._tested.chance

    @property
    def tested(self) -> int:
        return self._tested.rows

    @property
    def found(self) -> bool:
        """Whether it read them better than luck would. If not, it has no dictionary or rules."""
        return self._tested.found

    @cached_property
    def by_slot(self) -> dict[str, tuple[float, float, bool]]:
        """Each slot's share read rightly, that of a guess, and whether luck could explain it."""
        if not (self.has_slots and self._code.usable):
            return {}
        return {
            self._slot(slot): (
                sum(meant == read for meant, read in pairs) / len(pairs),
                max(Counter(meant for meant, _ in pairs).values()) / len(pairs),
                slot not in self._trial.told,
            )
            for slot, pairs in self._trial.by_slot.items()
        }

    @cached_property
    def _stems(self) -> Dictionary:
        assert isinstance(self._code, SlotCode)
        return Dictionary(self._code.grammar, self._trial)

    @cached_property
    def _unsaid(self) -> list[str]:
        code = self._code
        return (
            faults.unsaid(code, self._trial) if isinstance(code, SlotCode) and code.usable else []
        )

    @cached_property
    def _said(self) -> list[str]:
        """The slots for which it has found words."""
        assert isinstance(self._code, SlotCode)
        grammar = self._code.grammar
        known = (it for parse in grammar.parses for it in parse.pieces if self._stems.find(it))
        uses = Counter(slot for piece in known for slot, _ in piece.sense)
        common = (it for it in grammar.slots if uses[it] > 0.1 * grammar.values[it].total())
        return [it for it in common if it not in self._unsaid]

    @cached_property
    def _rules(self) -> Rules:
        assert isinstance(self._code, SlotCode)
        names = Names(lambda form: as_text(self._alphabet.decode(form)), self._slot)
        return Rules(self._code.grammar, self._said, names)

    def _slot(self, slot: str) -> str:
        assert self._meanings
        return self._meanings.slot(slot)

    def _word(self, entry: Entry) -> Word:
        means = self._means(entry.means)
        marks = entry.marks and self._slot(entry.marks)
        values = [str(it["value"]) for it in means]
        if isinstance(self._meanings, Slots):
            values = [*map(self._meanings.label, entry.means)]
        gloss = ".".join(values) or (marks or "").upper()
        form, confidence = self._alphabet.decode(entry.form), round(entry.confidence, 3)
        return Word(form, gloss, means, marks, entry.position, entry.uses, confidence)

    def _means(self, means: Means) -> list[dict[str, Any]]:
        if not isinstance(self._meanings, Slots):
            return [{"slot": None, "value": value} for _, value in means]
        value_of = self._meanings.value
        return [{"slot": it[0] and self._slot(it[0]), "value": value_of(it)} for it in means]

    @cached_property
    def dictionary(self) -> list[Word]:
        """Stems by slot and then markers; or, for free sentences, the commonest words first."""
        if not self.found:
            return []
        if isinstance(self._code, SentenceCode):
            return [*map(self._word, self._code.entries())]
        markers = dict.fromkeys(self._rules.markers.values())
        return [*map(self._word, [*self._stems.entries, *markers])]

    @property
    def evident(self) -> list[Word]:
        """A rougher dictionary, from this fit alone: stems that luck can hardly explain."""
        code = self._code
        entries = code.entries() if isinstance(code, SentenceCode) else evident_stems(code.grammar)
        return [*map(self._word, entries)]

    @property
    def order(self) -> list[str] | None:
        """None if it is free, or unknown."""
        order = self._rules.order if self.has_slots and self.found else None
        return [*map(self._slot, order)] if order else None

    @property
    def rules(self) -> list[str]:
        """Word order and markers, in plain sentences. Forms stand in backticks."""
        if not (self._meanings and self.found):
            return []
        pattern = [] if self.has_slots else [f"The meanings have the pattern: {self._meanings}."]
        return [*pattern, *self._rules.sentences()]

    @property
    def unsaid(self) -> list[str]:
        return [*map(self._slot, self._unsaid)]

    @cached_property
    def clashes(self) -> list[Clash]:
        """Messages with two readings, by the examples or by the grammar."""
        if isinstance(self._code, SentenceCode) or not self._meanings:
            return []
        self._progress("looking for messages with two readings")
        first: dict[Row, Example] = {}
        for row, example in zip(self._rows, self.examples, strict=True):
            first.setdefault(row, example)
        found = []
        known = {*self._trial.proven, *self._said} if self.found else set()
        for message, readings in faults.clashes(self._code, known):
            meanings = [*map(self._meanings.meaning, readings)]
            place = first[Row(message, readings[0])].place
            found.append(Clash(self._alphabet.sentence(message), meanings, place))
        return found

    def to_dict(self) -> dict[str, Any]:
        return {
            "schema_version": FORMAT,
            "found": self.found,
            "accuracy": self.accuracy,
            "chance": self.chance,
            "rows": len(self.examples),
            "left_out": self.left_out,
            "tested": self.tested,
            "order": self.order,
            "rules": self.rules,
            "unsaid": self.unsaid,
            "clashes": [it._asdict() for it in self.clashes],
            "dictionary": [it._asdict() for it in self.dictionary],
        }


def _content(example: Example) -> tuple[Any, ...]:
    slots = repr(sorted(example.slots.items())) if example.slots else ""
    return as_text(example.message), slots, example.text, len(example.place), example.place


def _unknown_joined(parts: Iterable[tuple[str, Entry | None]]) -> list[tuple[str, Entry | None]]:
    """No cut is shown between two stretches of which nothing is known."""
    found: list[tuple[str, Entry | None]] = []
    for text, entry in parts:
        if found and not entry and not found[-1][1]:
            text = found.pop()[0] + text
        found.append((text, entry))
    return found
