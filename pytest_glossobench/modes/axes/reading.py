"""The axes in which a reader, who never sees the English, says what a message holds."""

import json
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import ClassVar

from pydantic import JsonValue, TypeAdapter

from pytest_glossobench.core.outcome import Outcome
from pytest_glossobench.language.cases import Row
from pytest_glossobench.language.config import Control
from pytest_glossobench.metrics.slots import Slots, canonical_slots
from pytest_glossobench.models.answer import answer_object, answer_text
from pytest_glossobench.models.dialogue import BUILTIN, Ask, Dialogue
from pytest_glossobench.models.request import Message, NoAnswer, Reply, Request
from pytest_glossobench.modes.axes.axis import Axis
from pytest_glossobench.modes.choosing.foils import slot_values
from pytest_glossobench.modes.corpus.builtin_reader import CONTROL, ask, control_answer
from pytest_glossobench.modes.prompting import fewshot, word_for_word

_ENCODER = json.JSONEncoder(ensure_ascii=False)
_READING: TypeAdapter[dict[str, JsonValue] | str] = TypeAdapter(dict[str, JsonValue] | str)


@dataclass(frozen=True, slots=True)
class Recovered:
    message: str
    text: str
    fields: dict[str, JsonValue] | None
    """The reader's JSON, where the row asks for that rather than for English."""

    @classmethod
    def of(cls, message: str, reading: dict[str, JsonValue] | str) -> "Recovered":
        if isinstance(reading, str):
            return cls(message, reading, None)
        return cls(message, as_json(reading), reading)


def as_json(fields: Mapping[str, JsonValue]) -> str:
    return _ENCODER.encode(fields)


class ReadingAxis(Axis[Recovered]):
    controls: ClassVar[tuple[Control, ...]] = ("english", "no_primer")
    reads = sees_meaning = True
    template: ClassVar[str]

    @abstractmethod
    def gold(self, row: Row) -> Mapping[str, JsonValue]:
        """The fields that the reader must fill. With none, it is asked for the English."""

    def expected(self, row: Row) -> str:
        return as_json(self.gold(row)) if self.gold(row) else row.meaning

    def describe(self, case: Row) -> tuple[str, str]:
        return super().describe(case)[0], self.expected(case)

    def converse(self, case: Row) -> Dialogue[Recovered]:
        assert self.reader
        message = yield from self.message(case)
        keys = tuple(self.gold(case))
        if self.reader == BUILTIN or case.id in self.controlled:
            label = "read" if self.reader == BUILTIN else CONTROL
            read = partial(self.builtin.read, case, message, keys)
            reading = yield from ask(label, read, _READING, message)
            if self.reader == BUILTIN:
                return Recovered.of(message, reading)
        opening = self._openings[bool(keys)]
        request = Request(
            (*opening.messages, Message("user", self.briefing.message_turn(message, keys))),
            opening.max_new_tokens,
            opening.stop,
            json_keys=keys,
            seed=self.setup.seed,
        )
        (reply,) = yield [Ask(self.reader, "read", request)]
        if not keys:
            return Recovered(message, fewshot.plain_answer(reply, request), None)
        return Recovered.of(message, _fields(reply, request, self.language.scoring_version))

    def slots(self, outcome: Outcome, row: Row) -> tuple[Slots, Slots]:
        """What an outcome's reader gave, and what a row holds."""
        parsed = outcome.details.get("parsed")
        given = canonical_slots(parsed if isinstance(parsed, dict) else {})
        return given, canonical_slots(self.gold(row))

    def free_controls(self, case: Row, outcome: Outcome) -> Mapping[str, float]:
        found = {}
        if self.briefing.glosses:
            found[word_for_word.NAME] = self.score(case, self._copied(case, outcome.message)).score
        if (reading := control_answer(outcome)) is not None:
            found[BUILTIN] = self.score(case, Recovered.of(outcome.message, reading)).score
        return found

    def _copied(self, case: Row, message: str) -> Recovered:
        fields = None
        if self.gold(case):
            keys = [name for key in self.gold(case) for name, _ in canonical_slots({key: 1})]
            fields = word_for_word.filled(self.briefing.words(message), keys, self._values)
        return Recovered(message, self.briefing.bare_gloss(message), fields)

    @cached_property
    def _values(self) -> dict[str, set[str]]:
        return slot_values(canonical_slots(self.gold(row)) for row in self.language.rows)

    @cached_property
    def _openings(self) -> dict[bool, Request]:
        """By whether the answer is JSON."""
        return {fielded: self._opening(fielded) for fielded in (True, False)}

    def _opening(self, fielded: bool) -> Request:
        control = self.setup.control
        shown = 0 if control == "no_primer" else self.language.config.examples
        examples = [
            (
                self.briefing.message_turn(self.corpus_message(row), self.gold(row)),
                self.expected(row),
            )
            for row in [row for row in self.pool if bool(self.gold(row)) == fielded][:shown]
        ]
        answers = [self.expected(r) for r in self.language.rows if bool(self.gold(r)) == fielded]
        system = self.prompts.render(
            self.template,
            primer=self.briefing.reader_primer,
            english=control == "english",
            fielded=fielded,
        )
        return Request(
            fewshot.lesson(system, examples),
            self.settings.max_new_tokens or fewshot.token_limit(answers),
            () if fielded else fewshot.stops(answers),
        )


def _fields(reply: Reply, request: Request, scoring_version: int) -> dict[str, JsonValue]:
    fields = answer_object(answer_text(reply, request), request, request.json_keys, scoring_version)
    if fields is not None:
        return fields
    if reply.finish == "length":
        raise NoAnswer(
            "truncated",
            f"max_new_tokens ({request.max_new_tokens}) cut the reply before its JSON ended",
        )
    raise NoAnswer("parse", "the reply holds no JSON object and no `key: value` lines")
