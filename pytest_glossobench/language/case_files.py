"""Reads corpus and case files. A record's fields tell its kind."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from pytest_glossobench.errors import InputError, Problem, Source
from pytest_glossobench.files.documents import (
    NOT_AN_OBJECT,
    FileRecord,
    scan_json_records,
)
from pytest_glossobench.files.tables import column_name, scan_table
from pytest_glossobench.language.bare_messages import TEXT, json_messages, text_messages
from pytest_glossobench.language.cases import Case, DecodeCase, GraphCase, RoundTripCase, Row
from pytest_glossobench.language.config import Columns, Config
from pytest_glossobench.language.explain import explain
from pytest_glossobench.language.fields import as_text
from pytest_glossobench.language.findings import Findings
from pytest_glossobench.language.langpack import is_langpack_table, scan_langpack_table
from pytest_glossobench.language.locate import DATA, TABLES, data_files
from pytest_glossobench.language.rows import RowReader, give_ids, label, no_meaning
from pytest_glossobench.language.study import name_within_groups
from pytest_glossobench.language.vectors import printed_list

_TELLING_FIELDS = {"meaning", "ailang", "input", "english", "required", "amr", "expressions"}
_METADATA = re.compile(r"meta(data)?|manifest|dataset_infos?|info|stats|state|config|.*[._]meta")
_WHOLE = re.compile(r"(\d+\.0)?")


class CaseReader:
    """Gathers a language's cases, file by file."""

    def __init__(
        self, config: Config, findings: Findings, not_cases: Collection[Path] = ()
    ) -> None:
        self._config = config
        self._findings = findings
        self._done = {path.resolve() for path in not_cases}
        self._records: list[tuple[type[Case], dict[str, Any]]] = []
        self._columns_used = False
        self._columns_absent: list[Problem] = []
        """From files with the standard names. They are errors only if no file uses `columns`."""
        self.any_cut = False
        self.beside_corpus: set[Path] = set()
        """The files that were read as cases."""

    def read(
        self, name: str, base: Path, source: Source | None, columns: Columns | None = None
    ) -> None:
        """Read a file, folder or glob. `columns` is given for a corpus."""
        with self._findings.collecting():
            before = len(self._records), len(self._findings.errors)
            # A folder's notes and licence are text too, so that kind is read only by name.
            suffixes = [TEXT] if columns is not None and name.lower().endswith(TEXT) else DATA
            paths, found = data_files(name, base, source, self._findings, suffixes)
            fresh = [path for path in paths if path.resolve() not in self._done]
            for path in fresh:
                self._read_file(path, columns, may_be_stray=found)
            if fresh and before == (len(self._records), len(self._findings.errors)):
                raise InputError(Problem(f"{name!r} holds no cases", "Check the path", source))

    def read_seeds(self, path: Path) -> None:
        """A langpack's sentences are examples for a corpus, or else the corpus itself."""
        if path.resolve() not in self._done:
            self._read_file(path, Columns(), split="train" if self._records else "")

    def _read_file(
        self, path: Path, columns: Columns | None, may_be_stray: bool = False, split: str = ""
    ) -> None:
        self._done.add(path.resolve())
        if columns is None:
            self.beside_corpus.add(path)
        fixed = {"split": split} if split else {}
        rows = RowReader(columns or Columns(), self._findings, self._config.eos)
        with self._findings.collecting():
            records, problems = _scan(path, rows, may_be_stray, self._findings.notes)
            are_values = problems and not records and problems[0].cause == NOT_AN_OBJECT
            if are_values and columns is not None and (bare := json_messages(path)):
                records, problems = bare, []
            if may_be_stray and not problems and _is_stray(path, records, rows.meaning_column):
                self._findings.notes.append(f"{path.name} holds no cases, and was not read")
                return
            self._findings.errors += problems
            if rows.is_standard(record for _, record in records):
                self._columns_absent += rows.absent_columns([records[0][1]], Source(path))
                rows = rows.for_standard_names()
            elif columns is self._config.columns:
                self._columns_used = True
            for source, record in records:
                try:
                    kind = _kind(record, rows.meaning_column, in_corpus=columns is not None)
                    fields = rows.fields(record, source) if kind is Row else _fields(record, source)
                    self._records.append((kind, {**fields, **fixed, "source": source}))
                except InputError as error:
                    self._findings.errors += error.problems
            rows.check_columns(Source(path))
            self.any_cut |= rows.any_cut

    def cases(self) -> list[Case]:
        if not self._columns_used:
            self._findings.errors += self._columns_absent
        rows = [fields for kind, fields in self._records if kind is Row]
        if any("meaning" in row for row in rows):
            self._findings.errors += [
                no_meaning(it["source"]) for it in rows if "meaning" not in it
            ]
        if study := self._config.study:
            name_within_groups(rows, study, give_ids)
        else:
            give_ids(rows)
        _label_twins([fields for kind, fields in self._records if kind is DecodeCase])
        cases = []
        for kind, fields in self._records:
            try:
                cases.append(kind.model_validate(fields))
            except ValidationError as error:
                self._findings.errors += _problems(error, kind, fields)
        return cases


