"""Gets one body answered: retries, does without what is refused, and knows when to give up."""

import math
import re
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from pytest_glossobench.models.backend import OutOfTime
from pytest_glossobench.models.cache import CacheFolder
from pytest_glossobench.models.remote.endpoint import KEY_VARIABLES, Endpoint
from pytest_glossobench.models.remote.fault import Fault, mapping
from pytest_glossobench.models.remote.habits import Habits
from pytest_glossobench.models.remote.protocol import request_body, routing
from pytest_glossobench.models.remote.refusals import named_by, suspected_by, without
from pytest_glossobench.models.remote.transport import CHAT, Transport, pause
from pytest_glossobench.models.request import Message, Request
from pytest_glossobench.models.settings import ModelSettings

FAILURES_IN_A_ROW = 3
_LISTING_SECONDS = 10
_SIMPLEST = Request((Message("user", "Say OK."),), 16)


@dataclass(frozen=True)
class Patience:
    """How long requests are waited for."""

    retries: int
    deadline: float = math.inf
    abandoned: threading.Event = field(default_factory=threading.Event)

    @property
    def seconds_left(self) -> float:
        return 0 if self.abandoned.is_set() else self.deadline - time.monotonic()


class Provider:
    """OpenRouter's providers quantise differently, so the first that answers is kept."""

    def __init__(self, chosen: str | None, folder: CacheFolder, key: str) -> None:
        self._name, self._folder, self._key = chosen, folder, key

    @property
    def name(self) -> str | None:
        self._name = self._name or self._folder.read(self._key)
        return self._name

    def pin(self, name: object) -> None:
        if isinstance(name, str) and not self.name:
            self._name = name
            self._folder.write(self._key, name)


class Connection:
    def __init__(
        self, endpoint: Endpoint, settings: ModelSettings, habits: Habits, provider: Provider
    ) -> None:
        self._endpoint, self._settings = endpoint, settings
        self._habits, self._provider = habits, provider
        self._transport = Transport(endpoint, settings.timeout)
        self._lock = threading.Lock()
        self._slugs: dict[str, str] = {}
        self._is_silent = False
        self.failures = 0
        """Of whole requests, since the last that was answered."""
        self.given_up = ""
        """Why no more requests are sent."""

    def close(self) -> None:
        self._transport.close()

    def post(self, body: dict[str, Any], patience: Patience, route: str = CHAT) -> dict[str, Any]:
        """The completion. Raises `Fault` or `OutOfTime`."""
        try:
            answer = self.attempts(body, patience, route)
        except Fault as fault:
            self._note(fault, patience)
            raise
        self.failures = 0
        return answer

    def fetch(self, route: str, body: dict[str, Any] | None, patience: Patience) -> dict[str, Any]:
        """The answer of a route that costs nothing; empty if there is none."""
        with suppress(Fault):
            return self._transport.send(route, body, min(_LISTING_SECONDS, patience.seconds_left))
        return {}

    def listing(self, route: str, patience: Patience) -> list[dict[str, Any]]:
        data = self.fetch(route, None, patience).get("data")
        return [mapping(item) for item in data] if isinstance(data, list) else []

    def attempts(self, body: dict[str, Any], patience: Patience, route: str) -> dict[str, Any]:
        """As `post`, but a failure does not count against the server.

        A part is known to be refused only once a request has succeeded without it.
        """
        left_out = set(self._habits.known)
        while True:
            try:
                return self._retried(body, left_out, patience, route)
            except Fault as fault:
                sent = without(body, left_out)
                if named := named_by(fault, sent):
                    left_out |= named
                    continue
                for suspects in suspected_by(fault, sent):
                    with suppress(Fault, OutOfTime):
                        return self._retried(
                            body, left_out | suspects, replace(patience, retries=0), route
                        )
                raise

    def _retried(
        self, body: dict[str, Any], left_out: set[str], patience: Patience, route: str
    ) -> dict[str, Any]:
        sent = without(body, left_out) | routing(self._slug(patience), self._endpoint.origin)
        attempt, last = 0, None
        while not self.given_up and patience.seconds_left > 0:
            try:
                answer = self._transport.send(route, sent, patience.seconds_left)
            except Fault as fault:
                if not fault.status and patience.seconds_left <= 0:
                    break
                # Until a silent server is back, each request gets one attempt.
                spent = attempt >= patience.retries or (self._is_silent and not fault.status)
                if spent or not fault.may_pass or named_by(fault, sent):
                    self._is_silent = not fault.status
                    raise
                patience.abandoned.wait(
                    min(pause(attempt, fault.retry_after), patience.seconds_left)
                )
                attempt, last = attempt + 1, fault
            else:
                self._is_silent = False
                self._habits.learn(left_out)
                with self._lock:
                    self._provider.pin(answer.get("provider"))
                return answer
        raise last or (Fault(0, self.given_up) if self.given_up else OutOfTime())

    def _note(self, fault: Fault, patience: Patience) -> None:
        if self.given_up or fault.is_overflow:
            return
        if fault.bars_access:
            self.given_up = f"{fault}{self._key_hint}"
            raise Fault(0, self.given_up)
        with self._lock:
            self.failures += 1
            is_due = self.failures == FAILURES_IN_A_ROW
        if is_due and self._is_down(patience) and self.failures:
            self.given_up = f"not sent, as {FAILURES_IN_A_ROW} requests in a row failed: {fault}"
        elif is_due:
            self.failures = 0

    def _is_down(self, patience: Patience) -> bool:
        """The simplest of requests tells an outage from a few that the server cannot take."""
        limit = _SIMPLEST.max_new_tokens + self._settings.thinking_tokens
        body = request_body(_SIMPLEST, self._settings, self._endpoint.origin, limit)
        try:
            self.attempts(body, patience, CHAT)
        except (Fault, OutOfTime) as error:
            return isinstance(error, Fault) and not error.is_overflow
        return False

    @property
    def _key_hint(self) -> str:
        variable = KEY_VARIABLES.get(self._endpoint.origin, "MB_API_KEY")
        trust = "pass --glossobench-trust if a config names the URL"
        return "" if self._endpoint.key else f" (no key was sent: set {variable}, and {trust})"

    def _slug(self, patience: Patience) -> str | None:
        """An answer names its provider as people do, but a request must give its slug."""
        if not (name := self._provider.name):
            return None
        if name not in self._slugs:
            listed = self.listing("/providers", patience) if name != name.lower() else []
            slugs = (str(it["slug"]) for it in listed if it.get("name") == name and "slug" in it)
            self._slugs[name] = next(slugs, re.sub(r"[\s.]+", "-", name.lower()))
        return self._slugs[name]
