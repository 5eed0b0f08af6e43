"""Every kind of page on a laptop, on a phone and on paper."""

import json
import re
from dataclasses import replace
from itertools import product

import pytest
import yaml
from support.report import OPEN_ALL, with_card, with_game, with_mode
from support.stats import run_of, store

from pytest_glossobench.core.blocks import Fold, Grid, Section
from pytest_glossobench.core.outcome import Summary, Table
from pytest_glossobench.core.scorecard import GateResult
from pytest_glossobench.language.config import Gates
from pytest_glossobench.results.gates.baseline import Baseline
from pytest_glossobench.results.gates.checks import check_gates
from pytest_glossobench.results.store.review import export_worksheet, import_worksheet

pytestmark = pytest.mark.slow

OFF_SCREEN = """(selector) => [...document.querySelectorAll(selector)]
    .filter((it) => it.getBoundingClientRect().right > innerWidth + 1)
    .map((it) => it.textContent)"""
SQUEEZED = """() => [...document.querySelectorAll('td, dd')]
    .filter((it) => it.checkVisibility() && it.innerText.length > 40 && it.offsetWidth < 150)
    .map((it) => it.innerText)"""


def language(folder, rows=(), **config):
    (folder / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    config |= {"language": "toy"} | ({"corpus": "rows.jsonl"} if rows else {})
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    return folder


@pytest.fixture
def gates_and_grades(sighted, blind, tmp_path):
    gates = check_gates(blind, Gates(min={"compression": 0.1}, max_flips=0), Baseline.of(sighted))
    folder, sheet = store(blind, tmp_path), tmp_path / "sheet.csv"
    export_worksheet(folder, blind, sheet)
    answer = sheet.read_text("utf-8").splitlines()[1].split(",")[0]
    sheet.write_text(f"answer_id,grade,comment\n{answer},gist,no colour\n")
    import_worksheet(folder, blind, sheet)
    return [replace(with_card(blind, gates=gates), folder=folder)], "#gates .badge, #grades td"


@pytest.fixture
def comparison(sighted, blind):
    return [sighted, blind], "#differences .badge"


@pytest.fixture
def game(modelless):
    return [with_game(modelless, "drape a cloth over the left face, then ring the bell")], "code"


@pytest.fixture
def study(tmp_path):
    rows = [
        {"pressure": pressure, "chain": chain, "generation": time, "meaning": f"{a} {b}"}
        | {
            "ailang": (a + b)[: 1 + (time + chain + len(pressure)) % 2],
        }
        | {"meaning_slots": {"colour": a, "thing": b}}
        for pressure, chain, time, a, b in product(("free", "filtered"), (1, 2), (0, 1), "rg", "kc")
    ]
    design = {"by": ["pressure", "chain", "generation"], "time": "generation", "unit": "chain"}
    return [run_of(language(tmp_path, rows, study=design), None)], "#study svg, #study .badge"


@pytest.fixture
def chain(tmp_path):
    meanings = {"shape": ["key", "cup"], "colour": ["red", "blue"]}
    design = {"generations": 1, "bottleneck": 3, "seeds": [1, 2], "pressure": ["none", "filter"]}
    return [run_of(language(tmp_path, chain=design | {"meanings": meanings}), None)], "#chains p"


@pytest.fixture
def fidelity(tmp_path):
    class Doubter:
        def generate(self, prompt, max_new_tokens):
            return json.dumps({"entailment": 0.1, "neutral": 0.9, "contradiction": 0.0})

    meaning = "The motor drives the pump through a belt. The pressure must not exceed 6 bar."
    folder = language(
        tmp_path, [{"meaning": meaning, "ailang": "Motor drive pump."}], also=["fidelity"]
    )
    run = run_of(folder, Doubter(), extent="filtered", keep=lambda mode, _: mode == "fidelity")
    return [run], "#fidelity mark"


@pytest.mark.parametrize(
    "kind", ["gates_and_grades", "comparison", "game", "study", "chain", "fidelity"]
)
def test_a_page_can_be_read_on_a_laptop_on_a_phone_and_on_paper(request, show, kind):
    runs, its_point = request.getfixturevalue(kind)
    page = show(*runs, width=1280, height=800)

    def bottom(locator):
        return locator.evaluate("it => it.getBoundingClientRect().bottom")

    answers = page.locator(".answers > p:has(> b)")
    questions = [it.split(".")[0] for it in answers.all_inner_texts()]
    assert {"Measured", "Result", "Next"} <= set(questions)
    assert (questions[0] == "Failed") == (kind == "gates_and_grades")
    assert bottom(answers.last) <= 800

    page.set_viewport_size({"width": 680, "height": 1000})  # A4, less its margins
    page.emulate_media(media="print")
    assert page.evaluate(OFF_SCREEN, "td, th, svg") == []

    page.emulate_media(media="screen")
    page.set_viewport_size({"width": 390, "height": 844})
    assert bottom(answers.last) <= 844
    page.locator(".case button").first.click()
    page.evaluate(OPEN_ALL)
    assert page.locator(its_point).count()
    assert page.evaluate(OFF_SCREEN, f"nav a, td, {its_point}") == []
    assert page.evaluate(SQUEEZED) == []
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_paper_has_the_start_of_long_tables_and_says_what_it_lacks(show, modelless, says):
    table = Table(title="Verses", columns=("verse",), rows=tuple((f"v{n}",) for n in range(40)))
    run = with_mode(with_game(modelless), "rhyme", Summary(score=1, n=1, tables=(table,)), [])
    page = show(run)
    rows = [page.get_by_text(it, exact=True) for it in ("v24", "v25")]
    assert rows[0].is_hidden()
    page.select_option("#mode", "compression")
    page.fill("#search", "row")
    page.emulate_media(media="print")
    assert [row.evaluate("it => it.checkVisibility()") for row in rows] == [True, False]
    says(page.locator("#printed:visible").inner_text(), 25, len(run.records), "compression", "row")
    transcripts = page.locator("summary", has_text="Transcripts")
    assert "not printed" in transcripts.evaluate("it => getComputedStyle(it, '::after').content")


def test_a_phone_shows_every_column_of_a_wide_table(show):
    grid = Grid(("language", *(f"measure_{n}" for n in range(9))), [("first", *[0.125] * 9)])
    page = show(blocks=[Section("Wide", [grid])], width=390)
    assert page.locator("td:visible").count() == 10
    assert page.evaluate(OFF_SCREEN, "td") == []


def test_a_large_study_prints_on_a_few_pages(show):
    table = Grid(("language", "score"), [(f"l{n}", 0.5) for n in range(1500)])
    page = show(
        blocks=[
            Section("Study", [table, Fold("Every mean", [table]), replace(table, title="Tests")])
        ]
    )
    assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format="A4"))) <= 3


def test_a_phone_s_first_screen_has_the_failure_and_every_doubt(show, blind):
    gate = GateResult(name="min:ms", status="failed", reason="It is below the floor.")
    page = show(with_game(with_card(blind, gates=(gate,)), baseline=True), width=390, height=844)
    boxes = [page.locator(it).first.bounding_box() for it in (".failed", ".doubt", ".notice.warn")]
    assert boxes[0]["y"] < 150
    assert boxes[1]["y"] + boxes[1]["height"] <= 844
    assert boxes[2]["y"] < page.locator("#glance").bounding_box()["y"]
