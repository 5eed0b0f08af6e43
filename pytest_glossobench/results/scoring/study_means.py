"""Means over the languages of a study. One unit's languages count as one piece of evidence."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from statistics import stdev
from typing import Any

from pytest_glossobench.core.outcome import Estimate, Spread, Summary
from pytest_glossobench.language.config import StudyConfig
from pytest_glossobench.language.study import GroupKey
from pytest_glossobench.metrics.intervals import Bounds, group_by_cluster, mean, mean_interval
from pytest_glossobench.metrics.units import band


@dataclass(frozen=True)
class Means:
    config: StudyConfig
    languages: int
    scoring_version: int

    def estimate(self, each: Mapping[GroupKey, Estimate | None], bounds: Bounds) -> Estimate | None:
        """Of the languages that have one."""
        known = {key: estimate for key, estimate in each.items() if estimate}
        if not known:
            return None
        scores = {repr(key): estimate.score for key, estimate in known.items()}
        ci = self._interval(scores, {repr(key): self.config.unit_of(key) for key in known}, bounds)
        if len(known) == 1 and not self.config.unit:
            (ci,) = (estimate.ci for estimate in known.values())
        n, errors = (sum(getattr(it, field) for it in known.values()) for field in ("n", "errors"))
        return Estimate(score=mean(scores.values()), ci=ci, n=n, errors=errors)

    def summary(self, parts: Mapping[GroupKey, Summary], skips: Iterable[str]) -> Summary:
        """Of one mode. `skips` has a reason for each language on which it did not run."""
        each = list(parts.values())
        bounds = each[-1].score_range
        whole = self.estimate(parts, bounds)
        assert whole
        controls = {
            name: self.estimate({key: it.controls.get(name) for key, it in parts.items()}, bounds)
            for name in dict.fromkeys(name for it in each for name in it.controls)
        }
        kinds = sum((Counter(it.error_kinds) for it in each), Counter[str]())
        cut = [it.truncation_rate for it in each if it.truncation_rate is not None]
        left_out = ([f"It did not run, so the mean leaves it out: {it}"] for it in skips)
        pooled = Summary(
            **dict(whole),
            score_range=bounds,
            ci_method=f"over each {self.config.unit or 'language'}",
            passes=sum(it.passes for it in each),
            reviews=sum(it.reviews for it in each),
            error_kinds=dict(sorted(kinds.items())),
            truncation_rate=mean(cut) if cut else None,
            controls={name: estimate for name, estimate in controls.items() if estimate},
            warnings=(*self.sentences(left_out), *self.sentences(it.warnings for it in each)),
        )
        if self.scoring_version < 3:
            return pooled
        return pooled.replace(
            seeds=_spread([it.seeds for it in each if it.seeds]),
            details=_details([it.details for it in each]),
            notes=tuple(self.sentences(it.notes for it in each)),
        )

    def sentences(self, each: Iterable[Sequence[str]]) -> Iterator[str]:
        """Of sentences that differ only in their figures, the first stands for all."""
        alike: dict[str, list[str]] = defaultdict(list)
        for sentence in (sentence for own in each for sentence in own):
            alike["".join(filter(str.isalpha, sentence))].append(sentence)
        for first, *others in alike.values():
            whose = f"in {len(others) + 1} of {self.languages} languages"
            yield f"{whose}{'' if {first} >= {*others} else ', such as'}: {first}"

    def _interval(
        self, scores: Mapping[str, float], units: Mapping[str, str], bounds: Bounds
    ) -> Bounds | None:
        if self.scoring_version < 3:
            is_open = not all(map(math.isfinite, bounds))
            ci = mean_interval(scores, units, bounds=None if is_open else bounds).ci
            return (max(0.0, ci[0]), ci[1]) if ci and is_open and min(scores.values()) >= 0 else ci
        centre, groups = mean(scores.values()), group_by_cluster(scores, units).values()
        # Each unit's mean, drawn in or out by how many languages it has, so as to average `centre`.
        usual = len(scores) / len(groups)
        return band([centre + (mean(it) - centre) * len(it) / usual for it in groups], bounds)


def _spread(each: Sequence[Spread]) -> Spread | None:
    if not each:
        return None
    scores = tuple(map(mean, zip(*(it.scores for it in each), strict=True)))
    errors = sum(it.errors for it in each)
    return Spread(scores=scores, mean=mean(scores), sd=stdev(scores), errors=errors)


def _details(each: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """Numbers are averaged. What cannot be, such as a record of counts, stays with its language."""
    found = {}
    for name in (name for name in each[0] if all(name in it for it in each)):
        values = [it[name] for it in each]
        counts = all(type(it) is int for it in values) and len(set(values)) > 1
        with suppress(ValueError):
            found[name] = mean(values) if counts else _averaged(values)
    return found


def _averaged(values: Sequence[Any]) -> Any:
    first = values[0]
    if all(it == first for it in values):
        return first
    if all(type(it) is float for it in values):
        return mean(values)
    if all(type(it) is list for it in values):
        return [*map(_averaged, zip(*values, strict=True))]
    if all(type(it) is dict and it.keys() == first.keys() for it in values):
        return {name: _averaged([it[name] for it in values]) for name in first}
    raise ValueError("they have no mean")
