"""What the regression gate remembers of an earlier run."""

from collections import defaultdict
from pathlib import Path
from typing import Self

from pydantic import model_validator

from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.files.text import refusal
from pytest_glossobench.metrics.intervals import UNIT
from pytest_glossobench.results.assemble import had_outage
from pytest_glossobench.results.parity import Conditions
from pytest_glossobench.results.store import load_run
from pytest_glossobench.results.versioned import Versioned, read_versioned, write_versioned

_REMEDY = "Name an earlier run's folder, or a file written by --glossobench-save-baseline"


class Baseline(Versioned):
    format: str = "glossobench baseline"
    schema_version: int = 2
    language: str
    model_id: str
    conditions: Conditions
    scores: dict[str, dict[str, float]]
    """By mode, then by case."""
    passed: dict[str, tuple[str, ...]]

    score_ranges: dict[str, tuple[float, float]] = {}
    """Of the modes whose scores do not run from 0 to 1."""

    @model_validator(mode="after")
    def _within_range(self) -> Self:
        for mode, scores in self.scores.items():
            low, high = self.score_ranges.get(mode, UNIT)
            if not all(low <= score <= high for score in scores.values()):
                raise ValueError(f"a score of {mode} is not between {low:g} and {high:g}")
        return self

    @classmethod
    def of(cls, run: Run) -> "Baseline":
        scores: dict[str, dict[str, float]] = defaultdict(dict)
        passed: dict[str, list[str]] = defaultdict(list)
        for record in sorted(run.records, key=lambda record: (record.mode, record.id)):
            scores[record.mode][record.id] = record.score
            if record.verdict == "pass":
                passed[record.mode].append(record.id)
        return cls(
            language=run.scorecard.language,
            model_id=run.scorecard.model_id,
            conditions=Conditions.of(run.scorecard),
            scores=scores,
            score_ranges={
                mode: it.score_range
                for mode, it in run.scorecard.axes.items()
                if it.score_range != UNIT
            },
            passed={mode: tuple(cases) for mode, cases in passed.items()},
        )


def load_baseline(path: Path) -> Baseline:
    """From a run's folder or a saved file."""
    if not path.exists():
        raise refusal(path, None, "the baseline does not exist", _REMEDY)
    if path.is_dir():
        return _of_complete(load_run(path), path)
    baseline = read_versioned(Baseline, path, _REMEDY)
    if not any(baseline.scores.values()):
        raise refusal(path, None, "the baseline holds no cases", _REMEDY)
    return baseline


def save_baseline(run: Run, path: Path) -> None:
    write_versioned(_of_complete(run, path), path)


def _of_complete(run: Run, path: Path) -> Baseline:
    if not run.scorecard.complete or not run.records:
        cause = "an incomplete or empty run cannot be a baseline"
        raise refusal(path, None, cause, "Let a run finish, and use that")
    if had_outage(run.records):
        cause = "a run in which a back end failed cannot be a baseline"
        raise refusal(path, None, cause, "Run it again, and use that")
    return Baseline.of(run)
