"""What a scorecard holds of a study: many languages, each scored on its own rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from pydantic import JsonValue

from pytest_glossobench.core.outcome import Estimate
from pytest_glossobench.core.score import Score
from pytest_glossobench.frozen import Frozen
from pytest_glossobench.language.language import Language
from pytest_glossobench.language.study import GroupKey
from pytest_glossobench.metrics.paired import Difference

TRANSMISSION_ERROR = "transmission_error"


class GroupScore(Estimate):
    details: dict[str, JsonValue] = {}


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
    """Two conditions at the last time that they share. `diff` is `a` minus `b`."""

    measure: str
    a: str
    b: str
    time: str | None
    n_a: int
    n_b: int


class Study(Frozen):
    by: tuple[str, ...]
    time: str | None
    unit: str | None
    measures: tuple[str, ...]
    """Those that at least one language has."""
    groups: tuple[Group, ...]
    points: tuple[StudyPoint, ...]
    tests: tuple[StudyTest, ...]
    scores: tuple[Score, ...] = ()
    """Means over the languages, of the measures that are no mode. They join the run's scores."""

    def rows(self) -> list[dict[str, object]]:
        """A row a language."""
        return [{**group.key, "n": group.n, **group.measures} for group in self.groups]


@dataclass(frozen=True)
class MadeLanguages:
    """The languages that a mode's cases made, for the run to study."""

    corpus: Language
    """Their rows, under a config with a `study`."""
    measures: Mapping[GroupKey, Mapping[str, float]] = field(default_factory=dict)
    """Figures of the mode's own for each."""
