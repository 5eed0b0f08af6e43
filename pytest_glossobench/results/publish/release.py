"""Packages a run so that a stranger can check it."""

import json
import re
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pytest_glossobench.core.outcome import Record
from pytest_glossobench.core.scorecard import Hashes, Run
from pytest_glossobench.errors import InputError
from pytest_glossobench.files.atomic import replace_folder, write_text
from pytest_glossobench.files.tables import csv_text
from pytest_glossobench.files.text import refusal
from pytest_glossobench.frozen import Prose
from pytest_glossobench.results.store.runs import LANGUAGE, RESULTS, SCORECARD, folder_of
from pytest_glossobench.results.store.versioned import Versioned, read_versioned, write_versioned
from pytest_glossobench.results.store.written import sha256 as sha256

MANIFEST = "manifest.json"
TABLE = "results.csv"
RUN_FILES = (RESULTS, SCORECARD, LANGUAGE)
_NO_RECORDS = (
    *("mode", "id", "verdict", "error_kind", "score", "reason", "message", "answer", "expected"),
    *("details", "exchanges", "upstream", "source", "category", "cluster", "controls", "repeats"),
)

_NON_COMMERCIAL = re.compile(
    r"(?<![a-z])nc(?![a-z])|(non|not?)[\W_]*(for )?commercial|(research|academic)[\w -]*only",
    re.IGNORECASE,
)


class Manifest(Versioned):
    format: str = "glossobench release"
    schema_version: int = 1
    language: str
    bench_version: str
    model_id: str
    records: int
    license: str | None
    """The data's own, as its config states it."""
    row_licenses: dict[str, int]
    """How many corpus rows state each licence of their own."""
    hashes: Hashes
    versions: dict[str, str]
    warnings: Prose[tuple[str, ...]]
    files: dict[str, str]
    """The SHA-256 of each file."""

    @classmethod
    def of(cls, run: Run, files: dict[str, str]) -> "Manifest":
        card = run.scorecard
        row_licenses = Counter(row.license for row in run.language.rows if row.license)
        return cls(
            language=card.language,
            bench_version=card.bench_version,
            model_id=card.model_id,
            records=len(run.records),
            license=run.language.config.license,
            row_licenses=dict(sorted(row_licenses.items())),
            hashes=card.provenance.hashes,
            versions=card.provenance.versions,
            warnings=tuple(_warnings(run, sorted(row_licenses))),
            files=files,
        )


@contextmanager
def staged_release(run: Run, source: Path, target: Path, with_csv: bool) -> Iterator[Path]:
    """It takes the place of `target` if the block ends well. `run` was loaded from `source`."""
    _refuse_to_destroy(target)
    folder = folder_of(source)
    with replace_folder(target) as staging:
        for name in RUN_FILES:
            shutil.copyfile(folder / name, staging / name)
        if with_csv:
            write_text(staging / TABLE, records_csv(run.records))
        manifest = Manifest.of(run, {path.name: sha256(path) for path in sorted(staging.iterdir())})
        write_versioned(manifest, staging / MANIFEST)
        yield staging


def read_manifest(folder: Path) -> Manifest:
    return read_versioned(Manifest, folder / MANIFEST, "Name a folder made by glossobench release")


def records_csv(records: Iterable[Record]) -> str:
    """Nested fields, the raw replies among them, are JSON, which loses no character."""
    # Only the stored fields, so that one added by a later release leaves the table alone.
    rows = [
        {
            key: json.dumps(value) if isinstance(value, dict | list | tuple) else value
            for key, value in record.model_dump(exclude_unset=True).items()
        }
        for record in records
    ]
    return csv_text(list(rows[0]) if rows else _NO_RECORDS, rows)


def _warnings(run: Run, row_licenses: list[str]) -> Iterable[str]:
    language, stated = run.language, run.language.config.license
    unlicensed = sum(not row.license for row in language.rows)
    if not stated and not row_licenses:
        yield "The data has no licence, so others may not reuse it: set `license` in the config."
    elif not stated:
        yield (
            f"The config states no licence, which leaves {unlicensed} corpus rows and all other "
            "data without one: set `license`."
        )
    for name in dict.fromkeys([stated or "", *row_licenses]):
        if _NON_COMMERCIAL.search(name):
            yield f"The licence {name} is non-commercial, and this release holds data under it."
    if run.scorecard.extent != "whole" or not run.scorecard.complete:
        yield f"The run is partial: {'; '.join(run.scorecard.unrankable_because)}."


def _refuse_to_destroy(target: Path) -> None:
    """Only an earlier release, with nothing added to it, is written over."""
    present = {path.name for path in target.glob("*")} if target.is_dir() else set()
    try:
        ours = {MANIFEST, *read_manifest(target).files}
    except InputError:
        ours = set()
    if others := present - ours:
        cause = f"the folder holds files that are no part of a release, such as {min(others)}"
        raise refusal(target, None, cause, "Name a new or empty folder")
