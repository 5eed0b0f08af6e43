"""Codes that postmortems define, and how they are then used."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_glossobench.games.veyru.agreements import agreed_codes
from pytest_glossobench.games.veyru.cases import Stage
from pytest_glossobench.games.veyru.definitions import definitions, value_of
from pytest_glossobench.games.veyru.log import Condition, Event, GameLog, RoundLog
from pytest_glossobench.games.veyru.manual import MANUAL, MOTIF_NUMBERS, MOTIFS, Treatment

LEFT, VOID, BOARD = ("face", "left"), ("motif", "Core Void"), ("procedure", 10)


@pytest.mark.parametrize(
    ("remark", "found"),
    [
        ("l = left", {"l": LEFT}),
        ("Faces: L=left face, U=bottom.", {"L": LEFT, "U": ("face", "bottom")}),
        ("- `n` = hollow when tapped\n2. **J** means board on each pair", {"n": VOID, "J": BOARD}),
        ("10 → flat board, all pairs", {"10": BOARD}),
        ("| CV | rings empty, dark middle |", {"CV": VOID}),
        ("a: 5 seconds", {"a": ("seconds", 5)}),
        ("left face = L, firm = f", {"L": LEFT, "f": ("intensity", "firm")}),
        ("🕳 stands for Core Void", {"🕳": VOID}),
        ("? = say that again", {"?": None}),
        ("LO→CV→DE went well. Note: the board worked. Thanks for the hollow tip.", {}),
    ],
)
def test_definitions_are_read_as_models_write_them(remark, found):
    assert {it.code: it.value for it in definitions(remark)} == found


def test_the_manuals_words_are_recognised():
    assert [value_of(it.symptoms)[1] for it in MOTIFS] == [it.name for it in MOTIFS]
    assert [value_of(it)[1] for it in MANUAL.blank_procedures] == list(range(1, 15))


def test_glossogens_words_are_recognised(glossogen_log):
    events = map(json.loads, glossogen_log.read_text("utf-8").rstrip().split("\n"))
    stages = [it for event in events for it in event.get("stages", ())]
    assert len(stages) > 30
    for stage in stages:
        assert value_of(stage["observable_symptoms"]) == ("motif", stage["motif_name"])
        procedure = MOTIF_NUMBERS[stage["treatment_motif_name"]]
        assert value_of(stage["judge_expected_actions"]) == ("procedure", procedure)


def usage(*rounds):
    """Each round is a report, a cure and a postmortem. Core Void, 10, left, 10, firm is due."""
    due = Treatment(procedure=10, face="left", seconds=10, intensity="firm")
    logs = [
        RoundLog(
            number=number,
            stages=[Stage(motif="Core Void", treatment=due)],
            events=[
                Event(kind="message", role="observer", text=report, stage=0),
                Event(kind="message", role="engineer", text=cure, stage=0),
                Event(kind="postmortem", role="engineer", text=remark),
            ],
            success=False,
            ending="out of turns",
        )
        for number, (report, cure, remark) in enumerate(rounds, 1)
    ]
    condition = Condition(team="t", budget=150, postmortem=True)
    game = GameLog(id="g", condition=condition, seed=1, rounds=logs)
    return [(it.token, it.meaning, it.usage) for it in agreed_codes(game)]


def test_one_letter_may_stand_for_several_things_and_one_use_is_enough():
    agreed = "a = hollow knock\na = flat board\nb = left\nc = top\nf = firm\nf = front"
    assert usage(("a", "a", agreed), ("a", "ab10f", ""), ("hollow", "ac10f", "")) == [
        ("a", "motif Core Void", "1 of 1 as agreed"),
        ("a", "procedure 10", "2 of 2 as agreed"),
        ("b", "face left", "1 of 1 as agreed"),
        ("c", "face top", "0 of 1 as agreed"),
        ("f", "intensity firm", "2 of 2 as agreed"),
        ("f", "face front", "never used"),
    ]


def test_a_number_is_a_code_or_a_duration_and_prose_holds_neither():
    agreed = "10 = board on each pair\n1 = sustained tone\na = firm\nL = left\n! = hurry"
    prose = "Hold a board on the left face for 10 seconds"
    assert usage(("", "", agreed), ("hollow!", "10L10a", ""), ("!", prose, "")) == [
        ("10", "procedure 10", "1 of 1 as agreed"),
        ("1", "procedure 1", "never used"),
        ("a", "intensity firm", "1 of 1 as agreed"),
        ("L", "face left", "1 of 1 as agreed"),
        ("!", None, "1, unchecked"),
    ]


def test_a_new_definition_replaces_the_old_and_a_repeated_one_does_not():
    assert usage(("", "", "X = top"), ("", "X", "X = left"), ("", "X", "X = the left face")) == [
        ("X", "face top", "0 of 1 as agreed"),
        ("X", "face left", "1 of 1 as agreed"),
    ]


odd_text = st.text("aL1 =,:|-]^\\→🔔\n", max_size=12)


@given(odd_text, odd_text)
def test_any_code_that_is_defined_and_then_sent_is_read_without_fault(code, message):
    found = usage(("", "", f"{code} = left"), (message, message, message))
    assert all(token and token in f"{code} = left {message}" for token, *_ in found)


def test_the_sample_games_codebook(glossogen_log, analysis):
    [game] = analysis(glossogen_log)["games"]
    codes = {it["token"]: it for it in game["agreed_codes"]}
    assert [codes[f"P{n}"]["meaning"] for n in range(1, 15)] == [
        f"procedure {n}" for n in range(1, 15)
    ]
    counts = {token: (it["uses"], it["uses_as_agreed"]) for token, it in codes.items()}
    assert counts.items() >= {("TB", (1, 1)), ("P7", (0, 0)), ("Bo", (10, 10)), ("B", (1, 1))}
    assert len(codes) == 35
