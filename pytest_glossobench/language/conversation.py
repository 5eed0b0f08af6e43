"""A conversation between agents or people, as a case."""

from typing import Literal

from pydantic import JsonValue

from pytest_glossobench.frozen import Frozen
from pytest_glossobench.language.cases import Case


class Turn(Frozen):
    """One message of a log."""

    speaker: str
    content: str
    kind: Literal["talk", "system", "tool"] = "talk"
    channel: str = ""
    round: str = ""
    meaning: str = ""
    slots: dict[str, JsonValue] = {}

    @property
    def voice(self) -> str:
        """A speaker may use a code on one channel, and explain it on another."""
        return f"{self.speaker} ({self.channel})" if self.channel else self.speaker


class Conversation(Case):
    turns: tuple[Turn, ...]
    """All that the log has, so that an index here is one there."""
