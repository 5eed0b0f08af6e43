"""What is asked of a model, and what comes back."""

from dataclasses import dataclass
from typing import Literal

from pytest_glossobench.errors import GlossobenchError

ErrorKind = Literal["backend", "context", "truncated", "parse"]


@dataclass(frozen=True, slots=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True, slots=True)
class Request:
    """A chat to continue. All that cases share comes before the last message."""

    messages: tuple[Message, ...]
    max_new_tokens: int
    stop: tuple[str, ...] = ()
    """The answer ends before the first of these, once reasoning and leading space are removed."""
    reply_start: str = ""
    """Back ends that can will open the reply with this text, and return it as part of it."""
    json_keys: tuple[str, ...] = ()
    """If any, the answer is one JSON object with these keys, and ends at its closing brace."""
    seed: int = 0
    """Matters only to a model that samples."""


class NoAnswer(GlossobenchError):
    """There is nothing to score: the case's verdict is `error`."""

    def __init__(self, kind: ErrorKind, reason: str) -> None:
        super().__init__(reason)
        self.kind: ErrorKind = kind


@dataclass(frozen=True, slots=True)
class Reply:
    """A model's raw output, or why there is none."""

    output: str = ""
    finish: Literal["stop", "length"] = "stop"
    reasoning: str = ""
    """Reasoning that the back end returned apart from the output."""
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    error_kind: ErrorKind | None = None
    error: str = ""
