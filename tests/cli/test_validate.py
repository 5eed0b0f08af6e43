import re
from pathlib import Path

from support.folders import jsonl, write_folder

from pytest_glossobench import limits
from pytest_glossobench.cli.main import main
from pytest_glossobench.language.config import config_type
from pytest_glossobench.language.load import load_folder
from pytest_glossobench.language.locate import bundled_languages

MANUAL = (Path(__file__).parents[2] / "docs" / "languages.md").read_text(encoding="utf-8")
MID_EDIT = {
    "config.yaml": "language: x\nvocabulary: v.md\nvocabulary_sheet: v.csv\nroot_count: 2\n"
    "cases: '*.jsonl'\n",
    "v.md": "root | meaning | shortcode\n-|-|-\n❤️ | love | heart\n❤ | like |\n🧲 | want | magnet",
    "v.csv": "root,meaning\n❤️,love\n🧲,pull\n",
    "a.jsonl": jsonl({"id": "a", "input": ":magnit:", "required": ["want"], "pair": "p"}),
}
FLAWS = ["a.jsonl:1", "a.jsonl:1", "config.yaml:4", "v.csv:3", "v.md:4"]


def test_the_bundled_languages_are_valid(capsys, says):
    assert main(["validate", *bundled_languages()]) == 0
    [emoji] = [it for it in capsys.readouterr().out.splitlines() if "emoji" in it]
    says(emoji, 110, 25, 41, 100)


def test_every_problem_is_listed_at_once(tmp_path, capsys, says):
    broken = jsonl(
        {"id": "a", "english": "go", "required": ["not go"], "forbidden": ["Go"], "order": ["I"]},
        {"id": "g", "amr": "(g / go-01"},
        {"id": "h", "input": "🧲", "required": ["want"], "forbiden": []},
    )
    config = MID_EDIT["config.yaml"] + "sede: 1"
    write_folder(tmp_path, MID_EDIT | {"config.yaml": config, "b.jsonl": broken + '{"id": '})
    errors = [*(f"b.jsonl:{line}" for line in (1, 1, 1, 2, 3, 4)), "config.yaml:6"]
    assert main(["validate", str(tmp_path)]) == 4
    printed = capsys.readouterr().err
    places = [re.search(r"\w+\.\w+:\d+", line)[0] for line in printed.splitlines()]
    assert places == sorted(FLAWS + errors)
    says(printed, ":magnet:", "'forbidden'")


def test_a_language_in_mid_edit_fails_validation_but_still_loads(tmp_path, says):
    assert main(["validate", str(write_folder(tmp_path, MID_EDIT))]) == 4
    [note] = load_folder(tmp_path).notes
    says(note, FLAWS[0], " 4 ")


def test_the_manual_gives_every_key_and_the_real_limits():
    assert [key for key in config_type().model_fields if f"`{key}`" not in MANUAL] == []
    values = [value for name, value in vars(limits).items() if name.startswith("MAX_")]
    assert [value for value in values if f"{value:,}" not in MANUAL] == []
