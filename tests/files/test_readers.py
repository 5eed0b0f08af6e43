import codecs
import csv
import io
import json
import os
import unicodedata
from contextlib import suppress

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from support.folders import jsonl, refused

from pytest_glossobench import limits
from pytest_glossobench.errors import InputError
from pytest_glossobench.files.documents import read_json, read_json_records, read_yaml
from pytest_glossobench.files.markdown import read_markdown
from pytest_glossobench.files.tables import csv_text, read_table, unguard
from pytest_glossobench.files.text import read_text

TEXT = st.text(st.sampled_from([*"ab é,;|\t\n\"'=-{}[]:#\\\u2028\x85🧲"]), max_size=8)
VALUES = st.recursive(
    TEXT | st.integers(-99, 99) | st.booleans() | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)
RECORDS = st.lists(st.dictionaries(TEXT, VALUES, max_size=3), max_size=4)
SAVED_AS = st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"])
LINE_ENDS = st.sampled_from(["\n", "\r\n", "\r"])


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    folder = tmp_path_factory.mktemp("with space")

    def save(content, name="f", encoding="utf-8", end="\n"):
        if isinstance(content, str):
            content = content.replace("\n", end).encode(encoding)
        (folder / name).write_bytes(content)
        return folder / name

    return save


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_text_is_composed_and_otherwise_left_alone(save, encoding):
    path = save(" cafe\u0301 ™ ℹ️ \nx", encoding=encoding, end="\r\n")
    assert read_text(path) == " café ™ ℹ️ \nx"


@pytest.mark.parametrize(
    ("content", "facts"),
    [
        ("a\ncafé".encode("cp1252"), ["f:2:", "0xE9", "UTF-8"]),
        (codecs.BOM_UTF16_LE + b"a\0\n\0b", ["f:2:", "0x62", "UTF-16"]),
        (b"PK\x03\x04...", ["f: "]),
    ],
)
def test_an_unknown_encoding_is_not_guessed(save, content, facts, says):
    says(refused(read_text, save(content)), *facts)


def test_pipes_and_huge_files_are_refused_unread(tmp_path, says):
    os.mkfifo(tmp_path / "pipe")
    with (tmp_path / "huge").open("wb") as sparse:
        sparse.truncate(limits.MAX_FILE_BYTES + 1)
    says(refused(read_text, tmp_path / "pipe"), "pipe:")
    says(refused(read_text, tmp_path / "huge"), "huge:", "256 MiB")


@given(RECORDS, st.sampled_from(["lines", "array", "wrapped"]), st.booleans(), SAVED_AS, LINE_ENDS)
def test_json_records_come_back_with_their_lines(save, records, form, ascii_only, encoding, end):
    lines = [json.dumps(record, ensure_ascii=ascii_only) for record in records]
    array = "[\n" + ",\n".join(lines) + "]"
    forms = {"lines": "\n" + "\n".join(lines), "array": array, "wrapped": f'{{"cases": {array}}}'}
    read = read_json_records(save(forms[form], "f.jsonl", encoding, end))
    assert [(source.line, record) for source, record in read] == list(enumerate(records, 2))


def test_an_accent_does_not_fuse_with_a_json_escape(save):
    assert read_json(save('["\\n\u0301", "e\\u0301"]')) == ["\n\u0301", "é"]


def test_every_bad_line_of_json_lines_is_named(save, says):
    lines = ['{"a": 1', '{"a": 2}', '{"a": 1,}', '{"a": NaN}', '{"a": 1, "a": 2}']
    problems = refused(read_json_records, save("\n".join([*lines, '{"a": "\\ud83d"}', "7"])))
    assert [problem.split(":")[1] for problem in problems] == list("134567")
    says([problems[1].rpartition("). ")[2], *problems[2:]])  # less Python's own words


@pytest.mark.parametrize("bad", ['{"a": 1 "b": 2}', '{"a": 1, "a": 2}', '{"a": 1e999}'])
def test_a_bad_case_in_a_document_is_named_by_its_own_line(save, bad):
    [problem] = refused(read_json_records, save(f'{{"cases": [\n{{}},\n{bad},\n{{}}\n]}}'))
    assert problem.startswith("f:3:")


@pytest.mark.parametrize("read", [read_json, read_yaml])
@pytest.mark.parametrize("depth", [limits.MAX_NESTING + 1, 1200])
def test_deep_nesting_is_refused(save, read, depth):
    [problem] = refused(read, save("[\n" * depth + "]" * depth))
    assert f" {limits.MAX_NESTING}" in problem


