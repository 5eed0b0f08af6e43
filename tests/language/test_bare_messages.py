"""Corpora that are only messages."""

import json

import pytest
from support.report import opening
from support.stats import run_of

from pytest_glossobench import GlossobenchError, load_language

LISTS = [[3, 1, 0, 0], [12, 3, 3, 0], [1, 0, 0, 0]]


def folder(path, name, text, **config):
    (path / name).write_text(text, "utf-8")
    (path / "config.yaml").write_text(json.dumps({"language": "b", "corpus": name} | config))
    return path


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("m.txt", "3 1 0 0\n\n12 3 3 0 \r\n1 0 0 0"),
        ("m.TXT", "3,1,0,0\n12,3,3,0\n1,0,0,0\n"),
        ("m.txt", "\n".join(map(str, LISTS))),
        ("m.jsonl", "\n".join(map(json.dumps, LISTS))),
        ("m.json", json.dumps(LISTS, indent=1)),
    ],
)
def test_integers_are_read_as_lists_however_they_are_saved(tmp_path, name, text):
    rows = load_language(folder(tmp_path, name, text, eos=0)).rows
    assert [row.symbols for row in rows] == [("3", "1"), ("12", "3", "3"), ("1",)]


@pytest.mark.parametrize("text", ["ka\tred key\nmo\tred cup", "meaning,ailang\na,b", "m\n1 2\n3 4"])
def test_a_table_is_not_taken_for_messages(tmp_path, text):
    with pytest.raises(GlossobenchError, match=r"m\.txt:1"):
        load_language(folder(tmp_path, "m.txt", text))


def test_a_log_of_messages_and_losses_is_a_study_of_their_lengths(tmp_path):
    rows = [
        {
            "seed": seed,
            "epoch": epoch,
            "ailang": [1, 2, 3, 4, 5][: 5 - seed * epoch],
            "loss": -epoch,
        }
        for seed in (1, 2)
        for epoch in (0, 1)
    ]
    study = {"by": ["seed", "epoch"], "time": "epoch", "unit": "seed", "measures": "loss"}
    run = run_of(folder(tmp_path, "m.jsonl", "\n".join(map(json.dumps, rows)), study=study), None)
    slopes = {it["measure"]: it["slope"] for it in run.rows("trends")}
    assert (slopes["message_length"], slopes["loss"]) == (-1.5, -1)


def test_a_text_file_opens_with_what_needs_no_meanings(tmp_path, snapshot):
    run = run_of(folder(tmp_path, "m.txt", "ka mo\nmo ka ka\nka tu\n"), None)
    scores = run.scorecard.scores()
    assert (scores["message_length"].score, scores["symbols_used"].score) == pytest.approx(
        (7 / 3, 3)
    )
    assert [it.text for it in opening(run).result] == snapshot
