"""The user's own object, class or function: `generate(prompt, max_new_tokens) -> str`."""

import contextlib
import hashlib
import importlib
import inspect
import operator
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from pytest_glossobench.errors import InputError, Problem
from pytest_glossobench.models.backend import TRUST, Backend, Context, explain, flatten
from pytest_glossobench.models.cache import digest
from pytest_glossobench.models.request import Reply, Request
from pytest_glossobench.models.settings import ModelSettings


class ObjectBackend(Backend):
    """An object from a fixture. Two of one class may differ, so only a `cache_key` is cached."""

    batches = learns = False

    def __init__(self, settings: ModelSettings, context: Context, target: Any) -> None:
        super().__init__(settings, context)
        if not callable(getattr(target, "generate", None if inspect.isclass(target) else target)):
            raise InputError(
                Problem(
                    f"{self.name} is not a model",
                    "Give a function, or an object with generate(prompt, max_new_tokens) -> str",
                )
            )
        self._target = target
        self._cache_key = getattr(target, "cache_key", None)
        self.cacheable = self._cache_key is not None

    @cached_property
    def revision(self) -> str | None:
        return digest(self._sources(), self._cache_key, self.settings.revision)[:16]

    def _sources(self) -> list[str]:
        return [_source_hash(inspect.getmodule(self._target))]

    def generate(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        generate = self._generate
        for index, request in enumerate(requests):
            try:
                output = generate(flatten(request.messages), request.max_new_tokens)
                if not isinstance(output, str):
                    raise TypeError(f"generate returned {type(output).__name__}, not text")
                reply = Reply(output)
            except (Exception, SystemExit) as error:
                reply = Reply(error_kind="backend", error=self.context.explain(error))
            yield index, reply

    @cached_property
    def _generate(self) -> Callable[[str, int], object]:
        target = self._target
        if inspect.isclass(target):
            target = self.context.load_once(id(target), self.name, target)
        generate: Callable[[str, int], object] = getattr(target, "generate", target)
        return generate


class PythonBackend(ObjectBackend):
    """`python:module:attr`, cached under its module's source and any `cache_key`."""

    def __init__(self, settings: ModelSettings, context: Context) -> None:
        if not context.trusted:
            raise InputError(Problem(f"The config asks to run code: {settings.name}", TRUST))
        module, _, attribute = settings.spec.removeprefix("python:").partition(":")
        if not module or not attribute:
            raise InputError(Problem(f"{settings.name} is incomplete", "Write python:module:attr"))
        for folder in (str(Path.cwd()), str(context.base)):
            if folder not in sys.path:
                sys.path.append(folder)
        try:
            importlib.invalidate_caches()
            self._module = importlib.import_module(module)
            target = operator.attrgetter(attribute)(self._module)
        except (Exception, SystemExit) as error:
            cause = f"Cannot import {settings.name} ({explain(error)})"
            remedy = "Check the name, and put the module in the current folder or on PYTHONPATH"
            raise InputError(Problem(cause, remedy)) from error
        super().__init__(settings, context, target)
        self.cacheable = self.cacheable or any(self._sources())

    def _sources(self) -> list[str]:
        return [_source_hash(self._module), *super()._sources()]


def _source_hash(module: object) -> str:
    with contextlib.suppress(OSError):
        if file := getattr(module, "__file__", None):
            return hashlib.sha256(Path(file).read_bytes()).hexdigest()
    return ""
