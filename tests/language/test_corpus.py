import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.folders import jsonl, refused, write_folder

from pytest_glossobench.errors import InputError
from pytest_glossobench.language.config import config_type
from pytest_glossobench.language.load import load_folder, load_language
from pytest_glossobench.language.rows import give_ids

GO = {"id": "7", "meaning": "go, café", "ailang": "3 1", "meaning_slots": {"act": "go"}}


def language(tmp_path, name, content, keys=""):
    config = f"language: x\ncorpus: {name}\n{keys}"
    return load_language(write_folder(tmp_path, {"config.yaml": config, name: content}))


@pytest.mark.parametrize(
    ("name", "content", "keys"),
    [
        ("a.jsonl", "\ufeff\r\n" + jsonl(GO | {"id": 7, "meaning": "go, cafe\u0301"}), ""),
        ("a.jsonl", json.dumps([GO | {"id": 7.0, "ailang": [3, 1], "task": None}], indent=1), ""),
        ("a b.JSON", json.dumps({"cases": [{k.upper(): v for k, v in GO.items()}]}), ""),
        ("a.csv", 'id,meaning,ailang,meaning slots\n7.0,"go, café",3 1,"{""act"": ""go""}"', ""),
        (
            "a.csv",
            "Mine;;;\n;;;\n N ;English;Said;Verb;\n7;go, café;[3, 1];go;\n;;;\n".encode("utf-16"),
            "columns: {id: n, meaning: English, ailang: said, meaning_slots: {act: verb}}",
        ),
        (
            "a.tsv",
            "id\tmeaning\tailang\tact\n7\tgo, café\t3 1\tgo",
            "columns: {meaning_slots: [act]}",
        ),
    ],
)
def test_every_form_gives_the_same_row(tmp_path, name, content, keys):
    [row] = language(tmp_path, name, content, keys).rows
    assert row.model_dump(exclude_defaults=True, exclude={"symbols"}) == GO | {"ref_nl": "go, café"}


def test_messages_and_other_fields_are_kept_as_written(tmp_path, says):
    record = {"meaning": "go", "ailang": " Gо\u2028™ ", "source": "web", "sucess_keys": {"a": 1}}
    loaded = load_folder(write_folder(tmp_path, {"corpus.jsonl": jsonl(record)}))
    [row] = loaded.language.rows
    assert (row.ailang, row.metadata) == (" Gо\u2028™ ", {"source": "web", "sucess_keys": {"a": 1}})
    says(loaded.notes, "'success_keys'", "corpus.jsonl:1")


def test_a_mapped_column_must_exist(tmp_path, says):
    [problem] = refused(language, tmp_path, "a.csv", "meaning,said\ngo,g", "columns: {ailang: sad}")
    says(problem, "a.csv:", "'sad'", "'said'")


def test_backups_and_metadata_are_not_rows(tmp_path):
    backups = ["a copy.jsonl", "a (1).jsonl", "a.bak.jsonl", "a.jsonl~", "._a.jsonl", "old/a.jsonl"]
    files = {f"corpus/{name}": jsonl(GO) for name in ["a.jsonl", *backups]} | {
        "corpus/very_old.jsonl": jsonl({"meaning": "stay"}),
        "corpus/metadata.jsonl": '{"made": 2026}',
        "corpus/about.json": '["x"]',
        "corpus/counts.csv": "file,rows\na,1",
    }
    loaded = load_folder(write_folder(tmp_path, files))
    assert [row.meaning for row in loaded.language.rows] == ["go, café", "stay"]
    assert len(loaded.notes) == 6


def test_a_folder_of_rows_with_wrong_fields_is_not_taken_for_metadata(tmp_path, says):
    files = {"corpus/a.jsonl": jsonl(GO), "corpus/b.jsonl": jsonl(*[{"text": "go"}] * 50)}
    problems = refused(load_language, write_folder(tmp_path, files))
    assert len(problems) == 5
    says(problems[-1], "b.jsonl:5:", 45)


@given(st.lists(st.text(min_size=1), min_size=2, unique=True), st.randoms())
def test_ids_outlive_new_rows_new_order_and_new_messages(meanings, random):
    before = [{"meaning": meaning, "ailang": "a"} for meaning in meanings[1:]]
    after = [{"meaning": meaning, "ailang": "b"} for meaning in meanings]
    give_ids(before)
    give_ids(random.sample(after, len(after)))
    assert [row["id"] for row in before] == [row["id"] for row in after[1:]]


def test_one_meaning_can_have_several_messages(tmp_path):
    rows = language(tmp_path, "a.csv", "meaning,ailang\ngo,a\ngo,b\ngo,b").rows
    turned = language(tmp_path, "a.csv", "meaning,ailang\ngo,b\ngo,b\ngo,a").rows
    assert len({row.id for row in rows}) == 3
    assert {row.id: row.ailang for row in rows} == {row.id: row.ailang for row in turned}


def test_fields_tell_a_cases_kind(tmp_path):
    cases = jsonl(
        {"id": 1, "input": "a", "required": ["I", ["go", 2]], "modes": "strict-decode", "pair": 2},
        {"id": 2, "input": "b", "required": "stay", "pair": 1},
        {"id": 3, "english": "I go", "required": ["go"], "forbidden": None},
        {"id": 4, "english": "go", "amr": "(g / go-01)", "expressions": {"x": "a"}},
    )
    loaded = language(tmp_path, "a.jsonl", cases)
    first, second = loaded.decode_cases
    assert (first.required, first.modes) == ((("I",), ("go", "2")), ("strict_decode",))
    assert (second.required, second.pair) == ((("stay",),), first.pair)
    assert [case.source.line for case in (*loaded.round_trips, *loaded.graph_cases)] == [3, 4]


