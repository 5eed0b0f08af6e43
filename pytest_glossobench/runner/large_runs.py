"""Keeps a run of very many cases within a laptop's memory.

pytest holds some 8 kB for each test until it exits. Here that is let go as soon as it has served.
A smaller run is left as pytest made it, since other plugins may look back at its items.
"""

from collections.abc import Container, Generator

import pytest
from pydantic import BaseModel

from pytest_glossobench.runner.pytest_private import hollow

LARGE = 20_000
"""Rows and other cases of one language."""

_field_sets: dict[frozenset[str], set[str]] = {}


def share_field_set(record: BaseModel) -> None:
    """pydantic's note of which fields were given is half of a frozen record's size."""
    own = record.model_fields_set
    object.__setattr__(
        record, "__pydantic_fields_set__", _field_sets.setdefault(frozenset(own), own)
    )


class LargeRun:
    def __init__(self, config: pytest.Config, modules: Container[str]) -> None:
        self._config, self._modules = config, modules
        self._first: dict[str, pytest.TestReport] = {}

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        result = yield
        if item.parent and item.parent.nodeid in self._modules:
            hollow(item)
        return result

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> Generator[None]:
        """The terminal keeps every report. Where it only counts them, one can stand for all."""
        yield
        terminal = self._config.pluginmanager.get_plugin("terminalreporter")
        if not (terminal and report.passed and report.nodeid.partition("::")[0] in self._modules):
            return
        if self._config.option.durations is None and not {"p", "P"} & set(terminal.reportchars):
            for category, reports in terminal.stats.items():
                if reports and reports[-1] is report:
                    reports[-1] = self._first.setdefault(category, report)
