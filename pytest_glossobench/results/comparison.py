"""Two runs, compared case by case."""

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import Any, Literal

from pytest_glossobench.core.outcome import Record
from pytest_glossobench.core.plan import pairing_keys
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.errors import InputError, Problem
from pytest_glossobench.frozen import Frozen
from pytest_glossobench.metrics.intervals import mean
from pytest_glossobench.metrics.paired import (
    DIGITS,
    Difference,
    benjamini_hochberg,
    holm,
    joint_difference,
    mean_difference,
)
from pytest_glossobench.metrics.structure import MEASURES
from pytest_glossobench.results.parity import parity_breaches, unfair_differences
from pytest_glossobench.results.structure_scores import structure_differences, structure_estimates
from pytest_glossobench.results.vocabulary_changes import EntryChange, are_versions, changed_entries

ALPHA = 0.05

Pairs = list[tuple[Record, Record]]
Finding = Literal["a_better", "b_better", "not_significant", "no_answers"]


class Contrast(Difference):
    """`a` and `b` are the scores on the paired cases, and `diff` is `a` minus `b`."""

    a: float
    b: float
    finding: Finding
    """By `p_holm`. With `no_answers`, all of a run's cases erred, so its zeros mean nothing."""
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
    """On the named modes and structure measures, else on all that both have and on `ms`."""
    wanted = dict.fromkeys(modes or [*a.scorecard.axes, *b.scorecard.axes])
    pairs = {mode: found for mode in wanted if (found := paired_records(a, b, mode))}
    structure = _structure(a, b, modes or MEASURES)
    if missing := [mode for mode in modes if mode not in pairs and mode not in structure]:
        shared = [mode for mode in a.scorecard.axes if paired_records(a, b, mode)]
        shared += _structure(a, b, MEASURES)
        cause = f"The runs share no case of {', '.join(missing)}"
        raise InputError(Problem(cause, f"They share: {', '.join(shared) or 'nothing'}"))
    tests = [mean_difference(_differences(found), _clusters(found)) for found in pairs.values()]
    ps = [test.p for test in tests]
    axes = {
        mode: _contrast(test, {mode: 1.0}, pairs, p_holm, p_bh)
        for mode, test, p_holm, p_bh in zip(
            pairs, tests, holm(ps), benjamini_hochberg(ps), strict=True
        )
    }
    notes = [_unpaired(a, b, mode, len(pairs.get(mode, ()))) for mode in wanted]
    notes += [_caveat(side, run) for side, run in (("A", a), ("B", b))]
    notes += [
        f"{side}, {', '.join(names)}: {warning}"
        for side, run in (("A", a), ("B", b))
        for warning, names in run.scorecard.warnings().items()
        if not pairs.keys().isdisjoint(names)
    ]
    ms = None if modes else ms_contrast(a, b)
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
    differences = {axis: _differences(found) for axis, found in pairs.items()}
    clusters = _clusters([pair for found in pairs.values() for pair in found])
    test = joint_difference(differences, weights, clusters)
    return _contrast(test, weights, pairs, test.p, test.p)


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


def _structure(a: Run, b: Run, names: Collection[str]) -> dict[str, Contrast]:
    if MEASURES.keys().isdisjoint(names):
        return {}
    ours, theirs = structure_estimates(a.scorecard), structure_estimates(b.scorecard)
    tests = {
        name: test
        for name, test in structure_differences(a, b).items()
        if name in names and name in ours and name in theirs
    }
    ps = [test.p for test in tests.values()]
    return {
        name: Contrast(
            a=ours[name].score,
            b=theirs[name].score,
            p_holm=p_holm,
            p_bh=p_bh,
            finding=_finding(test.diff if MEASURES[name].higher_is_better else -test.diff, p_holm),
            **test.model_dump(exclude={"p_holm", "p_bh"}),
        )
        for (name, test), p_holm, p_bh in zip(
            tests.items(), holm(ps), benjamini_hochberg(ps), strict=True
        )
    }


def _finding(lead: float, p: float) -> Finding:
    return "not_significant" if p > ALPHA else "a_better" if lead > 0 else "b_better"


def _entries(a: Run, b: Run, pairs: Mapping[str, Pairs]) -> list[EntryChange]:
    if not are_versions(a.language, b.language):
        return []
    scores = {mode: {ours.id: it.score for ours, it in each} for mode, each in pairs.items()}
    messages = {mode: {ours.id: it.message for ours, it in each} for mode, each in pairs.items()}
    return changed_entries(a, b.language.vocabulary, scores, messages)


def _shares(run: Run) -> dict[str, float]:
    weights = {axis: weight for axis, weight in run.scorecard.weights.items() if weight}
    return {axis: round(weight / sum(weights.values()), 15) for axis, weight in weights.items()}


def _differences(pairs: Pairs) -> dict[str, float]:
    return {ours.id: ours.score - theirs.score for ours, theirs in pairs}


def _clusters(pairs: Pairs) -> dict[str, str]:
    return {ours.id: name for ours, theirs in pairs if (name := ours.cluster or theirs.cluster)}


def _contrast(
    test: Difference,
    shares: Mapping[str, float],
    pairs: Mapping[str, Pairs],
    p_holm: float,
    p_bh: float,
) -> Contrast:
    a, b = (
        sum(
            share * mean(pair[side].score for pair in pairs[mode]) for mode, share in shares.items()
        )
        for side in (0, 1)
    )
    tested = [pairs[mode] for mode in shares]
    changed = {case for it in tested for case, by in _differences(it).items() if round(by, DIGITS)}
    erred = (all(pair[side].verdict == "error" for pair in it) for it in tested for side in (0, 1))
    finding = "no_answers" if any(erred) else _finding(test.diff, p_holm)
    return Contrast(
        a=a,
        b=b,
        p_holm=p_holm,
        p_bh=p_bh,
        finding=finding,
        changed=len(changed),
        **test.model_dump(exclude={"p_holm", "p_bh"}),
    )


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


def paired_records(a: Run, b: Run, mode: str) -> list[tuple[Record, Record]]:
    """By id where the meaning agrees too, then by meaning alone.

    Two languages may number the same meanings differently, or different meanings alike.
    """
    ours, theirs = ({r.id: r for r in run.records if r.mode == mode} for run in (a, b))
    meant_a, meant_b = pairing_keys(a, mode), pairing_keys(b, mode)
    partners = {
        case: case for case in ours if case in theirs and meant_a.get(case) == meant_b.get(case)
    }
    waiting: dict[Hashable, deque[str]] = defaultdict(deque)
    for case in sorted(theirs.keys() & meant_b.keys() - partners.keys()):
        waiting[meant_b[case]].append(case)
    for case in sorted(ours.keys() & meant_a.keys() - partners.keys()):
        if candidates := waiting[meant_a[case]]:
            partners[case] = candidates.popleft()
    return [(ours[case], theirs[partners[case]]) for case in sorted(partners)]