def _problems(error: ValidationError, kind: type[Case], fields: dict[str, Any]) -> list[Problem]:
    problems = explain(error, kind, lambda keys: fields["source"])
    if kind is Row and fields.get("ref_nl") is fields.get(
        "meaning"
    ):  # the user wrote only one of them
        return [problem for problem in problems if "'ref_nl'" not in problem.cause]
    return problems


def _scan(
    path: Path, reader: RowReader, may_be_stray: bool, notes: list[str]
) -> tuple[Sequence[FileRecord], list[Problem]]:
    if path.suffix.lower() == TEXT:
        return text_messages(path), []
    if is_langpack_table(path):
        return scan_langpack_table(path, notes)
    if path.suffix.lower() not in TABLES:
        records, problems = scan_json_records(path)
        plain_values = path.suffix == ".json" and all(p.cause == NOT_AN_OBJECT for p in problems)
        excused = may_be_stray and (plain_values or _METADATA.fullmatch(path.stem.lower()))
        return records, [] if excused and not records else problems
    meaning = reader.meaning_column
    try:
        rows, problems = scan_table(path, [meaning], notes=notes)
    except InputError as error:
        if may_be_stray and _is_stray(path, scan_table(path)[0], meaning):
            return [], []
        [problem] = error.problems
        if not problem.cause.startswith("no header"):
            raise
        for header in (reader.columns_without_meaning, ["meaning", "ailang"]):
            with suppress(InputError):
                rows, problems = scan_table(path, header, notes=notes)
                return _restored(rows), problems
        remedy = (
            "If that line is data, add a header above it, as in `meaning,ailang`. "
            "If not, rename the column or name it in the config: `columns: {meaning: COLUMN}`"
        )
        if "'required'" in problem.cause.lower():
            remedy = "A table holds only corpus rows: write other cases as JSON or JSON Lines"
        raise InputError(Problem(problem.cause, remedy, problem.source)) from None
    return _restored(rows), problems


def _restored(rows: Sequence[FileRecord]) -> Sequence[FileRecord]:
    """Undo what a data frame does: a list becomes the text `[3, 1, 4]`, and the id 7, `7.0`."""
    if all(_WHOLE.fullmatch(row.get("id", "-")) for _, row in rows):
        for _, row in rows:
            row["id"] = row["id"].removesuffix(".0")
    for name in rows[0][1] if rows else ():
        filled = [row for _, row in rows if row[name].strip()]
        if all(printed_list(row[name]) is not None for row in filled):
            for row in filled:
                row[name] = printed_list(row[name])
    return rows


def _is_stray(path: Path, records: Sequence[FileRecord], meaning: str) -> bool:
    """Whether a file that was only found in a folder is about the cases, and holds none."""
    is_lines = path.suffix.lower() in (".jsonl", ".ndjson")
    if records and is_lines and not _METADATA.fullmatch(path.stem.lower()):
        return False
    telling = _TELLING_FIELDS | {meaning}
    return not any(column_name(key) in telling for _, record in records for key in record)


def _kind(record: dict[str, Any], meaning: str, in_corpus: bool) -> type[Case]:
    if meaning in record and "required" not in record:
        return Row
    keys = set(map(column_name, record))
    if meaning in keys and not ("required" in keys and keys & {"input", "english"}):
        return Row
    if keys & {"amr", "expressions", "graphs"}:
        return GraphCase
    if "required" not in keys and (in_corpus or not keys & {"input", "english"}):
        return Row
    return RoundTripCase if "english" in keys and "input" not in keys else DecodeCase


def _fields(record: dict[str, Any], source: Source) -> dict[str, Any]:
    fields = {column_name(key): value for key, value in record.items()}
    if len(fields) < len(record):
        raise InputError(Problem("two keys differ only in spelling", "Keep one of them", source))
    if "source" in fields:
        raise InputError(Problem("unknown key 'source'", "Use 'note' for remarks", source))
    for name, tidy in {"id": label, "pair": label, "category": label, "input": as_text}.items():
        if name in fields:
            fields[name] = tidy(fields[name])
    return {name: value for name, value in fields.items() if value is not None}


def _label_twins(cases: Sequence[dict[str, Any]]) -> None:
    """`pair` may also name the twin's id. Both then take one of their ids as a label."""
    by_id = {case["id"]: case for case in cases if isinstance(case.get("id"), str)}
    for own, case in by_id.items():
        twin = by_id.get(str(case.get("pair")))
        if twin and twin is not case and twin.get("pair") in (None, own):
            case["pair"] = twin["pair"] = min(own, twin["id"]) if "pair" in twin else twin["id"]
