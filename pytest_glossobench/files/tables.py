"""Reads CSV and TSV as spreadsheets and people save them, and writes CSV that is safe to open."""

import csv
import io
import re
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from pytest_glossobench.errors import InputError, Problem, Source, raise_if_any
from pytest_glossobench.files.escape import printable, well_formed
from pytest_glossobench.files.r_tables import bare_gaps, from_r
from pytest_glossobench.files.text import read_text, refusal
from pytest_glossobench.limits import MAX_LINE_CHARACTERS

TableRow = tuple[Source, dict[str, str]]
Cells = tuple[int, list[str]]
"""A row's first line and its cells."""

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 30
_HEADER_LINES = 10
_LONGEST_HEADER = 100_000
_FORMULA = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r])")
_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?")
_FIGURE = re.compile(r" *(?:[-+]?[.,]?\d[\d.,]*(?:e[-+]?\d+)?%?|TRUE|FALSE) *", re.IGNORECASE)
_QUOTED = r'(?:^|(?<=\t))"(?:[^"]|"")*+"(?=\t|$)'


def column_name(header: str) -> str:
    """A header in the form that names a field: ` Ref NL ` is `ref_nl`."""
    return re.sub(r"[\s_-]+", "_", header.replace("\u200b", "").strip().lower())


def rename_columns(names: Sequence[str], aliases: Mapping[str, str]) -> list[str]:
    """An alias stands in only for a column that is absent, and earlier aliases come first."""
    renamed = list(names)
    for alias, name in aliases.items():
        if alias in renamed and name not in renamed:
            renamed[renamed.index(alias)] = name
    return renamed


def read_table(
    path: Path, required: Collection[str] = (), aliases: Mapping[str, str] | None = None
) -> list[TableRow]:
    """The rows below the first line that names all the `required` columns.

    Keys are the headers' `column_name`s, renamed by `aliases`. Cells are not stripped.
    """
    notes: list[str] = []
    rows, problems = scan_table(path, required, aliases, notes)
    for note in notes:
        print(printable(f"note: {note}"), file=sys.stderr)
    raise_if_any(problems)
    return rows


def scan_table(
    path: Path,
    required: Collection[str] = (),
    aliases: Mapping[str, str] | None = None,
    notes: list[str] | None = None,
) -> tuple[list[TableRow], list[Problem]]:
    """As `read_table`, but a bad row does not hide the others, and doubts are added to `notes`."""
    text = from_r(read_text(path))
    header = _find_header(text, path, required, aliases or {})
    rows: list[TableRow] = []
    problems: list[Problem] = []
    widths: set[int] = set()
    try:
        for line, cells in split_rows(text, header.delimiter, path, header.line, notes):
            if cells == header.cells:  # as where two files were joined
                continue
            source = Source(path, line)
            widths.add(len(cells))
            if any(cell.strip() for cell in cells[header.width :]):
                cause = f"the row has {len(cells)} cells, but the header has {header.width}"
                remedy = f"Put double quotes round a cell that holds {header.delimiter!r}"
                problems.append(Problem(cause, remedy, source))
            else:
                cells += [""] * (header.width - len(cells))
                named = zip(header.names, cells, strict=False)
                rows.append((source, {name: cell for name, cell in named if name}))
    except InputError as error:
        problems += error.problems
    if problems[1:] and widths == {len(header.cells) + 1}:
        cause = "every row has one cell more than the header, as where R writes row names"
        remedy = "Save it with `row.names = FALSE`, or give the header the name that it lacks"
        return [], [Problem(cause, remedy, Source(path, header.line))]
    if (left := _close_gaps(rows, bare_gaps(text, header.delimiter))) and notes is not None:
        line = min(left)
        notes.append(
            f"{Source(path, line)}: {min(left[line])} is read as text; if it is a missing value, "
            'leave the cell empty (in R, `na = ""`), and if not, put it in double quotes'
        )
    return rows, problems


def _close_gaps(rows: Sequence[TableRow], gaps: dict[int, set[str]]) -> dict[int, set[str]]:
    """Among numbers, NA can be no word, and becomes an empty cell. Returns the other gaps."""
    spellings = set().union(*gaps.values())
    columns = {name: {row[name] for _, row in rows} for name in rows[0][1]} if rows and gaps else {}
    numeric = [
        name
        for name, cells in columns.items()
        if (rest := cells - spellings - {""}) and all(map(_FIGURE.fullmatch, rest))
    ]
    for source, row in rows if numeric else ():
        row.update({name: "" for name in numeric if row[name] in spellings})
        if source.line in gaps:
            gaps[source.line].intersection_update(row.values())
    return {line: left for line, left in gaps.items() if left}


