"""The two tables of a langpack, which have no headers and may have `#` comments."""

import re
from collections.abc import Sequence
from pathlib import Path

from pytest_glossobench.errors import Problem, Source
from pytest_glossobench.files.tables import TableRow, column_name, rename_columns, split_rows
from pytest_glossobench.files.text import read_text
from pytest_glossobench.metrics.concepts import english_share

_EXAMINED, _CLEARLY_MORE = 200, 0.3
_COLUMNS = {"lexicon.tsv": ("root", "meaning", "group"), "seeds.tsv": ("ailang", "meaning")}
_FORMS = ("word", "root", "sentence", "ailang")
_MEANINGS = ("meaning", "gloss", "english", "translation")
# A `#` that is alone in its cell is a word.
_COMMENT = re.compile(r'^[ "]*#(?!"?\t[^\t\n]).*', re.MULTILINE)


def is_langpack_table(path: Path) -> bool:
    return path.name.lower() in _COLUMNS


def scan_langpack_table(path: Path, notes: list[str]) -> tuple[list[TableRow], list[Problem]]:
    columns = _COLUMNS[path.name.lower()]
    rows: list[TableRow] = []
    problems = []
    lines = list(split_rows(_COMMENT.sub("", read_text(path)), "\t", path, notes=notes))
    if lines and (named := _header(lines[0][1], columns[0])):
        columns = named
        del lines[0]
    elif _is_swapped([cells for _, cells in lines if cells[1:]]):
        notes.append(
            f"{path}: the first column is read as the language and the second as English, but "
            "they look the other way round; if so, add the header `english`, a tab, `word`"
        )
    for line, cells in lines:
        source = Source(path, line)
        if len(cells) < 2:
            remedy = "Put a tab before the English, or start a comment with #"
            problems.append(Problem("the line has no tab", remedy, source))
        else:
            rows.append((source, dict(zip(columns, cells, strict=False))))
    if wide := [line for line, cells in lines if "".join(cells[len(columns) :]).strip()]:
        notes.append(f"{Source(path, wide[0])}: only a line's first {len(columns)} cells are read")
    return rows, problems


def _header(cells: list[str], form: str) -> tuple[str, ...] | None:
    """The columns, if the first row names them after all."""
    aliases = dict.fromkeys(_FORMS, form) | dict.fromkeys(_MEANINGS, "meaning")
    aliases |= dict.fromkeys(("pos", "part_of_speech"), "group")
    names = rename_columns([column_name(cell) for cell in cells], aliases)
    return tuple(names) if {form, "meaning"} <= set(names) else None


def _is_swapped(rows: Sequence[list[str]]) -> bool:
    """Terse English on the left is no slip, so the right must be much less like English."""
    first, second = (english_share(" ".join(row[n] for row in rows[:_EXAMINED])) for n in (0, 1))
    return first - second >= _CLEARLY_MORE
