"""Runs the items, in a worker or in a serial run, and notes each result on its report."""

from collections import defaultdict
from collections.abc import Generator
from functools import cache
from typing import Any

import pytest

from pytest_glossobench.core.mode import Setup
from pytest_glossobench.core.plan import Plan
from pytest_glossobench.core.registry import all_modes
from pytest_glossobench.language.language import Language
from pytest_glossobench.models.dialogue import READER, WRITER
from pytest_glossobench.models.model import Model
from pytest_glossobench.models.request import BaseRequest
from pytest_glossobench.runner import verdicts
from pytest_glossobench.runner.bench import Bench, Unset
from pytest_glossobench.runner.chunks import chunks_of
from pytest_glossobench.runner.collection import JOB, LINEUP, Job
from pytest_glossobench.runner.ledger import Heading, Note
from pytest_glossobench.runner.trial_runner import OutOfTime, TrialRunner

_NOTES = pytest.StashKey[dict[str, Note]]()
"""By phase."""
_RUNNER = pytest.StashKey[TrialRunner]()


class Execution:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self._items: list[pytest.Item] = []
        self._places: dict[pytest.Item, int] = {}
        self._chunks: dict[int, range] = {}
        self._next: pytest.Item | None = None
        self._prefetched: set[int] = set()
        self._announced: dict[tuple[str, str], Language] = {}
        self._forecast: set[tuple[Model, BaseRequest]] = set()
        self._describe = cache(Model.describe)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        """Only now are the items final: --lf filters them after `modifyitems`."""
        bench = self._bench
        self._items = session.items
        self._places = {item: place for place, item in enumerate(session.items)}
        modules = {suite.nodeid for suite in bench.suites}
        nodeids = [item.nodeid for item in session.items]
        self._chunks = chunks_of(nodeids, modules, bench.option("batch"), bench.workers)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, nextitem: pytest.Item | None) -> None:
        self._next = nextitem

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_setup(self, item: pytest.Function) -> Generator[None]:
        if JOB not in item.stash:
            return (yield)
        yield
        job = item.stash[JOB]
        lineup = item.funcargs.get(LINEUP, job.suite.lineups[0])
        fixtures = _defaults(job, lineup) | item.funcargs
        models = self._models(fixtures)
        plan = self._plan(job.mode, fixtures, models)
        trial = plan.trials.get(job.mode)
        runner = TrialRunner(self._bench, job.suite, trial, models) if trial else None
        seats = runner.seats(job.case) if runner else models
        described = {
            seat if seat in models else f"{job.mode}:{model.name}": self._describe(model)
            for seat, model in seats.items()
        }
        heading = _heading(job, models=described, language=self._news(job, plan.setup.language))
        planned = trial is not None and job.case.id in trial.cases
        item.stash[_NOTES] = {"setup": Note(heading=heading, unplanned=not planned)}
        if not (runner and planned):
            why = plan.skipped.get(job.mode, "no such case with these fixtures")
            pytest.skip(f"{job.mode}: {why}")
        item.stash[_RUNNER] = runner
        if not self._bench.option("dry_run"):
            self._prefetch(item, fixtures, models)

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool | None:
        if _RUNNER not in pyfuncitem.stash:
            return None
        body = self._count if self._bench.option("dry_run") else self._check
        body(pyfuncitem, pyfuncitem.stash[_RUNNER])
        return True

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        self._bench.progress.clear()
        if JOB in item.stash and _NOTES not in item.stash:
            # Its fixtures failed, or it was skipped.
            item.stash[_NOTES] = {"setup": Note(heading=_heading(item.stash[JOB]))}
        if note := item.stash.get(_NOTES, {}).pop(report.when, None):
            if note.held:
                report.when = "setup"
            note.attach(report, travels=hasattr(item.config, "workerinput"))
        return report

    def _models(self, fixtures: dict[str, Any]) -> dict[str, Model]:
        given = {WRITER: fixtures["encoder"], READER: fixtures["decoder"]}
        return {
            seat: self._bench.pool.adopt(value)
            for seat, value in given.items()
            if value is not None and not isinstance(value, Unset)
        }

    def _plan(self, mode: str, fixtures: dict[str, Any], models: dict[str, Model]) -> Plan:
        wanted = {name: fixtures[name] for name in all_modes()[mode].fixtures}
        described = {seat: self._describe(model) for seat, model in models.items()}
        return self._bench.plan(Setup.of(fixtures["language"], described, **wanted))

    def _news(self, job: Job, language: Language) -> dict[str, Any] | None:
        key = (job.suite.nodeid, job.variant)
        if self._announced.get(key, job.suite.folder.language) is language:
            return None
        self._announced[key] = language
        return language.snapshot()

    def _prefetch(
        self, item: pytest.Item, fixtures: dict[str, Any], models: dict[str, Model]
    ) -> None:
        """In set-up, so that the controller can tell a crash here from the item's own."""
        place, job = self._places.get(item, -1), item.stash[JOB]
        rest = range(place, self._chunks[place].stop) if place in self._chunks else ()
        if place in self._prefetched or len(rest) < 2 or self._next is not self._items[place + 1]:
            return
        cases: dict[str, list[str]] = defaultdict(list)
        for index in rest:
            sibling = self._items[index].stash[JOB]
            # A sibling that needs a fixture of its own is batched by the first item that has it.
            ready = all(name in fixtures for name in all_modes()[sibling.mode].fixtures)
            if sibling.variant == job.variant and ready:
                self._prefetched.add(index)
                cases[sibling.mode].append(sibling.case.id)
        for mode, ids in cases.items():
            if trial := self._plan(mode, fixtures, models).trials.get(mode):
                runner = TrialRunner(self._bench, job.suite, trial, models)
                runner.prefetch([trial.cases[id] for id in ids if id in trial.cases])

    def _check(self, item: pytest.Item, runner: TrialRunner) -> None:
        try:
            record = runner.run(runner.trial.cases[item.stash[JOB].case.id])
        except OutOfTime:
            pytest.skip("the wall-clock budget is spent")
        notes = item.stash[_NOTES]
        if record.verdict == "pass" and runner.trial.mode.settles:
            notes.update(call=Note(record=record, held="call"), teardown=Note(held="teardown"))
            return
        notes["call"] = Note(record=record)
        item.user_properties += verdicts.properties(record)
        if verdicts.fails(record, self._bench.option("fail_on")):
            pytest.fail(verdicts.explain(record, item.location), pytrace=False)

    def _count(self, item: pytest.Item, runner: TrialRunner) -> None:
        fresh = set(runner.forecast(runner.trial.cases[item.stash[JOB].case.id])) - self._forecast
        self._forecast |= fresh
        totals: dict[str, tuple[int, int]] = {}
        for model, request in fresh:
            requests, tokens = totals.get(model.name, (0, 0))
            totals[model.name] = (requests + 1, tokens + model.estimate_tokens(request))
        item.stash[_NOTES]["call"] = Note(forecast=totals)
        pytest.skip("dry run")


def _defaults(job: Job, lineup: Any) -> dict[str, Any]:
    """What the fixtures would have given, had they been asked for."""
    return {
        "language": job.suite.folder.language,
        "decoder": lineup.reader,
        "encoder": lineup.writer,
    }


def _heading(job: Job, **known: Any) -> Heading:
    return Heading(variant=job.variant, mode=job.mode, id=job.case.id, **known)
