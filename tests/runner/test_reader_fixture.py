"""The `reader` fixture and the strategy, in users' own tests."""

import json

import pytest
from hypothesis import find, given
from support import grammars
from support.interp import toy
from support.runs import json_lines
from support.weighing import row

from pytest_glossobench import GlossobenchError
from pytest_glossobench.modes.choosing.foils import english_for
from pytest_glossobench.strategies import meanings

WORDS = grammars.Toy(0).word
PROPERTY = f"""
from hypothesis import given, settings
from pytest_glossobench.strategies import meanings

WORDS = {WORDS!r}

def encode(meaning):
    slip = dict(horse="dog") if meaning["time"] == "yesterday" else dict()
    return " ".join(WORDS[slip.get(meaning[it], meaning[it])] for it in {grammars.SVO!r})

@settings(deadline=None, database=None, derandomize=True, max_examples=200)
@given(meaning=meanings("lang"))
def test_survives(reader, meaning):
    reader.check(encode(meaning), meaning, save=True)
"""


def test_the_shrunk_example_is_saved_and_every_later_run_tests_it(shop):
    folder = shop.language(grammars.rows("svo", 40), preset="builtin", max_rows=2)
    shop.pytester.makepyfile(test_own=PROPERTY)
    for _ in range(2):
        assert shop.run("test_own.py", "-k", "survives").ret == 1
    (saved,) = json_lines(folder / "saved-cases.jsonl")
    slots = saved["meaning_slots"]
    assert (slots["time"], slots["action"]) == ("yesterday", "bites")
    assert {slots["agent"], slots["patient"]} == {"horse", "bird"}
    assert saved["meaning"] == grammars.english(slots)
    for decoder in ("builtin", shop.model("return '{}'")):
        _, _, last = shop.run("-m", "recoverability", decoder=decoder).records()
        assert (last["id"], last["verdict"]) == (saved["id"], "review")


COUNTING = """
class Model:
    def __init__(self):
        print("loaded", file=open("log", "a"), flush=True)

    def generate(self, prompt, max_new_tokens):
        print("asked", file=open("log", "a"), flush=True)
        return '{"agent": "dog"}'
"""
OWN_TESTS = """
import pytest

def test_every_row(reader, language):
    assert [reader.read(row.ailang) for row in language.rows] == [{"agent": "dog"}] * 24

def test_saving(reader, tmp_path):
    path = tmp_path / "found.jsonl"
    path.write_text('{"meaning": "mine"}')
    with pytest.raises(AssertionError, match="agent is 'dog', not 'cat'"):
        reader.check("a", {"agent": "cat"}, save=path)
    with pytest.raises(AssertionError, match="under `cases`"):
        reader.check("b", {"agent": "cat"}, save=path)
    reader.check("c", {"agent": "dog"}, save=path)
    mine, saved = path.read_text().splitlines()
    assert (mine, '"ailang": "b"' in saved) == ('{"meaning": "mine"}', True)
"""


def test_a_model_gets_the_runs_prompt_and_is_loaded_once(shop):
    shop.language(grammars.rows("svo", 24), axes=["recoverability"])
    shop.pytester.makepyfile(loads=COUNTING, test_own=OWN_TESTS)
    assert shop.run("test_own.py", decoder="python:loads:Model").ret == 0
    # The rows that the run tests too are asked only once.
    assert (shop.path / "log").read_text().split() == ["loaded", *["asked"] * (24 + 3)]


AT_ONCE = """
import pathlib, pytest, time

@pytest.mark.parametrize("who", ["a", "b"])
def test_saving(reader, who):
    pathlib.Path(f"{who}.ready").touch()
    for _ in range(600):
        time.sleep(0.05 * (len([*pathlib.Path().glob("*.ready")]) < 2))
    for number in range(100):
        with pytest.raises(AssertionError):
            reader.check("x", {"agent": f"{who}{number}"}, save="found.jsonl")
"""


def test_workers_that_save_at_once_lose_no_case(shop):
    shop.language(grammars.rows("svo", 4))
    shop.pytester.makepyfile(test_own=AT_ONCE)
    ran = shop.run("test_own.py", "-k", "saving", "-n", "2", decoder=shop.model("return '{}'"))
    assert (ran.ret, len(json_lines(shop.path / "found.jsonl"))) == (0, 200)


def test_with_no_reader_the_test_is_skipped(shop):
    shop.language(grammars.rows("svo", 4))
    shop.pytester.makepyfile(test_own="def test_it(reader): reader.read('x')")
    assert shop.run("test_own.py", "-k", "test_it").pytest.parseoutcomes()["skipped"] == 1


def test_a_row_under_cases_is_never_an_example(shop):
    *corpus, found = grammars.rows("svo", 9)
    folder = shop.language(corpus, cases="found.jsonl", max_rows=1, axes=["recoverability"])
    (folder / "found.jsonl").write_text(json.dumps(found | {"id": "found"}))
    records = shop.run(decoder=shop.model("return '{}'")).records()
    assert [it["id"] == "found" for it in records] == [False, True]
    assert found["ailang"] not in json.dumps(records[0]["exchanges"])


ROWS = [
    row("a", "The dog runs.", "", meaning_slots={"who": "dog", "does": "runs"}),
    row("b", "Cats see 2.", "", meaning_slots={"who": "cats", "does": "see", "what": 2}),
]


@given(meanings(toy({}, rows=ROWS)))
def test_meanings_keep_to_the_corpus_slots_and_values(meaning):
    assert meaning.pop("what", 2) == 2
    assert meaning.keys() == {"who", "does"}
    assert meaning["who"] in ("dog", "cats")


def test_meanings_go_beyond_the_rows_and_need_slots():
    new = find(meanings(toy({}, rows=ROWS)), lambda it: it["who"] == "dog" and "what" in it)
    assert english_for(new, ROWS) == "Dog runs 2."
    with pytest.raises(GlossobenchError, match="no slots"):
        meanings(toy({}, rows=[row("a", "hello", "hi")]))
