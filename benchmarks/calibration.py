"""Do the intervals cover the truth, and does the regression gate keep its promises?

Run as `python -m benchmarks.calibration [intervals|gates]`. It exits 1 if a target is missed.
"""

import argparse
import math
import sys
from collections.abc import Callable
from functools import partial

import numpy as np

from pytest_glossobench.metrics.intervals import joint_interval, mean_interval
from pytest_glossobench.metrics.paired import holm
from pytest_glossobench.metrics.regression import Drop

SIZES = (30, 200)
RATES = (0.1, 0.5, 0.9)
ALPHA = 0.05
MODES = 5
RANDOM = np.random.default_rng(0)


def by_id(values):
    return {
        str(index): value for index, value in enumerate(np.ravel(values).astype(float).tolist())
    }


def single(scores):
    return mean_interval(by_id(scores)).ci, scores


def passes(rate, n):
    return single(RANDOM.random(n) < rate)


def beta(a, b, n):
    return single(RANDOM.beta(a, b, n))


def slot_f1(n):
    return single(RANDOM.binomial(3, 0.93, n) / 3)


def mostly_perfect(n):
    return single(np.where(RANDOM.random(n) < 0.9, 1.0, RANDOM.random(n)))


def rare_zeros(n):
    return single(np.where(RANDOM.random(n) < 0.05, 0.0, RANDOM.beta(20, 5, n)))


def alike_within_rows(rate, n, columns):
    """Passes and failures, each row with a pass rate of its own."""
    return RANDOM.random((n, columns)) < RANDOM.beta(2 * rate, 2 - 2 * rate, (n, 1))


def pair_of(n):
    return {str(index): f"pair {index // 2}" for index in range(n)}


