"""The `axes:` key of a config."""

from typing import Annotated, Any, Literal, cast, get_args

from pydantic import field_validator

from pytest_glossobench.language.config import Config, OneModel
from pytest_glossobench.language.fields import (
    KEYWORD,
    Amount,
    ConfigSection,
    Count,
    PositiveCount,
    as_list,
)

AxisName = Literal[
    "compression", "recoverability", "learnability", "task_effectiveness", "expressivity"
]
AXES: tuple[AxisName, ...] = get_args(AxisName)


class AxisConfig(ConfigSection):
    axis: Annotated[AxisName, KEYWORD]
    weight: Amount = 1.0
    """Its weight in `ms`."""
    required: bool = False
    """Accepted from older configs. Any axis that is skipped makes the run unrankable."""
    max_rows: PositiveCount | None = None
    max_new_tokens: PositiveCount | None = None
    shot_schedule: tuple[Count, ...] = (0, 4, 8, 16)
    """For learnability: the numbers of examples to try."""
    direction: Annotated[Literal["write", "read"], KEYWORD] = "write"
    """For learnability: whether the model gives the message or the meaning."""
    score: Annotated[Literal["exact", "edit_similarity"], KEYWORD] = "exact"
    """For learnability: whether only the very message counts, or how near an attempt comes."""
    decoder_model: OneModel = None
    """A reader for this axis alone."""

    @field_validator("shot_schedule")
    @classmethod
    def _ascending(cls, shots: tuple[int, ...]) -> tuple[int, ...]:
        if not any(shots):
            raise ValueError("at least one number of examples must be above 0")
        return tuple(sorted(set(shots)))


class AxisKeys(ConfigSection):
    axes: tuple[AxisConfig, ...] = tuple(AxisConfig(axis=name) for name in AXES)
    """If given, only these of the five run."""

    @field_validator(
        "axes", mode="before", json_schema_input_type=AxisName | list[AxisName | AxisConfig]
    )
    @classmethod
    def _from_names(cls, axes: Any) -> Any:
        return [{"axis": axis} if isinstance(axis, str) else axis for axis in as_list(axes)]

    @field_validator("axes")
    @classmethod
    def _can_be_averaged(cls, axes: tuple[AxisConfig, ...]) -> tuple[AxisConfig, ...]:
        names = [axis.axis for axis in axes]
        if twice := [name for name in AXES if names.count(name) > 1]:
            raise ValueError(f"{twice[0]} is listed twice")
        if axes and not any(axis.weight for axis in axes):
            raise ValueError("at least one weight must be above 0")
        return axes


def axes_of(config: Config) -> tuple[AxisConfig, ...]:
    return cast(AxisKeys, config).axes
