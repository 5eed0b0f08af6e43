"""Turns a language's cases into test items: one parametrized function a mode."""

from collections import defaultdict
from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass, replace
from types import ModuleType
from typing import Any
from urllib.parse import quote

import pytest

from pytest_glossobench.core.mode import AnyMode
from pytest_glossobench.core.plan import StudyTrial, Trial
from pytest_glossobench.core.registry import all_modes
from pytest_glossobench.language.cases import Case
from pytest_glossobench.runner.bench import Bench, Lineup, Suite
from pytest_glossobench.runner.markers import markers_of, refuse_mistyped
from pytest_glossobench.runner.pytest_private import (
    ModuleInMemory,
    apply_root_conftest,
    fixture_definitions,
    slim,
)


@dataclass(frozen=True, slots=True)
class Job:
    """What an item stands for."""

    suite: Suite
    mode: str
    cases: tuple[Case, ...]
    """One, or the rows of one language of a study."""
    lineup: int
    variant: str
    """The item's other parameters, such as one of several readers; each has its own scorecard."""

    @property
    def case(self) -> Case:
        return self.cases[0]


ByLabel = dict[str, tuple[Case, ...]]
"""The cases of each item of a mode."""

LINEUP = "_glossobench_lineup"
JOB = pytest.StashKey[Job]()


def _label(id: str) -> str:
    """ASCII, distinct for distinct ids, and free of the characters that node ids give a meaning."""
    return quote(id, safe="+=,@/")


class CaseModule(ModuleInMemory):
    """A module that exists only in memory. Its items are ordinary parametrized tests."""

    def __init__(self, *, bench: Bench, suite: Suite, **node: Any) -> None:
        super().__init__(**node)
        self._bench, self._suite = bench, suite
        self._cases: dict[str, ByLabel] = defaultdict(dict)
        self._replaced: list[str] = []

    def make_module(self) -> ModuleType:
        module = ModuleType("glossobench_cases")
        module.__dict__["pytest_generate_tests"] = self._parametrize
        return module

    def collect(self) -> Iterable[pytest.Item]:
        # Fixtures cost time at every item, so those that nobody replaced are not asked for.
        self._replaced = list(filter(self._replacements, ("language", "decoder", "encoder")))
        planned = [self._planned(lineup) for lineup in self._suite.lineups]
        for name in all_modes():
            for cases in (each[name] for each in planned if name in each):
                self._cases[name].update(cases)
        # A row's modes stay side by side, so that one worker writes its message, and only once.
        variants: dict[str, dict[str, list[pytest.Item]]] = defaultdict(lambda: defaultdict(list))
        for name in self._cases:
            for label, item in self._items(all_modes()[name]):
                variants[item.stash[JOB].variant][label].append(item)
        return [item for cases in variants.values() for same in cases.values() for item in same]

    def _planned(self, lineup: Lineup) -> dict[str, ByLabel]:
        setup = lineup.setup(self._suite.folder.language)
        setup = replace(
            setup,
            has_writer=bool(lineup.writer) or "encoder" in self._replaced,
            has_reader=setup.has_reader or "decoder" in self._replaced,
        )
        setups = [setup]
        if not lineup.writer and any(each.argnames for each in self._replacements("encoder")):
            # It may only hand on the configured writer, which is none, and then more rows count.
            setups.append(replace(setup, has_writer=False))
        seated = self._replaced or any(it.writer or it.reader for it in self._suite.lineups)
        cases: dict[str, ByLabel] = defaultdict(dict)
        for each in setups:
            for name, trial in self._bench.plan(each).trials.items():
                cases[name].update(_by_label(trial, has_models=bool(seated)))
        return cases

    def _replacements(self, fixture: str) -> Sequence[pytest.FixtureDef[Any]]:
        return fixture_definitions(self, fixture)[1:]

    def _parametrize(self, metafunc: pytest.Metafunc) -> None:
        by_label = self._cases[metafunc.definition.name]
        metafunc.parametrize("case", [cases[0] for cases in by_label.values()], ids=list(by_label))
        lineups = self._suite.lineups
        if len(self._bench.lineups) > 1:
            ids: Sequence[Any] = [pytest.HIDDEN_PARAM]
            if len(lineups) > 1:
                ids = [self._suite.label(lineup) for lineup in lineups]
            indices = [lineup.index for lineup in lineups]
            metafunc.parametrize(LINEUP, indices, indirect=True, ids=ids)

    def _items(self, mode: type[AnyMode]) -> Iterable[tuple[str, pytest.Item]]:
        def run(case: Case) -> None:
            """`Execution` runs the case in this function's place."""

        run.__name__ = mode.name
        run.__dict__["__test__"] = True
        for marker in markers_of(mode.name):
            getattr(pytest.mark, marker)(run)
        fixtures = [*self._replaced, *mode.fixtures]
        if len(self._bench.lineups) > 1:
            fixtures.append(LINEUP)
        if fixtures:
            pytest.mark.usefixtures(*fixtures)(run)
        setattr(self.obj, mode.name, run)
        made = self.ihook.pytest_pycollect_makeitem(collector=self, name=mode.name, obj=run)
        first: dict[str, pytest.Function] = {}
        labels = {cases[0].id: label for label, cases in self._cases[mode.name].items()}
        for item in made:
            label = labels[item.callspec.params["case"].id]
            cases = self._cases[mode.name][label]
            variant = item.callspec.id.removeprefix(label).removeprefix("-")
            lineup = item.callspec.params.get(LINEUP, self._suite.lineups[0].index)
            item.stash[JOB] = Job(self._suite, mode.name, cases, lineup, variant)
            for case in cases:
                item.extra_keyword_matches.update(filter(None, (case.id, case.category)))
            item.location = (*self._suite.place_of(cases[0], self.config.rootpath), item.name)
            if self._suite.is_large:
                slim(item, first.setdefault(variant, item))
            yield label, item


