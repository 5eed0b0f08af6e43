"""What a report is made of. Blocks hold plain text; each format does its own escaping."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from pytest_glossobench.modes.outcome import Estimate

Tone = Literal["good", "warn", "bad", "plain"]
ABSENT = "–"


@dataclass(frozen=True)
class Figure:
    """A number, already formatted, that lines up with others."""

    text: str


@dataclass(frozen=True)
class Badge:
    text: str
    tone: Tone


@dataclass(frozen=True)
class Term:
    """A name, with an explanation that only the web page has room for."""

    text: str
    hint: str = ""


@dataclass(frozen=True)
class Strip:
    """A score drawn on a line from 0 to 1, between its controls. Only the web page shows it."""

    score: float
    ci: tuple[float, float] | None = None
    controls: dict[str, float] = field(default_factory=dict)


Cell = str | int | float | Figure | Badge | Term | Strip | None


@dataclass(frozen=True)
class Grid:
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    title: str = ""

    def holds(self, *kinds: type) -> list[bool]:
        """For each column, whether it has cells and all are of these kinds."""
        cells = [[c for row in self.rows for c in row[i : i + 1]] for i in range(len(self.columns))]
        found = [[isinstance(c, kinds) for c in column if c is not None] for column in cells]
        return [bool(each) and all(each) for each in found]

    @property
    def numeric(self) -> list[bool]:
        return self.holds(int, float, Figure)


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Notice:
    """What a reader must know before trusting the numbers."""

    lead: str
    text: str
    tone: Tone = "warn"


@dataclass(frozen=True)
class Facts:
    """Names, and what there is to say of each."""

    pairs: Sequence[tuple[str, str]]


Block = Grid | Text | Notice | Facts


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


def text_of(cell: Cell) -> str:
    if cell is None or isinstance(cell, Strip):
        return ABSENT
    if isinstance(cell, float):
        return f"{cell:.3f}"
    return str(cell) if isinstance(cell, str | int) else cell.text


def interval(ci: tuple[float, float] | None) -> Figure | None:
    return Figure(f"[{ci[0]:.3f}, {ci[1]:.3f}]") if ci else None


def with_interval(estimate: Estimate | None) -> Figure | None:
    if estimate is None:
        return None
    bounds = interval(estimate.ci)
    return Figure(f"{estimate.score:.3f} {bounds.text}" if bounds else f"{estimate.score:.3f}")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
