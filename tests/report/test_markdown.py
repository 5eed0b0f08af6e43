"""`report.md`, read back by an independent Markdown parser."""

import json
import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support.report import MARKUP, saying, with_card, with_game
from support.runs import lines_with
from support.stats import run_of

from pytest_glossobench.core.blocks import Facts, Grid, Section, Text, with_code
from pytest_glossobench.core.outcome import Summary
from pytest_glossobench.report.pages import run_pages
from pytest_glossobench.report.render.markdown import markdown

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [
    *"\\`*_<>|~$&#[]()!:-+=@.1aé ",
    "&amp;",
    "http://a.b",
    "[0.1, 0.2]",
    ":cat:",
    "1. ",
    "<b>",
]


def texts(document):
    """Each heading, paragraph, item and cell as a reader sees it. Markup other than bold fails."""
    found = []
    for token in PARSER.parse(document):
        assert token.type not in ("html_block", "fence", "code_block", "hr", "ordered_list_open")
        if token.type == "inline":
            kinds = {child.type for child in token.children}
            assert kinds <= {"text", "code_inline", "strong_open", "strong_close"}, token.content
            found.append("".join(child.content for child in token.children))
    return found


def section(document, title):
    return re.search(rf"^## {title}\n(.*?)(?=^## |\Z)", document, re.M | re.S)[1]


@pytest.fixture
def report(tmp_path):
    return lambda run: run_pages(run, tmp_path / "not-written-yet")["report.md"]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), min_size=1).map("".join).map(str.strip).filter(bool))
def test_any_text_reads_back_as_it_was(text):
    blocks = [Text(text), Facts([(text, text)]), Grid([text, "b"], [[text, "c"]])]
    expected = [text, "".join(with_code(text)), f"{text}: {text}", text, "b", text, "c"]
    assert texts(markdown(Section(text, blocks))) == expected


def test_backticks_in_our_prose_are_code_and_in_users_text_are_text():
    document = markdown(Section("t", [Text("Set `a_: 1`."), Facts([("said", "Set `a`.")])]))
    assert document.splitlines()[2::2] == ["Set `a_: 1`.", "- said: Set &#96;a&#96;."]


def test_line_breaks_and_controls_are_spelled_out():
    document = markdown(Section("t", [Grid(["a"], [["x\n# y\r\x1b[2J\u202e"]])]))
    assert texts(document)[-1] == "x ↵ # y\\r\\x1b[2J\\u202e"


def test_addresses_and_mentions_are_code_which_github_leaves_alone():
    document = markdown(Section("t", [Text("ask @someone about #12 at https://a.example :cat:")]))
    assert "ask `@someone` about `#12` at `https://a.example` `:cat:`" in document


def test_it_opens_with_the_counts_and_ends_with_what_was_parsed(report, blind):
    document = report(blind)
    passes = sum(record.verdict == "pass" for record in blind.records)
    total = len(blind.records)
    assert re.search(rf"^{passes} \D+{total - passes} \D+0 ", document.split("\n## ")[0], re.M)
    titles = re.findall("^## (.*)", document, re.M)
    assert (titles[0], titles[-3:]) == ("Scorecard", ["Cases", "To review", "Parsed replies"])
    parsed = texts(section(document, "Parsed replies"))
    assert 'red-cup: {"reading": "? cup", "notes": ""}' in parsed
    assert sum(": " in line for line in parsed) == sum(bool(r.exchanges) for r in blind.records)


def test_the_scorecard_has_intervals_controls_and_skips(report, sighted, says):
    card = section(report(sighted), "Scorecard")
    says(lines_with(card, "| chance | english | no_primer |"), "95%")
    # Wilson's lower bound for 36 of 36 is 36 / (36 + 1.96²).
    assert "| strict_decode | 1.000 | [0.904, 1.000] | 36 | 0 | 0.000 | – | 0.000 |" in card
    assert "roundtrip" in sighted.scorecard.skipped
    assert "roundtrip" not in card
    assert re.search(r"^\| expressivity .*\n\| ms .*\n\| strict_decode", card, re.M)


def test_each_case_has_a_line_and_those_to_review_are_spelled_out(report, blind):
    document = report(blind)
    lines = re.findall(r"^\| \S+ \| (?:pass|review) \|.*", section(document, "Cases"), re.M)
    assert len(lines) == len(blind.records)
    assert "| green-cup | pass | 1.000 | ki ma | green cup | green cup |" in lines
    reviews = section(document, "To review")
    assert reviews.count("### strict_decode: ") == 12
    shown = texts(reviews.split("### strict_decode: red-cup")[1].split("###")[0])
    assert shown[:4] == ["ka", "ma", "red", "cup"]
    assert {"message: ka ma", "answer: ? cup", "review: missing: red"} <= set(shown)


def test_an_error_shows_its_kind_and_the_reply(report, toy):
    class Rambler:
        def generate(self, prompt, max_new_tokens):
            return "Who can say?"

    run = run_of(
        toy, Rambler(), extent="filtered", keep=lambda mode, case: mode == "recoverability"
    )
    errors = section(report(run), "Errors")
    assert errors.count("- reply: Who can say?\n- error (parse): ") == len(run.records) > 0


def test_a_mode_of_another_package_is_drawn_from_its_summary(report, modelless, says):
    document = report(saying(modelless, "moon"))
    shown = texts(section(document, "Modes").split("### rhyme")[1].split("###")[0])
    says(shown, "moon: 0.125", "0.250, 0.750", "0.500", "0.354", "moon 0.250")
    assert shown[-6:] == ["moon", "count", "moon", "7", "short", "–"]


def test_markup_stays_text_everywhere(report, modelless):
    assert texts(report(saying(modelless, MARKUP))).count(MARKUP) > 8


@pytest.mark.parametrize("details", [{"gloss": "text"}, {"gloss": [1, [2, [3]]], "parsed": 0}])
def test_details_of_an_unknown_shape_are_passed_over(report, modelless, details):
    records = tuple(record.replace(details=details) for record in modelless.records)
    assert report(replace(modelless, records=records)) == report(modelless)


def test_it_says_what_limits_a_run(report, toy, sighted, modelless, snapshot):
    def limits(run):
        return re.findall(r"^(?:> |- Doubt: ).*", report(run), re.M)

    plain = with_card(sighted, axes={"compression": Summary(score=1, n=1)})
    assert limits(plain) == limits(with_game(plain)) == []
    limited = {
        "not rankable": with_card(plain, rankable=False, unrankable_because=("it is odd",)),
        "filtered": with_card(plain, extent="filtered"),
        "cut": with_card(plain, extent="cut"),
        "scripted team": with_game(plain, baseline=True),
        "Python code": run_of(toy, extent="cut", keep=lambda mode, case: False, kind="python"),
    }
    found = {name: limits(run) for name, run in limited.items()}
    assert all(found.values())
    assert found == snapshot


def test_a_damaged_file_of_grades_costs_only_the_grades(blind, tmp_path):
    (tmp_path / "reviews.json").write_text(json.dumps({"grades": 1}))
    for page in run_pages(blind, tmp_path).values():
        assert "reviews.json: " in page
        assert str(tmp_path) not in page
