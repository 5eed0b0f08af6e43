"""`NAME@URL`: an OpenAI-compatible server."""

import queue
import threading
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pytest_glossobench.models.backend import Backend, Context, explain
from pytest_glossobench.models.cache import CacheFolder, digest
from pytest_glossobench.models.devices import portion
from pytest_glossobench.models.remote.endpoint import find_endpoint
from pytest_glossobench.models.remote.protocol import Fault, read_reply, request_body
from pytest_glossobench.models.request import Reply, Request
from pytest_glossobench.models.settings import ModelSettings

if TYPE_CHECKING:
    from pytest_glossobench.models.remote.transport import Transport

_NO_KEY = (
    " (no key was sent: set MB_API_KEY, and pass --glossobench-trust if a config names the URL)"
)


class ServerBackend(Backend):
    output_settings = ("temperature", "thinking_tokens", "context_size", "provider")

    def __init__(self, settings: ModelSettings, context: Context) -> None:
        super().__init__(settings, context)
        self._endpoint = self.origin = find_endpoint(settings, context.trusted)
        self._providers = CacheFolder(context.cache_dir, "providers")
        self._provider = settings.provider
        self._refused_fields: set[str] = set()
        self._refusal: Reply | None = None
        self._is_silent = False

    @property
    def revision(self) -> str | None:
        return self.settings.revision

    @property
    def identity(self) -> object:
        return self.settings.target, self.revision, self._endpoint.origin, self._endpoint.path

    def details(self) -> dict[str, Any]:
        return {"provider": self._pinned_provider()}

    def redact(self, error: str) -> str:
        return self._endpoint.redact(error)

    def close(self) -> None:
        if transport := self.__dict__.pop("_transport", None):
            transport.close()

    def generate(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        numbered = list(enumerate(requests))
        if "_transport" not in self.__dict__:
            # The first goes alone, so that a bad key or a refused field costs one request.
            yield from self._concurrently(numbered[:1])
            numbered = numbered[1:]
        yield from self._concurrently(numbered)

    @cached_property
    def _transport(self) -> "Transport":
        from pytest_glossobench.models.remote.transport import Transport

        return Transport(self._endpoint, self.settings.timeout)

    def _concurrently(self, numbered: list[tuple[int, Request]]) -> Iterator[tuple[int, Reply]]:
        waiting = iter(numbered)
        finished: queue.SimpleQueue[tuple[int, Reply]] = queue.SimpleQueue()
        abandoned = threading.Event()

        def work() -> None:
            for index, request in waiting:
                try:
                    finished.put((index, self._answer(request, abandoned)))
                except Exception as error:
                    finished.put((index, Reply(error_kind="backend", error=explain(error))))

        # Daemons, unlike an executor's threads, do not make Ctrl-C wait for the server.
        threads = max(1, portion(self.settings.concurrency, self.context.share))
        try:
            for _ in numbered[:threads]:
                threading.Thread(target=work, daemon=True).start()
            for _ in numbered:
                yield finished.get()
        finally:
            abandoned.set()

    def _answer(self, request: Request, abandoned: threading.Event) -> Reply:
        from pytest_glossobench.models.remote.transport import pause

        attempt = 0
        while not self._refusal and not abandoned.is_set():
            try:
                return self._attempt(request)
            except Fault as fault:
                if fault.status in (401, 402):
                    hint = "" if self._endpoint.key else _NO_KEY
                    self._refusal = Reply(error_kind="backend", error=f"{fault}{hint}")
                elif not fault.may_pass:
                    return fault.as_reply(request, self.settings)
                elif attempt >= self.settings.retries or (self._is_silent and not fault.status):
                    # Until the server is back, each request gets one attempt.
                    self._is_silent = not fault.status
                    return fault.as_reply(request, self.settings)
                else:
                    abandoned.wait(pause(attempt, fault.retry_after))
                    attempt += 1
        return self._refusal or Reply(error_kind="backend", error="interrupted")

    def _attempt(self, request: Request) -> Reply:
        provider, origin = self._pinned_provider(), self._endpoint.origin
        body = request_body(request, self.settings, origin, provider, self._refused_fields)
        try:
            answer = self._transport.post(body)
        except Fault as fault:
            if not (field := fault.refused_field(body)):
                raise
            self._refused_fields.add(field)
            return self._attempt(request)
        self._is_silent = False
        if not provider and isinstance(answer.get("provider"), str):
            self._provider = answer["provider"]
            self._providers.write(digest(self.identity), answer["provider"])
        return read_reply(answer, request, self.settings)

    def _pinned_provider(self) -> str | None:
        """Providers quantise differently, so the first that answers is kept from then on."""
        self._provider = self._provider or self._providers.read(digest(self.identity))
        return self._provider
