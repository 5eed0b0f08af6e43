"""Logs in each layout give the same conversation."""

import csv
import json
from pathlib import Path

import pytest
from support.glossogen import judged, opening, sent, write
from support.veyru import run_of_games

from pytest_glossobench import GlossobenchError, drift
from pytest_glossobench.transcripts.corpus import corpus_of
from pytest_glossobench.transcripts.logs import conversations_of, read_logs

SAID = [("ann", "Where is it?"), ("bob", 'By the "dock",\nI think.')]
ROWS = [{"role": who, "content": text} for who, text in SAID]
IMAGE = {"type": "image_url", "image_url": {"url": "data:,"}}
PART = {"type": "text"}
LAYOUTS = {
    "a message a line": ROWS,
    "OpenAI": [{"messages": ROWS}],
    "parts": [{"messages": [{"role": a, "content": [IMAGE, PART | {"text": b}]} for a, b in SAID]}],
    "ShareGPT": [{"id": "log", "conversations": [{"from": a, "value": b} for a, b in SAID]}],
    "AutoGen": [{"history": [{"role": "user", "name": a, "content": b} for a, b in SAID]}],
    "other capitals": [{"Speaker": a, "Text": b} for a, b in SAID],
    "wrapped": [{"type": "event", "message": it} for it in ROWS],
    "GlossoGen": [{"event_type": "simulation_started"}, *(sent(a, b, "") for a, b in SAID)],
}


def said(conversation):
    return [(turn.speaker, turn.content) for turn in conversation.turns]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_as_lines_and_as_one_document(tmp_path, layout):
    records = LAYOUTS[layout]
    whole = tmp_path / "log.json"
    whole.write_text(json.dumps(records if records[1:] else records[0], indent=2))
    for path in (write(tmp_path / "log.jsonl", records), whole):
        [found] = read_logs([path])
        assert (found.id, said(found)) == ("log", SAID)


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_a_table_with_a_title_and_columns_of_its_own(tmp_path, delimiter):
    with (path := tmp_path / "log.csv").open("w", newline="") as file:
        rows = [["Exported today"], [], ["Run", "Who", "What was said"]]
        rows += [[run, *it] for it in SAID for run in "xy"]
        csv.writer(file, delimiter=delimiter).writerows(rows)
    found = read_logs([path], {"conversation": "run", "name": "Who", "content": "What was said"})
    assert {it.id: said(it) for it in found} == {"x": SAID, "y": SAID}


def test_conversations_are_told_apart(tmp_path):
    lists = write(tmp_path / "a.jsonl", [ROWS, ROWS])
    named = [write(tmp_path / f"{it}.jsonl", [{"id": 1, "messages": ROWS}] * 2) for it in "bc"]
    found = read_logs([lists, *named])
    assert [it.id for it in found] == ["a-1", "a-2", "b/1", "b/1#2", "c/1", "c/1#2"]
    assert all(said(it) == SAID for it in found)


def test_calls_and_their_results_are_no_talk():
    [found] = conversations_of(
        [
            {"role": "developer", "content": "Be brief."},
            {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
            {"role": "tool", "name": "search", "content": "X1"},
            {"role": "user", "content": [{"type": "tool_result", "content": "X1"}]},
            {"from": "function_call", "value": "f(1)"},
            {"source": "ann", "type": "ToolCallSummaryMessage", "content": "X1"},
            {"type": "reasoning", "summary": []},
        ]
    )
    assert not any(turn.kind == "talk" and turn.content for turn in found.turns)
    assert len(found.turns) == 7


@pytest.mark.parametrize("key", ["name", "speaker"])
@pytest.mark.parametrize("name", ["Developer", "Tool_Expert", "function_writer"])
def test_an_agent_named_like_a_role_still_talks(key, name):
    assert drift([{key: name, "content": "Where is it?"}])["conversations"][0]["messages"] == 1


def test_a_log_that_inspect_wrote():
    """Two samples and two epochs, from inspect-ai 0.3.298 and its mock model."""
    found = read_logs([Path(__file__).with_name("crates.eval")])
    assert [it.id for it in found] == ["7", "7-epoch-2", "a", "a-epoch-2"]
    turns = found[2].turns
    assert [it.kind for it in turns[:4]] == ["system", "talk", "talk", "tool"]
    assert said(found[2])[4] == ("assistant", "There are three crates.")


def test_a_game_brings_its_meanings_and_is_a_corpus(tmp_path):
    cures = ["Cool it for a while", "Fan the left face", *(f"P{n}L15f" for n in range(8))]
    events = [it for n, cure in enumerate(cures, 1) for it in (*opening(n), sent("engineer", cure))]
    [found] = read_logs([write(tmp_path / "game.jsonl", [*events, judged(True)])])
    rows, _ = corpus_of([found])
    assert [row.ailang for row in rows] == cures[2:]
    assert rows[0].meaning_slots["face"] == "left"


def test_our_own_results(tmp_path):
    games = run_of_games(has_model=False, baselines=["english", "codebook"], budgets=2000, rounds=8)
    failed = {"mode": "veyru", "id": "model-down", "details": {}}
    records = [*(it.model_dump(mode="json") for it in games.records), failed]
    path = write(tmp_path / "results.jsonl", records)
    found = {it["id"].split("-")[1]: it["kind"] for it in drift(path)["conversations"]}
    assert found == {"english": "none", "codebook": "code", "down": "too_short"}


def test_a_data_frame_with_gaps():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame([*ROWS, {"role": "ann", "name": "ann", "content": None, "round": 2}])
    assert drift(frame)["conversations"][0]["messages"] == 2


@pytest.mark.parametrize(
    ("name", "text", "columns"),
    [
        ("layout.jsonl", '{"role": "a", "content": "b"}\n{"who": "a", "said": "b"}', {}),
        ("layout.csv", "who,said\na,b", {}),
        ("speakers.jsonl", '{"who": "a", "content": "b"}', {}),
        ("columns.jsonl", '{"role": "a", "content": "b"}', {"round": "step"}),
        ("field.jsonl", '{"role": "a", "content": "b"}', {"speaker": "role"}),
        ("empty.jsonl", "", {}),
        ("numbers.json", "[1, 2]", {}),
        ("cut.jsonl", '{"role": "a", "content": "b"}\n{"role": "a", "con', {}),
        ("cut.eval", "PK", {}),
    ],
    ids=range(9),
)
def test_what_cannot_be_read_is_named(tmp_path, monkeypatch, name, text, columns, snapshot):
    monkeypatch.chdir(tmp_path)
    Path(name).write_text(text)
    with pytest.raises(GlossobenchError) as refused:
        drift(name, columns=columns)
    assert str(refused.value) == snapshot
