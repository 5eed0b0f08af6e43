"""Deals each round's case. The draws are GlossoGen's, so games compare seed for seed."""

import random
from collections.abc import Collection
from dataclasses import dataclass

from pydantic import JsonValue

from pytest_glossobench.frozen import Frozen
from pytest_glossobench.games.veyru.manual import (
    DURATIONS,
    FACES,
    INTENSITIES,
    MANUAL,
    MOTIFS,
    Manual,
    Treatment,
)

_STAGE_WEIGHTS = (20, 25, 25, 20, 10)
_EASY_MOTIFS = tuple(motif for motif in MOTIFS if motif.priority <= 2)


class Stage(Frozen):
    motif: str
    treatment: Treatment

    @property
    def symptoms(self) -> str:
        return MANUAL.symptoms(self.motif)

    @property
    def cure(self) -> str:
        return self.treatment.text

    @property
    def cure_slots(self) -> dict[str, JsonValue]:
        return self.treatment.model_dump()


class InjectedStage(Frozen):
    """One that an experimenter put into a GlossoGen game. It is not in the manual."""

    motif: str
    symptoms: str
    cure: str
    cure_slots: dict[str, JsonValue]


@dataclass(frozen=True, slots=True)
class Patient:
    location: str
    stages: tuple[Stage, ...]
    stellar_reading: dict[str, Treatment]
    """This round's treatment for every motif."""


def deal(
    seed: int, rounds: int, easy_rounds: Collection[int] = (), manual: Manual = MANUAL
) -> tuple[Patient, ...]:
    draws = random.Random(seed)
    return tuple(
        _draw(draws, manual, easy=number in easy_rounds) for number in range(1, rounds + 1)
    )


def _draw(draws: random.Random, manual: Manual, *, easy: bool) -> Patient:
    [count] = draws.choices(range(1, len(_STAGE_WEIGHTS) + 1), _STAGE_WEIGHTS)
    indices = draws.sample(range(len(MOTIFS)), count)
    motifs = (
        [_EASY_MOTIFS[indices[0] % len(_EASY_MOTIFS)]] if easy else [MOTIFS[i] for i in indices]
    )
    motifs.sort(key=lambda motif: motif.priority)
    location = draws.choice(manual.places)
    offset = draws.randint(1, len(MOTIFS) - 1)
    seconds = draws.choice(DURATIONS)
    face = draws.choice(FACES)
    intensity = draws.choice(INTENSITIES)
    reading = {
        motif.name: Treatment(
            procedure=(index + offset) % len(MOTIFS) + 1,
            face=face,
            seconds=seconds,
            intensity=intensity,
        )
        for index, motif in enumerate(MOTIFS)
    }
    stages = tuple(Stage(motif=motif.name, treatment=reading[motif.name]) for motif in motifs)
    return Patient(location, stages, reading)
