"""Draws up the account of each of a run's scores."""

from collections.abc import Iterator, Mapping, Sequence

from pytest_glossobench.core.account import Account, Cause
from pytest_glossobench.core.outcome import Record
from pytest_glossobench.core.plan import Plan, Trial
from pytest_glossobench.core.scorecard import Scorecard
from pytest_glossobench.language.cases import Row
from pytest_glossobench.metrics.structure import MEASURES
from pytest_glossobench.results.scoring.summaries import ByMode


def accounts_of(plan: Plan, card: Scorecard, by_mode: ByMode) -> dict[str, Account]:
    """`ms` has none of its own: it rests on those of its axes."""
    found, unsaid = {}, None
    for name, score in card.scores().items():
        if score.pairs_by == "case":
            records = by_mode[name]
            left_out = _left_out(plan.trials[name], card, records)
            found[name] = Account.tally("case", len(records), left_out)
        elif not score.of_cases:
            unsaid = _rows_without_message(plan, card, by_mode) if unsaid is None else unsaid
            left_out = unsaid if name in MEASURES else {}
            if score.pairs_by == "language":
                absent = dict(_languages_without(name, plan, card, by_mode, left_out))
                groups = card.study.groups if card.study else ()
                whole = sum(_label(group.key) not in absent for group in groups)
                found[name] = Account.tally("language", whole, absent)
            else:
                rows = len(plan.setup.language.rows)
                found[name] = Account.tally("row", rows - len(left_out), left_out)
    return found


def _left_out(trial: Trial, card: Scorecard, records: Sequence[Record]) -> dict[str, Cause]:
    unrun = trial.cases.keys() - {record.id for record in records}
    cause: Cause = "filter" if card.extent == "filtered" else "unfinished"
    return trial.left_out() | dict.fromkeys(unrun, cause)


def _rows_without_message(plan: Plan, card: Scorecard, by_mode: ByMode) -> dict[str, Cause]:
    """Those that give the structure measures nothing. An empty list of symbols is a message."""
    rows = plan.setup.language.rows
    if card.study and not plan.languages:
        return {}
    if not plan.setup.has_writer:
        return {row.id: "no_message" for row in rows if _is_blank(row, row.ailang)}
    axes = [(plan.trials[name], by_mode[name]) for name in card.weights]
    written = {id: m for trial, it in axes for id, m in trial.mode.written_messages(it).items()}
    asked = {record.id for _, records in axes for record in records if _was_written(record)}
    why: dict[str, Cause] = {id: it for trial, _ in axes for id, it in trial.left_out().items()}
    return {
        row.id: "no_message" if row.id in asked else why.get(row.id, "filter")
        for row in rows
        if _is_blank(row, written.get(row.id))
    }


def _is_blank(row: Row, message: str | None) -> bool:
    return message is None or not (message.strip() or row.symbols == ())


def _was_written(record: Record) -> bool:
    asked = (*record.upstream, *record.exchanges)
    return record.error_kind == "backend" or any(it.label == "write" for it in asked)


def _languages_without(
    name: str, plan: Plan, card: Scorecard, by_mode: ByMode, unsaid: Mapping[str, Cause]
) -> Iterator[tuple[str, Cause]]:
    """A measure such as transmission error is not meant for every language. These others are."""
    assert card.study
    for_all = name in MEASURES or name in card.study.own or name in card.skipped
    for group in card.study.groups:
        language = plan.languages.get(tuple(group.key.values()))
        causes = {unsaid.get(row.id) for row in language.rows} if language else {None}
        if "no_message" in causes:
            yield _label(group.key), "no_message"
        elif group.measures.get(name) is None:
            unselected = None not in causes and "filter" in causes
            cause: Cause = "undefined" if for_all else "inapplicable"
            yield _label(group.key), "filter" if unselected else cause
    if not plan.languages:
        yield from _never_made(plan, card, by_mode)


def _never_made(plan: Plan, card: Scorecard, by_mode: ByMode) -> Iterator[tuple[str, Cause]]:
    """A chain that did not run to its end made no languages."""
    for name, records in by_mode.items():
        trial = plan.trials[name]
        absent: dict[str, Cause] = {it.id: "undefined" for it in records if it.verdict == "error"}
        absent |= _left_out(trial, card, records)
        if not (card.study and trial.mode.language_measures):
            continue
        each = len(card.study.groups) // max(1, sum(it.verdict != "error" for it in records))
        for id, cause in absent.items():
            yield from ((f"{id}/{n}", cause) for n in range(each if id in trial.cases else 1))


def _label(key: Mapping[str, str]) -> str:
    return "/".join(key.values())
