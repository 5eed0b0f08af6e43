"""What the options ask for: languages, models and gates. All is checked before a model loads."""

import inspect
import math
import os
import time
from collections import deque
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import quote

import pytest

from pytest_glossobench.core.mode import Setup
from pytest_glossobench.core.plan import Plan, plan_for
from pytest_glossobench.errors import GlossobenchError, InputError, Problem, Source
from pytest_glossobench.files.escape import printable
from pytest_glossobench.language.cases import Case
from pytest_glossobench.language.language import Language
from pytest_glossobench.language.load import LanguageFolder, load_folder
from pytest_glossobench.models.cache import cache_folder
from pytest_glossobench.models.devices import WorkerShare, claim_devices
from pytest_glossobench.models.dialogue import BUILTIN, READER, WRITER
from pytest_glossobench.models.model import Model
from pytest_glossobench.models.pool import ModelPool, parse_spec
from pytest_glossobench.models.settings import ModelSettings
from pytest_glossobench.modes.corpus.axis_config import axes_of
from pytest_glossobench.results.structure.measures import measure_structure
from pytest_glossobench.runner import large_runs
from pytest_glossobench.runner.gate_options import GateOptions, gate_options
from pytest_glossobench.runner.pace import Pace
from pytest_glossobench.runner.progress import Progress
from pytest_glossobench.runner.shipping import unpack

_BENCH = pytest.StashKey["Bench"]()
_PLANS_KEPT = 16
_NEVER_EMPTY = ("config", "model", "decoder", "also", "langpack", "baseline", "save_baseline")


@dataclass(frozen=True)
class Unset:
    """The value of a model's fixture when there is no such model."""

    option: str

    def __bool__(self) -> bool:
        return False

    def generate(self, *arguments: object, **keywords: object) -> NoReturn:
        pytest.skip(f"no model: set {self.option}")


@dataclass(frozen=True)
class Lineup:
    """A language with one writer and one reader: what a scorecard is about."""

    index: int
    folder: LanguageFolder | None
    writer: Model | Unset
    reader: Model | Unset

    def setup(self, language: Language) -> Setup:
        seats = {WRITER: self.writer, READER: self.reader}
        serves = {
            seat: {"serves": it.serves} for seat, it in seats.items() if isinstance(it, Model)
        }
        return Setup.of(language, serves)


@dataclass(frozen=True)
class Suite:
    """One --glossobench-config."""

    folder: LanguageFolder
    nodeid: str
    lineups: tuple[Lineup, ...]
    gate_options: GateOptions
    structure: dict[str, Any] | None = None
    """Of a large corpus. It takes much memory, so it is measured before there are items."""

    @property
    def path(self) -> Path:
        return self.folder.config_path

    @cached_property
    def is_large(self) -> bool:
        return len(self.folder.language.cases) >= large_runs.LARGE

    @property
    def writers(self) -> int:
        return len({lineup.writer for lineup in self.lineups})

    def place_of(self, case: Case, root: Path) -> tuple[str, int]:
        """Its file and line, as in an item's `location`."""
        source = case.source or Source(self.path)
        return _from_root(source.path, root), (source.line or 1) - 1

    def label(self, lineup: Lineup) -> str:
        """What tells its items from those of the other line-ups."""
        reader = quote(getattr(lineup.reader, "name", "no-reader"))
        return (
            f"{quote(getattr(lineup.writer, 'name', ''))}+{reader}" if self.writers > 1 else reader
        )


