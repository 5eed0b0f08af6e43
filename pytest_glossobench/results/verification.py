"""Checks a release: its hashes, then every figure, worked out again from the raw replies."""

import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pytest_glossobench.errors import GlossobenchError
from pytest_glossobench.files.escape import well_formed
from pytest_glossobench.language.config import AXES
from pytest_glossobench.results.provenance import hashes_of, provenance_of
from pytest_glossobench.results.release import (
    MANIFEST,
    RUN_FILES,
    TABLE,
    Manifest,
    read_manifest,
    records_csv,
    sha256,
)
from pytest_glossobench.results.rescore import rescore
from pytest_glossobench.results.scorecard import Run
from pytest_glossobench.results.store import RESULTS, SCORECARD, load_run

_ROUNDING = 1e-9
"""Processors differ in a float's last digits."""
_ABSENT = "(absent)"
_LONGEST_SHOWN = 80


def verify_release(folder: Path) -> list[str]:
    """Every mismatch. A damaged or missing file is one."""
    mismatches: list[str] = []
    hints: list[str] = []
    try:
        manifest = read_manifest(folder)
        mismatches += _file_mismatches(folder, manifest)
        run = load_run(folder)
        hints += _version_hint(run)
        expected = Manifest.of(run, manifest.files).replace(warnings=manifest.warnings)
        mismatches += _differences(MANIFEST, manifest.model_dump(), expected.model_dump())
        mismatches += _table_mismatches(folder / TABLE, run)
        mismatches += _provenance_mismatches(run)
        mismatches += _rescoring_mismatches(run)
    except (GlossobenchError, OSError) as error:
        mismatches.append(str(error))
    return hints + mismatches if mismatches else []


def _file_mismatches(folder: Path, manifest: Manifest) -> Iterator[str]:
    known = (*RUN_FILES, TABLE)
    for name in sorted(manifest.files.keys() - known):
        yield f"{MANIFEST}: it lists {name}, which is no part of a release"
    for name in known:
        listed, present = name in manifest.files, (folder / name).is_file()
        if not listed and (present or name in RUN_FILES):
            yield f"{name}: the manifest does not list it"
        elif listed and not present:
            yield f"{name}: the file is missing"
        elif listed and sha256(folder / name) != manifest.files[name]:
            yield f"{name}: its SHA-256 is not the manifest's"


def _table_mismatches(path: Path, run: Run) -> Iterator[str]:
    if path.is_file() and path.read_bytes() != well_formed(records_csv(run.records)).encode():
        yield f"{TABLE}: it does not say what {RESULTS} says"


def _provenance_mismatches(run: Run) -> Iterator[str]:
    """Is language.json the language that the scorecard says it was made from?"""
    stated = run.scorecard.provenance
    parts: Any = {"hashes": {"data", "primer"}, "license": True, "settings": set(stated.settings)}
    ours, theirs = (
        each.model_dump(include=parts) for each in (stated, provenance_of(run.language, {}))
    )
    return _differences(SCORECARD, ours, theirs, "provenance")


def _rescoring_mismatches(run: Run) -> Iterator[str]:
    again = rescore(run)
    stored, rescored = (
        {f"{record.mode}[{record.id}]": record.model_dump() for record in each.records}
        for each in (run, again)
    )
    if len(stored) < len(run.records):
        yield f"{RESULTS}: a case is recorded twice"
    yield from _differences(RESULTS, stored, rescored)
    stated, derived = run.scorecard.model_dump(), again.scorecard.model_dump()
    # Other packages add modes, so the two machines may have different ones to skip.
    for mode in (stated["skipped"].keys() ^ derived["skipped"].keys()) - set(AXES):
        stated["skipped"].pop(mode, None)
        derived["skipped"].pop(mode, None)
    yield from _differences(SCORECARD, stated, derived)


def _version_hint(run: Run) -> Iterator[str]:
    stated, actual = run.scorecard.provenance.hashes, hashes_of(run.language)
    if (stated.prompts, stated.scoring) != (actual.prompts, actual.scoring):
        yield f"The prompts or scoring are not the run's: install the `versions` in {MANIFEST}"


def _differences(file: str, stated: Any, derived: Any, where: str = "") -> Iterator[str]:
    if isinstance(stated, dict) and isinstance(derived, dict):
        for key in stated | derived:
            inner = f"{where}.{key}" if where else key
            yield from _differences(
                file, stated.get(key, _ABSENT), derived.get(key, _ABSENT), inner
            )
    elif _both(list | tuple, stated, derived) and len(stated) == len(derived):
        for index, (ours, theirs) in enumerate(zip(stated, derived, strict=True)):
            yield from _differences(file, ours, theirs, f"{where}[{index}]")
    elif stated != derived and not (
        _both(int | float, stated, derived) and math.isclose(stated, derived, abs_tol=_ROUNDING)
    ):
        yield f"{file}: {where} is {_shown(stated)}, but works out as {_shown(derived)}"


def _both(kind: Any, a: Any, b: Any) -> bool:
    return isinstance(a, kind) and isinstance(b, kind)


def _shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}..."
