"""The `veyru:` key of a config: a matrix of games."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from pytest_glossobench.frozen import Frozen
from pytest_glossobench.language.fields import (
    KEYWORD,
    ONCE_EACH,
    ConfigSection,
    Count,
    PositiveCount,
    Share,
    as_list,
)
from pytest_glossobench.models.settings import ModelSettings

ScriptedTeam = Literal["english", "codebook", "silent"]

_Spec = str | ModelSettings
_Model = Annotated[ModelSettings, BeforeValidator(lambda it: it, json_schema_input_type=_Spec)]
_SOME = Field(min_length=1)


def _one_or_more(item: Any) -> BeforeValidator:
    return BeforeValidator(as_list, json_schema_input_type=item | list[item])


class Team(Frozen):
    observer: _Model
    engineer: _Model


def _in_both_seats(team: Any) -> Any:
    seated = isinstance(team, Team) or (isinstance(team, dict) and "spec" not in team)
    return team if seated else dict.fromkeys(Team.model_fields, team)


_Team = Annotated[Team, BeforeValidator(_in_both_seats, json_schema_input_type=_Spec | Team)]


class Swap(Frozen):
    round: int = Field(ge=2)
    """The newcomer's first round."""
    seat: Annotated[Literal["observer", "engineer"], KEYWORD] = "observer"
    model: _Model | None = None
    """By default, a fresh copy of the model that leaves."""
    postmortem: bool = True
    """Whether postmortems go on after the swap."""


class VeyruConfig(ConfigSection):
    """One game is played for each team, budget, postmortem setting, swap and seed."""

    brings = "Veyru games"

    teams: Annotated[tuple[_Team, ...], _one_or_more(_Team)] = ()
    """Each is a model, or one for each seat. By default, the run's writer, else its reader."""
    baselines: Annotated[
        tuple[Annotated[ScriptedTeam, KEYWORD], ...], ONCE_EACH, _one_or_more(ScriptedTeam)
    ] = ()
    """Scripted teams. They are scored apart, as `veyru_baseline`."""
    budgets: Annotated[tuple[Count, ...], _SOME, ONCE_EACH, _one_or_more(int)] = (150, 2000)
    postmortem: Annotated[tuple[bool, ...], _SOME, ONCE_EACH, _one_or_more(bool)] = (True, False)
    swaps: Annotated[tuple[Swap | None, ...], _SOME, _one_or_more(Swap | None)] = (None,)
    """A null entry is the game with no swap."""
    seeds: Annotated[tuple[Count, ...], _SOME, ONCE_EACH, _one_or_more(int)] = (42, 43, 44)

    rounds: PositiveCount = Field(default=15, le=1000)
    easy_rounds: Annotated[tuple[PositiveCount, ...], _one_or_more(int)] = ()
    """These have one stage, of priority 1 or 2."""
    noise: Share = 0.0
    """The chance that a character on the link is damaged."""
    noise_kind: Annotated[Literal["mask", "letter"], KEYWORD] = "mask"
    probes: Count = Field(default=0, le=100)
    """How many treatments that never came up the team must send and read after the game."""
    judge: _Model | None = None
    """A model that reads actions in place of the built-in naive reader."""

    attempts: PositiveCount = 3
    """Refused actions that end a stage, and so lose the round."""
    turns: PositiveCount = Field(default=10, le=1000)
    """Both agents' turns on one stage."""
    postmortem_turns: PositiveCount = Field(default=4, le=1000)
    """Both agents' turns in one postmortem, unless they end it sooner."""
    max_new_tokens: PositiveCount = 512
    history_characters: Count = 24_000
    """How much of the earlier rounds a prompt holds before it is shortened."""

    @model_validator(mode="after")
    def _swaps_happen(self) -> Self:
        for swap in self.swaps:
            if swap and swap.round > self.rounds:
                raise ValueError(f"a swap at round {swap.round} is after the last, {self.rounds}")
        return self


class VeyruKeys(ConfigSection):
    veyru: VeyruConfig | None = None
