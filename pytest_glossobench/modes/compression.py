"""Compression: how much shorter the message is than the English."""

import math
from collections.abc import Callable, Mapping, Sequence
from statistics import fmean

from pydantic import JsonValue

from pytest_glossobench.core.outcome import Outcome, Record, Summary
from pytest_glossobench.language.cases import Row
from pytest_glossobench.metrics.length import UNITS, measure
from pytest_glossobench.modes.axis import MessageAxis


class Compression(MessageAxis):
    name = "compression"
    description = "the message is shorter than the English"
    order = 1

    @property
    def unit(self) -> str:
        return self.language.config.length_unit.partition(":")[0]

    @property
    def length(self) -> Callable[[str], int]:
        return measure(self.language.config.length_unit)

    def skip_reason(self) -> str | None:
        self.length("")  # A tokenizer that does not load is bad input, found before the run.
        return super().skip_reason()

    def describe(self, case: Row) -> tuple[str, str]:
        return super().describe(case)[0], f"shorter than: {case.ref_nl}"

    def score(self, case: Row, answer: str) -> Outcome:
        ours, english = self.length(answer), self.length(case.ref_nl)
        if not answer.strip():
            reason = "the message is blank"
        else:
            reason = f"{ours} {self.unit} against {english} in English" if ours >= english else ""
        return Outcome(
            verdict="review" if reason else "pass",
            score=0.0 if reason else 1 - ours / english,
            reason=reason,
            message=answer,
            details={"length": ours, "english_length": english},
        )

    def summarize(self, records: Sequence[Record], summary: Summary) -> Summary:
        english = {row.id: row.ref_nl for row in self.language.rows}
        pairs = [(r.message, english[r.id]) for r in records if r.verdict != "error"]
        if not pairs:
            return summary
        ratios = {
            unit: fmean(length(message) / max(1, length(english)) for message, english in pairs)
            for unit, length in (UNITS | {self.unit: self.length}).items()
        }
        payback = self._payback(pairs)
        details: dict[str, JsonValue] = {"ratio": {**ratios}, "primer_payback_messages": payback}
        notes = ["message / English: " + ", ".join(f"{r:.2f} in {u}" for u, r in ratios.items())]
        if self.language.primer:
            notes.append(
                f"the primer pays for itself after {payback} messages"
                if payback
                else "the primer never pays for itself"
            )
        if self.written and self.corpus_messages:
            own = fmean(self.score(row, message).score for row, message in self.corpus_messages)
            details["corpus_score"] = own
            notes.append(f"the corpus's own messages score {own:.3f}")
        if self.written and (unknown := self._unknown_share([m for m, _ in pairs])) is not None:
            details["out_of_vocabulary"] = unknown
            notes.append(f"{unknown:.0%} of what the writer wrote is out of vocabulary")
        return summary.replace(details=details, notes=tuple(notes))

    def relate(self, summary: Summary, others: Mapping[str, Summary]) -> Summary:
        if "recoverability" not in others:
            return summary
        product = summary.score * others["recoverability"].score
        return summary.replace(
            details=summary.details | {"times_recoverability": product},
            notes=(*summary.notes, f"compression times recoverability {product:.3f}"),
        )

    def _payback(self, pairs: Sequence[tuple[str, str]]) -> int | None:
        length = self.length
        saving = fmean(length(english) - length(message) for message, english in pairs)
        return math.ceil(length(self.language.primer) / saving) if saving > 0 else None

    def _unknown_share(self, messages: Sequence[str]) -> float | None:
        """Against the vocabulary's roots or, with none, against the corpus's words."""
        if self.language.vocabulary.roots:
            tokens = (token for message in messages for token in self.language.tokens(message))
            unknown = [token.kind == "unknown" for token in tokens if token.kind != "punctuation"]
        else:
            known = {word for _, message in self.corpus_messages for word in message.split()}
            unknown = [word not in known for m in messages for word in m.split() if known]
        return fmean(unknown) if unknown else None


MODES = [Compression]
