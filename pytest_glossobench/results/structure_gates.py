"""Regression in the structure measures, which are of a whole language and not of its cases."""

from collections.abc import Iterator

from pytest_glossobench.core.scorecard import GateResult, Scorecard
from pytest_glossobench.language.config import Gates
from pytest_glossobench.metrics import jackknife
from pytest_glossobench.metrics.paired import holm
from pytest_glossobench.metrics.structure import MEASURES
from pytest_glossobench.results.baseline import Baseline, Measured, measures_of
from pytest_glossobench.results.structure_scores import why_undefined


def structure_regressions(
    scorecard: Scorecard, gates: Gates, baseline: Baseline
) -> Iterator[GateResult]:
    """The user named each measure, so one that cannot be compared fails."""
    now, tests = measures_of(scorecard), {}
    for name in gates.structure:
        if name not in now:
            why = "it has no interval" if scorecard.structure.get(name) is not None else ""
            yield _unchecked(name, why or why_undefined(scorecard, name))
        elif not (before := baseline.structure.get(name)):
            yield _unchecked(name, "the baseline lacks it, so save a new one")
        elif before.method != now[name].method:
            yield _unchecked(name, f"it is of {now[name].method}, and was of {before.method}")
        elif test := _test(name, before, now[name], gates.tolerance):
            tests[name] = test
        else:
            yield _unchecked(name, "there are too few meanings")
    adjusted = holm([p for p, _ in tests.values()])
    for (name, (_, detectable)), p in zip(tests.items(), adjusted, strict=True):
        passed = p > gates.alpha
        reason = (
            f"{name} went from {baseline.structure[name].value:.3f} to {now[name].value:.3f}: "
            f"{'not ' * passed}significantly worse (Holm-corrected p = {p:.2g}, alpha "
            f"{gates.alpha:g}, tolerance {gates.tolerance:g}).\n"
            f"A change of about {detectable:.3f} would be caught 80% of the time."
        )
        yield GateResult(
            name=f"regression:{name}", status="passed" if passed else "failed", reason=reason
        )


def _test(
    name: str, before: Measured, now: Measured, tolerance: float
) -> tuple[float, float] | None:
    """The one-sided p of a loss beyond the tolerance, and the minimum detectable effect."""
    change = now.value - before.value
    loss = (-change if MEASURES[name].higher_is_better else change) - tolerance
    if not (test := jackknife.difference(loss, now.shifts, before.shifts, n=0)):
        return None
    return test.p / 2 if loss > 0 else 1 - test.p / 2, test.mde or 0.0


def _unchecked(name: str, why: str) -> GateResult:
    reason = f"This gate cannot be checked: {why}."
    return GateResult(name=f"regression:{name}", status="failed", reason=reason)
