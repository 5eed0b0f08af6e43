"""Options and fixtures. Every pytest run imports this module, so all else is imported late."""

import os
from importlib.metadata import entry_points
from typing import Any

import pytest

OPTIONS: dict[str, dict[str, Any]] = {
    "config": {
        "action": "append",
        "metavar": "X",
        "help": "a config file, its folder, or a bundled language's name (repeatable)",
    },
    "model": {"metavar": "SPEC", "help": "the writer, several with commas between, or `none`"},
    "decoder": {
        "metavar": "SPEC",
        "help": "the reader (several with commas), `builtin` or `none`",
    },
    "preset": {
        "choices": ("local", "builtin"),
        "help": "local: settings for a small model; builtin: the built-in reader, and no model",
    },
    "also": {"action": "append", "metavar": "A,B", "help": "further modes to run, or `none`"},
    "lookup": {
        "action": "store_true",
        "default": None,
        "help": "give models each message's own dictionary entries, not the whole word list",
    },
    "learner": {"choices": ("builtin", "model"), "help": "who takes the learnability axis"},
    "out": {"metavar": "DIR", "default": "reports", "help": "where runs go (default: reports)"},
    "id": {"metavar": "NAME", "help": "the run's name (default: from the models)"},
    "cache": {"metavar": "DIR", "help": "the reply cache, or `none` (default: the user's cache)"},
    "fail-on": {
        "choices": ("review", "error", "gate"),
        "default": "error",
        "help": "from which level up the run fails (default: error)",
    },
    "min": {
        "action": "append",
        "metavar": "MODE:VALUE",
        "help": "gate: a floor for a mode, or for ms (repeatable)",
    },
    "baseline": {
        "metavar": "PATH",
        "help": "gate: no significant drop against this run or baseline file; `none` unsets it",
    },
    "save-baseline": {"metavar": "FILE", "help": "write a baseline to commit"},
    "max-rows": {"type": int, "metavar": "N", "help": "test at most N corpus rows"},
    "max-wall-seconds": {"type": float, "metavar": "S", "help": "ask no model after S seconds"},
    "seeds": {"type": int, "metavar": "N", "help": "run each case on N seeds, and give the spread"},
    "langpack": {"metavar": "DIR", "help": "a folder of spec.md, lexicon.tsv and seeds.tsv"},
    "model-kind": {"choices": ("hf", "gguf", "api"), "help": "the writer's back end"},
    "device": {"metavar": "NAME", "help": "cpu, cuda, cuda:N or mps, for every model"},
    "thinking": {"choices": ("auto", "on", "off"), "help": "reasoning, for every model"},
    "batch": {
        "type": int,
        "default": 32,
        "metavar": "N",
        "help": "how many cases are sent to a model together (default: 32)",
    },
    "dry-run": {"action": "store_true", "help": "count requests and tokens, and make none"},
    "trust": {
        "action": "store_true",
        "help": "let the config name python: objects and remote servers",
    },
}

MARKERS = (
    *("glossobench", "compression", "recoverability", "learnability", "task_effectiveness"),
    *("expressivity", "choice", "transparency", "fidelity", "decode", "strict_decode"),
    *("natural_interpret", "roundtrip", "smatch", "coverage", "chain", "veyru", "veyru_baseline"),
    *("newcomer", "newcomer_choice", "drift"),
)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("glossobench", "benchmarks for invented languages")
    for name, settings in OPTIONS.items():
        group.addoption(f"--glossobench-{name}", **settings)


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("glossobench_config") and not config.getoption("help"):
        from pytest_glossobench.runner.start import start

        start(config)
    elif not config.getoption("help"):
        _refuse_idle_gates(config)
        _declare_markers(config)


def _declare_markers(config: pytest.Config) -> None:
    """Loading the modes is slow, so it is done only to describe them or to find added ones."""
    if config.option.markers or entry_points(group="glossobench.modes"):
        from pytest_glossobench.runner.markers import declare_markers

        declare_markers(config)
    else:
        for name in MARKERS:
            config.addinivalue_line("markers", name)


def _refuse_idle_gates(config: pytest.Config) -> None:
    """Those in a project's `addopts` also meet its ordinary runs, and are let be."""
    typed = " ".join(map(str, config.invocation_params.args))
    for name in ("min", "baseline", "save-baseline", "fail-on"):
        given = typed if name == "fail-on" else typed + os.environ.get("PYTEST_ADDOPTS", "")
        if (option := f"--glossobench-{name}") in given:
            raise pytest.UsageError(f"{option} would check nothing. Add --glossobench-config.")


@pytest.fixture(scope="session")
def _glossobench_lineup(request: pytest.FixtureRequest) -> Any:
    from pytest_glossobench.runner.bench import bench_of

    return bench_of(request.config).lineups[getattr(request, "param", 0)]


@pytest.fixture(scope="session")
def language(_glossobench_lineup: Any) -> Any:
    """The `Language` of --glossobench-config."""
    if _glossobench_lineup.folder is None:
        pytest.skip("no language: set --glossobench-config")
    return _glossobench_lineup.folder.language


@pytest.fixture(scope="session")
def decoder(_glossobench_lineup: Any) -> Any:
    """The reader. With none set it is false, and a test that uses it is skipped."""
    return _glossobench_lineup.reader


@pytest.fixture(scope="session")
def encoder(_glossobench_lineup: Any) -> Any:
    """The writer. With none set it is false, and a test that uses it is skipped."""
    return _glossobench_lineup.writer


@pytest.fixture(scope="session")
def reader(
    request: pytest.FixtureRequest, _glossobench_lineup: Any, language: Any, decoder: Any
) -> Any:
    """Reads as recoverability does: `read(message)`, `check(message, meaning, save=None)`."""
    from pytest_glossobench.runner.bench import bench_of
    from pytest_glossobench.runner.reader import Reader

    return Reader(bench_of(request.config), _glossobench_lineup.folder, language, decoder)


@pytest.fixture(scope="session")
def veyru() -> Any:
    """A factory: `veyru(seed, **settings)` is a fresh game."""
    from pytest_glossobench.games.veyru.world import Veyru

    return Veyru
