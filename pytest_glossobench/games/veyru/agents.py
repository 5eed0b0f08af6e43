"""A player of the game, and a model as one. Models play in plain text, with no tool calls."""

import re
from collections.abc import Sequence
from itertools import count
from typing import Literal, NamedTuple, Protocol

from pytest_glossobench.games.veyru import history
from pytest_glossobench.games.veyru.config import VeyruConfig
from pytest_glossobench.games.veyru.log import Role, Shortening
from pytest_glossobench.games.veyru.manual import BLANK_PROCEDURES, MOTIFS, Treatment
from pytest_glossobench.games.veyru.world import View
from pytest_glossobench.models.answer import answer_text
from pytest_glossobench.models.dialogue import Ask, Dialogue
from pytest_glossobench.models.request import Request
from pytest_glossobench.templating import Prompts

_MARKER = re.compile(r"^[ \t>*#`-]*(SEND|ACT)(?:\*\*:|:\*\*|[ \t]*:)", re.MULTILINE | re.IGNORECASE)


class Move(NamedTuple):
    kind: Literal["send", "act", "wasted"]
    text: str


class Agent(Protocol):
    """It is shown its role's view and nothing else."""

    def move(self, view: View) -> Dialogue[Move]: ...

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
        self._prompts = prompts
        self._seat = seat
        self._config = config
        self._seed = seed
        self._shortenings = shortenings
        self._cut = history.Cut()
        self._turns = count(1)
        manual = {"motifs": MOTIFS, "procedures": BLANK_PROCEDURES} if role == "engineer" else {}
        self._rules = prompts.render(
            "veyru_rules",
            role=role,
            postmortem=postmortem,
            noise=config.noise,
            attempts=config.attempts,
            **manual,
        )

    def move(self, view: View) -> Dialogue[Move]:
        # Until it has heard from the engineer, an observer could only guess.
        must_send = view.role == "engineer" or view.heard is None
        [reply] = yield from self._ask(
            view, [history.cue(self._prompts, view.role)], "SEND:" * must_send
        )
        return parse_move(reply)

    def discuss(self, view: View) -> Dialogue[str]:
        [reply] = yield from self._ask(view, [history.cue(self._prompts, "postmortem")])
        return reply

    def encode(self, view: View, treatments: Sequence[Treatment]) -> Dialogue[list[str]]:
        cues = [history.cue(self._prompts, "encode", treatment.text) for treatment in treatments]
        replies = yield from self._ask(view, cues, "SEND:")
        return [parse_move(reply).text for reply in replies]

    def decode(self, view: View, messages: Sequence[str]) -> Dialogue[list[str]]:
        replies = yield from self._ask(
            view, [history.cue(self._prompts, "decode", m) for m in messages], "ACT:"
        )
        return [parse_move(reply).text for reply in replies]

    def _ask(self, view: View, cues: Sequence[str], start: str = "") -> Dialogue[list[str]]:
        limit = self._config.history_characters
        if history.past_size(view, self._cut) > limit:
            self._shorten(view, limit, "limit")
        while True:
            requests = [self._request(view, cue, start) for cue in cues]
            replies = yield [
                Ask(self._seat, f"round {view.round}, {view.role} {next(self._turns)}", request)
                for request in requests
            ]
            overflowed = any(reply.error_kind == "context" for reply in replies)
            if not (
                overflowed and self._shorten(view, history.past_size(view, self._cut), "context")
            ):
                return list(map(answer_text, replies, requests))

    def _request(self, view: View, cue: str, start: str) -> Request:
        chat = history.chat(self._prompts, self._rules, view, self._cut, cue)
        return Request(chat, self._config.max_new_tokens, reply_start=start, seed=self._seed)

    def _shorten(self, view: View, size: int, cause: Literal["limit", "context"]) -> bool:
        before, self._cut = self._cut, history.halved(view, self._cut, size)
        if self._cut != before:
            self._shortenings.append(
                Shortening(
                    round=view.round,
                    role=view.role,
                    cause=cause,
                    play_through=self._cut.play,
                    postmortems_through=self._cut.postmortems,
                )
            )
        return self._cut != before
