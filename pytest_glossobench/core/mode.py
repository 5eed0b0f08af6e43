"""What a mode is. A module lists its own in `MODES`."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar

from pytest_glossobench.core import mode_parts as optional
from pytest_glossobench.core.mode_parts import CaseT as CaseT
from pytest_glossobench.core.outcome import Outcome
from pytest_glossobench.language.config import Control
from pytest_glossobench.language.language import Language
from pytest_glossobench.models.dialogue import BUILTIN, READER, WRITER, Dialogue
from pytest_glossobench.templating import Prompts

AnswerT = TypeVar("AnswerT")

NO_MODEL = "needs a model: set decoder_model or --glossobench-decoder"


@dataclass(frozen=True)
class Setup:
    """The conditions under which a mode runs."""

    language: Language
    has_writer: bool = False
    has_reader: bool = False
    """A language model, and so not the built-in reader."""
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
        has_reader = READER in models and (READER, BUILTIN) not in serves
        return cls(language, WRITER in models, has_reader, fixtures=fixtures, serves=serves)

    def can(self, seat: str | None, kind: str) -> bool:
        """Whether the writer or the reader serves `score`, `classify` or `grammar`."""
        return (seat, kind) in self.serves

    @property
    def seed(self) -> int:
        return self.language.config.seed + self.repeat

    @property
    def any_reader(self) -> str | None:
        """For a mode that the built-in reader can take."""
        return READER if self.has_reader else BUILTIN if self.can(READER, BUILTIN) else None

    @property
    def reader_else_writer(self) -> str | None:
        return READER if self.has_reader else WRITER if self.has_writer else None

    @property
    def writer_else_reader(self) -> str | None:
        return WRITER if self.has_writer else self.reader_else_writer


class Mode(
    optional.Selection,
    optional.Needs[CaseT],
    optional.Statistics[CaseT],
    optional.Controls[CaseT],
    optional.Contribution,
    optional.Reporting[CaseT],
    ABC,
    Generic[CaseT, AnswerT],
):
    """One way to test a language: two names and four methods. The rest is optional.

    `converse` or `score` raises `NoAnswer` to give an `error`.
    """

    name: ClassVar[str]
    description: ClassVar[str]

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.language = setup.language

    @cached_property
    def prompts(self) -> Prompts:
        return Prompts(self.prompt_files, self.language.templates)

    @abstractmethod
    def skip_reason(self) -> str | None:
        """The data or model that it lacks, if any."""

    @abstractmethod
    def cases(self) -> Sequence[CaseT]:
        """Each becomes a test."""

    @abstractmethod
    def converse(self, case: CaseT) -> Dialogue[AnswerT]:
        """Get the case's answer from the models. It may be run more than once."""

    @abstractmethod
    def score(self, case: CaseT, answer: AnswerT) -> Outcome: ...


AnyMode = Mode[Any, Any]
