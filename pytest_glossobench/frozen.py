"""The base of the validated records that pass between layers."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict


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
