import json
import math
import sys

import pytest
from support.glossogen import judged, opening, result, sent, write

from pytest_glossobench import load_language
from pytest_glossobench.cli.main import main
from pytest_glossobench.files.documents import read_json_records
from pytest_glossobench.games.veyru.analysis import analyze, link_texts
from pytest_glossobench.games.veyru.codes import find_codes
from pytest_glossobench.games.veyru.glossogen import games_in


@pytest.fixture
def small_log(tmp_path):
    observer, engineer = "field_observer", "stabilization_engineer"
    first = [sent(observer, "hollow"), sent(engineer, "abab"), judged(False)]
    repair = [sent(observer, "Nothing at all."), sent(engineer, "P6"), sent(engineer, "Got it?")]
    second = [sent(observer, "CV"), sent(engineer, "P6"), sent(observer, "free", "postmortem")]
    events = [*opening(1), *first, *repair, judged(True), result(True)]
    return write(tmp_path / "old.jsonl", [*events, *opening(2), *second, result(False)])


def test_the_published_figures_of_glossogens_run(glossogen_log, analysis):
    figures = analysis(glossogen_log)
    counts = [figures[key] for key in ("rounds", "successes", "messages", "characters")]
    assert counts == [15, 12, 70, 1873]
    assert figures["entropy"] == pytest.approx(2.583827, abs=1e-6)
    assert figures["gzip_ratio"] == pytest.approx(1.375265, abs=1e-6)
    [game] = figures["games"]
    lost = {it["round"]: it["characters"] for it in game["by_round"] if not it["success"]}
    assert (list(lost), lost[11]) == ([4, 5, 11], 251)
    shares = [it["non_english_share"] for it in game["by_round"]]
    assert shares[0] < 0.05 < shares[10] < 0.5 < shares[9] == 1
    codes = {it["token"]: (it["first_round"], it["meaning"]) for it in game["codes"]}
    assert codes.items() >= {
        ("P6", (7, "procedure 6")),
        ("L", (7, "face left")),
        ("f", (7, "intensity firm")),
        ("LO", (5, "motif Low Intensity")),
        ("PI", (9, "motif Phase Inversion")),
    }
    assert (game["drift"]["kind"], game["drift"]["onset_round"]) == ("code", "3")
    assert "TB" not in codes  # It was used in one round only.


def test_surprisal_is_averaged_as_glossogen_does(glossogen_log):
    [game] = games_in(glossogen_log, read_json_records(glossogen_log))
    theirs = json.loads(glossogen_log.with_name("gpt2-surprisal.json").read_text())
    figures = analyze(game, dict(zip(link_texts(game), theirs, strict=True)))
    assert figures.surprisal == pytest.approx(6.1447, abs=1e-4)
    assert figures.perplexity == pytest.approx(math.exp(6.1447), rel=1e-4)


@pytest.mark.real_model
@pytest.mark.parametrize(("method", "nats"), [("glossogen", 6.1447), ("start-token", 7.3281)])
def test_gpt2_gives_the_published_surprisal(glossogen_log, analysis, method, nats):
    pytest.importorskip("transformers")
    assert analysis(glossogen_log, perplexity=method)["surprisal"] == pytest.approx(nats, abs=1e-3)


def test_without_transformers_the_rest_is_given(small_log, analysis, monkeypatch):
    for name in ("torch", "transformers", "huggingface_hub"):
        monkeypatch.setitem(sys.modules, name, None)
    figures = analysis(small_log, perplexity="start-token")
    assert (figures["messages"], figures["perplexity"]) == (7, None)
    assert "transformers" in figures["perplexity_missing"]


def test_english_is_english_but_a_stored_game_keeps_its_codes(tmp_path, analysis):
    said = [sent("engineer", "Wait forty seconds, whereas amid noise thirteen will do")]
    log = write(tmp_path / "log.jsonl", [*opening(1), *said, *opening(2), *said])
    assert analysis(log)["non_english_share"] == 0
    [game] = games_in(log, read_json_records(log))
    assert find_codes(game) == ()
    assert {it.token for it in find_codes(game, 2)} == {"forty", "whereas", "amid", "thirteen"}


