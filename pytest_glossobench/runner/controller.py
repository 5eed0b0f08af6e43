"""Ends a run: settles the held verdicts, applies the gates, and writes the results."""

import tempfile
from collections.abc import Generator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import pytest

from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.errors import GlossobenchError
from pytest_glossobench.files.escape import printable
from pytest_glossobench.report.pages import run_pages
from pytest_glossobench.results.baseline import save_baseline
from pytest_glossobench.results.gates import check_gates
from pytest_glossobench.results.store import run_folder, write_run
from pytest_glossobench.runner import verdicts
from pytest_glossobench.runner.bench import Bench, Suite
from pytest_glossobench.runner.closing import close_suite
from pytest_glossobench.runner.ledger import Ledger, OpenRun

Status = Literal["passed", "failed", "skipped"]


@dataclass(frozen=True)
class Finished:
    open_run: OpenRun
    run: Run
    remarks: tuple[str, ...]
    """Where things were written."""


class Controller:
    def __init__(self, bench: Bench, ledger: Ledger) -> None:
        self._bench, self._ledger = bench, ledger
        self.finished: list[Finished] = []

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        """Inside the loop, a gate's report still reaches the terminal and JUnit."""
        self._session = session
        try:
            return (yield)
        finally:
            if self._runs_cases:
                self._bench.progress.clear()
                self._finish()

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        missing = self._runs_cases and any(map(self._ledger.unreported, self._bench.suites))
        if missing and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    @property
    def _runs_cases(self) -> bool:
        idle = ("collectonly", "setuponly", "setupplan", "showfixtures", "glossobench_dry_run")
        return not any(self._bench.config.getoption(name, False) for name in idle)

    def _finish(self) -> None:
        closed = []
        for suite in self._bench.suites:
            runs = close_suite(self._bench, self._ledger, suite)
            closed += runs
            if runs or not suite.gate_options.is_set:
                continue
            if self._ledger.unreported(suite):
                self._report(suite, "gate", "failed", "None of this language's cases ran.")
            elif self._session.testscollected:  # Otherwise this report would hide exit code 5.
                self._report(suite, "gate", "skipped", "None of this language's cases is selected.")
        for open_run, ungated in closed:
            self._release_held(open_run, ungated)
            run = self._gate(open_run, ungated)
            remarks = (self._write(open_run, run), *self._save_baseline(open_run, run, len(closed)))
            self.finished.append(Finished(open_run, run, remarks))

    def _release_held(self, open_run: OpenRun, run: Run) -> None:
        final = {(record.mode, record.id): record for record in run.records}
        for entry in open_run.entries.values():
            if not (record := final.get((entry.mode, entry.id))):
                continue
            entry.record = record
            for report in entry.held:
                report.user_properties = [*report.user_properties, *verdicts.properties(record)]
                if report.when == "call" and verdicts.fails(record, self._bench.option("fail_on")):
                    report.outcome = "failed"
                    report.longrepr = verdicts.explain(record, entry.location)
                if report.when == "call" or report.passed:  # A failed teardown has been told.
                    self._bench.config.hook.pytest_runtest_logreport(report=report)

    def _gate(self, open_run: OpenRun, run: Run) -> Run:
        gate_options = open_run.suite.gate_options
        results = check_gates(run, gate_options.gates, gate_options.baseline)
        for result in results:
            label = "-".join(filter(None, [result.name, open_run.variant]))
            status = "skipped" if result.status == "not_applied" else result.status
            self._report(open_run.suite, f"gate[{label}]", status, result.reason)
        return replace(run, scorecard=run.scorecard.replace(gates=results))

    def _write(self, open_run: OpenRun, run: Run) -> str:
        card = run.scorecard
        out = self._bench.path(self._bench.option("out"))
        folder = run_folder(out, card.language, card.bench_version, card.model_id)
        if card.extent != "whole":
            folder = folder.with_name(f"{folder.name}.partial")
        if open_run.suite.gate_options.would_lose_baseline(folder):
            folder = folder.with_name(f"{folder.name}.new")
        try:
            _store(run, folder)
        except GlossobenchError as error:
            self._report(open_run.suite, "write", "failed", str(error))
            try:
                folder = Path(tempfile.mkdtemp(prefix="glossobench-"))
                _store(run, folder)
            except (OSError, GlossobenchError):
                return "NOT WRITTEN; the next run takes the replies from the cache, if that held"
        return f"written to {self._bench.shown(folder)}"

    def _save_baseline(self, open_run: OpenRun, run: Run, scorecards: int) -> list[str]:
        if not (file := self._bench.option("save_baseline")):
            return []
        if not run.scorecard.complete:
            return ["no baseline was saved: the run is incomplete"]
        try:
            if scorecards > 1:
                raise GlossobenchError("No baseline was saved: run one language and reader for it.")
            save_baseline(run, self._bench.path(file))
        except GlossobenchError as error:
            self._report(open_run.suite, "save_baseline", "failed", str(error))
            return []
        return [f"baseline saved to {file}"]

    def _report(self, suite: Suite, name: str, status: Status, reason: str) -> None:
        """A test that no item stands behind."""
        hook, nodeid = self._bench.config.hook, f"{suite.nodeid}::{name}"
        location, text = (suite.nodeid, 0, name), printable(reason)
        shown = {"passed": None, "failed": text, "skipped": (str(suite.path), 1, text)}
        self._session.testscollected += 1
        hook.pytest_runtest_logstart(nodeid=nodeid, location=location)
        call = pytest.TestReport(nodeid, location, {}, status, shown[status], "call")
        teardown = pytest.TestReport(nodeid, location, {}, "passed", None, "teardown")
        for report in (call, teardown):
            hook.pytest_runtest_logreport(report=report)
        hook.pytest_runtest_logfinish(nodeid=nodeid, location=location)


def _store(run: Run, folder: Path) -> None:
    pages = None
    try:
        pages = run_pages(run, folder)
    finally:  # The records matter more than their pictures.
        write_run(run, folder, pages)
