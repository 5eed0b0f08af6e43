"""What a back end is, and what the pool lends it."""

import math
import time
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from pytest_glossobench.errors import GlossobenchError, Problem
from pytest_glossobench.models.devices import WorkerShare
from pytest_glossobench.models.request import (
    BaseRequest,
    ClassifyRequest,
    CountRequest,
    Message,
    Reply,
    Request,
    ScoreRequest,
)
from pytest_glossobench.models.settings import ModelSettings

T = TypeVar("T")

TRUST = "If you trust its folder, pass --glossobench-trust (--trust to a glossobench command)"


class Unavailable(GlossobenchError):
    """The model can answer nothing more in this run, so a smaller batch would not help."""


class OutOfTime(Exception):
    """The wall-clock budget is spent, and the cache does not hold the reply."""


class AskAgain(Exception):
    """The requests still unanswered now cost more, so the caps must allow them afresh."""


@dataclass(frozen=True)
class Context:
    """Where a model was named, and what it may use."""

    cache_dir: Path | None = None
    base: Path = field(default_factory=Path.cwd)
    """Relative paths start here."""
    trusted: bool = True
    """False if a config that the user has not vouched for named the model."""
    share: WorkerShare = (0, 1)
    on_machine: WorkerShare | None = None
    """The share among this machine's workers, where a run spans several machines."""
    progress: Callable[[str], None] = lambda status: None
    loaded: dict[Hashable, Any] = field(default_factory=dict)
    loading_seconds: list[float] = field(default_factory=list)
    probed: dict[str, str] = field(default_factory=dict)
    """What back ends found out by `probe`. Workers are given the controller's."""
    tracebacks: dict[str, str] = field(default_factory=dict)
    """By the error that the exception became. They hold paths, so no run stores them."""

    def explain(self, error: BaseException, opening: str = "") -> str:
        """An exception as one line, with its traceback kept for `-v`."""
        line = opening + explain(error)
        if not isinstance(error, GlossobenchError) or error.__cause__:
            self.tracebacks[line] = "".join(traceback.format_exception(error))
        return line

    def load_once(self, key: Hashable, name: str, load: Callable[[], T]) -> T:
        """Load weights, or fail to, once for all the models of a pool."""
        if key not in self.loaded:
            self.progress(f"loading {name}")
            started = time.monotonic()
            try:
                self.loaded[key] = load()
            except Exception as error:
                self.loaded[key] = self.explain(error, f"could not load {name}: ")
            self.loading_seconds.append(time.monotonic() - started)
        if isinstance(self.loaded[key], str):
            raise Unavailable(self.loaded[key])
        weights: T = self.loaded[key]
        return weights


class Backend(ABC):
    """Turns requests into replies. Its constructor is cheap, and raises `InputError`."""

    serves: tuple[str, ...] = ("generate",)
    """The kinds of request that it has a method for, and `grammar` if it can obey one."""
    batches = True
    """Whether several requests at once are faster than one at a time."""
    cacheable = True
    learns = True
    """Whether what it says of itself can change as it is used."""
    output_settings: tuple[str, ...] = ("temperature",)
    """The settings beside `thinking` that can change a reply."""
    deadline = math.inf
    """By `time.monotonic`. A back end that waits raises `OutOfTime` when it comes."""

    def __init__(self, settings: ModelSettings, context: Context) -> None:
        self.settings = settings
        self.context = context
        self.name = settings.name
        self.origin: Hashable = None
        """What the spec resolved to, if the same settings can mean different models."""

    @property
    @abstractmethod
    def revision(self) -> str | None:
        """The weights' public identity, found without loading them."""

    @property
    def identity(self) -> object:
        """What the cache knows the weights by. It is only ever stored hashed."""
        return self.name, self.revision

    def generate(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        """Yield each request's index and reply, in any order, as soon as it is finished."""
        raise NotImplementedError

    def score(self, requests: Sequence[ScoreRequest]) -> Iterator[tuple[int, Reply]]:
        raise NotImplementedError

    def classify(self, requests: Sequence[ClassifyRequest]) -> Iterator[tuple[int, Reply]]:
        raise NotImplementedError

    def count(self, requests: Sequence[CountRequest]) -> Iterator[tuple[int, Reply]]:
        raise NotImplementedError

    def probe(self, free_only: bool) -> None:  # noqa: B027
        """Settle `serves`, where that takes a look at the model."""

    def cache_settings(self) -> dict[str, Any]:
        """The settings by which the cache tells replies apart."""
        return {name: getattr(self.settings, name) for name in ("thinking", *self.output_settings)}

    def used_settings(self) -> dict[str, Any]:
        """The same settings as they took effect. They are recorded after each batch."""
        return self.cache_settings()

    def estimate_tokens(self, request: BaseRequest) -> int:
        return estimate_prompt_tokens(request) + output_limit(request, self.settings)

    def takes_batches(self) -> bool:
        """While it does not, requests come one at a time, so that a bad key costs only one."""
        return True

    def try_again(self) -> None:  # noqa: B027
        """Forget past failures."""

    def details(self) -> dict[str, Any]:
        """What else to record about the model. Sentences under `notes` are shown to the user."""
        return {}

    def missing_extra(self) -> Problem | None:
        return None

    def redact(self, error: str) -> str:
        """An error without the hosts, keys and paths that a stored run must not hold."""
        return error.replace(f"{Path.home()}/", "~/")

    def close(self) -> None:  # noqa: B027
        """Free what the back end holds."""


def explain(error: BaseException) -> str:
    if isinstance(error, GlossobenchError):
        return str(error)
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def flatten(messages: Sequence[Message]) -> str:
    """A chat as one text: each answer under its question, and the last message last."""
    return "".join(
        [("\n" if turn.role == "assistant" else "\n\n") + turn.content for turn in messages]
    ).lstrip("\n")


def estimate_prompt_tokens(request: BaseRequest) -> int:
    """About 3.5 bytes a token in ASCII, 2 in other text, and a few tokens around each message."""
    return sum(
        4 + int(len(text) / 3.5 + (len(text.encode(errors="replace")) - len(text)) / 1.6)
        for text in (message.content for message in request.messages)
    )


def output_limit(request: BaseRequest, settings: ModelSettings) -> int:
    thinks = settings.thinking == "on" and isinstance(request, Request)
    return request.output_tokens + settings.thinking_tokens * thinks


def context_error(prompt_tokens: int, new_tokens: int, context_size: int) -> Reply | None:
    if prompt_tokens + new_tokens <= context_size:
        return None
    return Reply(
        error_kind="context",
        error=f"a prompt of {prompt_tokens} tokens and up to {new_tokens} new ones"
        f" do not fit the context of {context_size}",
    )
