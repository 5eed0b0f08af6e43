"""A back end behind its cache: requests in, replies out, and no request made twice."""

import dataclasses
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from pytest_glossobench.files.escape import well_formed
from pytest_glossobench.models.answer import CUT_OFF, answer_text, is_cut_off, likelihoods
from pytest_glossobench.models.backend import (
    Backend,
    Unavailable,
    estimate_prompt_tokens,
    explain,
    output_limit,
)
from pytest_glossobench.models.cache import ReplyCache, digest, request_key
from pytest_glossobench.models.caps import Caps
from pytest_glossobench.models.request import BaseRequest, Message, Reply, Request, ScoreRequest

_LONGEST_ERROR = 1000


class Model:
    def __init__(self, backend: Backend) -> None:
        self.name = backend.name
        self.serves = backend.serves
        self.batches = backend.batches
        self.settings = backend.settings
        self._backend = backend
        self._caps = Caps(self.settings, backend.context.share)

    def __repr__(self) -> str:
        return f"<Model {self.name}>"

    def describe(self) -> dict[str, Any]:
        """The model and the settings that affect its output, fit to publish."""
        identity = {"name": self.name, "revision": self._backend.revision}
        serves = {"serves": list(self.serves)}
        return identity | self._output_settings | serves | self._backend.details()

    @property
    def has_cached_replies(self) -> bool:
        return self._cache.was_used

    def lookup(self, request: BaseRequest) -> Reply | None:
        """The reply, if it is known without asking."""
        return self._cache.get(self._key(request))

    def ask(self, requests: Sequence[BaseRequest]) -> list[Reply]:
        """A reply to each request. A model's fault is a reply with an `error_kind`."""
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
        return estimate_prompt_tokens(request) + output_limit(request, self.settings)

    def surprisal(self, texts: Sequence[str], start_token: bool = True) -> list[float | None]:
        """Each text's mean nats a token; None if no token is scored. Raises `NoAnswer`."""
        requests = [ScoreRequest((), (well_formed(it),), start_token=start_token) for it in texts]
        found = (likelihoods(reply)[0] for reply in self.ask(requests))
        return [-it.logprob / it.tokens if it.tokens else None for it in found]

    def forget(self) -> None:
        """Drop the replies held in memory, errors among them, as a long-lived process must."""
        self._cache.forget()

    def close(self) -> None:
        self._backend.close()
        if "_cache" in self.__dict__:
            self._cache.close()

    @property
    def _output_settings(self) -> dict[str, Any]:
        names = ("thinking", *self._backend.output_settings)
        chosen = {name: getattr(self.settings, name) for name in names}
        return {"kind": self.settings.backend, **chosen}

    @cached_property
    def _cache(self) -> ReplyCache:
        backend = self._backend
        folder = backend.context.cache_dir
        if not folder or not backend.cacheable:
            return ReplyCache(None, "")
        return ReplyCache(folder, digest(backend.identity, self._output_settings))

    def _key(self, request: BaseRequest) -> str:
        return request_key(request, samples=self.settings.temperature > 0)

    def _ask_unclaimed(self, missing: dict[str, BaseRequest]) -> None:
        """Ask for what no other process is asking for; if that is nothing, wait."""
        cache = self._cache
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
        finally:
            for key in claimed:
                cache.release(key)

    def _reserve(self, key: str, request: BaseRequest) -> bool:
        capped = self.settings.max_tokens is not None
        return self._caps.reserve(key, self.estimate_tokens(request) if capped else 0)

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
        except Exception as fault:
            error, splits = explain(fault), len(keys) > 1 and not isinstance(fault, Unavailable)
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
        self._caps.charge(key, reply)
        self._cache.put(key, reply)

    def _publishable(self, error: str) -> str:
        return well_formed(self._backend.redact(error))[:_LONGEST_ERROR]
