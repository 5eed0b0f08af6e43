"""What differs between the conditions of two runs, beside their scores."""

from pydantic import JsonValue

from pytest_glossobench.frozen import Frozen
from pytest_glossobench.models.dialogue import READER, WRITER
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
            reader=_identity(provenance, READER),
            thinking="/".join(sorted(modes)) or None,
            writer=_identity(provenance, WRITER),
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


def _identity(provenance: Provenance, seat: str) -> str | None:
    model = provenance.models.get(seat)
    if model is None:
        return None
    revision = model.get("revision")
    return f"{model.get('name')} at {str(revision)[:20]}" if revision else str(model.get("name"))
