"""The published lists of basic concepts that a vocabulary is held against."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pytest_glossobench.files.documents import read_yaml
from pytest_glossobench.language.cases import Case


@dataclass(frozen=True, slots=True)
class BasicConcept:
    name: str
    glosses: tuple[str, ...]
    """In lower case."""
    other_senses: frozenset[str]


class WordList(Case):
    title: str
    citation: str
    concepts: tuple[BasicConcept, ...]


@cache
def word_lists() -> dict[str, WordList]:
    data = read_yaml(Path(__file__).with_suffix(".yaml"))

    def concept(name: str) -> BasicConcept:
        glosses = tuple(gloss.lower() for gloss in data["glosses"].get(name, [name]))
        return BasicConcept(name, glosses, frozenset(data["other_senses"].get(name, ())))

    return {
        name: WordList(id=name, **{**fields, "concepts": map(concept, fields["concepts"])})
        for name, fields in data["lists"].items()
    }
