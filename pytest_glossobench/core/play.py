"""Runs one case's dialogue to its outcome, whoever supplies the replies."""

import json
from collections.abc import Callable, Sequence
from dataclasses import fields

from pytest_glossobench.core.mode import AnswerT, CaseT, Mode
from pytest_glossobench.core.outcome import Exchange, Outcome
from pytest_glossobench.models.dialogue import BUILTIN, Ask, worked_out
from pytest_glossobench.models.request import BuiltinRequest, NoAnswer, Reply

Answerer = Callable[[Sequence[Ask]], Sequence[Reply]]

_REPLY_FIELDS = [field.name for field in fields(Reply) if field.name in Exchange.model_fields]


class Unrecorded(LookupError):
    """A stored outcome holds no reply for one of the case's requests."""


def play(mode: Mode[CaseT, AnswerT], case: CaseT, answer: Answerer) -> Outcome:
    talk: list[tuple[Ask, Reply]] = []
    try:
        outcome = mode.score(case, _converse(mode, case, answer, talk))
    except NoAnswer as failure:
        worst, reason = mode.score_range[0], str(failure)
        outcome = Outcome(verdict="error", error_kind=failure.kind, score=worst, reason=reason)
    message, expected = mode.describe(case)
    details = outcome.details
    if asides := {ask.label: json.loads(reply.output) for ask, reply in talk if _is_aside(ask)}:
        details = details | {BUILTIN: asides}
        talk = [(ask, reply) for ask, reply in talk if not _is_aside(ask)]
    return outcome.model_copy(
        update={
            "details": details,
            "message": outcome.message or message,
            "expected": outcome.expected or expected,
            "exchanges": tuple(_exchange(ask, reply) for ask, reply in talk if not ask.upstream),
            "upstream": tuple(_exchange(ask, reply) for ask, reply in talk if ask.upstream),
        }
    )


def lost(mode: Mode[CaseT, AnswerT], case: CaseT, reason: str) -> Outcome:
    """The outcome of a case that died with its process or its fixtures."""
    message, expected = mode.describe(case)
    return Outcome(
        verdict="error",
        error_kind="backend",
        score=mode.score_range[0],
        reason=reason,
        message=message,
        expected=expected,
    )


class _Recorded:
    def __init__(self, outcome: Outcome) -> None:
        self._replies = {
            exchange.label: Reply(**{name: getattr(exchange, name) for name in _REPLY_FIELDS})
            for exchange in (*outcome.upstream, *outcome.exchanges)
        }
        if isinstance(asides := outcome.details.get(BUILTIN), dict):
            self._replies |= {label: Reply(json.dumps(it)) for label, it in asides.items()}

    def __call__(self, asks: Sequence[Ask]) -> list[Reply]:
        if missing := [ask.label for ask in asks if ask.label not in self._replies]:
            raise Unrecorded(f"no stored reply is labelled {missing[0]!r}")
        return [self._replies[ask.label] for ask in asks]


def recorded(outcome: Outcome) -> Answerer:
    """Answers from a stored outcome, for the built-in reader too, to score it with no model."""
    return _Recorded(outcome)


def _converse(
    mode: Mode[CaseT, AnswerT], case: CaseT, answer: Answerer, talk: list[tuple[Ask, Reply]]
) -> AnswerT:
    dialogue = mode.converse(case)
    try:
        asks = next(dialogue)
        while True:
            own = [] if isinstance(answer, _Recorded) else worked_out(asks)
            replies = own or answer(asks)
            talk += zip(asks, replies, strict=True)
            asks = dialogue.send(replies)
    except StopIteration as end:
        result: AnswerT = end.value
        return result


def _is_aside(ask: Ask) -> bool:
    return isinstance(ask.request, BuiltinRequest) and ask.request.aside


def _exchange(ask: Ask, reply: Reply) -> Exchange:
    raw = {name: getattr(reply, name) for name in _REPLY_FIELDS}
    return Exchange(
        label=ask.label, messages=ask.request.messages, request=ask.request.terms(), **raw
    )