def test_a_langpack_is_a_language_or_lends_one_its_examples(tmp_path, says):
    files = {
        "pack/spec.md": "Verbs come last.",
        "pack/lexicon.tsv": '# my "words"\nmi\tI\tpronoun\n#\tnumber\n',
        "pack/seeds.tsv": "mi #\tmy number\n",
        "own/corpus.jsonl": jsonl(GO),
    }
    write_folder(tmp_path, files)
    alone = load_language(tmp_path / "pack")
    assert (alone.id, alone.primer) == ("pack", "Verbs come last.\n\nRoots:\nmi = I\n# = number")
    assert [(row.ailang, row.split) for row in alone.rows] == [("mi #", None)]
    lent = load_folder(tmp_path / "own", langpack=tmp_path / "pack").language
    assert ([row.split for row in lent.rows], lent.primer) == ([None, "train"], alone.primer)
    says(refused(load_folder, tmp_path / "own", langpack=tmp_path / "pak"), "pak:", "spec.md")


def test_a_header_in_a_langpack_table_is_obeyed(tmp_path):
    [row] = load_language(write_folder(tmp_path, {"seeds.tsv": "English\tSentence\ngo\tg"})).rows
    assert (row.meaning, row.ailang) == ("go", "g")


@pytest.mark.parametrize(
    ("name", "pairs"),
    [
        ("lexicon.tsv", [("telo", "water"), ("suno", "sun"), ("moku", "eat"), ("pan", "bread")]),
        ("seeds.tsv", [("mi moku e pan", "I eat bread"), ("suno li lon", "The sun is here")]),
    ],
)
def test_a_langpack_table_with_its_columns_swapped_is_noted(tmp_path, name, pairs):
    def notes(rows):
        write_folder(tmp_path, {name: "".join("\t".join(row) + "\n" for row in rows)})
        return [note.partition(":")[0] for note in load_folder(tmp_path).notes]

    swapped = [pair[::-1] for pair in pairs]
    assert notes(swapped) == [str(tmp_path / name)]
    assert notes(pairs) == notes([("english", "word"), *swapped]) == []
    assert notes([(english.split()[-1], english) for _, english in pairs]) == []


ANYTHING = st.recursive(
    st.sampled_from([None, True, 0, -1, 2.5, "", " ", "x", "\0", "*", "~x", "a" * 300, "a.jsonl"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["axis", "spec", "min", "baseline", "id", "x"]), inner)
    ),
    max_leaves=4,
)
CASE_FIELDS = [*GO, "ref_nl", "split", "input", "required", "modes", "pair", "english", "amr"]


@given(
    st.dictionaries(st.sampled_from(list(config_type().model_fields)), ANYTHING, max_size=4),
    st.lists(st.dictionaries(st.sampled_from(CASE_FIELDS), ANYTHING, max_size=4), max_size=3),
)
def test_no_value_crashes_the_loader(tmp_path_factory, keys, records):
    config = json.dumps({"language": "x", "corpus": "a.jsonl"} | keys)
    files = {"config.yaml": config, "a.jsonl": jsonl(*records)}
    with suppress(InputError):
        assert load_language(write_folder(tmp_path_factory.mktemp("any"), files)).snapshot()


NAMED = "Sense,Said,tool\ncut it,zi,saw\n"
COLUMNS = "columns: {meaning: Sense, ailang: %s, meaning_slots: [tool], success_keys: [tool]}"
STANDARD = {
    "b.jsonl": jsonl({"meaning": "hit it", "ailang": "bo", "meaning_slots": {"tool": "club"}}),
    "b.csv": 'Mine\nmeaning,ailang,meaning_slots\nhit it,bo,"{""tool"": ""club""}"\n',
}


@pytest.mark.parametrize("name", STANDARD)
def test_a_file_with_the_standard_names_stands_beside_one_that_needs_columns(tmp_path, name):
    config = f"language: x\ncorpus: [{name}, a.csv]\n{COLUMNS % 'Said'}"
    loaded = load_folder(write_folder(tmp_path, {"config.yaml": config, "a.csv": NAMED} | STANDARD))
    rows = [
        (it.meaning, it.ailang, it.meaning_slots, it.success_keys) for it in loaded.language.rows
    ]
    club, saw = {"tool": "club"}, {"tool": "saw"}
    assert (rows, loaded.notes) == ([("hit it", "bo", club, club), ("cut it", "zi", saw, saw)], ())


@pytest.mark.parametrize(("corpus", "blamed"), [("b.jsonl", "b.jsonl"), ("'*.csv'", "a.csv")])
def test_a_column_that_no_file_has_is_still_refused(tmp_path, corpus, blamed):
    config = f"language: x\ncorpus: {corpus}\n{COLUMNS % 'Sayed'}"
    write_folder(tmp_path, {"config.yaml": config, "a.csv": NAMED} | STANDARD)
    [problem] = [it for it in refused(load_language, tmp_path) if "'Sayed'" in it]
    assert problem.startswith(blamed)
