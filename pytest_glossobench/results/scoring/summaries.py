"""From one language's records to each mode's summary, and to `ms`, the mean of the five axes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from pytest_glossobench.core.outcome import Estimate, Outcome, Record, Summary
from pytest_glossobench.core.plan import Trial
from pytest_glossobench.core.summary import summarize
from pytest_glossobench.language.language import Language
from pytest_glossobench.metrics.intervals import joint_interval, mean

Weights = Mapping[str, float]
ByMode = Mapping[str, Sequence[Record]]


@dataclass(frozen=True)
class Summaries:
    axes: dict[str, Summary]
    weights: dict[str, float]
    ms: Estimate | None
    english: Estimate | None
    """`ms` under the English control."""
    notes: tuple[str, ...]
    objections: tuple[str, ...]
    written: dict[str, str]
    """The writer's messages, by row."""

    @classmethod
    def of(cls, trials: Mapping[str, Trial], by_mode: ByMode, scoring_version: int) -> "Summaries":
        ran = [(trials[name].mode, records) for name, records in by_mode.items()]
        axes = {name: summarize(trials[name], records) for name, records in by_mode.items()}
        weights = {mode.name: mode.weight for mode, _ in ran if mode.part_of_ms}
        counted = [record for name in weights for record in by_mode[name]]
        english = [(it, it.controls["english"]) for it in counted if "english" in it.controls]
        return cls(
            axes={mode.name: mode.relate(axes[mode.name], axes) for mode, _ in ran},
            weights=weights,
            ms=_composite(zip(counted, counted, strict=True), weights, scoring_version),
            english=_composite(english, weights, scoring_version),
            notes=tuple(dict.fromkeys(note for mode, it in ran for note in mode.run_notes(it))),
            objections=tuple(dict.fromkeys(why for mode, it in ran for why in mode.objections(it))),
            written={id: m for mode, it in ran for id, m in mode.written_messages(it).items()},
        )


def _composite(
    outcomes: Iterable[tuple[Record, Outcome]], weights: Weights, scoring_version: int
) -> Estimate | None:
    """Each pair is a case's record and the outcome that counts: its own, or a control's."""
    scores: dict[str, dict[str, float]] = defaultdict(dict)
    clusters, errors = {}, 0
    for record, outcome in outcomes:
        scores[record.mode][record.id] = outcome.score
        errors += outcome.verdict == "error"
        if record.cluster:
            clusters[record.id] = record.cluster
    score = _weighted({axis: mean(each.values()) for axis, each in scores.items()}, weights)
    if score is None:
        return None
    ci = joint_interval(scores, weights, clusters, within_axes=scoring_version > 1).ci
    return Estimate(score=score, ci=ci, n=len(set().union(*scores.values())), errors=errors)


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
