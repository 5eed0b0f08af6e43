"""Scores each language of a study on its own rows, then takes the units as the sample."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations, product
from typing import cast

from pydantic import JsonValue
from rapidfuzz.distance import Levenshtein

from pytest_glossobench.core.mode import Setup
from pytest_glossobench.core.outcome import Estimate, Record, Summary
from pytest_glossobench.core.plan import Plan, StudyTrial, Trial, plan_for
from pytest_glossobench.core.play import play
from pytest_glossobench.core.registry import ms_axes
from pytest_glossobench.core.study import (
    TRANSMISSION_ERROR,
    Group,
    GroupScore,
    MadeLanguages,
    Study,
    StudyPoint,
    StudyTest,
)
from pytest_glossobench.language.cases import meaning_key
from pytest_glossobench.language.config import StudyConfig
from pytest_glossobench.language.language import Language
from pytest_glossobench.language.study import GroupKey, languages_of, natural_order
from pytest_glossobench.metrics.intervals import UNIT, Bounds, mean, mean_interval
from pytest_glossobench.metrics.paired import corrected, mean_difference, welch
from pytest_glossobench.metrics.structure import MEASURES
from pytest_glossobench.results.structure import measure_structure
from pytest_glossobench.results.summaries import ByMode, Summaries

_MOST_CONDITIONS_PAIRED = 8
"""Beyond this many, each condition is tested against the first alone."""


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
    structure_notes: Sequence[str]


class ScoredStudy:
    def __init__(self, config: StudyConfig, scored: Sequence[_Scored]) -> None:
        self._config, self._scored = config, scored
        self._bounds: dict[str, Bounds | None] = {"ms": UNIT, TRANSMISSION_ERROR: UNIT}
        self._bounds |= {
            name: it.bounds for name, it in MEASURES.items() if math.inf not in it.bounds
        }
        for each in scored:
            self._bounds |= {name: it.score_range for name, it in each.summaries.axes.items()}
        columns = zip(config.by, zip(*(each.key for each in scored), strict=True), strict=False)
        self._constant = [name for name, values in columns if len(set(values)) == 1]
        if config.time:
            self._add_transmission_errors()

    @classmethod
    def of_corpus(cls, plan: Plan, by_mode: ByMode) -> "ScoredStudy":
        language = plan.setup.language
        assert language.config.study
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
        return cls(language.config.study, scored)

    @classmethod
    def of_made(cls, made: MadeLanguages) -> "ScoredStudy":
        """On those of its config's axes that need no model."""
        assert made.corpus.config.study
        scored = []
        for key, language in languages_of(made.corpus).items():
            trials = plan_for(Setup(language), ms_axes()).trials
            by_mode = {name: _played_alone(trial) for name, trial in trials.items()}
            scored.append(_score(key, language, trials, by_mode, has_writer=False))
            scored[-1].measures.update(made.measures.get(key, {}))
        return cls(made.corpus.config.study, scored)

    def study(self) -> Study:
        known = (name for it in self._scored for name, v in it.measures.items() if v is not None)
        order = {name: place for place, name in enumerate((*MEASURES, TRANSMISSION_ERROR), 1)}
        columns = dict.fromkeys(name for it in self._scored for name in it.measures)
        names = sorted(columns, key=lambda name: order.get(name, 0))
        measures = tuple(filter(set(known).__contains__, names))
        cells: dict[str, dict[str | None, list[_Scored]]] = defaultdict(lambda: defaultdict(list))
        for each in self._scored:
            cells[self._condition(each.key)][self._value(each.key, self._config.time)].append(each)
        return Study(
            **self._config.model_dump(include={"by", "time", "unit"}),
            measures=measures,
            groups=tuple(self._group(each, names) for each in self._scored),
            points=tuple(
                self._point(condition, time, by_time[time], measures)
                for condition, by_time in cells.items()
                for time in sorted(by_time, key=lambda time: natural_order(time or ""))
            ),
            tests=tuple(test for name in measures for test in self._tests(name, cells)),
        )

    def summaries(self, others: Summaries, trials: Mapping[str, Trial]) -> Summaries:
        """Means over the languages, then the modes of `others`, which ran on no one language."""
        parts = [each.summaries for each in self._scored]
        names = dict.fromkeys(name for part in parts for name in part.axes)
        axes = {name: self._pooled_summary(name, trials[name]) for name in names}
        return Summaries(
            axes=others.axes | axes,
            weights={name: weight for part in parts for name, weight in part.weights.items()},
            ms=self._pooled({each.key: each.summaries.ms for each in self._scored}, UNIT),
            english=self._pooled({it.key: it.summaries.english for it in self._scored}, UNIT),
            notes=(*others.notes, *self._shared(part.notes for part in parts)),
            objections=(*others.objections, *self._shared(part.objections for part in parts)),
            written={},
        )

    def structure(self) -> dict[str, JsonValue]:
        """Each measure's mean over the languages that have it."""
        means = {
            name: self._pooled(
                {each.key: _alone(each.measures.get(name)) for each in self._scored},
                self._bounds.get(name),
            )
            for name in MEASURES
            if name in self._scored[0].measures
        }
        return {
            **{name: it.score if it else None for name, it in means.items()},
            "ci": {name: [*it.ci] for name, it in means.items() if it and it.ci},
            "languages": len(self._scored),
            "notes": [*self._shared(each.structure_notes for each in self._scored)],
        }

    def _value(self, key: GroupKey, column: str | None) -> str | None:
        return key[self._config.by.index(column)] if column else None

    def _without(self, key: GroupKey, *columns: str | None) -> list[tuple[str, str]]:
        return [pair for pair in zip(self._config.by, key, strict=True) if pair[0] not in columns]

    def _condition(self, key: GroupKey) -> str:
        pairs = self._without(key, self._config.time, self._config.unit, *self._constant)
        worded = (value if value[:1].isalpha() else f"{name} {value}" for name, value in pairs)
        return ", ".join(worded) or "all"

    def _add_transmission_errors(self) -> None:
        time = self._config.time
        lines: dict[object, list[_Scored]] = defaultdict(list)
        for each in self._scored:
            lines[tuple(self._without(each.key, time))].append(each)
        for line in lines.values():
            before: dict[str, set[Sequence[str]]] = {}
            for each in sorted(line, key=lambda it: natural_order(self._value(it.key, time) or "")):
                now = _messages(each)
                distances = [
                    mean(Levenshtein.normalized_distance(*pair) for pair in pairs)
                    for pairs in (product(before[it], now[it]) for it in now.keys() & before.keys())
                ]
                each.measures[TRANSMISSION_ERROR] = mean(distances) if distances else None
                before = now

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

    def _point(
        self, condition: str, time: str | None, cell: Sequence[_Scored], names: Sequence[str]
    ) -> StudyPoint:
        found = {
            name: self._pooled({it.key: _estimate(it, name) for it in cell}, self._bounds.get(name))
            for name in names
        }
        measures = {name: estimate for name, estimate in found.items() if estimate}
        return StudyPoint(condition=condition, time=time, languages=len(cell), measures=measures)

    def _pooled(
        self, estimates: Mapping[GroupKey, Estimate | None], bounds: Bounds | None
    ) -> Estimate | None:
        """The mean over languages. One unit's languages count as one piece of evidence."""
        known = {key: estimate for key, estimate in estimates.items() if estimate}
        if not known:
            return None
        scores = {repr(key): estimate.score for key, estimate in known.items()}
        units = {repr(key): self._config.unit_of(key) for key in known}
        ci = mean_interval(scores, units, bounds=bounds).ci
        if ci and not bounds and min(scores.values()) >= 0:
            ci = max(0.0, ci[0]), ci[1]
        if len(known) == 1 and not self._config.unit:
            (ci,) = (estimate.ci for estimate in known.values())
        n, errors = (sum(getattr(it, field) for it in known.values()) for field in ("n", "errors"))
        return Estimate(score=mean(scores.values()), ci=ci, n=n, errors=errors)

    def _pooled_summary(self, name: str, trial: Trial) -> Summary:
        assert isinstance(trial, StudyTrial)
        skips = (
            [f"It did not run, so the mean leaves it out: {it}"] for it in trial.skipped.values()
        )
        parts = {
            it.key: it.summaries.axes[name] for it in self._scored if name in it.summaries.axes
        }
        bounds = self._bounds[name]
        whole = self._pooled(parts, bounds)
        assert whole
        controls = {
            control: self._pooled({k: it.controls.get(control) for k, it in parts.items()}, bounds)
            for control in dict.fromkeys(name for it in parts.values() for name in it.controls)
        }
        kinds = sum((Counter(it.error_kinds) for it in parts.values()), Counter[str]())
        cut = [it.truncation_rate for it in parts.values() if it.truncation_rate is not None]
        return Summary(
            **dict(whole),
            score_range=bounds or UNIT,
            ci_method=f"over each {self._config.unit or 'language'}",
            passes=sum(it.passes for it in parts.values()),
            reviews=sum(it.reviews for it in parts.values()),
            error_kinds=dict(sorted(kinds.items())),
            truncation_rate=mean(cut) if cut else None,
            controls={name: estimate for name, estimate in controls.items() if estimate},
            warnings=(*self._shared(skips), *self._shared(it.warnings for it in parts.values())),
        )

    def _shared(self, sentences: Iterable[Sequence[str]]) -> Iterator[str]:
        """Of sentences that differ only in their figures, the first stands for all."""
        alike: dict[str, list[str]] = defaultdict(list)
        for sentence in (sentence for each in sentences for sentence in each):
            alike["".join(filter(str.isalpha, sentence))].append(sentence)
        for first, *others in alike.values():
            whose = f"in {len(others) + 1} of {len(self._scored)} languages"
            yield f"{whose}{'' if {first} >= {*others} else ', such as'}: {first}"

    def _tests(
        self, measure: str, cells: Mapping[str, Mapping[str | None, Sequence[_Scored]]]
    ) -> list[StudyTest]:
        pairs = list(combinations(cells, 2))
        tests = []
        for a, b in pairs if len(cells) <= _MOST_CONDITIONS_PAIRED else pairs[: len(cells) - 1]:
            if not (times := cells[a].keys() & cells[b].keys()):
                continue
            time = max(times, key=lambda time: natural_order(time or ""))
            ours, theirs = (
                [each for each in cells[side][time] if each.measures.get(measure) is not None]
                for side in (a, b)
            )
            if self._config.unit and min(len(ours), len(theirs)) > 1:
                found = welch(*([it.measures[measure] or 0.0 for it in s] for s in (ours, theirs)))
                n_a, n_b = len(ours), len(theirs)
            elif not self._config.unit and (rows := _row_differences(ours, theirs, measure)):
                found = mean_difference(rows)
                n_a = n_b = found.n
            else:
                continue
            sides = {"measure": measure, "a": a, "b": b, "n_a": n_a, "n_b": n_b, "time": time}
            low, high = self._bounds.get(measure) or (0, math.inf)
            ci = found.ci and (max(low - high, found.ci[0]), min(high - low, found.ci[1]))
            tests.append(StudyTest.model_validate({**dict(found), **sides, "ci": ci}))
        return corrected(tests)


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
        measures[name] = value if isinstance(value := structure.get(name), float) else None
    notes = cast(list[str], structure["notes"])
    return _Scored(key, language, trials, by_mode, summaries, written, measures, notes)


