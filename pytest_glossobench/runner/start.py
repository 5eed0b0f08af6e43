"""Joins a pytest run that named a language."""

import atexit
import gc
import re

import pytest

from pytest_glossobench.core.registry import all_modes
from pytest_glossobench.runner.bench import bench_of
from pytest_glossobench.runner.collection import Collection
from pytest_glossobench.runner.controller import Controller
from pytest_glossobench.runner.execution import Execution
from pytest_glossobench.runner.ledger import Ledger
from pytest_glossobench.runner.terminal import Terminal


def start(config: pytest.Config) -> None:
    plugins: list[object] = [FewerCollections(config)]
    bench = bench_of(config)
    _declare_markers(config)
    plugins += [Collection(bench), Execution(bench)]
    if not hasattr(config, "workerinput"):
        ledger = Ledger(bench)
        controller = Controller(bench, ledger)
        plugins += [ledger, controller, Terminal(bench, ledger, controller)]
        if config.getoption("dist", "no") != "no":
            from pytest_glossobench.runner.distribution import Distribution

            plugins.append(Distribution(bench, ledger))
    for plugin in plugins:
        config.pluginmanager.register(plugin, f"glossobench-{type(plugin).__name__.lower()}")


def _declare_markers(config: pytest.Config) -> None:
    markers = {"glossobench": "every benchmark case"}
    for mode in all_modes().values():
        markers[mode.name] = mode.description
        for shared in mode.markers:
            markers[shared] = f"any {shared} mode"
    for name, description in markers.items():
        config.addinivalue_line("markers", f"{name}: {description}")

    def underscored(word: re.Match[str]) -> str:
        name = word[0].replace("-", "_")
        return name if name in markers else word[0]

    config.option.markexpr = re.sub(r"[\w-]+", underscored, config.option.markexpr)


_OBJECTS_BETWEEN_COLLECTIONS = 100_000


class FewerCollections:
    def __init__(self, config: pytest.Config) -> None:
        usual = gc.get_threshold()
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS, *usual[1:])
        config.add_cleanup(lambda: gc.set_threshold(*usual))
        config.add_cleanup(gc.unfreeze)
        atexit.register(gc.freeze)

    def pytest_unconfigure(self, config: pytest.Config) -> None:
        if not config.args:  # With users' own tests, pytest's last search may find their leaks.
            gc.freeze()
