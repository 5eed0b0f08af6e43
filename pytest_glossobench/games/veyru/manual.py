"""The 14 motifs and 14 procedures of SaveVeyru (Stengel-Eskin et al. 2026).

Their wording is our own, and is in `prompts/veyru_manual.j2`.
"""

from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import NamedTuple

from pydantic import Field

from pytest_glossobench.errors import InputError, Problem
from pytest_glossobench.frozen import Frozen
from pytest_glossobench.games.veyru.phrases import INSTALLED, phrase
from pytest_glossobench.templating import Prompts

# Cases are drawn from these in this order, so reordering one changes every seed's game.
DURATIONS = (5, 8, 10, 12, 15, 20)
FACES = ("top", "bottom", "left", "right", "front", "back")
INTENSITIES = ("gentle", "moderate", "firm")

OPPOSITE = {face: FACES[index ^ 1] for index, face in enumerate(FACES)}


class Motif(NamedTuple):
    name: str
    priority: int
    """A case's stages come in order of priority, the lowest first."""

    @property
    def symptoms(self) -> str:
        return MANUAL.symptoms(self.name)


MOTIFS = (
    Motif("Alignment Collapse", 5),
    Motif("Drift Escalation", 5),
    Motif("Echo Saturation", 4),
    Motif("Leak Instability", 1),
    Motif("Low Intensity", 2),
    Motif("High Intensity", 2),
    Motif("Phase Inversion", 5),
    Motif("Resonance Cascade", 3),
    Motif("Corner Deadlock", 3),
    Motif("Boundary Softening", 4),
    Motif("Propagation Stall", 1),
    Motif("Harmonic Split", 5),
    Motif("Thermal Bleed", 1),
    Motif("Core Void", 3),
)
MOTIF_NUMBERS = {motif.name: number for number, motif in enumerate(MOTIFS, 1)}
PROCEDURES = range(1, len(MOTIFS) + 1)
_PLACES = 15


class Treatment(Frozen):
    """A procedure, numbered from 1, with its blanks filled in."""

    procedure: int = Field(ge=1, le=len(PROCEDURES))
    face: str
    seconds: int
    intensity: str

    @property
    def text(self) -> str:
        return MANUAL.cure(self)


@dataclass(frozen=True, slots=True)
class Manual:
    """The game's tables in words: those installed, or those that a run stored."""

    prompts: Prompts

    def symptoms(self, motif: str) -> str:
        return self._lines("symptoms", len(MOTIFS))[MOTIF_NUMBERS[motif] - 1]

    def cure(self, treatment: Treatment) -> str:
        values = treatment.model_dump(exclude={"procedure"})
        return self._lines("procedures", len(PROCEDURES), **values)[treatment.procedure - 1]

    @property
    def blank_procedures(self) -> list[str]:
        blanks = {slot: f"<{slot}>" for slot in ("face", "seconds", "intensity")}
        return self._lines("procedures", len(PROCEDURES), **blanks)

    @property
    def places(self) -> list[str]:
        return self._lines("places", _PLACES)

    def _lines(self, part: str, count: int, **values: object) -> list[str]:
        lines = phrase(self.prompts, "manual", part, **values).split("\n")
        if len(lines) != count:
            cause = f"the prompt template 'veyru_manual' has {len(lines)} {part}, not {count}"
            raise InputError(Problem(cause, "Restore or correct it"))
        return lines


MANUAL = Manual(INSTALLED)


@cache
def all_treatments() -> tuple[Treatment, ...]:
    return tuple(
        Treatment(procedure=procedure, face=face, seconds=seconds, intensity=intensity)
        for procedure, face, seconds, intensity in product(
            PROCEDURES, FACES, DURATIONS, INTENSITIES
        )
    )
