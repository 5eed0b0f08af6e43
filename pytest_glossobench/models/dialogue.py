"""A case's side of a conversation, as a generator with no side effects.

Because a dialogue only yields requests and receives replies, the same code can be stepped beside
its siblings to fill a batch, run alone, or replayed from a stored run.
"""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

from pytest_glossobench.models.request import BaseRequest, Reply

WRITER = "writer"
READER = "reader"

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Ask:
    seat: str
    """Who answers: `WRITER`, `READER`, or a seat that the mode fills itself."""
    label: str
    """Unique within the case; a stored run is replayed by label."""
    request: BaseRequest
    upstream: bool = False
    """The reply is the case's input rather than its answer, and is stored apart."""


Dialogue: TypeAlias = Generator[Sequence[Ask], Sequence[Reply], T]
