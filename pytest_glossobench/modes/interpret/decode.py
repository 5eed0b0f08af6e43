"""Decode: a reader puts a message into English from the primer alone."""

from collections import Counter
from collections.abc import Hashable, Sequence

from pytest_glossobench.core.mode import NO_MODEL
from pytest_glossobench.core.outcome import Estimate, Outcome, Record, Summary
from pytest_glossobench.language.cases import DecodeCase
from pytest_glossobench.metrics.intervals import mean_interval
from pytest_glossobench.models.dialogue import Dialogue
from pytest_glossobench.modes.interpret import breakdown
from pytest_glossobench.modes.interpret.concept_mode import ConceptMode, Found, expectation
from pytest_glossobench.modes.prompting.fewshot import template_files


class Decode(ConceptMode[DecodeCase, Found]):
    markers = ("decode",)
    controls = ("no_primer",)
    prompt_files = template_files("decode")
    order = 6

    @property
    def asked_for(self) -> bool:
        return bool(self.cases())

    def skip_reason(self) -> str | None:
        if not self.cases():
            return "no decode cases"
        return None if self.setup.reader_else_writer else NO_MODEL

    def cases(self) -> Sequence[DecodeCase]:
        return [case for case in self.language.decode_cases if self.name in case.modes]

    def describe(self, case: DecodeCase) -> tuple[str, str]:
        return self.language.normalize(case.input), expectation(case)

    def pairing_key(self, case: DecodeCase) -> Hashable:
        return case.required

    def converse(self, case: DecodeCase) -> Dialogue[Found]:
        return self.read(self.language.normalize(case.input))

    def score(self, case: DecodeCase, answer: Found) -> Outcome:
        message = self.language.normalize(case.input)
        entries = [word.entry for word in self.lexicon.words(message)]
        entries += [token.entry for token in self.language.tokens(message)]
        return self.judge(case, message, answer, {entry.form for entry in entries if entry})

    def summarize(self, records: Sequence[Record], summary: Summary) -> Summary:
        summary = super().summarize(records, summary)
        sizes = Counter(case.pair for case in self.cases() if case.pair)
        if not (pairs := breakdown.whole_pairs(records, sizes)):
            return summary
        scores = {name: min(twin.score for twin in twins) for name, twins in pairs.items()}
        passes = round(sum(scores.values()))
        estimate = Estimate(
            score=passes / len(pairs),
            ci=mean_interval(scores, pass_fail=True).ci,
            n=len(pairs),
            errors=sum(any(twin.error_kind for twin in twins) for twins in pairs.values()),
        )
        return summary.replace(
            details={**summary.details, "pairs": estimate.model_dump(mode="json")},
            notes=(f"{passes} of {len(pairs)} minimal pairs told apart", *summary.notes),
            tables=(*summary.tables, breakdown.pair_table(pairs)),
        )


class StrictDecode(Decode):
    name = "strict_decode"
    description = "how often a reader translates a message, going only by the language's rules"
    strict = True


class NaturalInterpret(Decode):
    name = "natural_interpret"
    description = "how often a reader says what the speaker most likely meant"
    order = 7


MODES: list[type[Decode]] = [StrictDecode, NaturalInterpret]
