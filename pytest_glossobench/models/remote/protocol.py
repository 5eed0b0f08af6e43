"""The chat-completions protocol, as its many servers speak it."""

import re
from collections.abc import Sequence
from typing import Any

from pytest_glossobench.files.escape import well_formed
from pytest_glossobench.models.answer import after_reasoning, is_cut_off, parse_object
from pytest_glossobench.models.backend import context_error, estimate_prompt_tokens
from pytest_glossobench.models.remote.endpoint import ANTHROPIC, HOSTED, OPENROUTER
from pytest_glossobench.models.remote.fault import Fault, first_choice, mapping
from pytest_glossobench.models.remote.refusals import NEUTRAL
from pytest_glossobench.models.request import BaseRequest, Message, Reply, Request
from pytest_glossobench.models.settings import ModelSettings

SMALLEST_CONTEXT = 256
_EMPTY_THOUGHT = re.compile(r"\s*<think>\s*</think>")


def chat(messages: Sequence[Message]) -> list[dict[str, str]]:
    return [{"role": turn.role, "content": well_formed(turn.content)} for turn in messages]


def request_body(
    request: Request, settings: ModelSettings, origin: str, limit: int
) -> dict[str, Any]:
    """Stop strings are never sent: a server would apply them to reasoning and leading space."""
    body: dict[str, Any] = {
        "model": settings.target,
        "messages": chat(request.messages),
        "max_tokens": limit,
        "temperature": settings.temperature,
        **({} if origin in HOSTED else NEUTRAL),
        **thinking_switches(settings, origin),
    }
    if settings.temperature:
        body["seed"] = request.seed % 2**31
    if request.json_keys:
        body["response_format"] = _object_format(request.json_keys)
    return body


def routing(slug: str | None, origin: str) -> dict[str, Any]:
    """For OpenRouter, which would otherwise change providers, and cut a long prompt's middle."""
    pinned = {"provider": {"order": [slug], "allow_fallbacks": False}} if slug else {}
    uncut = {"plugins": [{"id": "context-compression", "enabled": False}]}
    return pinned | uncut if slug or origin == OPENROUTER else {}


def _object_format(keys: tuple[str, ...]) -> dict[str, Any]:
    plain = {"type": ["string", "number", "boolean", "null"]}
    value = {"anyOf": [plain, {"type": "array", "items": plain}]}
    schema = {
        "type": "object",
        "properties": dict.fromkeys(keys, value),
        "required": keys,
        "additionalProperties": False,
    }
    named = {"name": "answer", "strict": True, "schema": schema}
    return {"type": "json_schema", "json_schema": named}


def thinking_switches(settings: ModelSettings, origin: str) -> dict[str, Any]:
    effort, on = settings.reasoning_effort, settings.thinking == "on"
    fields: dict[str, Any] = {}
    if settings.thinking == "auto" and not effort:
        return fields
    if origin == OPENROUTER:
        return {"reasoning": {"effort": effort} if effort else {"enabled": on}}
    if origin == ANTHROPIC and not effort:
        budget = {"type": "enabled", "budget_tokens": settings.thinking_tokens}
        return {"thinking": budget if on else {"type": "disabled"}}
    if origin not in HOSTED and settings.thinking != "auto":
        fields["chat_template_kwargs"] = {"enable_thinking": on}
    return fields | {"reasoning_effort": effort or ("medium" if on else "none")}


def read_reply(body: dict[str, Any]) -> Reply:
    choice = first_choice(body)
    message, finish = mapping(choice.get("message")), choice.get("finish_reason")
    output = _text(message.get("content"))
    reasoning = _text(message.get("reasoning_content") or message.get("reasoning")) or ""
    prompt, written = token_counts(body)
    if not output and (refusal := _text(message.get("refusal"))):
        error = f'the model declined: "{refusal}"'
    elif finish in ("error", "content_filter") or (output is None and finish != "length"):
        error = f"the server gave no answer (finish_reason: {finish})"
    else:
        ending: Any = "length" if finish == "length" else "stop"
        return Reply(output or "", ending, reasoning, prompt, written)
    return Reply(error_kind="backend", error=error)


def token_counts(body: dict[str, Any]) -> tuple[int | None, int | None]:
    """Read and written. Gemini counts its reasoning only in the total."""
    prompt, written, total = (
        count if isinstance(count := mapping(body.get("usage")).get(name), int) else None
        for name in ("prompt_tokens", "completion_tokens", "total_tokens")
    )
    if prompt is not None and total is not None:
        written = max(written or 0, total - prompt)
    return prompt, written


def has_reasoned(body: dict[str, Any], reply: Reply) -> bool:
    usage = mapping(body.get("usage"))
    hidden = mapping(usage.get("completion_tokens_details")).get("reasoning_tokens")
    shown = after_reasoning(reply.output) != reply.output and not _EMPTY_THOUGHT.match(reply.output)
    return bool(reply.reasoning.strip() or hidden or _uncounted(body) or shown or is_cut_off(reply))


def _uncounted(body: dict[str, Any]) -> bool:
    return token_counts(body)[1] != mapping(body.get("usage")).get("completion_tokens")


def breaks_schema(request: Request, reply: Reply) -> bool:
    """Whether a reply could not have come from a server that holds it to the request's keys."""
    answer = (after_reasoning(reply.output) or "").strip()
    if not answer or (answer.startswith("{") and reply.finish == "length"):
        return False
    found = parse_object(answer) if answer.startswith("{") else None
    return set(found or ()) != set(request.json_keys)


def failed(fault: Fault, request: BaseRequest, limit: int) -> Reply:
    if not fault.is_overflow:
        return Reply(error_kind="backend", error=str(fault))
    sizes = f"about {estimate_prompt_tokens(request)} tokens and up to {limit} new ones"
    return Reply(error_kind="context", error=f"a prompt of {sizes} do not fit: {fault}")


def silent_overflow(
    body: dict[str, Any], reply: Reply, limit: int, context_size: int | None
) -> Reply | None:
    """llama.cpp stops where its context ends."""
    read, written = reply.prompt_tokens, reply.completion_tokens
    if not read or written is None:
        return None
    ends_early = reply.finish == "length" and written < limit and not _uncounted(body)
    if ends_early and read + written >= SMALLEST_CONTEXT:
        return context_error(read, limit, read + written)
    return context_error(read, limit, context_size) if context_size else None


def _text(content: object) -> str | None:
    if isinstance(content, list):
        return "".join(_text(mapping(part).get("text")) or "" for part in content)
    return content if isinstance(content, str) else None
