"""Scores each language of a study on its own rows, then takes the units as the sample."""

import math
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, cast

from pydantic import JsonValue

from pytest_glossobench.core.mode import Setup
from pytest_glossobench.core.outcome import Estimate, Record
from pytest_glossobench.core.plan import Plan, StudyTrial, Trial, plan_for
from pytest_glossobench.core.registry import ms_axes
from pytest_glossobench.core.score import Score
from pytest_glossobench.core.study import (
    TRANSMISSION_ERROR,
    Group,
    GroupScore,
    MadeLanguages,
    Study,
    StudyPoint,
    StudyTest,
)
from pytest_glossobench.core.trends import (
    Condition,
    comparisons_of,
    conditions_of,
    level_test,
    pairs_of,
    shared_times,
)
from pytest_glossobench.language.cases import meaning_key
from pytest_glossobench.language.language import Language
from pytest_glossobench.language.study import (
    GroupKey,
    languages_of,
    order_note,
    own_columns,
    time_order,
)
from pytest_glossobench.metrics.intervals import UNIT, Bounds, mean
from pytest_glossobench.metrics.paired import corrected, mean_difference
from pytest_glossobench.metrics.structure import MEASURES, Measure
from pytest_glossobench.metrics.transmission import Uses, transmission_error
from pytest_glossobench.metrics.units import ANYWHERE
from pytest_glossobench.results.scoring.study_means import Means
from pytest_glossobench.results.scoring.summaries import ByMode, Summaries
from pytest_glossobench.results.structure.measures import (
    ALL_DISTINCT,
    BY_HEART,
    TOO_FEW,
    measure_structure,
)
from pytest_glossobench.results.structure.slots import unsaid_note

_ERROR = Measure(
    "Transmission error", "how far the messages changed since the time before", UNIT, "lower"
)
_METHOD = ("source", "correlation", "distance")


@dataclass(frozen=True)
class _Scored:
    """One language."""

    key: GroupKey
    language: Language
    trials: Mapping[str, Trial]
    by_mode: ByMode
    summaries: Summaries
    written: Mapping[str, str] | None
    measures: dict[str, float | None]
    structure: Mapping[str, Any]


