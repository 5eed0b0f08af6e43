"""Tells the files that a command wrote in a folder from the user's, which are never replaced."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from pytest_glossobench.errors import InputError
from pytest_glossobench.files.atomic import write_bytes
from pytest_glossobench.files.text import refusal
from pytest_glossobench.results.store.versioned import Versioned, read_versioned, write_versioned

LIST = ".written.json"
_PAGE_SIGN = b"style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"


class Written(Versioned):
    format: str = "glossobench file list"
    schema_version: int = 2
    names: tuple[str, ...] = ()
    """What a run wrote beside its usual files. The next run replaces them."""
    sha256: dict[str, str] = {}
    """What a command wrote. A file that has been edited since is the user's."""


def written_in(folder: Path) -> Written:
    try:
        return read_versioned(Written, folder / LIST, "Delete it")
    except InputError:
        return Written()


def write_files(folder: Path, files: Mapping[str, str | bytes], force: bool = False) -> list[Path]:
    """Unless forced, it writes nothing if that would replace a file of the user's."""
    contents = {
        name: it.encode("utf-8", "backslashreplace") if isinstance(it, str) else it
        for name, it in files.items()
    }
    hashes = {name: hashlib.sha256(it).hexdigest() for name, it in contents.items()}
    listed = written_in(folder)
    for name in () if force else contents:
        path, ours = folder / name, (hashes[name], listed.sha256.get(name))
        if path.is_file() and sha256(path) not in ours and not _is_unhashed_own(folder, name):
            cause = "glossobench did not write this file, or it has been edited since"
            raise refusal(path, None, cause, "Name another folder, or add --force to replace it")
    for name, content in contents.items():
        write_bytes(folder / name, content)
    write_versioned(Written(names=listed.names, sha256=listed.sha256 | hashes), folder / LIST)
    return [folder / name for name in contents]


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _is_unhashed_own(folder: Path, name: str) -> bool:
    """A run keeps no hashes of its files, and nor did a report before the list had them."""
    page, listed = folder / "report.html", written_in(folder)
    if (folder / "scorecard.json").is_file():
        return name in (page.name, "report.md", *listed.names)
    if not page.is_file() or _PAGE_SIGN not in page.read_bytes()[:1000]:
        return False
    return not listed.sha256 and Path(name).suffix not in (".yaml", ".jsonl")
