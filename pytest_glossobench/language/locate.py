"""Finds a language, and the files that its config names."""

# Unlike pathlib, os.path never raises for a name that is unreadable or too long.
# ruff: noqa: PTH110, PTH111, PTH112, PTH207

import glob
import os
import re
from collections.abc import Collection
from pathlib import Path

from pytest_glossobench.errors import InputError, Problem, Source
from pytest_glossobench.files.text import nfc
from pytest_glossobench.language.explain import nearest, suggestion
from pytest_glossobench.language.findings import Findings

TABLES = (".csv", ".tsv")
DATA = (".jsonl", ".ndjson", ".json", *TABLES)
PROSE = (".md", ".markdown", ".txt")
VOCABULARIES = (*PROSE, *TABLES)

_PACKAGE = Path(__file__).parents[1]
_CONVENTIONS = {
    "corpus": [*(f"corpus{suffix}" for suffix in DATA), "corpus", "seeds.tsv"],
    "vocabulary": ["vocabulary.md", "vocabulary.tsv", "vocabulary.csv", "lexicon.tsv"],
    "spec": ["spec.md"],
    "cases": ["cases.jsonl", "cases.json", "cases"],
}
_BACKUP = re.compile(
    r"copy of (.+)|(.+?)(?: \(\d+\)| ?\(.*conflicted copy.*\)"
    r"|[ ._-]+\(?(?:copy|bak|backup|old|orig)\)?(?:[ ._-]*\(?[\d-]+\)?)?)"
)


def bundled_languages() -> dict[str, Path]:
    """The folders of the languages that come with the package, by name."""
    in_wheel = _PACKAGE / "bundled" / "langs"
    langs = in_wheel if in_wheel.is_dir() else _PACKAGE.parent / "langs"
    return {config.parent.name: config.parent for config in sorted(langs.glob("*/config.yaml"))}


def find_language(name_or_path: str | Path) -> Path:
    """The config file, or a folder that has none. What is on disk wins over a bundled name."""
    path = absolute(name_or_path)
    bundled = bundled_languages()
    if os.path.isdir(path):
        if config := _first_of(["config.yaml", "config.yml"], path):
            return path / config
        if conventional_files(path):
            return path
        cause = "the folder has no config.yaml, corpus.jsonl or lexicon.tsv"
        problem = Problem(
            cause, "Name a config file, or start with `glossobench init`", Source(path)
        )
    elif os.path.lexists(path):
        if path.suffix.lower() not in (".jsonl", *VOCABULARIES):
            return path
        remedy = f"Write a config.yaml with `language: NAME` and `corpus: {path.name}`"
        problem = Problem("this is not a config", remedy, Source(path))
    else:
        cause = f"{str(name_or_path)!r} is not a config file, a folder or a bundled language"
        problem = Problem(cause, _near_path(path) or suggestion(str(name_or_path), bundled))
    if str(name_or_path) in bundled:
        return bundled[str(name_or_path)] / "config.yaml"
    raise InputError(problem)


def absolute(name: str | Path, base: Path | None = None) -> Path:
    """The path from `base` or the current folder. `..` climbs from where a link leads."""
    path = (base or Path.cwd()) / os.path.expanduser(name)
    return Path(os.path.realpath(path)) if ".." in path.parts and "\0" not in str(path) else path


def conventional_files(folder: Path) -> dict[str, str]:
    """The config keys that a folder implies by the names of its files."""
    found = {key: _first_of(names, folder) for key, names in _CONVENTIONS.items()}
    return {key: name for key, name in found.items() if name}


def named_file(name: str, base: Path, suffixes: Collection[str], source: Source | None) -> Path:
    """A file that a config names. Its kind is checked past any link, to keep secrets out."""
    path = _existing(name, base)
    if not os.path.exists(path):
        remedy = _near_path(path) or f"Check the path, which starts from {base}"
        if name.startswith("../../cases/"):
            remedy += "; copy a bundled language with `glossobench init NAME --from LANGUAGE`"
        raise InputError(Problem(f"there is no {name!r}", remedy, source))
    if not {path.suffix.lower(), path.resolve().suffix.lower()} <= set(suffixes):
        cause = f"{name!r} is not a {', '.join(suffixes)} file, or is a link to another kind"
        raise InputError(Problem(cause, "Save or copy it as one of those", source))
    return path


def data_files(
    name: str,
    base: Path,
    source: Source | None,
    findings: Findings,
    suffixes: Collection[str] = DATA,
) -> tuple[list[Path], bool]:
    """The files of a file, folder or glob, and whether they were found rather than named."""
    path = _existing(name, base)
    if os.path.isdir(path):
        names = glob.glob("*", root_dir=path)
        paths = [path / found for found in sorted(names)]
    elif not os.path.exists(path) and re.search(r"[*?\[]", name) and "\0" not in name:
        names = glob.glob(os.path.expanduser(name), root_dir=base, recursive=True)
        paths = [absolute(found, base) for found in sorted(names)]
    else:
        return [named_file(name, base, suffixes, source)], False
    # Editors' lock and autosave files start with these.
    paths = [p for p in paths if p.suffix.lower() in suffixes and not p.name.startswith(("~", "#"))]
    stems = {(found.parent, found.stem.lower()) for found in paths}
    kept = []
    for found in paths:
        copied = _BACKUP.fullmatch(found.stem.lower())
        if copied and (found.parent, copied[1] or copied[2]) in stems:
            findings.notes.append(f"{found.name} looks like a backup, and was not read")
        elif not os.path.isdir(found):
            kept.append(named_file(str(found), base, suffixes, source))
    if not kept:
        cause = f"there are no {', '.join(suffixes)} files in {name!r}"
        raise InputError(Problem(cause, "Check the path; for subfolders, end it in /**", source))
    return kept, True


def _existing(name: str, base: Path) -> Path:
    """The path, allowing for Windows separators and for a file name saved with split accents."""
    path = absolute(name, base)
    if os.path.exists(path):
        return path
    path = absolute(name.replace("\\", "/"), base)
    return next((path.parent / n for n in _listing(path.parent) if nfc(n) == path.name), path)


def _near_path(path: Path) -> str | None:
    found = nearest(path.name, _listing(path.parent), cutoff=0.8)
    return f"Perhaps you meant {found!r}" if found and found != path.name else None


def _first_of(names: Collection[str], folder: Path) -> str | None:
    """Letter case is ignored, as it is on the systems where many of these folders are made."""
    present = {name.lower(): name for name in sorted(_listing(folder))}
    return next((present[name] for name in names if name in present), None)


def _listing(folder: Path) -> list[str]:
    try:
        return [path.name for path in folder.iterdir()]
    except (OSError, ValueError):
        return []
