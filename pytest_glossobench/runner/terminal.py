"""Verdict letters, the cases to review, and the scorecards, in pytest's terminal."""

from collections.abc import Iterable, Iterator, Mapping

import pytest

from pytest_glossobench.core.blocks import Block, Notice, Verbatim
from pytest_glossobench.files.escape import printable
from pytest_glossobench.report.render.size import cut
from pytest_glossobench.report.render.terminal import terminal_lines
from pytest_glossobench.report.sections.contents import Contents
from pytest_glossobench.report.sections.matrix import TITLE, matrix_section
from pytest_glossobench.report.sections.subject import Subject
from pytest_glossobench.runner import verdicts
from pytest_glossobench.runner.annotations import annotations
from pytest_glossobench.runner.bench import Bench
from pytest_glossobench.runner.controller import Controller, Finished
from pytest_glossobench.runner.ledger import Forecast, Ledger
from pytest_glossobench.runner.pace import duration

_ROWS_SHOWN = 30
_STATUS: dict[object, tuple[str, str, tuple[str, Mapping[str, bool]]]] = {
    "review": ("review", "R", ("REVIEW", {"yellow": True})),
    # Under --glossobench-fail-on=gate. pytest's own "error" would read as a failed run.
    "error": ("unanswered", "U", ("UNANSWERED", {"red": True})),
}


def _section(terminal: pytest.TerminalReporter, title: str, blocks: Iterable[Block]) -> None:
    terminal.write_sep("=", printable(f"glossobench: {title}"), bold=True)
    for line in terminal_lines(blocks, verbose=True):
        terminal.write_line(line)


class Terminal:
    def __init__(self, bench: Bench, ledger: Ledger, controller: Controller) -> None:
        self._bench, self._ledger, self._controller = bench, ledger, controller

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> object:
        if report.when == "call" and report.passed and "glossobench" in report.keywords:
            return _STATUS.get(dict(report.user_properties).get("verdict"))
        return None

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._bench.option("dry_run"):
            self._forecast(terminalreporter)
        verbose = self._bench.config.get_verbosity() > 0
        for finished in self._controller.finished if verbose else ():
            self._reviews(terminalreporter, finished)
        for finished in self._controller.finished:
            card = finished.run.scorecard
            title = f"{card.language}, {card.model_id}"
            _section(terminalreporter, title, self._summary(finished, verbose))
            for line in annotations(finished.run):
                terminalreporter.write_line(line)
        for matrix, remark in self._controller.matrices:
            blocks = (*matrix_section(matrix).blocks, Verbatim(remark))
            _section(terminalreporter, f"{matrix.language}, {TITLE.lower()}", blocks)
        for suite in self._bench.suites if self._controller.finished else ():
            if missing := self._ledger.unreported(suite):
                line = f"{len(missing)} selected cases have no report, the first {missing[0]}"
                terminalreporter.write_line(line, red=True)
        for notice in self._controller.notices():
            terminalreporter.write_line(printable(notice), yellow=True)

    def _summary(self, finished: Finished, verbose: bool) -> Iterator[Block]:
        contents = Contents([Subject.of(finished.run, None)])
        yield from contents.first_screen
        yield from (Notice("Note:", it, "plain") for it in finished.open_run.suite.folder.notes)
        yield from (cut(it, _ROWS_SHOWN) for it in contents.sections) if verbose else ()
        lines = list(finished.remarks)
        if folder := finished.run.folder:
            page = self._bench.shown(folder / "report.html")
            lines.append(f"for more, {'' if verbose else 'add -v or '}open {page}")
        yield Verbatim("\n".join(lines))

    def _reviews(self, terminal: pytest.TerminalReporter, finished: Finished) -> None:
        """What fell short without failing; pytest has shown the failures."""
        fail_on = self._bench.option("fail_on")
        found = [
            (entry, record)
            for entry in finished.open_run.entries.values()
            for record in entry.records
            if record.verdict != "pass" and not verdicts.fails(record, fail_on)
        ]
        if not found:
            return
        found.sort(key=lambda pair: (pair[1].verdict, pair[0].location[:2], pair[0].nodeid))
        terminal.write_sep("=", "to review", yellow=True)
        suite, root = finished.open_run.suite, self._bench.config.rootpath
        rows = {row.id: row for row in finished.run.language.rows}
        for entry, record in found:
            place = suite.place_of(rows[record.id], root) if entry.ids[1:] else entry.location[:2]
            terminal.write_line(entry.location[2], bold=True)
            terminal.write_line(verdicts.explain(record, place, entry.traceback))

    def _forecast(self, terminal: pytest.TerminalReporter) -> None:
        terminal.write_sep("=", "glossobench: dry run", bold=True)
        forecast = self._ledger.forecast
        for model, it in sorted(forecast.items()):
            line = f"{model}: {it.requests:,} requests, up to about {it.tokens:,} tokens"
            terminal.write_line(printable(line))
        seconds = sum(forecast.values(), Forecast()).seconds
        if not forecast:
            terminal.write_line("0 requests: none is needed, or the cache holds them all")
        elif seconds is None:
            terminal.write_line(
                "time left: not known until each model has been timed here. A short run does that, "
                "and its replies are kept: try --glossobench-max-rows=4, with the cache on"
            )
        else:
            pace = "at the pace of the last run here, and not counting loading"
            terminal.write_line(f"time left: {duration(seconds)}, {pace}")
