"""The first screen, which the terminal and both reports share."""

import re

import pytest
from support.report import first_lines, opening, with_card, with_mode

from pytest_glossobench.core.account import Account
from pytest_glossobench.core.blocks import Headline, Opening
from pytest_glossobench.core.outcome import Estimate, Record, Summary
from pytest_glossobench.core.registry import ms_axes
from pytest_glossobench.core.score import Score
from pytest_glossobench.core.scorecard import GateResult
from pytest_glossobench.metrics.structure import MEASURES, Measure
from pytest_glossobench.modes.axes.compression import Compression
from pytest_glossobench.report.export import exported_files
from pytest_glossobench.report.pages import run_pages
from pytest_glossobench.report.sections.opening import standing
from pytest_glossobench.report.sections.subject import Subject


def chance(score):
    return {"chance": Estimate(score=score, n=20)}


@pytest.fixture
def rhymed(modelless):
    records = [
        Record(
            mode="rhyme", id=id, verdict="review", score=score, reason=why, source=f"r.jsonl:{n}"
        )
        for n, (id, score, why) in enumerate([("moon", 0.4, "near"), ("orange", 0, "none")], 1)
    ]
    alone = with_card(modelless, axes={}, ms=None, structure={}, skipped={})
    return with_mode(alone, "rhyme", Summary(score=0.2, n=2, reviews=2), records)


@pytest.mark.parametrize(
    ("figures", "words", "tone"),
    [
        ({"score": 0.6}, "fairly high", "strong"),
        ({"score": 0.6, "ci": (0.55, 0.65), "controls": chance(0.5)}, "low", "strong"),
        (
            {"score": 0.6, "ci": (0.45, 0.7), "controls": chance(0.5)},
            "not clearly above guessing",
            "warn",
        ),
        ({"score": 0.6, "score_range": (0, 10)}, "very low", "strong"),
        (
            {"score": 0.3, "controls": {"ideal": Estimate(score=0.35, n=20)}},
            "high, for so few examples",
            "strong",
        ),
        ({"score": 1, "warnings": ("It copies.",)}, "high, but in doubt", "warn"),
        ({"score": 0.5, "ci": (0, 1)}, "too few cases to tell", "plain"),
        ({"score": 0, "errors": 20}, "no answers", "bad"),
        ({"score": 1, "controls": chance(1)}, "not clearly above guessing", "warn"),
    ],
)
def test_a_score_is_judged_from_its_floor(figures, words, tone):
    score = Score(name="rhyme", pairs_by="case", n=20, **{"score_range": (0, 1)} | figures)
    assert (standing(score).text, standing(score).tone) == (words, tone)


def test_the_terminal_and_both_reports_lead_with_the_same_sentences(blind, tmp_path):
    pages = run_pages(blind, tmp_path)
    top = re.sub("<[^>]*>", "", pages["report.html"].split("<nav")[0]).replace("&#39;", "'")
    sentences = [it.text for each in opening(blind).answers.values() for it in each]
    assert f"{blind.scorecard.ms:.3f}" in opening(blind).result[0].text
    for text in (" ".join(first_lines(blind, 500)), pages["report.md"].split("\n## ")[0], top):
        assert [it for it in sentences if it.replace("`", "") not in text.replace("`", "")] == []


def test_a_run_of_eight_modes_fits_one_screen(blind):
    lines = first_lines(blind)
    assert len(lines) <= 30
    assert max(map(len, lines)) <= 100


def test_the_overall_score_is_in_doubt_if_a_part_of_it_is(blind):
    def overall(run):
        return next(row[3] for row in opening(run).figures[0].rows if "ms" in row[0].text)

    sure = {name: it.replace(warnings=()) for name, it in blind.scorecard.axes.items()}
    assert (overall(blind).tone, overall(with_card(blind, axes=sure)).tone) == ("warn", "strong")


def test_with_nothing_failed_the_weakest_score_is_next(rhymed, snapshot):
    assert [it.anchor for it in opening(rhymed).next] == ["cases:review:rhyme"]
    assert "\n".join(first_lines(rhymed)) == snapshot


def test_one_gates_reason_does_not_stand_for_another(rhymed):
    gates = [GateResult(name=f"min:{it}", status="not_applied", reason=f"No {it}.") for it in "ab"]
    [line] = [it for it in first_lines(with_card(rhymed, gates=gates)) if "min:a, min:b" in it]
    assert "No a." not in line


