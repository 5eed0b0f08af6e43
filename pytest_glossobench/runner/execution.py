"""Runs the items, in a worker or in a serial run, and notes each result on its report."""

from collections import Counter, defaultdict
from collections.abc import Generator, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import islice
from typing import Any

import pytest

from pytest_glossobench.core.mode import Setup
from pytest_glossobench.core.outcome import Record
from pytest_glossobench.core.plan import Plan
from pytest_glossobench.core.registry import all_modes
from pytest_glossobench.language.language import Language
from pytest_glossobench.models.backend import OutOfTime
from pytest_glossobench.models.dialogue import READER, WRITER
from pytest_glossobench.models.model import Model
from pytest_glossobench.models.request import BaseRequest
from pytest_glossobench.results.scoring.assemble import outcomes_of
from pytest_glossobench.runner import verdicts
from pytest_glossobench.runner.bench import Bench, Lineup, Unset
from pytest_glossobench.runner.chunks import chunks_of
from pytest_glossobench.runner.collection import JOB, LINEUP, Job
from pytest_glossobench.runner.ledger import Forecast, Heading, Note
from pytest_glossobench.runner.other_plugins import time_for
from pytest_glossobench.runner.pace import Work
from pytest_glossobench.runner.trial_runner import TrialRunner

_FORECAST_SAMPLE = 8
"""How many cases of each mode stand for the rest when the time left is estimated."""


@dataclass
class _Seating:
    """What an item's fixtures come to. Most items' are those of the last item of their mode."""

    fixtures: Mapping[str, Any]
    models: Mapping[str, Model]
    plan: Plan
    runner: TrialRunner | None

    @cached_property
    def batches(self) -> bool:
        """Whether any mode may have a model that gains by a batch."""
        trials = self.plan.trials.values()
        seated = (
            trial.mode.seats(case) for trial in trials for case in islice(trial.cases.values(), 1)
        )
        return any(model.batches for model in self.models.values()) or any(seated)


@dataclass
class _Attempt:
    """The item that is being run."""

    item: pytest.Item
    runner: TrialRunner | None = None
    notes: dict[str, Note] = field(default_factory=dict)
    """By phase."""


