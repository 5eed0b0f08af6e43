"""What differs between the conditions of two runs, beside their scores."""

from collections.abc import Sequence

from pydantic import Field, JsonValue

from pytest_glossobench.core.scorecard import Provenance, Scorecard
from pytest_glossobench.format1 import format1
from pytest_glossobench.frozen import Frozen
from pytest_glossobench.models.dialogue import WRITER
from pytest_glossobench.results.store.provenance import EXTENT_KEYS, reading_seats, template_hashes

_HASHED = ("data", "primer", "prompts", "scoring")
_WRITERS = ("writer", "writer's dtype")
_LANGUAGES = ("data", "primer", "scoring", "eos", "study")
"""What two languages cannot be expected to share."""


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
    templates: dict[str, str] = Field(default_factory=lambda: template_hashes(format1().templates))
    options: dict[str, JsonValue] = {}
    """The settings that format 1 did not have, where they are set."""
    decoding: dict[str, str] = {}
    """How the models really ran. What a run did not record is absent, and matches anything."""

    @classmethod
    def of(cls, scorecard: Scorecard) -> "Conditions":
        provenance = scorecard.provenance
        modes = {str(model.get("thinking", "auto")) for model in provenance.models.values()}
        always = {*format1().settings, *EXTENT_KEYS}
        return cls(
            **provenance.hashes.model_dump(),
            unit=provenance.settings.get("length_unit"),
            reader=_identity(provenance, reading_seats(provenance.models)),
            thinking="/".join(sorted(modes)) or None,
            writer=_identity(provenance, [WRITER] if WRITER in provenance.models else []),
            templates=provenance.templates,
            options={key: it for key, it in provenance.settings.items() if key not in always},
            decoding=_decoding(provenance),
        )

    def changes(self, later: "Conditions") -> dict[str, str]:
        """A phrase for each condition that differs."""
        shared = sorted(self.templates.keys() & later.templates.keys())
        before, after = (
            it.model_dump(exclude={"templates", "options", "decoding"})
            | {"prompts": [it.templates[name] for name in shared]}
            | {key: it.options.get(key) for key in self.options | later.options}
            | {key: it.decoding[key] for key in self.decoding if key in later.decoding}
            for it in (self, later)
        )
        return {
            key: key
            if key in _HASHED or dict in (type(old), type(after[key]))
            else f"{key} ({_shown(old)} vs {_shown(after[key])})"
            for key, old in before.items()
            if old != after[key]
        }


def _shown(setting: object) -> object:
    return (" and ".join(map(str, setting)) if isinstance(setting, list) else setting) or "none"


def parity_breaches(a: Scorecard, b: Scorecard) -> list[str]:
    """What makes a comparison unfair. The writer is what is compared, so it may differ."""
    changes = Conditions.of(a).changes(Conditions.of(b))
    return [phrase for key, phrase in changes.items() if key not in _WRITERS]


def harness_breaches(a: Scorecard, b: Scorecard) -> list[str]:
    """The breaches that are not of the languages' own making."""
    changes = Conditions.of(a).changes(Conditions.of(b))
    return [phrase for key, phrase in changes.items() if key not in (*_WRITERS, *_LANGUAGES)]


def unfair_differences(a: Scorecard, b: Scorecard) -> list[str]:
    """What a report means by no parity. Two languages differ in data and primer by nature."""
    return parity_breaches(a, b) if a.language == b.language else harness_breaches(a, b)


def _decoding(provenance: Provenance) -> dict[str, str]:
    models = provenance.models
    readers = [models[seat] for seat in reading_seats(models)]
    used: dict[str, list[JsonValue]] = {
        "temperature": [it["temperature"] for it in models.values() if "temperature" in it],
        "reasoning_effort": [it.get("reasoning_effort") for it in models.values()],
        "dtype": [it.get("dtype") or "auto" for it in readers],
        "writer's dtype": [models[WRITER].get("dtype") or "auto"] if WRITER in models else [],
    }
    return {
        key: "/".join(sorted({"default" if it is None else str(it) for it in values}))
        for key, values in used.items()
        if values and "auto" not in values
    }


def _identity(provenance: Provenance, seats: Sequence[str]) -> str | None:
    models = [provenance.models[seat] for seat in seats]
    names = [
        f"{model.get('name')} at {str(model['revision'])[:20]}"
        if model.get("revision")
        else str(model.get("name"))
        for model in models
    ]
    return ", ".join(dict.fromkeys(names)) or None
