"""What a scorecard holds of a study: many languages, each scored on its own rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from pydantic import JsonValue

from pytest_glossobench.core.outcome import Estimate
from pytest_glossobench.core.score import Score
from pytest_glossobench.frozen import Frozen, Mixed
from pytest_glossobench.language.language import Language
from pytest_glossobench.language.study import GroupKey, natural_order
from pytest_glossobench.metrics.paired import Difference
from pytest_glossobench.metrics.structure import Measure

TRANSMISSION_ERROR = "transmission_error"


class GroupScore(Estimate):
    details: Mixed[dict[str, JsonValue]] = {}


class Group(Frozen):
    """One language: a line of `groups.csv`."""

    key: dict[str, str]
    condition: str
    """Its key, less its time and its unit, in words."""
    n: int
    measures: dict[str, float | None]
    axes: dict[str, GroupScore]
    """Each mode's score with its interval over the language's rows, and the mode's own figures."""


class StudyPoint(Frozen):
    """One condition at one time."""

    condition: str
    time: str | None
    languages: int
    measures: dict[str, Estimate]
    """Means over units. A lone language has its own interval, if any."""


class StudyTest(Difference):
    """Two conditions on their slopes, or at the last time that they share: `a` minus `b`."""

    measure: str
    of: Literal["level", "slope"] = "level"
    a: str
    b: str
    time: str | None
    n_a: int
    n_b: int
    means: tuple[float, float] | None = None
    """Of the units of `a`, and of `b`."""


class Study(Frozen):
    by: tuple[str, ...]
    time: str | None
    unit: str | None
    order: tuple[str, ...] = ()
    """Of the times. Where a stored study has none, `times` gives it."""
    measures: tuple[str, ...]
    """Those that at least one language has."""
    own: tuple[str, ...] = ()
    """Those of them that are the user's own columns."""
    groups: tuple[Group, ...]
    points: tuple[StudyPoint, ...]
    tests: tuple[StudyTest, ...]
    """On levels. `core.trends` derives the other tests from `groups`."""
    scores: tuple[Score, ...] = ()
    """Means over the languages, of the measures that are no mode. They join the run's scores."""

    @property
    def times(self) -> tuple[str, ...]:
        known = {point.time for point in self.points if point.time}
        return self.order or tuple(sorted(known, key=natural_order))

    def time_of(self, group: Group) -> str | None:
        return group.key[self.time] if self.time else None

    def unit_of(self, group: Group) -> GroupKey:
        """The replicate that a language belongs to: all of its key but the time."""
        return tuple(value for column, value in group.key.items() if column != self.time)

    def rows(self) -> list[dict[str, object]]:
        """A row a language."""
        return [beside(group.key, {"n": group.n, **group.measures}) for group in self.groups]


def beside(key: Mapping[str, str], figures: Mapping[str, object]) -> dict[str, object]:
    """One row. The user's columns keep their names, so `n` beside an `n` is `n_measured`."""
    row: dict[str, object] = dict(key)
    for name, value in figures.items():
        column = name
        while column in row:
            column += "_measured"
        row[column] = value
    return row


@dataclass(frozen=True)
class MadeLanguages:
    """The languages that a mode's cases made, for the run to study."""

    corpus: Language
    """Their rows, under a config with a `study`."""
    measures: Mapping[GroupKey, Mapping[str, float]] = field(default_factory=dict)
    """Figures of the mode's own for each."""
    about: Mapping[str, Measure] = field(default_factory=dict)
    """What those figures are."""
