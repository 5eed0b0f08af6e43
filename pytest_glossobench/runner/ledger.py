"""The controller's account of what was selected and what came back."""

import copy
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import pytest
from pydantic import JsonValue

from pytest_glossobench.files.escape import well_formed
from pytest_glossobench.language.language import Language
from pytest_glossobench.modes.outcome import Record
from pytest_glossobench.runner.bench import Bench, Suite
from pytest_glossobench.runner.notes import Heading, Note


@dataclass(slots=True)
class Entry:
    """One item."""

    nodeid: str
    location: tuple[str, int | None, str]
    mode: str
    id: str
    record: Record | None = None
    failure: str | None = None
    """Why it failed, if it did so without a record."""
    skipped: bool = False
    unplanned: bool = False
    held: list[pytest.TestReport] = field(default_factory=list)

    @property
    def ended(self) -> bool:
        return bool(self.record or self.failure or self.skipped)


@dataclass
class Account:
    """The items of one scorecard."""

    suite: Suite
    variant: str
    language: Language
    cast: dict[str, dict[str, JsonValue]] | None = None
    entries: dict[str, Entry] = field(default_factory=dict)


class Ledger:
    def __init__(self, bench: Bench) -> None:
        self._suites = {suite.nodeid: suite for suite in bench.suites}
        self._selected: set[str] = set()
        self._entries: dict[str, Entry] = {}
        self.accounts: dict[tuple[str, str], Account] = {}
        self.requests: Counter[str] = Counter()
        self.tokens: Counter[str] = Counter()

    def select(self, nodeids: Iterable[str]) -> None:
        self._selected.update(id for id in nodeids if _module(id) in self._suites)

    def started(self, nodeid: str) -> bool:
        return nodeid in self._entries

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
        elif report.failed and not entry.record:
            lines = report.longreprtext.splitlines() or ["failed"]
            said = [line[1:].strip() for line in lines if line.startswith("E ")] or lines
            crashed = str(report.when) == "???"
            entry.failure = "its worker crashed" if crashed else well_formed(said[0])

    def _open(self, report: pytest.TestReport, heading: Heading) -> Entry:
        suite = self._suites[_module(report.nodeid)]
        key = (suite.nodeid, heading.variant)
        if key not in self.accounts:
            self.accounts[key] = Account(suite, heading.variant, suite.folder.language)
        account = self.accounts[key]
        if heading.cast is not None:
            account.cast = (account.cast or {}) | heading.cast
        if heading.language:
            account.language = Language.from_snapshot(heading.language)
        entry = Entry(report.nodeid, report.location, heading.mode, heading.id)
        self._entries[report.nodeid] = account.entries[report.nodeid] = entry
        return entry

    def _take(self, note: Note, entry: Entry, report: pytest.TestReport) -> None:
        entry.record = note.record or entry.record
        if note.held:
            entry.held.append(copy.copy(report))
            entry.held[-1].when = note.held
        for model, (requests, tokens) in (note.forecast or {}).items():
            self.requests[model] += requests
            self.tokens[model] += tokens


def _module(nodeid: str) -> str:
    return nodeid.partition("::")[0]
