import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_glossobench import Veyru
from pytest_glossobench.games.veyru.manual import MOTIFS, PROCEDURES
from pytest_glossobench.games.veyru.world import IllegalMove

roles = st.sampled_from(["observer", "engineer"])
seeds = st.integers(0, 10_000)


def told(game, role):
    return "\n".join(notice.text for notice in game.view(role).notices)


def cure(game):
    return game.case.stages[game.stage].treatment.text


def test_seed_42_deals_glossogens_cases(glossogen_log):
    events = map(json.loads, glossogen_log.read_text("utf-8").rstrip().split("\n"))
    theirs = [event for event in events if event["event_type"] == "veyru_case_started"]
    ours = Veyru(42, easy_rounds=[1, 2, 3, 6, 13]).cases
    assert len(theirs) == 15
    for case, event in zip(ours, theirs, strict=True):
        sky = event["stellar_reading"]
        values = (sky["starting_face"], sky["hold_duration"], sky["intensity_level"])
        assert [
            (
                it.motif,
                MOTIFS[it.treatment.procedure - 1].name,
                *list(dict(it.treatment).values())[1:],
            )
            for it in case.stages
        ] == [(it["motif_name"], it["treatment_motif_name"], *values) for it in event["stages"]]


@given(seeds)
def test_a_reading_is_a_rotation_that_never_stands_still(seed):
    reading = Veyru(seed, rounds=1).case.stellar_reading
    offsets = {(reading[it.name].procedure - n) % 14 for n, it in enumerate(MOTIFS, 1)}
    assert len(offsets) == 1
    assert offsets != {0}
    assert len(MOTIFS) == len(PROCEDURES) == 14


@given(st.lists(st.tuples(roles, st.text(max_size=30)), max_size=8), roles)
def test_the_whole_budget_is_safe_and_one_more_is_not(messages, last):
    budget = sum(len(text) for _, text in messages)
    game = Veyru(budget=budget, rounds=1)
    for role, text in messages:
        game.send(role, text)
    assert (game.playing, game.spent) == (True, budget)
    game.send(last, "🔔")
    assert game.ending == "collapsed"
    assert game.results[0].characters == budget + 1
    with pytest.raises(IllegalMove):
        game.act(cure(game))


def test_a_round_can_be_won_with_nothing_left():
    game = Veyru(budget=4, rounds=1)
    game.send("observer", "abcd")
    while game.playing:
        assert game.act(cure(game))
    assert game.saved
    assert all(
        "saved. Characters used: 4 of 4" in told(game, it) for it in ("observer", "engineer")
    )


def test_both_are_warned_once_past_three_quarters():
    game = Veyru(budget=100)
    game.send("observer", "x" * 75)
    assert "Warning" not in told(game, "engineer")
    game.send("engineer", "x")
    game.send("engineer", "x")
    for role in ("observer", "engineer"):
        assert told(game, role).count("Warning") == 1
        assert "24 seconds" in told(game, role)


@given(seeds, st.lists(st.sampled_from(["right", "wrong", "send", "waste"]), max_size=12))
def test_each_role_sees_only_its_own_side(seed, moves):
    game, bystander = Veyru(seed, rounds=1), Veyru(seed, rounds=1)
    for move in moves:
        if not game.playing:
            break
        if move == "send":
            game.send("observer", "hi")
            bystander.send("observer", "hi")
        elif move == "waste":
            game.waste("observer", "hmm")
        else:
            game.act(cure(game) if move == "right" else "Kick it.")
        observer = game.view("observer")
        heard = "\n".join(it.text for it in observer.notices if it.speaker != "observer")
        assert observer.stellar_reading is None
        assert not any(motif.name in heard for motif in MOTIFS)
        assert not any(it.text in heard for it in game.case.stellar_reading.values())
        assert not any(it.symptoms in heard for it in game.case.stages[game.stage + 1 :])
        assert "Understood" not in heard
        if game.playing:  # Whatever the observer did off the link, the engineer cannot tell.
            assert game.view("engineer") == bystander.view("engineer")
        assert game.view("engineer").symptoms is None
        assert not any(motif.symptoms in told(game, "engineer") for motif in MOTIFS)


def test_refusals_are_capped_for_each_stage():
    game = Veyru(42, attempts=2)
    assert len(game.case.stages) > 1
    for action in ("Kick it.", cure(game), "Kick it."):
        game.act(action)
    assert game.playing
    game.act("Kick it.")
    assert game.ending == "out of attempts"


@pytest.mark.parametrize(
    ("kind", "static"), [("mask", "_"), ("letter", "abcdefghijklmnopqrstuvwxyz")]
)
def test_noise_reaches_only_the_hearer_and_leaves_the_cases_alone(kind, static):
    game = Veyru(7, budget=2000, noise=0.25, noise_kind=kind)
    game.send("observer", "X" * 2000)
    damage = game.view("engineer").heard.replace("X", "")
    assert 420 < len(damage) < 580
    assert set(damage) == set(static)
    assert "X" * 2000 in told(game, "observer")
    assert game.cases == Veyru(7).cases


def test_a_postmortem_is_free_and_comes_only_after_a_round():
    game, quiet = Veyru(budget=1), Veyru(postmortem=False)
    quiet.give_up()
    for refusing in (game, quiet):
        with pytest.raises(IllegalMove):
            refusing.discuss("observer", "psst")
    game.give_up()
    game.discuss("engineer", "a = bell")
    assert "a = bell" in told(game, "observer")
    assert game.results[0].characters == 0


def test_a_newcomer_knows_only_the_link():
    game = Veyru(42, rounds=2)
    for number in game:
        if number == 1:
            game.send("engineer", "P6L15f")
            game.act("Kick it.")
            game.give_up()
            game.discuss("engineer", "P = procedure")
        else:
            game.swap("observer")
            past = [it.text for it in game.view("observer").notices if it.round == 1]
            assert past == ["Earlier engineer: P6L15f"]
            assert game.case.stages[0].symptoms in told(game, "observer")
    assert [played.ending for played in game.results] == ["given up"] * 2


@pytest.mark.parametrize("settings", [{"budget": -1}, {"rounds": 0}, {"noise": 2}, {"attempts": 0}])
def test_bad_settings_are_refused(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        Veyru(**settings)


def test_an_unknown_role_is_refused():
    with pytest.raises(ValueError, match="'observer' and 'engineer'"):
        Veyru().send("judge", "hi")
