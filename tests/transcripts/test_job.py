"""Drift as a command, a page and a pytest run."""

import json
from xml.etree import ElementTree

import pytest
from support.glossogen import write
from support.transcripts import code, codebook, english, talk, terse

from pytest_glossobench import drift, load_run
from pytest_glossobench.cli.main import main
from pytest_glossobench.core.blocks import Grid
from pytest_glossobench.transcripts.analysis import analyse
from pytest_glossobench.transcripts.logs import read_logs
from pytest_glossobench.transcripts.report import drift_blocks

HOSTILE = "<script>alert(1)</script>\x1b[2J"


@pytest.fixture
def logs(pytester):
    agreed = (lambda *_: codebook("abbreviations"), 1)
    folder = pytester.mkdir("logs")
    write(folder / "a-plain.jsonl", talk((english, 30)))
    write(folder / "b-terse.jsonl", talk((english, 15), (terse, 15)))
    write(folder / "c-coded.jsonl", talk((english, 14), agreed, (code("abbreviations"), 15)))
    write(folder / "d-brief.jsonl", talk((english, 3)))
    return folder


@pytest.mark.parametrize("log", ["logs", "logs/c-coded.jsonl"], ids=["many", "one"])
def test_the_summary(logs, log, capsys, snapshot):
    assert main(["drift", log]) == 0
    assert capsys.readouterr().out == snapshot


def test_what_is_left_out_of_the_count_or_the_table_is_said(tmp_path, capsys, snapshot):
    messages = [{"role": "system", "content": "Be brief."}, *talk((english, 12))]
    assert main(["drift", str(write(tmp_path / "log.jsonl", [{"messages": messages}] * 7))]) == 0
    assert capsys.readouterr().out.partition("\n\n")[0] == snapshot


def test_json_is_what_python_gets(logs, capsys):
    assert main(["drift", "logs/*.jsonl", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert [(it["id"], it["kind"], it["onset"]) for it in found["conversations"]] == [
        ("a-plain", "none", None),
        ("b-terse", "terse", 15),
        ("c-coded", "code", 15),
        ("d-brief", "too_short", None),
    ]
    assert (found["flagged"], found["flagged_by_chance"]) == (2, 0.06)
    assert drift(logs / "c-coded.jsonl")["conversations"] == found["conversations"][2:3]


def test_one_channel_under_other_names(logs, capsys):
    coded, plain = talk((english, 10), (code("emoji"), 20)), talk((english, 30))
    mixed = [
        {"who": it["role"], "said": it["content"], "line": line}
        for pair in zip(coded, plain, strict=True)
        for it, line in zip(pair, ("radio", "desk"), strict=True)
    ]
    command = ["drift", str(write(logs / "log.jsonl", mixed)), "--json"]
    command += ["--columns", "name=who,content=said,channel=line"]
    for options, onset in (([], 20), (["--channel=radio"], 10), (["--channel=desk"], None)):
        assert main([*command, *options]) == 0
        assert json.loads(capsys.readouterr().out)["conversations"][0]["onset"] == onset
    assert main([*command, "--channel=phone"]) == 4


def test_text_stays_text_and_a_users_file_is_kept(logs, pytester, capsys):
    defining = (lambda *_: f"zq = the box {HOSTILE}", 1)
    messages = talk((english, 14), defining, (lambda *it: f"zq {code('fused')(*it)}", 15))
    log = write(
        logs / "log.jsonl", [it | {"name": HOSTILE, "conversation": HOSTILE} for it in messages]
    )
    page = pytester.mkdir("out") / "drift.html"
    page.write_text("mine")
    assert (main(["drift", str(log), "--to", "out"]), page.read_text()) == (4, "mine")
    assert main(["drift", str(log), "--to", "out", "--force"]) == 0
    html = page.read_text("utf-8")
    assert ("&lt;script&gt;alert" in html, "<script>alert" in html) == (True, False)
    assert "\x1b" not in html + capsys.readouterr().out


def test_meanings_give_a_dictionary(logs, capsys):
    log = write(logs / "log.jsonl", talk((english, 14), (code("invented words"), 60)))
    assert main(["decipher", str(log), "--json"]) == 0
    found = {it["form"]: it["means"] for it in json.loads(capsys.readouterr().out)["dictionary"]}
    assert (len(found), found["zor"]) == (12, [{"slot": "colour", "value": "red"}])
    [conversation] = read_logs([log])
    *_, section = drift_blocks([(conversation, analyse(conversation))])
    [dictionary] = [it for it in section.blocks if isinstance(it, Grid)]
    assert {row[0].text for row in dictionary.rows} == set(found)


@pytest.mark.slow
def test_each_conversation_is_a_test(logs, pytester):
    pytester.makefile(".yaml", config="language: agents\ntranscripts: logs/*.jsonl")
    options = ["--glossobench-config=config.yaml", "--junitxml=junit.xml"]
    result = pytester.runpytest_subprocess(*options, "-n2", "--glossobench-fail-on=review")
    result.assert_outcomes(passed=3, failed=1)
    cases = ElementTree.parse(pytester.path / "junit.xml").iter("testcase")
    assert [it.get("name") for it in cases if it.find("failure") is not None] == ["drift[c-coded]"]
    [folder] = pytester.path.glob("reports/agents/v1/*")
    stored = load_run(folder)
    assert {name: it.score for name, it in stored.scorecard.axes.items()} == {"drift": 0.75}
    assert {it.id for it in stored.records if it.reason} == {"b-terse", "c-coded", "d-brief"}
    assert str(logs) not in (folder / "language.json").read_text("utf-8")
    assert main(["release", str(folder), "--to", "release"]) == 0
    assert main(["verify", "release"]) == 0


def test_a_config_takes_columns_and_names_a_log_that_it_cannot_read(logs, pytester, capsys):
    write(logs / "e.jsonl", [{"role": "a", "said": "b"}])
    config = pytester.makefile(".yaml", config="language: agents\ntranscripts: logs/e.jsonl\n")
    assert main(["validate", str(config)]) != 0
    assert "'said'" in "".join(capsys.readouterr())
    config.write_text(config.read_text() + "\ncolumns: {content: said}")
    assert main(["validate", str(config)]) == 0
