"""The two tables of a langpack, which have no headers and may have `#` comments."""

import re
from pathlib import Path

from pytest_glossobench.errors import Problem, Source
from pytest_glossobench.files.tables import TableRow, column_name, split_rows
from pytest_glossobench.files.text import read_text

_COLUMNS = {"lexicon.tsv": ("root", "meaning", "group"), "seeds.tsv": ("ailang", "meaning")}
_HEADERS = {"word", "root", "sentence", "ailang"}, {"meaning", "gloss", "english", "translation"}
# A `#` that is alone in its cell is a word.
_COMMENT = re.compile(r'^[ "]*#(?!"?\t[^\t\n]).*', re.MULTILINE)


def is_langpack_table(path: Path) -> bool:
    return path.name.lower() in _COLUMNS


def scan_langpack_table(path: Path) -> tuple[list[TableRow], list[Problem]]:
    columns = _COLUMNS[path.name.lower()]
    rows: list[TableRow] = []
    problems = []
    for line, cells in split_rows(_COMMENT.sub("", read_text(path)), "\t", path):
        source = Source(path, line)
        if len(cells) < 2:
            problems.append(Problem("the line has no tab", "Put one before the English", source))
        elif any(cell.strip() for cell in cells[len(columns) :]):
            cause = f"the line has more than {len(columns)} cells"
            problems.append(Problem(cause, "Remove the extra tabs", source))
        elif rows or not all(column_name(c) in n for c, n in zip(cells, _HEADERS, strict=False)):
            rows.append((source, dict(zip(columns, cells, strict=False))))
    return rows, problems
