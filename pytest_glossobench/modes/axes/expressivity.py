"""Expressivity: whether different meanings get different messages."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from pytest_glossobench.core.outcome import Outcome, Record, Summary
from pytest_glossobench.language.cases import Row
from pytest_glossobench.modes.axes.axis import MessageAxis, expressivities


class Expressivity(MessageAxis):
    name = "expressivity"
    description = "whether each meaning has a message of its own"
    order = 5
    of_messages = True

    def describe(self, case: Row) -> tuple[str, str]:
        return super().describe(case)[0], f"a message of its own for: {case.meaning}"

    def score(self, case: Row, answer: str) -> Outcome:
        # A writer's message stands alone until `settle` has seen the others.
        scores = expressivities([(case, answer)]) if self.written else self.corpus_expressivity
        return _judged(Outcome(verdict="pass", score=scores[answer], message=answer))

    @property
    def settles(self) -> bool:
        return self.written

    def settle(self, outcomes: Mapping[str, Outcome]) -> Mapping[str, Outcome]:
        rows = {row.id: row for row in self.language.rows}
        answered = {id: each for id, each in outcomes.items() if each.verdict != "error"}
        scores = expressivities((rows[id], each.message) for id, each in answered.items())
        settled = {id: _judged(o.replace(score=scores[o.message])) for id, o in answered.items()}
        return {**outcomes, **settled}

    def summarize(self, records: Sequence[Record], summary: Summary) -> Summary:
        if not (self.written and self.corpus_messages):
            return summary
        own = fmean(self.corpus_expressivity[message] for _, message in self.corpus_messages)
        return summary.replace(
            details={"corpus_score": own}, notes=(f"the corpus's own messages score {own:.3f}",)
        )


def _judged(outcome: Outcome) -> Outcome:
    if outcome.score == 1:
        return outcome
    shared = outcome.score and f"{round(1 / outcome.score)} meanings share this message"
    return outcome.replace(verdict="review", reason=shared or "the message is blank")


MODES = [Expressivity]
