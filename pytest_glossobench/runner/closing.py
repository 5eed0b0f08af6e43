"""From the ledger's accounts to runs, each with a name and an extent."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from urllib.parse import unquote

from pytest_glossobench.models.dialogue import READER, WRITER
from pytest_glossobench.modes.base import Setup
from pytest_glossobench.modes.outcome import Record
from pytest_glossobench.modes.plan import Plan
from pytest_glossobench.modes.play import lost
from pytest_glossobench.results.assemble import assemble
from pytest_glossobench.results.provenance import Cast, provenance_of, reading_seats
from pytest_glossobench.results.scorecard import Extent, Run
from pytest_glossobench.runner.bench import Bench, Suite
from pytest_glossobench.runner.ledger import Account, Entry, Ledger


def close_suite(bench: Bench, ledger: Ledger, suite: Suite) -> list[tuple[Account, Run]]:
    accounts = [each for _, each in sorted(ledger.accounts.items()) if each.suite is suite]
    missing = bool(ledger.unreported(suite))
    if not accounts:
        # Nothing ran. If nothing could have, the scorecard still says why.
        accounts = [Account(suite, "", suite.folder.language)]
        if _plan(bench, accounts[0]).trials:
            return []
    runs = []
    for account, name in zip(accounts, _names(accounts, bench.option("id")), strict=True):
        plan = _plan(bench, account)
        entries = account.entries.values()
        records = [record for entry in entries if (record := _record(plan, entry))]
        extent: Extent = "whole" if plan.is_covered_by(records) else "filtered"
        if any(entry.skipped and not (entry.unplanned or entry.record) for entry in entries):
            extent = "cut"
        if missing:
            extent = "interrupted"
        provenance = provenance_of(account.language, account.cast or {})
        runs.append((account, assemble(plan, records, name, extent, provenance)))
    return runs


def _plan(bench: Bench, account: Account) -> Plan:
    lineup, cast = account.suite.lineups[0], account.cast
    if cast is None:  # No item got as far as its fixtures, so go by what was collected.
        reads = bool(lineup.reader or account.entries)
        return bench.plan(Setup(account.language, bool(lineup.writer), reads))
    return bench.plan(Setup(account.language, WRITER in cast, READER in cast))


def _record(plan: Plan, entry: Entry) -> Record | None:
    trial = plan.trials.get(entry.mode)
    if entry.record or not (entry.failure and trial and entry.id in trial.cases):
        return entry.record
    case = trial.cases[entry.id]
    return trial.record(case, partial(lost, case=case, reason=entry.failure))


def _names(accounts: Sequence[Account], given: str | None) -> list[str]:
    """One of several readers is named in full even if a filter left out the others."""
    names = []
    for account in accounts:
        name, variant = _from_models(account.cast or {}), _short(unquote(account.variant))
        if not name.endswith(variant):
            name = f"{name}-{variant}"
        names.append(f"{given}-{name}" if given and variant else given or name)
    counts = Counter(names)
    return [
        f"{name}-{_slug(unquote(account.variant))}" if counts[name] > 1 else name
        for name, account in zip(names, accounts, strict=True)
    ]


def _from_models(cast: Cast) -> str:
    def names(seats: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(_short(str(cast[seat]["name"])) for seat in seats))

    readers = names(reading_seats(cast))
    if WRITER in cast:  # As reader, the same model makes another run.
        return "+".join(names([WRITER]) + (readers or ["no-reader"]))
    return "+".join(readers or names(sorted(cast))) or "no-model"


def _short(name: str) -> str:
    return _slug(name.removeprefix("python:").rpartition("/")[2])


def _slug(name: str) -> str:
    return re.sub(r"[^\w.+-]+", "-", name)
