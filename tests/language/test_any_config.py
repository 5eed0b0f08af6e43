"""No config gives a traceback: it is planned, or it is refused with its causes."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.folders import jsonl, refused, write_folder

from pytest_glossobench.cli.main import main
from pytest_glossobench.language.config import config_type
from pytest_glossobench.language.load import load_language

SCHEMA = config_type().model_json_schema()
ROWS = [
    {"meaning": f"{size} {n}", "ailang": [n, len(size)], "meaning_slots": {"size": size, "n": n}}
    | {"team": team}
    for size in ("big", "small")
    for n in (1, 2, 3)
    for team in "ab"
]
FILES = {"c.jsonl": jsonl(*ROWS), "v.csv": "root,meaning\n1,one\n", "s.md": "Count."}
WORDS = [*FILES, "team", "size", "n", "ms", "topsim", "choice", "builtin", "none", "tokens:x"]
ODD = ["", " ", ".", "*", "[", "~nobody/x", "a\0b", "\ud83d", "x" * 300, "m@http://[", "python:"]
NUMBERS = [0, 1, 2, -1, 0.5, 10**30, 1e308, float("nan"), float("inf")]
TEXT = st.sampled_from(WORDS) | st.sampled_from(ODD)
JUNK = st.recursive(
    st.sampled_from([None, True, *NUMBERS]) | TEXT,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXT, inner, max_size=2),
    max_leaves=3,
)


@st.composite
def shaped(draw, schema):
    """Mostly of the schema's shape, so that the checks beyond it are reached."""
    if draw(st.integers(0, 11)) == 11:
        return draw(JUNK)
    if "$ref" in schema:
        return draw(shaped(SCHEMA["$defs"][schema["$ref"].rpartition("/")[2]]))
    if "anyOf" in schema:
        return draw(shaped(draw(st.sampled_from(schema["anyOf"]))))
    if known := schema.get("properties"):
        keys = draw(st.lists(st.sampled_from(sorted(known)), min_size=1, max_size=3))
        return {key: draw(shaped(known[key])) for key in [*schema.get("required", ()), *keys]}
    if "enum" in schema or "const" in schema:
        return draw(st.sampled_from(schema.get("enum") or [schema["const"]]))
    inner = schema.get("items") or schema.get("additionalProperties")
    inner = shaped(inner) if isinstance(inner, dict) else JUNK
    by_type = {
        "array": st.lists(inner, max_size=3),
        "object": st.dictionaries(TEXT, inner, max_size=2),
        "string": TEXT,
        "boolean": st.booleans(),
        "null": st.none(),
    }
    return draw(by_type.get(schema.get("type"), st.sampled_from(NUMBERS)))


@settings(max_examples=150, suppress_health_check=list(HealthCheck))
@given(keys=shaped(SCHEMA))
def test_validate_passes_or_refuses_any_config(tmp_path, keys):
    config = {"corpus": "c.jsonl"} | keys | {"language": "x"} if isinstance(keys, dict) else keys
    write_folder(tmp_path, FILES | {"config.yaml": json.dumps(config)})
    assert main(["validate", str(tmp_path)]) in (0, 4)


def with_text(schema, text):
    """A value for each place within the schema that takes text."""
    if "$ref" in schema:
        schema = SCHEMA["$defs"][schema["$ref"].rpartition("/")[2]]
    if schema.get("type") == "string" and "enum" not in schema:
        yield text
    for choice in schema.get("anyOf", ()):
        yield from with_text(choice, text) if choice.get("type") != "array" else ()
    others = dict.fromkeys(schema.get("required", ()), "*.md")
    for key, inner in schema.get("properties", {}).items():
        yield from (others | {key: value} for value in with_text(inner, text))


@pytest.mark.parametrize("text", ["tokens:a\0b", "tokens:" + "x" * 300], ids=["null", "long"])
def test_no_path_crashes_a_key_that_takes_text(tmp_path, text):
    write_folder(tmp_path, FILES)
    for keys in with_text(SCHEMA, text):
        write_folder(tmp_path, {"config.yaml": json.dumps({"corpus": "c.jsonl"} | keys)})
        assert main(["validate", str(tmp_path)]) in (0, 4)


@pytest.mark.parametrize("other", ["", "seeds: 0"])
def test_keys_that_clash_are_refused_and_the_files_are_still_checked(tmp_path, other, says):
    config = "language: x\ncorpus: c.jsonl\nspec: z.md\nstudy: {by: team}\nchain: {seeds: 1}\n"
    config += other
    problems = refused(load_language, write_folder(tmp_path, FILES | {"config.yaml": config}))
    assert len(problems) == 2
    says(problems, "'z.md'", *["'seeds'"] if other else ["`chain`", "`study`"])
