"""`report.html` in headless Chromium, with no network."""

import json
import re
import subprocess
import sys
from dataclasses import replace

import pytest
from support.report import MARKUP, OPEN_ALL, listed, saying, with_card, with_game
from support.stats import store

from pytest_glossobench.core.blocks import (
    Facts,
    Headline,
    Notice,
    Opening,
    Plot,
    Plots,
    Point,
    Scale,
    Section,
    Series,
    Text,
    Verbatim,
)
from pytest_glossobench.report.pages import run_pages

pytestmark = pytest.mark.slow


def test_a_reply_that_holds_a_script_is_shown_and_not_run(show, sighted):
    run = saying(sighted, MARKUP)
    page = show(run)
    page.select_option("#mode", "rhyme")
    page.click(".case button")
    page.evaluate(OPEN_ALL)
    assert page.locator(".opened .turn pre").all_inner_texts() == [MARKUP] * 4
    assert page.locator("#veyru code").first.inner_text() == MARKUP
    for each, title in (
        (page, f"{MARKUP}: Run {MARKUP}"),
        (show(run, sighted), f"{MARKUP}, toy: 2"),
    ):
        assert each.title().startswith(title)
        assert each.locator("script").count() == 2
        assert each.locator("#leak").count() == 0


def test_its_policy_allows_no_source_but_its_own_script_and_style(show, modelless):
    policy = show(modelless).get_attribute("meta[http-equiv=Content-Security-Policy]", "content")
    assert policy.startswith("default-src 'none'; script-src 'sha256-")
    assert not re.search(r"\*|:|'self'", policy)


def test_cases_are_filtered_searched_ordered_and_paged(show, blind):
    page = show(blind)
    page.select_option("#mode", "strict_decode")
    assert page.inner_text("#shown") == "1 to 25 of 36"
    page.click("#next")
    assert len(listed(page)) == 11
    assert page.is_disabled("#next")
    page.select_option("#order", "-1")
    assert listed(page)[0] == "green-cup"
    page.select_option("#verdict", "review")
    assert page.inner_text("#shown") == "1 to 12 of 12"
    page.fill("#search", "DOG missing")
    assert listed(page) == ["red-dog", "blue-dog"]
    page.fill("#search", "unicorn")
    assert page.inner_text("#shown") == "No case matches."


def test_a_case_opens_by_keyboard_to_its_whole_prompt_and_its_reply(show, blind):
    record = [record for record in blind.records if record.mode == "recoverability"][-1]
    page = show(blind)
    page.select_option("#mode", "recoverability")
    page.fill("#search", record.id)
    page.press(".case button", "Enter")
    page.evaluate(OPEN_ALL)
    expected = [
        text
        for outcome in (record, *record.controls.values())
        for exchange in outcome.exchanges
        for text in (*(message.content for message in exchange.messages), exchange.output)
    ]
    assert page.locator(".opened .turn pre").all_text_contents() == expected
    page.press(".case button", "Enter")
    assert page.locator(".opened").count() == 0


def test_a_score_is_drawn_where_it_lies_between_its_controls(show, blind):
    summary = blind.scorecard.axes["recoverability"]
    row = show(blind).locator("#glance tr", has_text="recoverability").first
    line = row.locator(".strip").bounding_box()

    def place(selector, part=0.5):
        box = row.locator(selector).bounding_box()
        return pytest.approx((box["x"] + part * box["width"] - line["x"]) / line["width"], abs=0.01)

    assert (summary.score, *summary.ci) == (place(".own"), place(".ci", 0), place(".ci", 1))
    for name in ("chance", "english", "no_primer"):
        assert summary.controls[name].score == place(f".{name}")


def test_plots_and_games_are_on_the_page(show, sighted):
    page = show(with_game(sighted))
    assert [svg.get_attribute("aria-label") for svg in page.locator("svg").all()] == [
        "Success by round",
        "Characters by round",
        "Learning curves",
        "Compression against recoverability",
    ]
    assert "glossobench veyru analyze" in page.inner_text("#veyru")
    assert "face left" in page.inner_text("#veyru")
    for title in ("Transcripts", "game-42", "Round 1, 12 characters"):
        page.locator("#veyru summary", has_text=title).click()
    assert page.get_by_text("cloth on top").is_visible()


