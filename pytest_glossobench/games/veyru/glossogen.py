"""Reads GlossoGen's event logs. Unknown events and fields are passed over."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from operator import eq
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from pytest_glossobench.files.documents import FileRecord
from pytest_glossobench.files.text import refusal
from pytest_glossobench.games.veyru.cases import InjectedStage, Stage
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
    result: tuple[bool, str] | None = None


@dataclass
class _Team:
    rounds: dict[int, _Round] = field(default_factory=lambda: defaultdict(_Round))
    seats: dict[Role, str] = field(default_factory=dict)
    models: list[str] = field(default_factory=list)
    """Of those who were seated first."""
    swaps: dict[tuple[int, Role], str] = field(default_factory=dict)
    """The newcomer's model, by first round and seat: several events may tell of one swap."""


@dataclass
class _Delivery:
    """A link message that no tool result has yet traced back to what was written."""

    id: str | None
    sender: str
    events: list[Event]
    place: int

    @property
    def text(self) -> str:
        return self.events[self.place].text


class _Log:
    def __init__(self) -> None:
        self.round = 0
        self.over = {0}
        self.config: Fields = {}
        self.models: dict[str, str] = {}
        self.stages: dict[int, tuple[Stage | InjectedStage, ...]] = {}
        self.budgets: dict[int, int | None] = {}
        self.injected: set[int] = set()
        self.strange_motifs: dict[int, tuple[int | None, str]] = {}
        """By round: the line, and a motif outside the 14."""
        self.postmortems_end: int | None = None
        self.teams: dict[str, _Team] = defaultdict(_Team)
        self.team_of: dict[str, str] = {}
        self.actions: dict[str, str] = {}
        self.untraced: list[_Delivery] = []
        self.line: int | None = None

    def take(self, event: Fields, line: int | None) -> None:
        kind, number = event.get("event_type"), event.get("round_number")
        self.line = line
        if kind == "round_advanced":
            self.round = int(number or event.get("new_round_number") or self.round + 1)
            self.over.add(self.round - 1)
        if handle := _HANDLERS.get(str(kind)):
            handle(self, event, int(number or self.round))

    def started(self, event: Fields, number: int) -> None:
        self.config = dict(event.get("scenario_config") or {})
        if self.config.get("postmortem_disabled_at_start"):
            self.silenced(event, number)

    def silenced(self, event: Fields, number: int) -> None:
        self.postmortems_end = self.postmortems_end or self._next_played(number)

    def registered(self, event: Fields, number: int) -> None:
        agent, model = str(event["agent_id"]), str(event.get("model", "unknown"))
        again, self.models[agent] = agent in self.models, model
        for channel in map(_CHANNEL.fullmatch, event.get("channel_ids") or ()):
            if channel and channel[1] == "link":
                self.team_of.setdefault(agent, channel[2] or "")
        team = self.teams[self._team(agent)]
        if again and number:
            self._seat(agent, number)
        elif team.seats.setdefault(_role(agent), agent) == agent:
            team.models.append(model)

    def swapped(self, event: Fields, number: int) -> None:
        agent = event["agent_id"]
        self.models[agent] = str(event.get("new_model") or event.get("model") or "unknown")
        self._seat(agent, number)

    def regrouped(self, event: Fields, number: int) -> None:
        """One who joins the link only listens, until the holder of that seat has left it."""
        channel, members = _CHANNEL.fullmatch(event["channel_id"]), event["member_agent_ids"]
        if channel and channel[1] == "link":
            seats = self.teams[channel[2] or ""].seats
            for agent in members:
                self.team_of[agent] = channel[2] or ""
                if seats.setdefault(_role(agent), agent) not in members:
                    self._seat(agent, number)

    def inject(self, event: Fields, number: int) -> None:
        self.injected |= {number, self._next_played(number)}
        if event.get("stages") and event.get("stellar_reading"):
            self.dealt(event, number)

    def dealt(self, event: Fields, number: int) -> None:
        self.stages[number] = tuple(_stage(it, event["stellar_reading"]) for it in event["stages"])
        self.budgets[number] = event.get("time_budget_seconds")
        for stage in event["stages"]:
            for name in (stage["motif_name"], stage.get("treatment_motif_name")):
                if name not in MOTIF_NUMBERS:
                    self.strange_motifs.setdefault(number, (self.line, name))

    def sent(self, event: Fields, number: int) -> None:
        message = event["message"]
        if not (channel := _CHANNEL.fullmatch(message["channel_id"])):
            return
        agent, team = message["sender_agent_id"], self.teams[channel[2] or ""]
        played, on_link = team.rounds[number], channel[1] == "link"
        if on_link:
            self.team_of[agent] = channel[2] or ""
            team.seats.setdefault(_role(agent), agent)
            place = len(played.events)
            self.untraced.append(_Delivery(message.get("message_id"), agent, played.events, place))
        played.events.append(
            Event(
                kind="message" if on_link else "postmortem",
                role=_role(agent),
                text=message["text"],
                stage=self._stage_at(played, number) if on_link else None,
            )
        )

    def answered(self, event: Fields, number: int) -> None:
        """A message's own text is what arrived. Only the tool's result has what was written."""
        result = _object(event.get("result")) if event.get("tool_name") == "send_message" else {}
        arguments = event.get("arguments") or {}
        if result.get("status") != "sent" or not isinstance(written := arguments.get("text"), str):
            return
        if sent_as := result.get("message_id"):
            found = [it for it in self.untraced if it.id == sent_as]
        elif str(arguments.get("channel_id", "link")).startswith("link"):
            # Noise keeps a message's length.
            own = (it for it in self.untraced if it.sender == event.get("agent_id", it.sender))
            found = [it for it in own if len(it.text) == len(written)]
        else:
            return
        if found:
            delivery = max(found, key=lambda it: sum(map(eq, it.text, written)))
            self.untraced = [it for it in self.untraced if it is not delivery]
            if (arrived := delivery.events[delivery.place]).text != written:
                delivery.events[delivery.place] = arrived.replace(
                    text=written, received=arrived.text
                )

    def called(self, event: Fields, number: int) -> None:
        """Only for the transcript: the ruling on an action does not repeat its text."""
        if event.get("tool_name") == "stabilize_veyru":
            arguments = event.get("arguments") or {}
            self.actions[str(event.get("agent_id"))] = str(arguments.get("action", ""))

    def judged(self, event: Fields, number: int) -> None:
        agent = event.get("agent_id", "")
        played = self.teams[self._team(agent)].rounds[number]
        action = Event(
            kind="action",
            role="observer",
            text=self.actions.pop(agent, ""),
            stage=self._stage_at(played, number),
            accepted=event["judge_match"],
            reason=event.get("judge_explanation") or "",
        )
        played.events.append(action)
        played.stage += action.accepted

    def closed(self, event: Fields, number: int) -> None:
        self.over.add(number)

    def recorded(self, event: Fields, number: int) -> None:
        team = _TEAM.search(str(event.get("team_id") or "").lower())
        if not isinstance(event["success"], bool):
            raise ValueError("success is neither true nor false")
        played = self.teams[team[1] if team else ""].rounds[number]
        played.result = event["success"], str(event.get("reason") or "")
        self.over.add(number)

    def game(self, name: str, side: str) -> GameLog:
        team, end = self.teams[side], self.postmortems_end
        swaps = [
            SwapLog(round=number, seat=seat, model=model, postmortem=not end or number < end)
            for (number, seat), model in sorted(team.swaps.items())
        ]
        told_otherwise = (1, *(swap.round for swap in swaps[:1]))
        rounds = tuple(self._round(team, number) for number in sorted({*team.rounds, *self.stages}))
        return GameLog(
            id=f"{name}-{side}" if side else name,
            condition=Condition(
                team="+".join(dict.fromkeys(team.models)) or "unknown",
                budget=self.config.get("round_time_budget_seconds"),
                postmortem=False if end == 1 else self.config.get("postmortem_enabled"),
                noise=self.config.get("channel_noise_level") or 0.0,
                swap=swaps[0] if swaps else None,
                postmortems_end=None if end in told_otherwise else end,
            ),
            seed=self.config.get("seed"),
            judge=self.config.get("judge_model") or "unknown",
            rounds=rounds,
            later_swaps=tuple(swaps[1:]),
            caveats=tuple(self._caveats(team, rounds)),
        )

    def _round(self, team: _Team, number: int) -> RoundLog:
        played, stages = team.rounds[number], self.stages.get(number, ())
        budget = self.budgets.get(number) or self.config.get("round_time_budget_seconds")
        log = RoundLog(
            number=number,
            stages=stages,
            events=tuple(played.events),
            success=False,
            ending="not saved" if number in self.over else UNFINISHED,
            budget=budget,
        )
        success, ending = played.result or _worked_out(log)
        return log.replace(success=success, ending=ending)

    def _caveats(self, team: _Team, rounds: Sequence[RoundLog]) -> Iterator[str]:
        unrecorded = [it for it in rounds if not team.rounds[it.number].result]
        if count := sum(it.ending != UNFINISHED for it in unrecorded):
            yield f"rounds whose result was worked out from the rulings and the budget: {count}"
        own = [it.events for it in team.rounds.values()]
        count = sum(any(it.events is events for events in own) for it in self.untraced)
        if count and self.config.get("channel_noise_level"):
            yield f"messages that the log has only as they arrived, noise and all: {count}"

    def _seat(self, agent: str, number: int) -> None:
        team, role = self.teams[self._team(agent)], _role(agent)
        team.seats[role] = agent
        team.swaps[self._next_played(number), role] = self.models.get(agent, "unknown")

    def _next_played(self, number: int) -> int:
        """A change that is made between two rounds counts from the later."""
        return number + (number in self.over)

    def _team(self, agent: str) -> str:
        suffix = _TEAM.search(agent)
        return self.team_of.get(agent, suffix[1] if suffix else "")

    def _stage_at(self, played: _Round, number: int) -> int | None:
        return played.stage if played.stage < len(self.stages.get(number, ())) else None


