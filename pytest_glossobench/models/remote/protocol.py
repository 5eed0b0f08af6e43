"""The chat-completions protocol, as its many servers speak it."""

import json
import re
from typing import Any

from pytest_glossobench.files.escape import well_formed
from pytest_glossobench.models.backend import context_error, estimate_prompt_tokens, output_limit
from pytest_glossobench.models.remote.endpoint import OPENAI, OPENROUTER
from pytest_glossobench.models.request import Reply, Request
from pytest_glossobench.models.settings import ModelSettings

_OVERFLOW = re.compile(r"context.(length|size|window)|maximum context|prompt is too long", re.I)
_OPTIONAL = ("temperature", "seed", "response_format", "chat_template_kwargs", "reasoning_effort")
_SMALLEST_CONTEXT = 256


class Fault(Exception):
    """A failed attempt. The status is 0 if the server gave none."""

    def __init__(self, status: int, message: str, retry_after: str | None = None) -> None:
        super().__init__(f"the server answered {status}: {message}" if status else message)
        self.status = status
        self.retry_after = retry_after

    @property
    def is_overflow(self) -> bool:
        return bool(_OVERFLOW.search(str(self)))

    @property
    def may_pass(self) -> bool:
        return (self.status in (0, 408, 429) or self.status >= 500) and not self.is_overflow

    def refused_field(self, body: dict[str, Any]) -> str | None:
        """The field that a 400 objects to, if the request can do without it."""
        if self.status not in (400, 422) or self.is_overflow:
            return None
        message = str(self).replace("json_schema", "response_format")
        if "max_tokens" in body and "max_tokens" in message:
            return "max_tokens"
        return next((name for name in _OPTIONAL if name in body and name in message), None)

    def as_reply(self, request: Request, settings: ModelSettings) -> Reply:
        if not self.is_overflow:
            return Reply(error_kind="backend", error=str(self))
        sizes = f"about {estimate_prompt_tokens(request)} tokens and up to"
        sizes += f" {output_limit(request, settings)} new ones"
        return Reply(error_kind="context", error=f"a prompt of {sizes} do not fit: {self}")


def request_body(
    request: Request, settings: ModelSettings, origin: str, provider: str | None, refused: set[str]
) -> dict[str, Any]:
    """Stop strings are never sent: a server would apply them to reasoning and leading space."""
    limit = "max_completion_tokens" if "max_tokens" in refused else "max_tokens"
    body: dict[str, Any] = {
        "model": settings.target,
        "messages": [{"role": m.role, "content": well_formed(m.content)} for m in request.messages],
        limit: output_limit(request, settings),
        "temperature": settings.temperature,
    }
    if settings.temperature:
        body["seed"] = request.seed % 2**31
    if request.json_keys:
        body["response_format"] = _object_format(request.json_keys)
    if settings.thinking != "auto":
        body |= _thinking_switch(settings.thinking == "on", origin)
    if provider:
        body["provider"] = {"order": [provider], "allow_fallbacks": False}
    if provider or origin == OPENROUTER:
        body["transforms"] = []  # or the middle of a long prompt is cut out
    return {name: value for name, value in body.items() if name not in refused}


def _object_format(keys: tuple[str, ...]) -> dict[str, Any]:
    schema = {
        "type": "object",
        "properties": {key: {"type": ["string", "number", "boolean", "null"]} for key in keys},
        "required": keys,
        "additionalProperties": False,
    }
    named = {"name": "answer", "strict": True, "schema": schema}
    return {"type": "json_schema", "json_schema": named}


def _thinking_switch(on: bool, origin: str) -> dict[str, Any]:
    if origin == OPENROUTER:
        return {"reasoning": {"enabled": on}}
    effort = {"reasoning_effort": "medium" if on else "none"}
    if origin == OPENAI:
        return effort
    return {**effort, "chat_template_kwargs": {"enable_thinking": on}}


def read_body(status: int, raw: bytes, retry_after: str | None) -> dict[str, Any]:
    """A completion with a message, else a `Fault`. Errors also come inside a 200."""
    text = raw.decode(errors="replace")
    try:
        body = json.loads(text)
    except (ValueError, RecursionError):
        body = None
    body = _mapping(body)
    error = body.get("error") or _choice(body).get("error")
    if status == 200 and not error:
        if isinstance(_choice(body).get("message"), dict):
            return body
        raise Fault(0, f"the server's answer is not a chat completion: {text[:200]}")
    code = str(_mapping(error).get("code"))
    if status == 200:
        status = int(code) if re.fullmatch(r"[45]\d\d", code) else 0
    message = _mapping(error).get("message") or error or text
    raise Fault(status, " ".join(str(message).split()), retry_after)


def read_reply(body: dict[str, Any], request: Request, settings: ModelSettings) -> Reply:
    choice, usage = _choice(body), _mapping(body.get("usage"))
    message, finish = choice["message"], choice.get("finish_reason")
    output = _text(message.get("content"))
    reasoning = _text(message.get("reasoning_content") or message.get("reasoning")) or ""
    if finish in ("error", "content_filter") or (output is None and finish != "length"):
        error = f"the server gave no answer (finish_reason: {finish})"
        return Reply(error_kind="backend", error=error)
    prompt, written = (
        count if isinstance(count := usage.get(name), int) else None
        for name in ("prompt_tokens", "completion_tokens")
    )
    reply = Reply(
        output or "", "length" if finish == "length" else "stop", reasoning, prompt, written
    )
    return _silent_overflow(body, reply, request, settings) or reply


def _silent_overflow(
    body: dict[str, Any], reply: Reply, request: Request, settings: ModelSettings
) -> Reply | None:
    read, written = reply.prompt_tokens, reply.completion_tokens
    if not read or written is None:
        return None
    limit, sent = output_limit(request, settings), estimate_prompt_tokens(request)
    # Ollama drops old messages, and llama.cpp stops where its context ends.
    if body.get("system_fingerprint") == "fp_ollama" and read < sent / 2:
        return context_error(sent, limit, read)
    if reply.finish == "length" and written < limit and read + written >= _SMALLEST_CONTEXT:
        return context_error(read, limit, read + written)
    return context_error(read, limit, settings.context_size) if settings.context_size else None


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _choice(body: dict[str, Any]) -> dict[str, Any]:
    choices = body.get("choices")
    return _mapping(choices[0]) if choices and isinstance(choices, list) else {}


def _text(content: object) -> str | None:
    if isinstance(content, list):
        return "".join(_text(_mapping(part).get("text")) or "" for part in content)
    return content if isinstance(content, str) else None
