"""`NAME@URL`: an OpenAI-compatible server."""

import queue
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from pytest_glossobench.models.answer import is_cut_off
from pytest_glossobench.models.backend import (
    AskAgain,
    Backend,
    Context,
    OutOfTime,
    estimate_prompt_tokens,
)
from pytest_glossobench.models.cache import CacheFolder, digest
from pytest_glossobench.models.devices import portion
from pytest_glossobench.models.remote import abilities, protocol
from pytest_glossobench.models.remote.connection import Connection, Patience, Provider
from pytest_glossobench.models.remote.endpoint import HOSTED, find_endpoint
from pytest_glossobench.models.remote.fault import Fault
from pytest_glossobench.models.remote.habits import (
    ANSWERS,
    IGNORES_SCHEMA,
    NEEDS_ROOM,
    REASONS,
    Habits,
)
from pytest_glossobench.models.remote.likelihood import score_on_server
from pytest_glossobench.models.remote.watch import Watch
from pytest_glossobench.models.request import BaseRequest, Reply, Request, ScoreRequest
from pytest_glossobench.models.settings import ModelSettings

RequestT = TypeVar("RequestT", bound=BaseRequest)

_CUT_OFFS_IN_A_ROW = 5
_PROBE_SECONDS = 30
_UNREACHED = "unreached"