def test_long_lines_are_refused(save, says):
    long = "x" * (limits.MAX_LINE_CHARACTERS + 1)
    says(refused(read_json_records, save(jsonl({"a": long}))), "f:1:", "4,194,304")
    says(refused(read_table, save(f"a,b\n1,{long}"), ["a"]), "f:2:", "4,194,304")


def test_data_pasted_with_its_code_fence_is_read(save):
    assert read_json(save("```json\n[1]\n```\n", "f.json")) == [1]
    assert read_text(save("```\nx\n```", "f.md")) == "```\nx\n```"


@given(st.dictionaries(TEXT, VALUES, max_size=3), st.booleans(), SAVED_AS, LINE_ENDS)
def test_yaml_agrees_with_pyyaml(save, value, flow, encoding, end):
    text = yaml.safe_dump(value, default_flow_style=flow)
    assert read_yaml(save(text, "f.yaml", encoding, end)) == value


def test_yaml_words_stay_words(save):
    text = "a: &a {no: on, b: 010}\nc: {<<: *a, b: 12:30}\nd: [off, 2026-01-02, 1e3, True, ~]"
    assert read_yaml(save(text)) == {
        "a": {"no": "on", "b": "010"},
        "c": {"no": "on", "b": "12:30"},
        "d": ["off", "2026-01-02", 1000.0, True, None],
    }


BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("a: 1\na: 2", "f:2:"),
        ("a: !!python/name:os.getcwd", "f:1:"),
        ("a: &a [*a]", "f:1:"),
        ("a:\n\tb: 1", "f:2:"),
        ("a: [1, 2\nb: 3\nc: 4", "f:1:"),
        pytest.param(BOMB, "f:", id="aliases"),
    ],
)
def test_bad_yaml_is_explained(save, text, place, says):
    says(refused(read_yaml, save(text)), place)


@given(
    st.lists(st.tuples(TEXT, TEXT), max_size=4),
    st.sampled_from(",;\t|"),
    st.sampled_from(["", "My words, 2026\n\n", "sep=;\n"]),
    SAVED_AS,
    LINE_ENDS,
)
def test_tables_come_back_as_a_spreadsheet_wrote_them(save, cells, mark, title, encoding, end):
    rows = [(str(number), *pair) for number, pair in enumerate(cells)]
    out = io.StringIO()
    csv.writer(out, delimiter=mark, lineterminator="\n").writerows([["ID ", "Ref NL", "b"], *rows])
    read = read_table(save(title + out.getvalue(), "f.csv", encoding, end), ["id", "ref_nl"])
    assert [(row["id"], row["ref_nl"], row["b"]) for _, row in read] == rows


def test_quotes_in_typed_tsv_are_text(save):
    read = read_table(save('a\tb\n"Bo" go\t"Al"\n"open\tx\n', "f.tsv"), ["a"])
    assert [list(row.values()) for _, row in read] == [['"Bo" go', '"Al"'], ['"open', "x"]]


def test_ambiguous_tables_are_explained(save, says):
    extra, unclosed = refused(read_table, save('a,b\n"1\n1",2\n1,2,3\n"1,2\n3,4'), ["a"])
    says(extra, "f:4:", 3, 2)
    says(unclosed, "f:5:")
    says(refused(read_table, save("a,A\n1,2"), ["a"]), "f:1:", "'a'")


@given(TEXT)
def test_no_cell_is_written_as_a_formula(text):
    [_, [cell, number]] = csv.reader(io.StringIO(csv_text(["a", "b"], [{"a": text, "b": -0.5}])))
    assert not cell.lstrip().startswith(("=", "+", "-", "@"))
    assert (unguard(cell), number) == (text, "-0.5")


@given(st.lists(st.text("ab é|🧲*_\\", min_size=1).map(str.strip).filter(bool), min_size=1))
def test_markdown_cells_survive_escaping(save, cells):
    escaped = ["".join(f"\\{c}" if c in "|*_\\" else c for c in cell) for cell in cells]
    text = "A | B\n--|--\n" + "".join(f"| {cell} | x |\n" for cell in escaped)
    [table] = read_markdown(save(unicodedata.normalize("NFD", text))).tables
    assert [row for _, row in table.rows] == [[cell, "x"] for cell in cells]


@pytest.mark.parametrize(
    "read", [read_json, read_json_records, read_yaml, read_table, read_markdown]
)
@given(st.binary(max_size=20) | st.lists(TEXT, max_size=6).map("".join))
def test_nothing_crashes_a_reader(save, read, content):
    with suppress(InputError):
        read(save(content))
