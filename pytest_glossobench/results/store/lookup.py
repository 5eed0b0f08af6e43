"""Finds stored runs by language, bench version and id."""

import re
from collections.abc import Iterable
from pathlib import Path

from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.files.escape import path_part
from pytest_glossobench.files.text import refusal
from pytest_glossobench.results.store.keeping import Holdings, is_kept
from pytest_glossobench.results.store.runs import (
    PARTIAL,
    SCORECARD,
    folder_of,
    load_run,
    read_scorecard,
)

_VERSION_FOLDER = re.compile(r"v(\d+)")


def find_folder(out: Path, language: str | None, version: str | None, model_id: str) -> Path:
    """The whole run with this id or, if there is none, the partial one."""
    folder = _version_folder(out, language, version)
    path = folder_of(folder / path_part(model_id))
    if not path.is_dir():
        remedy = f"Ids are exact; there are: {_names(_runs_in(folder))}"
        raise refusal(folder, None, f"no run has the id {model_id!r}", remedy)
    return _of_version([path], version, folder)[0]


def find_runs(out: Path, language: str | None, version: str | None) -> list[Run]:
    """One run for each id: the latest whole one, if there is such."""
    runs: dict[str, Run] = {}
    for path in sorted(_every_run(out, language, version), key=_standing):
        if (model_id := read_scorecard(path).model_id) not in runs:
            runs[model_id] = load_run(path)
    return list(runs.values())


def find_contenders(out: Path, language: str | None, version: str | None) -> list[Run]:
    """For a ranking. A run that was kept aside counts while it is the better of current data."""
    folders = _every_run(out, language, version)
    latest = {path: load_run(path) for path in folders if not is_kept(path)}
    data = {run.scorecard.provenance.hashes.data for run in latest.values()}

    def still_counts(kept: Run, successor: Run | None) -> bool:
        if not successor:
            return True
        old, new = (Holdings.of(it.scorecard, it.records) for it in (kept, successor))
        return kept.scorecard.provenance.hashes.data in data and bool(old.advantage(new))

    kept = {path: load_run(path) for path in folders if is_kept(path)}
    better = [it for path, it in kept.items() if still_counts(it, latest.get(path.with_suffix("")))]
    return [*latest.values(), *better]


def _every_run(out: Path, language: str | None, version: str | None) -> list[Path]:
    """Every run of the given version, else of the highest major version."""
    folder = _version_folder(out, language, version)
    return _of_version(_runs_in(folder), version, folder)


def _standing(folder: Path) -> tuple[bool, bool, str]:
    return PARTIAL in folder.suffixes, is_kept(folder), folder.name


def _version_folder(out: Path, language: str | None, version: str | None) -> Path:
    languages = [path for path in _folders(out) if _versions_in(path)]
    chosen = [path for path in languages if language is None or path.name == path_part(language)]
    if not languages:
        raise refusal(out, None, "no runs are stored here", "Name their folder with --out")
    if len(chosen) != 1:
        cause = f"there are no runs of {language!r}" if language else "there are several languages"
        raise refusal(out, None, cause, f"Choose one with --lang: {_names(languages)}")
    versions = _versions_in(chosen[0])
    if version is None:
        return versions[-1]
    folder = chosen[0] / f"v{_parts(version)[0]}"
    if folder not in versions:
        cause = f"there are no runs of bench version {version}"
        raise refusal(chosen[0], None, cause, f"There are: {_names(versions)}")
    return folder


def _of_version(runs: list[Path], version: str | None, folder: Path) -> list[Path]:
    """`1` takes any 1.x, and `1.2` any 1.2.x."""
    wanted = _parts(version or "")
    if len(wanted) == 1:
        return runs
    versions = {path: read_scorecard(path).bench_version for path in runs}
    found = [path for path in runs if [*_parts(versions[path]), "0", "0"][: len(wanted)] == wanted]
    if not found:
        stored = ", ".join(sorted(set(versions.values())))
        remedy = f"The folder holds one run for each id, here of: {stored}"
        raise refusal(folder, None, f"no run is of bench version {version}", remedy)
    return found


def _parts(version: str) -> list[str]:
    return version.removeprefix("v").split(".")


def _folders(folder: Path) -> list[Path]:
    """Hidden ones are runs that are still being written."""
    return sorted(path for path in folder.glob("[!.]*") if path.is_dir())


def _runs_in(folder: Path) -> list[Path]:
    return [path for path in _folders(folder) if (path / SCORECARD).exists()]


def _versions_in(folder: Path) -> list[Path]:
    found = [p for p in _folders(folder) if _VERSION_FOLDER.fullmatch(p.name) and _runs_in(p)]
    return sorted(found, key=lambda path: int(path.name[1:]))


def _names(folders: Iterable[Path]) -> str:
    return ", ".join(folder.name for folder in folders)
