"""Joins a pytest run that named a language."""

import atexit
import gc
from contextlib import ExitStack

import pytest

from pytest_glossobench.runner.bench import bench_of
from pytest_glossobench.runner.collection import Collection
from pytest_glossobench.runner.controller import Controller
from pytest_glossobench.runner.execution import Execution
from pytest_glossobench.runner.large_runs import LargeRun
from pytest_glossobench.runner.ledger import Ledger
from pytest_glossobench.runner.markers import accept_hyphens, declare_markers
from pytest_glossobench.runner.other_plugins import HtmlColumns, Timeouts
from pytest_glossobench.runner.signals import stopped_as_by_ctrl_c
from pytest_glossobench.runner.terminal import Terminal


def start(config: pytest.Config) -> None:
    plugins: list[object] = [FewerCollections(config)]
    bench = bench_of(config)
    declare_markers(config)
    accept_hyphens(config)
    signals = ExitStack()
    signals.enter_context(stopped_as_by_ctrl_c())
    config.add_cleanup(signals.close)
    plugins += [Collection(bench), Execution(bench), Timeouts()]
    if large := {suite.nodeid for suite in bench.suites if suite.is_large}:
        plugins.append(LargeRun(config, large))
    if not hasattr(config, "workerinput"):
        ledger = Ledger(bench)
        controller = Controller(bench, ledger)
        plugins += [ledger, controller, Terminal(bench, ledger, controller), HtmlColumns()]
        if config.getoption("dist", "no") != "no":
            from pytest_glossobench.runner.distribution import Distribution

            plugins.append(Distribution(bench, ledger))
    for plugin in plugins:
        config.pluginmanager.register(plugin, f"glossobench-{type(plugin).__name__.lower()}")


_OBJECTS_BETWEEN_COLLECTIONS = 100_000


class FewerCollections:
    """Freezing cannot be undone object by object, so a caller's process is spared it."""

    def __init__(self, config: pytest.Config) -> None:
        usual = gc.get_threshold()
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS, *usual[1:])
        config.add_cleanup(lambda: gc.set_threshold(*usual))
        self._freezes = not (config.invocation_params.plugins or gc.get_freeze_count())
        if self._freezes:
            config.add_cleanup(gc.unfreeze)
            atexit.unregister(gc.freeze)
            atexit.register(gc.freeze)

    def pytest_unconfigure(self, config: pytest.Config) -> None:
        # With users' own tests, pytest's last search may find their leaks.
        if self._freezes and not config.args:
            gc.freeze()
