"""Reads GlossoGen's event logs. Unknown events and fields are passed over."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from pytest_glossobench.files.documents import FileRecord
from pytest_glossobench.files.text import refusal
from pytest_glossobench.games.veyru.cases import Stage
from pytest_glossobench.games.veyru.log import Condition, Event, GameLog, Role, RoundLog, SwapLog
from pytest_glossobench.games.veyru.manual import MOTIF_NUMBERS, Treatment

UNFINISHED = "unfinished"

_CHANNEL = re.compile(r"(link|postmortem)(?:_([ab]))?")
_TEAM = re.compile(r"(?:^|_)([ab])$")

Fields = Mapping[str, Any]


@dataclass
class _Round:
    """One team's round, as far as it has been read."""

    events: list[Event] = field(default_factory=list)
    stage: int = 0
    success: bool = False
    ending: str = UNFINISHED


class _Log:
    def __init__(self) -> None:
        self.round = 0
        self.config: Fields = {}
        self.models: dict[str, str] = {}
        self.swaps: list[tuple[str, SwapLog]] = []
        self.stages: dict[int, tuple[Stage, ...]] = {}
        self.teams: dict[str, dict[int, _Round]] = defaultdict(lambda: defaultdict(_Round))
        self.team_of: dict[str, str] = {}
        self.actions: dict[str, str] = {}

    def take(self, event: Fields) -> None:
        kind, number = event.get("event_type"), event.get("round_number")
        if kind == "round_advanced":
            self.round = int(number or event.get("new_round_number") or self.round + 1)
        if handle := _HANDLERS.get(str(kind)):
            handle(self, event, self.round if number is None else int(number))

    def started(self, event: Fields, number: int) -> None:
        self.config = dict(event.get("scenario_config") or {})

    def registered(self, event: Fields, number: int) -> None:
        self.models.setdefault(str(event["agent_id"]), str(event.get("model", "unknown")))

    def swapped(self, event: Fields, number: int) -> None:
        agent, model = event["agent_id"], event.get("new_model") or event.get("model") or "unknown"
        swap = SwapLog(round=number, seat=_role(agent), model=model)
        self.swaps.append((self._team(agent), swap))

    def dealt(self, event: Fields, number: int) -> None:
        reading = event["stellar_reading"]
        self.stages[number] = tuple(
            Stage(
                motif=_motif(stage["motif_name"]),
                treatment=Treatment(
                    procedure=MOTIF_NUMBERS[_motif(stage["treatment_motif_name"])],
                    face=reading["starting_face"],
                    seconds=reading["hold_duration"],
                    intensity=reading.get("pressure_level") or reading["intensity_level"],
                ),
            )
            for stage in event["stages"]
        )

    def sent(self, event: Fields, number: int) -> None:
        message = event["message"]
        if channel := _CHANNEL.fullmatch(message["channel_id"]):
            agent = message["sender_agent_id"]
            self.team_of[agent] = channel[2] or ""
            played = self.teams[channel[2] or ""][number]
            on_link = channel[1] == "link"
            played.events.append(
                Event(
                    kind="message" if on_link else "postmortem",
                    role=_role(agent),
                    text=message["text"],
                    stage=self._stage(played, number) if on_link else None,
                )
            )

    def called(self, event: Fields, number: int) -> None:
        """Only for the transcript: the ruling on an action does not repeat its text."""
        if event.get("tool_name") == "stabilize_veyru":
            arguments = event.get("arguments") or {}
            self.actions[str(event.get("agent_id"))] = str(arguments.get("action", ""))

    def judged(self, event: Fields, number: int) -> None:
        agent = event.get("agent_id", "")
        played = self.teams[self._team(agent)][number]
        action = Event(
            kind="action",
            role="observer",
            text=self.actions.pop(agent, ""),
            stage=self._stage(played, number),
            accepted=event["judge_match"],
            reason=event.get("judge_explanation") or "",
        )
        played.events.append(action)
        played.stage += action.accepted

    def ended(self, event: Fields, number: int) -> None:
        team = _TEAM.search(str(event.get("team_id") or "").lower())
        played = self.teams[team[1] if team else ""][number]
        if not isinstance(event["success"], bool):
            raise ValueError("success is neither true nor false")
        played.success, played.ending = event["success"], str(event.get("reason") or "")

    def game(self, name: str, team: str) -> GameLog:
        rounds = self.teams[team]
        models = [model for agent, model in self.models.items() if self._team(agent) == team]
        return GameLog(
            id=f"{name}-{team}" if team else name,
            condition=Condition(
                team="+".join(dict.fromkeys(models)) or "unknown",
                budget=self.config.get("round_time_budget_seconds"),
                postmortem=self.config.get("postmortem_enabled"),
                noise=self.config.get("channel_noise_level") or 0.0,
                swap=next((swap for side, swap in self.swaps if side == team), None),
            ),
            seed=self.config.get("seed"),
            judge=self.config.get("judge_model") or "unknown",
            rounds=tuple(
                RoundLog(
                    number=number,
                    stages=self.stages.get(number, ()),
                    events=tuple(rounds[number].events),
                    success=rounds[number].success,
                    ending=rounds[number].ending,
                )
                for number in sorted({*rounds, *self.stages})
            ),
        )

    def _team(self, agent: str) -> str:
        suffix = _TEAM.search(agent)
        return self.team_of.get(agent, suffix[1] if suffix else "")

    def _stage(self, played: _Round, number: int) -> int | None:
        return played.stage if played.stage < len(self.stages.get(number, ())) else None


_HANDLERS = {
    "simulation_started": _Log.started,
    "agent_registered": _Log.registered,
    "agent_swapped_mid_run": _Log.swapped,
    "veyru_case_started": _Log.dealt,
    "message_sent": _Log.sent,
    "tool_call_invoked": _Log.called,
    "veyru_stabilization_judged": _Log.judged,
    "round_result_recorded": _Log.ended,
}


def games_in(path: Path, events: Sequence[FileRecord]) -> list[GameLog]:
    """One game for each team."""
    log = _Log()
    remedy = "Give the log as GlossoGen wrote it"
    for source, event in events:
        try:
            log.take(event)
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            cause = f"this {event.get('event_type')} event {_fault(error)}"
            raise refusal(path, source.line, cause, remedy) from None
    try:
        return [log.game(path.stem, team) for team in sorted(log.teams)]
    except ValidationError as error:
        raise refusal(path, None, f"the scenario's config {_fault(error)}", remedy) from None


def _fault(error: Exception) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return f"has a bad {first['loc'][-1]} ({first['msg']})"
    return f"lacks {error}" if isinstance(error, KeyError) else f"is damaged ({error})"


def _role(agent: str) -> Role:
    return "engineer" if "engineer" in agent or "specialist" in agent else "observer"


def _motif(name: str) -> str:
    if name not in MOTIF_NUMBERS:
        raise ValueError(f"{name!r} is not one of the 14 motifs")
    return name
