"""One chain: each generation learns from part of the language before it, then names everything."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pytest_glossobench.frozen import Frozen
from pytest_glossobench.games.chain.config import Pressure
from pytest_glossobench.games.chain.players import Memory, Player
from pytest_glossobench.games.chain.together import together
from pytest_glossobench.metrics.seeded import seeded_order
from pytest_glossobench.models.dialogue import Dialogue


class Generation(Frozen):
    messages: tuple[str, ...]
    """One for each meaning."""
    shown: tuple[int, ...] = ()
    """The meanings whose messages its learner saw, from the generation before."""
    success: tuple[float, ...] = ()
    """The share of meanings that got across, in each round of the game."""


@dataclass(frozen=True)
class Transmission:
    """Its draws depend on the seed alone, so every learner and pressure meets the same ones."""

    player: Player
    pressure: Pressure
    seed: int
    bottleneck: int
    rounds: int
    foils: int

    def run(self, first: Sequence[str], generations: int) -> Dialogue[list[Generation]]:
        chain = [Generation(messages=tuple(first))]
        meanings = range(len(first))
        for number in range(1, generations + 1):
            label = f"generation {number}"
            taught = self._taught(chain[-1].messages, label)
            memory, success = Memory(dict(taught)), list[float]()
            if self.pressure == "game":
                partner = Memory({it: taught[it] for it in self._drawn(taught, f"{label} B")})
                for turn in range(1, self.rounds + 1):
                    pair = (memory, partner) if turn % 2 else (partner, memory)
                    success.append((yield from self._round(pair, meanings, f"{label}.{turn}")))
            messages = yield from self.player.speak(memory, meanings, label)
            shown = tuple(sorted(taught))
            chain.append(Generation(messages=tuple(messages), shown=shown, success=tuple(success)))
        return chain

    def _taught(self, messages: Sequence[str], label: str) -> dict[int, str]:
        taught: dict[int, str] = {}
        for meaning in self._drawn(range(len(messages)), label):
            if self.pressure != "filter" or messages[meaning] not in taught.values():
                taught[meaning] = messages[meaning]
            if len(taught) == self.bottleneck:
                break
        return taught

    def _round(self, pair: Sequence[Memory], meanings: range, label: str) -> Dialogue[float]:
        """Each names half of the meanings to the other. They learn the results when it is over."""
        halves, names = (meanings[::2], meanings[1::2]), (f"{label} A", f"{label} B")
        said = yield from together(map(self.player.speak, pair, halves, names))
        heard = [
            [(text, self._offered(it, meanings, label)) for it, text in zip(*each, strict=True)]
            for each in zip(halves, said, strict=True)
        ]
        picked = yield from together(map(self.player.listen, pair[::-1], heard, names[::-1]))
        wins = 0
        for played in zip(halves, said, picked, strict=True):
            for meaning, message, pick in zip(*played, strict=True):
                wins += pick == meaning
                _learn(pair, meaning, message, understood=pick == meaning)
        return wins / len(meanings)

    def _offered(self, meaning: int, meanings: range, label: str) -> list[int]:
        others = self._drawn((it for it in meanings if it != meaning), f"{label} {meaning}")
        return self._drawn([meaning, *others[: self.foils]], f"{label} {meaning} offered")

    def _drawn(self, meanings: Iterable[int], label: str) -> list[int]:
        return seeded_order(meanings, self.seed, lambda meaning: f"{label}:{meaning}")


def _learn(pair: Sequence[Memory], meaning: int, message: str, understood: bool) -> None:
    """Both keep the message, unless it failed and one of them has it for another meaning too."""
    others = (text for it in pair for known, text in it.messages.items() if known != meaning)
    given_up = not understood and message in others
    for memory in pair:
        if not given_up:
            memory.messages[meaning] = message
        elif memory.messages.get(meaning, message) == message:
            memory.messages.pop(meaning, None)
            memory.misread.setdefault(meaning, []).append(message)
