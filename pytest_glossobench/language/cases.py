"""The four kinds of case that a language's files can hold."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, JsonValue, StringConstraints, field_validator

from pytest_glossobench.errors import Source
from pytest_glossobench.frozen import Frozen
from pytest_glossobench.language.fields import KEYWORD, ONCE_EACH, Name, as_keyword, as_list

_Written = str | int | list[str | int]

Concept = Annotated[
    tuple[Name, ...],
    Field(min_length=1),
    BeforeValidator(as_list, json_schema_input_type=_Written),
]
"""Alternative words or phrases, any one of which will do."""

Concepts = Annotated[
    tuple[Concept, ...], BeforeValidator(as_list, json_schema_input_type=str | list[_Written])
]
DecodeMode = Literal["strict_decode", "natural_interpret"]
_BOTH: tuple[DecodeMode, ...] = ("strict_decode", "natural_interpret")
_NotBlank = Annotated[str, StringConstraints(pattern=r"\S")]


class Case(Frozen):
    id: _NotBlank
    """Unique among all the language's cases."""
    source: Source | None = Field(default=None, exclude=True)
    category: str | None = None

    @property
    def cluster(self) -> str | None:
        """Cases of one cluster are not independent, so intervals resample them together."""
        return None


class Row(Case):
    """A meaning and, usually, its message in the language."""

    meaning: _NotBlank = ""
    """Absent only where the whole corpus is messages with no meanings."""
    ailang: str | None = None
    """The message. One given as a list has its symbols joined by spaces."""
    symbols: tuple[str, ...] | None = None
    ref_nl: _NotBlank = ""
    """The meaning in plain English, against which length is measured."""
    meaning_slots: dict[str, JsonValue] = {}
    """The meaning as named values, which the reader must recover."""
    task: str | None = None
    success_keys: dict[str, JsonValue] = {}
    """What the reader's action must match."""
    register_: str | None = Field(default=None, alias="register")
    split: Literal["train", "test"] | None = None
    """Train rows serve as examples, and are not tested."""
    license: str | None = None
    metadata: dict[str, JsonValue] = {}


class ConceptCase(Case):
    """A case that a reading meets by naming concepts."""

    required: Concepts = Field(min_length=1)
    """Concepts that the reading must name. Each is a word, a phrase, or a list of alternatives."""
    forbidden: Concepts = ()
    order: Concepts = ()
    """Required concepts that must come in this order."""
    note: str | None = Field(default=None, exclude=True)
    """For people; no model sees it."""


class DecodeCase(ConceptCase):
    """A message for the reader to put into English."""

    input: _NotBlank
    modes: Annotated[tuple[Annotated[DecodeMode, KEYWORD], ...], Field(min_length=1), ONCE_EACH] = (
        _BOTH
    )
    pair: Name | None = None
    """A label shared by the twins of a minimal pair."""
    english: _NotBlank | None = None
    """What the message says, for a reader to weigh against foils."""
    foils: tuple[_NotBlank, ...] = ()
    """Wrong meanings, each differing from `english` in one thing."""

    @field_validator("modes", mode="before", json_schema_input_type=str | list[str])
    @classmethod
    def _decode_is_both(cls, modes: Any) -> Any:
        return _BOTH if "decode" in map(as_keyword, as_list(modes)) else as_list(modes)

    @property
    def cluster(self) -> str | None:
        return self.pair


class RoundTripCase(ConceptCase):
    """English to be encoded, then decoded in a fresh context."""

    english: _NotBlank


class GraphCase(Case):
    """A gold meaning graph, and how languages express it."""

    amr: str
    expressions: dict[str, _NotBlank] = {}
    """By language id."""
    english: str | None = None
    graphs: dict[str, str] = {}
    """By language id: a supplied graph, which is scored with no model."""
    note: str | None = Field(default=None, exclude=True)
    """For people; no model sees it."""


NO_MEANINGS = "the corpus has messages but no meanings"


def lacks_meanings(rows: Sequence[Row]) -> bool:
    """Either every row has a meaning, or none has."""
    return bool(rows) and not rows[0].meaning


def meaning_key(row: Row) -> str:
    return " ".join(row.meaning.split())
