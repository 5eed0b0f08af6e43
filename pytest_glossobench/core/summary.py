"""From a mode's records to its line on the scorecard."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from statistics import stdev

from pytest_glossobench.core.blindness import CHANCE, reader_warnings
from pytest_glossobench.core.mode import AnyMode
from pytest_glossobench.core.outcome import Estimate, Record, Spread, Summary, Table
from pytest_glossobench.core.plan import Trial, part_of
from pytest_glossobench.metrics.intervals import Bounds, Interval, mean, mean_interval
from pytest_glossobench.metrics.seeded import seeded_order

BY_CATEGORY = "By category"
CHANCE_PAIRS = 5000
"""Beyond this many pairs, each answer meets a seeded sample of the other cases."""


def summarize(trial: Trial, records: Sequence[Record]) -> Summary:
    own, *others = (_summary(variant, records) for variant in trial.variants)
    free = _free_controls(trial, records)
    controls = {name: _estimate(scores, trial, records) for name, scores in free.items()}
    repeats = []
    for variant, other in zip(trial.variants[1:], others, strict=True):
        if variant.setup.control:
            figures = other.model_dump(include=set(Estimate.model_fields))
            controls[variant.setup.control] = Estimate(**figures)
        else:
            repeats.append(other)
    return own.replace(
        controls=own.controls | controls,
        seeds=_spread(own, repeats),
        warnings=(*reader_warnings(trial.mode, records, free), *own.warnings),
        tables=(*_category_tables(trial.mode, records, own), *own.tables),
    )


def by_category(records: Sequence[Record]) -> dict[str, list[Record]]:
    """Empty if no case has a category."""
    groups = defaultdict(list)
    for record in records if any(record.category for record in records) else ():
        groups[record.category or "other"].append(record)
    return dict(groups)


def _category_tables(mode: AnyMode, records: Sequence[Record], own: Summary) -> list[Table]:
    """None for a mode that makes its own."""
    rows = []
    for name, group in by_category(records).items():
        counts = Counter(record.verdict for record in group)
        score = mean(record.score for record in group)
        rows.append((name, counts["pass"], counts["review"], counts["error"], score))
    if not rows or any(table.title == BY_CATEGORY for table in own.tables):
        return []
    columns = ("category", "pass", "review", "error", "pass rate" if mode.pass_fail else "score")
    return [Table(title=BY_CATEGORY, columns=columns, rows=tuple(rows))]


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
        if exchange.request.get("kind", "generate") == "generate"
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


def _free_controls(trial: Trial, records: Sequence[Record]) -> dict[str, dict[str, float]]:
    """Each case's score on the controls that need no model."""
    found: dict[str, dict[str, float]] = defaultdict(dict)
    for record in records:
        for name, score in trial.mode.free_controls(trial.cases[record.id], record).items():
            found[name][record.id] = score
    if CHANCE not in found and (chance := _chance(trial, records)):
        return {CHANCE: chance, **found}
    return dict(found)


def _estimate(scores: Mapping[str, float], trial: Trial, records: Sequence[Record]) -> Estimate:
    worst = trial.mode.score_range[0]
    errors = sum(it.verdict == "error" and scores.get(it.id) == worst for it in records)
    ci = _interval(scores, records, trial.mode.score_range, pass_fail=False).ci
    return Estimate(score=mean(scores.values()), ci=ci, n=len(scores), errors=errors)


def _chance(trial: Trial, records: Sequence[Record]) -> dict[str, float]:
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
    errors = {record.id: record.score for record in records if record.verdict == "error"}
    return scores | errors if scores else {}
