"""A model as a config or an option names it."""

import re
from typing import Any, Literal

from pydantic import (
    Field,
    SerializerFunctionWrapHandler,
    field_validator,
    model_serializer,
    model_validator,
)

from pytest_glossobench.frozen import Frozen

_BEFORE_URL = re.compile(r"@(?=https?://)", re.IGNORECASE)
_PATH = re.compile(r"[/\\~]|\.\.?([/\\]|$)|[A-Za-z]:[/\\]")
_SCHEME = re.compile(r"([a-z][a-z0-9_-]+):")


class ModelSettings(Frozen):
    """A SPEC string, or a mapping that holds one as `spec`."""

    spec: str
    kind: str | None = None
    """The back end (`hf`, `gguf`, `api`, `python`), where the spec's form does not tell."""
    revision: str | None = None
    """A hub branch, tag or commit; for a server, any label that tells its weights apart."""
    thinking: Literal["auto", "on", "off"] = "auto"
    thinking_tokens: int = Field(default=2048, ge=0)
    """Added to each request's limit when the model reasons."""
    reasoning_effort: str | None = Field(default=None, pattern=r"^[a-z]+$")
    """For a server, in its own words, such as `low`."""
    temperature: float = Field(default=0.0, ge=0)
    context_size: int | None = Field(default=None, gt=0)
    max_requests: int | None = Field(default=None, ge=0)
    max_tokens: int | None = Field(default=None, ge=0)
    """A cap on the run's prompt and output tokens together."""

    device: str = "auto"
    dtype: Literal["auto", "float32", "bfloat16", "float16"] = "auto"

    concurrency: int = Field(default=8, gt=0, le=1024)
    timeout: float = Field(default=120.0, gt=0)
    retries: int = Field(default=4, ge=0)
    provider: str | None = None
    """The only provider that OpenRouter may use."""

    @model_validator(mode="before")
    @classmethod
    def _from_spec(cls, value: Any) -> Any:
        return {"spec": value} if isinstance(value, str) else value

    @field_validator("thinking", mode="before")
    @classmethod
    def _from_boolean(cls, value: Any) -> Any:
        return ("on" if value else "off") if isinstance(value, bool) else value

    @field_validator("spec")
    @classmethod
    def _names_a_model(cls, spec: str) -> str:
        name = _BEFORE_URL.split(spec.strip())[0]
        if not name or "://" in name:
            raise ValueError("name a model; one on a server is written NAME@https://HOST/v1")
        return spec.strip()

    @model_serializer(mode="wrap")
    def _without_places(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """Dumps go into stored runs, which hold no host, key or absolute path."""
        fields: dict[str, Any] = dump(self)
        if "spec" in fields and self.name != self.spec:
            fields |= {"spec": self.name, "kind": self.backend}
        return fields

    @property
    def url(self) -> str | None:
        _, *url = _BEFORE_URL.split(self.spec, maxsplit=1)
        return url[0] if url else None

    @property
    def target(self) -> str:
        """The spec without a server's URL."""
        return _BEFORE_URL.split(self.spec)[0]

    @property
    def is_path(self) -> bool:
        """Whether the spec can only be a file or folder; `a/b` may also be a hub name."""
        return bool(_PATH.match(self.target))

    @property
    def name(self) -> str:
        """What to call the model in public."""
        if not self.is_path:
            return self.target
        return re.split(r"[/\\]", self.target.rstrip("/\\"))[-1] or "model"

    @property
    def backend(self) -> str:
        if self.kind:
            return self.kind
        if self.url:
            return "api"
        if self.spec.lower() == "builtin":
            return "builtin"
        if self.spec.lower().endswith(".gguf") and not self.spec.startswith("python:"):
            return "gguf"
        scheme = _SCHEME.match(self.spec)
        return scheme[1] if scheme else "hf"
