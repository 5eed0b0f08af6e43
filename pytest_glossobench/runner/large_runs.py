"""Keeps a run of very many cases within a laptop's memory.

pytest holds some 8 kB for each test until it exits. Here that is let go as soon as it has served.
A smaller run is left as pytest made it, since other plugins may look back at its items.
"""

from collections.abc import Container, Generator
from dataclasses import replace
from typing import Any

import pytest
from pydantic import BaseModel

LARGE = 20_000
"""Rows and other cases of one language."""

_INHERITED = ("keywords", "own_markers", "extra_keyword_matches", "stash", "_store")
_DROPPED = ("callspec", "funcargs", "_request", "_report_sections", "user_properties")
_field_sets: dict[frozenset[str], set[str]] = {}


def share_field_set(record: BaseModel) -> None:
    """pydantic's note of which fields were given is half of a frozen record's size."""
    own = record.model_fields_set
    object.__setattr__(
        record, "__pydantic_fields_set__", _field_sets.setdefault(frozenset(own), own)
    )


def slim(item: pytest.Function, like: pytest.Function) -> None:
    """Until its turn. `like` is an item that differs from it only in its case."""
    shared = like.callspec
    item.callspec = replace(item.callspec, indices=shared.indices, _arg2scope=shared._arg2scope)
    # As after a test has run. pytest makes both afresh when it runs one in that state.
    vars(item).update(_request=False, funcargs=None)


class LargeRun:
    def __init__(self, config: pytest.Config, modules: Container[str]) -> None:
        self._config, self._modules = config, modules
        self._keywords: dict[str, Any] = {"glossobench": 1}

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        """A finished item keeps only its name and place."""
        if not (module := item.parent) or module.nodeid not in self._modules:
            return (yield)
        kept = {name: value for name, value in vars(item).items() if name not in _DROPPED}
        result = yield
        item.__dict__ = kept | {name: getattr(module, name) for name in _INHERITED}
        return result

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> Generator[None]:
        """The terminal keeps every report, though only --durations reads the silent ones."""
        yield
        if not report.passed or report.nodeid.partition("::")[0] not in self._modules:
            return
        report.keywords = self._keywords
        terminal = self._config.pluginmanager.get_plugin("terminalreporter")
        silent = terminal.stats.get("") if terminal else None
        if silent and silent[-1] is report and self._config.option.durations is None:
            silent.pop()
