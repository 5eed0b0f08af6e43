"""A mode with its models in their seats: runs one case, or fills the cache for many."""

import math
import random
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pytest_glossobench.core.mode import AnyMode
from pytest_glossobench.core.outcome import Record
from pytest_glossobench.core.plan import Trial
from pytest_glossobench.core.play import Answerer, play
from pytest_glossobench.language.cases import Case
from pytest_glossobench.models.backend import OutOfTime
from pytest_glossobench.models.dialogue import Ask, Dialogue, worked_out
from pytest_glossobench.models.model import Model
from pytest_glossobench.models.request import BaseRequest, Reply
from pytest_glossobench.runner.bench import Bench, Suite

Addressed = Sequence[tuple[Model, BaseRequest]]

_PLACEHOLDER_ROOTS = 6


@dataclass(frozen=True)
class TrialRunner:
    bench: Bench
    suite: Suite
    trial: Trial
    models: Mapping[str, Model]
    """The writer and the reader, where there are such."""

    def seats(self, case: Case) -> Mapping[str, Model]:
        if not (named := self.trial.mode.seats(case).items()):
            return self.models
        return {**self.models, **{seat: self.bench.open(it, self.suite.path) for seat, it in named}}

    def run(self, case: Case) -> Record:
        seats = self.seats(case)
        limit = self._deadline
        if time.monotonic() < limit:
            limit += self.trial.mode.language.config.budget.per_axis_overshoot_seconds

        def answer(asks: Sequence[Ask]) -> list[Reply]:
            requests = [(seats[ask.seat], ask.request) for ask in asks]
            late = time.monotonic() >= limit
            if late and not all(each.free or model.lookup(each) for model, each in requests):
                raise OutOfTime
            return self._ask(requests, math.inf if late else limit)

        self.bench.progress.task = self.trial.mode.name
        return self._record(case, answer)

    def forecast(self, case: Case) -> Addressed:
        """The requests that the cache cannot answer, going on from each with a made-up reply."""
        seats = self.seats(case)
        unanswered: list[tuple[Model, BaseRequest]] = []
        forms = [root.form for root in self.trial.mode.language.vocabulary.roots] or [*"abcdefgh"]

        def reply_to(ask: Ask) -> Reply:
            if known := seats[ask.seat].lookup(ask.request):
                return known
            if not ask.request.free:
                unanswered.append((seats[ask.seat], ask.request))
            last = "".join(turn.content for turn in ask.request.messages[-1:])
            draw = random.Random(seats[ask.seat].name + last)
            return Reply(ask.request.placeholder(draw.choices(forms, k=_PLACEHOLDER_ROOTS)))

        self._record(case, lambda asks: [reply_to(ask) for ask in asks])
        return unanswered

    def prefetch(self, cases: Sequence[Case]) -> None:
        """Step the cases side by side, only to fill the cache. Each item then plays its own."""
        seated = [(case, self.seats(case)) for case in cases]
        batched = [(c, seats) for c, seats in seated if any(m.batches for m in seats.values())]
        for place, variant in enumerate(self.trial.variants if batched else ()):
            self.bench.progress.task = _title(variant)
            with suppress(OutOfTime):
                self._lockstep(
                    (self.trial.variants_for(case)[place].converse(case), seats)
                    for case, seats in batched
                )

    @property
    def _deadline(self) -> float:
        return self.bench.deadline(self.trial.mode.language)

    def _record(self, case: Case, answer: Answerer) -> Record:
        return self.trial.record(case, lambda variant: play(variant, case, answer))

    def _lockstep(self, dialogues: Iterable[tuple[Dialogue[Any], Mapping[str, Model]]]) -> None:
        waiting: list[tuple[Dialogue[Any], Mapping[str, Model], Any]]
        waiting = [(dialogue, seats, None) for dialogue, seats in dialogues]
        limit = self._deadline + self.trial.mode.language.config.budget.per_axis_overshoot_seconds
        while waiting and time.monotonic() < self._deadline:
            asking = []
            for dialogue, seats, replies in waiting:
                # Whatever ends a dialogue here, even a bug, its own item will meet and report.
                with suppress(Exception):
                    asks = dialogue.send(replies)
                    while own := worked_out(asks):
                        asks = dialogue.send(own)
                    requests = [(seats[ask.seat], ask.request) for ask in asks]
                    asking.append((dialogue, seats, requests))
            answers = iter(self._ask([each for *_, asked in asking for each in asked], limit))
            waiting = [(d, seats, [next(answers) for _ in asked]) for d, seats, asked in asking]

    def _ask(self, requests: Addressed, deadline: float) -> list[Reply]:
        """One call a model, and the replies in the order of the requests."""
        batches: dict[Model, list[BaseRequest]] = defaultdict(list)
        for model, request in requests:
            batches[model].append(request)
        self.bench.progress.tick()
        pace, mode = self.bench.pace, self.trial.mode.name
        replies = {
            model: iter(pace.ask(model, mode, it, deadline)) for model, it in batches.items()
        }
        return [next(replies[model]) for model, _ in requests]


def _title(variant: AnyMode) -> str:
    setup = variant.setup
    which = setup.control or (f"seed {setup.repeat + 1}" if setup.repeat else "")
    return f"{variant.name} ({which})" if which else variant.name