class ServerBackend(Backend):
    output_settings: tuple[str, ...] = (
        "temperature",
        "thinking_tokens",
        "context_size",
        "provider",
    )

    def __init__(self, settings: ModelSettings, context: Context) -> None:
        super().__init__(settings, context)
        self._endpoint = self.origin = find_endpoint(settings, context.trusted)
        if settings.reasoning_effort:
            self.output_settings = (*self.output_settings, "reasoning_effort")
        self._key = digest(self.identity)
        providers = CacheFolder(context.cache_dir, "providers")
        self._provider = Provider(settings.provider, providers, self._key)
        self._habits = Habits(context.cache_dir, digest(self._key, self.cache_settings()))
        self._connection = Connection(self._endpoint, settings, self._habits, self._provider)
        self._watch = Watch(settings, self._connection, self._habits)
        self._abilities: list[str] = []
        self._has_replied = False
        self._cut_offs = 0

    @property
    def revision(self) -> str | None:
        return self.settings.revision

    @property
    def identity(self) -> object:
        return self.settings.target, self.revision, self._endpoint.origin, self._endpoint.path

    def probe(self, free_only: bool) -> None:
        if self._key not in self.context.probed:
            self.context.probed[self._key] = self._find_abilities(free_only)
        self._abilities = self.context.probed[self._key].split()
        scores = ("score",) * (abilities.SCORE in self._abilities)
        self.serves = ("generate", *scores, *("grammar",) * bool(self._grammar_field))

    def used_settings(self) -> dict[str, Any]:
        self._habits.share()
        switches = protocol.thinking_switches(self.settings, self._endpoint.origin)
        return self._habits.used(self.cache_settings(), switches)

    def details(self) -> dict[str, Any]:
        notes = self._habits.notes(self.name, self.cache_settings())
        if _UNREACHED in self._abilities:
            notes.append(f"{self.name} did not answer when asked if it scores or constrains text")
        return {"provider": self._provider.name} | ({"notes": notes} if notes else {})

    def estimate_tokens(self, request: BaseRequest) -> int:
        if isinstance(request, ScoreRequest):
            prompts = estimate_prompt_tokens(request) * (len(request.continuations) + 1)
            return prompts + request.output_tokens
        return estimate_prompt_tokens(request) + self._limit(request)

    def takes_batches(self) -> bool:
        connection = self._connection
        is_well = self._has_replied and not (connection.failures or self._cut_offs)
        return is_well or bool(connection.given_up)

    def try_again(self) -> None:
        self._connection.given_up, self._connection.failures, self._cut_offs = "", 0, 0

    def redact(self, error: str) -> str:
        return super().redact(self._endpoint.redact(error))

    def close(self) -> None:
        self._connection.close()

    def generate(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        had_room = self._has_room

        def answer(request: Request, patience: Patience) -> Reply:
            if self._has_room != had_room:
                raise AskAgain
            return self._generate(request, patience, had_room)

        return self._concurrently(requests, answer)

    def score(self, requests: Sequence[ScoreRequest]) -> Iterator[tuple[int, Reply]]:
        def answer(request: ScoreRequest, patience: Patience) -> Reply:
            return score_on_server(
                request,
                self.settings.target,
                lambda body, route: self._connection.post(body, patience, route),
            )

        return self._concurrently(requests, answer)

    @property
    def _grammar_field(self) -> str | None:
        return next((it for it in abilities.GRAMMAR_FIELDS if it in self._abilities), None)

    @property
    def _has_room(self) -> bool:
        asked = self.settings.thinking == "on" or self.settings.reasoning_effort not in (
            None,
            "none",
        )
        return asked or NEEDS_ROOM in self._habits.known

    def _limit(self, request: BaseRequest) -> int:
        thinks = self._has_room and isinstance(request, Request)
        return request.output_tokens + self.settings.thinking_tokens * thinks

    def _find_abilities(self, free_only: bool) -> str:
        """They are remembered, so that a run from the cache asks what the first run asked."""
        folder = CacheFolder(self.context.cache_dir, "abilities")
        if (known := folder.read(self._key)) is not None or self._endpoint.origin in HOSTED:
            return known or ""
        deadline = min(self.deadline, time.monotonic() + _PROBE_SECONDS)
        patience = Patience(min(2, self.settings.retries), deadline)
        if free_only or self.settings.max_requests == 0:
            owners = (
                str(it.get("owned_by")) for it in self._connection.listing("/models", patience)
            )
            return " ".join(abilities.USUAL.get(next(owners, ""), ()))
        # What a server refuses in these requests says nothing of the run's own.
        trial = Connection(self._endpoint, self.settings, Habits(None, ""), self._provider)
        try:
            found = abilities.find_abilities(
                self.settings.target, lambda body, route: trial.attempts(body, patience, route)
            )
        except (Fault, OutOfTime):
            return _UNREACHED
        finally:
            trial.close()
        folder.write(self._key, " ".join(found))
        return " ".join(found)

    def _concurrently(
        self, requests: Sequence[RequestT], answer: Callable[[RequestT, Patience], Reply]
    ) -> Iterator[tuple[int, Reply]]:
        waiting = iter(list(enumerate(requests)))
        finished: queue.SimpleQueue[tuple[int, Reply | Exception]] = queue.SimpleQueue()
        patience = Patience(self.settings.retries, self.deadline)

        def work() -> None:
            for index, request in waiting:
                finished.put((index, self._outcome(request, lambda it: answer(it, patience))))

        # Daemons, unlike an executor's threads, do not make Ctrl-C wait for the server.
        threads = max(1, portion(self.settings.concurrency, self.context.share))
        unanswered: Exception | None = None
        try:
            for _ in requests[:threads]:
                threading.Thread(target=work, daemon=True).start()
            for _ in requests:
                index, outcome = finished.get()
                if isinstance(outcome, Reply):
                    self._has_replied = True
                    yield index, outcome
                else:
                    unanswered = outcome
        finally:
            patience.abandoned.set()
        if unanswered:
            raise unanswered

    def _outcome(
        self, request: RequestT, answer: Callable[[RequestT], Reply]
    ) -> Reply | AskAgain | OutOfTime:
        try:
            return answer(request)
        except (AskAgain, OutOfTime) as reason:
            return reason
        except Fault as fault:
            return protocol.failed(fault, request, self._limit(request))
        except Exception as error:
            return Reply(error_kind="backend", error=self.context.explain(error))

    def _generate(self, request: Request, patience: Patience, has_room: bool) -> Reply:
        limit = request.max_new_tokens + self.settings.thinking_tokens * has_room
        body = protocol.request_body(request, self.settings, self._endpoint.origin, limit)
        if request.grammar and self._grammar_field:
            body.pop("response_format", None)
            body |= abilities.grammar_fields(request.grammar, self._grammar_field)
        answer = self._connection.post(body, patience)
        reply = protocol.read_reply(answer)
        if reply.error_kind:
            return reply
        overflow = protocol.silent_overflow(answer, reply, limit, self.settings.context_size)
        if not overflow and self._endpoint.origin not in HOSTED:
            overflow = self._watch.check(body, answer, reply, patience)
        if overflow:
            return overflow
        asked_for_form = "response_format" in body and "response_format" not in self._habits.known
        if asked_for_form and protocol.breaks_schema(request, reply):
            self._habits.learn([IGNORES_SCHEMA])
        if protocol.has_reasoned(answer, reply):
            self._habits.learn([REASONS])
            if reply.finish == "length" and not has_room and self.settings.thinking_tokens:
                self._habits.learn([NEEDS_ROOM])
                raise AskAgain
        self._count_cut_off(reply)
        return reply

    def _count_cut_off(self, reply: Reply) -> None:
        """Reasoning that never ends is paid for, so a model that has yet to answer is stopped."""
        if not is_cut_off(reply):
            self._habits.learn([ANSWERS])
        self._cut_offs = 0 if ANSWERS in self._habits.known else self._cut_offs + 1
        if self._cut_offs >= _CUT_OFFS_IN_A_ROW:
            self._connection.given_up = (
                f"not sent, as the first {_CUT_OFFS_IN_A_ROW} replies were cut off while "
                f"reasoning: raise the model's `thinking_tokens` ({self.settings.thinking_tokens})"
                ", or lower its `reasoning_effort`"
            )
