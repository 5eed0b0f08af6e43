"""The shape of `scorecard.json`, and of a run."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any, Literal, cast

from pydantic import JsonValue

from pytest_glossobench.core.account import Account
from pytest_glossobench.core.outcome import Estimate, Record, Summary
from pytest_glossobench.core.score import Score
from pytest_glossobench.core.study import Study
from pytest_glossobench.core.trends import TABLES
from pytest_glossobench.frozen import Frozen, Mixed, Prose
from pytest_glossobench.language.fields import as_keyword
from pytest_glossobench.language.language import Language
from pytest_glossobench.metrics.intervals import UNIT
from pytest_glossobench.metrics.structure import MEASURES

SCHEMA_VERSION = 3

Extent = Literal["whole", "filtered", "cut", "interrupted"]
CASE_FIELDS = (
    *("mode", "id", "category", "verdict", "error_kind", "score"),
    *("reason", "message", "expected", "answer"),
)


class Hashes(Frozen):
    data: str
    primer: str
    prompts: str
    scoring: str


class Provenance(Frozen):
    hashes: Hashes
    planned: tuple[str, ...]
    """The modes that had what they need."""
    templates: dict[str, str]
    """A hash of each prompt template, by name. Their text is in `language.json`."""
    models: dict[str, dict[str, JsonValue]]
    """By seat: the model's `name`, `revision`, `thinking` and other settings."""
    settings: dict[str, JsonValue]
    """The config's keys that bear on scores, `length_unit` among them."""
    versions: dict[str, str]
    license: str | None


class GateResult(Frozen):
    name: str
    status: Literal["passed", "failed", "not_applied"]
    reason: str
    worse: tuple[str, ...] = ()
    """The ids of the cases that got worse, the largest drop first."""
    catches: Prose[str] = ""
    """The smallest drop that a regression gate would catch 80% of the time."""
    new_marks: dict[str, tuple[int, ...]] | None = None
    """If it held marks against a baseline: by case, which of its `details.marks` are new."""

    @classmethod
    def of(cls, passed: bool, lines: Iterable[str], worse: Iterable[str] = ()) -> "GateResult":
        """It has no name yet."""
        status: Literal["passed", "failed"] = "passed" if passed else "failed"
        return cls(name="", status=status, reason="\n".join(filter(None, lines)), worse=(*worse,))


class Usage(Frozen):
    requests: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0


class Scorecard(Frozen):
    schema_version: int = SCHEMA_VERSION
    bench_version: str
    language: str
    model_id: str
    extent: Extent
    complete: bool
    rankable: bool
    unrankable_because: Prose[tuple[str, ...]] = ()
    ms: float | None
    ms_ci: tuple[float, float] | None
    ms_warnings: Prose[tuple[str, ...]] = ()
    weights: dict[str, float]
    """The weight in `ms` of each of the five axes that ran."""
    control_ms: dict[str, Estimate] = {}
    register_ms: dict[str, float | None]
    axes: dict[str, Summary]
    skipped: Prose[dict[str, str]]
    unasked: tuple[str, ...] = ()
    """Those of the skipped modes for which the language has nothing. Reports pass over them."""
    structure: Mixed[dict[str, JsonValue]]
    study: Study | None = None
    accounts: dict[str, Account] = {}
    """By score. `ms` rests on those of its axes."""
    notes: Prose[tuple[str, ...]] = ()
    gates: tuple[GateResult, ...] = ()
    usage: Usage = Usage()
    provenance: Provenance

    def scores(self) -> dict[str, Score]:
        """All that have a value: `ms` after its axes, then other modes, then whole languages'."""
        modes = [  # Unvalidated, as a mode's own summary is.
            Score.model_construct(**dict(it), name=name, pairs_by="case")
            for name, it in self.axes.items()
        ]
        found = [
            *(it for it in modes if it.name in self.weights),
            *self._ms(),
            *(it for it in modes if it.name not in self.weights),
            *self._structure(),
            *(self.study.scores if self.study else ()),
        ]
        return {score.name: score for score in found}

    def _ms(self) -> Iterator[Score]:
        if self.ms is not None:
            yield Score(
                name="ms",
                about=f"the weighted mean of {', '.join(self.weights)}",
                score=self.ms,
                ci=self.ms_ci,
                n=0,
                score_range=UNIT,
                pairs_by="axes",
                controls=self.control_ms,
                warnings=self.ms_warnings,
            )

    def _structure(self) -> Iterator[Score]:
        found = cast(dict[str, Any], self.structure)
        languages = found.get("languages")
        for name, measure in MEASURES.items():
            if found.get(name) is not None:
                yield Score(
                    name=name,
                    about=measure.description,
                    score=found[name],
                    ci=found.get("ci", {}).get(name),
                    n=languages or found.get("sizes", {}).get(name) or found.get("n", 0),
                    score_range=measure.bounds,
                    direction=measure.direction,
                    pairs_by="language" if languages else "meaning",
                )

    def name_of(self, typed: str) -> str:
        """A score's name, from a gate's spelling of it. A study's own columns keep theirs."""
        own = self.study.own if self.study else ()
        return next((name for name in own if as_keyword(name) == typed), typed)

    def why_absent(self, name: str) -> str:
        """Of a score that it lacks."""
        if self.study and name in self.structure:
            return f"{name} is undefined in every language"
        if reason := self.skipped.get(name):
            return f"{name} was skipped ({reason})"
        if reason := cast(dict[str, str], self.structure.get("reasons", {})).get(name):
            return f"{name} is undefined ({reason})"
        return f"{name} was not measured"

    def skips_by_reason(self) -> dict[str, list[str]]:
        """The skipped modes that were asked for."""
        found: dict[str, list[str]] = {}
        for name, reason in self.skipped.items():
            if name not in self.unasked:
                found.setdefault(reason, []).append(name)
        return found

    def warnings(self) -> dict[str, list[str]]:
        """Each warning, with the modes that give it."""
        found: dict[str, list[str]] = {}
        for score in sorted(self.scores().values(), key=lambda it: it.name != "ms"):
            for warning in score.warnings:
                found.setdefault(warning, []).append(score.name)
        return found


