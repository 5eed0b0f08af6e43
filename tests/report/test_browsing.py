"""What a reader does with the page: links, searches, Back, the keyboard."""

from dataclasses import replace

import pytest
from support.report import listed, with_mode
from support.stats import run_of, write_language

from pytest_glossobench.core.blocks import Fold, Grid, Link, Searchable, Section, Verbatim
from pytest_glossobench.core.outcome import Exchange, Record, Summary
from pytest_glossobench.models.request import ClassifyRequest, Message, ScoreRequest

pytestmark = pytest.mark.slow


def with_cases(run, *cases, mode="rhyme"):
    records = [Record(mode=mode, verdict="pass", score=1, **case) for case in cases]
    return with_mode(run, mode, Summary(score=1, n=len(records)), records)


def on_screen(locator):
    box, view = locator.bounding_box(), locator.page.viewport_size
    return 0 <= box["y"] <= view["height"] - box["height"]


def test_the_first_screen_s_link_shows_the_cases_that_it_speaks_of(show, blind):
    axes = {"strict_decode": blind.scorecard.axes["strict_decode"]}
    page = show(replace(blind, scorecard=blind.scorecard.replace(axes=axes)))
    assert "12 of its 36 cases fell short" in page.inner_text(".answers")
    page.get_by_role("link", name="Show them").click()
    assert page.inner_text("#shown") == "1 to 12 of 12"
    assert on_screen(page.locator("#shown"))


def test_after_back_the_filters_and_the_table_agree(show, modelless, tmp_path):
    (tmp_path / "elsewhere.html").write_text("<p>elsewhere")
    page = show(modelless)
    page.select_option("#mode", "expressivity")
    page.fill("#search", "box")
    found = listed(page)
    assert len(found) == 6
    for leave in (page.reload, lambda: page.goto((tmp_path / "elsewhere.html").as_uri())):
        leave()
        if page.url.endswith("elsewhere.html"):
            page.go_back()
        assert (page.input_value("#mode"), page.input_value("#search")) == ("expressivity", "box")
        assert listed(page) == found


def test_paging_by_keyboard_keeps_the_focus_on_screen(show, modelless):
    page = show(modelless, width=360, height=640)
    page.get_by_role("button", name="Next").last.focus()
    for first in (26, 51):
        page.keyboard.press("Enter")
        assert page.inner_text("#shown").startswith(f"{first} to ")
        assert on_screen(page.locator("button:focus"))
        assert on_screen(page.locator(".case").first)


def test_search_takes_what_looks_alike_as_alike_and_counts_above_the_table(show, modelless):
    messages = {"a": "⬅\ufe0f", "b": "⬅", "c": "caf\u00e9", "d": "CAFE\u0301"}
    page = show(with_cases(modelless, *({"id": k, "message": v} for k, v in messages.items())))
    for name, query in messages.items():
        page.fill("#search", query)
        assert listed(page) == (["a", "b"] if name in "ab" else ["c", "d"])
    assert page.inner_text("#shown") == "1 to 2 of 2"
    assert page.locator("#shown").bounding_box()["y"] < page.locator(".cases").bounding_box()["y"]


def test_category_offers_only_what_the_mode_has(show, modelless):
    run = with_cases(modelless, {"id": "a", "category": "couplet"})
    page = show(with_cases(run, {"id": "b", "category": "iamb"}, mode="metre"))
    page.select_option("#category", "iamb")
    page.select_option("#mode", "rhyme")
    assert page.locator("#category option").all_inner_texts() == ["all", "couplet"]
    assert listed(page) == ["a"]
    page.select_option("#mode", "compression")
    assert page.is_hidden("#category")


def test_replies_that_are_figures_stand_beside_their_candidates(show, modelless):
    def exchange(request, output):
        return Exchange(label="", messages=request.messages, request=request.terms(), output=output)

    weighing = ScoreRequest((Message("user", "ka ma"),), ("a blue cup", "a red cup"))
    exchanges = (
        exchange(weighing, "[[-7.25, 3], [-1.5, 4]]"),
        exchange(ClassifyRequest.of("cup red", "The cup is red."), '{"entailment": 0.9871}'),
        exchange(weighing, "[[-Infinity, 3]]"),
    )
    page = show(with_cases(modelless, {"id": "a", "exchanges": exchanges}))
    page.select_option("#mode", "rhyme")
    page.click(".case button")
    rows = [row.split("\t") for row in page.locator(".figures tbody tr").all_inner_texts()]
    assert rows == [
        ["a red cup", "-1.500", "4"],
        ["a blue cup", "-7.250", "3"],
        ["entailment", "0.987"],
    ]
    texts = page.locator(".opened pre").all_inner_texts()
    assert texts == ["ka ma", "cup red", "The cup is red.", "ka ma", "[[-Infinity, 3]]"]


def test_minimal_pairs_show_their_glosses_and_link_to_their_cases(show, tmp_path):
    folder = write_language(tmp_path / "toy", {"ka": "red", "ma": "cup", "ne": "not"})
    (folder / "decode.json").write_text(
        """[{"id": "is", "input": "ka ma", "required": ["red", "cup"], "pair": "negation"},
        {"id": "is not", "input": "ne ka ma", "required": ["not", "red"], "pair": "negation"}]"""
    )
    page = show(run_of(folder, extent="filtered", keep=lambda mode, case: mode == "strict_decode"))
    rows = [" ".join(it.split()) for it in page.locator("#pairs tbody tr").all_inner_texts()]
    assert rows == [
        "negation is ka red ma cup red, cup passed",
        "negation is not ne NEG ka red ma cup not, red fell short",
    ]
    assert page.inner_text("#gloss-key dl").split() == ["NEG", "not", "(ne)"]
    page.locator("#pairs a").first.click()
    assert (listed(page), page.locator(".opened").count()) == (["is"], 1)


def test_a_mode_s_table_is_searched_and_its_links_open_their_folds(show, modelless, monkeypatch):
    anchor = 'game "1" #50%'
    rows = [(Link("game", anchor), Verbatim(f"word{n} ⬅\ufe0f")) for n in range(60)]
    folds = Fold("Games", [Fold("One", [Grid(("Text",), [("the transcript",)])], anchor=anchor)])
    section = Section("Talk", [Searchable("Search words", [Grid(("Game", "Text"), rows)]), folds])
    monkeypatch.setattr("pytest_glossobench.report.subject.mode_parts", lambda _: [section])
    page = show(modelless)
    shown = page.locator(".searchable tbody tr:visible")
    assert shown.count() == 25
    page.get_by_label("Search words").fill("WORD5 ⬅")
    assert (shown.count(), page.inner_text(".count")[:14]) == (11, "11 of 60 rows ")
    shown.first.get_by_role("link").click()
    assert on_screen(page.get_by_text("the transcript"))
    assert page.inner_text(":focus").strip() == "One"
    page.get_by_label("Search words").fill("")
    page.get_by_role("button", name="Show all 60 rows").click()
    assert shown.count() == 60
