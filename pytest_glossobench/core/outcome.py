"""What became of one case, and of a whole mode."""

from typing import Any, Literal

from pydantic import Field, JsonValue

from pytest_glossobench.frozen import Frozen, Mixed, Prose
from pytest_glossobench.models.request import ErrorKind, Message

Verdict = Literal["pass", "review", "error"]


class Exchange(Frozen):
    """The request as sent and the raw reply."""

    label: str
    messages: tuple[Message, ...]
    request: dict[str, Any] = Field(default_factory=dict)
    """The rest of the request: its `kind`, limits, stop strings and so on."""
    output: str
    finish: Literal["stop", "length"] = "stop"
    reasoning: str = ""
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    error_kind: ErrorKind | None = None
    error: str = ""


class Outcome(Frozen):
    verdict: Verdict
    error_kind: ErrorKind | None = None
    score: float
    reason: Prose[str] = ""
    message: Mixed[str] = ""
    """What the case put to the model: as a rule, the message under test."""
    answer: Mixed[str] = ""
    """What was taken from the reply."""
    expected: Mixed[str] = ""
    details: Mixed[dict[str, Any]] = Field(default_factory=dict)
    """Plain JSON values. They are not validated, which would cost more than scoring does."""
    exchanges: tuple[Exchange, ...] = ()
    upstream: tuple[Exchange, ...] = ()
    """How the writer came by the message, where the mode scores a reading of it."""


class _Named(Frozen):
    mode: str
    id: str


class Record(Outcome, _Named):
    """A line of `results.jsonl`. Its last base gives its first keys."""

    source: str = ""
    """The case's file name and line."""
    category: str | None = None
    cluster: str | None = None
    controls: dict[str, Outcome] = Field(default_factory=dict)
    repeats: tuple[Outcome, ...] = ()
    """The same case on each further seed."""


class Estimate(Frozen):
    score: float
    ci: tuple[float, float] | None = None
    n: int
    errors: int = 0


class Spread(Frozen):
    scores: tuple[float, ...]
    mean: float
    sd: float
    errors: int = 0
    """On the seeds after the first."""


class Table(Frozen):
    """Figures of a mode's own, in a form that every report can draw."""

    title: str
    columns: tuple[str, ...]
    rows: tuple[tuple[str | int | float | None, ...], ...]


class Summary(Estimate):
    """An entry under `axes` in the scorecard."""

    score_range: tuple[float, float] = (0.0, 1.0)
    ci_method: Prose[str] = ""
    cluster_scores: dict[str, float] = {}
    """Each cluster's mean, where there are too few for a bootstrap."""
    passes: int = 0
    reviews: int = 0
    error_kinds: dict[str, int] = {}
    truncation_rate: float | None = None
    """The share of replies that the token limit cut."""
    controls: dict[str, Estimate] = {}
    seeds: Spread | None = None
    details: Mixed[dict[str, JsonValue]] = {}
    notes: Prose[tuple[str, ...]] = ()
    """Short sentences shown under the scorecard."""
    warnings: Prose[tuple[str, ...]] = ()
    """Why the score cannot be taken as it stands, and the remedy. They go wherever it goes."""
    tables: Prose[tuple[Table, ...]] = ()

    @property
    def may_be_guessing(self) -> bool:
        chance = self.controls.get("chance")
        return chance is not None and (self.ci[0] if self.ci else self.score) <= chance.score
