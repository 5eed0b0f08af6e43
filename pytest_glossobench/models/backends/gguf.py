"""`FILE.gguf` or `org/repo:FILE.gguf`, run with llama-cpp-python."""

import re
from pathlib import Path

from pytest_glossobench.errors import InputError, Problem
from pytest_glossobench.models.local.base import Engine, LocalBackend, Tokenize
from pytest_glossobench.models.local.weights import HUB_NAME, OnDisk, OnHub, on_hub


class GgufBackend(LocalBackend):
    extra = "gguf"
    modules = ("llama_cpp",)
    library = "llama-cpp-python"
    output_settings = ("temperature", "thinking_tokens", "context_size", "device")

    @property
    def load_settings(self) -> tuple[object, ...]:
        return self.resolved.device, self.settings.context_size

    def locate(self, path: Path) -> OnDisk | OnHub:
        if path.is_file():
            parts = tuple(path.with_name(name) for name in _parts(path.name))
            return OnDisk(path, parts, self.context.cache_dir)
        hub_file = re.fullmatch(rf"({HUB_NAME}):.+", self.settings.spec)
        if not hub_file or self.settings.is_path:
            remedy = "Give the path of a .gguf file, or org/repo:FILE.gguf"
            raise InputError(Problem(f"There is no file {path}", remedy))
        return on_hub(hub_file[1], self.settings.revision, self.context.cache_dir)

    def ask_for_device(self) -> str:
        from pytest_glossobench.models.local.llama_model import can_use_gpu

        return "gpu" if can_use_gpu() else "cpu"

    def placement(self) -> dict[str, str]:
        """Whatever is asked for, llama.cpp runs on the CPU if it has no GPU."""
        wanted = self.settings.device
        if wanted == "cpu" or self.best_device() == "cpu":
            return {"device": "cpu"}
        return {"device": "gpu" if wanted == "auto" else wanted}

    def load(self) -> Engine:
        from pytest_glossobench.models.local.llama_engine import LlamaEngine

        return LlamaEngine(self._file(), self.resolved, self.threads)

    def load_tokenizer(self) -> Tokenize:
        from pytest_glossobench.models.local.llama_model import LlamaModel

        model = LlamaModel(self._file(), "cpu", vocabulary_only=True)
        return lambda text: model.tokenize(text, False)

    def _file(self) -> Path:
        if isinstance(self.weights, OnDisk):
            return self.weights.path
        from huggingface_hub import hf_hub_download

        repo, commit = self.weights.repo, self.weights.revision
        names = _parts(self.settings.spec.partition(":")[2])
        first, *_ = (hf_hub_download(repo, name, revision=commit) for name in names)
        return Path(first)


def _parts(name: str) -> list[str]:
    """All the files of a model that is split into several."""
    if not (split := re.fullmatch(r"(.*)-00001(-of-(\d{5})\.gguf)", name)):
        return [name]
    return [f"{split[1]}-{part:05}{split[2]}" for part in range(1, int(split[3]) + 1)]
