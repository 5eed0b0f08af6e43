"""What `device: auto` and `dtype: auto` mean on this machine.

The cache is keyed by the answers, and a run that it answers whole must not load torch. So they are
found without it where that is possible, and are otherwise noted in the cache for the next run.
"""

import json
import os
import platform
import sys
from collections.abc import Callable
from importlib import metadata
from pathlib import Path

from pytest_glossobench.models.cache import CacheFolder, digest
from pytest_glossobench.models.local.weights import OnDisk, OnHub

_DRIVERS = ("/dev/nvidiactl", "/dev/dxg", "/dev/kfd", "/dev/dri", "/dev/accel", "/dev/nvmap")
"""Linux reaches every GPU through one of these."""
_SELECTORS = ("CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES")


def best_device(
    library: str, ask: Callable[[], str], cache_dir: Path | None, afresh: bool = False
) -> str:
    """`ask` loads the library and asks it. `afresh` does so even if there is a note."""
    drivers = [path for path in _DRIVERS if Path(path).exists()]
    if sys.platform == "linux" and not drivers:
        return "cpu"
    try:
        version = metadata.version(library)
        selected = [os.environ.get(name) for name in _SELECTORS]
        key = digest(library, version, sys.platform, platform.machine(), drivers, selected)
        return _noted(cache_dir, key, ask, afresh)
    except (ImportError, OSError):  # loading the model will report it
        return "cpu"


def checkpoint_dtype(weights: OnDisk | OnHub, cache_dir: Path | None) -> str:
    def read() -> str:
        if isinstance(weights, OnDisk):
            path = weights.path / "config.json"
        else:
            from huggingface_hub import hf_hub_download

            path = Path(hf_hub_download(weights.repo, "config.json", revision=weights.revision))
        config = json.loads(path.read_bytes())
        stated = config.get("dtype") or config.get("torch_dtype")
        return stated if stated in ("bfloat16", "float16") else "float32"

    try:
        return _noted(cache_dir, digest("dtype", weights.revision), read)
    except (ImportError, OSError, ValueError):  # loading the model will report it
        return "float32"


def _noted(cache_dir: Path | None, key: str, find: Callable[[], str], afresh: bool = False) -> str:
    notes = CacheFolder(cache_dir, "devices")
    if afresh or not (found := notes.read(key)):
        notes.write(key, found := find())
    return found
