"""What Ollama's own routes tell of a model, which its chat protocol neither takes nor reports."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pytest_glossobench.models.remote.fault import mapping

Fetch = Callable[[str, dict[str, Any] | None], dict[str, Any]]
"""From a route and a body to the answer, which is empty if there is none."""

_DEFAULTS = {"repeat_penalty": 1.1, "top_k": 40.0, "min_p": 0.0}
"""Of Ollama 0.24, for a Modelfile that does not set them."""
NEUTRAL_IN_A_MODELFILE = {"repeat_penalty": 1, "top_k": 0, "min_p": 0}


@dataclass(frozen=True)
class OllamaModel:
    context_size: int | None
    imposed: dict[str, float]
    """The sampling values that are not neutral, and change the replies."""


def is_ollama(answer: dict[str, Any]) -> bool:
    return answer.get("system_fingerprint") == "fp_ollama"


def look_at(name: str, samples: bool, fetch: Fetch) -> OllamaModel | None:
    """None behind a proxy. The model must have answered, as only a loaded one has a context."""
    if not (shown := fetch("/api/show", {"model": name})):
        return None
    loaded = map(mapping, fetch("/api/ps", None).get("models") or ())
    own = (it for it in loaded if str(it.get("name")).lower() in _tags(name))
    size = next(own, {}).get("context_length")
    values = _DEFAULTS | _numbers(str(shown.get("parameters")))
    imposed = {
        key: values[key]
        for key, neutral in NEUTRAL_IN_A_MODELFILE.items()
        if max(values[key], 0) != neutral and (samples or key == "repeat_penalty")
    }
    return OllamaModel(size if isinstance(size, int) else None, imposed)


def _tags(name: str) -> tuple[str, str]:
    return name.lower(), f"{name.lower()}:latest"


def _numbers(parameters: str) -> dict[str, float]:
    found = {}
    for line in parameters.splitlines():
        key, _, value = line.partition(" ")
        if key in _DEFAULTS:
            found[key] = float(value)
    return found
