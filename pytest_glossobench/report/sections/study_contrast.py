"""Several studies on one page: their conditions are compared, or it is said why they cannot be."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from statistics import median

from pytest_glossobench.core.registry import built_in_modes
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.core.study import Study, StudyTest
from pytest_glossobench.core.trends import (
    MOST_PAIRED,
    Condition,
    are_numbers,
    level_test,
    shared_times,
    slope_test,
)
from pytest_glossobench.files.printing import listed
from pytest_glossobench.metrics.paired import corrected
from pytest_glossobench.metrics.structure import MEASURES
from pytest_glossobench.report.sections.study_findings import spoken
from pytest_glossobench.report.sections.study_plots import named_conditions

_DEPENDS_ON = {
    "correlation": ("topsim",),
    "distance": ("topsim",),
    "slots": ("topsim",),
    "symbols": ("topsim", "posdis", "bosdis"),
}
"""Settings under `structure`, and the measures that they change."""
_UNLIKE_SIZES = 1.25


def contrast(runs: Sequence[Run]) -> tuple[list[StudyTest], list[str]]:
    """The tests between the runs' conditions, corrected together, and what limits them."""
    tests: list[StudyTest] = []
    limits = [f"{run.label} is not a study." for run in runs if not run.scorecard.study]
    studies = [(run, run.scorecard.study) for run in runs if run.scorecard.study]
    for (a, ours), (b, theirs) in combinations(studies, 2):
        both, unlike = f"{a.label} and {b.label}", _unlike_settings(a, b)
        shared = [name for name in ours.measures if name in theirs.measures]
        measures = [name for name in shared if name not in unlike]
        if why := _obstacle({a.label: ours, b.label: theirs}, measures):
            limits.append(f"{both} cannot be compared: {why}.")
            continue
        pairs = _pairs(named_conditions(a, runs), named_conditions(b, runs))
        if not (found := list(_tests(measures, pairs))):
            meet = any(shared_times(*pair) for pair in pairs)
            why = "a condition needs two units" if meet else f"they share no {ours.time}"
            limits.append(f"{both} cannot be compared: {why}.")
            continue
        tests += found
        limits += [
            f"{both} differ in {listed(unlike[name])}, so {spoken(name)} is not compared."
            for name in shared
            if name in unlike
        ]
        small, large = sorted(median(it.n for it in each.groups) for each in (ours, theirs))
        if large > _UNLIKE_SIZES * small and MEASURES.keys() & measures:
            limits.append(
                f"{both} have languages of unlike size (about {small:,.0f} and {large:,.0f} rows), "
                "and size alone moves the structure measures."
            )
    return corrected(tests), limits


def _unlike_settings(a: Run, b: Run) -> dict[str, list[str]]:
    ours, theirs = (dict(run.language.config.structure) for run in (a, b))
    found: dict[str, list[str]] = {}
    for key, measures in _DEPENDS_ON.items():
        for name in measures if ours[key] != theirs[key] else ():
            found.setdefault(name, []).append(f"`structure.{key}`")
    for name, mode in built_in_modes().items():
        for key in mode.rests_on:
            if getattr(a.language.config, key) != getattr(b.language.config, key):
                found.setdefault(name, []).append(f"`{key}`")
    return found


def _obstacle(studies: dict[str, Study], measures: Sequence[str]) -> str:
    if lone := [label for label, study in studies.items() if not study.unit]:
        return f"there is no `unit` in {listed(lone)}, and so no repeats to count"
    if len({(study.time or "").lower() for study in studies.values()}) > 1:
        ours, theirs = (
            f"{label} goes by {study.time}" if study.time else f"{label} has no time"
            for label, study in studies.items()
        )
        return f"{ours}, and {theirs}"
    return "" if measures else "they share no measure"


def _pairs(
    ours: dict[str, Condition], theirs: dict[str, Condition]
) -> list[tuple[Condition, Condition]]:
    """Like with like, if they have conditions in common."""
    alike = [(ours[name], theirs[name]) for name in ours if name in theirs]
    some, others = ([*it.values()][:MOST_PAIRED] for it in (ours, theirs))
    return alike or list(product(some, others))


def _tests(
    measures: Sequence[str], pairs: Sequence[tuple[Condition, Condition]]
) -> Iterator[StudyTest]:
    """Slopes are over the times that both have, since a curve that levels off is steeper early."""
    for a, b in pairs:
        times = shared_times(a, b)
        ours, theirs = a.within(times), b.within(times)
        alike = a.study.times == b.study.times or all(are_numbers(it.study.times) for it in (a, b))
        for name in measures:
            found = slope_test(name, ours, theirs) if alike else None, level_test(name, a, b)
            yield from filter(None, found)
