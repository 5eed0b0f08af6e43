"""Compression: how much shorter the message is than the English."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from statistics import fmean

from pydantic import JsonValue

from pytest_glossobench.core.blocks import Block
from pytest_glossobench.core.outcome import Outcome, Record, Summary
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.language.cases import Row
from pytest_glossobench.metrics.length import UNITS, measure
from pytest_glossobench.models.answer import token_counts
from pytest_glossobench.models.dialogue import Ask, Dialogue
from pytest_glossobench.models.request import CountRequest, NoAnswer, Reply
from pytest_glossobench.modes.axes.axis import MessageAxis
from pytest_glossobench.modes.axes.cost import Cost, cost_of_arms

READER_TOKENS = "reader_tokens"
_COUNT = "count"
_NO_ENGLISH = (
    "the meanings have no English, so this compares a message with a list of values. "
    "Give each row a `ref_nl`, or leave compression out of `axes`"
)
_WIDE_SYMBOLS = 1.5
"""With this many times the bytes a character of English, a saving in characters may be none."""


class Compression(MessageAxis):
    name = "compression"
    description = "how much shorter a message is than its English (0.5 is half the length)"
    order = 1
    for_pairs = of_messages = True
    rests_on = ("length_unit",)

    @property
    def unit(self) -> str:
        return self.language.config.length_unit.partition(":")[0]

    @property
    def length(self) -> Callable[[str], int]:
        return measure(self.language.config.length_unit, self.language.scoring_version < 3)

    def skip_reason(self) -> str | None:
        self.length("")  # A tokenizer that does not load is bad input, found before the run.
        return super().skip_reason()

    def describe(self, case: Row) -> tuple[str, str]:
        return super().describe(case)[0], f"shorter than: {case.ref_nl}"

    def converse(self, case: Row) -> Dialogue[str]:
        """A local reader's counts are recorded replies, so that verifying needs no tokenizer."""
        message = yield from self.message(case)
        seat = self.setup.reader_else_writer
        if seat and self.setup.can(seat, "count") and not self.setup.control:
            primer = [self.language.primer] if case.id == self._counts_primer else []
            yield [Ask(seat, _COUNT, CountRequest.of(message, case.ref_nl, *primer))]
        return message

    @cached_property
    def _counts_primer(self) -> str:
        """One row's record holds the primer, for all of them."""
        return min(row.id for row in self.cases())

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
        scored = [record for record in records if record.verdict != "error"]
        if not scored:
            return summary
        lengths = {
            unit: {it.id: (length(it.message), length(english[it.id])) for it in scored}
            for unit, length in (UNITS | {self.unit: self.length}).items()
        }
        primers: dict[str, int | None] = {self.unit: self.length(self.language.primer)}
        warnings = []
        try:
            if counts := {it.id: found for it in scored if (found := _counts_in(it))}:
                lengths[READER_TOKENS] = {id: (it[0], it[1]) for id, it in counts.items()}
                primers[READER_TOKENS] = next((it[2] for it in counts.values() if it[2:]), None)
        except NoAnswer as failure:
            warnings.append(f"the reader's tokens could not be counted: {failure}")
        clusters = {record.id: record.cluster for record in scored if record.cluster}
        costs = {
            unit: Cost.of(unit.replace("_", " "), lengths[unit], clusters, primer)
            for unit, primer in primers.items()
        }
        for unit, cost in costs.items() if self.language.scoring_version >= 3 else ():
            # A repository's files are no sample, and a few rows may bound the ratio by nothing.
            if self.language.originals or (cost.ci and cost.ci[0] == 0):
                costs[unit] = cost.replace(ci=None)
        ratios = {
            unit: fmean(ours / max(1, plain) for ours, plain in each.values())
            for unit, each in lengths.items()
        }
        details: dict[str, JsonValue] = {
            "ratio": {**ratios},
            "primer_payback_messages": costs[self.unit].primer_payback_messages,
            "cost": {unit: cost.model_dump(mode="json") for unit, cost in costs.items()},
        }
        notes = _cost_notes(ratios, costs)
        warnings += _false_savings(summary.score, [*costs.values()])
        if not any(char.isalpha() for it in scored for char in english[it.id]):
            warnings.append(_NO_ENGLISH)
        if self.written and self.corpus_messages:
            own = fmean(self.score(row, message).score for row, message in self.corpus_messages)
            details["corpus_score"] = own
            notes.append(f"the corpus's own messages score {own:.3f}")
        if (
            self.written
            and (unknown := self._unknown_share([r.message for r in scored])) is not None
        ):
            details["out_of_vocabulary"] = unknown
            notes.append(f"{unknown:.0%} of what the writer wrote is out of vocabulary")
        return summary.replace(details=details, notes=tuple(notes), warnings=tuple(warnings))

    def relate(self, summary: Summary, others: Mapping[str, Summary]) -> Summary:
        if "recoverability" not in others:
            return summary
        product = summary.score * others["recoverability"].score
        return summary.replace(
            details=summary.details | {"times_recoverability": product},
            notes=(*summary.notes, f"compression times recoverability {product:.3f}"),
        )

    @classmethod
    def report(cls, runs: Sequence[Run]) -> Sequence[Block]:
        """The axes that it is plotted against bring the plots."""
        return [cost_of_arms(runs)]

    def _unknown_share(self, messages: Sequence[str]) -> float | None:
        """Against the vocabulary's roots or, with none, against the corpus's words."""
        if self.language.vocabulary.roots:
            tokens = (token for message in messages for token in self.language.tokens(message))
            unknown = [token.kind == "unknown" for token in tokens if token.kind != "punctuation"]
        else:
            known = {word for _, message in self.corpus_messages for word in message.split()}
            unknown = [word not in known for m in messages for word in m.split() if known]
        return fmean(unknown) if unknown else None


def _counts_in(record: Record) -> list[int]:
    """The reader's tokens in the message, the English and perhaps the primer, if it counted."""
    for it in record.exchanges:
        if it.label == _COUNT:
            return token_counts(Reply(it.output, error_kind=it.error_kind, error=it.error))
    return []


def _cost_notes(ratios: Mapping[str, float], costs: Mapping[str, Cost]) -> list[str]:
    each = ", ".join(f"{ratio:.2f} in {unit.replace('_', ' ')}" for unit, ratio in ratios.items())
    notes = [f"message / English: {each}", *(cost.totals() for cost in costs.values())]
    notes += [cost.payback() for cost in costs.values() if cost.primer]
    wide = ratios["bytes"] > _WIDE_SYMBOLS * ratios["characters"]
    if wide and not any("tokens" in unit for unit in costs):
        notes.append(
            "symbols like these may cost more tokens than the English. To count them, name a "
            "local reader or set `length_unit: tokens:NAME`"
        )
    return notes


def _false_savings(score: float, costs: Sequence[Cost]) -> Iterator[str]:
    chosen, tokens = costs[0], costs[-1]
    if score > 0 and not chosen.saves:
        yield (
            f"nothing is saved: in all, the messages take {chosen.ratio:.2f} times the "
            f"{chosen.unit} of the English. The score is above 0 because a longer row counts as 0"
        )
    if chosen.saves != tokens.saves:
        yield (
            f"the units disagree on whether anything is saved: the messages take "
            f"{chosen.ratio:.2f} times the {chosen.unit} of the English, but {tokens.ratio:.2f} "
            f"times the {tokens.unit}. To score tokens, set `length_unit: tokens:NAME`"
        )


MODES = [Compression]
