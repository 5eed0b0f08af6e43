"""From records to a scorecard. Nothing here depends on the order in which the records came."""

from collections.abc import Iterable, Mapping, Sequence

from pydantic import JsonValue

from pytest_glossobench.core.outcome import Estimate, Outcome, Record, Summary
from pytest_glossobench.core.plan import Plan, StudyTrial
from pytest_glossobench.core.registry import all_modes, built_in_modes, ms_axes
from pytest_glossobench.core.scorecard import Extent, Provenance, Run, Scorecard, Usage
from pytest_glossobench.core.study import Study
from pytest_glossobench.language.study import pooling_note
from pytest_glossobench.results.scoring.accounts import accounts_of
from pytest_glossobench.results.scoring.study import ScoredStudy
from pytest_glossobench.results.scoring.summaries import ByMode, Summaries, by_register
from pytest_glossobench.results.structure.measures import measure_structure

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
    plan: Plan,
    records: Iterable[Record],
    model_id: str,
    extent: Extent,
    provenance: Provenance,
    corpus_structure: dict[str, JsonValue] | None = None,
) -> Run:
    """`corpus_structure` is that of the language's own messages, if it is measured already."""
    language = plan.setup.language
    by_mode = _settled(plan, records)
    ordered = tuple(record for each in by_mode.values() for record in each)
    scores, structure, study = _figures(plan, by_mode, corpus_structure)
    axes, weights, ms, english = scores.axes, scores.weights, scores.ms, scores.english
    axes = {name: axes[name] for name in by_mode}
    objections = (*_objections(extent, axes, ordered), *scores.objections)
    pooling = filter(None, [pooling_note(language)])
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
        ms_warnings=_blind_spot(weights, axes),
        weights=weights,
        control_ms={"english": english} if english else {},
        register_ms=by_register(language, ordered, weights),
        axes=axes,
        skipped=plan.skipped | {name: _NOT_RUN[extent] for name in plan.trials if name not in axes},
        unasked=plan.unasked,
        structure=structure,
        study=study,
        notes=(*pooling, *scores.notes, *_model_notes(provenance), *_english_verdict(ms, english)),
        usage=_usage(ordered),
        provenance=provenance,
    )
    scorecard = scorecard.replace(accounts=accounts_of(plan, scorecard, by_mode))
    return Run(scorecard, ordered, language.replace(templates=plan.templates))


def _figures(
    plan: Plan, by_mode: ByMode, corpus_structure: dict[str, JsonValue] | None
) -> tuple[Summaries, dict[str, JsonValue], Study | None]:
    language = plan.setup.language
    trials = plan.trials
    whole = {name: it for name, it in by_mode.items() if not isinstance(trials[name], StudyTrial)}
    scores = Summaries.of(trials, whole, language.scoring_version)
    if plan.languages:
        scored = ScoredStudy.of_corpus(plan, by_mode)
        return scored.summaries(scores, trials), scored.structure(), scored.study(by_mode)
    if plan.setup.has_writer:
        structure = measure_structure(language, scores.written)
    else:
        structure = corpus_structure or measure_structure(language)
    made = (trials[name].mode.made_languages(records) for name, records in by_mode.items())
    first = next(filter(None, made), None)
    return scores, structure, ScoredStudy.of_made(first).study(by_mode) if first else None


def outcomes_of(record: Record) -> tuple[Outcome, ...]:
    return (record, *record.controls.values(), *record.repeats)


def had_outage(records: Iterable[Record]) -> bool:
    return any(each.error_kind == "backend" for record in records for each in outcomes_of(record))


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


def _blind_spot(weights: Mapping[str, float], ran: Iterable[str]) -> tuple[str, ...]:
    modes, counted = all_modes(), [name for name, weight in weights.items() if weight]
    if not counted or any(modes[name].sees_meaning for name in counted):
        return ()
    if seeing := [name for name in ran if modes[name].sees_meaning]:
        remedy = f"Go by {' and '.join(seeing)}, which ms leaves out"
    else:
        others = (name for name, it in built_in_modes().items() if it.optional and it.sees_meaning)
        remedy = f"Add a reader, or add {' or '.join(others)} to `also`"
    return (
        f"It covers only {', '.join(counted)}, which cannot see meaning: a message that is cut "
        f"short or false can score as well or better. {remedy}.",
    )


def _model_notes(provenance: Provenance) -> list[str]:
    found = (model.get("notes") for model in provenance.models.values())
    return list(
        dict.fromkeys(str(it) for notes in found if isinstance(notes, list) for it in notes)
    )


def _english_verdict(ms: Estimate | None, english: Estimate | None) -> tuple[str, ...]:
    if ms and english and english.score > ms.score:
        return (f"plain English has the higher ms: {english.score:.3f} against {ms.score:.3f}",)
    return ()


def _usage(records: Sequence[Record]) -> Usage:
    """Of distinct requests, whether the model or the cache answered them."""
    exchanges = {
        (*[message.content for message in exchange.messages], exchange.output): exchange
        for record in records
        for outcome in outcomes_of(record)
        for exchange in (*outcome.upstream, *outcome.exchanges)
        if exchange.request.get("kind") not in ("count", "builtin")  # No model answers those.
    }.values()
    return Usage(
        requests=len(exchanges),
        prompt_tokens=sum(exchange.prompt_tokens or 0 for exchange in exchanges),
        completion_tokens=sum(exchange.completion_tokens or 0 for exchange in exchanges),
    )
