"""A run's folder. It is read exactly as written, with none of the repairs that users' files get."""

import json
import re
import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from pytest_glossobench.core.outcome import Record
from pytest_glossobench.core.scorecard import SCHEMA_VERSION, Run, Scorecard
from pytest_glossobench.files.atomic import move_folder, replace_folder
from pytest_glossobench.files.escape import path_part
from pytest_glossobench.files.text import decode_file, refusal
from pytest_glossobench.format1 import format1
from pytest_glossobench.language.language import Language
from pytest_glossobench.results.store.provenance import template_hashes
from pytest_glossobench.results.store.versioned import write_versioned
from pytest_glossobench.results.store.written import LIST, Written, written_in

SCORECARD = "scorecard.json"
RESULTS = "results.jsonl"
LANGUAGE = "language.json"

PARTIAL = ".partial"
"""Ends the folder's name of a run that is not whole."""

_REWRITTEN = (SCORECARD, RESULTS, LANGUAGE, "report.md", "report.html")
_RESTORE = "Restore the file, or run the benchmark again"

T = TypeVar("T")


def run_folder(out: Path, language: str, bench_version: str, model_id: str) -> Path:
    major = bench_version.removeprefix("v").split(".")[0]
    return out / path_part(language) / path_part(f"v{major}") / path_part(model_id)


def write_run(
    run: Run, folder: Path, reports: Mapping[str, str] | None = None, keep_as: Path | None = None
) -> None:
    """Replace the folder in one step. Whatever else it held, such as review grades, is kept.

    With `keep_as`, the run that was there moves to that folder.
    """
    texts = {
        SCORECARD: _json(run.scorecard.model_dump(mode="json"), indent=2),
        LANGUAGE: _json(run.language.snapshot()),
        **(reports or {}),
    }
    listed = written_in(folder)
    with replace_folder(folder) as staging:
        if folder.is_dir():
            stale = (*_REWRITTEN, LIST, *listed.names)
            shutil.copytree(
                folder,
                staging,
                symlinks=True,
                dirs_exist_ok=True,
                ignore=lambda parent, _: stale if Path(parent) == folder else (),
            )
        for name, text in texts.items():
            (staging / name).write_bytes(text.encode())
        further = tuple(name for name in texts if name not in _REWRITTEN)
        if further or listed.sha256:
            write_versioned(Written(names=further, sha256=listed.sha256), staging / LIST)
        with (staging / RESULTS).open("wb") as results:
            for record in run.records:
                results.write(_line(record.model_dump_json()).encode())
        if keep_as:
            move_folder(folder.resolve(), keep_as)


def folder_of(path: Path) -> Path:
    """A run may be named by one of its own files, and a partial one by its id alone."""
    if not path.exists() and (partial := Path(f"{path}{PARTIAL}")).is_dir():
        return partial
    return path.parent if path.name in _REWRITTEN and path.is_file() else path


def is_stored_run(folder: Path) -> bool:
    """As a run leaves it. A release has no report, or else lies elsewhere."""
    in_place = re.fullmatch(r"v\d+", folder.resolve().parent.name)
    return bool(in_place) and (folder / "report.md").is_file()


def load_run(path: str | Path) -> Run:
    """From a run's folder, or a file in it."""
    folder = folder_of(path := Path(path))
    if not (folder / SCORECARD).is_file():
        found = sorted(folder.glob(f"*/{SCORECARD}")) or sorted(folder.glob(f"*/*/{SCORECARD}"))
        example = found[0].parent if found else "reports/<language>/v1/<id>"
        raise refusal(path, None, f"there is no {SCORECARD} here", f"Name a run, like {example}")
    scorecard = read_scorecard(folder)
    language = _parse(decode_file(folder / LANGUAGE), Language.from_snapshot, folder / LANGUAGE)
    records = tuple(read_records(folder))
    _check_counts(scorecard, records, folder / RESULTS)
    return Run(scorecard, records, language, folder, scorecard.model_id)


def _check_counts(scorecard: Scorecard, records: Sequence[Record], path: Path) -> None:
    """A file that was cut short is still valid JSON Lines."""
    cases = Counter(mode for mode, _ in {(record.mode, record.id) for record in records})
    if cases.total() < len(records):
        raise refusal(path, None, "a case is recorded twice", _RESTORE)
    for mode in dict.fromkeys([*scorecard.axes, *sorted(cases)]):
        it = scorecard.axes.get(mode)
        # A mode may give `n` a meaning of its own.
        stated = (it.n, it.passes + it.reviews + it.errors) if it else (0,)
        if cases[mode] not in stated:
            cause = f"it has {cases[mode]} records of {mode}, and {SCORECARD} counts {stated[-1]}"
            raise refusal(path, None, cause, _RESTORE)


def read_scorecard(folder: Path) -> Scorecard:
    return _parse(decode_file(folder / SCORECARD), _scorecard, folder / SCORECARD)


def read_records(folder: Path) -> Iterator[Record]:
    path = folder / RESULTS
    try:
        with path.open("rb") as lines:
            for number, line in enumerate(lines, 1):
                if line.strip():
                    yield _parse(line, Record.model_validate, path, number)
    except OSError as error:
        raise refusal(path, None, f"it cannot be read ({error.strerror})", _RESTORE) from None


def _json(value: object, indent: int | None = None) -> str:
    return _line(json.dumps(value, ensure_ascii=False, allow_nan=False, indent=indent))


def _line(text: str) -> str:
    """Escapes what some readers of JSON Lines take for a line end."""
    for separator in "\x85\u2028\u2029":
        text = text.replace(separator, f"\\u{ord(separator):04x}")
    return text + "\n"


def _scorecard(fields: Any) -> Scorecard:
    version = fields.get("schema_version") if isinstance(fields, dict) else None
    if isinstance(version, int) and version > SCHEMA_VERSION:
        raise _TooNew(version)
    if version == 1 and isinstance(fields.get("provenance"), dict):
        fields["provenance"] |= {
            "planned": list(fields.get("axes") or ()),
            "templates": template_hashes(format1().templates),
        }
    return Scorecard.model_validate(fields)


class _TooNew(Exception):
    pass


def _parse(text: str | bytes, build: Callable[[Any], T], path: Path, line: int | None = None) -> T:
    try:
        return build(json.loads(text))
    except _TooNew as version:
        cause = f"this run has format {version}, and this release reads up to {SCHEMA_VERSION}"
        raise refusal(path, line, cause, "Upgrade pytest-glossobench") from None
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the record"
        raise refusal(path, line, f"{place} is damaged ({first['msg']})", _RESTORE) from None
    except (ValueError, RecursionError) as error:
        raise refusal(path, line, f"this is not valid JSON ({error})", _RESTORE) from None
