"""Every use of pytest's and xdist's private names. `make compat` tests them on both ends of the
supported range. Each does something for which there is no public way."""

from collections.abc import Container, Sequence
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest
from _pytest.mark.expression import Expression
from xdist.scheduler import LoadScheduling

_KEPT = ("name", "parent", "config", "session", "path", "location", "_id", "_nodeid", "_obj")
_INHERITED = ("keywords", "own_markers", "extra_keyword_matches", "stash", "_store")


class ModuleInMemory(pytest.Module):
    def make_module(self) -> ModuleType:
        raise NotImplementedError

    def _getobj(self) -> ModuleType:
        return self.make_module()


class SizedScheduling(LoadScheduling):  # type: ignore[misc]
    def how_many(self, proposed: int) -> int:
        """Of the pending items, to send to a worker now."""
        raise NotImplementedError

    def _send_tests(self, node: Any, num: int) -> None:
        if self.pending:
            super()._send_tests(node, self.how_many(num))


def fixture_definitions(node: pytest.Collector, name: str) -> Sequence[pytest.FixtureDef[Any]]:
    """Before there are items. The first is the one that the others replace."""
    return node.session._fixturemanager.getfixturedefs(name, node) or ()


def apply_root_conftest(config: pytest.Config, path: Path) -> None:
    """Lets its hooks see the items of a file that lies elsewhere, or only on another machine."""
    by_folder = config.pluginmanager._dirpath2confmods
    by_folder.setdefault(
        path.parent if path.is_file() else path, by_folder.get(config.rootpath, [])
    )


def selects(expression: str, markers: Container[str]) -> bool:
    """Whether `-m` would take an item with these markers."""
    try:
        compiled = Expression.compile(expression)
    except SyntaxError:  # pytest reports it.
        return False
    return compiled.evaluate(lambda name, /, **_: name in markers)


def slim(item: pytest.Function, like: pytest.Function) -> None:
    """Until its turn. `like` is an item that differs from it only in its case."""
    shared = like.callspec
    item.callspec = replace(item.callspec, indices=shared.indices, _arg2scope=shared._arg2scope)
    # As after a test has run. pytest makes both afresh when it runs one in that state.
    item._request, item.funcargs = False, None  # type: ignore[assignment]


def hollow(item: pytest.Item) -> None:
    """A finished item keeps only its name, place and function."""
    item.__dict__ = {name: value for name, value in vars(item).items() if name in _KEPT}
    for name in _INHERITED:
        setattr(item, name, getattr(item.parent, name))
