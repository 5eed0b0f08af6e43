"""A model as a config or an option names it."""

from typing import Literal

from pytest_glossobench.frozen import Frozen


class ModelSettings(Frozen):
    spec: str
    kind: Literal["hf", "gguf", "api", "python"] | None = None
    device: str = "auto"
    thinking: Literal["auto", "on", "off"] = "auto"
    temperature: float = 0.0
