"""The one shape of a score, whether of a mode, of `ms`, of a language's structure or of a study."""

import math
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PlainSerializer

from pytest_glossobench.core.outcome import Summary
from pytest_glossobench.frozen import Prose

Direction = Literal["higher", "lower", "neither"]
Pairing = Literal["case", "axes", "meaning", "language"]


def _limit(endless: float) -> Any:
    """JSON has no infinity, so an open end is stored as null."""
    return BeforeValidator(lambda value: endless if value is None else value)


_Limit = Annotated[
    float,
    Field(allow_inf_nan=True),
    PlainSerializer(lambda value: value if math.isfinite(value) else None),
]


class Score(Summary):
    """A `Summary` that also says what it is, so that its users need know nothing else of it.

    `n` is 0 for `ms`, whose axes have different cases.
    """

    name: str
    about: Prose[str] = ""
    """What it measures, in a few words. A mode's are its `description`."""
    score_range: tuple[Annotated[_Limit, _limit(-math.inf)], Annotated[_Limit, _limit(math.inf)]]
    direction: Direction = "higher"
    """Which way is better."""
    pairs_by: Pairing
    """What two runs are compared on: the records of a mode (`case`), those of all the `axes` of
    `ms`, the groups of a jackknife over each `meaning`, or each `language` of a study."""

    @property
    def of_cases(self) -> bool:
        """False for a measure of whole languages."""
        return self.pairs_by in ("case", "axes")

    @property
    def sign(self) -> int:
        """Of a change for the better. Whoever gates a score with no direction fears its fall."""
        return -1 if self.direction == "lower" else 1
