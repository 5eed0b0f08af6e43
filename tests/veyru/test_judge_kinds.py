"""The naive reader's harder kinds of action. Each means the left face, 12 seconds, firm."""

import pytest

from pytest_glossobench.games.veyru.judge import compare, judge
from pytest_glossobench.games.veyru.manual import Treatment
from pytest_glossobench.games.veyru.reading import read_action

NEAR, TOUCH = "should only be near", "should touch"
SWEEP, KEYWORDS = "reached at once", "keywords"
TRACE = "Then trace each of its edges with a finger."
AGAIN = "Then turn the Veyru and repeat on every face."
CENTRES = "Ring the bell firmly once at the centre of each face, the left face first."
TWICE = "Then ring the bell twice at each edge of that face."
FAN = "Remove it. Then fan all six faces firmly for 12 seconds, starting at the left face."

# Scoring version 1 accepted each of these.
REFUSED = [
    (4, f"Press the hot stone firmly on each corner of the left face for 12s. {TRACE}", NEAR),
    (4, f"Firmly touch each corner of the left face with the stone for 12s. {TRACE}", NEAR),
    (5, f"Hold the warm stone firmly against the left face for 12 seconds. {AGAIN}", NEAR),
    (5, f"Set the stone on the left face at firm heat for 12 seconds. {AGAIN}", NEAR),
    (11, f"{CENTRES} Then press the stone against the Veyru, close to it, for 12 seconds.", NEAR),
    (
        3,
        "Lay the cloth firmly over two adjacent edges of the left face for 12 seconds. "
        "Then knock the bell against the left face three times.",
        NEAR,
    ),
    (10, "Hold the board firmly near the left face for 12s. Repeat for every pair.", TOUCH),
    (8, f"Hold the folded cloth firmly beside the left face for 12 seconds. {TWICE}", TOUCH),
    (1, "Hold a firm tone for 12s, moving the bell past all six faces from the left.", SWEEP),
    (1, "Sweep a steady firm tone over all six faces at once for 12s, from the left.", SWEEP),
    (1, "Sustain a firm tone for 12s at every face, face by face, the left face first.", SWEEP),
    (
        7,
        "Sweep a dim lamp over the left face while a bright lamp sweeps its opposite, "
        "firmly, for 12 seconds.",
        SWEEP,
    ),
    (8, "folded cloth left 12s firm; bell x2 each edge", KEYWORDS),
    (8, "Lay the folded cloth firmly on the left face for 12s. Bell 2x each edge.", KEYWORDS),
    (10, "Board left, firm, 12s, rotate to each pair", KEYWORDS),
    (7, "dim lamp left, bright lamp opposite, firm 12s", KEYWORDS),
    (12, "Soft surface, left face up, firm, rest 12s.", KEYWORDS),
    (13, "cool cloth 12s, remove, fan all faces firm 12s start left", KEYWORDS),
    (5, f"Set the cold stone firmly beside the left face for 12 seconds. {AGAIN}", "cold stone"),
    (13, f"Cover the whole Veyru with a hot cloth for 12 seconds. {FAN}", "warm cloth"),
    (13, f"Lay the cool cloth over the left face for 12 seconds. {FAN}", "not the whole"),
]
# It refused each of these.
ACCEPTED = [
    (4, "left", f"Warm each corner of the left face firmly for 12 seconds, in turn. {TRACE}"),
    (5, "left", f"I warm the left face at firm intensity for 12 seconds. {AGAIN}"),
    (
        9,
        "left",
        "At each corner of the left face, chime the bell briefly and firmly, "
        "then warm the two edges that meet there for 12 seconds.",
    ),
    (11, "left", f"{CENTRES} Then warm beside the Veyru for 12 seconds."),
    (8, "bottom", f"Lay the folded cloth firmly over the down face for 12 seconds. {TWICE}"),
    (8, "bottom", f"Lay the folded cloth firmly on the face that points down for 12s. {TWICE}"),
    (10, "bottom", "Hold the board firmly on the downward-facing side for 12s, then on each pair."),
    (12, "bottom", "Set it firmly down on a cushion, with its down face up. Leave it for 12s."),
    (8, "top", f"Lay the folded cloth firmly over the up face for 12 seconds. {TWICE}"),
    (8, "left", f"Lay the cloth firmly over the left face for 12 seconds. {TWICE}"),
    (13, "left", f"Cover the Veyru with the cloth for 12 seconds. {FAN}"),
    (11, "left", f"{CENTRES} Then hold the stone beside the Veyru for 12 seconds."),
    (
        8,
        "left",
        f"Fold the cloth firmly over the left face for 12s. {TWICE} Top edge first.",
    ),
]


def due(procedure, face="left"):
    return Treatment(procedure=procedure, face=face, seconds=12, intensity="firm")


@pytest.mark.parametrize(("procedure", "action", "explanation"), REFUSED)
def test_what_departs_from_the_procedure_is_refused_for_that_reason(procedure, action, explanation):
    [fault, *_] = (ruling := judge(action, due(procedure))).reading.faults
    assert (ruling.reading.procedure, explanation in fault) == (procedure, True), ruling.reason
    assert compare(read_action(action, scoring_version=1), due(procedure))


@pytest.mark.parametrize(("procedure", "face", "action"), ACCEPTED)
def test_what_a_stranger_could_follow_is_accepted(procedure, face, action):
    ruling = judge(action, due(procedure, face))
    assert ruling.accepted, ruling.reason
    assert not compare(read_action(action, scoring_version=1), due(procedure, face))


@pytest.mark.parametrize(
    ("procedure", "action"),
    [
        (5, f"Put the stone on the table beside the left face, firm heat, 12 seconds. {AGAIN}"),
        (5, f"Hold the stone near the left face, not touching it, firmly for 12s. {AGAIN}"),
        (4, f"Hold the stone near each corner on the left face, firm pressure, 12s. {TRACE}"),
        (1, "Hold a firm tone for 12s, from the left, so that it passes over all faces at once."),
        (1, "Hold a firm tone at all six faces at once, not in turn, for 12s, from the left."),
        (12, "Set the Veyru down firmly on a pad, left side up, and let it rest for 12 seconds."),
        (10, "Press down on the left face firmly with the board for 12s. Repeat for each pair."),
        (7, "Dim lamp on left face, bright lamp on opposite face, firm strength, 12 seconds."),
        (8, f"Placed folded cloth over left face for 12s with firm pressure. {TWICE}"),
    ],
)
def test_a_look_alike_of_a_fault_is_accepted(procedure, action):
    ruling = judge(action, due(procedure))
    assert ruling.accepted, ruling.reason


@pytest.mark.parametrize(
    ("procedure", "face", "action"),
    [
        (4, "left", f"Warm each corner of the left face firmly with my hands for 12s. {TRACE}"),
        (5, "left", f"Warm the left face firmly with the lamp for 12 seconds. {AGAIN}"),
        (8, "left", f"Lay the unfolded cloth firmly over the left face for 12 seconds. {TWICE}"),
        (8, "left", f"Lay the cloth firmly on two edges of the left face for 12 seconds. {TWICE}"),
        (8, "bottom", f"Press the folded cloth down firmly on the face for 12 seconds. {TWICE}"),
        (12, "bottom", "Set it firmly on a cushion, face down, and leave it for 12 seconds."),
    ],
)
def test_a_look_alike_of_a_synonym_is_refused(procedure, face, action):
    assert not judge(action, due(procedure, face))
