"""The optional parts of a mode, a class for each concern. `Mode` has them all, with defaults."""

from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import ClassVar, Generic, TypeVar

from pytest_glossobench.core.account import Cause
from pytest_glossobench.core.blocks import Block
from pytest_glossobench.core.outcome import Outcome, Record, Summary
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.core.study import MadeLanguages
from pytest_glossobench.language.cases import Case
from pytest_glossobench.language.config import Control
from pytest_glossobench.language.fields import ConfigSection
from pytest_glossobench.metrics.structure import Measure
from pytest_glossobench.models.settings import ModelSettings

CaseT = TypeVar("CaseT", bound=Case)


class Selection:
    """When it runs."""

    optional: ClassVar[bool] = False
    """Whether it runs only when the config's `also` names it."""
    in_preset: ClassVar[bool] = False
    """Whether `preset: local` names it in `also`."""
    for_pairs: ClassVar[bool] = False
    """Whether a config with `pairs` runs it unasked."""
    markers: ClassVar[tuple[str, ...]] = ()
    """Markers beside `name` and `glossobench`."""
    order: ClassVar[int] = 100
    """Its place among this package's modes."""

    @property
    def asked_for(self) -> bool:
        """False if the language has nothing meant for it, so that skipping it is no news."""
        return True


class Needs(Generic[CaseT]):
    """What it uses beside the language, the writer and the reader."""

    config_keys: ClassVar[type[ConfigSection] | None] = None
    """Its fields, which all need a default, become keys of `config.yaml`."""
    prompt_files: ClassVar[tuple[Path, ...]] = ()
    """The templates that `self.prompts` renders. A run stores them."""
    fixtures: ClassVar[tuple[str, ...]] = ()

    def seats(self, case: CaseT) -> Mapping[str, ModelSettings]:
        """The models of seats other than the writer's and the reader's."""
        return {}


class Statistics(Generic[CaseT]):
    """How its scores are averaged, and paired with another run's."""

    pass_fail: ClassVar[bool] = False
    """Scores are 0 or 1, so the interval is Wilson's."""
    score_range: ClassVar[tuple[float, float]] = (0.0, 1.0)
    """Higher is better, and an error scores the lower end."""
    repeatable: ClassVar[bool] = True
    """Whether the config's `seeds` runs it again."""
    of_messages: ClassVar[bool] = False
    """Whether it scores the messages as they stand, with no reader or learner."""
    rests_on: ClassVar[tuple[str, ...]] = ()
    """The config keys in which two studies must agree for its scores to be compared."""

    def cluster_of(self, case: CaseT) -> str | None:
        """Cases of one cluster are not independent, so intervals and tests take them together."""
        return case.cluster

    def pairing_key(self, case: CaseT) -> Hashable:
        """What the case asks. Two runs are compared on the cases whose keys are equal."""
        return case.id

    def left_out(self) -> Mapping[str, Cause]:
        """The ids of what the language has for it and `cases` omits, each with the cause."""
        return {}

    @property
    def settles(self) -> bool:
        """Whether a case's score depends on the other cases' answers."""
        return False

    def settle(self, outcomes: Mapping[str, Outcome]) -> Mapping[str, Outcome]:
        """The final outcomes by case id, once all are in."""
        return outcomes


class Controls(Generic[CaseT]):
    """What its score is read against."""

    controls: ClassVar[tuple[Control, ...]] = ()
    """The controls that it honours when `Setup.control` names one."""

    def score_against(self, outcome: Outcome, other: CaseT) -> float | None:
        """For the chance control: the answer's score on another case's gold. None opts out."""
        return None

    def free_controls(self, case: CaseT, outcome: Outcome) -> Mapping[str, float]:
        """What the case earns with no model, by control. A `chance` here replaces the usual one."""
        return {}

    @property
    def remedy(self) -> str:
        """What to do when its reader cannot see the language."""
        return "Name a stronger reader or, for a small one, set `preset: local`"


class Contribution:
    """What it adds to the scorecard beyond its own line."""

    part_of_ms: ClassVar[bool] = False
    sees_meaning: ClassVar[bool] = False
    """Whether its score falls when a message says something other than its meaning."""

    @property
    def weight(self) -> float:
        """In `ms`, if it is part of that."""
        return 1.0

    def run_notes(self, records: Sequence[Record]) -> Sequence[str]:
        """Notes on the run as a whole. One that several modes give is shown once."""
        return ()

    def objections(self, records: Sequence[Record]) -> Sequence[str]:
        """Why the run may not be ranked."""
        return ()

    def written_messages(self, records: Sequence[Record]) -> Mapping[str, str]:
        """What the writer wrote for corpus rows, by id."""
        return {}

    language_measures: ClassVar[Mapping[str, Measure]] = {}
    """Its own figures for each of the languages that it makes. Gates may name them."""

    def made_languages(self, records: Sequence[Record]) -> MadeLanguages | None:
        """The languages that its cases made, if any. The run is then a study of them."""
        return None


class Reporting(Generic[CaseT]):
    """What it shows beside its score."""

    graded: ClassVar[bool] = False
    """Whether its answers are readings that people can grade."""
    shows_details: ClassVar[bool] = False
    """Whether `report` shows its records' details, so that the list of cases need not."""
    has_marks: ClassVar[bool] = False
    """Whether its records point to faults in their text, which baselines then hold."""

    def describe(self, case: CaseT) -> tuple[str, str]:
        """The message and what is expected, to show where the outcome gives none."""
        return "", ""

    def summarize(self, records: Sequence[Record], summary: Summary) -> Summary:
        """Add the mode's own figures to the mean, interval, counts and controls."""
        return summary

    def relate(self, summary: Summary, others: Mapping[str, Summary]) -> Summary:
        """Add figures that need the other modes' summaries."""
        return summary

    @classmethod
    def report(cls, runs: Sequence[Run]) -> Sequence[Block]:
        """Its part of the report on one run or several, of which at least one ran it.

        A `Notice` goes to the top, `Plots` join the other plots, and a `Section` stands alone.
        """
        return ()

    @classmethod
    def files(cls, run: Run) -> Mapping[str, str]:
        """Further files for the folder of a run in which it ran, by name."""
        return {}
