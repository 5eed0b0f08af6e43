"""A back end behind its cache: requests in, replies out, and no request made twice."""

import dataclasses
import json
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from pytest_glossobench.files.escape import well_formed
from pytest_glossobench.models.answer import CUT_OFF, answer_text, is_cut_off
from pytest_glossobench.models.backend import (
    Backend,
    Unavailable,
    estimate_prompt_tokens,
    explain,
    output_limit,
)
from pytest_glossobench.models.cache import ReplyCache, digest, request_key
from pytest_glossobench.models.caps import Caps
from pytest_glossobench.models.request import Message, NoAnswer, Reply, Request

_LONGEST_ERROR = 1000


class Model:
    def __init__(self, backend: Backend) -> None:
        self.name = backend.name
        self.batches = backend.batches
        self.settings = backend.settings
        self._backend = backend
        self._caps = Caps(self.settings, backend.context.share)

    def __repr__(self) -> str:
        return f"<Model {self.name}>"

    def describe(self) -> dict[str, Any]:
        """The model and the settings that affect its output, fit to publish."""
        identity = {"name": self.name, "revision": self._backend.revision}
        return identity | self._output_settings | self._backend.details()

    @property
    def has_cached_replies(self) -> bool:
        return self._cache.was_used

    def lookup(self, request: Request) -> Reply | None:
        """The reply, if it is known without asking."""
        return self._cache.get(self._key(request))

    def ask(self, requests: Sequence[Request]) -> list[Reply]:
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

    def estimate_tokens(self, request: Request) -> int:
        """Roughly the most that a request can cost, prompt and output together."""
        return estimate_prompt_tokens(request) + output_limit(request, self.settings)

    def surprisal(self, texts: Sequence[str], start_token: bool = True) -> list[float | None]:
        """Each text's mean nats a token; None if no token is scored. Raises `NoAnswer`.

        Without a start token, a text's first token has no context and is not scored.
        """
        return [self._surprisal(text, start_token) for text in texts]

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

    def _key(self, request: Request) -> str:
        return request_key(request, samples=self.settings.temperature > 0)

    def _ask_unclaimed(self, missing: dict[str, Request]) -> None:
        """Ask for what no other process is asking for; if that is nothing, wait."""
        cache = self._cache
        claimed = [key for key in missing if cache.claim(key)]
        if not claimed:
            cache.wait_for(next(iter(missing)))
        try:
            # Another process may have stored a reply between the miss and the claim.
            wanted = {key: missing[key] for key in claimed if not cache.get(key)}
            if allowed := {key: it for key, it in wanted.items() if self._reserve(key, it)}:
                self._send(allowed)
            else:
                for key in wanted:
                    cache.put(key, self._caps.refusal())
        finally:
            for key in claimed:
                cache.release(key)

    def _reserve(self, key: str, request: Request) -> bool:
        capped = self.settings.max_tokens is not None
        return self._caps.reserve(key, self.estimate_tokens(request) if capped else 0)

    def _send(self, batch: dict[str, Request]) -> None:
        """Store each reply as it comes. If the batch raises, halve the rest to find the culprit."""
        keys, left = list(batch), dict(batch)
        error, splits = "the back end gave no reply", False
        try:
            for index, reply in self._backend.generate(list(batch.values())):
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
                self._send(dict(half))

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

    def _surprisal(self, text: str, start_token: bool) -> float | None:
        key = digest("surprisal", text, start_token)
        if not (reply := self._cache.get(key)):
            try:
                reply = Reply(json.dumps(self._backend.surprisal(well_formed(text), start_token)))
            except NoAnswer:
                raise
            except Exception as fault:
                raise NoAnswer("backend", self._publishable(explain(fault))) from fault
            self._cache.put(key, reply)
        nats: float | None = json.loads(reply.output)
        return nats
