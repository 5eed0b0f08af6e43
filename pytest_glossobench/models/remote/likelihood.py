"""Scores given text on vLLM's protocol, whose `prompt_logprobs` cover every token of a prompt."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pytest_glossobench.files.escape import well_formed
from pytest_glossobench.models.local.prefixes import shared_length
from pytest_glossobench.models.remote.fault import Fault, first_choice
from pytest_glossobench.models.remote.protocol import chat
from pytest_glossobench.models.remote.transport import CHAT, PLAIN
from pytest_glossobench.models.request import Message, Reply, ScoreRequest

Post = Callable[[dict[str, Any], str], dict[str, Any]]
"""From a body and a route to the server's answer."""

_NO_FIGURES = 422
"""Stands for the status of an answer that lacks them: asking again would not help."""


@dataclass(frozen=True, slots=True)
class _Prompt:
    """As the server read it. Nothing predicts the first token, so it is left out."""

    tokens: list[int]
    logprobs: list[float]


def score_on_server(request: ScoreRequest, model: str, post: Post) -> Reply:
    """One call a text, and one for their opening, which shows where their own tokens begin."""
    texts = [request.reply_start + text for text in request.continuations]
    if not request.messages:
        texts = [*request.continuations]
    read = {text: _read(request, text, model, post) for text in dict.fromkeys(texts) if text}
    prompts, start = [*read.values()], 0
    if request.messages and read:
        opening = _read(request, request.reply_start.rstrip(" "), model, post)
        start = min(shared_length(opening.tokens, it.tokens) for it in prompts)
        prompts.append(opening)
    scored = [read[text].logprobs[start:] if text else [] for text in texts]
    return Reply(
        json.dumps([[sum(logprobs), len(logprobs)] for logprobs in scored]),
        prompt_tokens=sum(len(it.tokens) + 1 for it in prompts),
        completion_tokens=len(prompts),
    )


def _read(request: ScoreRequest, text: str, model: str, post: Post) -> _Prompt:
    body: dict[str, Any] = {"model": model, "max_tokens": 1, "prompt_logprobs": 0}
    if request.messages:
        body |= {
            "messages": chat([*request.messages, *[Message("assistant", text)] * bool(text)]),
            "continue_final_message": bool(text),
            "add_generation_prompt": not text,
            "chat_template_kwargs": {"enable_thinking": False},
        }
    else:
        body |= {"prompt": well_formed(text), "add_special_tokens": request.start_token}
    answer = post(body, CHAT if request.messages else PLAIN)
    places: Any = answer.get("prompt_logprobs") or first_choice(answer).get("prompt_logprobs")
    try:
        # Beside the prompt's own token, a place may list the likelier ones.
        own = [max(it.items(), key=lambda pair: pair[1].get("rank") or 0) for it in places[1:]]
        return _Prompt([int(token) for token, _ in own], [float(it["logprob"]) for _, it in own])
    except (AttributeError, LookupError, TypeError, ValueError):
        raise Fault(_NO_FIGURES, "its answer holds no prompt_logprobs") from None
