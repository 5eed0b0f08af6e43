import json
import re
from functools import partial
from itertools import pairwise

import pytest
from pydantic import ValidationError
from support.veyru import one_game, plan, playing, run, text_of

from pytest_glossobench import Language, Veyru
from pytest_glossobench.core.mode import Setup
from pytest_glossobench.core.plan import plan_for
from pytest_glossobench.core.play import play, recorded
from pytest_glossobench.games.veyru.agents import parse_move
from pytest_glossobench.games.veyru.log import game_of
from pytest_glossobench.games.veyru.manual import MOTIFS
from pytest_glossobench.games.veyru.reading import read_action
from pytest_glossobench.models.request import Reply


def chats(record, role, number=None):
    label = rf"round {number or '[0-9]+'}, {role}"
    return [text_of(it) for it in record.exchanges if re.match(label, it.label)]


@pytest.mark.parametrize(
    ("team", "budget", "least", "most"),
    [
        ("english", 2000, 45, 45),
        ("english", 150, 0, 2),
        ("codebook", 150, 45, 45),
        ("silent", 150, 0, 1),
    ],
)
def test_scripted_teams_mark_out_the_game(team, budget, least, most):
    planned = plan(False, baselines=team, budgets=budget, seeds=[42, 43, 44], rounds=15)
    records, summary = run(planned.trials["veyru_baseline"])
    [figures] = summary.details["conditions"]
    assert figures["rounds"] == 45
    assert least <= figures["successes"] <= most
    assert "scripted baseline" in figures["condition"]
    assert not any(record.exchanges for record in records)
    assert "veyru.teams" in planned.skipped["veyru"]


def test_baselines_are_no_part_of_a_models_score():
    _, summary = run(plan(baselines="codebook").trials["veyru"], lambda ask: "Hello!")
    assert (summary.score, summary.n) == (0, 1)


def test_prompts_hold_all_that_a_team_needs_and_no_more():
    record = one_game()
    assert (record.verdict, record.score) == ("pass", 1)
    assert len({exchange.label for exchange in record.exchanges}) == len(record.exchanges)
    assert not any(it.name in chat for it in MOTIFS for chat in chats(record, "observer"))
    assert not any("ACT: " in chat for chat in chats(record, "engineer"))
    assert {chat.count("Stellar reading:") for chat in chats(record, "engineer")} == {1}


def test_a_game_replays_from_its_stored_replies_and_config():
    teams = [
        "m@http://127.0.0.1:1/v1",
        "m@http://127.0.0.1:2/v1",
        {"observer": "/w/a", "engineer": "b"},
    ]
    planned = plan(teams=teams, probes=2, noise=0.001, rounds=2)
    records, _ = run(planned.trials["veyru"], lambda ask: "SEND: hello")
    stored = Language.from_snapshot(json.loads(json.dumps(planned.setup.language.snapshot())))
    again = plan_for(Setup(stored)).trials["veyru"]
    assert list(again.cases) == ["m-b2000-pm-s42", "m.2-b2000-pm-s42", "a+b-b2000-pm-s42"]
    for record in records:
        assert play(again.mode, again.cases[record.id], recorded(record)).details == record.details


@pytest.mark.parametrize(
    ("reply", "move"),
    [
        ("SEND: LI", ("send", "LI")),
        ("Let me think.\n**SEND:** *a*\n\nThat should do.", ("send", "*a*")),
        ("send:\nup\ndown\nACT: ring", ("send", "up\ndown")),
        ("```\nACT: Ring the bell.\n```", ("act", "Ring the bell.")),
        ("SEND:", ("send", "")),
        ("ACT:", ("wasted", "ACT:")),
        ("I would send: LI", ("wasted", "I would send: LI")),
    ],
)
def test_moves_are_read_from_plain_text(reply, move):
    assert parse_move(reply) == move


def test_a_malformed_turn_is_wasted_and_counted(snapshot):
    record = one_game(lambda ask: "Hello!", turns=4, postmortem=False)
    assert (record.verdict, record.score, len(record.exchanges)) == ("review", 0, 12)
    assert record.reason == snapshot


def test_the_engineer_cannot_act():
    cure = Veyru(42, easy_rounds=[1]).case.stages[0].treatment.text

    def script(ask):
        return f"ACT: {cure}" if "engineer" in ask.label else "SEND: help"

    record = one_game(script, rounds=1, easy_rounds=1, turns=3)
    assert (record.score, game_of(record.details).wasted_turns) == (0, 2)


def test_an_outage_is_an_error_that_stays_in_the_denominator():
    def script(ask):
        down = ask.request.seed == 43 and ask.label.startswith("round 2")
        return Reply(error_kind="backend", error="down") if down else playing(ask)

    records, summary = run(plan(seeds=[42, 43]).trials["veyru"], script)
    assert [record.error_kind for record in records] == [None, "backend"]
    [figures] = summary.details["conditions"]
    assert (figures["successes"], figures["rounds"], figures["errors"]) == (3, 6, 1)


