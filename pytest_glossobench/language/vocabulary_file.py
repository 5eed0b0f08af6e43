"""Reads a vocabulary from Markdown tables, TSV or CSV."""

import re
from collections.abc import Iterator
from pathlib import Path

from pytest_glossobench.errors import Problem, Source
from pytest_glossobench.files.markdown import MarkdownFile, MarkdownTable, read_markdown
from pytest_glossobench.files.tables import TableRow, rename_columns, scan_table, unguard
from pytest_glossobench.language.explain import suggestion
from pytest_glossobench.language.findings import Findings
from pytest_glossobench.language.langpack import is_langpack_table, scan_langpack_table
from pytest_glossobench.language.locate import TABLES
from pytest_glossobench.language.symbols import Lexer
from pytest_glossobench.language.vocabulary import Entry, Vocabulary

_KINDS = ("root", "compound", "paraphrase")
_SPELLINGS = {
    "root": "roots compound compounds paraphrase paraphrases expression word emoji symbol form",
    "meaning": "meanings gloss glosses english definition translation",
    "shortcode": "shortcodes short_code",
    "group": "category part_of_speech pos",
}
_ALIASES = {alias: name for name, aliases in _SPELLINGS.items() for alias in aliases.split()}
_LOOSE_ENTRY = re.compile(
    r"[\s>]*(?:(?:[-*+]|\d+[.)])\s+)?(?:"
    r"(?:[*_`]{1,2}(?P<marked>[^*_`]{1,40}?):?[*_`]{1,2}|(?P<bare>[^\s:=|<\[]{1,40}))"
    r"(?:\s*\([^()]*\)|\s+[*_]\w+\.?[*_])?(?:\s*[=|→—–\t]|\s+-\s|:\s|(?<=:\*\*))\s*\S.{0,80}$"
    r"|(?:<tr[^>]*>\s*)?<(?:td|dt)\b|: +\S)"
)
_NEEDED = ("root", "meaning")


def read_vocabulary(path: Path, findings: Findings) -> Vocabulary:
    errors_before = len(findings.errors)
    entries: dict[str, list[Entry]] = {kind: [] for kind in _KINDS}
    is_table = path.suffix.lower() in TABLES
    page = MarkdownFile() if is_table else read_markdown(path)
    rows = (row for table in page.tables for row in _markdown_rows(table, findings))
    for source, row in _sheet_rows(path, findings) if is_table else rows:
        # A meaning's lines are its senses.
        row["meaning"] = re.sub(r"(?<=[^\s,;(])\s*\n(?=\s*[^\s(])", "; ", row.get("meaning", ""))
        cells = {name: " ".join(cell.split()) for name, cell in row.items()}
        kind = cells.get("kind", "").lower().removesuffix("s") or "root"
        if kind not in _KINDS:
            cause = f"{cells['kind']!r} is not a kind of entry"
            findings.errors.append(Problem(cause, suggestion(kind, _KINDS), source))
        elif (
            cells.get("meaning", "").lower() == "meaning"
            and cells.get("root", "").lower() in _KINDS
        ):
            remedy = "Keep one header, and tell roots from compounds in a `kind` column"
            findings.errors.append(Problem("this row is a second header", remedy, source))
        elif blank := [name for name in _NEEDED if not cells.get(name)]:
            cause = f"the entry has no {blank[0]}"
            findings.errors.append(Problem(cause, "Fill it in, or remove the row", source))
        else:
            entries[kind].append(_entry(cells, source))
    loose = _loose_entries(page, {entry.form for found in entries.values() for entry in found})
    if not any(entries.values()) and len(findings.errors) == errors_before:
        remedy = "Put them in a table with the columns root and meaning"
        cause = "the vocabulary has no entries" + " in a table" * bool(loose)
        findings.errors.append(Problem(cause, remedy, loose[0] if loose else Source(path)))
    elif loose:
        more = ", ".join(str(source.line) for source in loose[1:11]) + ", ..." * bool(loose[11:])
        findings.notes.append(
            f"{loose[0]}: this looks like an entry, but is in no table and was not read"
            + f" (so do lines {more})" * bool(more)
        )
    roots, compounds, paraphrases = (tuple(entries[kind]) for kind in _KINDS)
    lexer = Lexer(Vocabulary(roots=roots))
    compounds, paraphrases = (
        tuple(entry.replace(form=lexer.normalize(entry.form)) for entry in built)
        for built in (compounds, paraphrases)
    )
    return Vocabulary(roots=roots, compounds=compounds, paraphrases=paraphrases)


