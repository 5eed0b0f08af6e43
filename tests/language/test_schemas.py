import json
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from pytest_glossobench.files.documents import read_json_records, read_yaml
from pytest_glossobench.language.locate import bundled_languages
from pytest_glossobench.language.schemas import FOLDER, schema_files

ROOT = Path(__file__).parents[2]
CONFIG, CASES = (
    Draft202012Validator(json.loads((FOLDER / f"{name}.schema.json").read_text()))
    for name in ("config", "cases")
)


def test_the_schemas_are_current():
    for path, text in schema_files().items():
        assert path.read_text() == text, "run `python -m pytest_glossobench.language.schemas`"


def test_the_schemas_accept_the_bundled_languages():
    for folder in bundled_languages().values():
        CONFIG.validate(read_yaml(folder / "config.yaml"))
    files = [*ROOT.glob("cases/**/*.json*"), *ROOT.glob("langs/**/*.json*")]
    assert files
    for path in files:
        CASES.validate([record for _, record in read_json_records(path)])


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        (CONFIG, {"language": "x", "judges": [], "axes": ["compression"]}, {"axes": ["nlu"]}),
        (CONFIG, {"language": "x", "decoder_model": None, "max_rows": 1}, {"max_rows": 0}),
        (
            CONFIG,
            {"language": "x", "gates": {"min": {"ms": 1}}},
            {"gates": {"min": {"ms": "half"}}},
        ),
        (CONFIG, {"language": "x", "model": "a/b"}, {"licence": "MIT"}),
        (CASES, {"meaning": "go", "ailang": [1, 2], "pivot": "en"}, {"split": "dev"}),
        (CASES, {"id": 1, "input": "a", "required": ["b", ["c"]]}, {"forbiden": []}),
    ],
)
def test_the_schemas_describe_what_users_write(schema, good, bad):
    schema.validate(good)
    assert not schema.is_valid(good | bad)
