"""Catches a server that shortens a prompt without a word, as Ollama does, behind a proxy too."""

import math
import threading
from collections.abc import Callable
from typing import Any

from pytest_glossobench.models.remote.fault import Fault
from pytest_glossobench.models.remote.protocol import SMALLEST_CONTEXT, token_counts
from pytest_glossobench.models.request import Reply

_A_TURN, _A_TEMPLATE = 8, 128
"""The most tokens that a chat template adds to each turn, and once."""
_FEWEST = 16
_REFUSALS = (400, 413, 422, 500)
"""Of a body that was answered when shorter, these can only mean that it is too long."""


class ShorteningCheck:
    """Only the server can count tokens, so a doubt is settled by asking again, with more words.

    If words added to the oldest turn leave its count as it was, it does not read them. If not,
    the larger count shows room for later prompts, and so few are asked twice.
    """

    def __init__(self) -> None:
        self._room: float = SMALLEST_CONTEXT
        """The context is at least this large."""
        self._lock = threading.Lock()

    def check(
        self,
        body: dict[str, Any],
        reply: Reply,
        size: int | None,
        post: Callable[[dict[str, Any]], dict[str, Any]],
    ) -> Reply | None:
        """`size` is the context's, if the server tells it."""
        read, written = reply.prompt_tokens or 0, reply.completion_tokens or 0
        sizes = [(it["role"], len(it["content"].encode()) + _A_TURN) for it in body["messages"]]
        if not (size or _FEWEST <= read <= sum(most for _, most in sizes) + _A_TEMPLATE):
            return None  # Its counts are made up.
        # A turn is dropped only if it does not fit, and it has no more tokens than bytes.
        beyond = max(1, written, *(most for role, most in sizes[:-1] if role != "system"))

        def count(words: int) -> float:
            try:
                return token_counts(post(_lengthened(body, words)))[0] or math.inf
            except Fault as fault:
                if not (fault.is_overflow or fault.status in _REFUSALS):
                    raise
                return math.inf  # It refuses what does not fit, so it never shortens.

        with self._lock:
            if read + beyond <= (size or self._room):
                return None
            if size:
                is_cut, is_shifted = read >= size or count(2) == read, read + written > size
            else:
                again = count(beyond + read // 2)
                self._room = max(self._room, read, again)
                is_cut = again == read
                needed = read + written
                is_shifted = not is_cut and again < needed and count(written) < needed
        if not (is_cut or is_shifted):
            return None
        prompt = f"more than {read}" if is_cut else read
        context = f"the context of {size}" if size else "the server's context"
        return Reply(
            error_kind="context",
            error=f"a prompt of {prompt} tokens and up to {body['max_tokens']} new ones do not "
            f"fit {context}, so the server shortened it: give it a larger one "
            "(in Ollama, OLLAMA_CONTEXT_LENGTH or num_ctx)",
        )


def _lengthened(body: dict[str, Any], words: int) -> dict[str, Any]:
    turns = [dict(turn) for turn in body["messages"]]
    oldest = next((turn for turn in turns if turn["role"] != "system"), turns[0])
    oldest["content"] = "more " * words + oldest["content"]
    return body | {"messages": turns, "max_tokens": 1}