def test_a_failed_gate_comes_first_with_its_worst_case(rhymed, snapshot):
    gates = (
        GateResult(name="min:ms", status="passed", reason=""),
        GateResult(name="min:rhyme", status="failed", reason="It is too low.\nMuch more."),
        GateResult(name="min:metre", status="not_applied", reason="It did not run."),
    )
    run = with_card(rhymed, gates=gates)
    assert next(iter(opening(run).answers)) == "Failed"
    assert [it.anchor for it in opening(run).failed] == ["gates", "row:rhyme:orange"]
    assert "\n".join(first_lines(run)) == snapshot
    assert opening(run).figures[0].rows[0][3].tone == "bad"
    fell = GateResult(name="max_flips", status="failed", reason="", worse=("rhyme[moon]",))
    assert opening(with_card(rhymed, gates=(fell,))).failed[1].anchor == "row:rhyme:moon"


def test_a_warning_gives_a_doubt_and_a_next_step(rhymed):
    doubted = rhymed.scorecard.axes["rhyme"].replace(warnings=("It copies. Change the reader.",))
    found = opening(with_card(rhymed, axes={"rhyme": doubted}))
    assert [it.text for it in (*found.doubts, *found.next)] == [
        "rhyme: It copies.",
        "Change the reader.",
    ]


def test_lost_rows_and_what_a_gate_could_catch_are_on_the_first_screen(rhymed):
    gate = GateResult(
        name="regression:rhyme", status="passed", reason="", catches="0.031 (2.0 cases)"
    )
    accounts = {"rhyme": Account.tally("row", 2, {"month": "no_message"})}
    found = opening(with_card(rhymed, gates=(gate,), accounts=accounts))
    assert "rhyme 0.031 (2.0 cases)" in found.result[-1].text
    assert str(accounts["rhyme"]) in found.doubts[0].text


def test_a_job_s_findings_take_the_place_of_the_generic_scores(modelless, monkeypatch):
    job = Opening(
        [Headline("Files.")], [Headline("Half saved.")], covers=["expressivity", "coverage"]
    )
    monkeypatch.setattr(Compression, "report", classmethod(lambda cls, runs: [job]))
    assert first_lines(with_card(modelless, skipped={})) == [
        "Measured: Files.",
        "Result:   Half saved.",
    ]
    gate = GateResult(name="min:compression", status="failed", reason="Too long.")
    assert first_lines(with_card(modelless, gates=(gate,)))[0].startswith("Failed:")


def test_each_measure_says_which_end_is_better(modelless):
    rows = {row[0].text: row[3].text for row in opening(modelless).figures[0].rows}
    assert (rows["topsim"], rows["learning_bits"]) == ("higher is better", "lower is better")
    assert "higher is better" not in " ".join(it.text for it in opening(modelless).measured)


def test_a_run_that_asked_for_no_axis_is_not_told_that_it_cannot_be_ranked(modelless, tmp_path):
    for run, told in ((modelless, True), (with_card(modelless, unasked=ms_axes()), False)):
        assert ("Not rankable" in run_pages(run, tmp_path)["report.md"]) is told


def test_a_new_measure_shows_everywhere(modelless, tmp_path, monkeypatch):
    monkeypatch.setitem(MEASURES, "euphony", Measure("Euphony", "how well it sounds", (0, 1)))
    structure = modelless.scorecard.structure | {"notes": ["hum it"], "euphony": 0.5}
    run = with_card(modelless, structure=structure | {"ci": {"euphony": [0.25, 0.75]}})
    terminal = " ".join(" ".join(first_lines(run)).split())
    assert "euphony 0.500 [0.250, 0.750]" in terminal
    assert "hum it" in terminal
    files = run_pages(run, tmp_path) | exported_files([Subject.of(run, None)])
    assert "| euphony | 0.500 | [0.250, 0.750] | 36 |" in files["report.md"]
    assert "how well it sounds" in files["report.html"]
    assert "euphony,language,0.5,0.25,0.75,36" in files["scores.csv"]
    assert "euphony & 0.500 & [0.250, 0.750]" in files["scores.tex"]
