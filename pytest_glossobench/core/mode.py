"""What a mode is. A module lists its own in `MODES`."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

from pytest_glossobench.core.blocks import Block
from pytest_glossobench.core.outcome import Outcome, Record, Summary
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.core.study import MadeLanguages
from pytest_glossobench.language.cases import Case
from pytest_glossobench.language.config import Control
from pytest_glossobench.language.fields import ConfigSection
from pytest_glossobench.language.language import Language
from pytest_glossobench.models.dialogue import READER, WRITER, Dialogue
from pytest_glossobench.models.settings import ModelSettings
from pytest_glossobench.templating import Prompts

CaseT = TypeVar("CaseT", bound=Case)
AnswerT = TypeVar("AnswerT")

NO_MODEL = "needs a model: set decoder_model or --glossobench-decoder"


@dataclass(frozen=True)
class Setup:
    """The conditions under which a mode runs."""

    language: Language
    has_writer: bool = False
    has_reader: bool = False
    control: Control | None = None
    repeat: int = 0
    fixtures: Mapping[str, Any] = field(default_factory=dict)
    """The values of `Mode.fixtures` inside a test; empty when collecting or rescoring."""
    serves: frozenset[tuple[str, str]] = frozenset()
    """Pairs of a seat and something that its back end serves."""

    @classmethod
    def of(
        cls, language: Language, models: Mapping[str, Mapping[str, Any]], **fixtures: Any
    ) -> "Setup":
        """From each seat's model, as it describes itself."""
        serves = frozenset(
            (seat, kind)
            for seat in (WRITER, READER)
            for kind in models.get(seat, {}).get("serves", ())
        )
        return cls(language, WRITER in models, READER in models, fixtures=fixtures, serves=serves)

    def can(self, seat: str | None, kind: str) -> bool:
        """Whether the writer or the reader serves `score`, `classify` or `grammar`."""
        return (seat, kind) in self.serves

    @property
    def seed(self) -> int:
        return self.language.config.seed + self.repeat

    @property
    def reader_else_writer(self) -> str | None:
        return READER if self.has_reader else WRITER if self.has_writer else None

    @property
    def writer_else_reader(self) -> str | None:
        return WRITER if self.has_writer else self.reader_else_writer


class Mode(ABC, Generic[CaseT, AnswerT]):
    """One way to test a language. `converse` or `score` raises `NoAnswer` to give an `error`."""

    name: ClassVar[str]
    description: ClassVar[str]
    markers: ClassVar[tuple[str, ...]] = ()
    """Markers beside `name` and `glossobench`."""
    controls: ClassVar[tuple[Control, ...]] = ()
    """The controls that it honours when `Setup.control` names one."""
    fixtures: ClassVar[tuple[str, ...]] = ()
    pass_fail: ClassVar[bool] = False
    """Scores are 0 or 1, so the interval is Wilson's."""
    repeatable: ClassVar[bool] = True
    """Whether the config's `seeds` runs it again."""
    score_range: ClassVar[tuple[float, float]] = (0.0, 1.0)
    """Higher is better, and an error scores the lower end."""
    config_keys: ClassVar[type[ConfigSection] | None] = None
    """Its fields, which all need a default, become keys of `config.yaml`."""
    prompt_files: ClassVar[tuple[Path, ...]] = ()
    """The templates that `self.prompts` renders. A run stores them."""
    order: ClassVar[int] = 100
    """Its place among this package's modes."""
    optional: ClassVar[bool] = False
    """Whether it runs only when the config's `also` names it."""
    in_preset: ClassVar[bool] = False
    """Whether `preset: local` names it in `also`."""
    part_of_ms: ClassVar[bool] = False
    sees_meaning: ClassVar[bool] = False
    """Whether its score falls when a message says something other than its meaning."""
    graded: ClassVar[bool] = False
    """Whether its answers are readings that people can grade."""
    shows_details: ClassVar[bool] = False
    """Whether `report` shows its records' details, so that the list of cases need not."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.language = setup.language

    @cached_property
    def prompts(self) -> Prompts:
        return Prompts(self.prompt_files, self.language.templates)

    @abstractmethod
    def skip_reason(self) -> str | None:
        """The data or model that it lacks, if any."""

    @property
    def asked_for(self) -> bool:
        """False if the language has nothing meant for it, so that skipping it is no news."""
        return True

    @abstractmethod
    def cases(self) -> Sequence[CaseT]: ...

    @abstractmethod
    def converse(self, case: CaseT) -> Dialogue[AnswerT]:
        """Get the case's answer from the models. It may be run more than once."""

    @abstractmethod
    def score(self, case: CaseT, answer: AnswerT) -> Outcome: ...

    def describe(self, case: CaseT) -> tuple[str, str]:
        """The message and what is expected, to show where the outcome gives none."""
        return "", ""

    def cluster_of(self, case: CaseT) -> str | None:
        """Cases of one cluster are not independent, so intervals and tests take them together."""
        return case.cluster

    def seats(self, case: CaseT) -> Mapping[str, ModelSettings]:
        """The models of seats other than the writer's and the reader's."""
        return {}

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

    @property
    def settles(self) -> bool:
        """Whether a case's score depends on the other cases' answers."""
        return False

    def settle(self, outcomes: Mapping[str, Outcome]) -> Mapping[str, Outcome]:
        """The final outcomes by case id, once all are in."""
        return outcomes

    def summarize(self, records: Sequence[Record], summary: Summary) -> Summary:
        """Add the mode's own figures to the mean, interval, counts and controls."""
        return summary

    def relate(self, summary: Summary, others: Mapping[str, Summary]) -> Summary:
        """Add figures that need the other modes' summaries."""
        return summary

    def run_notes(self, records: Sequence[Record]) -> Sequence[str]:
        """Notes on the run as a whole. One that several modes give is shown once."""
        return ()

    def objections(self, records: Sequence[Record]) -> Sequence[str]:
        """Why the run may not be ranked."""
        return ()

    @property
    def weight(self) -> float:
        """In `ms`, if it is part of that."""
        return 1.0

    def written_messages(self, records: Sequence[Record]) -> Mapping[str, str]:
        """What the writer wrote for corpus rows, by id."""
        return {}

    def pairing_key(self, case: CaseT) -> Hashable:
        """What the case asks. Two runs are compared on the cases whose keys are equal."""
        return case.id

    def made_languages(self, records: Sequence[Record]) -> MadeLanguages | None:
        """The languages that its cases made, if any. The run is then a study of them."""
        return None

    @classmethod
    def files(cls, run: Run) -> Mapping[str, str]:
        """Further files for the folder of a run in which it ran, by name."""
        return {}

    @classmethod
    def report(cls, runs: Sequence[Run]) -> Sequence[Block]:
        """Its part of the report on one run or several, of which at least one ran it.

        A `Notice` goes to the top, `Plots` join the other plots, and a `Section` stands alone.
        """
        return ()


AnyMode = Mode[Any, Any]
