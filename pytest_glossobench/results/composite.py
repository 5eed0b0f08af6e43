"""`ms`, the weighted mean of the five axes: overall, for the English control, and by register."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from pytest_glossobench.language.language import Language
from pytest_glossobench.metrics.intervals import joint_interval, mean
from pytest_glossobench.modes.outcome import Estimate, Outcome, Record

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