def test_runs_side_by_side_share_one_case_table(show, sighted, blind):
    page = show(sighted, blind)
    page.select_option("#run", "blind")
    assert page.inner_text("#shown").endswith(f"of {len(blind.records)}")
    assert (
        "A is better"
        in page.locator("#differences tr", has_text="strict_decode").first.inner_text()
    )


@pytest.mark.parametrize("width", [320, 900])
def test_nothing_spills_out_of_a_narrow_window(show, sighted, width):
    page = show(saying(sighted, "z" * 400), width=width)
    page.select_option("#mode", "rhyme")
    page.click(".case button")
    page.evaluate(OPEN_ALL)
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_plots_follow_a_dark_theme(show, sighted):
    page = show(sighted, color_scheme="dark")
    label = page.locator("svg text", has_text="accuracy").first
    ink = page.evaluate("getComputedStyle(document.body).color")
    assert label.evaluate("text => getComputedStyle(text).fill") == ink
    assert min(map(int, re.findall(r"\d+", ink))) > 200


def test_a_win_on_a_doubted_score_is_not_shown_as_a_win(show, sighted, blind):
    def finding(*runs):
        badge = show(*runs).locator("#glance tr.total .badge")
        return badge.get_attribute("class"), badge.page.locator(".doubt").count()

    def sure(run):
        axes = {name: it.replace(warnings=()) for name, it in run.scorecard.axes.items()}
        return with_card(run, axes=axes)

    doubted = with_card(sure(sighted), ms_warnings=("It cannot see meaning.",))
    assert finding(doubted, sure(blind)) == ("badge warn", 1)
    assert finding(sure(sighted), sure(blind)) == ("badge strong", 0)


def test_green_is_only_for_what_passed(show, sighted, blind):
    for page in (show(blind), show(sighted, blind)):
        assert set(page.locator(".badge.good").all_text_contents()) <= {"passed", "met"}


def test_a_series_keeps_its_colour_from_plot_to_plot(show):
    def plot(*labels):
        series = [Series(it, [Point(0, 0), Point(1, 1)], colour=n) for n, it in enumerate(labels)]
        return Plot("p", "P", "", Scale("x"), Scale("y"), series)

    page = show(blocks=[Section("S", [Plots([plot("a", "b"), plot("b", "c"), plot("mean")])])])
    used = [
        set(re.findall(r"--series-(\d)", it.inner_html())) for it in page.locator("figure").all()
    ]
    assert used == [{"0", "1"}, {"1", "2"}, {"3"}]


def test_backticks_become_code_and_an_empty_word_is_shown(show):
    said = Facts([("word", Verbatim("")), ("reply", "a `b`")])
    blocks = [
        Opening([Headline("Set `a: <1>`.")]),
        Notice("N", "`b`"),
        Section("S", [Text("(`c`)"), said]),
    ]
    page = show(blocks=blocks)
    assert page.locator("code").all_inner_texts() == ["a: <1>", "b", "c"]
    assert page.locator("dd").all_inner_texts() == ["(empty)", "a `b`"]


def test_the_primer_is_stored_once(sighted, tmp_path):
    page = run_pages(sighted, tmp_path)["report.html"]
    decoding = replace(sighted, records=[r for r in sighted.records if r.mode == "strict_decode"])
    primer = json.dumps(sighted.language.primer)[1:-1]
    assert run_pages(decoding, tmp_path)["report.html"].count(primer) == 1
    assert page.count(primer) == 4  # within the prompts of each of four modes


@pytest.mark.parametrize("name", ["modelless", "sighted"])
def test_another_process_draws_the_same_bytes(request, tmp_path, name):
    run = request.getfixturevalue(name)
    folder = store(run, tmp_path)
    (tmp_path / "matplotlibrc").write_text("font.size: 30\nlines.linewidth: 9\ntext.usetex: True\n")
    script = (
        "import sys; from pytest_glossobench.cli.main import main; main(sys.argv[1:]);"
        "print('matplotlib' in sys.modules, 'matplotlib.pyplot' in sys.modules)"
    )
    command = [sys.executable, "-c", script, "report", folder]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[-1] == "False False"
    for file, text in run_pages(run, folder).items():
        assert (folder / file).read_text("utf-8") == text
