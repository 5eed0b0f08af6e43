"""The errors that reach users."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path


class GlossobenchError(Exception):
    """Root of every error that is shown as a message rather than a traceback."""


@dataclass(frozen=True, slots=True)
class Source:
    """A place in a user's file; lines count from 1."""

    path: Path
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.path}:{self.line}" if self.line else str(self.path)


@dataclass(frozen=True, slots=True)
class Problem:
    """One thing wrong with a user's input, and what to do about it."""

    cause: str
    remedy: str
    source: Source | None = None

    def __str__(self) -> str:
        place = f"{self.source}: " if self.source else ""
        return f"{place}{self.cause}. {self.remedy}."


class InputError(GlossobenchError):
    """Bad input. It carries every problem found, so that one pass fixes them all."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__("\n".join(map(str, problems)))
        self.problems = problems


def raise_if_any(problems: Iterable[Problem]) -> None:
    if found := tuple(problems):
        raise InputError(*found)
