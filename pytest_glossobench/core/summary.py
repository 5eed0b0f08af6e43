"""From a mode's records to its line on the scorecard."""

from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import stdev

from pytest_glossobench.core.mode import AnyMode
from pytest_glossobench.core.outcome import Estimate, Record, Spread, Summary
from pytest_glossobench.core.plan import Trial, part_of
from pytest_glossobench.metrics.intervals import Bounds, Interval, mean, mean_interval
from pytest_glossobench.metrics.seeded import seeded_order

CHANCE_PAIRS = 5000
"""Beyond this many pairs, each answer meets a seeded sample of the other cases."""


def summarize(trial: Trial, records: Sequence[Record]) -> Summary:
    own, *others = (_summary(variant, records) for variant in trial.variants)
    controls: dict[str, Estimate] = {}
    if chance := _chance(trial, records):
        controls["chance"] = chance
    repeats = []
    for variant, other in zip(trial.variants[1:], others, strict=True):
        if variant.setup.control:
            figures = other.model_dump(include=set(Estimate.model_fields))
            controls[variant.setup.control] = Estimate(**figures)
        else:
            repeats.append(other)
    return own.replace(controls=own.controls | controls, seeds=_spread(own, repeats))


def _spread(first: Summary, repeats: Sequence[Summary]) -> Spread | None:
    if not repeats:
        return None
    scores = tuple(each.score for each in (first, *repeats))
    errors = sum(each.errors for each in repeats)
    return Spread(scores=scores, mean=mean(scores), sd=stdev(scores), errors=errors)


def _summary(variant: AnyMode, whole: Sequence[Record]) -> Summary:
    records = [_as_record(record, variant) for record in whole]
    scores = {record.id: record.score for record in records}
    interval = _interval(scores, records, variant.score_range, variant.pass_fail)
    verdicts = Counter(record.verdict for record in records)
    cut = [
        exchange.finish == "length"
        for record in records
        for exchange in (*record.upstream, *record.exchanges)
    ]
    summary = Summary(
        score=mean(scores.values()),
        ci=interval.ci,
        n=len(records),
        errors=verdicts["error"],
        score_range=variant.score_range,
        ci_method=interval.method,
        cluster_scores=interval.cluster_means,
        passes=verdicts["pass"],
        reviews=verdicts["review"],
        error_kinds=dict(sorted(Counter(r.error_kind for r in records if r.error_kind).items())),
        truncation_rate=mean(cut) if cut else None,
    )
    return variant.summarize(records, summary)


def _as_record(record: Record, variant: AnyMode) -> Record:
    part = part_of(record, variant)
    return record if part is record else record.replace(**dict(part))


def _interval(
    scores: Mapping[str, float], records: Sequence[Record], bounds: Bounds, pass_fail: bool
) -> Interval:
    clusters = {record.id: record.cluster for record in records if record.cluster}
    return mean_interval(scores, clusters, pass_fail=pass_fail, bounds=bounds)


def _chance(trial: Trial, records: Sequence[Record]) -> Estimate | None:
    """Each answer against the other cases' gold: what it would earn with no tie to its message."""
    ring = seeded_order(trial.cases.values(), trial.mode.setup.seed, lambda case: case.id)
    places = {case.id: place for place, case in enumerate(ring)}
    steps = range(1, min(len(ring), 1 + max(1, CHANCE_PAIRS // len(ring))))
    scores = {}
    for record in records:
        if record.verdict != "error":
            others = (ring[(places[record.id] + step) % len(ring)] for step in steps)
            crossed = [trial.mode.score_against(record, other) for other in others]
            if earned := [score for score in crossed if score is not None]:
                scores[record.id] = mean(earned)
    if not scores:
        return None
    errors = {record.id: record.score for record in records if record.verdict == "error"}
    scores |= errors
    ci = _interval(scores, records, trial.mode.score_range, pass_fail=False).ci
    return Estimate(score=mean(scores.values()), ci=ci, n=len(scores), errors=len(errors))
