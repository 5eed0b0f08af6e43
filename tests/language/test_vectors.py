import pytest
from support.folders import jsonl, refused, write_folder

from pytest_glossobench.language.language import Language
from pytest_glossobench.language.load import load_folder


def load(tmp_path, name, content, keys=""):
    config = f"language: x\ncorpus: {name}\n{keys}"
    return load_folder(write_folder(tmp_path, {"config.yaml": config, name: content}))


@pytest.mark.parametrize(
    ("name", "content", "eos"),
    [
        ("a.jsonl", jsonl({"meaning": [2, 0], "ailang": [7, 4, 0, 9, 0]}), 0),
        ("a.jsonl", jsonl({"meaning": [2.0, 0.0], "ailang": [7.0, 4.0, -1.0, -1.0]}), -1),
        ("a.jsonl", jsonl({"meaning": [2, 0], "ailang": ["7", "4", "</s>", "<pad>"]}), "</s>"),
        ("a.jsonl", jsonl({"meaning": [2, 0], "ailang": [7, 4, None, None]}), ""),
        ("a.csv", 'meaning,ailang\n"[2, 0]","[7, 4, 0, 0]"', 0),
        ("a.csv", "meaning,ailang\n[2. 0.],[ 7  4  0 12]", 0),
        ("a.tsv", "meaning\tailang\ntensor([2., 0.])\ttensor([7, 4, 0], device='cuda:0')", 0),
        ("a.tsv", "meaning\tailang\n[2, 0]\t['7', '4', '.']", "."),
    ],
)
def test_every_way_to_save_an_interaction_gives_the_same_row(tmp_path, name, content, eos):
    [row] = load(tmp_path, name, content, f"eos: {eos}").language.rows
    assert (row.ailang, row.symbols, row.meaning) == ("7 4", ("7", "4"), "2 0")
    assert row.meaning_slots == {"attribute_1": 2, "attribute_2": 0}


def test_a_message_that_starts_with_eos_is_blank(tmp_path, says):
    loaded = load(tmp_path, "a.jsonl", jsonl({"meaning": [1], "ailang": [0, 5]}), "eos: 0")
    assert loaded.language.rows[0].ailang == ""
    says(loaded.notes, "a.jsonl:1")


def test_slots_alone_make_a_meaning(tmp_path):
    table, keys = "size,hue,ailang\nbig,red,ka", "columns: {meaning_slots: [size, hue]}"
    [built] = load(tmp_path, "a.csv", table, keys).language.rows
    record = {"meaning": {"hue": "red", "size": "big"}, "ailang": "ka"}
    [given] = load(tmp_path, "a.jsonl", jsonl(record)).language.rows
    assert built.meaning_slots == given.meaning_slots == record["meaning"]
    assert (built.meaning, given.meaning) == ("big red", "hue red, size big")


def test_padding_without_eos_and_eos_without_lists_get_a_note(tmp_path, says):
    padded = jsonl(*({"meaning": [n], "ailang": [n, *[n % 3] * 2, 0]} for n in range(1, 10)))
    says(load(tmp_path, "a.jsonl", padded).notes, 9, "`eos: 0`")
    assert load(tmp_path, "a.jsonl", padded, "eos: 0").notes == ()
    plain = jsonl(*({"meaning": [n], "ailang": [n // 3, n % 3]} for n in range(9)))
    assert load(tmp_path, "a.jsonl", plain).notes == ()
    says(load(tmp_path, "a.csv", "meaning,ailang\ngo,3 0", "eos: 0").notes, "`eos`")


def test_messages_need_no_meanings_if_none_has_one(tmp_path, says):
    loaded = load(tmp_path, "a.csv", "ailang,epoch\nka,1\nka,1\nmi,2")
    assert [row.meaning for row in loaded.language.rows] == ["", "", ""]
    says(loaded.notes, "'epoch'")
    stored = Language.from_snapshot(loaded.language.snapshot())
    assert [row.ailang for row in stored.rows] == ["ka", "ka", "mi"]


@pytest.mark.parametrize(
    ("name", "content", "fact"),
    [
        ("a.jsonl", jsonl({"meaning": "go", "ailang": "a"}, {"ailang": "b"}), "a.jsonl:2:"),
        ("a.jsonl", jsonl({"meaning": "go"}, {"meaning_slots": {"a": 1}}), "a.jsonl:2:"),
        ("a.csv", "English,ailang\ngo,a", "columns: {meaning: FIELD}"),
        ("a.jsonl", jsonl({"meening": "go", "ailang": "a"}), "a.jsonl:1:"),
        ("a.jsonl", jsonl({"meaning": [[0, 1], [1, 0]], "ailang": "a"}), "argmax"),
        ("a.jsonl", jsonl({"meaning": [1], "ailang": [0.2, 0.8]}), "argmax"),
        ("a.csv", "go north,ka mi\ngo south,ka su", "a.csv:1:"),
    ],
)
def test_what_cannot_be_a_row_is_named(tmp_path, name, content, fact, says):
    [problem] = refused(load, tmp_path, name, content)
    says(problem, fact)


def test_messages_with_no_meanings_get_their_entropy(shop, says):
    shop.language([{"ailang": [n % 4 + 1, 0, n]} for n in range(8)], eos=0)
    result = shop.run()
    assert (result.ret, result.card["structure"]["entropy"]) == (0, 2)
    says(result.card["skipped"]["expressivity"])
