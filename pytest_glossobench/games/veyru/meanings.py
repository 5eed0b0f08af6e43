"""Pairs link messages with what they meant: the stage that was being treated."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from pydantic import JsonValue

from pytest_glossobench.games.veyru.cases import InjectedStage, Stage
from pytest_glossobench.games.veyru.log import GameLog, Role, RoundLog

_REPAIR = re.compile(
    r"\W*(?:no effect|no change|(?:(?:it|that) )?(?:failed|did ?n.?t work|did not work)|same|again"
    r"|repeat|okay|done|thanks)\W*",
    re.IGNORECASE,
)
_QUESTION = re.compile(r"[^.!\n]*[a-z]{3}[^.!\n]*\?\s*", re.IGNORECASE)
"""A question and nothing else: a description may well end in one."""


@dataclass(frozen=True, slots=True)
class Utterance:
    round: int
    place: int
    """Among the round's events."""
    stage_index: int
    stage: Stage | InjectedStage
    role: Role
    text: str
    treated: bool
    """Whether an action on its stage was accepted in the end."""

    @property
    def meaning(self) -> str:
        return self.stage.symptoms if self.role == "observer" else self.stage.cure

    @property
    def slots(self) -> dict[str, JsonValue]:
        if self.role == "observer":
            return {"motif": self.stage.motif}
        return self.stage.cure_slots


def utterances(game: GameLog) -> list[Utterance]:
    """The link's messages, repair turns aside."""
    return [utterance for played in game.rounds for utterance in _of_round(played)]


def _of_round(played: RoundLog) -> Iterator[Utterance]:
    """A repair turn is a question, a stock reply, or the observer's word on a refused action."""
    treated = {event.stage for event in played.events if event.accepted}
    spoken: set[tuple[int, Role]] = set()
    refused = False
    for place, event in enumerate(played.events):
        if event.kind == "action":
            refused = not event.accepted
        if event.kind != "message" or event.stage is None:
            continue
        reports_failure = (
            refused and event.role == "observer" and (event.stage, event.role) in spoken
        )
        refused = False
        says_nothing = _REPAIR.fullmatch(event.text) or _QUESTION.fullmatch(event.text)
        if event.text.strip() and not (reports_failure or says_nothing):
            spoken.add((event.stage, event.role))
            stage = played.stages[event.stage]
            done = event.stage in treated
            yield Utterance(played.number, place, event.stage, stage, event.role, event.text, done)