class Execution:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self._dry_run: bool = bench.option("dry_run")
        self._travels = hasattr(bench.config, "workerinput")
        self._items: list[pytest.Item] = []
        self._next: pytest.Item | None = None
        self._attempt: _Attempt | None = None
        self._seen_any = False
        self._prefetched: set[int] = set()
        self._seatings: dict[str, _Seating] = {}
        self._announced: dict[tuple[str, str], Language] = {}
        self._described: dict[tuple[str, str], dict[str, Any]] = {}
        self._forecast: set[tuple[Model, BaseRequest]] = set()

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        """Only now are the items final: --lf filters them after `modifyitems`."""
        self._items = session.items

    @cached_property
    def _places(self) -> dict[pytest.Item, int]:
        return {item: place for place, item in enumerate(self._items)}

    @cached_property
    def _chunks(self) -> dict[int, range]:
        bench, nodeids = self._bench, [item.nodeid for item in self._items]
        modules = {suite.nodeid for suite in bench.suites}
        return chunks_of(nodeids, modules, bench.option("batch"), bench.workers)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, nextitem: pytest.Item | None) -> Generator[None, Any, Any]:
        self._next = nextitem
        return (yield)

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_setup(self, item: pytest.Function) -> Generator[None]:
        if JOB not in item.stash:
            return (yield)
        job, last = item.stash[JOB], self._attempt
        if last and last.item is item:  # A plugin such as pytest-rerunfailures runs it again.
            self._bench.pool.forget_errors()
            item.user_properties = verdicts.without_properties(item.user_properties)
        attempt = self._attempt = _Attempt(item)
        item.funcargs["case"] = job.case  # It spares pytest a fixture's set-up at every item.
        yield
        fixtures = _defaults(job, self._bench.lineups[job.lineup]) | item.funcargs
        seating = self._seating(job, fixtures)
        runner, plan = seating.runner, seating.plan
        planned = runner is not None and job.case.id in runner.trial.cases
        attempt.notes["setup"] = Note(
            heading=_heading(job, self._news(job, plan.setup.language)),
            models=self._descriptions(job, runner.seats(job.case) if runner else seating.models),
            unplanned=not planned,
        )
        if not planned:
            why = plan.skipped.get(job.mode, "no such case with these fixtures")
            pytest.skip(f"{job.mode}: {why}")
        attempt.runner = runner
        if not self._seen_any:
            self._seen_any = True
            self._bench.pace.forecast = partial(self._requests_left, fixtures)
        if seating.batches and not self._dry_run:
            self._prefetch(item, fixtures)

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool | None:
        attempt = self._attempt
        if not (attempt and attempt.item is pyfuncitem and attempt.runner):
            return None
        (self._count if self._dry_run else self._check)(attempt, attempt.runner)
        return True

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        self._bench.progress.clear()
        attempt = self._attempt
        note = attempt.notes.pop(report.when, None) if attempt and attempt.item is item else None
        if not note and report.when == "setup" and JOB in item.stash:
            # Its fixtures failed, or it was skipped.
            note = Note(heading=_heading(item.stash[JOB]))
        if note:
            if note.held:
                report.when = "setup"
            note.attach(report, self._travels)
        return report

    def _seating(self, job: Job, fixtures: Mapping[str, Any]) -> _Seating:
        own = all_modes()[job.mode].fixtures
        last = self._seatings.get(job.mode)
        if last and all(fixtures[name] is value for name, value in last.fixtures.items()):
            return last
        bench, language = self._bench, fixtures["language"]
        models = {
            seat: bench.pool.adopt(value)
            for seat, value in ((WRITER, fixtures["encoder"]), (READER, fixtures["decoder"]))
            if value is not None and not isinstance(value, Unset)
        }
        bench.probe(language, *models.values())
        described = {seat: model.describe() for seat, model in models.items()}
        plan = bench.plan(Setup.of(language, described, **{name: fixtures[name] for name in own}))
        trial = plan.trials.get(job.mode)
        runner = TrialRunner(bench, job.suite, trial, models) if trial else None
        used = {name: fixtures[name] for name in (LINEUP, "language", "encoder", "decoder", *own)}
        self._seatings[job.mode] = _Seating(used, models, plan, runner)
        return self._seatings[job.mode]

    def _news(self, job: Job, language: Language) -> dict[str, Any] | None:
        key = (job.suite.nodeid, job.variant)
        if self._announced.get(key, job.suite.folder.language) is language:
            return None
        self._announced[key] = language
        return language.snapshot()

    def _descriptions(self, job: Job, seats: Mapping[str, Model]) -> dict[str, Any] | None:
        """None if the controller has heard them all. A model learns of itself as it is used."""
        now = {
            seat if seat in (WRITER, READER) else f"{job.mode}:{model.name}": model.describe()
            for seat, model in seats.items()
        }
        told = self._described.get(key := (job.suite.nodeid, job.variant))
        if told is not None and all(told.get(seat) is it for seat, it in now.items()):
            return None
        self._described[key] = (told or {}) | now
        return now

    def _prefetch(self, item: pytest.Item, fixtures: Mapping[str, Any]) -> None:
        """In set-up, so that the controller can tell a crash here from the item's own."""
        place, job = self._places.get(item, -1), item.stash[JOB]
        rest = range(place, self._chunks[place].stop) if place in self._chunks else ()
        if place in self._prefetched or len(rest) < 2 or self._next is not self._items[place + 1]:
            return
        jobs: dict[str, list[Job]] = defaultdict(list)
        for index in rest:
            sibling = self._items[index].stash.get(JOB, None)
            # A sibling that needs a fixture of its own is batched by the first item that has it.
            if sibling and sibling.variant == job.variant and _is_ready(sibling, fixtures):
                self._prefetched.add(index)
                jobs[sibling.mode].append(sibling)
        with time_for(item, len(rest)):
            for alike in jobs.values():
                if runner := self._seating(alike[0], fixtures).runner:
                    cases = runner.trial.cases
                    runner.prefetch([cases[it.case.id] for it in alike if it.case.id in cases])

    def _check(self, attempt: _Attempt, runner: TrialRunner) -> None:
        item, job = attempt.item, attempt.item.stash[JOB]
        try:
            records = tuple(runner.run(runner.trial.cases[case.id]) for case in job.cases)
        except OutOfTime:
            pytest.skip("the wall-clock budget is spent")
        record = verdicts.worst(records)
        note = Note(
            models=self._descriptions(job, runner.seats(job.case)),
            records=records,
            traceback=self._traceback(record),
        )
        if record.verdict != "error" and runner.trial.mode.settles:
            attempt.notes.update(call=replace(note, held="call"), teardown=Note(held="teardown"))
            return
        attempt.notes["call"] = note
        item.user_properties += verdicts.properties(record)
        if verdicts.fails(record, self._bench.option("fail_on")):
            case = next(case for case in job.cases if case.id == record.id)
            place = job.suite.place_of(case, item.config.rootpath)
            pytest.fail(verdicts.explain(record, place, note.traceback), pytrace=False)

    def _traceback(self, record: Record) -> str:
        errors = [each.reason for each in outcomes_of(record) if each.error_kind == "backend"]
        verbose = errors and self._bench.config.get_verbosity() > 0
        return self._bench.pool.traceback_of(errors[0]) if verbose else ""

    def _count(self, attempt: _Attempt, runner: TrialRunner) -> None:
        job = attempt.item.stash[JOB]
        fresh = set(runner.forecast(runner.trial.cases[job.case.id])) - self._forecast
        self._forecast |= fresh
        totals: dict[str, Forecast] = defaultdict(Forecast)
        for model, request in fresh:
            seconds = self._bench.pace.seconds_for({(model, job.mode): 1})
            totals[model.name] += Forecast(1, model.estimate_tokens(request), seconds)
        attempt.notes["call"] = Note(forecast=dict(totals))
        pytest.skip("dry run")

    def _requests_left(self, fixtures: Mapping[str, Any]) -> Mapping[Work, float]:
        """A dry run of a few of the cases to come, scaled up."""
        place = self._places.get(self._attempt.item, 0) if self._attempt else 0
        groups: dict[tuple[int, str], list[Job]] = defaultdict(list)
        for item in self._items[place:]:
            if (job := item.stash.get(JOB, None)) and _is_ready(job, fixtures):
                groups[job.lineup, job.mode].append(job)
        left: dict[Work, float] = defaultdict(float)
        seen: set[tuple[Model, BaseRequest]] = set()
        for (index, mode), jobs in groups.items():
            lineup, sample = self._bench.lineups[index], jobs[:: 1 + len(jobs) // _FORECAST_SAMPLE]
            own = {} if lineup is fixtures[LINEUP] else _defaults(jobs[0], lineup)
            with suppress(Exception):  # An estimate is no reason to fail; the item will report it.
                fresh = set(self._requests_of(sample, {**fixtures, **own})) - seen
                seen |= fresh
                for model, count in Counter(model for model, _ in fresh).items():
                    left[model, mode] += count * len(jobs) / len(sample)
        return left

    def _requests_of(
        self, jobs: Iterable[Job], fixtures: Mapping[str, Any]
    ) -> Iterable[tuple[Model, BaseRequest]]:
        for job in jobs:
            if (
                runner := self._seating(job, fixtures).runner
            ) and job.case.id in runner.trial.cases:
                yield from runner.forecast(runner.trial.cases[job.case.id])


def _defaults(job: Job, lineup: Lineup) -> dict[str, Any]:
    """What the fixtures would have given, had they been asked for."""
    return {
        LINEUP: lineup,
        "language": job.suite.folder.language,
        "decoder": lineup.reader,
        "encoder": lineup.writer,
    }


def _is_ready(job: Job, fixtures: Mapping[str, Any]) -> bool:
    return all(name in fixtures for name in all_modes()[job.mode].fixtures)


def _heading(job: Job, language: dict[str, Any] | None = None) -> Heading:
    return Heading(job.variant, job.mode, tuple(case.id for case in job.cases), language)
