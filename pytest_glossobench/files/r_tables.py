"""Tables as R writes them: all text in quotes, a bare NA for a gap, and names before the rows."""

import re
from collections import defaultdict

_HEADER = re.compile(r'"[^"\n]*"([,;\t ])"[^"\n]*"(?:\1"[^"\n]*")*\n')
_DOUBLED, _ESCAPED = r'"(?:[^"]|"")*+"', r'"(?:\\"|[^"])*+"'
"""A quoted cell, as from write.csv and as from write.table."""


def from_r(text: str) -> str:
    """As plain CSV, line for line. Any text that R did not write comes back as it is."""
    if not (header := _HEADER.match(text)):
        return text
    mark = header[1]
    for quoted in (_DOUBLED, _ESCAPED):
        if rows := _rows(text.rstrip("\n") + "\n", mark, quoted):
            break
    else:
        return text
    names, *body = ([_plain(cell, quoted) for cell in row] for row in rows)
    filled = [row for row in body if "".join(row).strip()]
    if filled and all(len(row) == len(names) + 1 and row[0].startswith('"') for row in filled):
        names.insert(0, '""')
    return "".join(mark.replace(" ", ",").join(row) + "\n" for row in (names, *body))


def _rows(text: str, mark: str, quoted: str) -> list[list[str]] | None:
    """None unless all that is outside quotes is a number, a truth value, a date or a gap."""
    cell = re.compile(rf"({quoted}|NA|NaN|TRUE|FALSE|-?Inf|[-+.,:\de ]*?)([{mark}\n])")
    rows: list[list[str]] = [[]]
    position = 0
    while position < len(text):
        if not (found := cell.match(text, position)):
            return None
        rows[-1].append(found[1])
        if found[2] == "\n":
            rows.append([])
        position = found.end()
    return rows[:-1]


def _plain(cell: str, quoted: str) -> str:
    if quoted is _ESCAPED and cell.startswith('"'):
        return '"' + cell[1:-1].replace('\\"', '""') + '"'
    return "" if cell in ("NA", "NaN") else cell


def bare_gaps(text: str, mark: str) -> dict[int, set[str]]:
    """By line, the cells that programs write for a gap, but that may be words."""
    gap = rf"(?<![^\n{mark}])(NA|NaN|<NA>|#N/A)(?![^\n{mark}])"
    gaps: dict[int, set[str]] = defaultdict(set)
    line, counted = 1, 0
    if "NA" in text or "NaN" in text or "#N/A" in text:
        for found in re.finditer(rf"(?<![^\n{mark}]){_DOUBLED}|{gap}", text):
            if found[1]:
                line, counted = line + text.count("\n", counted, found.start()), found.start()
                gaps[line].add(found[1])
    return dict(gaps)
