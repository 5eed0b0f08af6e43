"""Files that could be misread without a word: each is read rightly, refused or remarked on."""

import pytest
from support.folders import jsonl, refused, write_folder

from pytest_glossobench.language.load import load_folder, load_language


def test_a_title_does_not_turn_roots_into_compounds(tmp_path):
    text = "# Kesh: a compound language\n\n| root | meaning |\n|---|---|\n| ka | cat |\n"
    vocabulary = load_language(write_folder(tmp_path, {"vocabulary.md": text})).vocabulary
    assert [root.form for root in vocabulary.roots] == ["ka"]


@pytest.mark.parametrize(
    ("files", "place"),
    [
        ({"vocabulary.md": "|root|meaning|root|meaning|\n|-|-|-|-|\n|a|b|c|d|"}, "md:1:"),
        ({"vocabulary.csv": "root,meaning\nka,cat\ncompound,meaning\nka ka,lion"}, "csv:3:"),
        ({"corpus.csv": "id,input,required\na,ka,cat"}, "csv:1:"),
    ],
)
def test_refusals(tmp_path, files, place, says):
    (problem,) = refused(load_language, write_folder(tmp_path, files))
    says(problem, place)


def test_a_blank_cell_leaves_integer_messages_as_lists(tmp_path):
    folder = write_folder(tmp_path, {"corpus.csv": 'meaning,ailang\na,"[0, 10]"\nb,\n'})
    assert [row.ailang for row in load_language(folder).rows] == ["0 10", ""]


def test_a_header_cell_may_hold_a_line_break(tmp_path):
    text = 'meaning,ailang,"notes\n(optional)"\ncat,ka,\n'
    (row,) = load_language(write_folder(tmp_path, {"corpus.csv": text})).rows
    assert (row.meaning, row.source.line) == ("cat", 3)


@pytest.mark.parametrize(
    ("files", "place"),
    [
        ({"corpus.csv": "meaning,message\ncat,ka\n"}, "`ailang`"),
        ({"seeds.tsv": "ka\tcat\tchecked\n"}, "seeds.tsv:1:"),
        (
            {"cases/a.jsonl": jsonl({"id": "a", "input": "ka", "required": ["dog|hound"]})},
            "jsonl:1:",
        ),
    ],
)
def test_likely_slips_get_a_note(tmp_path, files, place, says):
    (note,) = load_folder(write_folder(tmp_path, files)).notes
    says(note, place)


def test_concepts_contradict_in_any_inflection(tmp_path, says):
    case = {"id": "a", "input": "ka", "required": ["moving"], "forbidden": ["move"]}
    (problem,) = refused(load_language, write_folder(tmp_path, {"cases/a.jsonl": jsonl(case)}))
    says(problem, "a.jsonl:1:", "'moving'")


@pytest.mark.parametrize(("name", "mark"), [("corpus.csv", ";"), ("corpus.tsv", "\t")])
def test_stray_quotes_that_swallow_rows_are_named(tmp_path, name, mark, says):
    text = 'meaning,ailang\ngo,a\nbegin,"b\nstay,c\nend,d"\n'.replace(",", mark)
    (note,) = load_folder(write_folder(tmp_path, {name: text})).notes
    says(note, f"{name}:3:", " 3 ")


def test_a_message_of_two_lines_gets_no_note(tmp_path):
    text = 'meaning,ailang\n"go, then stay","a\nb"\n'
    assert load_folder(write_folder(tmp_path, {"corpus.csv": text})).notes == ()


def test_roots_changed_in_the_vocabulary_alone_are_named(tmp_path, says):
    files = {
        "vocabulary.csv": "root,meaning\nkoa,cat\nmi,see\n",
        "corpus.csv": 'meaning,ailang\na,Ka mi Sonja\nb,"mi ka 3 ""hi"""\nc,mi ka ka\n',
    }
    commonest, other = load_folder(write_folder(tmp_path, files)).notes
    says(commonest, "'ka'", "corpus.csv:3", " 1 ")
    says(other, "'Ka'", "corpus.csv:2")


def test_roots_that_look_alike_get_a_note_and_a_sheet_may_use_either(tmp_path, says):
    files = {"vocabulary.csv": "root,meaning\nk'a,cat\nk’a,dog\n"}
    (note,) = load_folder(write_folder(tmp_path, files)).notes
    says(note, "vocabulary.csv:3:")
    config = "language: x\nvocabulary: a.csv\nvocabulary_sheet: b.csv"
    files = {"a.csv": "root,meaning\nk'a,cat", "b.csv": "root,meaning\nK’a,cat"}
    assert load_folder(write_folder(tmp_path, files | {"config.yaml": config})).notes == ()
