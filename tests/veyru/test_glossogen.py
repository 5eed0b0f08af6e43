"""GlossoGen's less common logs."""

import json

import pytest
from support.glossogen import ENGINEER, OBSERVER, judged, opening, result, sent, write

from pytest_glossobench import load_language
from pytest_glossobench.cli.main import main
from pytest_glossobench.files.documents import read_json_records
from pytest_glossobench.games.veyru.glossogen import games_in


def event(kind, **fields):
    return {"event_type": kind, **fields}


def started(**config):
    return event("simulation_started", scenario_config={"postmortem_enabled": True} | config)


def registered(agent, model, **fields):
    return event("agent_registered", agent_id=agent, model=model, **fields)


def members(channel, *agents):
    return event("channel_membership_changed", channel_id=channel, member_agent_ids=agents)


def wrote(agent, text, channel="link", **told):
    fields = {"agent_id": agent, "arguments": {"channel_id": channel, "text": text}}
    told = json.dumps({"status": "sent"} | told)
    return event("tool_result_received", tool_name="send_message", result=told, **fields)


def played(number, success=True):
    return [*opening(number), sent(OBSERVER, "CV"), judged(success), result(success)]


@pytest.fixture
def read(tmp_path):
    def games(events):
        log = write(tmp_path / "log.jsonl", events)
        return games_in(log, read_json_records(log))

    return games


def swaps_of(game):
    return [(swap.round, swap.seat, swap.model) for swap in game.swaps]


def test_a_noisy_games_language_is_what_was_written(read):
    [game] = read(
        [
            started(channel_noise_level=0.5),
            *opening(1),
            sent(ENGINEER, "P___", message_id="1"),
            sent(ENGINEER, "P___", message_id="2"),
            wrote(ENGINEER, "P7R8", message_id="2"),
            wrote(ENGINEER, "P9T5", message_id="1", status="conflict"),
            wrote(ENGINEER, "P6L5", message_id="1"),
            wrote(ENGINEER, "P6L5") | {"result": "The link is closed."},
            sent(OBSERVER, "ok", message_id="3"),
            wrote(OBSERVER, "ok", message_id="3"),
            result(False),
        ]
    )
    said = [(it.text, it.received) for it in game.rounds[0].messages]
    assert (said, game.caveats) == ([("P6L5", "P___"), ("P7R8", "P___"), ("ok", None)], ())


def test_results_with_no_id_are_matched_by_sender_and_likeness(read):
    [game] = read(
        [
            started(channel_noise_level=0.5),
            *opening(1),
            *(sent(ENGINEER, "x_z"), sent(ENGINEER, "a_c"), sent(OBSERVER, "___")),
            *(wrote(ENGINEER, "xyz", "postmortem"), wrote(ENGINEER, "abc"), wrote(OBSERVER, "xyz")),
            result(False),
        ]
    )
    assert [it.text for it in game.rounds[0].messages] == ["x_z", "abc", "xyz"]
    [caveat] = game.caveats
    assert "noise and all" in caveat
    assert caveat.endswith(": 1")


def rewritten(log, folder, change):
    events = map(json.loads, log.read_text("utf-8").rstrip().split("\n"))
    return write(folder / "changed.jsonl", filter(None, map(change, events)))


def test_the_sample_game_masked_by_noise_keeps_its_figures(glossogen_log, analysis, tmp_path):
    def masked(it):
        if it["event_type"] == "message_sent" and it["message"]["channel_id"] == "link":
            text = it["message"]["text"]
            it["message"]["text"] = "".join(c if n % 2 else "_" for n, c in enumerate(text))
        return it

    figures = analysis(rewritten(glossogen_log, tmp_path, masked))
    assert figures["entropy"] == pytest.approx(2.583827, abs=1e-6)


def test_the_sample_game_without_its_results_has_the_same_wins(glossogen_log, analysis, tmp_path):
    def old(it):
        return it["event_type"] != "round_result_recorded" and it

    [game] = analysis(rewritten(glossogen_log, tmp_path, old))["games"]
    lost = {it["round"]: it["outcome"] for it in game["by_round"] if not it["success"]}
    assert (list(lost), lost[11]) == ([4, 5, 11], "over budget: 251 characters of 250")


def test_an_old_round_is_won_when_all_is_accepted_within_budget(read):
    [game] = read(
        [
            started(round_time_budget_seconds=4),
            *(*opening(1), sent(OBSERVER, "abcd"), judged(True), sent(OBSERVER, "done")),
            *(*opening(2), sent(OBSERVER, "abcde"), judged(True)),
            *(*opening(3), sent(OBSERVER, "a"), judged(False)),
            *(*opening(4), sent(OBSERVER, "a")),
        ]
    )
    assert [it.ending for it in game.rounds] == ["saved", "collapsed", "not saved", "unfinished"]
    assert (game.successes, game.caveats[0][-3:]) == (1, ": 3")


