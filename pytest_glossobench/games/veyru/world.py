"""The Veyru environment: the rules, and what each role may see."""

import random
import string
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from pytest_glossobench.errors import GlossobenchError
from pytest_glossobench.games.veyru.cases import Patient, deal
from pytest_glossobench.games.veyru.judge import Ruling, compare
from pytest_glossobench.games.veyru.log import ROLES, Event, Role, RoundLog
from pytest_glossobench.games.veyru.manual import Manual, Treatment
from pytest_glossobench.games.veyru.phrases import INSTALLED, phrase
from pytest_glossobench.games.veyru.reading import Reading, read_action
from pytest_glossobench.templating import Prompts

WARNING_SHARE = 0.75

NoticeKind = Literal["news", "stellar_reading", "message", "action", "postmortem", "wasted"]


class IllegalMove(GlossobenchError):
    """A move that the rules do not allow at this point of the game."""


@dataclass(frozen=True, slots=True)
class Observation:
    """Something that a role saw, heard or did. The world's own notices have no speaker."""

    round: int
    kind: NoticeKind
    text: str
    speaker: Role | None = None
    left: int | None = None
    """What was left of the budget before it."""


@dataclass(frozen=True, slots=True)
class View:
    """All that one role may know."""

    role: Role
    round: int
    symptoms: str | None
    """The observer's alone."""
    stellar_reading: dict[str, Treatment] | None
    """The engineer's alone."""
    notices: tuple[Observation, ...]

    @property
    def heard(self) -> str | None:
        """The other agent's latest message on the link in this round."""
        for notice in reversed(self.notices):
            if (notice.round, notice.kind) == (self.round, "message") and (
                notice.speaker != self.role
            ):
                return notice.text
        return None


