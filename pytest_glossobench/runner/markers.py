"""The modes as markers, and what `-m` makes of them."""

import re
from difflib import get_close_matches

import pytest

from pytest_glossobench.core.registry import all_modes
from pytest_glossobench.runner.pytest_private import selects

_EVERY_CASE = "glossobench"
_WORD = re.compile(r"[\w-]+")


def markers_of(mode: str) -> tuple[str, ...]:
    return _EVERY_CASE, mode, *all_modes()[mode].markers


def declare_markers(config: pytest.Config) -> None:
    for name, description in _descriptions().items():
        config.addinivalue_line("markers", f"{name}: {description}")


def accept_hyphens(config: pytest.Config) -> None:
    markers = _descriptions()

    def underscored(word: re.Match[str]) -> str:
        name = word[0].replace("-", "_")
        return name if name in markers else word[0]

    config.option.markexpr = _WORD.sub(underscored, config.option.markexpr)


def selected_modes(config: pytest.Config) -> list[str]:
    """Those that `-m` asks for; none without it."""
    return [mode for mode in all_modes() if selects(config.option.markexpr, markers_of(mode))]


def refuse_mistyped(config: pytest.Config, gated: bool) -> None:
    """`-m "compression or expresivity"` would otherwise leave a mode and its gates out."""
    declared = {re.split(r"[:(]", line)[0].strip() for line in config.getini("markers")}
    only_cases = config.args_source != pytest.Config.ArgsSource.ARGS
    for name in _WORD.findall(config.option.markexpr):
        asks = selects(config.option.markexpr, (_EVERY_CASE, name)) and not selects(
            config.option.markexpr, [_EVERY_CASE]
        )
        if name in declared or not asks:
            continue
        near = get_close_matches(name, _descriptions(), n=1, cutoff=0.75)
        # It may be an undeclared marker of the user's own, so one sign alone is not enough.
        if bool(near) + gated + only_cases > 1:
            remedy = f"The nearest is {near[0]!r}" if near else "pytest --markers lists them"
            raise pytest.UsageError(f"-m names {name!r}, which is no mode or marker. {remedy}.")


def _descriptions() -> dict[str, str]:
    markers = {_EVERY_CASE: "every benchmark case"}
    for mode in all_modes().values():
        markers[mode.name] = mode.description
        markers |= {shared: f"any {shared} mode" for shared in mode.markers}
    return markers
