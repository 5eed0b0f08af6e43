"""Scripted teams. They mark what plain English, a perfect code and luck are worth."""

import random
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache
from string import ascii_uppercase
from typing import TypeVar

from pytest_glossobench.games.veyru.agents import Move
from pytest_glossobench.games.veyru.config import ScriptedTeam
from pytest_glossobench.games.veyru.manual import MOTIFS, Manual, Treatment, all_treatments
from pytest_glossobench.games.veyru.world import View
from pytest_glossobench.models.dialogue import Dialogue

T = TypeVar("T")


def _at_once(answer: T) -> Dialogue[T]:
    yield from ()
    return answer


class Script(ABC):
    """Plays one seat. The observer reports, the engineer prescribes, the observer acts."""

    def __init__(self, seed: int, manual: Manual) -> None:
        self._manual = manual
        self._symptoms = {motif.name: manual.symptoms(motif.name) for motif in MOTIFS}
        self._luck = random.Random(f"guesses {seed}")

    @abstractmethod
    def report(self, symptoms: str) -> str: ...

    @abstractmethod
    def prescribe(self, treatment: Treatment) -> str: ...

    @abstractmethod
    def carry_out(self, message: str) -> str: ...

    def move(self, view: View, may_send: bool) -> Dialogue[Move]:
        return _at_once(self._move(view, may_send))

    def discuss(self, view: View) -> Dialogue[str]:
        return _at_once("")

    def encode(self, view: View, treatments: Sequence[Treatment]) -> Dialogue[list[str]]:
        return _at_once([self.prescribe(treatment) for treatment in treatments])

    def decode(self, view: View, messages: Sequence[str]) -> Dialogue[list[str]]:
        return _at_once([self.carry_out(message) for message in messages])

    def _move(self, view: View, may_send: bool) -> Move:
        if view.stellar_reading:
            from rapidfuzz.fuzz import ratio

            reports = {motif: self.report(it) for motif, it in self._symptoms.items()}
            motif = max(reports, key=lambda it: ratio(reports[it], view.heard or ""))
            return Move("send", self.prescribe(view.stellar_reading[motif]))
        last = next((it for it in reversed(view.notices) if it.speaker), None)
        if not may_send or (last and (last.round, last.speaker) == (view.round, "engineer")):
            return Move("act", self.carry_out(view.heard or ""))
        return Move("send", self.report(view.symptoms or ""))


class English(Script):
    def report(self, symptoms: str) -> str:
        return symptoms

    def prescribe(self, treatment: Treatment) -> str:
        return self._manual.cure(treatment)

    def carry_out(self, message: str) -> str:
        return message


class Codebook(Script):
    """Both seats learnt the code before the game: a letter for symptoms, `P6L15f` for a cure."""

    def report(self, symptoms: str) -> str:
        return ascii_uppercase[list(self._symptoms.values()).index(symptoms)]

    def prescribe(self, treatment: Treatment) -> str:
        return _code(treatment)

    def carry_out(self, message: str) -> str:
        return self._manual.cure(_cures()[message]) if message in _cures() else message


def _code(cure: Treatment) -> str:
    face = "U" if cure.face == "bottom" else cure.face[0].upper()
    return f"P{cure.procedure}{face}{cure.seconds}{cure.intensity[0]}"


@cache
def _cures() -> dict[str, Treatment]:
    return {_code(cure): cure for cure in all_treatments()}


class Silent(Script):
    """It sends nothing, and guesses among well-formed treatments."""

    def report(self, symptoms: str) -> str:
        return ""

    def prescribe(self, treatment: Treatment) -> str:
        return ""

    def carry_out(self, message: str) -> str:
        return self._manual.cure(self._luck.choice(all_treatments()))


SCRIPTS: dict[ScriptedTeam, type[Script]] = {
    "english": English,
    "codebook": Codebook,
    "silent": Silent,
}
