"""What items tell the controller, and its record of what was selected and what came back."""

import copy
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal

import pytest
from pydantic import JsonValue, TypeAdapter

from pytest_glossobench.core.outcome import Record
from pytest_glossobench.files.escape import well_formed
from pytest_glossobench.language.language import Language
from pytest_glossobench.models.model import later_description
from pytest_glossobench.runner.bench import Bench, Suite
from pytest_glossobench.runner.large_runs import share_field_set

_ATTRIBUTE = "glossobench"


@dataclass(frozen=True)
class Heading:
    """Sent after set-up, so that the case is known even if its worker then dies."""

    variant: str
    mode: str
    ids: tuple[str, ...]
    language: dict[str, Any] | None = None
    """A snapshot, once from each worker, if a fixture replaced the config's language."""


@dataclass(frozen=True)
class Forecast:
    requests: int = 0
    tokens: int = 0
    seconds: float | None = 0.0
    """None for a model that has never been timed."""

    def __add__(self, other: "Forecast") -> "Forecast":
        seconds = None
        if self.seconds is not None and other.seconds is not None:
            seconds = self.seconds + other.seconds
        return Forecast(self.requests + other.requests, self.tokens + other.tokens, seconds)


@dataclass(frozen=True)
class Note:
    heading: Heading | None = None
    models: dict[str, dict[str, JsonValue]] | None = None
    """By seat, whenever this worker knows more of them than it has told."""
    records: tuple[Record, ...] = ()
    traceback: str = ""
    """Of a back end's exception, under -v."""
    unplanned: bool = False
    """The fixtures turned out to hold no model for this case, or no such case."""
    forecast: dict[str, Forecast] | None = None
    """In a dry run, by model."""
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


@dataclass(slots=True)
class ItemState:
    """One item."""

    run: "OpenRun"
    nodeid: str
    location: tuple[str, int | None, str]
    mode: str
    ids: tuple[str, ...]
    records: tuple[Record, ...] = ()
    failure: str | None = None
    """Why it failed, if it did so without a record."""
    traceback: str = ""
    skipped: bool = False
    unplanned: bool = False
    held: tuple[pytest.TestReport, ...] = ()

    @property
    def ended(self) -> bool:
        return bool(self.records or self.failure or self.skipped)


@dataclass
class OpenRun:
    """The items of one scorecard."""

    suite: Suite
    variant: str
    language: Language
    models: dict[str, dict[str, JsonValue]] | None = None
    """None if no item got past its fixtures."""
    entries: dict[str, ItemState] = field(default_factory=dict)


class Ledger:
    def __init__(self, bench: Bench) -> None:
        self._suites = {suite.nodeid: suite for suite in bench.suites}
        self._selected: set[str] = set()
        self._entries: dict[str, ItemState] = {}
        self.open_runs: dict[tuple[str, str], OpenRun] = {}
        self.forecast: dict[str, Forecast] = defaultdict(Forecast)

    def select(self, nodeids: Iterable[str]) -> None:
        self._selected.update(id for id in nodeids if _module(id) in self._suites)

    def started(self, nodeid: str) -> bool:
        return nodeid in self._entries

    def unplanned(self) -> int:
        return sum(entry.unplanned for entry in self._entries.values())

    def unreported(self, suite: Suite) -> list[str]:
        ended = {nodeid for nodeid, entry in self._entries.items() if entry.ended}
        return sorted(id for id in self._selected - ended if _module(id) == suite.nodeid)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.select(item.nodeid for item in session.items)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        note = Note.detach(report)
        if note and note.heading:
            self._open(report, note.heading).unplanned = note.unplanned
        if not (entry := self._entries.get(report.nodeid)):
            return
        if note:
            self._take(note, entry, report)
        if report.skipped:
            entry.skipped = True
        elif report.failed and not entry.records:
            lines = report.longreprtext.splitlines() or ["failed"]
            said = [line[1:].strip() for line in lines if line.startswith("E ")] or lines
            crashed = str(report.when) == "???"
            entry.failure = "its worker crashed" if crashed else well_formed(said[0])

    def _open(self, report: pytest.TestReport, heading: Heading) -> ItemState:
        suite = self._suites[_module(report.nodeid)]
        key = (suite.nodeid, heading.variant)
        if key not in self.open_runs:
            self.open_runs[key] = OpenRun(suite, heading.variant, suite.folder.language)
        open_run = self.open_runs[key]
        if heading.language:
            open_run.language = Language.from_snapshot(heading.language)
        entry = ItemState(open_run, report.nodeid, report.location, heading.mode, heading.ids)
        self._entries[report.nodeid] = open_run.entries[report.nodeid] = entry
        return entry

    def _take(self, note: Note, entry: ItemState, report: pytest.TestReport) -> None:
        entry.records = note.records or entry.records
        for record in note.records if entry.run.suite.is_large else ():
            share_field_set(record)
        entry.traceback = note.traceback or entry.traceback
        if note.models is not None:
            known = entry.run.models or {}
            entry.run.models = known | {
                seat: later_description(known.get(seat, told), told)
                for seat, told in note.models.items()
            }
        if note.held:
            entry.held += (copy.copy(report),)
            entry.held[-1].when = note.held
        for model, forecast in (note.forecast or {}).items():
            self.forecast[model] += forecast


def _module(nodeid: str) -> str:
    return nodeid.partition("::")[0]
