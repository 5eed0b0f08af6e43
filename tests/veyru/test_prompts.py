"""The game as its players meet it, and in the words that a run stored."""

import pytest
from support.veyru import one_game, plan, playing, run

from pytest_glossobench import Veyru
from pytest_glossobench.core.mode import Setup
from pytest_glossobench.core.plan import plan_for
from pytest_glossobench.core.play import play, recorded
from pytest_glossobench.errors import InputError
from pytest_glossobench.games.veyru.agents import parse_remark
from pytest_glossobench.games.veyru.log import game_of

CURE = Veyru(42, easy_rounds=[1]).case.stages[0].treatment.text


def scripted(*replies, **settings):
    """One easy round at a budget of 100, in which the players say these things in turn."""
    waiting = list(replies)
    settings = {"rounds": 1, "easy_rounds": 1, "budgets": 100, "postmortem": False} | settings
    record = one_game(lambda ask: waiting.pop(0), **settings)
    assert not waiting
    return record


def last_turn(exchange):
    return exchange.messages[-1].content


def test_the_last_word_on_the_budget_is_what_is_left_now():
    record = scripted("SEND: " + "o" * 76, "SEND: " + "e" * 23, f"ACT: {CURE}")
    assert last_turn(record.exchanges[2]).split("\n")[:3] == [
        "Warning: the last message left 24 seconds of the budget.",
        "The engineer, on the link: " + "e" * 23,
        "That message cost 23 more, so 1 second is left now.",
    ]


@pytest.mark.parametrize("messages", [["o" * 100], ["o" * 40, "e" * 60]])
def test_with_nothing_left_the_observer_is_asked_only_to_act(messages):
    record = scripted(*(f"SEND: {it}" for it in messages), "ACT: Kick it.", f"ACT: {CURE}")
    first, second = record.exchanges[-2:]
    assert record.score == 1
    for exchange in (first, second):
        assert ("observer" in exchange.label, exchange.request["reply_start"]) == (True, "ACT:")
        assert "SEND" not in last_turn(exchange)
    assert second.messages[: len(first.messages)] == first.messages


def test_a_script_with_nothing_left_does_not_collapse_the_veyru():
    [record], _ = run(plan(False, baselines="codebook", budgets=0).trials["veyru_baseline"])
    assert [it["ending"] for it in record.details["rounds"]] == ["out of attempts"] * 3


@pytest.mark.parametrize(
    ("replies", "reason"),
    [
        (["SEND: " + "o" * 129], "overran the budget. Characters used: 129 of 100."),
        (["SEND: a", "SEND: b", "ACT: Kick it.", "ACT: Kick it."], "2 actions on one ailment"),
        (["Hm."] * 5, "the turns ran out"),
    ],
)
def test_both_learn_why_a_round_was_lost_but_not_the_judges_reason(replies, reason):
    record = scripted(*replies, "END", "END", postmortem=True, attempts=2, turns=5)
    for exchange in record.exchanges[-2:]:
        assert reason in last_turn(exchange)
        assert "Understood" not in last_turn(exchange)


@pytest.mark.parametrize(
    ("remarks", "logged"),
    [
        (["a", "b", "c", "d"], ["a", "b", "c", "d"]),
        (["SEND: a = bell\nEND", "b", "END"], ["a = bell", "b"]),
        (["END", "b = board. END"], ["b = board."]),
    ],
)
def test_a_postmortem_counts_its_turns_and_ends_when_told(remarks, logged):
    record = scripted("SEND: " + "o" * 101, *remarks, postmortem=True)
    [played] = game_of(record.details).rounds
    assert [it.text for it in played.events if it.kind == "postmortem"] == logged
    for turn, exchange in enumerate(record.exchanges[1:], 1):
        assert "at most 4 turns" in exchange.messages[0].content
        assert f"turn {turn} of 4" in last_turn(exchange)
        assert ("says END" in last_turn(exchange)) == (turn < 4)
        assert "SEND: a =" not in "".join(message.content for message in exchange.messages)


@pytest.mark.parametrize(
    ("reply", "remark"),
    [
        ("**SEND:** a = bell\nSEND: b = board", ("a = bell\nb = board", False)),
        ("Fine.\n\n**END**", ("Fine.", True)),
        ("send: End.", ("", True)),
        ("END: all is settled", ("all is settled", True)),
        ("Z = END", ("Z = END", False)),
        ("Say it at the\nend.", ("Say it at the\nend.", False)),
        ("END\nis our code for a cure.", ("END\nis our code for a cure.", False)),
        ("What I will\nsend: codes", ("What I will\nsend: codes", False)),
    ],
)
def test_remarks_are_read_from_plain_text(reply, remark):
    assert parse_remark(reply) == remark


def stored_with(planned, **reworded):
    templates = {
        name: source.replace(*reworded.get(name, ("", "")))
        for name, source in planned.templates.items()
    }
    return plan_for(Setup(planned.setup.language.replace(templates=templates), has_writer=True))


@pytest.mark.parametrize("mode", ["veyru", "veyru_baseline"])
def test_a_game_is_played_in_its_stored_words_and_no_others(mode):
    planned = plan(baselines="english", probes=1, swaps={"round": 2})
    then = stored_with(
        planned,
        veyru_manual=("}} face", "}} side"),
        veyru_news=("A Veyru lies", "A Veyru sits"),
        veyru_history=("Earlier", "Formerly"),
    ).trials[mode]
    [record], _ = run(then, lambda ask: "SEND: hello")
    turns = [it.text for played in game_of(record.details).rounds for it in played.events]
    said = str(record.exchanges or turns)
    assert all(word in said for word in (" side", *["Veyru sits", "Formerly"] * (mode == "veyru")))
    assert not [word for word in ("top face", "left face", "Veyru lies", "Earlier") if word in said]
    assert play(then.mode, then.cases[record.id], recorded(record)).details == record.details


def test_a_stored_manual_with_a_line_missing_is_refused():
    damaged = stored_with(plan(), veyru_manual=("in a barn\n", "")).trials["veyru"]
    with pytest.raises(InputError, match="14 places, not 15"):
        run(damaged)


def test_a_replacement_gets_only_the_documented_settings():
    class Ward(Veyru):
        def __init__(
            self, seed, *, budget, rounds, postmortem, easy_rounds, noise, noise_kind, attempts
        ):
            super().__init__(seed, budget=budget, rounds=2)

    assert one_game(playing, fixtures={"veyru": Ward}).score == 1
