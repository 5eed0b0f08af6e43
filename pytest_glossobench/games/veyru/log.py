"""The record of a game, ours or GlossoGen's. A result's `details` is one `GameLog`."""

from collections.abc import Mapping
from typing import Literal

from pydantic import JsonValue, ValidationError

from pytest_glossobench.core.blocks import counted
from pytest_glossobench.errors import InputError, Problem, Source
from pytest_glossobench.frozen import Frozen
from pytest_glossobench.games.veyru.cases import InjectedStage, Stage
from pytest_glossobench.games.veyru.manual import Treatment

LOG_VERSION = 1
GAME_MODES = ("veyru", "veyru_baseline")
_WON, _OVER = "won", "over budget"

Role = Literal["observer", "engineer"]
ROLES: tuple[Role, ...] = ("observer", "engineer")


class Event(Frozen):
    """One turn. A `wasted` turn is a reply that held no move."""

    kind: Literal["message", "action", "postmortem", "wasted"]
    role: Role
    text: str
    stage: int | None = None
    """The index, in the round's `stages`, of the one being treated."""
    received: str | None = None
    """What the other agent got, where noise changed the message."""
    accepted: bool = False
    reason: str = ""
    """The judge's explanation, which no agent sees."""


class RoundLog(Frozen):
    number: int
    stages: tuple[Stage | InjectedStage, ...]
    events: tuple[Event, ...]
    success: bool
    ending: str
    """`saved`, `collapsed`, `out of attempts`, `out of turns`, or GlossoGen's own reason."""
    budget: int | None = None
    """Games that were stored without it had their condition's."""

    @property
    def messages(self) -> tuple[Event, ...]:
        """What was sent on the link."""
        return tuple(event for event in self.events if event.kind == "message")

    @property
    def characters(self) -> int:
        return sum(len(message.text) for message in self.messages)


class SwapLog(Frozen):
    round: int
    """The newcomer's first round."""
    seat: Role
    model: str
    postmortem: bool = True


class Condition(Frozen):
    """All that games which differ only in their seed have in common."""

    team: str
    baseline: bool = False
    """The team is scripted, so its results say nothing about any model."""
    budget: int | None
    postmortem: bool | None
    noise: float = 0.0
    swap: SwapLog | None = None
    postmortems_end: int | None = None
    """The first round without one, where they end other than at the swap."""

    @property
    def label(self) -> str:
        parts = [f"{self.team} (scripted baseline)" if self.baseline else self.team]
        if self.budget is not None:
            parts.append(f"budget {self.budget}")
        if self.postmortem is not None:
            parts.append("postmortem" if self.postmortem else "no postmortem")
        if self.postmortems_end:
            parts.append(f"none from round {self.postmortems_end}")
        if self.noise:
            parts.append(f"noise {self.noise:g}")
        if swap := self.swap:
            quiet = "" if swap.postmortem else " and no more postmortems"
            parts.append(f"{swap.model} as {swap.seat} from round {swap.round}{quiet}")
        return ", ".join(parts)


class Probe(Frozen):
    """A treatment that never came up, as the engineer wrote it and the observer read it."""

    treatment: Treatment
    message: str
    action: str
    success: bool
    reason: str


class Shortening(Frozen):
    """From `round` on, this agent's prompts lacked these parts of the earlier rounds."""

    round: int
    role: Role
    cause: Literal["limit", "context"]
    play_through: int
    postmortems_through: int


class Code(Frozen):
    """A made-up token that was used again in a later round."""

    token: str
    role: Role
    first_round: int
    first_message: str
    uses: int
    rounds: int
    meaning: str | None
    """The slot and value that it goes with most closely, if any is close."""
    agreement: float
    """Dice's coefficient between the messages with the token and those with that value."""


class GameLog(Frozen):
    version: int = LOG_VERSION
    id: str
    condition: Condition
    seed: int | None
    judge: str = "naive reader"
    rounds: tuple[RoundLog, ...]
    probes: tuple[Probe, ...] = ()
    history_rule: str = ""
    shortenings: tuple[Shortening, ...] = ()
    codes: tuple[Code, ...] = ()
    later_swaps: tuple[SwapLog, ...] = ()
    """GlossoGen's games may have more than the condition's one."""
    caveats: tuple[str, ...] = ()
    """What an imported log did not say outright."""

    @property
    def successes(self) -> int:
        return sum(played.success for played in self.rounds)

    @property
    def swaps(self) -> tuple[SwapLog, ...]:
        return (self.condition.swap, *self.later_swaps) if self.condition.swap else ()

    def outcome(self, played: RoundLog) -> str:
        """Such as "over budget: 229 characters of 150"."""
        verdict = self.verdict(played)
        return f"{verdict}: {self.spending(played)}" if verdict in (_WON, _OVER) else verdict

    def spending(self, played: RoundLog) -> str:
        budget = self._budget(played)
        return counted(played.characters, "character") + ("" if budget is None else f" of {budget}")

    def _budget(self, played: RoundLog) -> int | None:
        return self.condition.budget if played.budget is None else played.budget

    def verdict(self, played: RoundLog) -> str:
        """That a round was won, or why it was lost."""
        if played.success:
            return _WON
        if (budget := self._budget(played)) is not None and played.characters > budget:
            return _OVER
        treated = sum(event.accepted for event in played.events)
        stage = f"stage {treated + 1} of {len(played.stages)}"
        if played.ending == "out of attempts":
            refused = [it for it in played.events if it.kind == "action" and it.stage == treated]
            return f"{counted(len(refused), 'action')} had no effect at {stage}"
        ending = played.ending or "lost"
        return f"{ending} at {stage}" if treated < len(played.stages) else ending

    @property
    def wasted_turns(self) -> int:
        return sum(event.kind == "wasted" for played in self.rounds for event in played.events)


def game_of(details: Mapping[str, JsonValue], source: Source | None = None) -> GameLog | None:
    """The game in a result's `details`; None for one that ended in an error."""
    if "rounds" not in details:
        return None
    version = details.get("version")
    if isinstance(version, int) and version > LOG_VERSION:
        cause = f"The game's log has version {version}, and this release reads {LOG_VERSION}"
        raise InputError(Problem(cause, "Upgrade pytest-glossobench", source))
    try:
        return GameLog.model_validate(details)
    except ValidationError as error:
        fault = error.errors()[0]
        cause = f"The game's log is damaged at {'.'.join(map(str, fault['loc']))}: {fault['msg']}"
        raise InputError(Problem(cause, "Run the game again", source)) from error
