"""Field types that take values as people write them."""

from collections.abc import Hashable
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, model_validator

from pytest_glossobench.files.yaml_tree import WrittenNumber
from pytest_glossobench.frozen import Frozen

Item = TypeVar("Item", bound=Hashable)


def as_text(value: Any) -> Any:
    """A number where text belongs is that text, as it was spelt."""
    if isinstance(value, WrittenNumber):
        return value.text
    return str(value) if type(value) in (int, float) else value


def as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def as_keyword(value: Any) -> Any:
    """`Strict-Decode` is `strict_decode`."""
    return value.strip().lower().replace("-", "_") if isinstance(value, str) else value


def once_each(items: tuple[Item, ...]) -> tuple[Item, ...]:
    return tuple(dict.fromkeys(items))


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("a number is needed")
    return value


KEYWORD = BeforeValidator(as_keyword)
ONCE_EACH = AfterValidator(once_each)

Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1), BeforeValidator(as_text)
]
Names = Annotated[
    tuple[Name, ...], BeforeValidator(as_list, json_schema_input_type=Name | list[Name])
]
Count = Annotated[int, Field(ge=0), BeforeValidator(_not_boolean)]
PositiveCount = Annotated[int, Field(gt=0), BeforeValidator(_not_boolean)]
Number = Annotated[float, BeforeValidator(_not_boolean)]
Amount = Annotated[float, Field(ge=0), BeforeValidator(_not_boolean)]
Share = Annotated[float, Field(ge=0, le=1), BeforeValidator(_not_boolean)]


class ConfigSection(Frozen):
    """A mapping in a config. A key left empty takes its default."""

    brings: ClassVar[str] = ""
    """What it runs, if it needs no case file for that."""

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return {k: v for k, v in value.items() if v is not None or k not in cls.model_fields}
