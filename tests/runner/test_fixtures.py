"""The fixtures, in users' own tests and replaced in their conftest.py."""

import json

import pytest
from support.runs import COUNTING, rows

from pytest_glossobench import load_run
from pytest_glossobench.results.compare.parity import parity_breaches

READERS = """
import json, pytest

class Reader:
    def __init__(self, offset):
        self.offset = offset

    def generate(self, prompt, max_new_tokens):
        return json.dumps({"n": int(prompt.rpartition("z")[2]) + self.offset})

@pytest.fixture(scope="%s", params=[0, 1], ids=["right", "wrong"])
def decoder(request):
    return Reader(request.param)
"""


def scores(result):
    cards = [json.loads((folder / "scorecard.json").read_text()) for folder in result.folders]
    return {card["model_id"]: card["ms"] for card in cards}


def test_own_tests_need_no_config(shop):
    shop.pytester.makepyfile("""
        def test_reader(decoder): assert decoder.generate("Message: hi", 8) == "HI"
        def test_writer(encoder): encoder.generate("Meaning: hi", 8)
        def test_language(language): raise AssertionError
        def test_game(veyru): assert veyru(42) is not veyru(42)
    """)
    result = shop.pytester.runpytest(f"--glossobench-decoder={shop.model('return last.upper()')}")
    result.assert_outcomes(passed=2, skipped=2)


@pytest.mark.parametrize(("scope", "workers"), [("function", "0"), ("session", "2")])
def test_a_parametrized_decoder_gives_a_scorecard_each(shop, scope, workers):
    shop.language(rows(8), axes=["recoverability"])
    shop.pytester.makeconftest(READERS % scope)
    result = shop.run("-n", workers, apart=True)
    assert (result.ret, scores(result)) == (0, {"Reader-right": 1, "Reader-wrong": 0})


def test_a_list_of_readers_and_a_second_language(shop):
    readers = [shop.model(COUNTING, "good"), shop.model("return '{\"n\": -1}'", "bad")]
    shop.language(rows(8), axes=["recoverability"], decoder_model=readers)
    shop.language(rows(8), axes=["expressivity"], name="other")
    result = shop.run("--glossobench-config=other", trust=True)
    assert scores(result) == {"good-model": 1, "bad-model": 0, "no-model": 1}


def test_a_replaced_language_is_the_one_scored_and_stored(shop):
    shop.language(rows(8), axes=["recoverability"])
    shop.pytester.makeconftest("""
        import pytest
        @pytest.fixture(scope="session")
        def language(language):
            return language.replace(spec="The password is swordfish.")
    """)
    result = shop.run(decoder=shop.model("assert 'swordfish' in prompt\n" + COUNTING))
    assert result.score("recoverability") == 1
    assert "swordfish" in (result.folder / "language.json").read_text()


@pytest.mark.parametrize(
    ("body", "complete", "errors"),
    [("raise OSError('no GPU')", True, 4), ("pytest.skip()", False, 0)],
)
def test_a_broken_fixture_passes_no_gate(shop, body, complete, errors):
    shop.language(rows(8), axes=["recoverability"])
    shop.pytester.makeconftest(f"import pytest\n@pytest.fixture\ndef decoder(): {body}")
    result = shop.run(min="ms:0.1")
    assert (result.ret, result.card["complete"]) == (1, complete)
    assert result.card["gates"][0]["status"] == "failed"
    assert [record["error_kind"] for record in result.records()] == ["backend"] * errors


def test_an_encoder_that_hands_on_no_writer_changes_nothing(shop):
    shop.language(rows(8))
    usual = shop.run().card
    shop.pytester.makeconftest(
        "import pytest\n@pytest.fixture\ndef encoder(encoder): return encoder"
    )
    assert shop.run().card == usual


def test_a_reader_keeps_its_runs_name_when_the_others_are_filtered_out(shop):
    readers = [shop.model(COUNTING, "good"), shop.model(COUNTING, "fine")]
    shop.language(rows(8), axes=["recoverability"], decoder_model=readers)
    assert shop.run("-k", "good", trust=True, id="x").folder.name == "x-good-model"


def test_an_axiss_own_reader_names_the_run_and_counts_for_parity(shop):
    cards = []
    for name in ("good", "fine"):
        axis = {"axis": "recoverability", "decoder_model": shop.model(COUNTING, name)}
        shop.language(rows(8), axes=[axis])
        result = shop.run(trust=True, model=shop.model(COUNTING, "writer"))
        assert result.folder.name == f"writer-model+{name}-model"
        cards.append(load_run(result.folder).scorecard)
    (breach,) = parity_breaches(*cards)
    assert breach.startswith("reader")


def test_the_configs_reader_need_not_exist_once_it_is_replaced(shop):
    shop.language(rows(8), axes=["recoverability"], decoder_model="./absent.gguf")
    assert shop.run().ret == 4
    shop.pytester.makeconftest(READERS % "session")
    assert scores(shop.run())["Reader-right"] == 1
