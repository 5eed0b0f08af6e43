"""A case's side of a conversation, as a generator with no side effects.

Because a dialogue only yields requests and receives replies, the same code can be stepped beside
its siblings to fill a batch, run alone, or replayed from a stored run.
"""

import json
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

from pytest_glossobench.models.request import BaseRequest, BuiltinRequest, Reply

WRITER = "writer"
READER = "reader"
BUILTIN = "builtin"
"""The built-in reader: its seat, its SPEC, its back end and its control."""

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


def worked_out(asks: Sequence[Ask]) -> list[Reply]:
    """The replies, if the asks are the built-in reader's. They never come with a model's."""
    own = (ask.request for ask in asks if isinstance(ask.request, BuiltinRequest))
    return [Reply(json.dumps(request.work(), ensure_ascii=False)) for request in own]
