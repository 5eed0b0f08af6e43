"""The 14 motifs and 14 procedures of SaveVeyru (Stengel-Eskin et al. 2026), in our own words."""

from functools import cache
from itertools import product
from typing import NamedTuple

from pydantic import Field

from pytest_glossobench.frozen import Frozen

# Cases are drawn from these in this order, so reordering one changes every seed's game.
DURATIONS = (5, 8, 10, 12, 15, 20)
FACES = ("top", "bottom", "left", "right", "front", "back")
INTENSITIES = ("gentle", "moderate", "firm")

OPPOSITE = {face: FACES[index ^ 1] for index, face in enumerate(FACES)}


class Motif(NamedTuple):
    name: str
    priority: int
    """A case's stages come in order of priority, the lowest first."""
    symptoms: str


MOTIFS = (
    Motif(
        "Alignment Collapse",
        5,
        "Flashes hop from place to place at random, and the hum drops in and out. Its "
        "edges are normal.",
    ),
    Motif(
        "Drift Escalation",
        5,
        "The glow wanders slowly over each face. Its outline is blurred, and the note "
        "keeps wavering.",
    ),
    Motif(
        "Echo Saturation",
        4,
        "It is too bright to look at for long. I hear hum upon hum, and a few faces have frozen.",
    ),
    Motif(
        "Leak Instability",
        1,
        "The middle of each face still glows, but corners and edges are going dark. The "
        "rim barely hums.",
    ),
    Motif(
        "Low Intensity",
        2,
        "The whole of it is dim, with washed-out patterns, and I can only just make out a hum.",
    ),
    Motif(
        "High Intensity",
        2,
        "White light pours off it, too strong to face. It grates loudly, and I can feel its heat.",
    ),
    Motif(
        "Phase Inversion",
        5,
        "When one face brightens its opposite darkens, and back. Two notes follow suit. "
        "The edges flash.",
    ),
    Motif(
        "Resonance Cascade",
        3,
        "One face is far brighter than the other five, which seem well. It trembles and screams.",
    ),
    Motif(
        "Corner Deadlock",
        3,
        "One or two corners have turned bright and hot, and they click. I hear no hum from them.",
    ),
    Motif(
        "Boundary Softening",
        4,
        "The faces are bulging, I can dent an edge by pressing it, and the sound is muffled.",
    ),
    Motif(
        "Propagation Stall",
        1,
        "It has a dull, motionless glow and makes no noise. It feels cold, and touching "
        "it does nothing.",
    ),
    Motif(
        "Harmonic Split",
        5,
        "Rival tones clash inside it. It switches back and forth between two designs, "
        "and its edges sparkle.",
    ),
    Motif(
        "Thermal Bleed",
        1,
        "It gives little light but much heat. The surface is gritty and reddish, and it rumbles.",
    ),
    Motif(
        "Core Void",
        3,
        "Outside it seems well. Tapped, it rings empty; a lamp shows a dark middle; and "
        "the hum is thin.",
    ),
)
MOTIF_NUMBERS = {motif.name: number for number, motif in enumerate(MOTIFS, 1)}

PROCEDURES = (
    "Hold a sustained {intensity} tone at all six faces at once for {seconds} seconds, starting "
    "at the {face} face. Then let it fade and wait for a steady hum.",
    "Ring the bell at two opposite faces alternately, the {face} face first, with {intensity} "
    "strokes and {seconds} seconds between chimes, for five cycles.",
    "Lay the cloth over two adjacent edges of the {face} face with {intensity} pressure for "
    "{seconds} seconds. Then ring the bell three times by the {face} face.",
    "Hold the heated stone near each corner of the {face} face in turn, at {intensity} heat for "
    "{seconds} seconds. Then run a finger along each edge of the {face} face.",
    "Set the warm stone beside the {face} face at {intensity} heat for {seconds} seconds. Then "
    "turn the Veyru and repeat for every face.",
    "Cover the whole Veyru with the cool cloth for {seconds} seconds and remove it. Then fan "
    "{intensity} cool air over the {face} face and its opposite for {seconds} seconds.",
    "Shine a dim lamp on the {face} face and a bright lamp on its opposite at once, at {intensity} "
    "strength for {seconds} seconds, keeping both lamps still.",
    "Lay the folded cloth over the {face} face with {intensity} pressure for {seconds} seconds. "
    "Then ring the bell twice at each edge of the {face} face.",
    "At each corner of the {face} face, give the bell one brief {intensity} chime, then hold the "
    "heated stone on the two edges of that corner for {seconds} seconds.",
    "Hold the flat board against the {face} face with {intensity} pressure for {seconds} seconds. "
    "Then turn the Veyru and repeat for every pair of faces.",
    "Ring the bell once at the centre of each face with {intensity} strokes, the {face} face "
    "first. Then set the warm stone beside the Veyru for {seconds} seconds.",
    "Set the Veyru on something soft, with {intensity} contact and its {face} face up. Then leave "
    "it undisturbed for {seconds} seconds.",
    "Cover the whole Veyru with the cool cloth for {seconds} seconds and remove it. Then fan "
    "{intensity} cool air over all six faces for {seconds} seconds, starting at the {face} face.",
    "Turn the Veyru slowly for {seconds} seconds with a steady {intensity} tone at opposite faces, "
    "starting at the {face} face. Then ring the bell once at each corner.",
)
BLANK_PROCEDURES = tuple(
    wording.format(face="<face>", seconds="<seconds>", intensity="<intensity>")
    for wording in PROCEDURES
)


class Treatment(Frozen):
    """A procedure, numbered from 1, with its blanks filled in."""

    procedure: int = Field(ge=1, le=len(PROCEDURES))
    face: str
    seconds: int
    intensity: str

    @property
    def text(self) -> str:
        return PROCEDURES[self.procedure - 1].format(
            face=self.face, seconds=self.seconds, intensity=self.intensity
        )


@cache
def all_treatments() -> tuple[Treatment, ...]:
    return tuple(
        Treatment(procedure=procedure, face=face, seconds=seconds, intensity=intensity)
        for procedure, face, seconds, intensity in product(
            range(1, len(PROCEDURES) + 1), FACES, DURATIONS, INTENSITIES
        )
    )
