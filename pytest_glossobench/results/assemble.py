"""From records to a scorecard. Nothing here depends on the order in which the records came."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from pytest_glossobench.core.outcome import Estimate, Outcome, Record, Summary
from pytest_glossobench.core.plan import Plan
from pytest_glossobench.core.registry import ms_axes
from pytest_glossobench.core.scorecard import Extent, Provenance, Run, Scorecard, Usage
from pytest_glossobench.core.summary import summarize
from pytest_glossobench.language.language import Language
from pytest_glossobench.metrics.intervals import joint_interval, mean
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
    modes = {name: plan.trials[name].mode for name in by_mode}
    axes = {name: modes[name].relate(summary, axes) for name, summary in axes.items()}
    notes = dict.fromkeys(
        note for name, it in by_mode.items() for note in modes[name].run_notes(it)
    )
    weights = {name: mode.weight for name, mode in modes.items() if mode.part_of_ms}
    ms = composite(((record, record) for record in ordered), weights)
    english = composite(((r, r.controls["english"]) for r in ordered if _english(r)), weights)
    own = (why for name, it in by_mode.items() for why in modes[name].objections(it))
    objections = (*_objections(extent, axes, ordered), *dict.fromkeys(own))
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
        unasked=plan.unasked,
        structure=measure_structure(language, _written(plan, by_mode)),
        notes=(*notes, *_english_verdict(ms, english)),
        usage=_usage(ordered),
        provenance=provenance,
    )
    return Run(scorecard, ordered, language.replace(templates=plan.templates))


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


def _objections(
    extent: Extent, axes: Mapping[str, Summary], records: Sequence[Record]
) -> tuple[str, ...]:
    objections = [_NOT_WHOLE[extent]] if extent != "whole" else []
    if missing := [axis for axis in ms_axes() if axis not in axes]:
        objections.append(f"{', '.join(missing)} did not run")
    if had_outage(records):
        objections.append("a back end failed")
    return tuple(objections)


def _english_verdict(ms: Estimate | None, english: Estimate | None) -> tuple[str, ...]:
    if ms and english and english.score > ms.score:
        return (f"plain English has the higher ms: {english.score:.3f} against {ms.score:.3f}",)
    return ()


def _written(plan: Plan, by_mode: Mapping[str, Sequence[Record]]) -> dict[str, str] | None:
    """The writer's messages, by row."""
    if not plan.setup.has_writer:
        return None
    found = (plan.trials[name].mode.written_messages(each) for name, each in by_mode.items())
    return {id: message for messages in found for id, message in messages.items()}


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


Weights = Mapping[str, float]


def composite(outcomes: Iterable[tuple[Record, Outcome]], weights: Weights) -> Estimate | None:
    """Each pair is a case's record and the outcome that counts: its own, or a control's."""
    scores: dict[str, dict[str, float]] = defaultdict(dict)
    errors = 0
    for record, outcome in outcomes:
        if record.mode in weights:
            scores[record.mode][record.id] = outcome.score
            errors += outcome.verdict == "error"
    score = _weighted({axis: mean(each.values()) for axis, each in scores.items()}, weights)
    if score is None:
        return None
    rows = set().union(*scores.values())
    return Estimate(score=score, ci=joint_interval(scores, weights).ci, n=len(rows), errors=errors)


def by_register(
    language: Language, records: Iterable[Record], weights: Weights
) -> dict[str, float | None]:
    config = language.config
    register_of = {row.id: row.register_ for row in language.rows}
    scores: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for record in records:
        register = register_of.get(record.id) if record.mode in weights else None
        if register and (config.registers is None or register in config.registers):
            scores[register][record.mode].append(record.score)
    figures = {
        name: _weighted({axis: mean(each) for axis, each in scores[name].items()}, weights)
        for name in dict.fromkeys(["high", "mid", "low", *sorted(scores)])
    }
    present = {name: score for name, score in figures.items() if score is not None}
    return figures | {"composite": _weighted(present, config.register_weights)}


def _weighted(scores: Mapping[str, float], weights: Weights) -> float | None:
    """Weights are renormalised over the scores that are present."""
    total = sum(weights.get(name, 0) for name in scores)
    if not total:
        return None
    return sum(score * weights.get(name, 0) for name, score in scores.items()) / total
