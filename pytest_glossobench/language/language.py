"""A language, loaded: all that scoring needs, with no tie to its files."""

from functools import cached_property

from pytest_glossobench.frozen import Frozen
from pytest_glossobench.language.cases import DecodeCase, GraphCase, RoundTripCase, Row
from pytest_glossobench.language.config import Config
from pytest_glossobench.language.vocabulary import Vocabulary


class Language(Frozen):
    config: Config
    vocabulary: Vocabulary = Vocabulary()
    spec: str = ""
    rows: tuple[Row, ...] = ()
    decode_cases: tuple[DecodeCase, ...] = ()
    round_trips: tuple[RoundTripCase, ...] = ()
    graph_cases: tuple[GraphCase, ...] = ()

    @property
    def id(self) -> str:
        return self.config.language

    @property
    def name(self) -> str:
        return self.config.name or self.id

    @cached_property
    def primer(self) -> str:
        """What a model is told of the language; empty without a vocabulary or a spec."""
        return self.spec
