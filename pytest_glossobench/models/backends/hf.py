"""A hub name or a folder, run with transformers."""

import re
from pathlib import Path

from pytest_glossobench.errors import InputError, Problem
from pytest_glossobench.models.devices import stop_spinning_if_busy
from pytest_glossobench.models.local.base import Engine, LocalBackend, Tokenize
from pytest_glossobench.models.local.placement import checkpoint_dtype
from pytest_glossobench.models.local.weights import HUB_NAME, OnDisk, OnHub, on_hub

_MODEL_FILES = ("*.safetensors", "*.json", "*.jinja", "*.model", "merges.txt", "vocab.txt")


class TransformersBackend(LocalBackend):
    extra = "transformers"
    modules = ("torch", "transformers")
    library = "torch"
    output_settings: tuple[str, ...] = (
        "temperature",
        "thinking_tokens",
        "context_size",
        "device",
        "dtype",
    )

    def locate(self, path: Path) -> OnDisk | OnHub:
        spec = self.settings.spec
        if path.is_dir():
            if not (path / "config.json").is_file() or not any(path.glob("*.safetensors")):
                cause = f"{spec} does not hold a config.json and .safetensors weights"
                remedy = "Save the model with save_pretrained; pickled weights are never loaded"
                raise InputError(Problem(cause, remedy))
            files = tuple(file for pattern in _MODEL_FILES for file in sorted(path.glob(pattern)))
            return OnDisk(path.resolve(), files, self.context.cache_dir)
        if path.exists() or not re.fullmatch(HUB_NAME, spec):
            remedy = "Give a hub name, a model's folder, FILE.gguf, NAME@URL or python:module:attr"
            raise InputError(Problem(f"There is no model folder {path}", remedy))
        return on_hub(spec, self.settings.revision, self.context.cache_dir)

    def ask_for_device(self) -> str:
        stop_spinning_if_busy(self.threads)
        import torch

        if not torch.accelerator.is_available():  # torch 2.6 raises when asked which there is
            return "cpu"
        return str(torch.accelerator.current_accelerator())

    def placement(self) -> dict[str, str]:
        device = self.best_device() if self.settings.device == "auto" else self.settings.device
        if self.settings.dtype != "auto":
            return {"device": device}
        if device == "cpu":  # a checkpoint's own type is usually bfloat16, which most run slowly
            return {"device": device, "dtype": "float32"}
        return {"device": device, "dtype": checkpoint_dtype(self.weights, self.context.cache_dir)}

    def load(self) -> Engine:
        stop_spinning_if_busy(self.threads)
        from pytest_glossobench.models.local.torch_loading import load_engine

        return load_engine(self.weights, self.resolved, self.threads)

    def load_tokenizer(self) -> Tokenize:
        stop_spinning_if_busy(self.threads)
        from pytest_glossobench.models.local.torch_loading import load_tokenizer

        tokenizer = load_tokenizer(self.weights)
        return lambda text: tokenizer.encode(text, add_special_tokens=False, verbose=False)
