"""What the back ends that load weights have in common."""

import json
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from pytest_glossobench.errors import Problem
from pytest_glossobench.models.backend import Backend, Context, Unavailable, context_error
from pytest_glossobench.models.devices import cpu_threads
from pytest_glossobench.models.local.chat import Codec
from pytest_glossobench.models.local.weights import OnDisk, OnHub
from pytest_glossobench.models.request import NoAnswer, Reply, Request, ScoreRequest
from pytest_glossobench.models.settings import ModelSettings

if TYPE_CHECKING:
    from pytest_glossobench.models.local.completion import Completion


class Engine(Protocol):
    codec: Codec
    context_size: int

    def run(self, completions: Sequence["Completion"]) -> Iterator[int]:
        """Advance each completion to its end, and yield its index at once."""

    def likelihood(self, text: str, start_token: bool) -> tuple[float, int]: ...


class LocalBackend(Backend):
    extra: str
    modules: tuple[str, ...]

    def __init__(self, settings: ModelSettings, context: Context) -> None:
        super().__init__(settings, context)
        self.threads = cpu_threads(context.on_machine or context.share)
        self.weights = self.origin = self.locate(context.base / Path(settings.spec).expanduser())

    @abstractmethod
    def locate(self, path: Path) -> OnDisk | OnHub: ...

    @abstractmethod
    def load(self) -> Engine: ...

    @property
    def load_settings(self) -> tuple[object, ...]:
        """Settings that agree on these share one copy of the weights."""
        return self.settings.device, self.settings.dtype

    @property
    def revision(self) -> str | None:
        return self.weights.revision

    @property
    def identity(self) -> object:
        return self.revision if isinstance(self.weights, OnDisk) else (self.name, self.revision)

    def missing_extra(self) -> Problem | None:
        if not (missing := [name for name in self.modules if not find_spec(name)]):
            return None
        return Problem(
            f"{self.name} needs {' and '.join(missing)}",
            f'Run `pip install ".[{self.extra}]"` in a clone, or add the extra to this'
            f' installation with `pip install "pytest-glossobench[{self.extra}]"`',
        )

    def generate(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        from pytest_glossobench.models.local.completion import begin

        engine = self._engine()
        size = min(engine.context_size, self.settings.context_size or engine.context_size)
        fitting = []
        for index, request in enumerate(requests):
            completion = begin(request, engine.codec, self.settings)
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
        for index, request in enumerate(requests):
            if request.messages:
                raise Unavailable("only text on its own can be scored")
            try:
                found = [engine.likelihood(it, request.start_token) for it in request.continuations]
                yield index, Reply(json.dumps(found))
            except NoAnswer as failure:
                yield index, Reply(error_kind=failure.kind, error=str(failure))

    def redact(self, error: str) -> str:
        if isinstance(self.weights, OnDisk):
            error = error.replace(str(self.weights.path), self.name)
        return super().redact(error)

    def _engine(self) -> Engine:
        key = (self.extra, self.identity, *self.load_settings)
        return self.context.load_once(key, self.name, self._load_if_installed)

    def _load_if_installed(self) -> Engine:
        if problem := self.missing_extra():
            raise Unavailable(str(problem))
        return self.load()
