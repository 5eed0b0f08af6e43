"""What the back ends that load weights have in common."""

import json
import math
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from pytest_glossobench.errors import Problem
from pytest_glossobench.files.escape import well_formed
from pytest_glossobench.models.backend import Backend, Context, Unavailable, context_error
from pytest_glossobench.models.devices import cpu_threads
from pytest_glossobench.models.local.chat import Codec
from pytest_glossobench.models.local.placement import best_device
from pytest_glossobench.models.local.scoring import NOT_NUMBERS, Candidates, Scores, tokenized
from pytest_glossobench.models.local.weights import OnDisk, OnHub
from pytest_glossobench.models.request import CountRequest, NoAnswer, Reply, Request, ScoreRequest
from pytest_glossobench.models.settings import ModelSettings

if TYPE_CHECKING:
    from pytest_glossobench.models.local.completion import Completion


T = TypeVar("T")
Tokenize = Callable[[str], list[int]]


class Engine(Protocol):
    codec: Codec
    context_size: int

    def run(self, completions: Sequence["Completion"]) -> Iterator[int]:
        """Advance each completion to its end, and yield its index at once."""

    def score(self, requests: Sequence[Candidates]) -> Iterator[tuple[int, Scores]]:
        """Yield each request's index and scores, as soon as it has them all."""


def begin(request: Request, codec: Codec, settings: ModelSettings) -> "Completion":
    """The imports are late, since a run that the cache answers needs none of them."""
    from pytest_glossobench.models.local.completion import FreeText, JsonObject

    prompt = codec.prompt(request.messages, settings.thinking)
    if request.grammar:
        from pytest_glossobench.models.local.constrained import Constrained

        return Constrained(request, prompt, codec, settings)
    kind = JsonObject if request.json_keys and not prompt.reasons else FreeText
    return kind(request, prompt, codec, settings)


class LocalBackend(Backend):
    serves: tuple[str, ...] = ("generate", "score", "count", "grammar")
    extra: str
    modules: tuple[str, ...]
    library: str
    """The distribution that knows which devices there are."""

    def __init__(self, settings: ModelSettings, context: Context) -> None:
        super().__init__(settings, context)
        self.threads = cpu_threads(context.on_machine or context.share)
        self.weights = self.origin = self.locate(context.base / Path(settings.spec).expanduser())

    @abstractmethod
    def locate(self, path: Path) -> OnDisk | OnHub: ...

    @abstractmethod
    def load(self) -> Engine: ...

    @abstractmethod
    def load_tokenizer(self) -> Tokenize:
        """Without the weights. It adds no start or end token."""

    @abstractmethod
    def ask_for_device(self) -> str:
        """The best device that the library can use."""

    @abstractmethod
    def placement(self) -> dict[str, str]:
        """The device, and any dtype, that the settings come to on this machine."""

    @cached_property
    def resolved(self) -> ModelSettings:
        return self.settings.model_copy(update=self.placement())

    def best_device(self, afresh: bool = False) -> str:
        return best_device(self.library, self.ask_for_device, self.context.cache_dir, afresh)

    def used_settings(self) -> dict[str, Any]:
        return {name: getattr(self.resolved, name) for name in ("thinking", *self.output_settings)}

    def cache_settings(self) -> dict[str, Any]:
        """A machine's GPUs share their replies."""
        return self.used_settings() | {"device": self.resolved.device.partition(":")[0]}

    @property
    def load_settings(self) -> tuple[object, ...]:
        """Settings that agree on these share one copy of the weights."""
        return self.resolved.device, self.resolved.dtype

    @property
    def revision(self) -> str | None:
        return self.weights.revision

    @property
    def identity(self) -> object:
        return self.revision if isinstance(self.weights, OnDisk) else (self.name, self.revision)

    def missing_extra(self) -> Problem | None:
        return self._lacking(self.modules)

    def _lacking(self, modules: Sequence[str]) -> Problem | None:
        if not (missing := [name for name in modules if not find_spec(name)]):
            return None
        return Problem(
            f"{self.name} needs {' and '.join(missing)}",
            f'Run `pip install ".[{self.extra}]"` in a clone, or add the extra to this'
            f' installation with `pip install "pytest-glossobench[{self.extra}]"`',
        )

    def generate(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        engine = self._engine()
        size = self._context_size(engine)
        fitting = []
        for index, request in enumerate(requests):
            try:
                if request.grammar and (problem := self._lacking(["llguidance"])):
                    raise NoAnswer("backend", str(problem))
                completion = begin(request, engine.codec, self.settings)
            except NoAnswer as failure:
                yield index, Reply(error_kind=failure.kind, error=str(failure))
                continue
            if overflow := context_error(len(completion.prompt), completion.most_tokens, size):
                yield index, overflow
            else:
                fitting.append((index, completion))
        for position in engine.run([completion for _, completion in fitting]):
            index, completion = fitting[position]
            assert completion.reply
            yield index, completion.reply

    def score(self, requests: Sequence[ScoreRequest]) -> Iterator[tuple[int, Reply]]:
        engine = self._engine()
        size = self._context_size(engine)
        fitting = []
        for index, request in enumerate(requests):
            tokens = tokenized(request, engine.codec)
            context = len(tokens.prompt) + len(tokens.opening)
            longest = max(map(len, tokens.continuations), default=0)
            sizes = (context, longest) if request.messages else (context + longest, 0)
            if overflow := context_error(*sizes, size):
                yield index, overflow
            else:
                fitting.append((index, tokens))
        for position, scores in engine.score([tokens for _, tokens in fitting]):
            index, tokens = fitting[position]
            if not all(math.isfinite(logprob) for logprob, _ in scores):
                raise FloatingPointError(NOT_NUMBERS)
            prompt, scored = len(tokens.prompt), sum(count for _, count in scores)
            yield index, Reply(json.dumps(scores), prompt_tokens=prompt, completion_tokens=scored)

    def count(self, requests: Sequence[CountRequest]) -> Iterator[tuple[int, Reply]]:
        tokenize = self._once(("tokenizer",), f"the tokenizer of {self.name}", self.load_tokenizer)
        for index, request in enumerate(requests):
            counts = [len(tokenize(well_formed(it.content))) for it in request.messages]
            yield index, Reply(json.dumps(counts))

    def redact(self, error: str) -> str:
        if isinstance(self.weights, OnDisk):
            error = error.replace(str(self.weights.path), self.name)
        return super().redact(error)

    def _context_size(self, engine: Engine) -> int:
        return min(engine.context_size, self.settings.context_size or engine.context_size)

    def _engine(self) -> Engine:
        return self._once(self.load_settings, self.name, self.load)

    def _once(self, key: tuple[object, ...], name: str, load: Callable[[], T]) -> T:
        def if_installed() -> T:
            if problem := self.missing_extra():
                raise Unavailable(str(problem))
            if self.settings.device != "cpu":
                self.best_device(afresh=True)  # so that a note is never out of date for long
            return load()

        return self.context.load_once((self.extra, self.identity, *key), name, if_installed)