def _by_label(trial: Trial, has_models: bool) -> ByLabel:
    """pytest takes longer over an item than a mode with no model does, and studies are large."""
    mode = trial.mode
    if isinstance(trial, StudyTrial) and not (
        has_models or mode.fixtures or mode.settles or any(map(mode.seats, trial.cases.values()))
    ):
        return {
            "/".join(quote(value, safe="+=,@") for value in key): (*part.cases.values(),)
            for key, part in trial.parts.items()
        }
    return {_label(id): (case,) for id, case in trial.cases.items()}


class Collection:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self._named: list[str] = []

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        gated = any(suite.gate_options.is_set for suite in self._bench.suites)
        refuse_mistyped(session.config, gated or bool(self._bench.option("save_baseline")))

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> None:
        """With no test paths only the cases run. An argument may also be a case's node id."""
        config = session.config
        given = config.args if config.args_source == pytest.Config.ArgsSource.ARGS else []
        prefixes = tuple(f"{suite.nodeid}::" for suite in self._bench.suites)
        self._named = [argument for argument in given if argument.startswith(prefixes)]
        config.args = [argument for argument in given if argument not in self._named]

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        # Hung from the session and not from its folder, a language brings no conftest.py with it.
        report = yield
        if isinstance(collector, pytest.Session):
            report.result += [
                CaseModule.from_parent(
                    collector,
                    path=suite.path,
                    name=suite.nodeid,
                    nodeid=suite.nodeid,
                    bench=self._bench,
                    suite=suite,
                )
                for suite in self._bench.suites
            ]
        return report

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        """The root's conftest.py sees the cases, wherever they lie."""
        for suite in self._bench.suites:
            apply_root_conftest(session.config, suite.path)

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        if not self._named:
            return
        names = {item: {item.nodeid, item.nodeid.partition("[")[0]} for item in items}
        if unknown := set(self._named).difference(*names.values()):
            raise pytest.UsageError(*(f"not found: {name}" for name in sorted(unknown)))
        items[:] = [i for i in items if JOB not in i.stash or names[i].intersection(self._named)]
