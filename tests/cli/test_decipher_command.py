import json

import pytest
from support import grammars
from support.folders import jsonl

from pytest_glossobench import load_language
from pytest_glossobench.cli.main import main


@pytest.fixture(autouse=True)
def _here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")


def corpus(folder, kind, count=24, name="rows.jsonl", **more):
    (folder / name).write_text(jsonl(*(row | more for row in grammars.rows(kind, count))))
    return name


def deciphered(capsys, *words):
    assert main(["decipher", *words, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize(
    ("kind", "facts"),
    [("case", ["`n`"]), ("free_unmarked", ["rows.jsonl:"]), ("lookup_table", [])],
)
def test_the_summary_fits_a_screen(tmp_path, capsys, says, kind, facts):
    assert main(["decipher", corpus(tmp_path, kind, 16)]) == 0
    printed = capsys.readouterr().out
    assert printed.count("\n") <= 24
    says(printed, *facts)


def test_one_message_for_everything_differs_in_every_slot(tmp_path, capsys, says):
    assert main(["decipher", corpus(tmp_path, "svo", ailang="bla")]) == 0
    says(" ".join(capsys.readouterr().out.split()), "action, agent, patient and time")


def test_a_clash_has_its_file_and_line(tmp_path, capsys):
    name = corpus(tmp_path, "free_unmarked", 16)
    lines = (tmp_path / name).read_text().splitlines()
    clashes = deciphered(capsys, name)["clashes"]
    assert len(clashes) > 10
    for clash in clashes:
        row = json.loads(lines[int(clash["place"].removeprefix(f"{name}:")) - 1])
        assert (row["ailang"], row["meaning_slots"]) == (clash["message"], clash["readings"][0])


def test_a_table_is_read_by_its_own_column_names(tmp_path, capsys, says):
    lines = [f"{a[0]}{b[0]};{a};{b}" for a in ("red", "blue", "green") for b in ("key", "up", "x")]
    (tmp_path / "t.csv").write_text("\n".join(["Word;Colour;Thing", *lines]))
    assert main(["decipher", "t.csv"]) == 4
    says(capsys.readouterr().err, "t.csv")
    found = deciphered(capsys, "t.csv", "--columns", "ailang=Word", "--slots", "Colour,Thing")
    glosses = {it["form"]: it["gloss"] for it in found["dictionary"]}
    assert glosses == {"r": "red", "b": "blue", "g": "green", "k": "key", "u": "up", "x": "x"}


def test_one_language_of_a_study_is_chosen(tmp_path, capsys, says):
    for number, kind in enumerate(["svo", "ovs"]):
        corpus(tmp_path, kind, 16, f"{kind}.jsonl", generation=number)
    config = "language: s\ncorpus: '*.jsonl'\nstudy: {by: [generation]}"
    (tmp_path / "config.yaml").write_text(config)
    assert deciphered(capsys, ".", "--where", "generation=1")["order"][0] == "patient"
    assert main(["decipher", "."]) == main(["decipher", ".", "--where", "generation=7"]) == 4
    says(capsys.readouterr().err, "generation=1", "'7'", "0", "1")


def test_a_transcript_with_meanings_is_a_corpus(tmp_path, capsys):
    turns = [
        {"name": "ab"[at % 2], "content": row["ailang"], "meaning": row["meaning_slots"]}
        for at, row in enumerate(grammars.rows("sov", 20))
    ]
    (tmp_path / "log.jsonl").write_text(jsonl(*turns))
    assert deciphered(capsys, "log.jsonl")["order"] == ["time", "agent", "patient", "action"]


@pytest.mark.parametrize("kind", ["case", "integers", "emoji"])
def test_the_folder_is_a_language_with_the_same_rows(tmp_path, capsys, kind):
    found = deciphered(capsys, corpus(tmp_path, kind), "--to", "out")
    language = load_language("out")
    assert main(["validate", "out"]) == 0
    assert [it.meaning for it in language.rows] == [it["meaning"] for it in grammars.rows(kind, 24)]
    glosses = " ".join(it.meaning for it in language.vocabulary.roots)
    assert all(value in glosses for values in grammars.VALUES.values() for value in values)
    assert language.spec.splitlines() == found["rules"]


def test_the_folder_runs_with_no_model(shop):
    assert main(["decipher", corpus(shop.path, "case", 30), "--to", "out"]) == 0
    assert shop.run("-m", "recoverability", config="out").score("recoverability") == 1


def test_the_folder_is_not_faulted_for_words_that_no_message_needed(shop):
    assert main(["decipher", corpus(shop.path, "case", 30), "--to", "out"]) == 0
    run = shop.run("-m", "coverage or expressivity", config="out")
    assert {it["mode"] for it in run.records()} == {"expressivity"}


def test_users_files_are_kept_and_their_text_stays_text(tmp_path, capsys):
    rows = [{"ailang": f"<b{a}> ={b}", "meaning": [f"<i>{a}", b]} for a in "xyz" for b in "uvw"]
    (tmp_path / "corpus.jsonl").write_text(before := jsonl(*rows))
    assert main(["decipher", "corpus.jsonl", "--to", "."]) == 4
    assert [it.name for it in tmp_path.iterdir()] == ["corpus.jsonl"]
    assert (tmp_path / "corpus.jsonl").read_text() == before
    for _ in range(2):
        assert main(["decipher", "corpus.jsonl", "--to", "out"]) == 0
    page = (tmp_path / "out/decipher.html").read_text()
    assert "&lt;i&gt;x" in page
    assert "<i>x" not in page
    (tmp_path / "out/spec.md").write_text("mine")
    assert main(["decipher", "corpus.jsonl", "--to", "out"]) == 4
    assert main(["decipher", "corpus.jsonl", "--to", "out", "--force"]) == 0
