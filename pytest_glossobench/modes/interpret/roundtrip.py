"""Round trip: one chat writes the message, and another, which never saw the English, reads it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import regex

from pytest_glossobench.core.mode import NO_MODEL
from pytest_glossobench.core.outcome import Outcome, Record
from pytest_glossobench.language.cases import RoundTripCase
from pytest_glossobench.metrics.concepts import Text
from pytest_glossobench.models.answer import parse_object
from pytest_glossobench.models.dialogue import Ask, Dialogue
from pytest_glossobench.models.request import Message, Request
from pytest_glossobench.modes.interpret.concept_mode import ConceptMode, Found, expectation
from pytest_glossobench.modes.prompting import fewshot
from pytest_glossobench.modes.prompting.lookup import QUOTATION, literals_in

_FEWEST_TOKENS = 32
_TOKENS_A_WORD = 8
_MOST_SHOWN = 8

_LABEL = regex.compile(r"\A(?:translation|encoding|encoded|answer):\s*", regex.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Trip:
    message: str
    found: Found | None
    """None if the message was not in the language, and so was never read."""


class RoundTrip(ConceptMode[RoundTripCase, Trip]):
    name = "roundtrip"
    description = "how often the key ideas survive being written in the language and read back"
    prompt_files = fewshot.template_files("encode", "decode")
    order = 8

    @property
    def asked_for(self) -> bool:
        return bool(self.cases())

    def skip_reason(self) -> str | None:
        if not self.cases():
            return "no round-trip cases"
        if not self.language.vocabulary.roots:
            return "no vocabulary, so a message could not be told from English"
        return None if self.setup.writer_else_reader else NO_MODEL

    def cases(self) -> Sequence[RoundTripCase]:
        return self.language.round_trips

    def describe(self, case: RoundTripCase) -> tuple[str, str]:
        return "", f"{case.english} ({expectation(case)})"

    def pairing_key(self, case: RoundTripCase) -> str:
        return case.english

    def converse(self, case: RoundTripCase) -> Dialogue[Trip]:
        writer = self.setup.writer_else_reader
        assert writer
        request = Request(
            (*self._writing, Message("user", self.briefing.meaning_turn(case.english))),
            _FEWEST_TOKENS + _TOKENS_A_WORD * len(case.english.split()),
            fewshot.stops(()),
            seed=self.setup.seed,
            grammar=self.briefing.message_grammar(writer, case.english, _names(case)),
        )
        (reply,) = yield [Ask(writer, "write", request)]
        written = _unwrapped(fewshot.plain_answer(reply, request))
        message = self.language.normalize(written.replace("`", "") if self._fenced else written)
        if self._fault(case, message):
            return Trip(message, None)
        return Trip(message, (yield from self.read(message)))

    def score(self, case: RoundTripCase, answer: Trip) -> Outcome:
        if answer.found:
            # Held to the English: a message made of every root must not excuse a recital.
            held = self.lexicon.named_in(Text(case.english))
            return self.judge(case, answer.message, answer.found, held)
        return self.unread(answer.message, self._fault(case, answer.message))

    def run_notes(self, records: Sequence[Record]) -> Sequence[str]:
        return self.briefing.unconstrained_notes(self.setup.writer_else_reader)

    def _fault(self, case: RoundTripCase, message: str) -> str:
        """Why the message is not in the language, if it is not."""
        tokens = self.language.tokens(message)
        allowed = literals_in(case.english, _names(case))
        foreign = dict.fromkeys(
            token.text
            for token in tokens
            if token.kind in ("unknown", "literal") and token.text.strip('"“”«»「」') not in allowed
        )
        if foreign:
            shown = ", ".join(list(foreign)[:_MOST_SHOWN]) + ", …" * (len(foreign) > _MOST_SHOWN)
            return f"not in the language: {shown}"
        return "" if any(token.entry for token in tokens) else "the message holds no root"

    @cached_property
    def _writing(self) -> tuple[Message, ...]:
        system = self.prompts.render("encode", primer=self.briefing.writer_primer)
        examples = [(self.briefing.meaning_turn(english), it) for it, english in self.examples]
        return fewshot.lesson(system, examples)

    @cached_property
    def _fenced(self) -> bool:
        """Whether a backtick can only be Markdown, which writers copy from the spec."""
        return not any("`" in form for form in self.lexicon.entries)


def _unwrapped(written: str) -> str:
    """Less a label, quotes or a JSON object round the whole message."""
    match list((parse_object(written) or {}).values()) if written.startswith("{") else None:
        case [str(only)]:
            return only
    written = _LABEL.sub("", written)
    quoted = QUOTATION.fullmatch(written)
    return quoted[1] or quoted[2] if quoted else written


def _names(case: RoundTripCase) -> set[str]:
    """A name at the start of the sentence is known by its capital in `required`."""
    return {word for concept in case.required for word in concept}


MODES = [RoundTrip]
