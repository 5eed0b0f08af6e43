"""What an item tells the controller. It rides on the item's reports."""

from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import pytest
from pydantic import JsonValue, TypeAdapter

from pytest_glossobench.modes.outcome import Record

_ATTRIBUTE = "glossobench"


@dataclass(frozen=True)
class Heading:
    """Sent after set-up, so that the case is known even if its worker then dies."""

    variant: str
    mode: str
    id: str
    cast: dict[str, dict[str, JsonValue]] | None = None
    """None if the fixtures failed."""
    language: dict[str, Any] | None = None
    """A snapshot, once from each worker, if a fixture replaced the config's language."""


@dataclass(frozen=True)
class Note:
    heading: Heading | None = None
    record: Record | None = None
    unplanned: bool = False
    """The fixtures turned out to hold no model for this case, or no such case."""
    forecast: dict[str, tuple[int, int]] | None = None
    """In a dry run, requests and tokens by model."""
    held: Literal["call", "teardown"] | None = None
    """The phase of a report that waits for the other cases, and until then poses as set-up."""

    def attach(self, report: pytest.TestReport, travels: bool) -> None:
        """Only plain types travel between processes, and only ASCII is sure to arrive."""
        sent = _codec().dump_json(self, ensure_ascii=True).decode() if travels else self
        setattr(report, _ATTRIBUTE, sent)

    @classmethod
    def detach(cls, report: pytest.TestReport) -> "Note | None":
        note: Note | str | None = report.__dict__.pop(_ATTRIBUTE, None)
        return _codec().validate_json(note) if isinstance(note, str) else note


@cache
def _codec() -> TypeAdapter[Note]:
    return TypeAdapter(Note)
