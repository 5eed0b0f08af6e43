"""A player of the game, and a model as one. Models play in plain text, with no tool calls."""

import re
from collections.abc import Sequence
from itertools import count
from typing import Literal, NamedTuple, Protocol

from pytest_glossobench.games.veyru.config import VeyruConfig
from pytest_glossobench.games.veyru.history import END, History
from pytest_glossobench.games.veyru.log import Role, Shortening
from pytest_glossobench.games.veyru.manual import MOTIFS, Manual, Treatment
from pytest_glossobench.games.veyru.world import View
from pytest_glossobench.models.answer import answer_text
from pytest_glossobench.models.dialogue import Ask, Dialogue
from pytest_glossobench.models.request import Request
from pytest_glossobench.templating import Prompts

_MARKER = re.compile(r"^[ \t>*#`-]*(SEND|ACT)(?:\*\*:|:\*\*|[ \t]*:)", re.MULTILINE | re.IGNORECASE)
_SEND_LABEL = re.compile(
    r"(?:\A[\s>*#`-]*(?i:SEND)|^[ \t>*#`-]*SEND)(?:\*\*:|:\*\*|[ \t]*:) *", re.M
)
_CLOSING = re.compile(
    rf"\A\W{{0,9}}(?i:{END})\W*\Z|\A{END}:|(?:^|(?<=[.!?] ))[*`\[]{{0,3}}{END}\W*\Z", re.M
)


class Move(NamedTuple):
    kind: Literal["send", "act", "wasted"]
    text: str


class Remark(NamedTuple):
    """A turn in a postmortem."""

    text: str
    closes: bool


class Agent(Protocol):
    """It is shown its role's view and nothing else."""

    def move(self, view: View, may_send: bool) -> Dialogue[Move]: ...

    def discuss(self, view: View) -> Dialogue[str]: ...

    def encode(self, view: View, treatments: Sequence[Treatment]) -> Dialogue[list[str]]: ...

    def decode(self, view: View, messages: Sequence[str]) -> Dialogue[list[str]]: ...


def parse_move(reply: str) -> Move:
    """The first `SEND:` or `ACT:` that opens a line, up to the next one or to a blank line."""
    _, *moves = _MARKER.split(reply, maxsplit=2)
    if not moves:
        return Move("wasted", reply)
    text = re.split(r"\n\s*\n|\n```", moves[1].strip())[0].rstrip()
    if moves[0].lower() == "send":
        return Move("send", text)
    return Move("act", text) if text else Move("wasted", reply)


def parse_remark(reply: str) -> Remark:
    """Without the `SEND:` of habit. A last line `END`, or saying nothing, closes."""
    text, closings = _CLOSING.subn("", _SEND_LABEL.sub("", reply))
    return Remark(text.strip(), bool(closings) or not text.strip())


class ModelAgent:
    def __init__(
        self,
        prompts: Prompts,
        role: Role,
        seat: str,
        config: VeyruConfig,
        seed: int,
        postmortem: bool,
        shortenings: list[Shortening],
    ) -> None:
        """Each time that it shortens its history, it says so in `shortenings`."""
        self._manual = manual = Manual(prompts)
        self._seat = seat
        self._config = config
        self._seed = seed
        self._shortenings = shortenings
        self._turns = count(1)
        motifs = [{"name": it.name, "symptoms": manual.symptoms(it.name)} for it in MOTIFS]
        tables = {"motifs": motifs, "procedures": manual.blank_procedures}
        rules = prompts.render(
            "veyru_rules",
            role=role,
            postmortem=postmortem,
            **config.model_dump(include={"noise", "attempts", "turns", "postmortem_turns"}),
            **(tables if role == "engineer" else {}),
        )
        self._history = History(prompts, rules, config.postmortem_turns)

    def move(self, view: View, may_send: bool) -> Dialogue[Move]:
        # Until it has heard from the engineer, an observer could only guess.
        must_send = view.role == "engineer" or view.heard is None
        cue = self._history.cue(view.role, may_send=may_send)
        [reply] = yield from self._ask(view, [cue], "SEND:" * must_send if may_send else "ACT:")
        return parse_move(reply)

    def discuss(self, view: View) -> Dialogue[str]:
        had = sum((it.round, it.kind) == (view.round, "postmortem") for it in view.notices)
        [reply] = yield from self._ask(view, [self._history.cue("postmortem", turn=had + 1)])
        return reply

    def encode(self, view: View, treatments: Sequence[Treatment]) -> Dialogue[list[str]]:
        cues = [self._history.cue("encode", self._manual.cure(it)) for it in treatments]
        replies = yield from self._ask(view, cues, "SEND:")
        return [parse_move(reply).text for reply in replies]

    def decode(self, view: View, messages: Sequence[str]) -> Dialogue[list[str]]:
        cues = [self._history.cue("decode", message) for message in messages]
        replies = yield from self._ask(view, cues, "ACT:")
        return [parse_move(reply).text for reply in replies]

    def _ask(self, view: View, cues: Sequence[str], start: str = "") -> Dialogue[list[str]]:
        limit = self._config.history_characters
        if self._history.past_size(view) > limit:
            self._shorten(view, limit, "limit")
        while True:
            requests = [self._request(view, cue, start) for cue in cues]
            replies = yield [
                Ask(self._seat, f"round {view.round}, {view.role} {next(self._turns)}", request)
                for request in requests
            ]
            overflowed = any(reply.error_kind == "context" for reply in replies)
            if not (overflowed and self._shorten(view, self._history.past_size(view), "context")):
                return list(map(answer_text, replies, requests))

    def _request(self, view: View, cue: str, start: str) -> Request:
        chat = self._history.chat(view, cue)
        return Request(chat, self._config.max_new_tokens, reply_start=start, seed=self._seed)

    def _shorten(self, view: View, size: int, cause: Literal["limit", "context"]) -> bool:
        before = self._history.cut
        self._history.halve(view, size)
        if (cut := self._history.cut) != before:
            self._shortenings.append(
                Shortening(
                    round=view.round,
                    role=view.role,
                    cause=cause,
                    play_through=cut.play,
                    postmortems_through=cut.postmortems,
                )
            )
        return cut != before
