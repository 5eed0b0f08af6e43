"""What is set against what, when two runs are compared. Gates and `sigtest` share these rules."""

from collections import defaultdict, deque
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from pytest_glossobench.core.outcome import Record
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.frozen import Frozen
from pytest_glossobench.metrics.jackknife import GROUPS
from pytest_glossobench.metrics.paired import DIGITS
from pytest_glossobench.models.dialogue import READER, WRITER
from pytest_glossobench.results.structure.measures import measure_structure

_FINE, COARSE = 1e-3, 0.7
"""How far the batch moves a log-probability: in float32, and with fewer bits."""
_LEAST_ROUNDING = 1e-6

LanguageKey = dict[str, str]


def partners(ours: Mapping[str, Hashable], theirs: Mapping[str, Hashable]) -> dict[str, str]:
    """Our ids to theirs, from what each case asks: by id where that agrees too, then by it alone.

    Two languages may number the same meanings differently, or different meanings alike.
    """
    found = {case: case for case in ours if case in theirs and ours[case] == theirs[case]}
    waiting: dict[Hashable, deque[str]] = defaultdict(deque)
    for case in sorted(theirs.keys() - found.keys()):
        waiting[theirs[case]].append(case)
    for case in sorted(ours.keys() - found.keys()):
        if candidates := waiting[ours[case]]:
            found[case] = candidates.popleft()
    return dict(sorted(found.items()))


def rounding_of(run: Run, mode: str) -> float:
    """How far the back end's rounding moves the log-odds behind a mode's scores, if any are."""
    records = (record for record in run.records if record.mode == mode)
    kinds = {it.request.get("kind") for record in records for it in record.exchanges}
    if "score" not in kinds:
        # The built-in reader is so sure that any change of rows moves the tenth decimal of all.
        return _FINE if kinds & {"classify", "builtin"} else 0.0
    models = run.scorecard.provenance.models
    model = models.get(READER) or models.get(WRITER, {})
    return _FINE if model.get("dtype") == "float32" or model.get("kind") == "python" else COARSE


def change(before: float, record: Record, rounding: float) -> float:
    """A case's rise in score. Within the back end's rounding it is a tie."""
    rise, middle = record.score - before, (record.score + before) / 2
    tie = rounding and abs(rise) <= max(_LEAST_ROUNDING, rounding * middle * (1 - middle))
    return 0.0 if tie or not round(rise, DIGITS) else rise


class Measured(Frozen):
    """A measure of whole languages, with what a paired test needs of it."""

    value: float
    shifts: Annotated[tuple[float | None, ...], Field(min_length=GROUPS, max_length=GROUPS)] | None
    """Of its jackknife."""
    method: str
    by_language: tuple[float | None, ...] = ()

    @property
    def formula(self) -> str:
        """Its method, whoever wrote the messages."""
        return self.method.partition(" by ")[2]


@dataclass(frozen=True)
class Wholes:
    """A run's measures that are of whole languages, and not of cases."""

    measures: dict[str, Measured]
    languages: tuple[LanguageKey, ...]
    """Of a study."""
    rows: int
    """How many they were measured on: in each language, if a chain made them."""

    @classmethod
    def of(cls, run: Run) -> "Wholes":
        card = run.scorecard
        structure: dict[str, Any] = card.structure
        if "jackknife" not in structure and structure.get("source") == "corpus":
            structure = measure_structure(run.language)  # It is from before there were intervals.
        groups = card.study.groups if card.study else ()
        rows = groups[0].n if groups and not run.language.config.study else len(run.language.rows)
        measures = {
            name: Measured(
                value=score.score,
                shifts=structure.get("jackknife", {}).get(name),
                method=_method(run, name),
                by_language=tuple(it.measures.get(name) for it in groups)
                if score.pairs_by == "language"
                else (),
            )
            for name, score in card.scores().items()
            if not score.of_cases
        }
        return cls(measures, tuple(group.key for group in groups), rows)

    def same_languages(self, other: "Wholes") -> dict[int, int]:
        """Our places to theirs. A column with one value a side, such as a learner, is ignored."""
        columns = dict.fromkeys(name for key in (*self.languages, *other.languages) for name in key)
        sides = self.languages, other.languages
        telling = [it for it in columns if any(len({k.get(it) for k in s}) > 1 for s in sides)]
        ours, theirs = (
            {tuple(map(key.get, telling)): place for place, key in enumerate(side)}
            for side in sides
        )
        return {place: theirs[key] for key, place in ours.items() if key in theirs}


def paired_languages(
    name: str, run: Run, ours: Wholes, theirs: Wholes
) -> tuple[dict[str, tuple[float | None, float | None]], dict[str, str]]:
    """A measure's two values in each shared language, and the unit that each belongs to."""
    study, a, b = run.scorecard.study, ours.measures[name], theirs.measures[name]
    if not (study and a.by_language and b.by_language):
        return {}, {}
    values, units = {}, {}
    for place, other in ours.same_languages(theirs).items():
        key = ours.languages[place]
        values[label := "/".join(key.values())] = a.by_language[place], b.by_language[other]
        units[label] = "/".join(it for column, it in key.items() if column != study.time)
    return values, units


def _method(run: Run, name: str) -> str:
    source = "writer" if WRITER in run.scorecard.provenance.models else "corpus"
    settings = run.language.config.structure
    distance = f" on {settings.distance} distances" * (settings.distance != "hamming")
    return f"the {source}'s messages" + f" by {settings.correlation}{distance}" * (name == "topsim")