class ScoredStudy:
    def __init__(
        self, corpus: Language, scored: Sequence[_Scored], about: Mapping[str, Measure]
    ) -> None:
        assert corpus.config.study
        self._corpus, self._config, self._scored = corpus, corpus.config.study, scored
        self._version, self._times = corpus.scoring_version, time_order(corpus)
        self._means = Means(self._config, len(scored), self._version)
        self._about = {**MEASURES, TRANSMISSION_ERROR: _ERROR, **about}
        self._gaps: dict[str, int] = {}
        self._ranges = {k: it.score_range for s in scored for k, it in s.summaries.axes.items()}
        columns = zip(self._config.by, zip(*(it.key for it in scored), strict=True), strict=True)
        self._constant = [name for name, values in columns if len(set(values)) == 1]
        self._add_own_columns()
        if self._config.time:
            self._add_transmission_errors()

    @classmethod
    def of_corpus(cls, plan: Plan, by_mode: ByMode) -> "ScoredStudy":
        trials: dict[GroupKey, dict[str, Trial]] = defaultdict(dict)
        records: dict[GroupKey, dict[str, list[Record]]] = defaultdict(dict)
        for name, own in by_mode.items():
            if isinstance(trial := plan.trials[name], StudyTrial):
                for key, part in trial.by_group(own).items():
                    trials[key][name], records[key][name] = trial.parts[key], part
        scored = [
            _score(key, part, trials[key], records[key], plan.setup.has_writer)
            for key, part in plan.languages.items()
        ]
        return cls(plan.setup.language, scored, {})

    @classmethod
    def of_made(cls, made: MadeLanguages) -> "ScoredStudy":
        """On those of its config's axes that need no model."""
        scored = []
        for key, language in languages_of(made.corpus).items():
            trials = plan_for(Setup(language), ms_axes()).trials
            by_mode = {name: trial.played_alone() for name, trial in trials.items()}
            scored.append(_score(key, language, trials, by_mode, has_writer=False))
            scored[-1].measures.update(made.measures.get(key, {}))
        return cls(made.corpus, scored, made.about if made.corpus.scoring_version > 2 else {})

    def study(self, modes: Container[str]) -> Study:
        """The run's `modes` have their own scores on the scorecard."""
        known = {name for it in self._scored for name, v in it.measures.items() if v is not None}
        order = {name: place for place, name in enumerate((*MEASURES, TRANSMISSION_ERROR), 1)}
        columns = dict.fromkeys(name for it in self._scored for name in it.measures)
        names = sorted(columns, key=lambda name: order.get(name, 0))
        measures = tuple(filter(known.__contains__, names))
        cells: dict[str, dict[str | None, list[_Scored]]] = defaultdict(lambda: defaultdict(list))
        for each in self._scored:
            cells[self._condition(each.key)][self._time(each.key)].append(each)
        apart = [it for it in measures if it not in modes and it != "ms" and self._version > 2]
        study = Study(
            **self._config.model_dump(include={"by", "time", "unit"}),
            order=self._times,
            measures=measures,
            own=tuple(filter(known.__contains__, self._config.measures)),
            groups=tuple(self._group(each, names) for each in self._scored),
            points=tuple(
                self._point(condition, time, by_time[time], measures)
                for condition, by_time in cells.items()
                for time in self._times or (None,)
                if time in by_time
            ),
            tests=(),
            scores=tuple(map(self._overall, apart)),
        )
        return study.replace(tests=self._tests(study, cells))

    def summaries(self, others: Summaries, trials: Mapping[str, Trial]) -> Summaries:
        """Means over the languages, then the modes of `others`, which ran on no one language."""
        parts, means = {each.key: each.summaries for each in self._scored}, self._means
        axes = {
            name: means.summary(
                {key: it.axes[name] for key, it in parts.items() if name in it.axes},
                cast(StudyTrial, trials[name]).skipped.values(),
            )
            for name in self._ranges
        }
        each, order = parts.values(), filter(None, [order_note(self._corpus, self._times)])
        return Summaries(
            axes=others.axes | axes,
            weights={name: weight for part in each for name, weight in part.weights.items()},
            ms=means.estimate({key: it.ms for key, it in parts.items()}, UNIT),
            english=means.estimate({key: it.english for key, it in parts.items()}, UNIT),
            notes=(*order, *others.notes, *means.sentences(part.notes for part in each)),
            objections=(*others.objections, *means.sentences(part.objections for part in each)),
            written={},
        )

    def structure(self) -> dict[str, JsonValue]:
        """Each measure's mean over the languages that have it."""
        first = self._scored[0].structure
        means = {name: self._mean(name, self._scored) for name in MEASURES if name in first}
        return {
            **{name: it.score if it else None for name, it in means.items()},
            **{name: first[name] for name in _METHOD},
            "ci": {name: [*it.ci] for name, it in means.items() if it and it.ci},
            "languages": len(self._scored),
            "reasons": {name: self._why_undefined(name) for name, it in means.items() if not it},
            "notes": [*self._structure_notes()],
        }

    def _structure_notes(self) -> Iterator[str]:
        """What the plots do not show. That some languages have no rules, they do."""
        notes = []
        for found in (each.structure for each in self._scored):
            shown = (BY_HEART, TOO_FEW, ALL_DISTINCT, unsaid_note(found["unsaid"]))
            notes.append([it for it in found["notes"] if it not in shown])
        yield from self._means.sentences(notes)
        if unsaid := Counter(slot for it in self._scored for slot in it.structure["unsaid"]):
            counts = ", nor of ".join(f"{slot} in {n:,}" for slot, n in unsaid.most_common(3))
            yield f"no message tells of the slot {counts} of the {len(self._scored):,} languages"

    def _time(self, key: GroupKey) -> str | None:
        return key[self._config.by.index(self._config.time)] if self._config.time else None

    def _condition(self, key: GroupKey) -> str:
        others = (self._config.time, self._config.unit, *self._constant)
        pairs = (pair for pair in zip(self._config.by, key, strict=True) if pair[0] not in others)
        worded = (value if value[:1].isalpha() else f"{name} {value}" for name, value in pairs)
        return ", ".join(worded) or "all"

    def _bounds(self, name: str) -> Bounds:
        if name in self._about:
            return self._about[name].bounds
        return self._ranges.get(name, UNIT if name == "ms" else ANYWHERE)

    def _add_own_columns(self) -> None:
        """A column's range is not declared, so its values stand for it."""
        for name, values in own_columns(self._corpus).items():
            for each in self._scored:
                own = [it for row in each.language.rows if (it := values.get(row.id)) is not None]
                each.measures[name] = mean(own) if own else None
            known = [it for it in values.values() if it is not None]
            self._gaps[name] = len(self._corpus.rows) - len(known)
            low, high = min(known, default=0), max(known, default=0)
            bounds = ANYWHERE if low < 0 else UNIT if high <= 1 else (0, math.inf)
            self._about[name] = Measure(name, "the mean of your own column", bounds)

    def _add_transmission_errors(self) -> None:
        lines: dict[str, dict[str | None, _Scored]] = defaultdict(dict)
        for each in self._scored:
            lines[self._config.unit_of(each.key)][self._time(each.key)] = each
        places: dict[str | None, int] = {time: place for place, time in enumerate(self._times)}
        for line in lines.values():
            before: Mapping[str, Uses] = {}
            for time in sorted(line, key=places.__getitem__):
                now = _uses(line[time])
                error = transmission_error(before, now, self._version)
                line[time].measures[TRANSMISSION_ERROR], before = error, now

    def _group(self, each: _Scored, names: Sequence[str]) -> Group:
        return Group(
            key=dict(zip(self._config.by, each.key, strict=True)),
            condition=self._condition(each.key),
            n=len(each.language.rows),
            measures={name: each.measures.get(name) for name in names},
            axes={
                name: GroupScore(**{field: getattr(it, field) for field in GroupScore.model_fields})
                for name, it in each.summaries.axes.items()
            },
        )

    def _mean(self, name: str, languages: Sequence[_Scored]) -> Estimate | None:
        each = {it.key: _estimate(it, name) for it in languages}
        return self._means.estimate(each, self._bounds(name))

    def _point(
        self, condition: str, time: str | None, cell: Sequence[_Scored], names: Sequence[str]
    ) -> StudyPoint:
        measures = {name: it for name in names if (it := self._mean(name, cell))}
        return StudyPoint(condition=condition, time=time, languages=len(cell), measures=measures)

    def _overall(self, name: str) -> Score:
        found, about = self._mean(name, self._scored), self._about.get(name)
        assert found
        n = sum(it.measures.get(name) is not None for it in self._scored)
        return Score(
            name=name,
            about=about.description if about else "",
            score=found.score,
            ci=found.ci,
            n=n,
            score_range=self._bounds(name),
            direction=about.direction if about else "higher",
            pairs_by="language",
            ci_method=f"over each {self._config.unit or 'language'}",
            notes=tuple(self._left_out(name, len(self._scored) - n)),
        )

    def _left_out(self, name: str, lacking: int) -> Iterator[str]:
        if gaps := self._gaps.get(name):
            yield f"{gaps:,} of {len(self._corpus.rows):,} rows have no value"
        if lacking and name in MEASURES:
            whose = f"{lacking:,} of {len(self._scored):,} languages"
            yield f"undefined for {whose}: {self._why_undefined(name)}"

    def _why_undefined(self, name: str) -> str:
        """The commonest reason."""
        reasons = Counter(it.structure["reasons"].get(name) for it in self._scored)
        return next(str(reason) for reason, _ in reasons.most_common() if reason)

    def _tests(
        self, study: Study, cells: Mapping[str, Mapping[str | None, Sequence[_Scored]]]
    ) -> tuple[StudyTest, ...]:
        tests = []
        for name, (a, b) in product(study.measures, pairs_of(conditions_of(study))):
            low, high = self._bounds(name)
            span = high - low
            if study.unit:
                test = level_test(name, a, b)
            else:
                test = _paired_test(name, a, b, cells, span if self._version > 2 else 1.0)
            if test:
                ci = test.ci and (max(-span, test.ci[0]), min(span, test.ci[1]))
                tests.append(test.replace(ci=ci))
        if self._version < 3:
            families = ([it for it in tests if it.measure == name] for name in study.measures)
            return tuple(test for family in families for test in corrected(family))
        together = comparisons_of(study.replace(tests=tuple(tests)))
        return tuple(test for test in together if test.of == "level")


