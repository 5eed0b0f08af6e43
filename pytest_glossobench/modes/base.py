"""What a mode is. A module of this package, or another package's, lists its own in `MODES`."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, TypeVar

from pytest_glossobench.language.cases import Case
from pytest_glossobench.language.config import Control
from pytest_glossobench.language.language import Language
from pytest_glossobench.models.dialogue import READER, WRITER, Dialogue
from pytest_glossobench.models.settings import ModelSettings
from pytest_glossobench.modes.outcome import Outcome, Record, Summary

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

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.language = setup.language

    @abstractmethod
    def skip_reason(self) -> str | None:
        """The data or model that it lacks, if any."""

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

    def seats(self, case: CaseT) -> Mapping[str, ModelSettings]:
        """The models of seats other than the writer's and the reader's."""
        return {}

    def score_against(self, outcome: Outcome, other: CaseT) -> float | None:
        """For the chance control: the answer's score on another case's gold. None opts out."""
        return None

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
