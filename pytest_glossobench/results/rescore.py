"""Derives a run's numbers again from its raw replies, with no model."""

from pytest_glossobench.errors import GlossobenchError
from pytest_glossobench.models.dialogue import READER, WRITER
from pytest_glossobench.modes.base import Setup
from pytest_glossobench.modes.outcome import Outcome, Record
from pytest_glossobench.modes.plan import AnyMode, Plan, part_of, plan_for
from pytest_glossobench.modes.play import Unrecorded, lost, play, recorded
from pytest_glossobench.results.assemble import assemble
from pytest_glossobench.results.scorecard import Run


def rescore(run: Run) -> Run:
    """Provenance and gates are history rather than scores, and are carried over."""
    card = run.scorecard
    cast = card.provenance.models
    plan = plan_for(Setup(run.language, WRITER in cast, READER in cast))
    records = [_replay(plan, record) for record in run.records]
    extent = card.extent
    if extent == "whole" and not plan.is_covered_by(records):
        extent = "interrupted"
    fresh = assemble(plan, records, card.model_id, extent, card.provenance)
    return Run(fresh.scorecard.replace(gates=card.gates), fresh.records, run.language)


def _replay(plan: Plan, record: Record) -> Record:
    trial = plan.trials.get(record.mode)
    name = f"{record.mode}[{record.id}]"
    if not trial or record.id not in trial.cases:
        raise GlossobenchError(f"{name} is not a case of the stored language")
    case = trial.cases[record.id]

    def outcome_of(variant: AnyMode) -> Outcome:
        try:
            stored = part_of(record, variant)
            if stored.error_kind == "backend" and not (stored.exchanges or stored.upstream):
                return lost(variant, case, stored.reason)
            return play(variant, case, recorded(stored))
        except Unrecorded as missing:
            raise GlossobenchError(f"{name} cannot be rescored: {missing}") from None

    return trial.record(case, outcome_of).replace(source=record.source)
