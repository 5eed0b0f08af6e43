import json

import pytest
from support.folders import jsonl, refused, write_folder

from pytest_glossobench.language.language import Language
from pytest_glossobench.language.load import load_folder, load_language
from pytest_glossobench.language.locate import bundled_languages

ROW = jsonl({"meaning": "go", "ailang": "g", "meaning_slots": {"angle": "left"}})
OLD = """
language: xx-ai
kind: ai-developed
bench_version: "1.0"
elo: {enabled: true, leaderboard: board.jsonl, top_pct: 10.0}
registers: [high, mid, low]
judges: []
budget: {max_wall_seconds: 60, per_axis_overshoot_seconds: 6}
axes:
  - {axis: recoverability, dataset: ai-lang, max_rows: 9, decoder_model: null, required: true}
"""


@pytest.fixture
def folder(tmp_path):
    def folder(keys):
        config = f"language: no\ncorpus: c.jsonl\n{keys}"
        return write_folder(tmp_path, {"config.yaml": config, "c.jsonl": ROW})

    return folder


def test_values_are_read_as_they_were_meant(folder, tmp_path):
    keys = """
bench_version: 1.10
name:
axes: [task-effectiveness, {axis: learnability, shot_schedule: [8, 0, 8]}]
controls: no-primer
model: {spec: a/b, thinking: off}
decoder_model: none
gates: {min: {strict-decode: .5}, baseline: base.json}
"""
    config = load_language(folder(keys)).config
    assert (config.language, config.bench_version, config.license) == ("no", "1.10", None)
    assert [axis.axis for axis in config.axes] == ["task_effectiveness", "learnability"]
    assert (config.axes[1].shot_schedule, config.controls) == ((0, 8), ("no_primer",))
    assert (config.model.thinking, config.decoder_model) == ("off", ())
    assert config.gates.min == {"strict_decode": 0.5}
    assert config.gates.baseline == str(tmp_path / "base.json")


@pytest.mark.parametrize(
    ("keys", "facts"),
    [
        ("licence: MIT", ["yaml:3:", "'license'"]),
        ("axes:\n- compression\n- axis: expresivity", ["yaml:5:", "'expressivity'"]),
        ("axes:\n- axis: compression\n  wieght: 2", ["yaml:5:", "'weight'"]),
        ("decoder_model: {spec: a, devise: cpu}", ["yaml:3:", "'device'"]),
        ("veyru: {round: 3}", ["yaml:3:", "'rounds'"]),
        ("axes: [compression, compression]", ["yaml:3:"]),
        ("axes: [{axis: compression, weight: 0}]", ["yaml:3:"]),
        ("gates: {alpha: 5}", ["yaml:3:", "alpha"]),
        ("gates: {min: {ms: 50}}", ["yaml:3:", "ms"]),
        ("max_rows: true", ["yaml:3:", "max_rows"]),
        ("length_unit: tokens", ["yaml:3:", "tokens:TOKENIZER"]),
        ("bench_version: ../1", ["yaml:3:", "bench_version"]),
        ("coverage: swadesh", ["yaml:3:", "'swadesh100'"]),
        ("structure: {slots: {angel: {circular: 360}}}", ["yaml:3:", "'angle'"]),
        ("structure: {slots: {angle: {circular: 360}}}", ["c.jsonl:1:", "'angle'"]),
        ("judges: [{judge: big}]", ["yaml:3:"]),
        ("axes: [{axis: nlu, datasets: [belebele], chance: 0.25}]", ["yaml:3:", "nlu"]),
        ("cases: c.jsnol", ["yaml:3:", "'c.jsonl'"]),
    ],
)
def test_a_wrong_key_gets_one_clear_message(folder, keys, facts, says):
    [problem] = refused(load_language, folder(keys))
    says(problem, *facts)


def test_overrides_are_validated_but_not_blamed_on_the_file(folder, says):
    path = folder("seeds: 2")
    assert load_folder(path, overrides={"seeds": 3}).language.config.seeds == 3
    [problem] = refused(load_folder, path, overrides={"seeds": 0})
    assert "config.yaml" not in problem
    says(problem, "'seeds'")


def test_an_old_config_runs_the_starter_only_when_it_has_no_corpus(tmp_path, monkeypatch, says):
    write_folder(tmp_path, {"config.yaml": OLD, "mine/a.jsonl": ROW, "empty/README": ""})
    loaded, starter = load_folder(tmp_path), load_language("starter")
    assert (loaded.language.rows, loaded.language.primer) == (starter.rows, starter.primer)
    says(loaded.notes, "starter")

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MB_AILANG_DIR", "mine")
    own = load_language(tmp_path)
    assert ([row.meaning for row in own.rows], own.primer, own.config.license) == (["go"], "", None)
    for mistake in ("mien", "empty", ""):
        monkeypatch.setenv("MB_AILANG_DIR", mistake)
        assert "MB_AILANG_DIR" in refused(load_language, tmp_path)[0]


def test_a_new_config_needs_something_to_score(tmp_path, says):
    write_folder(tmp_path, {"Config.yaml": "language: x"})
    says(refused(load_language, tmp_path), "Config.yaml")


def test_a_mistyped_bundled_name_is_suggested(says):
    says(refused(load_language, "emoji10"), "'emoji100'")


@pytest.mark.parametrize("name", ["private", "spec.md"])
def test_a_config_cannot_read_other_kinds_of_file(folder, tmp_path, name, says):
    (tmp_path / "private").write_text("made-up secret")
    (tmp_path / "spec.md").symlink_to(tmp_path / "private")
    says(refused(load_language, folder(f"spec: {name}")), "config.yaml:3:", name)


@pytest.mark.parametrize("name", bundled_languages())
def test_a_snapshot_keeps_all_that_is_scored(name):
    language = load_language(name)
    restored = Language.from_snapshot(json.loads(json.dumps(language.snapshot())))
    assert [c.model_dump() for c in restored.cases] == [c.model_dump() for c in language.cases]
    assert (restored.primer, restored.config.veyru) == (language.primer, language.config.veyru)
    assert restored.snapshot() == language.snapshot()


def test_a_snapshot_holds_no_places_and_has_a_version(folder, says):
    keys = """
model: m@https://hidden.example/v1
decoder_model: /hidden/reader
length_unit: tokens:/hidden/tokenizer
veyru: {teams: /hidden/player}
gates: {baseline: hidden.json}
"""
    snapshot = load_language(folder(keys)).snapshot()
    assert "hidden" not in json.dumps(snapshot)
    assert "c.jsonl" not in json.dumps(snapshot)
    says(refused(Language.from_snapshot, snapshot | {"schema_version": 99}), 99)