_HANDLERS = {
    "simulation_started": _Log.started,
    "postmortem_disabled_mid_run": _Log.silenced,
    "agent_registered": _Log.registered,
    "agent_swapped_mid_run": _Log.swapped,
    "channel_membership_changed": _Log.regrouped,
    "case_injected_mid_run": _Log.inject,
    "veyru_case_overridden": _Log.inject,
    "veyru_case_started": _Log.dealt,
    "message_sent": _Log.sent,
    "tool_result_received": _Log.answered,
    "tool_call_invoked": _Log.called,
    "veyru_stabilization_judged": _Log.judged,
    "round_ended": _Log.closed,
    "simulation_ended": _Log.closed,
    "round_result_recorded": _Log.recorded,
}


def games_in(path: Path, events: Sequence[FileRecord]) -> list[GameLog]:
    """One game for each team."""
    log = _Log()
    remedy = "Give the log as GlossoGen wrote it"
    for source, event in events:
        try:
            log.take(event, source.line)
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            cause = f"this {event.get('event_type')} event {_fault(error)}"
            raise refusal(path, source.line, cause, remedy) from None
    for number, (line, name) in log.strange_motifs.items():
        if number not in log.injected:
            cause = f"{name!r} is not one of the 14 motifs, and no case was injected in this round"
            raise refusal(path, line, cause, remedy)
    try:
        return [log.game(path.stem, it) for it in sorted(log.teams) if log.teams[it].rounds]
    except ValidationError as error:
        raise refusal(path, None, f"the scenario's config {_fault(error)}", remedy) from None


