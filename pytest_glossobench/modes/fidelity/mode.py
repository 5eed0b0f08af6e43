"""The `fidelity` mode, and its key in a config."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, cast

from pydantic import JsonValue, field_validator

from pytest_glossobench.core.blocks import Block, counted
from pytest_glossobench.core.marks import Mark
from pytest_glossobench.core.outcome import Outcome, Record, Summary
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.language.cases import NO_MEANINGS, Row, lacks_meanings
from pytest_glossobench.language.config import OneModel
from pytest_glossobench.language.fields import ConfigSection
from pytest_glossobench.metrics.intervals import mean
from pytest_glossobench.models.dialogue import Dialogue
from pytest_glossobench.models.request import NoAnswer
from pytest_glossobench.models.settings import ModelSettings
from pytest_glossobench.modes.corpus.corpus_mode import CorpusMode
from pytest_glossobench.modes.corpus.split import sample_rows
from pytest_glossobench.modes.fidelity import report, scoring2
from pytest_glossobench.modes.fidelity.claims import (
    SEAT,
    Claim,
    answered,
    score_of,
    share_supported,
)
from pytest_glossobench.modes.fidelity.judge import judge
from pytest_glossobench.modes.fidelity.marks import marks_of
from pytest_glossobench.modes.fidelity.opening import NAME
from pytest_glossobench.modes.fidelity.words import is_foreign, names_in

DEFAULT_MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
_CANNOT_JUDGE = "not English, so fidelity cannot judge {}. Use `also: [choice]`, with a reader"


class FidelityConfig(ConfigSection):
    model: OneModel = ModelSettings(spec=DEFAULT_MODEL)
    """An entailment model for transformers: a hub name or a folder."""

    @field_validator("model")
    @classmethod
    def _can_classify(cls, model: ModelSettings | None) -> ModelSettings:
        if model is None or model.backend in ("api", "gguf", "python"):
            raise ValueError(f"give an entailment model's hub name or folder, as {DEFAULT_MODEL}")
        return model


class FidelityKeys(ConfigSection):
    fidelity: FidelityConfig | None = None
    """Whether terse English still says the same thing. To give this key is to ask for the mode."""


class Fidelity(CorpusMode[Row, tuple[str, list[Claim]]]):
    name = NAME
    description = "how much of the original a message still says, with nothing false"
    config_keys = FidelityKeys
    optional = True
    sees_meaning = True
    shows_details = True
    reads = True
    order = 8
    for_pairs = has_marks = True

    def skip_reason(self) -> str | None:
        if not self.language.rows:
            return "no corpus rows"
        if lacks_meanings(self.language.rows):
            return NO_MEANINGS
        if not (self.written or self.corpus_messages):
            return "no row has an `ailang`, and there is no writer"
        changed = [(text, row.meaning) for row, text in self.corpus_messages if text != row.meaning]
        if is_foreign(changed):
            return f"the messages are {_CANNOT_JUDGE.format('them')}"
        if is_foreign((meaning, names_in(meaning)) for _, meaning in changed):
            return f"the meanings are {_CANNOT_JUDGE.format('their messages')}"
        return None if self.cases() else "no rows are left to test"

    def candidates(self) -> Sequence[Row]:
        return super().candidates() if self.written else [row for row, _ in self.corpus_messages]

    def cases(self) -> Sequence[Row]:
        return sample_rows(self.candidates(), self.language.config.max_rows, self.language)

    def seats(self, case: Row) -> Mapping[str, ModelSettings]:
        return {SEAT: self._model}

    @cached_property
    def _model(self) -> ModelSettings:
        model = (cast(FidelityKeys, self.language.config).fidelity or FidelityConfig()).model
        assert model
        return model.replace(kind="classifier") if model.backend == "hf" else model

    def describe(self, case: Row) -> tuple[str, str]:
        return "" if self.written else self.corpus_message(case), case.meaning

    def pairing_key(self, case: Row) -> str:
        return case.meaning

    def converse(self, case: Row) -> Dialogue[tuple[str, list[Claim]]]:
        message = yield from self.message(case)
        if message == case.meaning:
            return message, []
        if is_foreign([(message, case.meaning)]):
            raise NoAnswer("parse", f"the message is {_CANNOT_JUDGE.format('it')}")
        if self.language.scoring_version < 3:
            return message, (yield from answered(scoring2.claims_of(case.meaning, message)))
        return message, (yield from judge(case.meaning, message))

    def score(self, case: Row, answer: tuple[str, list[Claim]]) -> Outcome:
        message, claims = answer
        faulty = [claim for claim in claims if claim.fault]
        faulty.sort(key=lambda claim: claim.fault != "contradicted")
        marks = marks_of(claims, case.meaning, message)
        return Outcome(
            verdict="review" if faulty else "pass",
            score=score_of(claims),
            reason=_lines(case.id, marks) if self.language.originals else _reasons(marks),
            message=message,
            details={
                "kept": share_supported(claims, "meaning"),
                "supported": share_supported(claims, "message"),
                "findings": list(map(_finding, faulty)),
                "marks": [mark.model_dump() for mark in marks],
            },
        )

    def summarize(self, records: Sequence[Record], summary: Summary) -> Summary:
        judged = [record.details for record in records if record.verdict != "error"]
        if not judged:
            return summary
        kept, supported = (mean(it[key] for it in judged) for key in ("kept", "supported"))
        rows = Counter(fault for it in judged for fault in {f["fault"] for f in it["findings"]})
        details: dict[str, JsonValue] = {"kept": kept, "supported": supported}
        details |= {f"rows_{fault}": rows[fault] for fault in report.TONES}
        notes = (
            f"{kept:.0%} of the original is still said; it backs {supported:.0%} of the message",
            "rows with something " + ", ".join(f"{it}: {rows[it]}" for it in report.TONES),
        )
        return summary.replace(details=details, notes=notes)

    def run_notes(self, records: Sequence[Record]) -> Sequence[str]:
        """With no writer, no row is set aside as an example."""
        return super().run_notes(records) if self.written else ()

    @classmethod
    def report(cls, runs: Sequence[Run]) -> Sequence[Block]:
        return report.blocks(runs)


def _finding(claim: Claim) -> dict[str, Any]:
    """A stretch of either text that a report highlights."""
    place = {"text": claim.side, "start": claim.sentence.start, "end": claim.sentence.end}
    return {"fault": claim.fault, **place, "why": claim.why, "entailment": claim.entailment}


def _lines(file: str, marks: Sequence[Mark]) -> str:
    lines = [f"{file}:{mark.line}: {mark}" for mark in marks]
    return "\n".join([counted(len(marks), "mark"), *lines]) if marks else ""


def _reasons(marks: Sequence[Mark]) -> str:
    return "; ".join(map(_reason, marks))


def _reason(mark: Mark) -> str:
    """With nothing clipped."""
    original, short = (f'"{" ".join(it.split())}"' for it in (mark.original, mark.short))
    both = f"contradicted: {original}; false: {short}" if mark.original else f"false: {short}"
    told = {"lost": f"lost: {original}", "added": f"added: {short}", "contradicted": both}
    return told[mark.fault] + (f" ({mark.why})" if mark.why else "")
