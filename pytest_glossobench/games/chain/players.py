"""Who takes part in a chain: the built-in learner, or a model. Meanings are given by index."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from pytest_glossobench.games.chain.together import together
from pytest_glossobench.language.cases import Row
from pytest_glossobench.learner.meanings import Meaning, Periods
from pytest_glossobench.learner.speaker import Learner
from pytest_glossobench.learner.spelling import Spelling
from pytest_glossobench.metrics.similarity import edit_similarity
from pytest_glossobench.models.dialogue import Ask, Dialogue
from pytest_glossobench.models.request import Message, Request
from pytest_glossobench.modes.choosing.weighing import LETTERED, Example, Method, Weigher
from pytest_glossobench.modes.prompting import fewshot
from pytest_glossobench.templating import Prompts

SEAT = "learner"
PROMPT_FILES = (
    *fewshot.template_files(),
    LETTERED,
    *(Path(__file__).with_name("prompts") / f"chain_{name}.j2" for name in ("lesson", "misread")),
)

Heard = tuple[str, Sequence[int]]
"""A message, and the meanings to pick from."""


@dataclass
class Memory:
    """All that one learner knows."""

    messages: dict[int, str]
    misread: dict[int, list[str]] = field(default_factory=dict)
    """What it said for a meaning in the game, and was not understood."""


class Player(ABC):
    """It holds no state, so that one can stand for every learner of a chain."""

    @abstractmethod
    def speak(self, memory: Memory, meanings: Sequence[int], label: str) -> Dialogue[list[str]]: ...

    @abstractmethod
    def listen(self, memory: Memory, heard: Sequence[Heard], label: str) -> Dialogue[list[int]]:
        """The meaning that it picks for each message. Of equals, the first."""


class BuiltinPlayer(Player):
    def __init__(self, rows: Sequence[Row], periods: Periods) -> None:
        self._meanings = [Meaning.of(row.meaning, row.meaning_slots) for row in rows]
        self._periods, self._spelling = periods, Spelling()
        self._learners: dict[tuple[tuple[int, str], ...], Learner] = {}

    def speak(self, memory: Memory, meanings: Sequence[int], label: str) -> Dialogue[list[str]]:
        yield from ()
        return [self._spelling.read(self._say(memory, meaning)) for meaning in meanings]

    def listen(self, memory: Memory, heard: Sequence[Heard], label: str) -> Dialogue[list[int]]:
        yield from ()
        own = [self._say(memory, meaning) for meaning in range(len(self._meanings))]
        return [
            max(offered, key=lambda it: edit_similarity(self._spelling.write(message), own[it]))
            for message, offered in heard
        ]

    def _say(self, memory: Memory, meaning: int) -> str:
        if (known := tuple(memory.messages.items())) not in self._learners:
            examples = [(self._meanings[it], self._spelling.write(text)) for it, text in known]
            self._learners[known] = Learner(examples, self._periods)
        avoid = set()
        if meaning in memory.misread and meaning not in memory.messages:
            avoid = {
                *map(self._spelling.write, (*memory.misread[meaning], *memory.messages.values()))
            }
        return self._learners[known].say(self._meanings[meaning], avoid)


@dataclass(frozen=True)
class ModelPlayer(Player):
    rows: Sequence[Row]
    prompts: Prompts
    method: Method
    grammar: str
    first_messages: Sequence[str]
    """Generation 0, which sets how long a reply may be."""
    seed: int

    def speak(self, memory: Memory, meanings: Sequence[int], label: str) -> Dialogue[list[str]]:
        system = self.prompts.render("chain_lesson", speaks=True, examples=[])
        shown = [(self._question(it), text) for it, text in memory.messages.items()]
        opening = fewshot.lesson(system, shown)
        requests = [
            Request(
                (*opening, Message("user", self._question(it, memory.misread.get(it, ())))),
                fewshot.token_limit(self.first_messages),
                fewshot.stops(self.first_messages),
                seed=self.seed,
                grammar=self.grammar,
            )
            for it in meanings
        ]
        replies = yield [
            Ask(SEAT, f"{label} says {self.rows[it].id}", request)
            for it, request in zip(meanings, requests, strict=True)
        ]
        return list(map(fewshot.plain_answer, replies, requests))

    def listen(self, memory: Memory, heard: Sequence[Heard], label: str) -> Dialogue[list[int]]:
        turn = partial(fewshot.message_turn, self.prompts)
        weigher = Weigher.taught(
            SEAT,
            self.method,
            self.prompts,
            partial(self.prompts.render, "chain_lesson", speaks=False),
            [Example(it, turn(it), self.rows[at].meaning) for at, it in memory.messages.items()],
            blank=turn("?"),
            seed=self.seed,
        )
        weights = yield from together(
            weigher.weigh(
                turn(message),
                [self.rows[it].meaning for it in offered],
                f"{label} hears {place}",
            )
            for place, (message, offered) in enumerate(heard, 1)
        )
        return [it[each.first or 0] for (_, it), each in zip(heard, weights, strict=True)]

    def _question(self, meaning: int, misread: Sequence[str] = ()) -> str:
        turn = fewshot.meaning_turn(self.prompts, self.rows[meaning].meaning)
        if not misread:
            return turn
        return f"{self.prompts.render('chain_misread', misread=[*misread])}\n{turn}"
