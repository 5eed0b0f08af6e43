"""Catches a server that drops the start of a long prompt without a word, as Ollama does."""

from collections.abc import Callable
from typing import Any

from pytest_glossobench.models.backend import estimate_prompt_tokens
from pytest_glossobench.models.remote.protocol import token_counts
from pytest_glossobench.models.request import Reply, Request

_FITS_ANY_CONTEXT = 1000
"""In estimated tokens: half of the least that Ollama gives by default."""
_MORE_WORDS = "A few more words. "


class ShorteningCheck:
    """Our estimate of a prompt's size is rough, so a doubt is settled by asking again.

    If words added to the oldest turn leave the server's count as it was, it does not read them.
    """

    def __init__(self, context_size: int | None) -> None:
        self._context_size = context_size
        self._longest_read_whole = 0

    def check(
        self,
        request: Request,
        body: dict[str, Any],
        answer: dict[str, Any],
        post: Callable[[dict[str, Any]], dict[str, Any]],
    ) -> Reply | None:
        (read, _), sent = token_counts(answer), estimate_prompt_tokens(request)
        is_ollama = answer.get("system_fingerprint") == "fp_ollama"
        is_long = sent > (self._context_size or sent) or (is_ollama and sent > _FITS_ANY_CONTEXT)
        if not (read and is_long) or sent <= self._longest_read_whole:
            return None
        if token_counts(post(_lengthened(body)))[0] != read:
            self._longest_read_whole = sent
            return None
        return Reply(
            error_kind="context",
            error=f"the server read only {read} tokens of a prompt of about {sent}, with up to "
            f"{body['max_tokens']} new ones: give it a larger context (OLLAMA_CONTEXT_LENGTH)",
        )


def _lengthened(body: dict[str, Any]) -> dict[str, Any]:
    turns = [dict(turn) for turn in body["messages"]]
    oldest = next((turn for turn in turns if turn["role"] != "system"), turns[0])
    oldest["content"] = _MORE_WORDS + oldest["content"]
    return body | {"messages": turns, "max_tokens": 1}
