"""Prompts are Jinja templates, which a run stores so that it can be replayed as it was asked.

A stored template is a stranger's data. So a template may only print, test and loop over the values
that it is given: it has no calls, no arithmetic and no includes.
"""

from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from pathlib import Path

import jinja2
from jinja2 import nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment

from pytest_glossobench.errors import InputError, Problem

_ALLOWED = (
    *(nodes.Template, nodes.Output, nodes.Literal, nodes.Name, nodes.Getattr, nodes.Filter),
    *(nodes.If, nodes.CondExpr, nodes.Compare, nodes.Operand, nodes.Not, nodes.And, nodes.Or),
    nodes.For,
)
_FILTERS = ("join", "length", "lower", "map", "upper")
_DEEPEST_LOOPS, _LONGEST_FILTER_CHAIN = 2, 3


class Prompts:
    """Templates by name, which is their file's without its suffix."""

    def __init__(self, files: Iterable[Path], stored: Mapping[str, str] | None = None) -> None:
        """A run's `stored` template takes the place of the installed one."""
        self.sources = {
            file.stem: stored[file.stem] if stored and file.stem in stored else _read(file)
            for file in files
        }

    def render(self, name: str, /, **values: object) -> str:
        try:
            return _compiled(self.sources[name]).render(values).strip()
        except (jinja2.TemplateError, TypeError, RecursionError, SyntaxError) as error:
            cause = f"the prompt template {name!r} cannot be used ({error})"
            raise InputError(Problem(cause, "Restore or correct it")) from None


@cache
def _read(file: Path) -> str:
    return file.read_text("utf-8")


@lru_cache(maxsize=256)
def _compiled(source: str) -> jinja2.Template:
    environment = ImmutableSandboxedEnvironment(
        undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.globals.clear()
    environment.filters = {name: environment.filters[name] for name in (*_FILTERS, "tojson")}
    tree = environment.parse(source)
    _check(tree)
    return environment.from_string(tree)


def _check(node: nodes.Node, loops: int = 0, filters: int = 0) -> None:
    """Nested loops and chained joins are limited, since each multiplies the size of the text."""
    loops += isinstance(node, nodes.For)
    filters += isinstance(node, nodes.Filter)
    if not isinstance(node, _ALLOWED) or loops > _DEEPEST_LOOPS or filters > _LONGEST_FILTER_CHAIN:
        raise jinja2.TemplateError(f"line {node.lineno} does more than print, test and loop")
    for child in node.iter_child_nodes():
        _check(child, loops, filters)
