"""The base of the validated records that pass between layers."""

from enum import Enum
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict

T = TypeVar("T")


class Wording(Enum):
    """Tells `verify` where a stored record holds sentences, which any release may reword."""

    PROSE = "prose"
    MIXED = "mixed"


Prose = Annotated[T, Wording.PROSE]
"""Text for people. It only retells what other fields state."""
Mixed = Annotated[T, Wording.MIXED]
"""What a mode fills as it likes. Its figures, one-word labels and quotations are facts."""


class Frozen(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True, protected_namespaces=()
    )

    def replace(self, **changes: Any) -> Self:
        """A new record with some fields changed. Unlike a copy, it drops cached properties."""
        fields = {name: getattr(self, name) for name in type(self).model_fields}
        if unknown := changes.keys() - fields.keys():
            raise TypeError(f"{type(self).__name__} has no field {min(unknown)!r}")
        return self.model_construct(self.model_fields_set | changes.keys(), **(fields | changes))
