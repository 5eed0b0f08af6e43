"""Sends the controller's languages to its workers, so that none scores a copy of its own.

They are pickled, since a stored language drops its rows' places and its models' addresses. The
channel is the one over which xdist already sends code, and nothing is stored.
"""

import io
import pickle
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from pytest_glossobench import __version__
from pytest_glossobench.language.config import Config, config_type
from pytest_glossobench.language.load import LanguageFolder

_ASK_VERSION = """
try:
    from pytest_glossobench import __version__
except ImportError:
    __version__ = None
channel.send(__version__)
"""


def check_version(gateway: Any) -> None:
    if gateway.spec.popen and not gateway.spec.python:
        return
    if (theirs := gateway.remote_exec(_ASK_VERSION).receive()) != __version__:
        has = f"pytest-glossobench {theirs}" if theirs else "no pytest-glossobench"
        worker = f"The worker {gateway.id} ({gateway.spec})"
        raise pytest.UsageError(f"{worker} has {has}. Install {__version__} there, as here.")


def pack(folder: LanguageFolder, root: Path) -> bytes:
    """Paths within `root` travel as relative ones."""

    def relative(path: Path) -> Any:
        return Path, ((path.relative_to(root) if path.is_relative_to(root) else path).as_posix(),)

    def fields(config: Config) -> Any:
        unit = config.length_unit.replace(f"tokens:{root}/", "tokens:./")
        return _config, (config.model_fields_set, dict(config) | {"length_unit": unit})

    pickler = pickle.Pickler(packed := io.BytesIO())
    pickler.dispatch_table = {type(root): relative, config_type(): fields}
    pickler.dump(replace(folder, language=folder.language.replace()))
    return packed.getvalue()


def unpack(packed: bytes, root: Path) -> LanguageFolder:
    """Models and tokenizers that the config names by path are looked for under this `root`."""
    folder: LanguageFolder = pickle.loads(packed)
    config = folder.language.config
    config = config.replace(length_unit=config.length_unit.replace("tokens:./", f"tokens:{root}/"))
    language = folder.language.replace(config=config)
    return replace(folder, language=language, config_path=root / folder.config_path)


def _config(given: set[str], fields: dict[str, Any]) -> Config:
    """Its class is made from the installed modes, so pickle cannot name it."""
    return config_type().model_construct(given, **fields)
