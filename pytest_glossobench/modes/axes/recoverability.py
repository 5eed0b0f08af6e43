"""Recoverability: how much of the meaning a reader gets back from the message."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from pydantic import JsonValue

from pytest_glossobench.core.outcome import Outcome, Record, Summary
from pytest_glossobench.language.cases import Row
from pytest_glossobench.metrics.similarity import chrf
from pytest_glossobench.metrics.slots import canonical_slots, slot_differences, slot_f1
from pytest_glossobench.modes.axes.reading import ReadingAxis, Recovered
from pytest_glossobench.modes.corpus.builtin_reader import NO_READER
from pytest_glossobench.modes.corpus.findings import blame, confusions
from pytest_glossobench.modes.prompting.fewshot import template_files

PASSING_CHRF = 0.6


class Recoverability(ReadingAxis):
    name = "recoverability"
    description = "how much of a message's meaning a reader gets back"
    template = "axis_recover"
    prompt_files = template_files("axis_write", template)
    graded = True
    order = 2

    def gold(self, row: Row) -> Mapping[str, JsonValue]:
        return row.meaning_slots

    @property
    def reader(self) -> str | None:
        return self.seat(self.setup.any_reader)

    def lacks(self) -> str | None:
        return None if self.reader else NO_READER

    def score(self, case: Row, answer: Recovered) -> Outcome:
        details: dict[str, JsonValue]
        if answer.fields is None:
            score = chrf(answer.text, case.meaning)
            reason = "" if score >= PASSING_CHRF else f"chrF {score:.2f} is under {PASSING_CHRF}"
            details = {"exact": answer.text == case.meaning.strip()}
        else:
            given, gold = canonical_slots(answer.fields), canonical_slots(case.meaning_slots)
            score, reason = slot_f1(given, gold), "; ".join(slot_differences(given, gold))
            details = {"exact": given == gold, "parsed": answer.fields}
        return Outcome(
            verdict="review" if reason else "pass",
            score=score,
            reason=reason,
            message=answer.message,
            answer=answer.text,
            details=details,
        )

    def pairing_key(self, case: Row) -> str:
        """Slot F1 and chrF are two scales, so a row that lost its slots is another case."""
        return super().pairing_key(case) + ("" if case.meaning_slots else "\nby wording")

    def score_against(self, outcome: Outcome, other: Row) -> float:
        if other.meaning_slots:
            return slot_f1(*self.slots(outcome, other))
        return chrf(outcome.answer, other.meaning)

    def summarize(self, records: Sequence[Record], summary: Summary) -> Summary:
        exact = fmean(record.details.get("exact") is True for record in records)
        unslotted = {row.id for row in self.language.rows if not row.meaning_slots}
        by_wording = sum(record.id in unslotted for record in records)
        remedy = (
            "go by the score of `choice`"
            if "choice" in self.language.config.also
            else "add `also: [choice]` (`fidelity` for terse English)"
        )
        warning = (
            f"{by_wording} of {len(records)} rows have no slots, so they are scored by chrF, which "
            "measures wording: a reading with swapped roles or a lost 'not' scores nearly the "
            f"same. Give the rows meaning_slots, or {remedy}."
        )
        return summary.replace(
            details={"exact_match": exact},
            notes=(f"exact match {exact:.3f}",),
            warnings=(warning,) if by_wording else (),
            tables=(table,) if (table := confusions(records, self.language)).rows else (),
        )

    def relate(self, summary: Summary, others: Mapping[str, Summary]) -> Summary:
        """Only now are its controls known."""
        if not (verdict := blame(summary, self.language)):
            return summary
        details = summary.details | {"at_fault": verdict[0]}
        return summary.replace(details=details, notes=(*summary.notes, verdict[1]))


MODES = [Recoverability]