def _entry(cells: dict[str, str], source: Source) -> Entry:
    shortcode = cells.get("shortcode", "")
    named = shortcode.strip(":-–— ")  # a dash stands for none
    return Entry(
        form=cells["root"],
        meaning=cells["meaning"],
        shortcode=f":{shortcode.removeprefix(':').removesuffix(':')}:" if named else None,
        group=cells.get("group") or None,
        source=source,
    )


def _loose_entries(page: MarkdownFile, known: set[str]) -> list[Source]:
    """Lines like `- **ka**: water`, for a form that no table has."""
    found = ((source, _LOOSE_ENTRY.match(line)) for source, line in page.other_lines)
    return [source for source, it in found if it and (it["marked"] or it["bare"]) not in known]


def _sheet_rows(path: Path, findings: Findings) -> Iterator[TableRow]:
    if is_langpack_table(path):
        rows, problems = scan_langpack_table(path, findings.notes)
    else:
        rows, problems = scan_table(path, _NEEDED, _ALIASES, findings.notes)
    findings.errors += problems
    for source, row in rows:
        yield source, {name: unguard(cell) for name, cell in row.items()}


def _markdown_rows(table: MarkdownTable, findings: Findings) -> Iterator[TableRow]:
    names = rename_columns(table.columns, _ALIASES)
    missing = [name for name in _NEEDED if name not in names]
    if len(missing) == len(_NEEDED):
        findings.notes.append(
            f"{table.source}: this table has no root or meaning, and was not read"
        )
        return
    if missing:
        cause = f"the table has no column {missing[0]!r} (found {', '.join(table.columns)})"
        findings.errors.append(Problem(cause, "Name its columns root and meaning", table.source))
        return
    if twice := [name for name in _NEEDED if names.count(name) > 1]:
        cause = f"two columns are read as {twice[0]!r}"
        findings.errors.append(Problem(cause, "Give each entry a row of its own", table.source))
        return
    implied = {
        "kind": _kind(table.columns[names.index("root")], table.headings),
        "group": table.headings[-1] if table.headings else "",
    }
    for source, cells in table.rows:
        if any(cells[len(names) :]):
            cause = f"the row has {len(cells)} cells, but the header has {len(names)}"
            findings.errors.append(Problem(cause, r"Write a | within a cell as \|", source))
        else:
            written = {name: cell for name, cell in zip(names, cells, strict=False) if cell}
            yield source, implied | written


def _is_label(heading: str) -> bool:
    return bool(
        re.search(r"(root|compound|paraphrase)s\b|^\W*(compound|paraphrase)", heading.lower())
    )


def _kind(header: str, headings: tuple[str, ...]) -> str:
    """A table's kind, by the header of its forms or else by the nearest heading that tells."""
    if (named := header.removesuffix("s")) in ("compound", "paraphrase"):
        return named
    # A title such as "Kesh: a compound language" does not outweigh a column headed `root`.
    telling = [heading for heading in headings if named != "root" or _is_label(heading)]
    for heading in reversed(telling):
        if kinds := set(re.findall(rf"\b({'|'.join(_KINDS)})s?\b", heading.lower())):
            if len(kinds) == 1:
                return str(kinds.pop())
            break
    return "compound" if header == "expression" else "root"
