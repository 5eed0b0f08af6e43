"""Pins what a bench version means: its data, primer, prompts and scoring."""

from pathlib import Path

from pytest_glossobench.files.text import refusal
from pytest_glossobench.language.language import Language
from pytest_glossobench.results.provenance import hashes_of
from pytest_glossobench.results.scorecard import Hashes
from pytest_glossobench.results.versioned import Versioned, read_versioned, write_versioned


class Pins(Versioned):
    format: str = "glossobench freeze"
    schema_version: int = 1
    language: str
    bench_version: str
    hashes: Hashes

    @classmethod
    def of(cls, language: Language) -> "Pins":
        version = language.config.bench_version
        return cls(language=language.id, bench_version=version, hashes=hashes_of(language))


def freeze(language: Language, path: Path) -> None:
    """A version that is already pinned keeps its pins."""
    if path.exists() and (changed := drift(language, path)):
        cause = f"these pins exist already, and differ in {', '.join(changed)}"
        remedy = "Raise bench_version and pin it in a new file, or delete this one"
        raise refusal(path, None, cause, remedy)
    write_versioned(Pins.of(language), path)


def drift(language: Language, path: Path) -> list[str]:
    """The parts that are no longer as pinned."""
    remedy = "Pin this bench version with glossobench freeze"
    if not path.exists():
        raise refusal(path, None, "there are no pins here", remedy)
    pinned, now = (
        pins.model_dump(include={"language", "bench_version"}) | pins.hashes.model_dump()
        for pins in (read_versioned(Pins, path, remedy), Pins.of(language))
    )
    return [part for part in pinned if pinned[part] != now[part]]
