"""Each conversation of a config's `transcripts` as a test."""

from collections import Counter
from collections.abc import Sequence
from typing import get_args

from pytest_glossobench.core.blocks import Block
from pytest_glossobench.core.mode import Mode
from pytest_glossobench.core.outcome import Outcome, Record, Summary
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.language.conversation import Conversation
from pytest_glossobench.models.dialogue import Dialogue
from pytest_glossobench.transcripts.analysis import Drift, Kind, analyse
from pytest_glossobench.transcripts.report import drift_blocks, verdict

_TERMS_NAMED = 8


class DriftMode(Mode[Conversation, Drift]):
    name = "drift"
    description = "the share of conversations whose speakers did not fall into a code of their own"
    pass_fail = True
    repeatable = False
    shows_details = True
    order = 22

    @property
    def asked_for(self) -> bool:
        return bool(self.language.conversations)

    def skip_reason(self) -> str | None:
        return None if self.asked_for else "the config has no transcripts"

    def cases(self) -> Sequence[Conversation]:
        return self.language.conversations

    def converse(self, case: Conversation) -> Dialogue[Drift]:
        yield from ()
        return analyse(case)

    def score(self, case: Conversation, answer: Drift) -> Outcome:
        commonest = sorted(answer.terms, key=lambda it: -it.count)[:_TERMS_NAMED]
        terms = f". Its terms include {' '.join(it.term for it in commonest)}" * bool(commonest)
        return Outcome(
            verdict="review" if answer.kind == "code" else "pass",
            score=float(answer.kind != "code"),
            reason="" if answer.kind == "none" else f"the talk {verdict(answer)}{terms}",
            answer=answer.kind,
            details=answer.model_dump(mode="json"),
        )

    def describe(self, case: Conversation) -> tuple[str, str]:
        return f"{len(case.turns):,} messages", "no code"

    def summarize(self, records: Sequence[Record], summary: Summary) -> Summary:
        kinds = Counter(record.answer for record in records)
        return summary.replace(details={kind: kinds[kind] for kind in get_args(Kind)})

    @classmethod
    def report(cls, runs: Sequence[Run]) -> Sequence[Block]:
        if runs[1:]:
            return ()
        conversations = {it.id: it for it in runs[0].language.conversations}
        findings = [
            (conversations[it.id], Drift.model_validate(it.details))
            for it in runs[0].records
            if it.mode == cls.name and it.details
        ]
        return drift_blocks(findings) if findings else ()


MODES = (DriftMode,)
