"""From records to a scorecard. Nothing here depends on the order in which the records came."""

from collections.abc import Iterable, Mapping, Sequence

from pytest_glossobench.language.config import AXES
from pytest_glossobench.modes.axis import Axis
from pytest_glossobench.modes.outcome import Estimate, Outcome, Record, Summary
from pytest_glossobench.modes.plan import Plan
from pytest_glossobench.modes.summary import summarize
from pytest_glossobench.results.composite import by_register, composite
from pytest_glossobench.results.scorecard import Extent, Provenance, Run, Scorecard, Usage
from pytest_glossobench.results.structure import measure_structure

_NOT_RUN: dict[Extent, str] = {
    "filtered": "not selected",
    "cut": "cut short before any case ran",
    "interrupted": "interrupted before any case ran",
}
_NOT_WHOLE: dict[Extent, str] = {
    "filtered": "the run was filtered",
    "cut": "the run was cut short",
    "interrupted": "the run was interrupted, or a case's report is missing",
}


def assemble(
    plan: Plan, records: Iterable[Record], model_id: str, extent: Extent, provenance: Provenance
) -> Run:
    language = plan.setup.language
    by_mode = _settled(plan, records)
    ordered = tuple(record for each in by_mode.values() for record in each)
    axes = {name: summarize(plan.trials[name], each) for name, each in by_mode.items()}
    _add_useful_compression(axes)
    weights = {str(axis.axis): axis.weight for axis in language.config.axes if axis.axis in axes}
    ms = composite(((record, record) for record in ordered), weights)
    english = composite(((r, r.controls["english"]) for r in ordered if _english(r)), weights)
    objections = _objections(extent, axes, ordered)
    scorecard = Scorecard(
        bench_version=language.config.bench_version,
        language=language.id,
        model_id=model_id,
        extent=extent,
        complete=extent in ("whole", "filtered"),
        rankable=not objections,
        unrankable_because=objections,
        ms=ms.score if ms else None,
        ms_ci=ms.ci if ms else None,
        weights=weights,
        control_ms={"english": english} if english else {},
        register_ms=by_register(language, ordered, weights),
        axes=axes,
        skipped=plan.skipped | {name: _NOT_RUN[extent] for name in plan.trials if name not in axes},
        structure=measure_structure(language, _written(plan, ordered)),
        notes=(*_split_notes(plan, ordered), *_english_verdict(ms, english)),
        usage=_usage(ordered),
        provenance=provenance,
    )
    return Run(scorecard, ordered, language)


def outcomes_of(record: Record) -> tuple[Outcome, ...]:
    return (record, *record.controls.values(), *record.repeats)


def had_outage(records: Iterable[Record]) -> bool:
    return any(each.error_kind == "backend" for record in records for each in outcomes_of(record))


def _english(record: Record) -> bool:
    return "english" in record.controls


def _settled(plan: Plan, records: Iterable[Record]) -> dict[str, list[Record]]:
    found = {(record.mode, record.id): record for record in records}
    return {
        name: trial.settle(own)
        for name, trial in plan.trials.items()
        if (own := [found[name, id] for id in trial.cases if (name, id) in found])
    }


def _add_useful_compression(axes: dict[str, Summary]) -> None:
    if "compression" in axes and "recoverability" in axes:
        summary = axes["compression"]
        product = summary.score * axes["recoverability"].score
        axes["compression"] = summary.replace(
            details=summary.details | {"times_recoverability": product},
            notes=(*summary.notes, f"compression times recoverability {product:.3f}"),
        )


def _objections(
    extent: Extent, axes: Mapping[str, Summary], records: Sequence[Record]
) -> tuple[str, ...]:
    objections = [_NOT_WHOLE[extent]] if extent != "whole" else []
    if missing := [axis for axis in AXES if axis not in axes]:
        objections.append(f"{', '.join(missing)} did not run")
    if had_outage(records):
        objections.append("a back end failed")
    return tuple(objections)


def _split_notes(plan: Plan, records: Sequence[Record]) -> tuple[str, ...]:
    """Only where a model was asked: with none, no row is set aside."""
    modes = (plan.trials[record.mode].mode for record in records if record.exchanges)
    return next((mode.split.notes for mode in modes if isinstance(mode, Axis)), ())


def _english_verdict(ms: Estimate | None, english: Estimate | None) -> tuple[str, ...]:
    if ms and english and english.score > ms.score:
        return (f"plain English has the higher ms: {english.score:.3f} against {ms.score:.3f}",)
    return ()


def _written(plan: Plan, records: Sequence[Record]) -> dict[str, str] | None:
    """The writer's messages, by row. Learnability's are the corpus's own, so they are left out."""
    if not plan.setup.has_writer:
        return None
    axes = set(AXES) - {"learnability"}
    return {r.id: r.message for r in records if r.mode in axes and r.verdict != "error"}


def _usage(records: Sequence[Record]) -> Usage:
    """Of distinct requests, whether the model or the cache answered them."""
    exchanges = {
        (*[message.content for message in exchange.messages], exchange.output): exchange
        for record in records
        for outcome in outcomes_of(record)
        for exchange in (*outcome.upstream, *outcome.exchanges)
    }.values()
    return Usage(
        requests=len(exchanges),
        prompt_tokens=sum(exchange.prompt_tokens or 0 for exchange in exchanges),
        completion_tokens=sum(exchange.completion_tokens or 0 for exchange in exchanges),
    )
