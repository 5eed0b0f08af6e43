"""A plot for each measure of one study or several. A condition has one colour in all of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pytest_glossobench.core.blocks import Plot, Point, Scale, Series, plot_of
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.core.study import TRANSMISSION_ERROR, Study, StudyPoint
from pytest_glossobench.core.trends import Condition, conditions_of, places_of
from pytest_glossobench.files.escape import path_part
from pytest_glossobench.files.tables import column_name
from pytest_glossobench.language.study import is_number
from pytest_glossobench.report.render.plot_layout import COLOURS
from pytest_glossobench.report.sections.study_findings import spoken
from pytest_glossobench.report.sections.wording import meaning_of, sentence

_MOST_DOTS, _MOST_FAINT = 24, 60


def plot_name(measure: str) -> str:
    return f"study-{path_part(column_name(measure))}"


def named_conditions(run: Run, among: Sequence[Run]) -> dict[str, Condition]:
    """By their own names. Each is renamed as a page of these runs calls it."""
    found = conditions_of(run.scorecard.study) if run.scorecard.study else []
    label = run.label if among[1:] else ""
    return {
        it.name: replace(it, name=": ".join(filter(None, (label, it.name if found[1:] else ""))))
        for it in found
    }


@dataclass(frozen=True)
class StudyPlots:
    runs: Sequence[Run]

    @cached_property
    def conditions(self) -> list[Condition]:
        """A condition's place here is its colour."""
        return [it for run in self.runs for it in named_conditions(run, self.runs).values()]

    @cached_property
    def most(self) -> int:
        """Of the conditions are drawn."""
        return COLOURS if self._times else _MOST_DOTS

    def of(self, measure: str) -> list[Plot]:
        shown = list(enumerate(self.conditions[: self.most]))
        name = spoken(measure)
        title, scale = name[:1].upper() + name[1:], Scale(name, "linear")
        if self._times:
            series = [it for pair in shown for it in self._over_time(measure, *pair)]
            x, y, title = self._time_scale(), scale, f"{title} by {self._time_scale().label}"
        else:
            series = [it for pair in shown for it in _side_by_side(measure, *pair)]
            x, y = scale, Scale("", names=[it.name or "all" for _, it in shown])
        found = plot_of(plot_name(measure), title, self._caption(measure), x, y, series)
        return [replace(it, keeps_colours=True) for it in found]

    @cached_property
    def _studies(self) -> list[Study]:
        return [run.scorecard.study for run in self.runs if run.scorecard.study]

    @cached_property
    def _times(self) -> list[str]:
        """Empty if no study has two."""
        if not any(study.times[1:] for study in self._studies):
            return []
        times = list(dict.fromkeys(time for study in self._studies for time in study.times))
        return (
            sorted(times, key=float) if self._studies[1:] and all(map(is_number, times)) else times
        )

    def _time_scale(self) -> Scale:
        label = " or ".join(dict.fromkeys(it.time for it in self._studies if it.time))
        places = places_of(self._times)
        if any(not is_number(time) or float(time) != places[time] for time in self._times):
            return Scale(label, names=self._times)
        return Scale(label, "count" if all(it % 1 == 0 for it in places.values()) else "linear")

    def _over_time(self, measure: str, colour: int, condition: Condition) -> Iterator[Series]:
        places, lines = places_of(self._times), condition.lines(measure)
        means = [
            Point(places[point.time], it.score, y_ci=it.ci)
            for point in _points(condition)
            if point.time and (it := point.measures.get(measure))
        ]
        alone = f"mean of {len(lines):,}, with 95% band" if lines[1:] else ""
        yield Series(condition.name or alone, sorted(means, key=lambda it: it.x), "band", colour)
        most = _MOST_FAINT // min(self.most, len(self.conditions))
        for line in lines[:most] if lines[1:] and means else ():
            points = sorted((places[time], value) for time, value in line.items())
            yield Series("", [Point(*it) for it in points], "faint", colour)

    def _caption(self, measure: str) -> str:
        own = (it.about for study in self._studies for it in study.scores if it.name == measure)
        about = next(own, "") or meaning_of(measure)
        gaps = [
            undefined_for(study, measure) for study in self._studies if measure in study.measures
        ]
        lacking, due = (sum(each) for each in zip((0, 0), *gaps, strict=True))
        parts = [about, f"undefined for {lacking:,} of {due:,} languages" if lacking else ""]
        return " ".join(map(sentence, filter(None, parts)))


def undefined_for(study: Study, measure: str) -> tuple[int, int]:
    """How many languages lack it, of how many that could have it.

    Nothing comes before a unit's first language, and a game's own figure is not due without one.
    """
    due = list(study.groups)
    if measure == TRANSMISSION_ERROR:
        firsts = {study.unit_of(group): id(group) for group in reversed(due)}
        due = [group for group in due if firsts[study.unit_of(group)] != id(group)]
    elif not meaning_of(measure) and measure not in study.own:
        return 0, 0
    return sum(group.measures.get(measure) is None for group in due), len(due)


def _points(condition: Condition) -> list[StudyPoint]:
    name = condition.groups[0].condition
    return [point for point in condition.study.points if point.condition == name]


def _side_by_side(measure: str, place: int, condition: Condition) -> Iterator[Series]:
    point = _points(condition)[-1]
    if it := point.measures.get(measure):
        colour, each = place if place < COLOURS else None, condition.at(measure, point.time)
        yield Series("", [Point(it.score, place, x_ci=it.ci)], "dot", colour)
        yield Series("", [Point(x, place) for x in each[:_MOST_FAINT] if each[1:]], "cloud", colour)
