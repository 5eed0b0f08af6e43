"""Writes files and folders whole or not at all."""

import ctypes
import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from pytest_glossobench.errors import InputError
from pytest_glossobench.files.text import refusal

if sys.platform != "win32":
    import fcntl

_AT_FDCWD, _EXCHANGE = -100, 2
_WORK_FOLDER = re.compile(r"\..*\.[0-9a-f]{12}\.new")


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode("utf-8", "backslashreplace"))


def write_bytes(path: Path, content: bytes) -> None:
    """Makes the folder if need be. A failure leaves the old file as it was."""
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        raise refusal(path, None, "this is not an ordinary file", "Name a file to write")
    staging = _beside(target)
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
def taking_turns(path: Path) -> Iterator[None]:
    """For processes that read one file and write it back. Its folder is the lock, where one can."""
    with ExitStack() as held:
        if sys.platform != "win32":
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                held.callback(os.close, folder := os.open(path.parent, os.O_RDONLY))
                fcntl.flock(folder, fcntl.LOCK_EX)
        yield


@contextmanager
def replace_folder(path: Path) -> Iterator[Path]:
    """Yield an empty folder that takes the place of `path` if the block ends well."""
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_dir():
        raise refusal(path, None, "this is a file", "Name a folder to write")
    work = _beside(target)
    try:
        _clear_abandoned(target.parent)
        (work / "new").mkdir(parents=True)
        (work / "old").mkdir()
        with (work / "lock").open("wb") as lock:
            _take(lock.fileno())
            yield work / "new"
            _put(work / "new", target, work)
    except OSError as error:
        raise _unwritable(path, error) from error
    finally:
        _clear(work)


def move_folder(source: Path, target: Path) -> None:
    """Whatever `target` held is deleted."""
    work = _beside(target)
    try:
        (work / "old").mkdir(parents=True)
        with suppress(FileNotFoundError):
            target.rename(work / "old" / target.name)
        source.rename(target)
    finally:
        _clear(work)


def _put(staging: Path, target: Path, work: Path) -> None:
    if not _exchange(staging, target):
        with suppress(FileNotFoundError):
            target.rename(work / "old" / target.name)
        staging.rename(target)


def _exchange(one: Path, other: Path) -> bool:
    """Linux can swap two folders in one step, so that even a kill leaves no gap."""
    swap = sys.platform == "linux" and getattr(ctypes.CDLL(None), "renameat2", None)
    return bool(swap and swap(_AT_FDCWD, bytes(one), _AT_FDCWD, bytes(other), _EXCHANGE) == 0)


def _clear_abandoned(folder: Path) -> None:
    """A process that was killed leaves its work folder behind, but not its lock."""
    for work in folder.glob(".*.new"):
        if _WORK_FOLDER.fullmatch(work.name):
            with suppress(OSError), (work / "lock").open("ab") as lock:
                if _take(lock.fileno()):
                    _clear(work)


def _take(lock: int) -> bool:
    """False if another process holds it, or if there are no locks here."""
    if sys.platform != "win32":
        with suppress(OSError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
    return False


def _clear(work: Path) -> None:
    """What was moved out of the way goes back first, if nothing took its place."""
    with suppress(OSError):
        for old in work.glob("old/*"):
            if not (work.parent / old.name).exists():
                old.rename(work.parent / old.name)
        shutil.rmtree(work)


def _beside(path: Path) -> Path:
    return path.parent / f".{path.name[:40]}.{secrets.token_hex(6)}.new"


def _unwritable(path: Path, error: OSError) -> InputError:
    cause = f"this cannot be written ({error.strerror or error})"
    return refusal(path, None, cause, "Check the path, its permissions and the free space")
