"""The shape of `scorecard.json`, and of a run."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pydantic import JsonValue

from pytest_glossobench.core.outcome import Estimate, Record, Summary
from pytest_glossobench.frozen import Frozen
from pytest_glossobench.language.language import Language

SCHEMA_VERSION = 2

Extent = Literal["whole", "filtered", "cut", "interrupted"]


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
    unrankable_because: tuple[str, ...] = ()
    ms: float | None
    ms_ci: tuple[float, float] | None
    weights: dict[str, float]
    """The weight in `ms` of each of the five axes that ran."""
    control_ms: dict[str, Estimate] = {}
    register_ms: dict[str, float | None]
    axes: dict[str, Summary]
    skipped: dict[str, str]
    unasked: tuple[str, ...] = ()
    """Those of the skipped modes for which the language has nothing. Reports pass over them."""
    structure: dict[str, JsonValue]
    notes: tuple[str, ...] = ()
    gates: tuple[GateResult, ...] = ()
    usage: Usage = Usage()
    provenance: Provenance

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
        for name, summary in self.axes.items():
            for warning in summary.warnings:
                found.setdefault(warning, []).append(name)
        return found


@dataclass(frozen=True)
class Run:
    """Records are in the order of the modes, then of their cases."""

    scorecard: Scorecard
    records: tuple[Record, ...]
    language: Language
    folder: Path | None = field(default=None, compare=False)
    """Where it is stored, with any side files."""
    label: str = field(default="", compare=False)
    """What a report calls it."""
