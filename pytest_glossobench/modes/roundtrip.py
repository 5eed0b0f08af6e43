"""Round trip: one chat writes the message, and another, which never saw the English, reads it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import regex

from pytest_glossobench.core.mode import NO_MODEL
from pytest_glossobench.core.outcome import Outcome
from pytest_glossobench.language.cases import RoundTripCase
from pytest_glossobench.metrics.concepts import Text
from pytest_glossobench.models.answer import parse_object
from pytest_glossobench.models.dialogue import Ask, Dialogue
from pytest_glossobench.models.request import Message, Request
from pytest_glossobench.modes import fewshot
from pytest_glossobench.modes.concept_mode import ConceptMode, Found, expectation

_FEWEST_TOKENS = 32
_TOKENS_A_WORD = 8
_MOST_SHOWN = 8

_QUOTATION = regex.compile(r'"([^"\n]+)"|“([^“”\n]+)”')
_LABEL = regex.compile(r"\A(?:translation|encoding|encoded|answer):\s*", regex.IGNORECASE)
_NAME = regex.compile(r"(?<!\w)\p{Lu}\w+(?: \p{Lu}\w+)*")
_SENTENCE_OPENS = regex.compile(r"(?:\A|[.!?:\n\"“])\W*\Z")


@dataclass(frozen=True, slots=True)
class Trip:
    message: str
    found: Found | None
    """None if the message was not in the language, and so was never read."""


class RoundTrip(ConceptMode[RoundTripCase, Trip]):
    name = "roundtrip"
    description = "key concepts survive being encoded, then decoded in a fresh context"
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
        assert self.setup.writer_else_reader
        request = Request(
            (self._system, Message("user", fewshot.meaning_turn(self.prompts, case.english))),
            _FEWEST_TOKENS + _TOKENS_A_WORD * len(case.english.split()),
            fewshot.stops(()),
            seed=self.setup.seed,
        )
        (reply,) = yield [Ask(self.setup.writer_else_reader, "write", request)]
        written = _unwrapped(fewshot.plain_answer(reply, request))
        message = self.language.normalize(written.replace("`", "") if self._fenced else written)
        if self._fault(case, message):
            return Trip(message, None)
        return Trip(message, (yield from self.read(message, strict=False)))

    def score(self, case: RoundTripCase, answer: Trip) -> Outcome:
        if answer.found:
            # Held to the English: a message made of every root must not excuse a recital.
            held = self.lexicon.named_in(Text(case.english))
            return self.judge(case, answer.message, answer.found, held)
        return self.unread(answer.message, self._fault(case, answer.message))

    def _fault(self, case: RoundTripCase, message: str) -> str:
        """Why the message is not in the language, if it is not."""
        tokens = self.language.tokens(message)
        allowed = _literals(case)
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
    def _system(self) -> Message:
        return Message("system", self.prompts.render("encode", primer=self.language.primer))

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
    quoted = _QUOTATION.fullmatch(written)
    return quoted[1] or quoted[2] if quoted else written


def _literals(case: RoundTripCase) -> set[str]:
    """The English that a message may keep: the sentence's own quotations and names."""
    english = case.english
    allowed = {found[1] or found[2] for found in _QUOTATION.finditer(english)}
    as_required = {word for concept in case.required for word in concept}
    for name in _NAME.finditer(english):
        words = name[0].split()
        # Any word has a capital at the start of a sentence; a name keeps it as a concept.
        opens = _SENTENCE_OPENS.search(english, 0, name.start())
        if opens and as_required.isdisjoint((name[0], words[0])):
            words = words[1:]
        allowed |= {*words, " ".join(words)}
    return allowed


MODES = [RoundTrip]
