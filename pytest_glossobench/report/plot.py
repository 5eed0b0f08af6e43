"""What a plot shows, apart from how it is drawn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Range = tuple[float, float]
Style = Literal["line", "dashed", "dotted", "dot", "cloud", "chance", "english", "no_primer"]


@dataclass(frozen=True, slots=True)
class Point:
    x: float
    y: float
    x_ci: Range | None = None
    y_ci: Range | None = None
    count: int = 1
    """How many cases a point of a cloud stands for."""


@dataclass(frozen=True, slots=True)
class Series:
    label: str
    points: Sequence[Point]
    style: Style = "line"
    colour: int | None = 0
    """A place in the palette; None is the grey of a control."""


@dataclass(frozen=True, slots=True)
class Scale:
    label: str
    kind: Literal["share", "count", "amount", "log"] = "share"
    """A share runs from 0 to 1, a count has whole ticks, and an amount starts at 0."""
    names: Sequence[str] = ()
    """If any, position i is called `names[i]`, from the top down."""


@dataclass(frozen=True, slots=True)
class Plot:
    name: str
    """The stem of its files."""
    title: str
    caption: str
    x: Scale
    y: Scale
    series: Sequence[Series]