def _played_alone(trial: Trial) -> list[Record]:
    return [
        trial.record(case, partial(play, case=case, answer=lambda asks: ()))
        for case in trial.cases.values()
    ]


def _alone(value: float | None) -> Estimate | None:
    return None if value is None else Estimate(score=value, n=1)


def _estimate(each: _Scored, measure: str) -> Estimate | None:
    own = each.summaries.ms if measure == "ms" else each.summaries.axes.get(measure)
    return own or _alone(each.measures.get(measure))


def _messages(each: _Scored) -> dict[str, set[Sequence[str]]]:
    """By meaning."""
    found: dict[str, set[Sequence[str]]] = defaultdict(set)
    for row in each.language.rows:
        message = (row.symbols or row.ailang) if each.written is None else each.written.get(row.id)
        if message is not None and row.meaning:
            found[meaning_key(row)].add(message)
    return found


def _row_differences(
    ours: Sequence[_Scored], theirs: Sequence[_Scored], mode: str
) -> dict[str, float]:
    """With no unit, each condition is one language, and the meanings that they share are paired."""
    sides = []
    for each in (*ours, *theirs):
        scores = defaultdict(list)
        for record in each.by_mode.get(mode, ()):
            trial = each.trials[mode]
            scores[repr(trial.pairing_key(trial.cases[record.id]))].append(record.score)
        sides.append(scores)
    if len(ours) != 1 or len(theirs) != 1:
        return {}
    a, b = sides
    return {key: mean(a[key]) - mean(b[key]) for key in a.keys() & b.keys()}
