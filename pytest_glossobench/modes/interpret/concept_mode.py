"""What decode and round trip share: a reading passes by the concepts that it names."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, ClassVar, TypeVar

import regex

from pytest_glossobench.core.mode import AnswerT, Mode
from pytest_glossobench.core.outcome import Outcome, Record, Summary
from pytest_glossobench.language.cases import Concept, ConceptCase
from pytest_glossobench.language.lexicon import Lexicon
from pytest_glossobench.language.symbols import root_key
from pytest_glossobench.metrics.concepts import Text
from pytest_glossobench.models.dialogue import Ask, Dialogue
from pytest_glossobench.models.request import Message, NoAnswer, Request
from pytest_glossobench.modes.corpus.split import apart_from_cases, shuffled, split_rows
from pytest_glossobench.modes.interpret import breakdown
from pytest_glossobench.modes.interpret.interpretation import (
    Interpretation,
    as_reply,
    interpretation_of,
    reading_request,
    reading_turn,
)
from pytest_glossobench.modes.prompting import word_for_word
from pytest_glossobench.modes.prompting.fewshot import lesson
from pytest_glossobench.modes.prompting.lookup import SYMBOL, Briefing

ConceptCaseT = TypeVar("ConceptCaseT", bound=ConceptCase)

Found = Interpretation | NoAnswer
"""A failure is passed on as a value, so that its outcome keeps the message and its gloss."""

SPARE_ROOTS = 5
"""English needs words that a message lacks (`to`, `of`, `that`), and they may be glosses too."""


class ConceptMode(Mode[ConceptCaseT, AnswerT]):
    pass_fail = True
    graded = True
    strict: ClassVar[bool] = False
    """Whether the reader is told to guess nothing."""

    @cached_property
    def briefing(self) -> Briefing:
        return Briefing(self.setup, self.prompts)

    @property
    def lexicon(self) -> Lexicon:
        return self.briefing.lexicon

    @property
    def remedy(self) -> str:
        return self.briefing.remedy

    @cached_property
    def examples(self) -> list[tuple[str, str]]:
        """Messages and meanings. Only with `lookup`, to show that a gloss is not yet English."""
        if not self.briefing.glosses:
            return []
        language = self.language
        pool = shuffled(split_rows(language).pool, self.setup.seed, language)
        rows = apart_from_cases(pool, language)[: language.config.examples]
        return [(language.normalize(row.ailang or ""), row.meaning) for row in rows]

    def request(self, message: str) -> Request:
        return reading_request(self._opening, self._turn(message), message, self.setup.seed)

    @cached_property
    def _opening(self) -> tuple[Message, ...]:
        system = self.prompts.render("decode", primer=self._primer, strict=self.strict)
        return lesson(
            system, [(self._turn(it), as_reply(meaning)) for it, meaning in self.examples]
        )

    @cached_property
    def _primer(self) -> str:
        return self.briefing.reader_primer

    def _turn(self, message: str) -> str:
        return self.briefing.glossed(reading_turn(self.prompts, message), message)

    def read(self, message: str) -> Dialogue[Found]:
        assert self.setup.reader_else_writer
        request = self.request(message)
        (reply,) = yield [Ask(self.setup.reader_else_writer, "read", request)]
        try:
            return interpretation_of(reply, request, self.language.scoring_version)
        except NoAnswer as failure:
            return failure

    def judge(
        self, case: ConceptCase, message: str, found: Found, held: Collection[str]
    ) -> Outcome:
        """`held` are the roots and compounds that a right reading has cause to name."""
        if isinstance(found, NoAnswer):
            return self.unread(message, str(found)).replace(verdict="error", error_kind=found.kind)
        text = self._own_words(found.reading, message)
        recital = self._recital(text, held)
        copied = self.briefing.is_copy(self.language.normalize(found.reading), message)
        refusal = "a copy of the gloss line is not a reading" if copied else recital
        faults = [refusal] if refusal else _faults(case, text)
        roots = self.briefing.forms(message)
        details: dict[str, Any] = {
            "parsed": found.parsed,
            "gloss": self.briefing.interlinear(message),
            "roots": roots,
            "lost": [] if refusal else self._lost(case, text, message, roots),
            "recited": bool(recital),
        }
        return Outcome(
            verdict="review" if faults else "pass",
            score=float(not faults),
            reason="; ".join(faults),
            message=message,
            answer=found.reading,
            details=details,
        )

    def unread(self, message: str, reason: str) -> Outcome:
        details: dict[str, Any] = {"gloss": self.briefing.interlinear(message)}
        return Outcome(verdict="review", score=0.0, reason=reason, message=message, details=details)

    def free_controls(self, case: ConceptCaseT, outcome: Outcome) -> Mapping[str, float]:
        if not self.briefing.glosses:
            return {}
        was_read = any(exchange.label == "read" for exchange in outcome.exchanges)
        text = Text(self.briefing.bare_gloss(outcome.message))
        return {word_for_word.NAME: float(was_read and not _faults(case, text))}

    def score_against(self, outcome: Outcome, other: ConceptCaseT) -> float:
        text = self._own_words(outcome.answer, outcome.message)
        possible = not outcome.details.get("recited") and all(map(text.has, other.required))
        return float(possible and not _faults(other, text))

    def summarize(self, records: Sequence[Record], summary: Summary) -> Summary:
        troubles = breakdown.troubles(records, self.lexicon.entries)
        revise = [trouble for trouble in troubles if trouble.stands_out]
        tables = breakdown.trouble_tables(troubles)
        return summary.replace(
            details={"revise": [trouble.entry.form for trouble in revise]},
            notes=tuple(trouble.advice for trouble in revise),
            tables=tuple(table for table in tables if table.rows),
        )

    def _own_words(self, reading: str, message: str) -> Text:
        """Shortcodes are turned into roots first, since they are often English."""
        reading = self.language.normalize(reading)
        copies = reading_turn(self.prompts, message), message
        if self.briefing.is_copy(reading, message):
            return Text("")
        return _without_copies(reading, copies, self._primer or self.language.primer)

    def _recital(self, text: Text, held: Collection[str]) -> str:
        extra = self.lexicon.named_beyond(text, held)
        others = sum(root.form not in held for root in self.language.vocabulary.roots)
        if extra > len(held) + SPARE_ROOTS or extra > max(1, others / 2):
            return f"the reading names {extra} words of the vocabulary that the input does not hold"
        return ""

    def _lost(self, case: ConceptCase, text: Text, message: str, roots: Sequence[str]) -> list[str]:
        """The roots behind the missing concepts; for one that no gloss names, those left over."""
        literals = Text(message)
        behind = {
            concept: {form for form in roots if self.lexicon.stands_for(form, concept)}
            for concept in case.required
            if not literals.has(concept)
        }
        left_over = set(roots).difference(*behind.values())
        lost = [forms or left_over for concept, forms in behind.items() if not text.has(concept)]
        return [form for form in roots if any(form in forms for forms in lost)]


def expectation(case: ConceptCase) -> str:
    parts = [_listed(case.required)]
    if case.order:
        parts.append(f"in order: {_listed(case.order, ' < ')}")
    if case.forbidden:
        parts.append(f"without: {_listed(case.forbidden)}")
    return "; ".join(parts)


def _faults(case: ConceptCase, text: Text) -> list[str]:
    faults = []
    if missing := [concept for concept in case.required if not text.has(concept)]:
        faults.append(f"missing: {_listed(missing)}")
    elif not text.has_in_order(case.order):
        faults.append(f"not in the order {_listed(case.order, ' < ')}")
    if named := [(word,) for concept in case.forbidden for word in concept if text.has([word])]:
        faults.append(f"forbidden: {_listed(named)}")
    return faults


def _listed(concepts: Sequence[Concept], between: str = ", ") -> str:
    """Each by its first alternative."""
    return between.join(concept[0] for concept in concepts)


@lru_cache(maxsize=64)
def _without_copies(reading: str, copies: tuple[str, ...], primer: str) -> Text:
    """A copy of the message is one whatever its spacing, case and punctuation."""
    reading, primer = root_key(reading).lower(), root_key(primer).lower()
    if primer:
        reading = reading.replace(primer, " ; ")
    for copied in copies:
        symbols = SYMBOL.findall(root_key(copied).lower())
        if symbols and all(symbol in reading for symbol in symbols):
            body = r"[\s\p{P}]*".join(map(regex.escape, symbols))
            reading = regex.sub(rf"(?!\B\w){body}(?<!\w\B)", " ; ", reading)
    return Text(reading)
