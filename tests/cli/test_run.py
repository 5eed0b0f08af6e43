"""`glossobench run` and `init`, and the habits of those who come from `glossobench` 1.3."""

import json
import sys

import pytest
import yaml
from support.runs import COUNTING, LEARNER, Result, rows

OLD_CONFIG = {
    "language": "xx-mine",
    "name": "Mine",
    "kind": "ai-lang",
    "bench_version": "2.1.0",
    "registers": ["high", "mid", "low"],
    "register_weights": {"high": 0.5, "mid": 0.35, "low": 0.15},
    "judges": [],
    "elo": {"enabled": False, "leaderboard": None, "top_pct": 10},
    "budget": {"max_wall_seconds": 600, "per_axis_overshoot_seconds": 60},
    "axes": [
        {"axis": axis, "dataset": "ai-lang", "max_rows": 5, "weight": 1, "required": True}
        | {"max_new_tokens": 64, "decoder_model": None}
        for axis in ("compression", "recoverability", "learnability", "task_effectiveness")
    ]
    + [{"axis": "expressivity", "dataset": "ai-lang"}],
}


@pytest.fixture
def glossobench(shop):
    def call(*words, module="pytest_glossobench"):
        result = shop.pytester.run(sys.executable, "-m", module, *words, timeout=120)
        return Result(result, shop.path / "reports")

    return call


def test_init_writes_a_folder_that_runs_as_it_stands(shop, glossobench):
    assert glossobench("init", "my lang").ret == 0
    assert glossobench("validate", "my lang").ret == 0
    result = glossobench("run", "--config", "my lang")
    assert (result.ret, result.card["language"]) == (0, "my lang")
    assert result.card["provenance"]["license"] is None
    (shop.path / "my lang" / "spec.md").write_text("mine")
    assert glossobench("init", "my lang").ret == 4
    assert (shop.path / "my lang" / "spec.md").read_text() == "mine"


def test_the_old_command_line(shop, glossobench, monkeypatch):
    (shop.path / "config.yaml").write_text(yaml.safe_dump(OLD_CONFIG))
    lines = (json.dumps(row | {"pivot": "en", "shot_k": 0, "register": "mid"}) for row in rows(20))
    (shop.pytester.mkdir("corpus") / "a.jsonl").write_text("\ufeff" + "\n".join(lines))
    monkeypatch.setenv("MB_AILANG_DIR", "corpus")
    monkeypatch.setenv("MB_DECODER_MODEL", shop.model(COUNTING))
    words = f"run --model {shop.model(COUNTING)} --config config.yaml --model-id my-ailang-v1"
    extra = "--max-rows 4 --max-wall-seconds 100 --device cpu --thinking off --seeds 2 --no-judge"
    result = glossobench(*words.split(), *extra.split(), module="glossobench")
    card = result.card
    assert result.folder == shop.path / "reports" / "xx-mine" / "v2" / "my-ailang-v1"
    assert (result.ret, card["rankable"], card["bench_version"]) == (0, True, "2.1.0")
    assert {axis["n"] for axis in card["axes"].values()} == {4}
    assert card["register_ms"]["composite"] == pytest.approx(card["ms"])
    assert card["provenance"]["models"]["writer"]["thinking"] == "off"


def test_an_old_config_with_no_corpus_runs_the_starter_and_says_so(
    shop, glossobench, monkeypatch, says
):
    (shop.path / "config.yaml").write_text(yaml.safe_dump(OLD_CONFIG))
    result = glossobench("run", "--config", "config.yaml")
    assert result.ret == 0
    says([line for line in result.text.splitlines() if "MB_AILANG_DIR" in line], "starter")
    monkeypatch.setenv("MB_AILANG_DIR", "mistyped")
    assert glossobench("run", "--config", "config.yaml").ret == 4


def test_a_langpack_is_a_language(shop, glossobench):
    pack = shop.pytester.mkdir("pack")
    (pack / "spec.md").write_text("Nouns only.")
    (pack / "lexicon.tsv").write_text("# words\nka\tcat\tnoun\nmo\tdog\n")
    (pack / "seeds.tsv").write_text("ka\tthe cats\nmo\tthe dogs\n")
    result = glossobench("run", "--langpack", "pack", "--axes", "compression")
    assert result.score("compression") == 0.75


def test_axes_filter_and_other_options_reach_pytest(shop, glossobench):
    words = f"run --config starter --decoder {LEARNER} --axes compression,task-effectiveness -k s2"
    result = glossobench(*words.split(), "--junitxml=junit.xml", "-W", "error", "-m", "not smatch")
    assert {mode: axis["n"] for mode, axis in result.card["axes"].items()} == {
        "compression": 10,
        "task_effectiveness": 10,
    }
    assert (shop.path / "junit.xml").exists()
    mistyped = glossobench("run", "--config", "starter", "--axes", "compresion")
    assert mistyped.ret == 4
    assert "'compression'" in mistyped.text


def test_inside_a_downloaded_folder_its_code_needs_trust(shop, glossobench, monkeypatch):
    folder = shop.language(rows(2))
    (folder / "conftest.py").write_text("open('conftest-ran', 'w').close()")
    (folder / "pytest.ini").write_text("[pytest]\naddopts = --glossobench-id=from-ini")
    monkeypatch.chdir(folder)
    result = glossobench("run", "--config", ".")
    assert (result.ret, "from-ini" in result.text) == (0, False)
    assert not (folder / "conftest-ran").exists()
    glossobench("run", "--config", ".", "--trust")
    assert (folder / "conftest-ran").exists()


def test_the_old_package_beside_ours_is_mentioned(shop, glossobench):
    assert "python -m pytest_glossobench" not in glossobench("validate", "starter").text
    shop.pytester.mkpydir("glossobench")
    assert "python -m pytest_glossobench" in glossobench("validate", "starter").text
