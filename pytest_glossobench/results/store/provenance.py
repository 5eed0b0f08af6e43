"""What a run's numbers came from."""

import hashlib
import json
import platform
from collections.abc import Mapping
from contextlib import suppress
from importlib import metadata
from typing import Any

from pydantic import JsonValue

from pytest_glossobench import __version__
from pytest_glossobench.core.plan import Plan
from pytest_glossobench.core.registry import ms_axes
from pytest_glossobench.core.scorecard import Hashes, Provenance
from pytest_glossobench.format1 import format1
from pytest_glossobench.language.language import NOT_STORED, Language
from pytest_glossobench.models.dialogue import READER

SeatedModels = Mapping[str, dict[str, JsonValue]]
"""Each seat's model, as it describes itself."""

EXTENT_KEYS = {"controls", "seeds"}
"""They add outcomes to a case, and change none of its scores."""

_NOT_SCORING = {
    *("language", "name", "license", "origin", "third_party", "bench_version", "root_count"),
    *("model", "decoder_model", "budget", "preset", *EXTENT_KEYS, *NOT_STORED),
}
_LIBRARIES = ("pytest", "numpy", "scipy", "sacrebleu", "lemminflect")
_LIBRARIES_BY_KIND = {"hf": ("transformers", "torch"), "gguf": ("llama-cpp-python",)}


def reading_seats(models: SeatedModels) -> list[str]:
    """The reader's, then any that an axis names for itself, which are written `axis:model`."""
    readers = (READER, *ms_axes())
    return [seat for who in readers for seat in sorted(models) if seat.split(":")[0] == who]


def hashes_of(language: Language, templates: Mapping[str, str]) -> Hashes:
    ordered = sorted(language.cases, key=lambda case: case.id)
    return Hashes(
        # Without defaults, so that a field added by a later release leaves the hash alone.
        data=digest([case.model_dump(mode="json", exclude_defaults=True) for case in ordered]),
        primer=digest(language.primer),
        prompts=prompts_hash(templates),
        scoring=digest([language.scoring_version, scoring_settings(language)]),
    )


def prompts_hash(templates: Mapping[str, str]) -> str:
    old = format1()
    return old.prompts_hash if templates == old.templates else digest(templates)


def template_hashes(templates: Mapping[str, str]) -> dict[str, str]:
    return {name: digest(source)[:16] for name, source in sorted(templates.items())}


def provenance_of(plan: Plan, models: SeatedModels) -> Provenance:
    language = plan.setup.language
    kinds = [str(model.get("kind")) for model in models.values()]
    versions = {"pytest-glossobench": __version__, "python": platform.python_version()}
    for name in (*_LIBRARIES, *(n for kind in kinds for n in _LIBRARIES_BY_KIND.get(kind, ()))):
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    extent = language.config.model_dump(mode="json", include=EXTENT_KEYS)
    return Provenance(
        hashes=hashes_of(language, plan.templates),
        planned=tuple(plan.trials),
        templates=template_hashes(plan.templates),
        models=dict(sorted(models.items())),
        settings=scoring_settings(language) | extent,
        versions=versions,
        license=language.config.license,
    )


def scoring_settings(language: Language) -> dict[str, JsonValue]:
    """Format 1's keys, and any other that is set. So a new key leaves old hashes alone."""
    whole, changed = (
        language.config.model_dump(mode="json", exclude=_NOT_SCORING, exclude_defaults=only_set)
        for only_set in (False, True)
    )
    settings: dict[str, JsonValue] = _kept(whole, changed, format1().settings)
    return settings


def _kept(whole: Any, changed: Any, always: dict[str, Any] | None) -> Any:
    if always is not None and isinstance(whole, list):
        pairs = zip(whole, changed or [None] * len(whole), strict=True)
        return [_kept(item, its_changes, always) for item, its_changes in pairs]
    if always is None or not isinstance(whole, dict):
        return whole
    changed = changed or {}
    return {
        key: _kept(value, changed.get(key), always.get(key, always.get("*", {})))
        for key, value in whole.items()
        if key != "decoder_model" and (key in always or key in changed or "*" in always)
    }


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
