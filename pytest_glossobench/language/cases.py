"""The four kinds of case that a language's files can hold."""

from typing import Literal

from pydantic import Field, JsonValue

from pytest_glossobench.errors import Source
from pytest_glossobench.frozen import Frozen

Concept = tuple[str, ...]
"""Alternative words or phrases, any one of which will do."""

DecodeMode = Literal["strict_decode", "natural_interpret"]


class Case(Frozen):
    id: str
    source: Source | None = Field(default=None, exclude=True)
    category: str | None = None

    @property
    def cluster(self) -> str | None:
        """Cases of one cluster are not independent, so intervals resample them together."""
        return None


class Row(Case):
    """A meaning and, usually, its message in the language."""

    meaning: str
    ailang: str | None = None
    """A message given as a list has its symbols joined by spaces here."""
    symbols: tuple[str, ...] | None = None
    ref_nl: str
    meaning_slots: dict[str, JsonValue] = {}
    task: str | None = None
    success_keys: dict[str, JsonValue] = {}
    register_: str | None = Field(default=None, alias="register")
    split: Literal["train", "test"] | None = None
    license: str | None = None
    metadata: dict[str, JsonValue] = {}


class ConceptCase(Case):
    """A case that a reading meets by naming concepts."""

    required: tuple[Concept, ...]
    forbidden: tuple[Concept, ...] = ()
    order: tuple[Concept, ...] = ()


class DecodeCase(ConceptCase):
    input: str
    modes: tuple[DecodeMode, ...] = ("strict_decode", "natural_interpret")
    pair: str | None = None

    @property
    def cluster(self) -> str | None:
        return self.pair


class RoundTripCase(ConceptCase):
    english: str


class GraphCase(Case):
    amr: str
    expressions: dict[str, str] = {}
    english: str | None = None
    graphs: dict[str, str] = {}