@pytest.mark.parametrize("options", [[], ["-v"]], ids=["summary", "verbose"])
def test_what_analyze_prints(tmp_path, capsys, snapshot, options):
    definition = "P6 = a cool cloth over the whole of it, then fan that face and the opposite one"
    cure = [sent("engineer", "P6L15f"), judged(True), result(True)]
    first = [sent("engineer", definition, "postmortem"), result(False)]
    events = [*opening(1), *first, *opening(2), *cure, *opening(3), *cure]
    log = write(tmp_path / "log.jsonl", events)
    assert main(["veyru", "analyze", str(log), "--perplexity=off", *options]) == 0
    printed = capsys.readouterr().out
    assert "opposite" in printed  # The definition is whole.
    assert printed == snapshot


def test_an_old_log_is_read_by_round(small_log, analysis):
    [game] = analysis(small_log)["games"]
    assert [(it["messages"], it["characters"]) for it in game["by_round"]] == [(5, 34), (2, 4)]
    assert game["by_round"][1]["entropy"] == 1
    assert [(it["token"], it["first_round"]) for it in game["codes"]] == [("P6", 1)]


def test_a_round_with_no_result_is_not_lost_in_silence(tmp_path, capsys, snapshot):
    log = write(tmp_path / "cut.jsonl", [*opening(1), sent("field_observer", "LO")])
    assert main(["veyru", "analyze", str(log), "--perplexity=off"]) == 0
    printed = capsys.readouterr()
    assert printed.err == snapshot
    assert "0/1" in printed.out


def test_two_teams_are_two_games(tmp_path, analysis, capsys):
    talk = [sent("observer_a", "a", "link_a"), sent("observer_b", "bb", "link_b")]
    ending = [judged(True, "observer_b"), result(False, "a"), result(True, "b")]
    log = write(tmp_path / "two.jsonl", [*opening(1), *talk, *ending])
    games = [(it["id"], it["characters"], it["successes"]) for it in analysis(log)["games"]]
    assert games == [("two-a", 1, 0), ("two-b", 2, 1)]
    export = ["veyru", "export", str(log), "--to", str(tmp_path / "out")]
    assert main(export) == 4
    assert "--game: two-a, two-b" in capsys.readouterr().err
    assert main([*export, "--game", "two-a"]) == 4
    assert main([*export, "--game", "two-b"]) == 0


@pytest.mark.parametrize(
    "events",
    [
        [{"meaning": "x"}],
        [*opening(1), {"event_type": "message_sent"}],
        [*opening(1), sent("field_observer", None)],
        [*opening(1), result("false")],
        [{"mode": "veyru", "details": {"version": 99, "rounds": []}}],
    ],
    ids=["no game", "no message", "no text", "no result", "later version"],
)
def test_a_bad_log_is_refused(tmp_path, monkeypatch, capsys, events, snapshot):
    monkeypatch.chdir(tmp_path)
    assert main(["veyru", "analyze", write(tmp_path / "bad.jsonl", events).name]) == 4
    assert capsys.readouterr().err == snapshot


def test_export_takes_the_last_message_that_was_no_repair(small_log, tmp_path, capsys):
    command = ["veyru", "export", str(small_log), "--to", str(tmp_path / "code")]
    assert main(command) == 0
    language = load_language(tmp_path / "code")
    cure = {"procedure": 6, "face": "left", "seconds": 15, "intensity": "firm"}
    rows = [(row.id, row.ailang, row.meaning_slots, row.success_keys) for row in language.rows]
    assert rows == [
        ("r01-s1-observer", "hollow", {"motif": "Core Void"}, {"motif": "Core Void"}),
        ("r01-s1-engineer", "P6", cure, cure),
    ]
    assert language.config.license is None
    assert main([*command, "--role", "observer"]) == 4
    assert "not empty" in capsys.readouterr().err
    assert len(load_language(tmp_path / "code").rows) == 2


def test_export_of_a_role_and_a_range(glossogen_log, tmp_path):
    options = ["--role", "engineer", "--rounds", "7-8", "--license", "MIT"]
    assert main(["veyru", "export", str(glossogen_log), "--to", str(tmp_path), *options]) == 0
    language = load_language(tmp_path)
    assert [row.ailang for row in language.rows] == ["P6L15f", "P4L15f", "P13L15f", "P13L8g"]
    assert language.config.license == "MIT"


def test_a_description_that_ends_in_a_question_is_exported(tmp_path):
    said = "It rings empty. What should I do?"
    events = [*opening(1), sent("field_observer", said), judged(True), result(True)]
    log = write(tmp_path / "log.jsonl", events)
    assert main(["veyru", "export", str(log), "--to", str(tmp_path / "code")]) == 0
    assert [row.ailang for row in load_language(tmp_path / "code").rows] == [said]
