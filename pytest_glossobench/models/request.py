"""What is asked of a model, and what comes back.

Each kind of request is answered by the back end's method of that name. Batching, the cache, caps,
dry runs, records and replay know only what `BaseRequest` offers.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from pytest_glossobench.errors import GlossobenchError

ErrorKind = Literal["backend", "context", "truncated", "parse"]


@dataclass(frozen=True, slots=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True, slots=True)
class BaseRequest:
    kind: ClassVar[str]
    free: ClassVar[bool] = False
    """It runs no model, so caps, usage and dry runs pass it over."""
    messages: tuple[Message, ...]

    @property
    def output_tokens(self) -> int:
        """The most tokens that it can cost beyond its messages."""
        return 0

    def terms(self) -> dict[str, Any]:
        """All that affects the reply beside the messages, as plain JSON values."""
        found: dict[str, Any] = {"kind": self.kind}
        names: Sequence[str] = self.__match_args__  # `dataclasses.fields` is far slower
        for name in names[1:]:
            value = getattr(self, name)
            found[name] = list(value) if isinstance(value, tuple) else value
        return found

    def key_parts(self, samples: bool) -> tuple[object, ...]:
        """What the cache knows it by, beside the messages."""
        return tuple(self.terms().values())

    def placeholder(self, words: Sequence[str]) -> str:
        """An output of the right shape, with which a dry run goes on."""
        return " ".join(words)


@dataclass(frozen=True, slots=True)
class Request(BaseRequest):
    """A chat to continue. All that cases share comes before the last message."""

    kind = "generate"
    max_new_tokens: int
    stop: tuple[str, ...] = ()
    """The answer ends before the first of these, once reasoning and leading space are removed."""
    reply_start: str = ""
    """Back ends that can will open the reply with this text, and return it as part of it."""
    json_keys: tuple[str, ...] = ()
    """If any, the answer is one JSON object with these keys, and ends at its closing brace."""
    seed: int = 0
    """Matters only to a model that samples."""
    grammar: str = ""
    """In Lark's notation, for the whole answer: `reply_start` is in it, and reasoning is not.

    It binds a back end that serves `grammar`, and there takes the place of `json_keys`.
    """

    @property
    def output_tokens(self) -> int:
        return self.max_new_tokens

    def key_parts(self, samples: bool) -> tuple[object, ...]:
        seed, grammar = self.seed if samples else None, filter(None, [self.grammar])
        return self.max_new_tokens, self.stop, self.reply_start, self.json_keys, seed, *grammar


@dataclass(frozen=True, slots=True)
class ScoreRequest(BaseRequest):
    """How likely is each text as the reply to a chat or, with no messages, on its own?

    The output is JSON: for each text, its log-probability in nats and its number of tokens.
    The model does not reason first, and the end of the reply is not scored.
    """

    kind = "score"
    continuations: tuple[str, ...]
    reply_start: str = ""
    """Opens the reply, and is not scored. A space at its end counts as part of each text."""
    start_token: bool = True
    """With no messages: whether one is put first. Without it the first token is not scored."""

    @property
    def output_tokens(self) -> int:
        return sum(1 + len(text.encode(errors="replace")) // 3 for text in self.continuations)

    def placeholder(self, words: Sequence[str]) -> str:
        return json.dumps([[-1.0, 1]] * len(self.continuations))


@dataclass(frozen=True, slots=True)
class ClassifyRequest(BaseRequest):
    """A classifier's view of its two messages, such as a premise and a hypothesis.

    The output is JSON: the probability of each label, by its name in lower case.
    """

    kind = "classify"

    @classmethod
    def of(cls, first: str, second: str) -> "ClassifyRequest":
        return cls((Message("user", first), Message("user", second)))

    def placeholder(self, words: Sequence[str]) -> str:
        return "{}"


@dataclass(frozen=True, slots=True)
class CountRequest(BaseRequest):
    """How many of the model's tokens is each message, on its own? The output is a JSON list."""

    kind = "count"
    free = True

    @classmethod
    def of(cls, *texts: str) -> "CountRequest":
        return cls(tuple(Message("user", text) for text in texts))

    def placeholder(self, words: Sequence[str]) -> str:
        return json.dumps([1] * len(self.messages))


@dataclass(frozen=True, slots=True)
class BuiltinRequest(BaseRequest):
    """Work for the built-in reader. Its answer is stored and replayed, as a model's reply is.

    So that reader can improve, and an earlier run still verifies. The output is JSON.
    """

    kind = "builtin"
    free = True
    work: Callable[[], object]
    aside: bool = False
    """It is no reading of the case's own, and is stored in the outcome's `details`."""

    def terms(self) -> dict[str, Any]:
        return {"kind": self.kind}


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