@dataclass(frozen=True, repr=False)
class Run:
    """Records are in the order of the modes, then of their cases."""

    scorecard: Scorecard
    records: tuple[Record, ...]
    language: Language
    folder: Path | None = field(default=None, compare=False)
    """Where it is stored, with any side files."""
    label: str = field(default="", compare=False)
    """What a report calls it."""

    def rows(self, of: str = "cases") -> list[dict[str, object]]:
        """Flat rows, as `pandas.DataFrame` takes them: of `cases` or `scores`; or of a study's
        `groups` (its languages), `trends`, `comparisons` or `correlations`."""
        card = self.scorecard
        if of == "cases":
            return [{name: getattr(it, name) for name in CASE_FIELDS} for it in self.records]
        if of in TABLES:
            return TABLES[of](card.study) if card.study else []
        if of != "scores":
            raise ValueError(f"the rows are of cases, scores, {', '.join(TABLES)}; not {of!r}")
        return [
            {"measure": it.name, "score": it.score}
            | dict(zip(("ci_low", "ci_high"), it.ci or (None, None), strict=True))
            | {"n": it.n or None}
            | {name: control.score for name, control in it.controls.items()}
            for it in card.scores().values()
        ]

    def __repr__(self) -> str:
        card = self.scorecard
        scores = "".join(f", {name} {it.score:.3f}" for name, it in card.axes.items())
        return f"<Run {card.model_id} on {card.language}{scores}>"

    def _repr_html_(self) -> str:
        """For Jupyter."""
        card, rows = self.scorecard, self.rows("scores")
        columns = list(dict.fromkeys(name for row in rows for name in row))
        lines = [_html_row("th", columns), *(_html_row("td", map(it.get, columns)) for it in rows)]
        warnings = (f"{', '.join(names)}: {text}" for text, names in card.warnings().items())
        remarks = "".join(f"<p>{escape(text)}</p>" for text in (*warnings, *card.notes))
        caption = escape(f"{card.language}, {card.model_id}")
        return f"<table><caption>{caption}</caption>{''.join(lines)}</table>{remarks}"


def _html_row(tag: str, cells: Iterable[object]) -> str:
    texts = (
        f"{it:.3f}" if isinstance(it, float) else "" if it is None else str(it) for it in cells
    )
    return f"<tr>{''.join(f'<{tag}>{escape(text)}</{tag}>' for text in texts)}</tr>"
