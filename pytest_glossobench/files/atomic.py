"""Writes files and folders whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pytest_glossobench.errors import InputError
from pytest_glossobench.files.text import refusal


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode("utf-8", "backslashreplace"))


def write_bytes(path: Path, content: bytes) -> None:
    """Makes the folder if need be. A failure leaves the old file as it was."""
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        raise refusal(path, None, "this is not an ordinary file", "Name a file to write")
    staging = _beside(target, "new")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        staging.write_bytes(content)
        staging.replace(target)
    except OSError as error:
        raise _unwritable(path, error) from error
    finally:
        with suppress(OSError):
            staging.unlink()


@contextmanager
def replace_folder(path: Path) -> Iterator[Path]:
    """Yield an empty folder that takes the place of `path` if the block ends well."""
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_dir():
        raise refusal(path, None, "this is a file", "Name a folder to write")
    staging = _beside(target, "new")
    try:
        staging.mkdir(parents=True)
        yield staging
        _swap(staging, target)
    except OSError as error:
        raise _unwritable(path, error) from error
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _swap(staging: Path, target: Path) -> None:
    old = _beside(target, "old")
    try:
        with suppress(FileNotFoundError):
            target.rename(old)
        staging.rename(target)
    finally:
        if old.exists() and not target.exists():
            old.rename(target)
        shutil.rmtree(old, ignore_errors=True)


def _beside(path: Path, suffix: str) -> Path:
    return path.parent / f".{path.name[:40]}.{secrets.token_hex(6)}.{suffix}"


def _unwritable(path: Path, error: OSError) -> InputError:
    cause = f"this cannot be written ({error.strerror or error})"
    return refusal(path, None, cause, "Check the path, its permissions and the free space")