def split_rows(
    text: str, delimiter: str, path: Path, header_line: int = 0, notes: list[str] | None = None
) -> Iterator[Cells]:
    """The rows that are not blank, from below the header if there is one."""
    lines = io.StringIO(text).readlines()
    header = lines[header_line - 1] if header_line else ""
    body = lines[header_line:]
    quoted = delimiter != "\t" or header.startswith('"') or _quotes_are_syntax("".join(body))
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    reader = csv.reader(
        body,
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        # A space after every delimiter of the header is a habit, and no part of the cells.
        skipinitialspace=0 < header.count(delimiter) == header.count(f"{delimiter} "),
        strict=True,
    )
    line = header_line + 1
    try:
        for cells in reader:
            if sum(map(len, cells)) > MAX_LINE_CHARACTERS:
                raise csv.Error("limit")
            spanned = [it for it in lines[line - 1 : header_line + reader.line_num] if it.strip()]
            if notes is not None and _are_rows(spanned, delimiter, len(cells)):
                notes.append(
                    f"{Source(path, line)}: a double quote joins {len(spanned)} lines that look "
                    'like rows into one; if it is text, quote its cell and write it twice ("")'
                )
            if any(cell.strip() for cell in cells):
                yield line, cells
            line = header_line + reader.line_num + 1
    except csv.Error as error:
        if "limit" in str(error):
            cause = f"the row is over the limit of {MAX_LINE_CHARACTERS:,} characters"
            raise refusal(path, line, cause, "Shorten it, or close its quote") from None
        cause = "a cell opens with a double quote and does not end with one"
        remedy = 'Quote the whole cell, and write each quote within it twice ("")'
        raise refusal(path, line, cause, remedy) from None


def _are_rows(lines: Sequence[str], delimiter: str, width: int) -> bool:
    """Whether the lines of one row could each be a row, as they are after a stray quote."""
    return len(lines) > 1 and all(line.count(delimiter) >= max(1, width - 1) for line in lines)


def _quotes_are_syntax(tsv: str) -> bool:
    """Typed TSV has no quoting, so a message may start with a quote; spreadsheets do quote."""
    cells = re.findall(_QUOTED, tsv, re.MULTILINE)
    rest = re.sub(_QUOTED, "", tsv, flags=re.MULTILINE)
    if not cells or '"' in rest:
        return False
    needed = any(re.search('[",\t\n]', cell[1:-1]) for cell in cells)
    return needed or not re.search(r"[^\s0-9.-]", rest)


@dataclass(frozen=True)
class _Header:
    line: int
    """Its last, where a cell holds line breaks."""
    delimiter: str
    cells: list[str]
    names: list[str]

    @property
    def width(self) -> int:
        return max((n for n, name in enumerate(self.names, 1) if name), default=0)


def _find_header(
    text: str, path: Path, required: Collection[str], aliases: Mapping[str, str]
) -> _Header:
    def rank(header: _Header) -> tuple[int, bool, int, int]:
        found = len(set(required) & set(header.names))
        width = sum(map(bool, header.names))
        return found, width > 1, -header.line, width

    header = max(_possible_headers(text, path, aliases), key=rank, default=None)
    if header is None:
        raise refusal(path, None, "the file is empty", "Add a header and rows")
    if missing := [name for name in required if name not in header.names]:
        seen = ", ".join(repr(cell[:30]) for cell in header.cells[:12])
        cause = f"no header names the column {' and '.join(map(repr, missing))} (found {seen})"
        raise refusal(
            path, header.line, cause, "Add a header above the data, or rename its columns"
        )
    for number, name in enumerate(header.names):
        if name and name in header.names[:number]:
            cause = f"two columns are read as {name!r}"
            raise refusal(path, header.line, cause, "Rename or remove one")
    return header


def _possible_headers(text: str, path: Path, aliases: Mapping[str, str]) -> Iterator[_Header]:
    # A file of one column shows no delimiter, so the suffix's own comes first.
    delimiters = sorted(_DELIMITERS, key=lambda mark: (mark == "\t") != (path.suffix == ".tsv"))
    lines = ((n, line) for n, line in enumerate(io.StringIO(text), 1) if line.strip(",;\t \n"))
    first = [(number, line[:_LONGEST_HEADER]) for number, line in islice(lines, _HEADER_WITHIN)]
    for place in range(len(first)):
        # A quoted cell may hold line breaks, if its quote is closed.
        span = first[place : place + _HEADER_LINES]
        for delimiter in delimiters:
            reader = csv.reader((line for _, line in span), delimiter=delimiter, strict=True)
            try:
                cells, last = next(reader), span[reader.line_num - 1][0]
            except csv.Error:
                cells, last = next(csv.reader([span[0][1]], delimiter=delimiter)), span[0][0]
            names = [column_name(cell.strip().strip('"')) for cell in cells]
            yield _Header(last, delimiter, cells, rename_columns(names, aliases))


def csv_text(
    columns: Sequence[str], rows: Iterable[Mapping[str, object] | Sequence[object]]
) -> str:
    """CSV in which no cell is a formula. A row is a mapping by column, or its cells in order."""
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    for row in (columns, *rows):
        cells = [row.get(name) for name in columns] if isinstance(row, Mapping) else row
        writer.writerow(map(_guard, cells))
    return out.getvalue()


def unguard(cell: str) -> str:
    """A cell of `csv_text` as it was before an apostrophe kept it from being a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _guard(value: object) -> str:
    # Python before 3.13 leaves a bare CR unquoted, and it would start a new row.
    text = "" if value is None else well_formed(re.sub("\r\n?", "\n", str(value)))
    text = text.replace("\0", "\\x00")
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