def test_a_second_registration_is_a_swap(read, snapshot):
    seated = [started(), registered(OBSERVER, "old"), registered(ENGINEER, "old")]
    told_twice = event("agent_swapped_mid_run", agent_id=ENGINEER, new_model="newer")
    [game] = read(
        [
            *(*seated, *played(1), registered(OBSERVER, "new"), *played(2, False)),
            *(*opening(3), told_twice, registered(ENGINEER, "newer"), result(False)),
        ]
    )
    assert swaps_of(game) == [(2, "observer", "new"), (3, "engineer", "newer")]
    assert game.condition.label == snapshot


def test_observers_who_change_teams_are_swaps_and_score_for_their_new_team(read):
    agents = {"observer_a": "x", "engineer_a": "x", "observer_b": "y", "engineer_b": "y"}
    a, b = read(
        [
            *(registered(agent, model) for agent, model in agents.items()),
            *(*opening(1), judged(True, "observer_a"), *opening(2)),
            members("link_a", "observer_b", "engineer_a"),
            members("postmortem_a", "observer_b", "engineer_a"),
            members("link_b", "observer_a", "engineer_b"),
            judged(True, "observer_a"),
        ]
    )
    assert (a.condition.team, swaps_of(a)) == ("x", [(2, "observer", "y")])
    assert (b.condition.team, swaps_of(b)) == ("y", [(2, "observer", "x")])
    assert [[it.success for it in game.rounds] for game in (a, b)] == [[1, 0], [0, 1]]


def test_one_who_only_listens_has_not_taken_a_seat(read):
    [game] = read(
        [
            *(registered(OBSERVER, "m"), registered(ENGINEER, "m"), registered("intern", "small")),
            *(*played(1), members("link", OBSERVER, ENGINEER, "intern")),
            *(*played(2), members("link", ENGINEER, "intern"), *played(3)),
        ]
    )
    assert (game.condition.team, swaps_of(game)) == ("m", [(3, "observer", "small")])


@pytest.mark.parametrize(
    ("config", "change", "label"),
    [
        ({"postmortem_disabled_at_start": True}, [], "m, no postmortem"),
        ({}, [event("postmortem_disabled_mid_run")], "m, postmortem, none from round 2"),
        (
            {},
            [registered(OBSERVER, "n"), event("postmortem_disabled_mid_run")],
            "m, postmortem, n as observer from round 2 and no more postmortems",
        ),
    ],
)
def test_postmortems_end_where_they_are_disabled(read, config, change, label):
    first = [started(**config), registered(OBSERVER, "m"), *played(1)]
    [game] = read([*first, *opening(2), *change, result(True)])
    assert game.condition.label == label


STRANGE = {
    "motif_name": "Moon Fever",
    "observable_symptoms": "It howls.",
    "treatment_motif_name": "Lullaby",
    "judge_expected_actions": "Sing to the left face.",
}


@pytest.mark.parametrize("kind", ["case_injected_mid_run", "veyru_case_overridden"])
@pytest.mark.parametrize("place", [0, 1, 2])
def test_an_injected_case_is_valid_and_is_exported_in_its_own_words(tmp_path, kind, place):
    advanced, case, _ = opening(2)
    second = [advanced, case | {"stages": [STRANGE]}]
    second.insert(place, event(kind))
    talk = [sent(OBSERVER, "howl"), sent(ENGINEER, "sing"), judged(True), result(True)]
    log = write(tmp_path / "log.jsonl", [*played(1), *second, *talk])
    assert main(["veyru", "export", str(log), "--rounds=2", "--to", str(tmp_path / "code")]) == 0
    howl, sing = load_language(tmp_path / "code").rows
    assert (howl.meaning, howl.meaning_slots) == ("It howls.", {"motif": "Moon Fever"})
    assert (sing.meaning, sing.meaning_slots["procedure"]) == ("Sing to the left face.", "Lullaby")


def test_an_override_that_holds_a_case_replaces_the_rounds(read):
    override = opening(1)[1] | {"event_type": "veyru_case_overridden", "stages": [STRANGE] * 2}
    [game] = read([*opening(1), override, judged(True), judged(True)])
    assert ([it.motif for it in game.rounds[0].stages], game.successes) == (["Moon Fever"] * 2, 1)


def test_a_strange_motif_that_nobody_injected_is_damage(tmp_path, capsys, snapshot):
    advanced, case, _ = opening(1)
    log = write(tmp_path / "log.jsonl", [advanced, case | {"stages": [STRANGE]}, result(True)])
    assert main(["veyru", "analyze", str(log)]) == 4
    assert capsys.readouterr().err.removeprefix(str(log)) == snapshot
