"""What loading has to say about a language's files."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from pytest_glossobench.errors import InputError, Problem

_SHOWN_ALIKE = 5


@dataclass
class Findings:
    errors: list[Problem] = field(default_factory=list)
    """These stop a run."""
    flaws: list[Problem] = field(default_factory=list)
    """These fail `validate`. A run goes on, so that a language can be tried in mid-edit."""
    notes: list[str] = field(default_factory=list)

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """Keep a block's error and go on, so that one pass finds every problem."""
        try:
            yield
        except InputError as error:
            self.errors += error.problems


def condensed(problems: Iterable[Problem]) -> list[Problem]:
    """In file order. A mistake made on every row is shown a few times, then counted."""
    alike: defaultdict[tuple[str, str], list[Problem]] = defaultdict(list)
    for problem in dict.fromkeys(problems):
        alike[_place(problem)[0], problem.cause].append(problem)
    shown = []
    for same in alike.values():
        shown += same[:_SHOWN_ALIKE]
        if more := len(same[_SHOWN_ALIKE:]):
            shown[-1] = replace(shown[-1], cause=f"{shown[-1].cause} (and {more:,} more times)")
    return sorted(shown, key=_place)


def _place(problem: Problem) -> tuple[str, int]:
    return (str(problem.source.path), problem.source.line or 0) if problem.source else ("", 0)
