"""A study's findings in sentences. Only what survives the correction of its p is one."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from pytest_glossobench.core import trends
from pytest_glossobench.core.blocks import counted
from pytest_glossobench.core.registry import built_in_modes
from pytest_glossobench.core.study import TRANSMISSION_ERROR, Study, StudyTest
from pytest_glossobench.core.trends import Condition, Link, Trend
from pytest_glossobench.files.printing import listed
from pytest_glossobench.metrics.paired import Difference
from pytest_glossobench.metrics.structure import SURFACE
from pytest_glossobench.report.sections.wording import sentence, title_of

ALPHA = 0.05

_DETAIL = {"ms", "posdis", "bosdis", "entropy", "learning_bits"}
_BY_LEARNER = ("ease", "regularity")
_MOST_TRENDS, _MOST_DIFFERENCES, _MOST_LINKS, _MOST_NAMED = 5, 2, 1, 5
_FEW_UNITS = 5
_ONE_SCREEN = 850
"""In characters."""


@dataclass(frozen=True)
class Finding:
    text: str
    measure: str = ""
    """The one to plot, if something was found."""


@dataclass(frozen=True)
class Findings:
    study: Study

    @cached_property
    def conditions(self) -> dict[str, Condition]:
        return {it.name: it for it in trends.conditions_of(self.study)}

    @cached_property
    def trends(self) -> list[Trend]:
        return trends.trends_of(self.study)

    @cached_property
    def comparisons(self) -> list[StudyTest]:
        return trends.comparisons_of(self.study)

    @cached_property
    def links(self) -> list[Link]:
        return trends.links_of(self.study)

    @cached_property
    def main(self) -> list[str]:
        return main_measures(self.study)

    @cached_property
    def leading(self) -> list[Finding]:
        """A few for each question, and then what was not found."""
        differences = differences_in(self.comparisons, self.main, self.study, self._named)
        most = _MOST_DIFFERENCES * (1 if self.trends else 2)
        others = [*islice(differences, most), *islice(self._links(), _MOST_LINKS)]
        others += map(Finding, self._not_found())
        changes = list(islice(self._changes(), _MOST_TRENDS))
        while changes[1:] and sum(len(it.text) for it in (*changes, *others)) > _ONE_SCREEN:
            changes.pop()
        found = [*changes, *others]
        if sum(len(it.text) for it in found) < _ONE_SCREEN:
            found += map(Finding, self._near_misses())
        return found or list(self._means())

    def _near_misses(self) -> Iterator[str]:
        """A plot may show a trend that is no finding, and its reader will wonder why."""
        tested = [it for it in self.trends if it.ci]
        near = {it.measure for it in tested if it.p <= ALPHA}
        near -= {it.measure for it in tested if is_clear(it)}
        if names := [it for it in self.main if it in near]:
            yield (
                f"A trend in {_some(names)} has p under {ALPHA} only until it is corrected for "
                f"{len(tested)} tests."
            )

    def _means(self) -> Iterator[Finding]:
        """Where there is nothing to test."""
        for name in self.main[:_MOST_TRENDS]:
            if it := self.study.points[-1].measures.get(name):
                ci = " [{}, {}]".format(*levels(*it.ci)) if it.ci else ""
                yield Finding(sentence(f"mean {spoken(name)} is {levels(it.score)[0]}{ci}"), name)

    def _named(self, name: str) -> str:
        """With its columns, since "for none" would not read as a condition."""
        study, keys = self.study, [it.groups[0].key for it in self.conditions.values()]
        columns = [it for it in study.by if it not in (study.time, study.unit)]
        key = self.conditions[name].groups[0].key
        return ", ".join(f"{it} {key[it]}" for it in columns if len({k[it] for k in keys}) > 1)

    def _changes(self) -> Iterator[Finding]:
        for measure in self.main:
            own = [it for it in self.trends if it.measure == measure and it.ci]
            if not (found := sorted(filter(is_clear, own), key=lambda it: -abs(it.diff))):
                continue
            best, (scale, step) = found[0], _step(self.study)
            whose = f"for {self._named(best.condition)}, " if len(self.conditions) > 1 else ""
            text = f"{whose}{spoken(measure)} {_verb(best.diff)} by {_size(best, scale, step)}, "
            text += "from {} to {}".format(*levels(best.first, best.last))
            yield Finding(" ".join((sentence(text), *self._elsewhere(best, own))), measure)

    def _elsewhere(self, best: Trend, own: Sequence[Trend]) -> Iterator[str]:
        ways: dict[str, list[str]] = {_verb(best.diff): [], _verb(-best.diff): [], "": []}
        for it in (it for it in own if it is not best):
            ways[_verb(it.diff) if is_clear(it) else ""].append(it.condition)
        for way, names in ways.items():
            if names:
                whom = f"{len(names)} other conditions" if names[1:] else self._named(names[0])
                also = "also " * (way == _verb(best.diff))
                yield (
                    f"It {also}{way} for {whom}."
                    if way
                    else f"For {whom}, any trend could be chance."
                )

    def _links(self) -> Iterator[Finding]:
        found = (it for it in self.links if is_clear(it) and it.measure in self.main)
        for it in sorted(found, key=lambda it: -abs(it.diff)):
            low, high = it.ci or (-1, 1)
            way = "higher" if it.diff > 0 else "lower"
            text = f"{spoken(it.own)} is {way} in languages with higher {spoken(it.measure)}"
            yield Finding(sentence(f"{text}: rho {it.diff:.2f} [{low:.2f}, {high:.2f}]"), it.own)

    def _not_found(self) -> Iterator[str]:
        study = self.study
        tested = [it for it in self.trends if it.ci]
        known, changed = ({it.measure for it in own} for own in (tested, filter(is_clear, tested)))
        if steady := [it for it in self.main if it in known - changed]:
            few = (most := max(it.n for it in tested)) < _FEW_UNITS
            caution = f" With {most} values of {study.unit}, only a very steady one would show."
            yield f"No clear trend over {study.time} in {_some(steady)}.{caution * few}"
        elif study.times[1:] and not tested:
            yield f"Changes over {study.time} are not tested: {_too_few(study)}."
        if compared := [it for it in self.comparisons if it.measure in self.main]:
            if not any(map(is_clear, compared)):
                names = [name for name in self.main if any(it.measure == name for it in compared)]
                yield f"No two conditions clearly differ in {_some(names)}."
        elif len(self.conditions) > 1:
            pairs = trends.pairs_of([*self.conditions.values()])
            meet = any(trends.shared_times(*pair) for pair in pairs)
            why = _too_few(study) if meet else f"they share no {study.time}"
            yield f"Conditions are not tested against each other: {why}."
        related = {it.own for it in self.links if is_clear(it) and it.measure in self.main}
        if alone := [
            *dict.fromkeys(it.own for it in self.links if it.ci and it.own not in related)
        ]:
            yield f"None of our main measures clearly goes with {_some(alone)}."


def main_measures(study: Study) -> list[str]:
    """Those that may lead, the user's own first. The rest are left to the tables."""
    names = [it for it in study.measures if it not in _DETAIL]
    plain = [name for name, mode in built_in_modes().items() if mode.of_messages]
    modelless = ("topsim", *reversed(plain), *_BY_LEARNER, *SURFACE)
    has_reader = any(it not in modelless for group in study.groups for it in group.axes)
    if has_reader and "topsim" not in names:  # Its messages are prose, where they say little.
        names = [it for it in names if it not in _BY_LEARNER]
    places = {TRANSMISSION_ERROR: -1} | {name: n for n, name in enumerate(modelless, 1)}
    return sorted(names, key=lambda name: -2 if name in study.own else places.get(name, 0))