class Bench:
    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        worker: dict[str, Any] = getattr(config, "workerinput", {})
        placement = worker.get("glossobench", {})
        self.started: float = time.monotonic() - placement.get("elapsed", 0.0)
        self.workers: int = worker.get("workercount", 1)
        on_machine: WorkerShare = placement.get("on_machine", (0, 1))
        claim_devices(*on_machine)
        self._refuse_empty_options()
        self.progress = Progress(config, lambda: self.pace.time_left())
        self.cache_dir = cache_folder(placement.get("cache") or self.option("cache"))
        self.pool = ModelPool(
            self.cache_dir,
            trusted=self.option("trust"),
            progress=self.progress.show,
            share=(placement.get("index", 0), self.workers),
            on_machine=on_machine,
            probed=placement.get("probed"),
        )
        self.pace: Pace = Pace(self.pool, self.cache_dir, self.workers)
        config.add_cleanup(self.pace.save)
        config.add_cleanup(self.pool.close)
        if self.option("batch") < 1:
            raise InputError(Problem("--glossobench-batch is below 1", "Give 1 or more"))
        self._plans: deque[Plan] = deque(maxlen=_PLANS_KEPT)
        self.lineups: list[Lineup] = []
        self.suites: list[Suite] = []
        for nodeid, packed in placement.pop("suites", ()):
            self._add_suite(unpack(packed, config.rootpath), nodeid, judges=False)
        for name in () if self.suites else dict.fromkeys(self.option("config") or ()):
            folder = self._load(name)
            self._add_suite(folder, self._nodeid(folder), judges=not worker)
        if not self.suites:
            self._add_lineups(None)

    def option(self, name: str) -> Any:
        return getattr(self.config.option, f"glossobench_{name}")

    def path(self, given: str) -> Path:
        """A path from the command line, even if a test has since changed directory."""
        return self.config.invocation_params.dir / Path(given).expanduser()

    def shown(self, path: Path) -> str:
        here = self.config.invocation_params.dir
        return str(path.relative_to(here) if path.is_relative_to(here) else path)

    def plan(self, setup: Setup) -> Plan:
        for plan in self._plans:
            if plan.setup == setup:
                return plan
        self._plans.appendleft(plan_for(setup))
        return self._plans[0]

    def open(self, settings: ModelSettings, from_config: Path | None = None) -> Model:
        chosen = {name: value for name in ("device", "thinking") if (value := self.option(name))}
        return self.pool.open(settings.replace(**chosen), from_config)

    def probe(self, language: Language, *models: object) -> None:
        """Only a config that can use more than chat pays for finding out what a server offers."""
        if language.config.lookup or language.config.also:
            for model in models:
                if isinstance(model, Model):
                    model.probe(self.option("dry_run"), self.deadline(language))

    def deadline(self, language: Language) -> float:
        """When its wall-clock budget is spent, by `time.monotonic`."""
        seconds = language.config.budget.max_wall_seconds
        return self.started + (math.inf if seconds is None else seconds)

    def _refuse_empty_options(self) -> None:
        """An unset variable in a CI job would otherwise change what is checked, in silence."""
        for name in _NEVER_EMPTY:
            given = self.option(name)
            values = given if isinstance(given, list) else [given]
            if any(value is not None and not value.strip() for value in values):
                cause = f"--glossobench-{name.replace('_', '-')} is empty"
                raise InputError(Problem(cause, "Set the variable behind it, or leave it out"))

    def _add_suite(self, folder: LanguageFolder, nodeid: str, judges: bool) -> None:
        language = folder.language
        if any(suite.folder.language.id == language.id for suite in self.suites):
            cause = f"two configs name the language {language.id!r}, and would share a run folder"
            raise InputError(Problem(cause, "Run them apart, or change one's `language`"))
        lineups = self._add_lineups(folder)
        for lineup in lineups:
            self.probe(language, lineup.writer, lineup.reader)
        plan = self.plan(lineups[0].setup(language))
        for trial in plan.trials.values():
            named = {s for case in trial.cases.values() for s in trial.mode.seats(case).values()}
            for settings in named:
                self.open(settings, folder.config_path)
        gates = gate_options(language.config, self.option, self.path, load=judges)
        suite = Suite(folder, nodeid, lineups, gates)
        if suite.is_large:
            for case in language.cases:
                large_runs.share_field_set(case)
            if judges and not (lineups[0].writer or plan.languages or self.option("dry_run")):
                suite = replace(suite, structure=measure_structure(language))
        self.suites.append(suite)

    def _load(self, name: str) -> LanguageFolder:
        keys = ("max_rows", "seeds", "preset", "learner", "lookup")
        overrides = {key: self.option(key) for key in keys if self.option(key) is not None}
        if self.option("preset") == BUILTIN:  # It sets aside the config's models.
            overrides = {"model": None, "decoder_model": BUILTIN, "learner": BUILTIN} | overrides
        if (also := self.option("also")) is not None:
            names = ",".join(also).replace(",", " ").split()
            overrides["also"] = [] if names == ["none"] else names
        langpack = self.option("langpack")
        folder = load_folder(name, overrides=overrides, langpack=langpack and self.path(langpack))
        config = folder.language.config
        if (seconds := self.option("max_wall_seconds")) is not None:
            if not 0 <= seconds < math.inf:
                cause = f"--glossobench-max-wall-seconds is {seconds}"
                raise InputError(Problem(cause, "Give a number of seconds, or leave it out"))
            config = config.replace(budget=config.budget.replace(max_wall_seconds=seconds))
        if self._reader_spec():
            axes = tuple(axis.replace(decoder_model=None) for axis in axes_of(config))
            config = config.replace(axes=axes)
        return replace(folder, language=folder.language.replace(config=config))

    def _reader_spec(self) -> str | None:
        by_preset = BUILTIN if self.option("preset") == BUILTIN else None
        return self.option("decoder") or by_preset or os.environ.get("MB_DECODER_MODEL")

    def _add_lineups(self, folder: LanguageFolder | None) -> tuple[Lineup, ...]:
        config = folder.language.config if folder else None
        path = folder.config_path if folder else None

        def seat(
            fixture: str, spec: str | None, named: list[ModelSettings], kind: str | None = None
        ) -> list[Model]:
            if spec:
                named = [] if spec.lower() == "none" else [*map(parse_spec, _listed(spec))]
            elif is_superseded(self.config, fixture):
                named = []  # The config's model is not used, so it need not be at hand.
            chosen = (each.replace(kind=kind) if kind else each for each in named)
            return list(dict.fromkeys(self.open(each, None if spec else path) for each in chosen))

        named_writers = list(config.writers) if config else []
        writers = seat("encoder", self.option("model"), named_writers, self.option("model_kind"))
        readers = seat("decoder", self._reader_spec(), list(config.decoder_model) if config else [])
        if any(BUILTIN in writer.serves for writer in writers):
            cause = "`builtin` is a reader, and cannot be the writer"
            raise InputError(Problem(cause, "Give it as decoder_model or --glossobench-decoder"))
        first = len(self.lineups)
        for writer in writers or (Unset("--glossobench-model"),):
            for reader in readers or (Unset("--glossobench-decoder"),):
                self.lineups.append(Lineup(len(self.lineups), folder, writer, reader))
        return tuple(self.lineups[first:])

    def _nodeid(self, folder: LanguageFolder) -> str:
        """The same on every machine, wherever a language outside the root directory lies."""
        path, root = folder.config_path, self.config.rootpath
        inside = path.is_relative_to(root) and path != root
        nodeid = (
            path.relative_to(root).as_posix() if inside else f"{folder.language.id}/{path.name}"
        )
        return printable(nodeid).encode("ascii", "backslashreplace").decode().replace("::", "_")


@lru_cache(maxsize=64)
def _from_root(path: Path, root: Path) -> str:
    return str(path.relative_to(root) if path.is_relative_to(root) else path)


def _listed(specs: str) -> list[str]:
    """A comma in the name of a file or folder, or in a URL's query, parts nothing."""
    return (
        [specs] if "?" in specs or os.path.lexists(Path(specs).expanduser()) else specs.split(",")
    )


def bench_of(config: pytest.Config) -> Bench:
    if _BENCH not in config.stash:
        try:
            config.stash[_BENCH] = Bench(config)
        except GlossobenchError as error:
            raise pytest.UsageError(*printable(str(error)).splitlines()) from None
    return config.stash[_BENCH]


_FIXTURE = type(pytest.fixture(lambda: None))


def is_superseded(config: pytest.Config, fixture: str) -> bool:
    """True only if the replacement does not ask for the fixture that it replaces."""
    conftest = config.pluginmanager.get_plugin(str(Path(config.rootpath, "conftest.py")))
    found = getattr(conftest, fixture, None)
    return isinstance(found, _FIXTURE) and fixture not in inspect.signature(found).parameters