def _score(
    key: GroupKey,
    language: Language,
    trials: Mapping[str, Trial],
    by_mode: ByMode,
    has_writer: bool,
) -> _Scored:
    summaries = Summaries.of(trials, by_mode, language.scoring_version)
    written = summaries.written if has_writer else None
    structure = measure_structure(language, written, brief=True)
    measures: dict[str, float | None] = {name: it.score for name, it in summaries.axes.items()}
    if summaries.ms and len(summaries.weights) > 1:
        measures["ms"] = summaries.ms.score
    for name in filter(structure.__contains__, MEASURES):
        measures[name] = value if isinstance(value := structure[name], float) else None
    return _Scored(key, language, trials, by_mode, summaries, written, measures, structure)


def _estimate(each: _Scored, measure: str) -> Estimate | None:
    own = each.summaries.ms if measure == "ms" else each.summaries.axes.get(measure)
    value = each.measures.get(measure)
    return own or (None if value is None else Estimate(score=value, n=1))


def _uses(each: _Scored) -> dict[str, Uses]:
    """By meaning."""
    found: dict[str, Uses] = defaultdict(Counter)
    for row in each.language.rows:
        message = (row.symbols or row.ailang) if each.written is None else each.written.get(row.id)
        if message is not None and row.meaning:
            found[meaning_key(row)][message] += 1
    return found


def _paired_test(
    mode: str,
    a: Condition,
    b: Condition,
    cells: Mapping[str, Mapping[str | None, Sequence[_Scored]]],
    span: float,
) -> StudyTest | None:
    """With no unit, each condition is one language, and the meanings that they share are paired."""
    times = shared_times(a, b)
    languages = [it for side in (a, b) for it in cells[side.name][times[-1]]] if times else []
    if len(languages) != 2:
        return None
    ours, theirs = (_by_meaning(each, mode) for each in languages)
    if not (rows := {key: ours[key] - theirs[key] for key in ours.keys() & theirs.keys()}):
        return None
    sides = {"measure": mode, "a": a.name, "b": b.name, "n_a": len(rows), "n_b": len(rows)}
    found = mean_difference(rows, span=span)
    return StudyTest.model_validate({**dict(found), **sides, "time": times[-1]})


def _by_meaning(each: _Scored, mode: str) -> dict[str, float]:
    scores = defaultdict(list)
    for record in each.by_mode.get(mode, ()):
        trial = each.trials[mode]
        scores[repr(trial.pairing_key(trial.cases[record.id]))].append(record.score)
    return {key: mean(own) for key, own in scores.items()}
