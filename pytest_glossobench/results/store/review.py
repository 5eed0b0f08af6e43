"""People's grades for a run's readings: a worksheet out and back in, kept beside the verdicts."""

import hashlib
import json
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, get_args

from pydantic import ValidationError

from pytest_glossobench.core.outcome import Record
from pytest_glossobench.core.registry import all_modes
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.errors import InputError, Problem, Source, raise_if_any
from pytest_glossobench.files.atomic import write_text
from pytest_glossobench.files.documents import read_json
from pytest_glossobench.files.tables import csv_text, read_table, unguard
from pytest_glossobench.files.text import refusal
from pytest_glossobench.frozen import Frozen

REVIEWS = "reviews.json"
VERSION = 1

Level = Literal["exact", "adequate", "gist", "fail"]
LEVELS: tuple[Level, ...] = get_args(Level)

_SHOWN = ("mode", "id", "message", "expected", "answer", "verdict", "reason")


class Grade(Frozen):
    mode: str
    id: str
    answer_id: str
    answer: str
    grade: Level
    comment: str = ""


class _Stored(Frozen):
    version: int = VERSION
    grades: tuple[Grade, ...]


def load_reviews(run_folder: Path, run: Run) -> dict[tuple[str, str], Grade]:
    """By mode and id. A grade for an answer that a rerun has changed is kept, but left out."""
    stored = _stored(run_folder)
    current = map(stored.get, _gradable(run) if stored else ())
    return {(grade.mode, grade.id): grade for grade in current if grade}


def count_stale(run_folder: Path, run: Run) -> int:
    return len(_stored(run_folder).keys() - _gradable(run).keys())


def tally(run_folder: Path, run: Run) -> dict[str, dict[str, dict[str, int]]]:
    """For each mode and automatic verdict, how many answers have each grade."""
    grades = load_reviews(run_folder, run)
    counts: dict[str, dict[str, Counter[str]]] = {}
    for record in _gradable(run).values():
        grade = grades.get((record.mode, record.id))
        by_grade = counts.setdefault(record.mode, {}).setdefault(record.verdict, Counter())
        by_grade[grade.grade if grade else "ungraded"] += 1
    return {
        mode: {
            verdict: {level: by_grade[level] for level in (*LEVELS, "ungraded")}
            for verdict, by_grade in by_verdict.items()
        }
        for mode, by_verdict in counts.items()
    }


def export_worksheet(run_folder: Path, run: Run, path: Path) -> int:
    """Write a row for each reading, with any grade that it has. Returns the number of rows."""
    stored, records = _stored(run_folder), _gradable(run)
    if not records:
        remedy = f"Run one of these modes first: {', '.join(_graded_modes())}"
        raise refusal(run_folder, None, "this run has no readings to grade", remedy)
    if path.is_file() and path.stat().st_size and not _is_imported(path, stored):
        cause = "this file exists, and holds something that was never imported"
        raise refusal(path, None, cause, "Import it first, or name another file")
    rows = [
        {
            "answer_id": answer_id,
            **record.model_dump(include=set(_SHOWN)),
            **(stored[answer_id].model_dump() if answer_id in stored else {}),
        }
        for answer_id, record in records.items()
    ]
    # Without the byte order mark, Excel garbles emoji.
    write_text(path, "\ufeff" + csv_text(("answer_id", *_SHOWN, "grade", "comment"), rows))
    return len(rows)


def import_worksheet(run_folder: Path, run: Run, path: Path) -> int:
    """Store all of a worksheet's grades, or none if a row is wrong. Returns how many there were."""
    records = _gradable(run)
    grades: dict[str, Grade] = {}
    problems = []
    for source, answer_id, level, comment in _filled_rows(path):
        if level not in LEVELS:
            cause = f"{level!r} is not a grade" if level else "the row has a comment but no grade"
            problems.append(Problem(cause, f"Write one of {', '.join(LEVELS)}", source))
        elif not (record := records.get(answer_id)):
            cause = "this run has no such answer: it is another run's, or a rerun changed it"
            problems.append(Problem(cause, "Remove the row, or export a new worksheet", source))
        else:
            fields = record.model_dump(include={"mode", "id", "answer"})
            grade = Grade(**fields, answer_id=answer_id, grade=level, comment=comment)
            if grades.setdefault(answer_id, grade) != grade:
                problems.append(Problem(f"{record.id!r} is graded twice", "Keep one row", source))
    raise_if_any(problems)
    merged = _Stored(grades=tuple((_stored(run_folder) | grades).values()))
    write_text(run_folder / REVIEWS, merged.model_dump_json(indent=2) + "\n")
    return len(grades)


def _gradable(run: Run) -> dict[str, Record]:
    modes = _graded_modes()
    return {_answer_id(record): record for record in run.records if record.mode in modes}


def _graded_modes() -> list[str]:
    return [name for name, mode in all_modes().items() if mode.graded]


def _answer_id(record: Record) -> str:
    """It starts with a letter, or a spreadsheet might take it for a number."""
    graded = json.dumps([record.mode, record.id, record.message, record.expected, record.answer])
    return "a" + hashlib.sha256(graded.encode()).hexdigest()[:12]


def _filled_rows(path: Path) -> list[tuple[Source, str, str, str]]:
    """Each row's place, answer id, grade and comment."""
    rows = []
    for source, row in read_table(path, required=("answer_id", "grade")):
        level, comment = row["grade"].strip().lower(), unguard(row.get("comment", "")).strip()
        if level or comment:
            rows.append((source, row["answer_id"].strip().lower(), level, comment))
    return rows


def _is_imported(path: Path, stored: Mapping[str, Grade]) -> bool:
    known = {(grade.answer_id, grade.grade, grade.comment) for grade in stored.values()}
    try:
        return all(row[1:] in known for row in _filled_rows(path))
    except InputError:
        return False


def _stored(run_folder: Path) -> dict[str, Grade]:
    path = run_folder / REVIEWS
    if not path.exists():
        return {}
    fields = read_json(path)
    version = fields.get("version") if isinstance(fields, dict) else None
    if isinstance(version, int) and version > VERSION:
        cause = f"these grades have format {version}, and this release reads up to {VERSION}"
        raise refusal(path, None, cause, "Upgrade pytest-glossobench")
    try:
        return {grade.answer_id: grade for grade in _Stored.model_validate(fields).grades}
    except ValidationError as error:
        cause = f"the stored grades are damaged ({error.errors()[0]['msg']})"
        raise refusal(path, None, cause, "Remove it and import the worksheet again") from None
