"""A language, loaded: all that scoring needs, with no tie to its files."""

import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from pydantic import Field, ValidationError

from pytest_glossobench.errors import InputError, Problem
from pytest_glossobench.format1 import format1
from pytest_glossobench.frozen import Frozen
from pytest_glossobench.language.cases import Case, DecodeCase, GraphCase, RoundTripCase, Row
from pytest_glossobench.language.config import Config, config_type
from pytest_glossobench.language.conversation import Conversation
from pytest_glossobench.language.explain import explain
from pytest_glossobench.language.symbols import Lexer, Token
from pytest_glossobench.language.vocabulary import Vocabulary
from pytest_glossobench.templating import Prompts

SNAPSHOT_VERSION = 2
SCORING_VERSION = 3
"""Raised by a release that would score the same replies differently. It keeps the earlier rules."""
STORED = "stored"
"""The context in which a stored config is validated."""
PRIMER = Path(__file__).with_name("primer.j2")

NOT_STORED = (
    *("corpus", "columns", "vocabulary", "vocabulary_sheet", "spec", "cases", "transcripts"),
    *("pairs", "gates"),
)
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->\n?", re.DOTALL)


class Language(Frozen):
    config: Config
    vocabulary: Vocabulary = Vocabulary()
    spec: str = ""
    rows: tuple[Row, ...] = ()
    decode_cases: tuple[DecodeCase, ...] = ()
    round_trips: tuple[RoundTripCase, ...] = ()
    graph_cases: tuple[GraphCase, ...] = ()
    conversations: tuple[Conversation, ...] = ()
    pinned: tuple[str, ...] = ()
    """The ids of rows that were given as cases: never examples, and tested despite `max_rows`."""
    originals: dict[str, str] = {}
    """Under `pairs`, where a row's id names its short file: the original's name, by that id."""
    folder: Path | None = Field(default=None, exclude=True)
    """Where those names start from."""
    templates: dict[str, str] = {}
    """In a stored run, the prompt templates that it used."""
    scoring_version: int = SCORING_VERSION
    """The rules by which it is scored: a stored run's are those of its own day."""

    @property
    def id(self) -> str:
        return self.config.language

    @property
    def name(self) -> str:
        return self.config.name or self.id

    @property
    def cases(self) -> tuple[Case, ...]:
        others = (*self.decode_cases, *self.round_trips, *self.graph_cases, *self.conversations)
        return (*self.rows, *others)

    @cached_property
    def lexer(self) -> Lexer:
        return Lexer(self.vocabulary, self.scoring_version)

    @cached_property
    def primer(self) -> str:
        """What a model is told of the language; empty without a vocabulary or a spec."""
        spec = self.normalize(_COMMENT.sub("", self.spec)).strip()
        return Prompts([PRIMER], self.templates).render(
            "primer", spec=spec, vocabulary=self.vocabulary
        )

    def tokens(self, text: str) -> tuple[Token, ...]:
        """A message as roots, numerals, quoted literals, punctuation and unknown symbols."""
        return self.lexer.tokens(text)

    def normalize(self, text: str) -> str:
        """The text with shortcodes turned into roots."""
        return self.lexer.normalize(text)

    def snapshot(self) -> dict[str, Any]:
        """JSON from which a run can be rescored. It holds no path, host or gate."""
        fields = self.model_dump(
            mode="json", by_alias=True, exclude={"config"}, exclude_defaults=True
        )
        # Settings are stored in full, since a default may change between versions.
        config = self.config.model_dump(mode="json", by_alias=True, exclude=set(NOT_STORED))
        versions = {"schema_version": SNAPSHOT_VERSION, "scoring_version": self.scoring_version}
        return {**versions, **fields, "config": config}

    @classmethod
    def from_snapshot(cls, snapshot: Mapping[str, Any]) -> Self:
        fields = dict(snapshot)
        version = fields.pop("schema_version", None)
        if version == 1:
            fields |= {"templates": format1().templates, "scoring_version": 1}
        elif version != SNAPSHOT_VERSION:
            cause = f"the stored language has schema version {version!r}, not {SNAPSHOT_VERSION}"
            raise InputError(Problem(cause, "Upgrade pytest-glossobench, or run it again"))
        try:
            # It may hold the keys of a mode that is not installed here.
            config = config_type().model_validate(
                fields.get("config"), extra="allow", context=STORED
            )
            return cls.model_validate(fields | {"config": config})
        except ValidationError as error:
            cause = f"the stored language is damaged: {explain(error, cls)[0].cause}"
            raise InputError(Problem(cause, "Restore the file, or run it again")) from None
