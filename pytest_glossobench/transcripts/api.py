"""`drift`, for use from Python."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pytest_glossobench.transcripts.analysis import ALPHA, Drift, analyse
from pytest_glossobench.transcripts.logs import conversations_of, read_logs


def drift(messages: Any, *, columns: Mapping[str, str] | None = None) -> dict[str, Any]:
    """Whether each conversation became terse or a code, as `glossobench drift --json` has it.

    `messages` is a list of messages or of conversations, a data frame, or the path of a log.
    `columns` gives your own keys for `content`, `name`, `conversation` and the like.
    """
    if isinstance(messages, str | os.PathLike):
        return as_json(map(analyse, read_logs([Path(messages)], columns)))
    if hasattr(messages, "columns") and hasattr(messages, "to_dict"):
        messages = messages.to_dict("records")
    items = [messages] if isinstance(messages, Mapping) else messages
    return as_json(map(analyse, conversations_of(items, columns)))


def as_json(drifts: Iterable[Drift]) -> dict[str, Any]:
    found = list(drifts)
    return {
        "flagged": sum(it.kind in ("code", "terse") for it in found),
        "flagged_by_chance": round(ALPHA * sum(it.was_tested for it in found), 2),
        "conversations": [it.model_dump(mode="json") for it in found],
    }
