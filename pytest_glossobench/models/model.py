"""A back end behind its cache: requests in, replies out, and no request made twice."""

import dataclasses
import json
import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from pytest_glossobench.files.escape import well_formed
from pytest_glossobench.models.answer import CUT_OFF, answer_text, is_cut_off, likelihoods
from pytest_glossobench.models.backend import (
    AskAgain,
    Backend,
    OutOfTime,
    Unavailable,
)
from pytest_glossobench.models.cache import ReplyCache, digest, request_key
from pytest_glossobench.models.caps import Caps
from pytest_glossobench.models.request import BaseRequest, Message, Reply, Request, ScoreRequest

_LONGEST_ERROR = 1000


class Model:
    def __init__(self, backend: Backend) -> None:
        self.name = backend.name
        self.batches = backend.batches
        self.settings = backend.settings
        self.sent = 0
        """How many requests the back end has dealt with in this process."""
        self._backend = backend
        self._caps = Caps(self.settings, backend.context.share)
        self._description: dict[str, Any] | None = None

    def __repr__(self) -> str:
        return f"<Model {self.name}>"

    @property
    def serves(self) -> tuple[str, ...]:
        return self._backend.serves

    def probe(self, free_only: bool = False, deadline: float = math.inf) -> None:
        """Find out all that it serves. `free_only` forbids a request that could be charged."""
        known, self._backend.deadline = self.serves, deadline
        self._backend.probe(free_only)
        if self.serves != known:
            self._redescribe()

    def describe(self) -> dict[str, Any]:
        """The model and the settings really used, fit to publish: one object until they change."""
        if self._description is None:
            self._description = self._described()
        return self._description

    @property
    def has_cached_replies(self) -> bool:
        return self._cache.was_used

    def lookup(self, request: BaseRequest) -> Reply | None:
        """The reply, if it is known without asking."""
        return self._cache.get(self._key(request))

    def ask(self, requests: Sequence[BaseRequest], deadline: float = math.inf) -> list[Reply]:
        """A reply to each request. A model's fault is a reply with an `error_kind`.

        Raises `OutOfTime` if a server is still being waited for at the `time.monotonic` deadline.
        """
        self._backend.deadline = deadline
        keys = [self._key(request) for request in requests]
        missing = dict(zip(keys, requests, strict=True))
        while missing := {key: it for key, it in missing.items() if not self._cache.get(key)}:
            self._ask_unclaimed(missing)
        return [reply for key in keys if (reply := self._cache.get(key))]

    def generate(self, prompt: str, max_new_tokens: int) -> str:
        """The answer to one prompt. Raises `NoAnswer` if there is none."""
        request = Request((Message("user", prompt),), max_new_tokens)
        return answer_text(self.ask([request])[0], request)

    def estimate_tokens(self, request: BaseRequest) -> int:
        """Roughly the most that a request can cost, prompt and output together."""
        return self._backend.estimate_tokens(request)

    def surprisal(self, texts: Sequence[str], start_token: bool = True) -> list[float | None]:
        """Each text's mean nats a token; None if no token is scored. Raises `NoAnswer`."""
        requests = [ScoreRequest((), (well_formed(it),), start_token=start_token) for it in texts]
        found = (likelihoods(reply)[0] for reply in self.ask(requests))
        return [-it.logprob / it.tokens if it.tokens else None for it in found]

    def forget(self) -> None:
        """Drop the replies held in memory, errors among them, as a long-lived process must."""
        self._cache.forget()
        self._backend.try_again()

    def forget_errors(self) -> None:
        if "_cache" in self.__dict__:
            self._cache.forget_errors()
        self._backend.try_again()

    def close(self) -> None:
        self._backend.close()
        if "_cache" in self.__dict__:
            self._cache.close()

    def _described(self) -> dict[str, Any]:
        backend = self._backend
        identity = {"name": self.name, "revision": backend.revision, "kind": self.settings.backend}
        return identity | backend.used_settings() | {"serves": [*self.serves]} | backend.details()

    def _redescribe(self) -> None:
        may_differ = self._backend.learns and self._description is not None
        if may_differ and (now := self._described()) != self._description:
            self._description = now

    @cached_property
    def _cache(self) -> ReplyCache:
        backend = self._backend
        folder = backend.context.cache_dir
        if not folder or not backend.cacheable:
            return ReplyCache(None, "")
        settings = {"kind": self.settings.backend, **backend.cache_settings()}
        return ReplyCache(folder, digest(backend.identity, settings))

    def _key(self, request: BaseRequest) -> str:
        return request_key(request, samples=self.settings.temperature > 0)

    def _ask_unclaimed(self, missing: dict[str, BaseRequest]) -> None:
        """Ask for what no other process is asking for; if that is nothing, wait."""
        cache = self._cache
        if not self._backend.takes_batches():
            missing = dict([next(iter(missing.items()))])
        claimed = [key for key in missing if cache.claim(key)]
        if not claimed:
            cache.wait_for(next(iter(missing)))
        try:
            # Another process may have stored a reply between the miss and the claim.
            wanted = {key: missing[key] for key in claimed if not cache.get(key)}
            if allowed := {key: it for key, it in wanted.items() if self._reserve(key, it)}:
                for kind in dict.fromkeys(request.kind for request in allowed.values()):
                    self._send(kind, {key: it for key, it in allowed.items() if it.kind == kind})
            else:
                for key in wanted:
                    cache.put(key, self._caps.refusal())
        except AskAgain:
            pass
        finally:
            self._redescribe()
            for key in claimed:
                self._caps.refund(key)
                cache.release(key)

    def _reserve(self, key: str, request: BaseRequest) -> bool:
        capped = self.settings.max_tokens is not None
        tokens = self.estimate_tokens(request) if capped else 0
        return request.free or self._caps.reserve(key, tokens)

    def _send(self, kind: str, batch: dict[str, BaseRequest]) -> None:
        """Store each reply as it comes. If the batch raises, halve the rest to find the culprit."""
        keys, left = list(batch), dict(batch)
        error, splits = "the back end gave no reply", False
        try:
            if kind not in self.serves:
                raise Unavailable(f"the back end of {self.name} cannot {kind} text")
            for index, reply in getattr(self._backend, kind)(list(batch.values())):
                self._store(keys[index], reply)
                del left[keys[index]]
                if len(keys) > 1:
                    done = len(keys) - len(left)
                    self._backend.context.progress(f"{self.name}: {done}/{len(keys)} replies")
        except (AskAgain, OutOfTime):
            raise
        except Exception as fault:
            error = self._backend.context.explain(fault)
            splits = len(keys) > 1 and not isinstance(fault, Unavailable)
        rest = list(left.items())
        if not splits:
            for key in left:
                self._store(key, Reply(error_kind="backend", error=error))
            return
        for half in (rest[: len(rest) // 2], rest[len(rest) // 2 :]):
            if half:
                self._send(kind, dict(half))

    def _store(self, key: str, reply: Reply) -> None:
        if not reply.error_kind and is_cut_off(reply):
            reply = dataclasses.replace(reply, error_kind="truncated", error=CUT_OFF)
        if reply.error or not (reply.output.isascii() and reply.reasoning.isascii()):
            reply = dataclasses.replace(
                reply,
                output=well_formed(reply.output),
                reasoning=well_formed(reply.reasoning),
                error=self._publishable(reply.error),
            )
        self.sent += 1
        self._caps.charge(key, reply)
        self._cache.put(key, reply)

    def _publishable(self, error: str) -> str:
        shown = well_formed(self._backend.redact(error))[:_LONGEST_ERROR]
        tracebacks = self._backend.context.tracebacks
        if error in tracebacks:
            tracebacks[shown] = well_formed(self._backend.redact(tracebacks[error]))
        return shown


def later_description(one: dict[str, Any], other: dict[str, Any]) -> dict[str, Any]:
    """Of two descriptions of a model in one run, the one that knows more."""

    def knowledge(description: dict[str, Any]) -> tuple[int, int, str]:
        settled = sum(value not in (None, "auto") for value in description.values())
        return len(description.get("notes", ())), settled, json.dumps(description, sort_keys=True)

    return max(one, other, key=knowledge)
