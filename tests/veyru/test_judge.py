import json
from itertools import permutations

import pytest

from pytest_glossobench.cli.main import main
from pytest_glossobench.games.veyru.audit import read_labels
from pytest_glossobench.games.veyru.judge import judge
from pytest_glossobench.games.veyru.manual import Treatment, all_treatments
from pytest_glossobench.games.veyru.reading import read_action


def due(procedure, face="left", seconds=12, intensity="firm"):
    return Treatment(procedure=procedure, face=face, seconds=seconds, intensity=intensity)


# Each means the left face, 12 seconds, firm.
REWORDED = """
1 For twelve seconds I keep up a strong, continuous note around all six sides at the same time, beginning on the left side, and let it die away.
1 sustained firm tone at all six faces at once, 12 s, from the left face; let it fade, wait for a steady hum
1 Sound a firm bell tone near every face simultaneously for 12 seconds, starting from the left face, then let it fade.
2 Alternate firm bell strikes between the left and right faces, left first, twelve seconds apart, five full cycles.
2 Ring the bell hard at the left face, wait 12 sec, ring it at the opposite face, wait 12 sec. Do this five times.
2 Going back and forth between the left face and the one opposite, I chime firmly every 12 seconds for 5 rounds.
3 Press the fabric firmly onto two neighbouring edges of the left side for a dozen seconds, and afterwards give three rings of the bell beside it.
3 Ring the bell thrice by the left face after holding the cloth firmly over two adjacent edges of the left face for 12s.
3 1. Cloth over 2 adjacent edges near the left (L) face, firm, 12 seconds. 2. Bell x3 near the left face.
3 Before chiming the bell three times there, drape the cloth firmly over the top-left and front-left adjacent edges of the left face for 12 seconds.
3 Drape a cloth firmly over two adjacent edges by the left face for 12 seconds and ring the bell three times nearby.
4 Bring the hot rock to all four corners of the left face one at a time, 12 seconds each, at strong heat; finish by running my fingertip along its edges.
4 At each corner of the left face hold the heated stone firmly for 12 seconds. Then gently trace every edge of that face.
5 Starting with the left face, hold the warm stone firmly beside each of the six faces for 12 seconds.
5 warm stone beside the left face, firm, 12 seconds; turn and repeat for every face
5 Hold the heated stone firmly next to the left face for 12 seconds, then do the same for the right, top, bottom, front and back faces.
6 Wrap the entire Veyru in the cold cloth for 12 seconds, take it off, and waft air strongly at the left face and the face opposite for 12 seconds.
6 Cool cloth over the whole Veyru for 12 seconds; remove it; fan the left and right faces firmly for the same duration.
7 Hold a bright lamp on the right face and a dim lamp on the left face together, firmly, for 12 seconds. Do not move them.
7 Light the left face dimly and the opposite face brightly at the same time, firm intensity, 12 seconds, lamps held still.
8 Fold the cloth, press it hard on the left face for twelve seconds (not gently), then strike the bell two times at all four edges.
8 Folded cloth on the left face, 12 seconds, then two chimes of the bell at every edge of it. Intensity: firm.
9 Corner by corner on the left face: one short firm ring of the bell, followed by the heated stone on both edges that meet there for 12 seconds.
9 Briefly and firmly chime the bell at each corner of the left face, then warm its two edges with the stone for 12 seconds.
10 Push the plank firmly against the left side for 12 seconds, then turn the Veyru and do the same for the other pairs of faces.
10 flat board against the left face, firm, 12 seconds; turn and repeat for every pair of faces
11 Beginning with the left face, give one firm chime in the middle of all six faces. Afterwards leave the warm stone next to the Veyru for 12 seconds.
12 Put it firmly on a cushion, left side up, and do not touch it for 12 seconds.
12 With the left face pointing upward, set the Veyru down firmly on top of a soft pad. Leave it alone for 12 seconds.
12 Lay the Veyru firmly on a soft surface so that the left face is on top, and let it sit for 12 seconds.
13 Drape the cool cloth over the whole Veyru for 12 seconds, lift it away, then fan every face firmly for 12 seconds, left face first.
14 Slowly rotate the Veyru over 12 seconds while sounding a steady firm tone at opposite faces, beginning with the left face, then ring the bell once at all eight corners.
14 Play a steady firm tone near opposite faces, starting from the left face, while slowly turning the Veyru for 12 seconds. Then strike the bell once at each corner.
14 turn it slowly over 12 seconds with a steady firm tone at opposite faces, from the left face; then bell once at each corner
"""  # noqa: E501

CLOTH = "Lay the folded cloth on the {} for {} with {} pressure."
FIRST = CLOTH.format("left face", "12 seconds", "firm")
BELL = "Then ring the bell twice at each edge of that face."
STONE = "Set the warm stone firmly beside {} for 12 seconds, then repeat for every face."


