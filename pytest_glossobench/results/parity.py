"""What differs between the conditions of two runs, beside their scores."""

from collections.abc import Sequence

from pydantic import JsonValue

from pytest_glossobench.frozen import Frozen
from pytest_glossobench.models.dialogue import WRITER
from pytest_glossobench.results.provenance import reading_seats
from pytest_glossobench.results.scorecard import Provenance, Scorecard

_HASHED = ("data", "primer", "prompts", "scoring")


class Conditions(Frozen):
    """Each is None where the run had no such thing."""

    data: str
    primer: str
    prompts: str
    scoring: str
    unit: JsonValue
    reader: str | None
    thinking: JsonValue
    writer: str | None

    @classmethod
    def of(cls, scorecard: Scorecard) -> "Conditions":
        provenance = scorecard.provenance
        modes = {str(model.get("thinking", "auto")) for model in provenance.models.values()}
        return cls(
            **provenance.hashes.model_dump(),
            unit=provenance.settings.get("length_unit"),
            reader=_identity(provenance, reading_seats(provenance.models)),
            thinking="/".join(sorted(modes)) or None,
            writer=_identity(provenance, [WRITER] if WRITER in provenance.models else []),
        )

    def changes(self, later: "Conditions") -> dict[str, str]:
        """A phrase for each condition that differs."""
        before, after = self.model_dump(), later.model_dump()
        return {
            key: key if key in _HASHED else f"{key} ({old or 'none'} vs {after[key] or 'none'})"
            for key, old in before.items()
            if old != after[key]
        }


def parity_breaches(a: Scorecard, b: Scorecard) -> list[str]:
    """What makes a comparison unfair. The writer is what is compared, so it may differ."""
    changes = Conditions.of(a).changes(Conditions.of(b))
    return [phrase for key, phrase in changes.items() if key != "writer"]


def _identity(provenance: Provenance, seats: Sequence[str]) -> str | None:
    models = [provenance.models[seat] for seat in seats]
    names = [
        f"{model.get('name')} at {str(model['revision'])[:20]}"
        if model.get("revision")
        else str(model.get("name"))
        for model in models
    ]
    return ", ".join(dict.fromkeys(names)) or None
