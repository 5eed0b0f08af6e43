"""Pins what a bench version means: its data, primer, prompts and scoring."""

from pathlib import Path

from pydantic import Field

from pytest_glossobench.core.mode import Setup
from pytest_glossobench.core.plan import plan_for
from pytest_glossobench.core.scorecard import Hashes
from pytest_glossobench.files.text import refusal
from pytest_glossobench.format1 import format1
from pytest_glossobench.language.language import Language
from pytest_glossobench.results.store.provenance import hashes_of
from pytest_glossobench.results.store.versioned import Versioned, read_versioned, write_versioned

_REMEDY = "Pin this bench version with glossobench freeze"


class Pins(Versioned):
    format: str = "glossobench freeze"
    schema_version: int = 2
    language: str
    bench_version: str
    hashes: Hashes
    scoring_version: int = 1
    templates: dict[str, str] = Field(default_factory=lambda: format1().templates)

    @classmethod
    def of(cls, language: Language, templates: dict[str, str]) -> "Pins":
        return cls(
            language=language.id,
            bench_version=language.config.bench_version,
            hashes=hashes_of(language, templates),
            scoring_version=language.scoring_version,
            templates=templates,
        )


def freeze(language: Language, path: Path) -> None:
    """A version that is already pinned keeps its pins."""
    if not path.exists():
        write_versioned(Pins.of(language, _installed_templates(language)), path)
    elif changed := drift(language, read_pins(path)):
        cause = f"these pins exist already, and differ in {', '.join(changed)}"
        remedy = "Raise bench_version and pin it in a new file, or delete this one"
        raise refusal(path, None, cause, remedy)


def read_pins(path: Path) -> Pins:
    if not path.exists():
        raise refusal(path, None, "there are no pins here", _REMEDY)
    return read_versioned(Pins, path, _REMEDY)


def drift(language: Language, pins: Pins) -> list[str]:
    """The parts that are no longer as pinned, whichever release is installed."""
    as_then = language.replace(templates=pins.templates, scoring_version=pins.scoring_version)
    pinned, now = (
        each.model_dump(include={"language", "bench_version"}) | each.hashes.model_dump()
        for each in (pins, Pins.of(as_then, pins.templates))
    )
    return [part for part in pinned if pinned[part] != now[part]]


def changed_by_release(language: Language, pins: Pins) -> list[str]:
    """Where the installed release would run the pinned language otherwise."""
    installed = _installed_templates(language)
    reworded = [name for name, text in installed.items() if pins.templates.get(name, text) != text]
    rescored = pins.scoring_version != language.scoring_version
    return [*(f"the prompt {name}" for name in reworded), *["its scoring rules"] * rescored]


def _installed_templates(language: Language) -> dict[str, str]:
    return plan_for(Setup(language, has_writer=True, has_reader=True)).templates
