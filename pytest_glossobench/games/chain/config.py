"""The `chain:` key of a config: a chain for each learner, pressure and seed."""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from pytest_glossobench.language.fields import (
    KEYWORD,
    ONCE_EACH,
    ConfigSection,
    Count,
    Name,
    PositiveCount,
    as_keyword,
    as_list,
)
from pytest_glossobench.metrics.slots import canonical_slots
from pytest_glossobench.models.settings import ModelSettings

Pressure = Literal["none", "filter", "game"]

BUILTIN = ModelSettings(spec="builtin")
MOST_MEANINGS = 1000
_SOME = Field(min_length=1)
_Spec = str | ModelSettings


def _one_or_more(item: Any) -> BeforeValidator:
    return BeforeValidator(as_list, json_schema_input_type=item | list[item])


def _learner(given: Any) -> Any:
    return BUILTIN if as_keyword(given) in ("builtin", "built_in") else given


_Learner = Annotated[ModelSettings, BeforeValidator(_learner, json_schema_input_type=_Spec)]


class ChainConfig(ConfigSection):
    """One chain is run for each learner, pressure and seed."""

    brings = "chains"

    meanings: dict[Name, Annotated[tuple[Name, ...], _SOME, _one_or_more(str | float)]] = {}
    """Each slot's values; every combination is a meaning. By default, the corpus's meanings."""
    generations: PositiveCount = Field(default=10, le=1000)
    bottleneck: PositiveCount | None = None
    """How many rows a learner sees. By default, half of them."""
    seeds: Annotated[tuple[Count, ...], _SOME, ONCE_EACH, _one_or_more(int)] = (1, 2, 3)
    pressure: Annotated[
        tuple[Annotated[Pressure, KEYWORD], ...], _SOME, ONCE_EACH, _one_or_more(Pressure)
    ] = ("none", "filter", "game")
    learners: Annotated[tuple[_Learner, ...], _SOME, ONCE_EACH, _one_or_more(_Spec)] = (BUILTIN,)
    """`builtin`, or models."""
    rounds: PositiveCount = Field(default=4, le=100)
    """Of the game, in each generation. Every meaning is played once a round."""
    foils: PositiveCount = Field(default=5, le=25)
    """How many wrong meanings the listener is offered beside the right one."""

    @field_validator("meanings")
    @classmethod
    def _distinct_values(cls, slots: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
        for name, values in slots.items():
            if len({canonical_slots({name: value}) for value in values}) < len(values):
                raise ValueError(f"the slot {name!r} has a value twice")
        return slots

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if not self.meanings:
            return self
        count = math.prod(map(len, self.meanings.values()))
        if not 2 <= count <= MOST_MEANINGS:
            raise ValueError(f"a chain takes 2 to {MOST_MEANINGS:,} meanings, not {count:,}")
        if (self.bottleneck or 0) > count:
            raise ValueError(f"the bottleneck, {self.bottleneck}, is above the {count} meanings")
        return self


class ChainKeys(ConfigSection):
    chain: ChainConfig | None = None

    @model_validator(mode="after")
    def _has_one_study(self) -> Self:
        if self.chain and getattr(self, "study", None):
            raise ValueError(
                "chains make a study of their own, so `chain` and `study` need a config each; "
                "`glossobench report` draws both runs on the same plots"
            )
        return self
