"""Floors, and regression against a baseline."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from pytest_glossobench.core.blocks import counted
from pytest_glossobench.core.outcome import Record
from pytest_glossobench.core.registry import ms_axes
from pytest_glossobench.core.scorecard import GateResult, Run, Scorecard
from pytest_glossobench.language.config import Gates
from pytest_glossobench.metrics.intervals import mean
from pytest_glossobench.metrics.paired import DIGITS, holm
from pytest_glossobench.metrics.regression import Drop, fewest_to_fail
from pytest_glossobench.metrics.structure import MEASURES
from pytest_glossobench.results.assemble import outcomes_of
from pytest_glossobench.results.baseline import Baseline, methods_of
from pytest_glossobench.results.parity import Conditions
from pytest_glossobench.results.structure_gates import structure_regressions
from pytest_glossobench.results.structure_scores import structure_estimates, why_undefined
from pytest_glossobench.results.vocabulary_changes import EntryChange, changed_entries

_MOST_NAMED = 50
_MOST_ENTRIES = 5
_INCOMPLETE = {"cut": "the wall-clock budget cut it short", "interrupted": "it was interrupted"}


def check_gates(
    run: Run, gates: Gates, baseline: Baseline | None, selected: Collection[str] = ()
) -> tuple[GateResult, ...]:
    """`selected` names the modes that a filter let through: their gates may not be left out."""
    scorecard = run.scorecard
    results = [_floor(scorecard, mode, floor) for mode, floor in gates.min.items()]
    if baseline:
        results += _regressions(run, gates, baseline)
        results += structure_regressions(scorecard, gates, baseline)
    elif gates.baseline or gates.structure:
        results.append(_result("regression", False, "The baseline is missing."))
    if gates.max_flips is not None:
        results.append(_flips(run, gates.max_flips, baseline))
    if scorecard.complete:
        results = [_unless_skipped(result, scorecard, selected) for result in results]
        return tuple(_with_warnings(result, scorecard) for result in results)
    why = _INCOMPLETE[scorecard.extent]
    reason = f"An incomplete run passes no gate, and {why}."
    return tuple(_result(result.name, False, reason) for result in results)


def outage_gate(run: Run) -> GateResult | None:
    """A model that was not reached says nothing of the language, however low the floors are."""
    outcomes = (each for record in run.records for each in outcomes_of(record))
    if not (reasons := [each.reason for each in outcomes if each.error_kind == "backend"]):
        return None
    reason = (
        f"Answers lost to a failed back end: {len(reasons)}. They score 0, so this run does not "
        f"measure the language. The first: {reasons[0]}"
    )
    return _result("outage", False, reason)


def _unless_skipped(
    result: GateResult, scorecard: Scorecard, selected: Collection[str]
) -> GateResult:
    """It was not the filter that left out a mode which lacks a model or data."""
    mode = result.name.partition(":")[2]
    if mode not in selected or mode in scorecard.provenance.planned:
        return result
    why = _why_absent(scorecard, mode)
    return _result(result.name, False, f"This gate cannot be checked: {why}.")


def _with_warnings(result: GateResult, scorecard: Scorecard) -> GateResult:
    """A gate on a score that cannot see the language would otherwise pass in silence."""
    mode = result.name.partition(":")[2]
    covered = {"ms": {"ms", *scorecard.weights}, "": {"ms", *scorecard.axes}}.get(mode, {mode})
    warnings = [
        f"Warning, {', '.join(name for name in names if name in covered)}: {warning}"
        for warning, names in scorecard.warnings().items()
        if covered.intersection(names)
    ]
    return result.replace(reason="\n".join([result.reason, *warnings]))


def _result(name: str, passed: bool, reason: str, worse: Sequence[str] = ()) -> GateResult:
    return GateResult(
        name=name, status="passed" if passed else "failed", reason=reason, worse=tuple(worse)
    )


def _unchecked(name: str, scorecard: Scorecard, why: str) -> GateResult:
    """Only a run that its user narrowed may leave a gate out."""
    if scorecard.extent == "filtered":
        return GateResult(name=name, status="not_applied", reason=f"In this filtered run {why}.")
    return _result(name, False, f"This gate cannot be checked: {why}.")


def _why_absent(scorecard: Scorecard, mode: str) -> str:
    reason = scorecard.skipped.get(mode)
    return f"{mode} was skipped ({reason})" if reason else f"{mode} did not run"


def _floor(scorecard: Scorecard, mode: str, floor: float) -> GateResult:
    name = f"min:{mode}"
    left_out = [axis for axis in ms_axes() if scorecard.skipped.get(axis) == "not selected"]
    if mode == "ms" and left_out:
        return _unchecked(name, scorecard, f"ms lacks {', '.join(left_out)}")
    if mode in scorecard.axes:
        score, over = scorecard.axes[mode].score, f"{scorecard.axes[mode].n} cases"
    elif mode == "ms" and scorecard.ms is not None:
        score, over = scorecard.ms, ", ".join(scorecard.weights)
    elif measure := structure_estimates(scorecard).get(mode):
        score, over = measure.score, f"{measure.n} {'languages' if scorecard.study else 'rows'}"
    elif mode in MEASURES:
        why = f"{mode} is undefined ({why_undefined(scorecard, mode)})"
        if scorecard.structure.get("source") == "corpus":  # No filter narrows that.
            return _result(name, False, f"This gate cannot be checked: {why}.")
        return _unchecked(name, scorecard, why)
    else:
        return _unchecked(name, scorecard, _why_absent(scorecard, mode))
    met = round(score - floor, DIGITS) >= 0
    shown = f"{score:.4f}" if met or round(score, 4) < floor else str(score)
    relation = "meets" if met else "is below"
    return _result(name, met, f"{mode} {shown} (over {over}) {relation} the floor of {floor:g}.")


def _shared(run: Run, baseline: Baseline) -> dict[str, list[Record]]:
    """By mode, the records that can be compared with the baseline."""
    unlike = _other_methods(run.scorecard, baseline)
    shared: dict[str, list[Record]] = {}
    for record in run.records:
        if record.id in baseline.scores.get(record.mode, {}) and record.mode not in unlike:
            shared.setdefault(record.mode, []).append(record)
    return shared


def _other_methods(scorecard: Scorecard, baseline: Baseline) -> dict[str, str]:
    return {
        mode: f"the method of {mode} is {method}, and in the baseline {baseline.methods[mode]}"
        for mode, method in methods_of(scorecard).items()
        if baseline.methods.get(mode, method) != method
    }


def _regressions(run: Run, gates: Gates, baseline: Baseline) -> Iterator[GateResult]:
    scorecard, shared = run.scorecard, _shared(run, baseline)
    drops = {
        mode: Drop.between(
            baseline.scores[mode],
            {record.id: record.score for record in records},
            {record.id: record.cluster for record in records if record.cluster},
            gates.tolerance,
        )
        for mode, records in shared.items()
    }
    adjusted = dict(zip(drops, holm([drop.p() for drop in drops.values()]), strict=True))
    earlier = baseline.entries() if baseline.language == scorecard.language else None
    entries = changed_entries(run, earlier, baseline.scores) if earlier else []
    for mode in dict.fromkeys([*scorecard.axes, *baseline.scores]):
        name = f"regression:{mode}"
        if mode in shared:
            before, p = baseline.scores[mode], adjusted[mode]
            worse = _worse(before, shared[mode])
            missing = _too_many_missing(run, before, shared[mode], gates.max_missing)
            sentences = [
                missing,
                _movement(mode, before, shared[mode], p, gates),
                f"Worse: {_named(worse)}." if worse else "",
                *_suspects(mode, entries),
                _sensitivity(drops[mode], gates.alpha / len(drops), len(shared[mode])),
                _unshared(scorecard, mode, len(before), len(shared[mode])),
                _also_changed(scorecard, baseline),
            ]
            passed = p > gates.alpha and not missing
            yield _result(name, passed, "\n".join(filter(None, sentences)), worse)
        elif mode not in baseline.scores:
            yield GateResult(name=name, status="not_applied", reason=f"The baseline lacks {mode}.")
        elif why := _other_methods(scorecard, baseline).get(mode):
            yield _result(name, False, f"This gate cannot be checked: {why}.")
        elif mode in scorecard.axes:
            yield _unchecked(name, scorecard, f"{mode} shares no case with the baseline")
        else:
            yield _unchecked(name, scorecard, _why_absent(scorecard, mode))


def _too_many_missing(
    run: Run, before: Mapping[str, float], shared: Sequence[Record], allowed: float
) -> str:
    """Otherwise a change that also renames its cases would pass on the few that are left."""
    if run.scorecard.extent == "filtered":
        return ""
    missing = before.keys() - {record.id for record in shared}
    # An added row may take another's place in a seeded sample, which is no loss.
    added = run.scorecard.axes[shared[0].mode].n - len(shared)
    still_there = len(missing.intersection(case.id for case in run.language.cases))
    displaced = min(added, still_there, len(before) // 2)
    if round((len(missing) - displaced) / len(before), DIGITS) <= allowed:
        return ""
    return (
        f"{len(missing)} of the baseline's {len(before)} cases are missing from this run, such as "
        f"{min(missing)}, and max_missing allows {allowed:.0%}. A row with no `id` is a new case "
        "once its meaning changes. If the change is meant, save a new baseline."
    )


def _worse(before: Mapping[str, float], records: Sequence[Record]) -> list[str]:
    changes = [(round(record.score - before[record.id], DIGITS), record.id) for record in records]
    return [case for change, case in sorted(changes) if change < 0]


def _suspects(mode: str, entries: Sequence[EntryChange]) -> list[str]:
    """The changed entries whose cases lost the most."""
    fallen = [
        (it, it.moved[mode]) for it in entries if mode in it.moved and it.moved[mode].diff < 0
    ]
    fallen.sort(key=lambda pair: pair[1].diff * pair[1].n)
    return [
        f"{entry.described('now', 'in the baseline')}: {effect.diff:+.3f} on the "
        f"{counted(effect.n, 'case')} with it."
        for entry, effect in fallen[:_MOST_ENTRIES]
    ]


def _movement(
    mode: str, before: Mapping[str, float], records: Sequence[Record], p: float, gates: Gates
) -> str:
    changes = [round(record.score - before[record.id], DIGITS) for record in records]
    old, new = mean(before[record.id] for record in records), mean(r.score for r in records)
    verdict = "a significant drop" if p <= gates.alpha else "no significant drop"
    beyond = f" beyond the tolerance of {gates.tolerance:g}" if gates.tolerance else ""
    return (
        f"{mode} went from {old:.3f} to {new:.3f} on {len(records)} shared cases "
        f"({sum(c < 0 for c in changes)} worse, {sum(c > 0 for c in changes)} better): "
        f"{verdict}{beyond} (Holm-corrected p = {p:.2g}, alpha {gates.alpha:g})."
    )


def _sensitivity(drop: Drop, level: float, cases: int) -> str:
    smallest, units = drop.catchable(level), len(drop.losses)
    kind = "cases" if units == cases else "clusters"
    least = f"On its own it fails only if at least {fewest_to_fail(level)} {kind} get worse"
    if smallest is None:
        return (
            f"No drop from this baseline would be caught 80% of the time. {least}, of {units}: "
            f"add {kind}, or set a floor or max_flips."
        )
    return (
        f"The smallest drop it would catch 80% of the time is {smallest:.3f}, "
        f"or {smallest * cases:.1f} cases' worth of score. {least}."
    )


def _unshared(scorecard: Scorecard, mode: str, earlier: int, shared: int) -> str:
    absent, new = earlier - shared, scorecard.axes[mode].n - shared
    if not absent and not new:
        return ""
    return f"Not compared: {absent} cases only in the baseline, {new} only in this run."


def _also_changed(scorecard: Scorecard, baseline: Baseline) -> str:
    changes = list(baseline.conditions.changes(Conditions.of(scorecard)).values())
    if baseline.language != scorecard.language:
        changes.insert(0, f"language ({baseline.language} vs {scorecard.language})")
    return f"Changed since the baseline: {', '.join(changes)}." if changes else ""


def _flips(run: Run, allowed: int, baseline: Baseline | None) -> GateResult:
    name = "max_flips"
    if baseline is None:
        return _result(name, False, "max_flips needs a baseline: set --glossobench-baseline.")
    passed = {(mode, case) for mode, cases in baseline.passed.items() for case in cases}
    shared = [record for each in _shared(run, baseline).values() for record in each]
    if not shared:
        return _unchecked(name, run.scorecard, "no case is shared with the baseline")
    flips = [
        f"{r.mode}[{r.id}]" for r in shared if (r.mode, r.id) in passed and r.verdict != "pass"
    ]
    reason = f"Cases that passed and no longer do: {len(flips)}, with {allowed} allowed."
    named = f"\nWorse: {_named(flips)}." if flips else ""
    return _result(name, len(flips) <= allowed, reason + named, flips)


def _named(cases: Sequence[str]) -> str:
    rest = len(cases) - _MOST_NAMED
    more = f" and {rest} more, listed in scorecard.json" if rest > 0 else ""
    return ", ".join(cases[:_MOST_NAMED]) + more
