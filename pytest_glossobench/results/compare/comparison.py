"""Two runs, compared case by case."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Literal

from pytest_glossobench.core.outcome import Record
from pytest_glossobench.core.plan import pairing_keys
from pytest_glossobench.core.score import Score
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.errors import InputError, Problem
from pytest_glossobench.frozen import Frozen
from pytest_glossobench.metrics import jackknife
from pytest_glossobench.metrics.intervals import mean
from pytest_glossobench.metrics.paired import (
    Difference,
    corrected,
    joint_difference,
    mean_difference,
)
from pytest_glossobench.results.compare.pairing import (
    Wholes,
    change,
    paired_languages,
    partners,
    rounding_of,
)
from pytest_glossobench.results.compare.parity import parity_breaches, unfair_differences
from pytest_glossobench.results.compare.vocabulary_changes import (
    EntryChange,
    are_versions,
    changed_entries,
)

ALPHA = 0.05

Pairs = list[tuple[Record, Record]]
Finding = Literal["a_better", "b_better", "not_significant", "no_answers"]


class Contrast(Difference):
    """`a` and `b` are the scores on the paired cases, and `diff` is `a` minus `b`."""

    a: float
    b: float
    finding: Finding
    """By `p_holm`; where neither way is better, the higher leads.

    With `no_answers`, all of a run's cases erred, so its zeros mean nothing.
    """
    changed: int | None = None
    """The cases whose two scores differ. A structure measure has no score for a case."""

    @property
    def below_mde(self) -> bool:
        return self.mde is None or abs(self.diff) < self.mde


class Comparison(Frozen):
    a: str
    b: str
    names: tuple[str, str]
    """As little of `a` and `b` as tells them apart."""
    axes: dict[str, Contrast]
    ms: Contrast | None
    """One planned test, outside the correction across modes."""
    structure: dict[str, Contrast]
    """Measures of a whole language, corrected among themselves."""
    parity: tuple[str, ...]
    """The conditions that differ."""
    unfair: tuple[str, ...]
    """Those of them that two languages, if there are two, could have shared."""
    entries: tuple[EntryChange, ...]
    """Where the runs are of one language, the vocabulary entries that differ."""
    notes: tuple[str, ...]

    @property
    def contrasts(self) -> dict[str, Contrast]:
        return self.axes | ({"ms": self.ms} if self.ms else {}) | self.structure

    def figures(self) -> dict[str, Any]:
        """For JSON, in which a structure measure is one more of the `axes`."""
        found = self.model_dump(exclude={"names"})
        found["axes"] |= found.pop("structure")
        return found


def compare_runs(a: Run, b: Run, modes: Collection[str] = ()) -> Comparison:
    """On the named scores, else on all that both have."""
    ours, theirs = a.scorecard.scores(), b.scorecard.scores()
    named = [*map(a.scorecard.name_of, modes)]
    wanted = dict.fromkeys(named or [*a.scorecard.axes, *b.scorecard.axes])
    pairs = {mode: found for mode in wanted if (found := paired_records(a, b, mode))}
    axes = _judged((ours[mode], _of_cases(a, b, {mode: 1.0}, pairs)) for mode in pairs)
    wholes = [it for name, it in ours.items() if name in theirs and not it.of_cases]
    structure = _of_wholes(a, b, [it for it in wholes if not named or it.name in named])
    ms = ms_contrast(a, b) if not named or "ms" in named else None
    tested = {*axes, *structure, *["ms"] * bool(ms)}
    if missing := [name for name in named if name not in tested]:
        cause = f"The runs share no case of {', '.join(missing)}"
        shared = ", ".join(compare_runs(a, b).contrasts) or "nothing"
        raise InputError(Problem(cause, f"They share: {shared}"))
    notes = [_unpaired(a, b, mode, len(pairs.get(mode, ()))) for mode in wanted]
    notes += [_caveat(side, run) for side, run in (("A", a), ("B", b))]
    notes += [
        f"{side}, {', '.join(names)}: {warning}"
        for side, run in (("A", a), ("B", b))
        for warning, names in run.scorecard.warnings().items()
        if not (tested - {"ms"}).isdisjoint(names)
    ]
    if ms is None and not modes and (a.scorecard.weights or b.scorecard.weights):
        notes.append("ms is not tested: it needs the same axes and weights, and shared cases.")
    first, second = short_names([a, b])
    return Comparison(
        a=label(a),
        b=label(b),
        names=(first, second),
        axes=axes,
        ms=ms,
        structure=structure,
        parity=tuple(parity_breaches(a.scorecard, b.scorecard)),
        unfair=tuple(unfair_differences(a.scorecard, b.scorecard)),
        entries=tuple(_entries(a, b, pairs)),
        notes=tuple(filter(None, notes)),
    )


def ms_contrast(a: Run, b: Run) -> Contrast | None:
    """None unless `ms` is the same sum in both runs."""
    weights = _shares(a)
    pairs = {axis: paired_records(a, b, axis) for axis in weights}
    if not weights or weights != _shares(b) or not all(pairs.values()):
        return None
    return _judged([(a.scorecard.scores()["ms"], _of_cases(a, b, weights, pairs, joint=True))])[
        "ms"
    ]


def label(run: Run) -> str:
    scorecard = run.scorecard
    return f"{scorecard.model_id} on {scorecard.language} {scorecard.bench_version}"


def short_names(runs: Sequence[Run]) -> list[str]:
    """As much of their languages, ids and versions as differs; else their folders or places."""
    parts = [
        (it.scorecard.language, it.scorecard.model_id, it.scorecard.bench_version) for it in runs
    ]
    varying = [place for place in range(3) if len({each[place] for each in parts}) > 1] or [1]
    names = [" / ".join(each[place] for place in varying) for each in parts]
    if len(set(names)) < len(names):
        paths = [reversed(run.folder.absolute().parts) for run in runs if run.folder]
        steps = zip(*paths, strict=False)
        names = next((list(step) for step in steps if len(set(step)) == len(runs)), names)
    counts = Counter(names)
    return [f"{it} ({place})" if counts[it] > 1 else it for place, it in enumerate(names, 1)]


def _judged(family: Iterable[tuple[Score, Contrast]]) -> dict[str, Contrast]:
    """With their findings, once corrected for their number."""
    members, found = list(family), {}
    for (score, _), it in zip(members, corrected(it for _, it in members), strict=True):
        if it.finding != "no_answers" and it.p_holm <= ALPHA:
            it = it.replace(finding="a_better" if score.sign * it.diff > 0 else "b_better")
        found[score.name] = it
    return found


def _of_cases(
    a: Run, b: Run, shares: Mapping[str, float], pairs: Mapping[str, Pairs], joint: bool = False
) -> Contrast:
    """Of one mode, or of the weighted mean of several."""
    differences = {}
    for mode in shares:
        rounding = max(rounding_of(a, mode), rounding_of(b, mode))
        differences[mode] = {it.id: change(other.score, it, rounding) for it, other in pairs[mode]}
    tested = [pairs[mode] for mode in shares]
    clusters = {
        ours.id: name
        for it in tested
        for ours, theirs in it
        if (name := ours.cluster or theirs.cluster)
    }
    if joint:
        test = joint_difference(differences, shares, clusters)
    else:
        ((mode, own),) = differences.items()
        low, high = a.scorecard.axes[mode].score_range
        test = mean_difference(own, clusters, high - low)
    first, second = (
        sum(share * mean(it[side].score for it in pairs[mode]) for mode, share in shares.items())
        for side in (0, 1)
    )
    erred = (all(pair[side].verdict == "error" for pair in it) for it in tested for side in (0, 1))
    return Contrast(
        **dict(test),
        a=first,
        b=second,
        finding="no_answers" if any(erred) else "not_significant",
        changed=len({case for it in differences.values() for case, by in it.items() if by}),
    )


def _of_wholes(a: Run, b: Run, scores: Sequence[Score]) -> dict[str, Contrast]:
    if not scores:
        return {}
    ours, theirs, family = Wholes.of(a), Wholes.of(b), []
    for score in scores:
        one, other = ours.measures[score.name], theirs.measures[score.name]
        if one.formula != other.formula:
            continue
        values, units = paired_languages(score.name, a, ours, theirs)
        first, second = one.value, other.value
        if both := {it: (x, y) for it, (x, y) in values.items() if x is not None and y is not None}:
            first, second = (mean(pair[side] for pair in both.values()) for side in (0, 1))
            span = score.score_range[1] - score.score_range[0]
            test: Difference | None = mean_difference(
                {it: x - y for it, (x, y) in both.items()}, units, span
            )
        else:
            n = min(score.n, b.scorecard.scores()[score.name].n)
            test = jackknife.difference(first - second, one.shifts or (), other.shifts or (), n)
        if test:
            family.append(
                (score, Contrast(**dict(test), a=first, b=second, finding="not_significant"))
            )
    return _judged(family)


def _entries(a: Run, b: Run, pairs: Mapping[str, Pairs]) -> list[EntryChange]:
    if not are_versions(a.language, b.language):
        return []
    scores = {mode: {ours.id: it.score for ours, it in each} for mode, each in pairs.items()}
    messages = {mode: {ours.id: it.message for ours, it in each} for mode, each in pairs.items()}
    return changed_entries(a, b.language.vocabulary, scores, messages)


def _shares(run: Run) -> dict[str, float]:
    weights = {axis: weight for axis, weight in run.scorecard.weights.items() if weight}
    return {axis: round(weight / sum(weights.values()), 15) for axis, weight in weights.items()}


def _unpaired(a: Run, b: Run, mode: str, paired: int) -> str:
    left = [sum(record.mode == mode for record in run.records) - paired for run in (a, b)]
    if not any(left):
        return ""
    return f"{mode}: {left[0]} cases of A and {left[1]} of B have no partner, and are left out."


def _caveat(side: str, run: Run) -> str:
    outages = sum(record.error_kind == "backend" for record in run.records)
    if outages:
        return f"{side} has {outages} back-end errors, which score 0."
    return "" if run.scorecard.complete else f"{side} is an incomplete run."


def paired_records(a: Run, b: Run, mode: str) -> Pairs:
    ours, theirs = ({it.id: it for it in run.records if it.mode == mode} for run in (a, b))
    if not (ours and theirs):
        return []
    asked_a, asked_b = pairing_keys(a, mode), pairing_keys(b, mode)
    found = partners(
        {id: asked_a.get(id, id) for id in ours}, {id: asked_b.get(id, id) for id in theirs}
    )
    return [(ours[id], theirs[other]) for id, other in found.items()]