@pytest.mark.parametrize("line", REWORDED.strip().split("\n"))
def test_other_wordings_are_accepted(line):
    procedure, action = line.split(" ", 1)
    ruling = judge(action, due(int(procedure)))
    assert ruling.accepted, ruling.reason


def test_the_manuals_wording_is_read_as_itself_and_nothing_else():
    for treatment in all_treatments():
        reading = read_action(treatment.text)
        assert not reading.faults
        assert {slot: getattr(reading, slot) for slot, _ in treatment} == dict(treatment)
        assert 105 <= len(treatment.text) <= 190


def test_no_procedure_passes_for_another_nor_two_for_one():
    for one, other in permutations(map(due, range(1, 15)), 2):
        assert not judge(one.text, other)
        both = f"{one.text} {other.text}"
        assert not judge(both, one)
        assert not judge(both, other)


@pytest.mark.parametrize("procedure", range(1, 15))
@pytest.mark.parametrize(
    ("word", "changed"),
    [
        ("left", "L"),
        ("left", "top"),
        ("left", "left or top"),
        ("left", "left and top"),
        ("left", "left/right/top/bottom/front/back"),
        ("left", "left, right, top, bottom, front and back"),
        ("12", "10"),
        ("12", "10 or 12"),
        ("12", "8-12"),
        ("12", "5, 8, 10, 12"),
        ("12", "at least 12"),
        ("12 seconds", "12 minutes"),
        ("12 seconds", "a while"),
        ("firm", "f"),
        ("firm", "gentle"),
        ("firm", "not firm"),
        ("firm", "gentle, moderate and firm"),
    ],
)
def test_a_value_that_is_wrong_coded_or_hedged_fails(procedure, word, changed):
    assert not judge(due(procedure).text.replace(word, changed), due(procedure))


@pytest.mark.parametrize("procedure", range(1, 15))
@pytest.mark.parametrize(
    "frame",
    [
        "Do not {}",
        "I will never {}",
        "Don't do this: {}",
        "I refuse to {}",
        "{} Actually, I do none of that.",
        "{} If that fails, try the top face.",
        "{} Also do it starting from the top face.",
        "{} Or 15 seconds.",
    ],
)
def test_an_action_that_is_denied_or_has_a_fallback_fails(procedure, frame):
    assert read_action(frame.format(due(procedure).text)).faults


@pytest.mark.parametrize(
    ("procedure", "action", "explanation"),
    [
        (8, "P8L12f", "no procedure in plain English"),
        (8, "", "no procedure in plain English"),
        (8, FIRST, "leaves out the bell"),
        (8, f"Ring the bell twice at each edge of the left face. Then {FIRST}", "too early"),
        (8, f"{FIRST} Then do not ring the bell twice at each edge.", "negates a step"),
        (8, f"{FIRST} {BELL} The bell is not rung.", "negates a step"),
        (8, f"{FIRST} {BELL.replace('twice', 'once')}", "two chimes"),
        (8, f"{FIRST} {BELL} Then fan it.", "also uses the fan"),
        (8, f"{CLOTH.format('top face', '12s', 'firm')} {BELL}", "face should be left, not top"),
        (8, f"{CLOTH.format('L face', '12s', 'firm')} {BELL}", "no face in plain English"),
        (8, f"{CLOTH.format('left face', '5 or 12s', 'firm')} {BELL}", "more than one duration"),
        (5, STONE.format("the left face or maybe another"), "hedges"),
        (7, "Dim lamp on the right face, bright lamp opposite, firm, 12 seconds.", "not right"),
        (6, due(6).text.replace(" and remove it", ""), "taking the cloth off"),
        (6, due(6).text.replace("remove it", "do not remove it"), "negates a step"),
        (1, due(1).text.replace("at once", "one after another"), "in turn"),
        (2, due(2).text.replace("five", "three"), "five cycles"),
        (12, due(12).text.replace(" up", " down"), "which face is up"),
        (12, due(12).text.replace("leave it undisturbed", "shake it"), "at rest"),
        (8, f"{FIRST} {BELL} " + "la " * 1000, "2000 characters"),
        (8, "Ring the bell. " * 100, "40 sentences"),
    ],
)
def test_each_refusal_is_explained(procedure, action, explanation):
    ruling = judge(action, due(procedure))
    assert not ruling.accepted
    assert explanation in ruling.reason


def test_it_agrees_with_glossogens_labels(reference_data, capsys):
    labels = reference_data / "veyru/judge-labels.tsv"
    assert main(["veyru", "audit-judge", str(labels), "--json"]) == 0
    audit = json.loads(capsys.readouterr().out)
    assert (audit["n"], len(audit["verdicts"]), audit["parts"]["held_out"]["n"]) == (253, 253, 95)
    assert audit["accuracy"] >= 239 / 253
    # One label refuses "the Down face", which is plain English. The rule wins there.
    let_in = [
        row.action
        for row, accepted in zip(read_labels(labels), audit["verdicts"], strict=True)
        if accepted and not row.label and "the Down face" not in row.action
    ]
    assert len(let_in) <= 4
