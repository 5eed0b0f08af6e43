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
FLAWS = [
    "a.jsonl:1: unknown shortcode :magnit:. Perhaps you meant :magnet:",
    "a.jsonl:1: no other case is in the pair 'p'",
    "config.yaml:4: root_count is 2, but the vocabulary has 3 roots",
    "v.csv:3: '🧲' is 'pull' here, but 'want'",
    "v.md:4: the root '❤' is also defined at",
]


def test_the_bundled_languages_are_valid(capsys):
    assert main(["validate", *bundled_languages()]) == 0
    assert "110 decode cases, 25 round trips, 41 graph cases, 100 roots" in capsys.readouterr().out


def test_every_problem_is_listed_at_once(tmp_path, capsys):
    broken = jsonl(
        {"id": "a", "english": "go", "required": ["not go"], "forbidden": ["Go"], "order": ["I"]},
        {"id": "g", "amr": "(g / go-01"},
        {"id": "h", "input": "🧲", "required": ["want"], "forbiden": []},
    )
    config = MID_EDIT["config.yaml"] + "sede: 1"
    write_folder(tmp_path, MID_EDIT | {"config.yaml": config, "b.jsonl": broken + '{"id": '})
    errors = [
        "b.jsonl:1: the id 'a' is also used at",
        "b.jsonl:1: 'not go' is both required and forbidden",
        "b.jsonl:1: 'I' is in 'order' but not in 'required'",
        "b.jsonl:2: the gold graph of 'g' cannot be read",
        "b.jsonl:3: unknown key 'forbiden'. Perhaps you meant 'forbidden'",
        "b.jsonl:4: this is not valid JSON",
        "config.yaml:6: unknown key 'sede'",
    ]
    assert main(["validate", str(tmp_path)]) == 4
    printed = capsys.readouterr().err
    assert [problem for problem in FLAWS + errors if problem not in printed] == []
    assert len(printed.splitlines()) == len(FLAWS + errors)


def test_a_language_in_mid_edit_fails_validation_but_still_loads(tmp_path):
    assert main(["validate", str(write_folder(tmp_path, MID_EDIT))]) == 4
    [note] = load_folder(tmp_path).notes
    assert FLAWS[0] in note
    assert "lists 4 more" in note


def test_the_manual_gives_every_key_and_the_real_limits():
    assert [key for key in config_type().model_fields if f"`{key}`" not in MANUAL] == []
    values = [value for name, value in vars(limits).items() if name.startswith("MAX_")]
    assert [value for value in values if f"{value:,}" not in MANUAL] == []
