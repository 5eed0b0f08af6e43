"""Splits the text of an AMR file into its graphs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_ID = re.compile(r"^\s*#.*?::id[ \t]+(\S+)", re.MULTILINE)
_METADATA = re.compile(r"#\s*::(?:id|snt)\b")


@dataclass(frozen=True, slots=True)
class BankedGraph:
    """A graph's text with the comments above it, and the line that they start on."""

    line: int
    text: str

    @property
    def id(self) -> str | None:
        return found[1] if (found := _ID.search(self.text)) else None


def split_bank(text: str, adjacent: bool = True) -> list[BankedGraph]:
    """Brackets are not counted, so that a missing one cannot swallow the rest of the file.

    With `adjacent`, a graph may start on the line below another, as in a file of one to a line.
    """
    blocks = list(_blocks(text, adjacent))
    entries = []
    for (line, lines), (_, following) in zip(blocks, [*blocks, (0, ["#"])][1:], strict=True):
        has_graph = any(row[0] != "#" for row in lines)
        # Metadata with no graph after it is a sentence that a parser gave up on.
        if has_graph or (following[0][0] == "#" and any(map(_METADATA.match, lines))):
            entries.append(BankedGraph(line, "\n".join(lines)))
    return entries


def _blocks(text: str, adjacent: bool) -> Iterator[tuple[int, list[str]]]:
    """Runs of lines, ended by a blank one or by the start of another graph."""
    start, graph_line = 1, ""
    lines: list[str] = []
    for number, line in enumerate(map(str.strip, f"{text}\n".split("\n")), 1):
        opens = adjacent and (graph_line[-1:], line[:1]) == (")", "(")
        another = opens or (graph_line and _METADATA.match(line))
        if lines and (another or not line):
            yield start, lines
            lines, graph_line = [], ""
        if line:
            start = start if lines else number
            lines.append(line)
            graph_line = graph_line if line[0] == "#" else line
