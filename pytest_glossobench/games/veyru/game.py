"""Plays a game from its first round to its probes, as a dialogue with no side effects."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, cycle, islice

from pytest_glossobench.games.veyru.agents import Agent, parse_remark
from pytest_glossobench.games.veyru.config import Swap, VeyruConfig
from pytest_glossobench.games.veyru.judge import compare, reading_of, reading_request
from pytest_glossobench.games.veyru.log import ROLES, Probe, Role, RoundLog
from pytest_glossobench.games.veyru.manual import Treatment, all_treatments
from pytest_glossobench.games.veyru.reading import Reading, read_action
from pytest_glossobench.games.veyru.world import Veyru
from pytest_glossobench.language.language import SCORING_VERSION
from pytest_glossobench.models.dialogue import Ask, Dialogue
from pytest_glossobench.templating import Prompts

JUDGE = "judge"


@dataclass
class Game:
    world: Veyru
    config: VeyruConfig
    prompts: Prompts
    agents: dict[Role, Agent]
    swap: tuple[Swap, Agent] | None = None
    """With the newcomer."""
    scoring_version: int = SCORING_VERSION
    """Version 1 took turns with nothing left, had no END, and had a laxer naive reader."""
    _readings: Iterator[int] = field(default_factory=count, init=False)

    def play(self) -> Dialogue[tuple[RoundLog, ...]]:
        discussing = self.world.postmortem
        for number in self.world:
            if self.swap and self.swap[0].round == number:
                swap, newcomer = self.swap
                self.agents[swap.seat] = newcomer
                self.world.swap(swap.seat)
                discussing &= swap.postmortem
            yield from self._round()
            if discussing:
                yield from self._postmortem()
        return self.world.results

    def probe(self, seed: int) -> Dialogue[tuple[Probe, ...]]:
        """Each probe starts from the end of the game, so none learns from another."""
        treatments = unseen_treatments(self.world.results, self.config.probes, seed)
        if not treatments:
            return ()
        messages = yield from self.agents["engineer"].encode(
            self.world.view("engineer"), treatments
        )
        actions = yield from self.agents["observer"].decode(self.world.view("observer"), messages)
        rulings = map(compare, (yield from self._read(actions)), treatments)
        return tuple(
            Probe(treatment=due, message=sent, action=done, success=it.accepted, reason=it.reason)
            for due, sent, done, it in zip(treatments, messages, actions, rulings, strict=True)
        )

    def _round(self) -> Dialogue[None]:
        """Sending passes the turn; acting, or wasting it, does not."""
        world, speakers = self.world, cycle(ROLES)
        role, turns = next(speakers), 0
        while world.playing and turns < self.config.turns:
            may_send = world.spent < world.budget or self.scoring_version == 1
            role = role if may_send else "observer"
            move = yield from self.agents[role].move(world.view(role), may_send)
            turns += 1
            if move.kind == "send":
                world.send(role, move.text)
                role = next(speakers)
            elif move.kind == "act" and role == "observer":
                [reading] = yield from self._read([move.text])
                if world.act(move.text, reading):
                    turns = 0
            else:
                world.waste(role, move.text)
        if world.playing:
            world.give_up("out of turns")

    def _postmortem(self) -> Dialogue[None]:
        for turn, role in enumerate(islice(cycle(reversed(ROLES)), self.config.postmortem_turns)):
            reply = yield from self.agents[role].discuss(self.world.view(role))
            if self.scoring_version > 1:
                remark = parse_remark(reply)
                self.world.discuss(role, remark.text)
                if remark.closes and turn:
                    return
            elif reply:
                self.world.discuss(role, reply)

    def _read(self, actions: Sequence[str]) -> Dialogue[list[Reading]]:
        if not self.config.judge:
            return [read_action(action, self.scoring_version) for action in actions]
        requests = [reading_request(self.prompts, action) for action in actions]
        replies = yield [Ask(JUDGE, f"judge {next(self._readings)}", it) for it in requests]
        pairs = zip(replies, requests, strict=True)
        return [reading_of(reply, request, self.scoring_version) for reply, request in pairs]


def unseen_treatments(rounds: Sequence[RoundLog], how_many: int, seed: int) -> list[Treatment]:
    """New combinations, made of parts that the team has met wherever there are enough such."""
    dealt = {tuple(stage.cure_slots.items()) for played in rounds for stage in played.stages}
    met = {
        part
        for played in rounds
        for event in played.events
        if event.stage is not None
        for part in played.stages[event.stage].cure_slots.items()
    }
    unseen = [treatment for treatment in all_treatments() if tuple(treatment) not in dealt]
    random.Random(f"probes {seed}").shuffle(unseen)
    return sorted(unseen, key=lambda treatment: len(set(treatment) - met))[:how_many]
