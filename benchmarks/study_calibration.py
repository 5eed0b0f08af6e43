"""Do a study's tests and bands keep their promises? `python -m benchmarks.study_calibration`.

Units are simulated with a known truth. It exits 1 if a target is missed.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from pytest_glossobench.core.study import Group, Study
from pytest_glossobench.core.trends import trends_of
from pytest_glossobench.metrics.intervals import UNIT
from pytest_glossobench.metrics.units import band, rank_correlation

UNITS, TIMES, MEASURES = (5, 10, 20), 8, tuple("abcdefgh")
STUDIES, SAMPLES = 500, 5000
DRAW = np.random.RandomState(0)
SCORES = {
    "in mid-range": (8, 8),
    "about 0.8": (8, 2),
    "about 0.9": (9, 1),
    "at both ends": (0.5, 0.5),
}
"""The parameters of a beta distribution."""

Noise = Callable[[tuple[int, ...]], Any]
NO_TREND: dict[str, Noise] = {
    "steady units": lambda size: DRAW.beta(8, 2, size),
    "units that wander": lambda size: DRAW.normal(size=size).cumsum(1),
}


def study_of(values: Any) -> Study:
    """From an array by unit, time and measure."""
    groups = [
        Group(
            key={"unit": str(unit), "time": str(time)},
            condition="all",
            n=1,
            measures=dict(zip(MEASURES, own, strict=True)),
            axes={},
        )
        for unit, line in enumerate(values.tolist())
        for time, own in enumerate(line)
    ]
    design = {"by": ("unit", "time"), "time": "time", "unit": "unit", "measures": MEASURES}
    rest = {"order": [*map(str, range(TIMES))], "groups": groups, "points": (), "tests": ()}
    return Study.model_validate(design | rest)


def false_trends(noise: Noise, units: int) -> tuple[float, float]:
    """The share of tests that are significant, and of studies with any finding."""
    found = [trends_of(study_of(noise((units, TIMES, len(MEASURES))))) for _ in range(STUDIES)]
    single = np.mean([it.p <= 0.05 for each in found for it in each])
    return float(single), float(np.mean([min(it.p_holm for it in each) <= 0.05 for each in found]))


def coverage(a: float, b: float, units: int) -> float:
    bands = (band(each, UNIT) for each in DRAW.beta(a, b, (SAMPLES, units)).tolist())
    return float(np.mean([it and it[0] <= a / (a + b) <= it[1] for it in bands]))


def false_correlations(units: int) -> float:
    """Between two unrelated measures, each of which differs from unit to unit."""
    clusters, found = np.repeat(range(units), TIMES), []
    for _ in range(SAMPLES // 2):
        x, y = (DRAW.normal(size=units)[clusters] + DRAW.normal(size=len(clusters)) for _ in "xy")
        test = rank_correlation(x.tolist(), y.tolist(), clusters.tolist())
        found.append(bool(test and test.p is not None and test.p <= 0.05))
    return float(np.mean(found))


def main() -> int:
    missed = False

    def show(name: str, shares: list[float], low: float, high: float) -> None:
        nonlocal missed
        missed |= not all(low <= it <= high for it in shares)
        print(f"{name:48}", *(f"{it:7.1%}" for it in shares), f"  target {low:.0%} to {high:.0%}")

    print(f"{'units':48}", *(f"{it:7}" for it in UNITS))
    for name, noise in NO_TREND.items():
        single, whole = zip(*(false_trends(noise, units) for units in UNITS), strict=True)
        show(f"significant trend tests, {name}", [*single], 0.04, 0.06)
        show(f"studies with a finding, {name}", [*whole], 0, 0.08)
    show("significant correlations", [*map(false_correlations, UNITS)], 0, 0.07)
    for name, (a, b) in SCORES.items():
        show(f"bands that cover, scores {name}", [coverage(a, b, it) for it in UNITS], 0.93, 1)
    return int(missed)


if __name__ == "__main__":
    raise SystemExit(main())