def differences_in(
    tests: Sequence[StudyTest], measures: Sequence[str], study: Study, named: Callable[[str], str]
) -> Iterator[Finding]:
    """For each measure the surest difference: in slope if there is one, else in level."""
    for measure in measures:
        if not (found := [it for it in tests if it.measure == measure and is_clear(it)]):
            continue
        best = min(found, key=lambda it: (it.of != "slope", it.p))
        higher, lower = map(named, (best.a, best.b) if best.diff > 0 else (best.b, best.a))
        if best.of == "slope":
            text = f"the slope of {spoken(measure)} is higher for {higher} than for {lower}"
            if best.means and min(best.means) > 0:
                text = f"{spoken(measure)} rose faster for {higher} than for {lower}"
            elif best.means and max(best.means) < 0:
                text = f"{spoken(measure)} fell faster for {lower} than for {higher}"
            size = _size(best, *_step(study))
        else:
            when = f"at {study.time} {best.time}, " if best.time else ""
            text = f"{when}{spoken(measure)} is higher for {higher} than for {lower}"
            size = _size(best, 1, "")
        yield Finding(sentence(f"{text}, by {size}"), measure)


def is_clear(test: Difference) -> bool:
    return test.p_holm <= ALPHA


def spoken(measure: str) -> str:
    return title_of(measure).replace("_", " ").replace("zipf", "Zipf")


def levels(*values: float) -> list[str]:
    """With the digits to tell them apart."""
    gap = max(values) - min(values)
    digits = _digits(gap, 1) if 1e-6 < gap < 0.01 else 2 if max(map(abs, values)) < 100 else 0
    return [f"{round(value, digits) + 0.0:,.{digits}f}" for value in values]


def _digits(size: float, significant: int) -> int:
    return min(12, max(0, significant - 1 - math.floor(math.log10(abs(size) or 1))))


def _size(test: Difference, scale: float, step: str) -> str:
    """Without its sign, which the sentence gives."""
    scale = math.copysign(scale, test.diff)
    low, high = test.ci or (0, 0)
    digits = _digits(test.diff * scale, 2)
    digits += abs((high - low) * scale) < 2 * 10.0**-digits and high > low
    ends = [f"{end:,.{digits}f}" for end in sorted(scale * end for end in test.ci or ())]
    parts = f"{test.diff * scale:,.{digits}f}", step, f"[{', '.join(ends)}]" if ends else ""
    return " ".join(filter(None, parts))


def _step(study: Study) -> tuple[float, str]:
    """What a slope is for, in words, and how many of the time's own units that is."""
    times, time = study.times, study.time or ""
    if not trends.are_numbers(times):
        return 1, f"from one {time} to the next"
    gap = (float(times[-1]) - float(times[0])) / max(1, len(times) - 1)
    if gap < 100:
        return 1, f"{'an' if time[:1].lower() in 'aeiou' else 'a'} {time}"
    scale: int = 10 ** math.floor(math.log10(gap))
    return scale, f"every {counted(scale, time.removesuffix('s'))}"


def _verb(change: float) -> str:
    return "rose" if change > 0 else "fell"


def _too_few(study: Study) -> str:
    if study.unit:
        return f"that takes two values of {study.unit} or more"
    return "that takes independent repeats, named by `unit` under `study`"


def _some(measures: Sequence[str]) -> str:
    names = [*map(spoken, measures)]
    if names[_MOST_NAMED + 1 :]:
        names[_MOST_NAMED:] = [f"{len(names) - _MOST_NAMED} more"]
    return listed(names, "or")
