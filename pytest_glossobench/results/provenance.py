"""What a run's numbers came from."""

import hashlib
import json
import platform
from collections.abc import Mapping
from contextlib import suppress
from importlib import metadata

from pydantic import JsonValue

from pytest_glossobench import __version__
from pytest_glossobench.language.config import AXES
from pytest_glossobench.language.language import Language
from pytest_glossobench.models.dialogue import READER
from pytest_glossobench.results.scorecard import Hashes, Provenance
from pytest_glossobench.templating import PROMPTS

SCORING_VERSION = 1
"""Raised by any release that would score the same replies differently."""

Cast = Mapping[str, dict[str, JsonValue]]
"""Each seat's model, as it describes itself."""

_SCORING_KEYS = {
    *("length_unit", "axes", "examples", "max_rows", "seed"),
    *("registers", "register_weights", "coverage", "structure", "veyru"),
}
_LIBRARIES = ("pytest", "numpy", "scipy", "sacrebleu", "lemminflect")
_LIBRARIES_BY_KIND = {"hf": ("transformers", "torch"), "gguf": ("llama-cpp-python",)}


def reading_seats(cast: Cast) -> list[str]:
    """The reader's, then any that an axis names for itself, which are written `axis:model`."""
    return [seat for who in (READER, *AXES) for seat in sorted(cast) if seat.split(":")[0] == who]


def hashes_of(language: Language) -> Hashes:
    cases = (*language.rows, *language.decode_cases, *language.round_trips, *language.graph_cases)
    ordered = sorted(cases, key=lambda case: case.id)
    return Hashes(
        # Without defaults, so that a field added by a later release leaves the hash alone.
        data=_digest([case.model_dump(mode="json", exclude_defaults=True) for case in ordered]),
        primer=_digest(language.primer),
        prompts=_digest({path.name: path.read_text("utf-8") for path in PROMPTS.glob("*.j2")}),
        scoring=_digest([SCORING_VERSION, _scoring_settings(language)]),
    )


def provenance_of(language: Language, cast: Cast) -> Provenance:
    config = language.config
    kinds = [str(model.get("kind")) for model in cast.values()]
    versions = {"pytest-glossobench": __version__, "python": platform.python_version()}
    for name in (*_LIBRARIES, *(n for kind in kinds for n in _LIBRARIES_BY_KIND.get(kind, ()))):
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    extent = config.model_dump(mode="json", include={"controls", "seeds"})
    return Provenance(
        hashes=hashes_of(language),
        models=dict(sorted(cast.items())),
        settings=_scoring_settings(language) | extent,
        versions=versions,
        license=config.license,
    )


def _scoring_settings(language: Language) -> dict[str, JsonValue]:
    settings = language.config.model_dump(mode="json", include=_SCORING_KEYS)
    for axis in settings["axes"]:
        axis.pop("decoder_model", None)
    return settings


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