def pairs(rate, n):
    scores = alike_within_rows(rate, n // 2, 2)
    return mean_interval(by_id(scores), pair_of(n)).ci, scores.mean(axis=1)


def five_axes(rate, n):
    scores = alike_within_rows(rate, n, MODES)
    axes = {str(axis): by_id(scores[:, axis]) for axis in range(MODES)}
    return joint_interval(axes, dict.fromkeys(axes, 1.0), within_axes=True).ci, scores.mean(axis=1)


def unequal_axes(n):
    """Graded scores on 2.5 n rows, and passes on n of them."""
    graded, passed = RANDOM.beta(8, 2, n * 5 // 2), RANDOM.random(n) < 0.9
    axes = {"a": by_id(graded), "b": by_id(passed)}
    return joint_interval(axes, dict.fromkeys(axes, 1.0), within_axes=True).ci, None


INTERVALS: dict[str, tuple[float, Callable]] = {
    **{f"pass rate {rate}": (rate, partial(passes, rate)) for rate in RATES},
    "Beta(8, 1)": (8 / 9, partial(beta, 8, 1)),
    "Beta(0.5, 4)": (1 / 9, partial(beta, 0.5, 4)),
    "Beta(0.2, 3)": (1 / 16, partial(beta, 0.2, 3)),
    "slot F1, mean 0.93": (0.93, slot_f1),
    "90% perfect, the rest uniform": (0.95, mostly_perfect),
    "Beta(20, 5) with 5% zeros": (0.76, rare_zeros),
    **{f"minimal pairs, rate {rate}": (rate, partial(pairs, rate)) for rate in RATES},
    **{f"ms of five axes, rate {rate}": (rate, partial(five_axes, rate)) for rate in RATES},
    "ms of axes with unequal rows": (0.85, unequal_axes),
}


def percentile_bootstrap(units):
    means = units[RANDOM.integers(len(units), size=(1000, len(units)))].mean(axis=1)
    return np.quantile(means, (0.025, 0.975))


def coverage_and_width(cis, truth):
    low, high = np.array(cis).T
    return np.mean((low - 1e-12 <= truth) & (truth <= high + 1e-12)), np.mean(high - low)


def intervals(trials):
    print("| scores | n | coverage | width | percentile bootstrap | its width |")
    print("|---|---|---|---|---|---|")
    ours, plain = [], []
    for name, (truth, draw) in INTERVALS.items():
        for n in SIZES:
            cis, samples = zip(*(draw(n) for _ in range(trials)), strict=True)
            coverage, width = coverage_and_width(cis, truth)
            ours.append(coverage)
            peer = "- | -"
            if samples[0] is not None:
                theirs = coverage_and_width([percentile_bootstrap(s) for s in samples], truth)
                plain.append(theirs[0])
                peer = f"{theirs[0]:.1%} | {theirs[1]:.3f}"
            print(f"| {name} | {n} | {coverage:.1%} | {width:.3f} | {peer} |", flush=True)
    for name, found in (("Ours", ours), ("Percentile bootstrap", plain)):
        print(f"{name}: {np.mean(found):.1%} on average, {min(found):.1%} at worst")
    return np.mean(ours) >= 0.93 and min(ours) >= 0.90


def rerun(rate, churn, n, drop):
    """A share `churn` of cases flips, half each way, and a further share `drop` falls."""
    draw = RANDOM.random(n)
    return draw < rate, (draw >= churn / 2 + drop) & (draw < rate + churn / 2)


def rerun_pairs(n, drop):
    return tuple(np.repeat(scores, 2) for scores in rerun(0.9, 0.1, n // 2, drop))


def rerun_graded(n, drop):
    shared = RANDOM.beta(8, 2, n)
    return tuple(0.6 * shared + 0.3 * RANDOM.beta(2, 5, n) + lift for lift in (0.1, 0.1 - drop))


def rerun_slots(n, drop):
    """Three slots a case, each of which flips or falls alone."""
    return tuple(scores.reshape(n, 3).mean(axis=1) for scores in rerun(0.8, 0.08, 3 * n, drop))


GATES: dict[str, tuple[Callable, float, bool]] = {
    "pass rate 0.9, steady": (partial(rerun, 0.9, 0.0), 0.0, False),
    **{f"pass rate {r}, 10% flip": (partial(rerun, r, 0.1), 0.0, False) for r in RATES},
    "pass rate 0.5, 30% flip": (partial(rerun, 0.5, 0.3), 0.0, False),
    "pass rate 0.9, 10% flip, tolerance 0.05": (partial(rerun, 0.9, 0.1), 0.05, False),
    "minimal pairs that flip together": (rerun_pairs, 0.0, True),
    "slot F1": (rerun_slots, 0.0, False),
    "skewed graded scores": (rerun_graded, 0.0, False),
}


def gate_rates(draw, tolerance, paired, n, trials):
    """A first rerun states the catchable drop; a second one, with that drop, tests the claim."""

    def mode(drop):
        return Drop.between(*map(by_id, draw(n, drop)), pair_of(n) if paired else {}, tolerance)

    unchanged = [mode(tolerance) for _ in range(trials)]
    ps = [drop.p() for drop in unchanged]
    families = RANDOM.choice(ps, (20 * trials, MODES)).tolist()
    alarms = np.mean([min(holm(family)) <= ALPHA for family in families])
    claims = [claim for drop in unchanged if (claim := drop.catchable(ALPHA / MODES))]
    if len(claims) < trials / 2:
        return alarms, None, None
    caught = [
        holm([mode(claim).p(), *others[1:]])[0] <= ALPHA
        for claim, others in zip(claims, families, strict=False)
    ]
    return alarms, np.mean(claims), np.mean(caught)


def gates(trials):
    print(f"| {MODES} modes, each of | n | false alarms | drop it claims | caught |")
    print("|---|---|---|---|---|")
    level = ALPHA / MODES
    margin = 2.5 * MODES * math.sqrt(level * (1 - level) / trials)
    met = True
    for name, setting in GATES.items():
        for n in SIZES:
            alarms, claim, caught = gate_rates(*setting, n, trials)
            power = "none | -" if claim is None else f"{claim:.3f} | {caught:.1%}"
            print(f"| {name} | {n} | {alarms:.1%} | {power} |", flush=True)
            met &= alarms <= ALPHA + margin and (claim is None or 0.72 <= caught <= 0.9)
    print(f"Simulation error allowed on false alarms: {margin:.1%}")
    return met


def main():
    parts = {"intervals": intervals, "gates": gates}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts)
    parser.add_argument("--trials", type=int, default=2000)
    arguments = parser.parse_args()
    chosen = [arguments.part] if arguments.part else parts
    missed = [name for name in chosen if not parts[name](arguments.trials)]
    sys.exit(f"Target missed: {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
