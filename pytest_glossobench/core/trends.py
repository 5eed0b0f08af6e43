"""What a study concludes. It all follows from its languages' figures, and counts units.

Three questions are asked: did a measure change over time, do conditions differ, and do the user's
columns go with our measures? Each question's tests are corrected together.
"""

from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, product

from pytest_glossobench.core.study import Group, Study, StudyTest, beside
from pytest_glossobench.language.study import is_number
from pytest_glossobench.metrics import units
from pytest_glossobench.metrics.intervals import mean
from pytest_glossobench.metrics.paired import Difference, DifferenceT, corrected, welch

MOST_PAIRED = 8
"""Beyond this many conditions, each is tested against the first alone."""

Line = dict[str | None, float]
"""One unit's values of one measure, by time."""


class Trend(Difference):
    """`diff` is the mean of the `n` units' slopes. A lone unit's has no interval and no test."""

    condition: str
    measure: str
    first: float
    last: float
    """The means at the first and the last time that have the measure."""


class Link(Difference):
    """`diff` is Spearman's correlation, over `n` languages."""

    own: str
    measure: str
    units: int


@dataclass(frozen=True)
class Condition:
    name: str
    study: Study
    groups: Sequence[Group]

    @cached_property
    def times(self) -> list[str | None]:
        own = set(map(self.study.time_of, self.groups))
        return [time for time in self.study.times or (None,) if time in own]

    def within(self, times: Container[str | None]) -> "Condition":
        return replace(self, groups=[it for it in self.groups if self.study.time_of(it) in times])

    def lines(self, measure: str) -> list[Line]:
        found: dict[object, Line] = defaultdict(dict)
        for group in self.groups:
            if (value := group.measures.get(measure)) is not None:
                found[self.study.unit_of(group)][self.study.time_of(group)] = value
        return list(found.values())

    def at(self, measure: str, time: str | None) -> list[float]:
        return [line[time] for line in self.lines(measure) if time in line]

    def slopes(self, measure: str) -> list[float]:
        places = places_of(self.study.times)
        found = (
            units.slope([places.get(time, 0) for time in line], [*line.values()])
            for line in self.lines(measure)
        )
        return [slope for slope in found if slope is not None]


def conditions_of(study: Study) -> list[Condition]:
    groups = defaultdict(list)
    for group in study.groups:
        groups[group.condition].append(group)
    return [Condition(name, study, own) for name, own in groups.items()]


def are_numbers(times: Sequence[str]) -> bool:
    """And in rising order, so that they can stand on an axis."""
    return all(map(is_number, times)) and [*map(float, times)] == sorted({*map(float, times)})


def places_of(times: Sequence[str]) -> dict[str | None, float]:
    numbers = map(float, times) if are_numbers(times) else range(len(times))
    return dict(zip(times, numbers, strict=True))


def trends_of(study: Study) -> list[Trend]:
    found = []
    for measure, condition in product(study.measures, conditions_of(study)):
        if slopes := condition.slopes(measure):
            lines = condition.lines(measure)
            times = [time for time in condition.times if any(time in line for line in lines)]
            first, last = (mean(condition.at(measure, times[end])) for end in (0, -1))
            figures = _figures(units.student(slopes)) | {"first": first, "last": last}
            names = {"condition": condition.name, "measure": measure, "n": len(slopes)}
            found.append(Trend.model_validate(figures | names))
    return _corrected_where_tested(found)


def comparisons_of(study: Study) -> list[StudyTest]:
    pairs = product(study.measures, pairs_of(conditions_of(study)))
    slopes = (slope_test(measure, a, b) for measure, (a, b) in pairs)
    return corrected([*filter(None, slopes), *study.tests])


def pairs_of(conditions: Sequence[Condition]) -> list[tuple[Condition, Condition]]:
    if len(conditions) > MOST_PAIRED:
        return [(conditions[0], other) for other in conditions[1:]]
    return list(combinations(conditions, 2))


def shared_times(a: Condition, b: Condition) -> list[str | None]:
    return [time for time in a.times if time in b.times]


def level_test(measure: str, a: Condition, b: Condition) -> StudyTest | None:
    if not (times := shared_times(a, b)):
        return None
    sides = a.at(measure, times[-1]), b.at(measure, times[-1])
    return _welch(*sides, measure=measure, a=a.name, b=b.name, time=times[-1])


def slope_test(measure: str, a: Condition, b: Condition) -> StudyTest | None:
    sides = a.slopes(measure), b.slopes(measure)
    return _welch(*sides, measure=measure, a=a.name, b=b.name, time=None, of="slope")


def links_of(study: Study) -> list[Link]:
    found = []
    for own, measure in product(study.own, [it for it in study.measures if it not in study.own]):
        points = [
            (x, y, study.unit_of(group))
            for group in study.groups
            if (x := group.measures[own]) is not None and (y := group.measures[measure]) is not None
        ]
        if points[2:] and (rho := units.rank_correlation(*zip(*points, strict=True))):
            sizes = {"n": len(points), "units": len({unit for *_, unit in points})}
            names = {"own": own, "measure": measure}
            found.append(Link.model_validate(_figures(rho) | sizes | names))
    return _corrected_where_tested(found)


def trend_rows(study: Study) -> list[dict[str, object]]:
    columns = [name for name in study.by if name not in (study.time, study.unit)]
    keys = {it.condition: {name: it.key[name] for name in columns} for it in study.groups}
    return [
        beside(
            keys[it.condition],
            {"measure": it.measure, "slope": it.diff, **_tested(it)}
            | {"first": it.first, "last": it.last, "units": it.n},
        )
        for it in trends_of(study)
    ]


def comparison_rows(study: Study) -> list[dict[str, object]]:
    return [
        {"measure": it.measure, "of": it.of, "time": it.time, "a": it.a, "b": it.b}
        | {"diff": it.diff, **_tested(it), "p": it.p, "p_holm": it.p_holm}
        | {"n_a": it.n_a, "n_b": it.n_b}
        for it in comparisons_of(study)
    ]


def correlation_rows(study: Study) -> list[dict[str, object]]:
    return [
        {"column": it.own, "measure": it.measure, "spearman": it.diff, **_tested(it)}
        | {"languages": it.n, "units": it.units}
        for it in links_of(study)
    ]


TABLES: dict[str, Callable[[Study], list[dict[str, object]]]] = {
    "groups": Study.rows,
    "trends": trend_rows,
    "comparisons": comparison_rows,
    "correlations": correlation_rows,
}
"""By the name that `Run.rows` and a CSV file give each."""


def _tested(test: Difference) -> dict[str, object]:
    figures = (*test.ci, test.p, test.p_holm) if test.ci else (None,) * 4
    return dict(zip(("ci_low", "ci_high", "p", "p_holm"), figures, strict=True))


def _figures(found: units.Tested) -> dict[str, object]:
    return {"diff": found.value, "ci": found.ci, "p": 1.0 if found.p is None else found.p}


def _welch(ours: Sequence[float], theirs: Sequence[float], **names: object) -> StudyTest | None:
    if min(len(ours), len(theirs)) < 2:
        return None
    sizes = {"n_a": len(ours), "n_b": len(theirs), "means": (mean(ours), mean(theirs))}
    return StudyTest.model_validate(dict(welch(ours, theirs)) | sizes | names)


def _corrected_where_tested(found: Sequence[DifferenceT]) -> list[DifferenceT]:
    tested: Iterator[DifferenceT] = iter(corrected(it for it in found if it.ci))
    return [next(tested) if it.ci else it for it in found]