def test_conditions_are_compared_by_game():
    _, summary = run(plan(budgets=[150, 2000], seeds=[42, 43, 44], rounds=2).trials["veyru"])
    tight, roomy = summary.details["conditions"]
    assert (summary.score, summary.ci_method, len(summary.cluster_scores)) == (0.5, "t", 6)
    # Wilson's limits for 0 and 3 of 3 games. Six independent rounds would give 0.39 and 0.61.
    assert tight["ci"] == pytest.approx([0, 0.5615], abs=1e-4)
    assert roomy["ci"] == pytest.approx([0.4385, 1], abs=1e-4)
    [contrast] = summary.details["contrasts"]
    assert (contrast["n"], contrast["diff"], contrast["p"]) == (3, 1, 0.25)


def test_a_long_history_keeps_the_manual_the_codes_and_its_prefix():
    record = one_game(rounds=12, history_characters=4000)
    game = game_of(record.details)
    assert record.score == 1
    assert "4000 characters" in game.history_rule
    last = chats(record, "engineer", 12)[0]
    assert "MANUAL" in last
    assert "Round 1." not in last
    assert all(f"r{number} = a code" in last for number in range(1, 12))
    observer = [it.messages for it in record.exchanges if ", observer" in it.label]
    breaks = sum(later[: len(earlier)] != earlier for earlier, later in pairwise(observer))
    assert 0 < breaks == sum(it.role == "observer" for it in game.shortenings) < 8


@pytest.mark.parametrize(("context", "verdict"), [(9000, "pass"), (3000, "error")])
def test_a_full_context_shortens_the_history_while_it_can(context, verdict):
    def script(ask):
        too_long = len(text_of(ask.request)) > context
        return Reply(error_kind="context", error="too long") if too_long else playing(ask)

    record = one_game(script, rounds=6, easy_rounds=[1, 2, 3, 4, 5, 6])
    assert record.verdict == verdict
    if verdict == "pass":
        assert {it.cause for it in game_of(record.details).shortenings} == {"context"}
    else:
        assert record.error_kind == "context"


def test_a_swap_seats_a_newcomer_with_only_the_link():
    swap = {"round": 3, "seat": "observer", "model": "new", "postmortem": False}
    trial = plan(swaps=swap, rounds=4, teams={"observer": "a", "engineer": "b"}).trials["veyru"]
    [case] = trial.cases.values()
    seats = {seat: model.name for seat, model in trial.mode.seats(case).items()}
    assert seats == {"observer": "a", "engineer": "b", "newcomer": "new"}
    [record], summary = run(trial, lambda ask: "Eh?" if ask.seat == "newcomer" else playing(ask))
    [figures] = summary.details["conditions"]
    assert (figures["success_before_swap"], figures["success_after_swap"]) == (1, 0)
    first = chats(record, "observer", 3)[0]
    assert "Earlier engineer:" in first
    assert not any(secret in first for secret in ("a code", "Round 2.", "That worked"))
    assert not any(it.kind == "postmortem" for it in game_of(record.details).rounds[2].events)


def test_probes_recombine_what_came_up_and_keep_the_answer_from_the_observer():
    def script(ask):
        return (
            "SEND: zz" if "Send the observer" in ask.request.messages[-1].content else playing(ask)
        )

    game = game_of(one_game(probes=5).details)
    dealt = [stage.treatment for played in game.rounds for stage in played.stages]
    assert [probe.success for probe in game.probes] == [True] * 5
    for probe in game.probes:
        assert probe.treatment not in dealt
        assert set(probe.treatment) <= {part for treatment in dealt for part in treatment}
    assert not any(probe.success for probe in game_of(one_game(script, probes=5).details).probes)


def test_a_model_can_judge_without_seeing_the_answer():
    seen = []

    def script(ask, face=None):
        if ask.seat != "judge":
            return playing(ask)
        seen.append(ask.request.messages)
        reading = read_action(ask.request.messages[-1].content)
        values = {slot: getattr(reading, slot) for slot in ("procedure", "seconds", "intensity")}
        return json.dumps(values | {"face": face or reading.face})

    assert one_game(script, judge="j").score == 1
    assert len({messages[:-1] for messages in seen}) == 1
    assert one_game(partial(script, face="top or left"), judge="j").score == 0
    rambling = one_game(lambda ask: "Fine." if ask.seat == "judge" else playing(ask), judge="j")
    assert rambling.error_kind == "parse"


def test_the_fixture_replaces_the_environment():
    def tight(seed, **settings):
        return Veyru(seed, **settings | {"budget": 10})

    played = one_game(fixtures={"veyru": tight}).details["rounds"]
    assert [it["ending"] for it in played] == ["collapsed"] * 3


@pytest.mark.parametrize(
    "settings",
    [
        {"swaps": {"round": 9}},
        {"budgets": []},
        {"noise": 1.5},
        {"teams": {"observer": "a"}},
        {"baselines": "x"},
    ],
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(ValidationError):
        plan(**settings)
