"""The models of one process."""

import dataclasses
from collections.abc import Callable, Mapping
from pathlib import Path

from pydantic import ValidationError

from pytest_glossobench.errors import InputError, Problem, Source
from pytest_glossobench.models.backend import Context
from pytest_glossobench.models.backends import find_backend
from pytest_glossobench.models.backends.python import ObjectBackend
from pytest_glossobench.models.devices import WorkerShare
from pytest_glossobench.models.model import Model
from pytest_glossobench.models.settings import ModelSettings


class ModelPool:
    """Opens each model once. Weights load at the first request that the cache cannot answer."""

    def __init__(
        self,
        cache_dir: Path | None,
        trusted: bool = False,
        progress: Callable[[str], None] | None = None,
        share: WorkerShare = (0, 1),
        on_machine: WorkerShare | None = None,
        probed: Mapping[str, str] | None = None,
    ) -> None:
        self._trusted = trusted
        self.probed = dict(probed or {})
        """What `Model.probe` found, in plain types, for the pools of other workers."""
        self._context = Context(
            cache_dir,
            share=share,
            on_machine=on_machine,
            probed=self.probed,
            progress=progress or (lambda status: None),
        )
        self._opened: dict[tuple[ModelSettings, Path | None], Model] = {}
        self._distinct: dict[object, Model] = {}
        self._adopted: dict[int, Model] = {}

    def open(self, settings: ModelSettings | str, from_config: Path | None = None) -> Model:
        """`from_config` is the config file, or language folder, that named the model."""
        if isinstance(settings, str):
            settings = parse_spec(settings)
        if (settings, from_config) not in self._opened:
            try:
                self._opened[settings, from_config] = self._open(settings, from_config)
            except InputError as error:
                source = Source(from_config) if from_config else None
                raise InputError(
                    *(dataclasses.replace(it, source=it.source or source) for it in error.problems)
                ) from error
        return self._opened[settings, from_config]

    def adopt(self, target: object) -> Model:
        """The model behind whatever a fixture returned."""
        if isinstance(target, Model):
            return target
        if isinstance(target, str | ModelSettings):
            return self.open(target)
        if id(target) not in self._adopted:
            settings = ModelSettings(spec=_name_of(target), kind="python")
            self._adopted[id(target)] = Model(ObjectBackend(settings, self._context, target))
        return self._adopted[id(target)]

    @property
    def loading_seconds(self) -> float:
        return sum(self._context.loading_seconds)

    def traceback_of(self, error: str) -> str:
        """Of the back end's exception behind a reply's error; empty if there was none."""
        return self._context.tracebacks.get(error, "")

    def forget_errors(self) -> None:
        """Let the requests that failed be made again."""
        for model in (*self._distinct.values(), *self._adopted.values()):
            model.forget_errors()

    def close(self) -> None:
        for model in (*self._distinct.values(), *self._adopted.values()):
            model.close()
        self._context.loaded.clear()

    def _open(self, settings: ModelSettings, from_config: Path | None) -> Model:
        context = self._context
        if from_config:
            base = from_config if from_config.is_dir() else from_config.parent
            context = dataclasses.replace(context, base=base.absolute(), trusted=self._trusted)
        backend = find_backend(settings.backend)(settings, context)
        model = Model(backend)
        if (problem := backend.missing_extra()) and not model.has_cached_replies:
            raise InputError(problem)
        return self._distinct.setdefault((settings, backend.origin), model)


def parse_spec(spec: str) -> ModelSettings:
    try:
        return ModelSettings(spec=spec)
    except ValidationError:
        remedy = "Give a hub name, a folder, FILE.gguf, NAME@URL or python:module:attr"
        raise InputError(Problem("A model's spec names no model", remedy)) from None


def _name_of(target: object) -> str:
    for attribute in ("name", "__name__"):
        name = getattr(target, attribute, None)
        if isinstance(name, str) and name.strip() and "://" not in name:
            return name
    return type(target).__name__