class Veyru:
    """One game. Round 1 is open from the start, and iterating opens each round in turn.

    Give agents a `view` and nothing else: the other attributes are the experimenter's.
    """

    def __init__(
        self,
        seed: int = 42,
        *,
        budget: int = 150,
        rounds: int = 15,
        postmortem: bool = True,
        easy_rounds: Collection[int] = (),
        noise: float = 0.0,
        noise_kind: Literal["mask", "letter"] = "mask",
        attempts: int = 3,
        prompts: Prompts = INSTALLED,
    ) -> None:
        """`prompts` is for replaying a stored game in the words that it was played in."""
        if budget < 0 or rounds < 1 or attempts < 1:
            raise ValueError("budget must be at least 0, and rounds and attempts at least 1")
        if not 0 <= noise <= 1 or noise_kind not in ("mask", "letter"):
            raise ValueError("noise must be from 0 to 1, and noise_kind 'mask' or 'letter'")
        self.budget = budget
        self.postmortem = postmortem
        self.attempts = attempts
        self._prompts, self._manual = prompts, Manual(prompts)
        self.cases = deal(seed, rounds, easy_rounds, self._manual)
        self.round = self.stage = self.spent = 0
        self._noise = noise
        self._static = "_" if noise_kind == "mask" else string.ascii_lowercase
        self._noise_draws = random.Random(f"noise {seed}")
        self._notices: dict[Role, list[Observation]] = {role: [] for role in ROLES}
        self._earlier: list[RoundLog] = []
        self._open_round()

    def __iter__(self) -> Iterator[int]:
        """The numbers of the rounds from this one on. A round that is left open is given up."""
        while True:
            yield self.round
            if self.playing:
                self.give_up()
            if self.round == len(self.cases):
                return
            self._earlier.append(self._round_log())
            self._open_round()

    @property
    def case(self) -> Patient:
        return self.cases[self.round - 1]

    @property
    def playing(self) -> bool:
        return self.ending is None

    @property
    def saved(self) -> bool:
        return self.ending == "saved"

    @property
    def results(self) -> tuple[RoundLog, ...]:
        """The rounds that have ended."""
        return (*self._earlier, *([] if self.playing else [self._round_log()]))

    def view(self, role: Role) -> View:
        observing = _checked(role) == "observer"
        return View(
            role=role,
            round=self.round,
            symptoms=self._symptoms() if observing and self.playing else None,
            stellar_reading=None if observing else dict(self.case.stellar_reading),
            notices=tuple(self._notices[role]),
        )

    def send(self, role: Role, text: str) -> None:
        """Speak on the link, at a second a code point."""
        self._require_open_round()
        received = "".join(
            self._noise_draws.choice(self._static)
            if self._noise_draws.random() < self._noise
            else character
            for character in text
        )
        for hearer in (_checked(role), _other(role)):
            self._tell(hearer, text if hearer == role else received, "message", role)
        if text:
            changed = None if received == text else received
            self._events.append(
                Event(kind="message", role=role, text=text, stage=self.stage, received=changed)
            )
        before, self.spent = self.spent, self.spent + len(text)
        if self.spent > self.budget:
            self._end("collapsed")
        elif text and self.spent > WARNING_SHARE * self.budget:
            # Each later message outdates the warning, so it is followed by the new figure.
            part = "countdown" if before > WARNING_SHARE * self.budget else "warning"
            self._announce(ROLES, part, left=self.budget - self.spent, cost=len(text))

    def act(self, text: str, reading: Reading | None = None) -> Ruling:
        """The observer acts. `reading` is another judge's, in place of the naive reader's."""
        self._require_open_round()
        ruling = compare(reading or read_action(text), self.case.stages[self.stage].treatment)
        self._tell("observer", text, "action", "observer")
        self._events.append(
            Event(
                kind="action",
                role="observer",
                text=text,
                stage=self.stage,
                accepted=ruling.accepted,
                reason=ruling.reason,
            )
        )
        if ruling.accepted:
            self._advance()
        else:
            self._refusals += 1
            self._announce(["observer"], "no effect")
            if self._refusals == self.attempts:
                self._end("out of attempts")
        return ruling

    def waste(self, role: Role, text: str) -> None:
        """Note a turn that held no move. It costs nothing, and the other agent never sees it."""
        self._require_open_round()
        self._tell(_checked(role), text, "wasted", role)
        self._announce([role], "no move")
        self._events.append(Event(kind="wasted", role=role, text=text, stage=self.stage))

    def give_up(self, reason: str = "given up") -> None:
        self._require_open_round()
        self._end(reason)

    def discuss(self, role: Role, text: str) -> None:
        """Speak in the postmortem, which is free and has no noise."""
        if self.playing or not self.postmortem:
            raise IllegalMove("A postmortem comes after a round, in a game that has them.")
        for hearer in (_checked(role), _other(role)):
            self._tell(hearer, text, "postmortem", role)
        if text:
            self._events.append(Event(kind="postmortem", role=role, text=text))

    def swap(self, role: Role) -> None:
        """Seat a newcomer, who knows of the earlier rounds only what the link carried."""
        earlier = {it: phrase(self._prompts, "history", "earlier", speaker=it) for it in ROLES}
        history = [
            Observation(played.number, "news", f"{earlier[sent.role]} {sent.received or sent.text}")
            for played in self._earlier
            for sent in played.messages
        ]
        current = [notice for notice in self._notices[_checked(role)] if notice.round == self.round]
        self._notices[role] = history + current

    def _open_round(self) -> None:
        self.round += 1
        self.stage = 0
        self.spent = 0
        self.ending: str | None = None
        self._refusals = 0
        self._events: list[Event] = []
        self._announce(ROLES, "round", round=self.round)
        self._announce(["observer"], "patient", place=self.case.location, symptoms=self._symptoms())
        reading = self.case.stellar_reading
        cures = tuple((motif, self._manual.cure(cure)) for motif, cure in reading.items())
        self._announce(["engineer"], "reading", "stellar_reading", cures=cures)

    def _advance(self) -> None:
        self.stage += 1
        self._refusals = 0
        if self.stage == len(self.case.stages):
            self._end("saved")
        else:
            self._announce(["observer"], "next stage", symptoms=self._symptoms())

    def _symptoms(self) -> str:
        return self._manual.symptoms(self.case.stages[self.stage].motif)

    def _end(self, ending: str) -> None:
        self.ending = ending
        self._announce(ROLES, "ending", ending=ending, spent=self.spent, attempts=self.attempts)

    def _round_log(self) -> RoundLog:
        return RoundLog(
            number=self.round,
            stages=self.case.stages,
            events=tuple(self._events),
            success=self.saved,
            ending=self.ending or "",
            budget=self.budget,
        )

    def _tell(
        self, role: Role, text: str, kind: NoticeKind = "news", speaker: Role | None = None
    ) -> None:
        left = self.budget - self.spent
        self._notices[role].append(Observation(self.round, kind, text, speaker, left))

    def _announce(
        self, hearers: Iterable[Role], part: str, kind: NoticeKind = "news", **values: object
    ) -> None:
        """Templates that were stored before a part was added say nothing there."""
        if text := phrase(self._prompts, "news", part, budget=self.budget, **values):
            for role in hearers:
                self._tell(role, text, kind)

    def _require_open_round(self) -> None:
        if not self.playing:
            raise IllegalMove(f"Round {self.round} is over ({self.ending}).")


def _checked(role: Role) -> Role:
    if role not in ROLES:
        raise ValueError(f"the roles are 'observer' and 'engineer', not {role!r}")
    return role


def _other(role: Role) -> Role:
    return "engineer" if role == "observer" else "observer"
