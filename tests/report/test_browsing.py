"""What a reader does with the page: links, searches, Back, the keyboard."""

import re
from dataclasses import replace

import pytest
from support.report import OPEN_ALL, listed, with_card, with_mode
from support.stats import run_of, write_language
from support.transcripts import code, english, talk
from support.veyru import run_of_games

from pytest_glossobench.core.blocks import (
    Fold,
    Grid,
    Link,
    Marked,
    Searchable,
    Section,
    Span,
    Verbatim,
)
from pytest_glossobench.core.outcome import Exchange, Record, Summary
from pytest_glossobench.core.scorecard import GateResult
from pytest_glossobench.models.request import ClassifyRequest, Message, ScoreRequest
from pytest_glossobench.transcripts.analysis import analyse
from pytest_glossobench.transcripts.logs import conversations_of
from pytest_glossobench.transcripts.report import drift_blocks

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
    assert re.search(r"\b12\D+36\b", page.inner_text(".next"))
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


def test_a_mode_s_table_is_searched_and_its_links_open_their_folds(show):
    anchor = 'game "1" #50%'
    rows = [(Link("game", anchor), Verbatim(f"word{n} ⬅\ufe0f")) for n in range(60)]
    folds = Fold("Games", [Fold("One", [Grid(("Text",), [("the transcript",)])], anchor=anchor)])
    section = Section("Talk", [Searchable("Search words", [Grid(("Game", "Text"), rows)]), folds])
    page = show(blocks=[section])
    shown = page.locator(".searchable tbody tr:visible")
    assert shown.count() == 25
    page.get_by_label("Search words").fill("WORD5 ⬅")
    assert (shown.count(), page.inner_text(".count")[:14]) == (11, "11 of 60 rows ")
    shown.first.get_by_role("link", name="game").click()
    assert on_screen(page.get_by_text("the transcript"))
    assert page.inner_text(":focus").strip() == "One"
    page.get_by_label("Search words").fill("")
    page.get_by_role("button", name="Show all 60 rows").click()
    assert shown.count() == 60


def test_one_click_leads_from_a_failed_gate_to_its_case(show, blind):
    gate = GateResult(name="min:strict_decode", status="failed", reason="Low.", worse=("red-dog",))
    page = show(with_card(blind, gates=(gate,)))
    page.locator(".answers > p:has(> b)").first.get_by_role("link", name="Show it").click()
    assert listed(page) == ["red-dog"]
    assert on_screen(page.locator(".opened dl"))


def test_an_open_case_survives_back_and_reload_and_is_in_the_address(show, blind):
    page = show(blind)
    page.select_option("#mode", "strict_decode")
    page.click("#next")
    page.locator(".case button").nth(2).click()
    case, address = page.inner_text(".opened dl"), page.url
    page.get_by_role("link", name="Key to the glosses").click()
    assert on_screen(page.locator("#gloss-key h3"))
    for come_back in (page.go_back, page.reload):
        come_back()
        assert page.inner_text(".opened dl") == case
    page.goto("about:blank")
    page.goto(address)
    assert (page.inner_text(".opened dl"), page.inner_text("#shown")) == (case, "26 to 36 of 36")
    assert on_screen(page.locator("#shown"))


def test_open_folds_and_a_search_survive_reload(show):
    games = [Fold(f"Game {n}", [Grid(("Text",), [(f"said {n}",)])]) for n in range(3)]
    page = show(blocks=[Section("Talk", [Searchable("Search", games)])])
    page.get_by_text("Game 1").click()
    page.wait_for_url("**folds=1")
    page.reload()
    assert page.locator("td:visible").all_inner_texts() == ["said 1"]
    page.get_by_label("Search").fill("said 2")
    page.reload()
    assert [it[:6] for it in page.locator("td:visible").all_inner_texts()] == ["said 2"]
    page.get_by_label("Search").fill("")
    assert page.locator("td:visible").all_inner_texts() == ["said 1"]


def test_a_hit_leads_to_its_message_among_its_neighbours(show):
    def game(name):
        return Fold(name, [Fold("Round", [Grid(("Text",), [(f"{name}{n}.",) for n in range(90)])])])

    page = show(blocks=[Section("Talk", [Searchable("Search", [game("a"), game("b")])])])
    page.get_by_label("Search").fill("b70.")
    page.get_by_role("link", name="Show in place").click()
    for _ in range(2):
        assert page.inner_text(".sought") == "b70."
        assert all(on_screen(page.get_by_text(it)) for it in ("b69.", "b70.", "b71."))
        page.reload()
    page.go_back()
    assert (page.input_value("input"), page.locator("td:visible").count()) == ("b70.", 1)


def test_a_veyru_game_survives_reload_and_a_hit_leads_to_its_message(show):
    page = show(run_of_games(has_model=False, baselines="english", budgets=2000, seeds=[42, 43]))
    page.get_by_role("link", name="seed 43").click()
    page.reload()
    assert on_screen(page.locator("details[open] > summary", has_text="-s43"))
    page.get_by_label("Search messages").fill("seconds")
    page.get_by_role("link", name="Show in place").last.click()
    assert "seconds" in page.inner_text(".sought")
    assert on_screen(page.locator(".sought"))


def test_a_coined_term_is_marked_and_leads_to_its_first_use(show):
    found = conversations_of([talk((english, 40), (code("emoji"), 30)), talk((english, 30))])
    page = show(blocks=drift_blocks([(it, analyse(it)) for it in found]))
    page.get_by_role("link", name="Open it").click()
    page.get_by_role("link", name="40", exact=True).first.click()
    row = page.locator("tr", has=page.locator("[data-mark=onset]"))
    assert (on_screen(row), row.locator("mark.warn").count()) == (True, 3)


def test_search_finds_a_mark_by_its_text_and_by_its_label(show):
    rows = [
        (Marked([Span("Never "), Span(text, label, "warn")]),)
        for text, label in [("run it", "lost"), ("delete", "added")]
    ]
    page = show(blocks=[Section("Texts", [Searchable("Search", [Grid(("Text",), rows)])])])
    for query, found in {"lost": "run it", "never delete": "delete"}.items():
        page.get_by_label("Search").fill(query)
        assert page.locator("mark:visible").all_inner_texts() == [found]


def test_a_hit_in_a_long_dialogue_is_shown_when_its_case_opens(show, modelless):
    turns = tuple(Exchange(label="turn", messages=(), output=f"word{n}.") for n in range(40))
    page = show(with_cases(modelless, {"id": "game", "exchanges": turns}))
    page.fill("#search", "word31")
    page.click(".case button")
    assert page.locator(".opened pre:visible").all_inner_texts() == ["word31."]


def test_a_case_s_candidates_are_in_the_order_of_its_verdict(show, modelless):
    request = ScoreRequest((Message("user", "ka"),), ("the", "red"))
    raw = Exchange(label="", messages=(), request=request.terms(), output="[[-1, 1], [-9, 1]]")
    details = {"candidates": {"the": 0.2, "red": 0.8}}
    case = {"id": "ka", "expected": "red", "exchanges": (raw,), "details": details}
    page = show(with_cases(modelless, case))
    page.select_option("#mode", "rhyme")
    page.click(".case button")
    rows = page.locator(".figures tbody tr")
    assert rows.all_inner_texts() == ["red ✓\t0.800", "the\t0.200"]
    page.evaluate(OPEN_ALL)
    assert rows.count() == 4
