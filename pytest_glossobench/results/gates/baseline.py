"""What the regression gate remembers of an earlier run."""

import json
import re
from collections import defaultdict
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal, Self

from pydantic import model_validator

from pytest_glossobench.core.marks import Standing, marks_in
from pytest_glossobench.core.plan import pairing_keys, trial_of
from pytest_glossobench.core.scorecard import Run, Scorecard
from pytest_glossobench.errors import InputError
from pytest_glossobench.files.text import refusal
from pytest_glossobench.language.vocabulary import Entry, Vocabulary
from pytest_glossobench.metrics.intervals import UNIT
from pytest_glossobench.results.compare.pairing import LanguageKey, Measured, Wholes
from pytest_glossobench.results.compare.parity import Conditions
from pytest_glossobench.results.scoring.assemble import had_outage
from pytest_glossobench.results.store.provenance import digest
from pytest_glossobench.results.store.runs import folder_of, load_run
from pytest_glossobench.results.store.versioned import Versioned, read_versioned, write_versioned

_REMEDY = "Name an earlier run's folder, or a file written by --glossobench-save-baseline"
_SIGN = re.compile(rb'"format":\s*"glossobench baseline"')


class Baseline(Versioned):
    format: str = "glossobench baseline"
    schema_version: int = 3
    scoring_version: int = 2
    language: str
    model_id: str
    conditions: Conditions
    scores: dict[str, dict[str, float]]
    """By mode, then by case."""
    passed: dict[str, tuple[str, ...]]

    score_ranges: dict[str, tuple[float, float]] = {}
    """Of the modes whose scores do not run from 0 to 1."""
    methods: dict[str, str] = {}
    """Of the modes that can be scored in more than one way. Two ways are never compared."""
    vocabulary: dict[Literal["roots", "compounds"], dict[str, str]] = {}
    """Each form's meaning, so that a failing gate can name the entries that changed."""
    structure: dict[str, Measured] = {}
    rows: int = 0
    languages: tuple[LanguageKey, ...] = ()
    """Of a study."""
    asked: dict[str, dict[str, str]] = {}
    """A hash of what each case asks, so that an id cannot pass for another meaning's."""
    marks: dict[str, tuple[Standing, ...]] = {}
    """By case, those that stood when it was saved, and so are accepted."""

    @model_validator(mode="after")
    def _within_range(self) -> Self:
        for mode, scores in self.scores.items():
            low, high = self.score_ranges.get(mode, UNIT)
            if not all(low <= score <= high for score in scores.values()):
                raise ValueError(f"a score of {mode} is not between {low:g} and {high:g}")
        if any(
            len(it.by_language) not in (0, len(self.languages)) for it in self.structure.values()
        ):
            raise ValueError("a measure does not have one value for each language")
        return self

    @classmethod
    def of(cls, run: Run) -> "Baseline":
        scores: dict[str, dict[str, float]] = defaultdict(dict)
        passed: dict[str, list[str]] = defaultdict(list)
        for record in sorted(run.records, key=lambda record: (record.mode, record.id)):
            scores[record.mode][record.id] = record.score
            if record.verdict == "pass":
                passed[record.mode].append(record.id)
        wholes, keys = Wholes.of(run), {mode: pairing_keys(run, mode) for mode in scores}
        return cls(
            scoring_version=run.language.scoring_version,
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
            methods=methods_of(run.scorecard),
            structure=wholes.measures,
            rows=wholes.rows,
            marks={
                it.id: tuple(sorted((mark.standing for mark in marks), key=repr))
                for it in sorted(run.records, key=lambda record: record.id)
                if (marks := marks_in(it))
            },
            languages=wholes.languages,
            asked={
                mode: {id: short_key(keys[mode][id]) for id in cases if id in keys[mode]}
                for mode, cases in scores.items()
            },
            vocabulary={
                "roots": {it.form: it.meaning for it in run.language.vocabulary.roots},
                "compounds": {it.form: it.meaning for it in run.language.vocabulary.compounds},
            },
        )

    @property
    def wholes(self) -> Wholes:
        return Wholes(self.structure, self.languages, self.rows)

    def by_its_rules(self, run: Run, mode: str) -> Run:
        """Before scoring version 3 the built-in learner had another scale, so it learns again."""
        is_builtin = run.scorecard.axes[mode].details.get("learner") == "builtin"
        if not (is_builtin and self.scoring_version < 3 <= run.language.scoring_version):
            return run
        then = replace(run, language=run.language.replace(scoring_version=self.scoring_version))
        records = trial_of(then, mode).played_alone()
        if "filter" in run.scorecard.accounts[mode].left_out:
            chosen = {record.id for record in run.records if record.mode == mode}
            records = [record for record in records if record.id in chosen]
        return replace(then, records=tuple(records))

    def entries(self) -> Vocabulary | None:
        """None in a baseline that kept none."""
        found = {
            kind: [Entry(form=form, meaning=meaning) for form, meaning in meanings.items()]
            for kind, meanings in self.vocabulary.items()
        }
        return Vocabulary.model_validate(found) if found else None


def short_key(key: Hashable) -> str:
    """The same in every process, which `hash` and the order of a set are not."""

    def plain(value: object) -> object:
        return sorted(map(short_key, value)) if isinstance(value, frozenset) else repr(value)

    return digest(json.dumps(key, default=plain))[:10]


def methods_of(scorecard: Scorecard) -> dict[str, str]:
    found = {mode: summary.details.get("method") for mode, summary in scorecard.axes.items()}
    return {mode: method for mode, method in found.items() if isinstance(method, str)}


def load_baseline(path: Path) -> Baseline:
    """From a run's folder or a saved file."""
    if not (path := folder_of(path)).exists():
        raise refusal(path, None, "the baseline does not exist", _REMEDY)
    if path.is_dir():
        return _of_complete(load_run(path), path)
    baseline = read_versioned(Baseline, path, _REMEDY)
    if not any(baseline.scores.values()):
        raise refusal(path, None, "the baseline holds no cases", _REMEDY)
    return baseline


def check_replaceable(path: Path) -> None:
    """Only a baseline is saved over. One that a merge conflict has damaged still counts."""
    with suppress(OSError):  # Writing it will say what is wrong.
        if not path.exists():
            return
        if not path.is_file() or ((held := path.read_bytes()).strip() and not _SIGN.search(held)):
            cause = "this is not a baseline, and saving one would destroy it"
            raise refusal(path, None, cause, "Name a new file, such as baseline.json")


def save_baseline(run: Run, path: Path) -> list[str]:
    """Says what the file held that it no longer does."""
    check_replaceable(path)
    baseline, earlier = _of_complete(run, path), {}
    with suppress(InputError):
        earlier = load_baseline(path).scores
    write_versioned(baseline, path)
    return [
        f"{len(gone)} of the {len(cases)} cases of {mode}" if mode in baseline.scores else mode
        for mode, cases in earlier.items()
        if (gone := cases.keys() - baseline.scores.get(mode, {}).keys())
    ]


def _of_complete(run: Run, path: Path) -> Baseline:
    if not run.scorecard.complete or not run.records:
        cause = "an incomplete or empty run cannot be a baseline"
        raise refusal(path, None, cause, "Let a run finish, and use that")
    if had_outage(run.records):
        cause = "a run in which a back end failed cannot be a baseline"
        raise refusal(path, None, cause, "Run it again, and use that")
    return Baseline.of(run)
