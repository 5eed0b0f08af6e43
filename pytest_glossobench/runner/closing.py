"""From what the ledger holds to runs, each with a name and an extent."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from urllib.parse import unquote

from pytest_glossobench.core.mode import Setup
from pytest_glossobench.core.outcome import Record
from pytest_glossobench.core.plan import Plan
from pytest_glossobench.core.play import lost
from pytest_glossobench.core.scorecard import Extent, Run
from pytest_glossobench.models.dialogue import WRITER
from pytest_glossobench.results.scoring.assemble import assemble
from pytest_glossobench.results.store.provenance import SeatedModels, provenance_of, reading_seats
from pytest_glossobench.runner.bench import Bench, Suite
from pytest_glossobench.runner.ledger import ItemState, Ledger, OpenRun


def close_suite(bench: Bench, ledger: Ledger, suite: Suite) -> list[tuple[OpenRun, Run]]:
    open_runs = [each for _, each in sorted(ledger.open_runs.items()) if each.suite is suite]
    missing = bool(ledger.unreported(suite))
    if not open_runs:
        # Nothing ran. If nothing could have, the scorecard still says why.
        open_runs = [OpenRun(suite, "", suite.folder.language)]
        if _plan(bench, open_runs[0]).trials:
            return []
    runs = []
    for open_run, name in zip(open_runs, _names(open_runs, bench.option("id")), strict=True):
        plan = _plan(bench, open_run)
        entries = open_run.entries.values()
        records = [record for entry in entries for record in _records(plan, entry)]
        extent: Extent = "whole" if plan.is_covered_by(records) else "filtered"
        if any(entry.skipped and not (entry.unplanned or entry.records) for entry in entries):
            extent = "cut"
        if missing:
            extent = "interrupted"
        provenance = provenance_of(plan, open_run.models or {})
        structure = suite.structure if open_run.language is suite.folder.language else None
        runs.append((open_run, assemble(plan, records, name, extent, provenance, structure)))
    return runs


def _plan(bench: Bench, open_run: OpenRun) -> Plan:
    lineup, models = open_run.suite.lineups[0], open_run.models
    if models is None:  # No item got as far as its fixtures, so go by what was collected.
        reads = bool(lineup.reader or open_run.entries)
        return bench.plan(Setup(open_run.language, bool(lineup.writer), reads))
    return bench.plan(Setup.of(open_run.language, models))


def _records(plan: Plan, entry: ItemState) -> Iterable[Record]:
    trial, why = plan.trials.get(entry.mode), entry.failure
    if entry.records or not (why and trial):
        return entry.records
    cases = filter(None, map(trial.cases.get, entry.ids))
    return [trial.record(case, partial(lost, case=case, reason=why)) for case in cases]


def _names(open_runs: Sequence[OpenRun], given: str | None) -> list[str]:
    """One of several readers is named in full even if a filter left out the others."""
    names = []
    for open_run in open_runs:
        name = _from_models(open_run.models or {})
        variant = "+".join(_short(unquote(model)) for model in open_run.variant.split("+"))
        if not name.endswith(variant):
            name = f"{name}-{variant}"
        names.append(f"{given}-{name}" if given and variant else given or name)
    counts = Counter(names)
    return [
        f"{name}-{_slug(unquote(open_run.variant))}" if counts[name] > 1 else name
        for name, open_run in zip(names, open_runs, strict=True)
    ]


def _from_models(models: SeatedModels) -> str:
    def names(seats: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(_short(str(models[seat]["name"])) for seat in seats))

    readers = names(reading_seats(models))
    if WRITER in models:  # As reader, the same model makes another run.
        return "+".join(names([WRITER]) + (readers or ["no-reader"]))
    return "+".join(readers or names(sorted(models))) or "no-model"


def _short(name: str) -> str:
    return _slug(name.removeprefix("python:").rpartition("/")[2])


def _slug(name: str) -> str:
    return re.sub(r"[^\w.+-]+", "-", name)
