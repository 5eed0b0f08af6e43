"""The most that one run may ask of a model."""

import math

from pytest_glossobench.models.devices import WorkerShare, portion
from pytest_glossobench.models.request import Reply
from pytest_glossobench.models.settings import ModelSettings


class Caps:
    """A request reserves the most that it could cost, and is charged what it did."""

    def __init__(self, settings: ModelSettings, share: WorkerShare) -> None:
        self._settings = settings
        self._whose = "the" if share[1] == 1 else "this worker's share of the"
        self._requests, self._tokens = (
            math.inf if cap is None else portion(cap, share)
            for cap in (settings.max_requests, settings.max_tokens)
        )
        self._reserved: dict[str, int] = {}

    def reserve(self, key: str, tokens: int) -> bool:
        if self._requests < 1 or self._tokens < tokens:
            return False
        self._requests -= 1
        self._tokens -= tokens
        self._reserved[key] = tokens
        return True

    def refund(self, key: str) -> None:
        if key in self._reserved:
            self._requests += 1
            self._tokens += self._reserved.pop(key)

    def charge(self, key: str, reply: Reply) -> None:
        if (reserved := self._reserved.pop(key, None)) is None:
            return
        if reply.prompt_tokens is not None and reply.completion_tokens is not None:
            self._tokens += reserved - reply.prompt_tokens - reply.completion_tokens

    def refusal(self) -> Reply:
        cap = "max_requests" if self._requests < 1 else "max_tokens"
        limit = getattr(self._settings, cap)
        error = f"not sent: {self._whose} cap of {limit} ({cap}) is reached"
        return Reply(error_kind="backend", error=error)
