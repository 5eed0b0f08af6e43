"""Files that could be misread without a word: each is read rightly, refused or remarked on."""

import pytest
from support.folders import jsonl, refused, write_folder

from pytest_glossobench.language.load import load_folder, load_language


def test_a_title_does_not_turn_roots_into_compounds(tmp_path):
    text = "# Kesh: a compound language\n\n| root | meaning |\n|---|---|\n| ka | cat |\n"
    vocabulary = load_language(write_folder(tmp_path, {"vocabulary.md": text})).vocabulary
    assert [root.form for root in vocabulary.roots] == ["ka"]


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"vocabulary.md": "|root|meaning|root|meaning|\n|-|-|-|-|\n|a|b|c|d|"}, "two columns"),
        ({"vocabulary.csv": "root,meaning\nka,cat\ncompound,meaning\nka ka,lion"}, "second header"),
        ({"corpus.csv": "id,input,required\na,ka,cat"}, "write other cases as JSON"),
    ],
)
def test_refusals(tmp_path, files, said):
    (problem,) = refused(load_language, write_folder(tmp_path, files))
    assert said in problem


def test_a_blank_cell_leaves_integer_messages_as_lists(tmp_path):
    folder = write_folder(tmp_path, {"corpus.csv": 'meaning,ailang\na,"[0, 10]"\nb,\n'})
    assert [row.ailang for row in load_language(folder).rows] == ["0 10", ""]


def test_a_header_cell_may_hold_a_line_break(tmp_path):
    text = 'meaning,ailang,"notes\n(optional)"\ncat,ka,\n'
    (row,) = load_language(write_folder(tmp_path, {"corpus.csv": text})).rows
    assert (row.meaning, row.source.line) == ("cat", 3)


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"corpus.csv": "meaning,message\ncat,ka\n"}, "no row has an `ailang`"),
        ({"cases/a.jsonl": jsonl({"id": "a", "input": "ka", "required": ["dog|hound"]})}, "a list"),
    ],
)
def test_likely_slips_get_a_note(tmp_path, files, said):
    (note,) = load_folder(write_folder(tmp_path, files)).notes
    assert said in note


def test_concepts_contradict_in_any_inflection(tmp_path):
    case = {"id": "a", "input": "ka", "required": ["moving"], "forbidden": ["move"]}
    (problem,) = refused(load_language, write_folder(tmp_path, {"cases/a.jsonl": jsonl(case)}))
    assert "both required and forbidden" in problem
