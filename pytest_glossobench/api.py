"""`run`: the pytest run, called from Python."""

import io
import os
import re
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

import pytest

from pytest_glossobench import plugin
from pytest_glossobench.core.registry import mode_named
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.errors import GlossobenchError, InputError, Problem
from pytest_glossobench.language.explain import suggestion
from pytest_glossobench.results.gates.checks import outage_gate
from pytest_glossobench.results.store.runs import load_run
from pytest_glossobench.runner.controller import Controller

_FIXTURES = {"model": "encoder", "decoder": "decoder"}
_OF_OTHER_RUNS = ("PYTEST_ADDOPTS", "PYTEST_PLUGINS", "PYTEST_CURRENT_TEST")
_LINES_SHOWN = 20


def run(
    config: str | Path,
    *,
    modes: str | Sequence[str] = (),
    k: str = "",
    workers: int = 0,
    verbose: bool = False,
    **options: Any,
) -> Any:
    """Score a language, write the run, and return it as `load_run` would.

    The keywords are the options, as in `decoder=SPEC, max_rows=8, min={"ms": 0.5}`. `model` and
    `decoder` also take a function or an object with `generate`, or a list of SPECs. Several
    models give a list of runs. `modes`, `k` and `workers` are pytest's `-m`, `-k` and `-n`, and
    `verbose` prints what pytest prints. Bad input raises `GlossobenchError`. A failed gate or an
    outage gives a warning, and the run all the same.
    """
    if not isinstance(config, str | os.PathLike):
        raise InputError(Problem("config is not a name or a path", "Name a language's folder"))
    objects = {name: options[name] for name in _FIXTURES if _is_model_object(options.get(name))}
    if objects and workers:
        raise InputError(Problem("an object cannot be sent to workers", "Give python:module:attr"))
    words = [*_words(options | dict.fromkeys(objects, "none") | {"config": config})]
    names = modes.replace(",", " ").split() if isinstance(modes, str) else modes
    words += ["-m", " or ".join(mode_named(name, also=["decode"]) for name in names), "-k", k]
    words += ["-p", "xdist.plugin", f"-n={workers}"] if workers else []
    fixtures = [_giving(_FIXTURES[name], it) for name, it in objects.items()]
    runs = _run_pytest(words, fixtures, verbose)
    for each in runs:
        for fault in _faults(each):
            warnings.warn(f"{each.scorecard.model_id}: {fault}", stacklevel=2)
    return runs if runs[1:] else runs[0]


def _is_model_object(value: object) -> bool:
    return callable(value) or hasattr(value, "generate")


def _giving(fixture: str, model: object) -> object:
    """A plugin that replaces the fixture."""
    give = pytest.fixture(lambda self: model, scope="session", name=fixture)
    return type(fixture, (), {fixture: give})()


def _words(options: Mapping[str, Any]) -> Iterator[str]:
    known = {name.replace("-", "_"): name for name in plugin.OPTIONS if name != "dry-run"}
    for keyword, value in options.items():
        if keyword not in known:
            remedy = suggestion(keyword, [*known, "modes", "k", "workers", "verbose"])
            raise InputError(Problem(f"run takes no keyword {keyword!r}", remedy))
        option = f"--glossobench-{known[keyword]}"
        if plugin.OPTIONS[known[keyword]].get("action") != "store_true":
            yield from (f"{option}={text}" for text in _texts(keyword, value))
        elif not isinstance(value, bool | None):
            raise InputError(Problem(f"{keyword} is {value!r}", "Give True or False"))
        elif value:
            yield option


def _texts(keyword: str, value: Any) -> list[str]:
    if value is None:
        return []
    if isinstance(value, str | int | float | os.PathLike):
        return [("on" if value else "off") if isinstance(value, bool) else str(value)]
    if keyword == "min" and isinstance(value, Mapping):
        return [f"{name}:{floor}" for name, floor in value.items()]
    if keyword in ("min", "also", *_FIXTURES) and isinstance(value, list | tuple):
        texts = [text for each in value for text in _texts("an item of " + keyword, each)]
        return texts if keyword == "min" else [",".join(texts) or "none"]
    cause = f"{keyword} cannot be of type {type(value).__name__}"
    raise InputError(Problem(cause, "Give it as the option takes it"))


class _Witness:
    def __init__(self, fixtures: Sequence[object]) -> None:
        self._fixtures = fixtures
        self.controller: Controller | None = None
        self.interrupted = False

    def pytest_configure(self, config: pytest.Config) -> None:
        for each in self._fixtures:  # Only now, since the plugin that comes later wins.
            config.pluginmanager.register(each)

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        plugins = session.config.pluginmanager.get_plugins()
        self.controller = next((it for it in plugins if isinstance(it, Controller)), None)

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self.interrupted = not isinstance(excinfo.value, pytest.Session.Interrupted)


def _run_pytest(words: Sequence[str], fixtures: Sequence[object], verbose: bool) -> list[Run]:
    """In this process, but with no setting, conftest.py or plugin of the caller's."""
    alone = ["-c", os.devnull, f"--rootdir={Path.cwd()}", "--noconftest", "--assert=plain"]
    alone += ["--disable-plugin-autoload", "-p", plugin.__name__, "--capture=no"]
    alone += ["-p", "no:cacheprovider", "-p", "no:faulthandler", "-p", "no:logging"]
    witness, output, errors = _Witness(fixtures), io.StringIO(), io.StringIO()
    with (
        _own_environment(),
        redirect_stderr(errors),
        redirect_stdout(sys.stdout if verbose else output),
    ):
        status = pytest.main([*alone, *words], plugins=[witness])
    if witness.interrupted:
        raise KeyboardInterrupt
    if status == pytest.ExitCode.USAGE_ERROR:
        said = re.sub(r"\x1b\[[\d;]*m", "", errors.getvalue())
        refused = re.search(r": error: (.*)", said)
        raise GlossobenchError(refused[1] if refused else re.sub("(?m)^ERROR: ", "", said).strip())
    controller = witness.controller
    if controller and controller.mishaps:
        raise GlossobenchError("\n".join(controller.mishaps))
    finished = [each.run for each in controller.finished] if controller else []
    if status == pytest.ExitCode.NO_TESTS_COLLECTED:
        skips = [it for run in finished for it in run.scorecard.skips_by_reason()]
        why = "; ".join(skips) or "`modes` and `k` select none, or those selected need a model"
        raise InputError(Problem("no case was run", why[0].upper() + why[1:]))
    if not finished or status == pytest.ExitCode.INTERNAL_ERROR:
        last = (output.getvalue() + errors.getvalue()).splitlines()[-_LINES_SHOWN:]
        raise GlossobenchError("\n".join(["The run did not finish.", *last]))
    return [load_run(each.folder) for each in finished if each.folder]


@contextmanager
def _own_environment() -> Iterator[None]:
    outer = {name: os.environ.pop(name) for name in _OF_OTHER_RUNS if name in os.environ}
    try:
        yield
    finally:
        os.environ.update(outer)


def _faults(run: Run) -> Iterator[str]:
    card = run.scorecard
    failed = {gate.name: gate.reason for gate in card.gates if gate.status == "failed"}
    if outage := outage_gate(run):
        failed[outage.name] = outage.reason
    yield from (f"the gate {name} failed. {reason}" for name, reason in failed.items())
    if not card.complete:
        yield f"the run is incomplete ({card.extent})"
