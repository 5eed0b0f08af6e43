"""Ends a run: settles the held verdicts, applies the gates, and writes the results."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal

import pytest

from pytest_glossobench.core.marks import located_marks
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.errors import GlossobenchError
from pytest_glossobench.files.escape import printable
from pytest_glossobench.language.cases import lacks_meanings
from pytest_glossobench.results.compare.matrix import Matrix, matrix_of
from pytest_glossobench.results.gates.baseline import save_baseline
from pytest_glossobench.results.gates.checks import check_gates, outage_gate
from pytest_glossobench.runner import verdicts
from pytest_glossobench.runner.bench import Bench, Suite
from pytest_glossobench.runner.closing import close_suite
from pytest_glossobench.runner.ledger import Ledger, OpenRun
from pytest_glossobench.runner.markers import selected_modes
from pytest_glossobench.runner.signals import uninterrupted
from pytest_glossobench.runner.writing import write, write_matrix

Status = Literal["passed", "failed", "skipped"]


@dataclass(frozen=True)
class Finished:
    open_run: OpenRun
    run: Run
    """Its `folder` is None if it could not be written."""
    remarks: tuple[str, ...]
    """Where things were written."""


class Controller:
    def __init__(self, bench: Bench, ledger: Ledger) -> None:
        self._bench, self._ledger = bench, ledger
        self.finished: list[Finished] = []
        self.matrices: list[tuple[Matrix, str]] = []
        """Each with where it was written."""
        self.mishaps: list[str] = []
        """What was to be written and was not."""

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        """Inside the loop, a gate's report still reaches the terminal and JUnit."""
        self._session = session
        try:
            return (yield)
        finally:
            if self._runs_cases:
                self._bench.progress.clear()
                with uninterrupted():
                    self._finish()

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        missing = self._runs_cases and any(map(self._ledger.unreported, self._bench.suites))
        if session.exitstatus != pytest.ExitCode.OK:
            return
        if missing:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED
        elif self._ledger.unplanned() == session.testscollected > 0:
            # Had the fixtures been known to hold no model, these would never have been collected.
            session.exitstatus = pytest.ExitCode.NO_TESTS_COLLECTED

    def notices(self) -> Iterator[str]:
        """Where exit code 0 would say more than was checked."""
        gated = any(suite.gate_options.is_set for suite in self._bench.suites)
        gates = [gate for each in self.finished for gate in each.run.scorecard.gates]
        if gated and not self._runs_cases:
            yield "No gate was checked, because no case was run."
        elif gates and all(gate.status == "not_applied" for gate in gates):
            yield "No gate was checked: none applies to the cases that were selected."
        elif self.finished and not gates and self._bench.option("fail_on") == "gate":
            yield "No gate is set, so with --glossobench-fail-on=gate no score can fail this run."
        if self._bench.option("save_baseline") and not self._runs_cases:
            yield "No baseline was saved, because no case was run."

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
            self._report_structure(open_run.suite, ungated)
            written = write(self._bench, open_run.suite, self._gate(open_run, ungated))
            if written.failure:
                self._mishap(open_run.suite, "write", f"{written.failure} ({written.remarks[0]})")
            saved = self._save_baseline(open_run, written.run, len(closed))
            self.finished.append(Finished(open_run, written.run, (*written.remarks, *saved)))
        for suite in self._bench.suites:
            self._compare_writers(suite)

    def _compare_writers(self, suite: Suite) -> None:
        runs = [each.run for each in self.finished if each.open_run.suite is suite]
        if (matrix := matrix_of(runs)) and matrix.modes:
            try:
                remark = write_matrix(self._bench, matrix, runs)
            except GlossobenchError as error:
                self._mishap(suite, "write_matrix", str(error))
                remark = "NOT WRITTEN"
            self.matrices.append((matrix, remark))

    def _mishap(self, suite: Suite, name: str, reason: str) -> None:
        self.mishaps.append(reason)
        self._report(suite, name, "failed", reason)

    def _report_structure(self, suite: Suite, run: Run) -> None:
        """Messages with no meanings make no case, and are measured all the same."""
        if lacks_meanings(run.language.rows) and not run.scorecard.provenance.planned:
            self._report(suite, "structure", "passed", "")

    def _release_held(self, open_run: OpenRun, run: Run) -> None:
        final = {(record.mode, record.id): record for record in run.records}
        for entry in open_run.entries.values():
            settled = (final.get((entry.mode, id)) for id in entry.ids)
            entry.records = tuple(filter(None, settled))
            for report, record in product(entry.held, entry.records):
                report.user_properties = [*report.user_properties, *verdicts.properties(record)]
                if report.when == "call" and verdicts.fails(record, self._bench.option("fail_on")):
                    report.outcome = "failed"
                    report.longrepr = verdicts.explain(record, entry.location[:2])
                if report.when == "call" or report.passed:  # A failed teardown has been told.
                    self._bench.config.hook.pytest_runtest_logreport(report=report)

    def _gate(self, open_run: OpenRun, run: Run) -> Run:
        options, selected = open_run.suite.gate_options, selected_modes(self._bench.config)
        results = check_gates(run, options.gates, options.baseline, selected)
        fail_on = self._bench.option("fail_on")
        lost = (record for record in run.records if record.error_kind == "backend")
        if not any(verdicts.fails(record, fail_on) for record in lost):
            results += tuple(filter(None, [outage_gate(run)]))
        run = replace(run, scorecard=run.scorecard.replace(gates=results))
        for result in results:
            label = "-".join(filter(None, [result.name, open_run.variant]))
            status = "skipped" if result.status == "not_applied" else result.status
            marks = [it.lines for it in located_marks(run) if it.is_new] if result.new_marks else []
            self._report(
                open_run.suite, f"gate[{label}]", status, "\n".join([result.reason, *marks])
            )
        return run

    def _save_baseline(self, open_run: OpenRun, run: Run, scorecards: int) -> list[str]:
        if not (file := self._bench.option("save_baseline")):
            return []
        try:
            if scorecards > 1:
                raise GlossobenchError("No baseline was saved: run one language and reader for it.")
            dropped = save_baseline(run, self._bench.path(file))
        except GlossobenchError as error:
            self._mishap(open_run.suite, "save_baseline", str(error))
            return []
        lacks = [f"the baseline no longer holds {', '.join(dropped)}"] if dropped else []
        return [f"baseline saved to {file}", *lacks]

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