def _fault(error: Exception) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return f"has a bad {first['loc'][-1]} ({first['msg']})"
    return f"lacks {error}" if isinstance(error, KeyError) else f"is damaged ({error})"


def _role(agent: str) -> Role:
    return "engineer" if "engineer" in agent or "specialist" in agent else "observer"


def _stage(stage: Fields, reading: Fields) -> Stage | InjectedStage:
    motif, named = stage["motif_name"], stage.get("treatment_motif_name")
    slots = {
        "procedure": MOTIF_NUMBERS.get(str(named), named or motif),
        "face": reading["starting_face"],
        "seconds": reading["hold_duration"],
        "intensity": reading.get("pressure_level") or reading["intensity_level"],
    }
    treatment = Treatment.model_validate(slots) if named in MOTIF_NUMBERS else None
    if treatment and motif in MOTIF_NUMBERS:
        return Stage(motif=motif, treatment=treatment)
    listed = ", ".join(f"{slot} {value}" for slot, value in slots.items())
    return InjectedStage(
        motif=motif,
        symptoms=stage.get("observable_symptoms") or motif,
        cure=stage.get("judge_expected_actions") or (treatment.text if treatment else listed),
        cure_slots=slots,
    )


def _worked_out(played: RoundLog) -> tuple[bool, str]:
    """Logs from before May 2026 record no result: all stages must be accepted within budget."""
    spent = accumulate(len(it.text) * (it.kind == "message") for it in played.events)
    treated = 0
    for event, characters in zip(played.events, spent, strict=True):
        if played.budget is not None and characters > played.budget:
            return False, "collapsed"
        treated += event.accepted
        if played.stages and treated == len(played.stages):
            return True, "saved"
    return False, played.ending


def _object(result: object) -> Fields:
    """A tool's result is JSON in a string, or else words."""
    try:
        found = json.loads(result) if isinstance(result, str) else result
    except ValueError:
        return {}
    return found if isinstance(found, dict) else {}
