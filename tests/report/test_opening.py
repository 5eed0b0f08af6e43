"""The sentences that the reports and the terminal lead with."""

import pytest
from support.report import with_card, with_mode

from pytest_glossobench.core.outcome import Estimate, Summary
from pytest_glossobench.core.registry import ms_axes
from pytest_glossobench.core.scorecard import GateResult
from pytest_glossobench.report.opening import opening_of, standing
from pytest_glossobench.report.pages import run_pages
from pytest_glossobench.report.subject import Subject
from pytest_glossobench.report.terminal_text import run_lines


def lead(run):
    return " ".join("\n".join(run_lines(run)).split("\n\n")[0].split())


def chance(score):
    return {"chance": Estimate(score=score, n=20)}


@pytest.mark.parametrize(
    ("figures", "words"),
    [
        ({"score": 0.6}, "fairly high"),
        ({"score": 0.6, "ci": (0.55, 0.65), "controls": chance(0.5)}, "low"),
        ({"score": 0.6, "ci": (0.45, 0.7), "controls": chance(0.5)}, "not clearly above guessing"),
        ({"score": 0.6, "score_range": (0, 10)}, "very low"),
        ({"score": 1, "warnings": ("It copies.",)}, "high, but in doubt"),
        ({"score": 0.5, "ci": (0, 1)}, "too few cases to tell"),
        ({"score": 0, "errors": 20}, "no answers"),
        ({"score": 1, "controls": chance(1)}, "not clearly above guessing"),
    ],
)
def test_a_score_is_judged_from_its_floor(figures, words):
    assert standing(Summary(n=20, **figures)).text == words


def test_the_terminal_and_both_reports_lead_with_the_same_sentences(blind, tmp_path):
    card = blind.scorecard
    sentences = [
        f"toy was put to {len(card.axes)} kinds of test, {len(blind.records)} cases in all.",
        "The reader of the messages was the model scripted",
        f"is {card.ms:.3f} out of 1; plain English gets {card.control_ms['english'].score:.3f}.",
        "strict_decode (0.667",
        "See why learnability is in doubt",
    ]
    pages = run_pages(blind, tmp_path)
    tops = pages["report.md"].split("\n## ")[0], pages["report.html"].split("<nav")[0]
    for text in (lead(blind), *tops):
        assert [it for it in sentences if it not in text] == []


def test_the_overall_score_is_in_doubt_if_a_part_of_it_is(blind):
    def overall(run):
        return next(
            row[3].text
            for row in opening_of(Subject.of(run, None)).figures[0].rows
            if row[0].text == "overall"
        )

    sure = {name: it.replace(warnings=()) for name, it in blind.scorecard.axes.items()}
    assert "in doubt" in overall(blind)
    assert "in doubt" not in overall(with_card(blind, axes=sure))


def test_a_failed_gate_and_errors_come_before_a_weak_score(modelless):
    weak = Summary(score=0.2, n=10, reviews=8)
    run = with_mode(with_card(modelless, axes={}), "rhyme", weak, [])
    assert lead(run).endswith("Next: Look at rhyme: 8 of its 10 cases fell short.")
    gates = (
        GateResult(name="min:rhyme", status="failed", reason=""),
        GateResult(name="min:ms", status="passed", reason=""),
        GateResult(name="min:metre", status="not_applied", reason=""),
    )
    text = lead(with_card(run, gates=gates, axes={"rhyme": weak.replace(errors=2)}))
    assert "Result: The run failed 1 of its 2 gates." in text
    assert "Next: See why min:rhyme failed. Find out why 2 cases got no answer" in text


def test_a_run_with_no_model_says_what_its_overall_score_rests_on(modelless):
    assert "No language model took part." in lead(modelless)
    assert "It rests on compression and expressivity alone" in lead(modelless)


def test_passing_every_case_is_no_all_clear_while_the_overall_score_is_in_doubt(modelless):
    passed = with_card(modelless, axes={"rhyme": Summary(score=1, n=10)})
    assert lead(passed).endswith("but see why the overall score is in doubt.")
    assert lead(with_card(passed, ms_warnings=())).endswith("there is nothing to look into.")


def test_a_run_that_asked_for_no_axis_is_not_told_that_it_cannot_be_ranked(modelless, tmp_path):
    for run, told in ((modelless, True), (with_card(modelless, unasked=ms_axes()), False)):
        assert ("not rankable" in "\n".join(run_lines(run))) is told
        assert ("Not rankable" in run_pages(run, tmp_path)["report.md"]) is told


def test_structure_has_its_intervals_in_the_terminal_and_in_markdown(modelless, tmp_path):
    structure = modelless.scorecard.structure | {"notes": ["learn it by heart"]}
    structure |= {"topsim": 0.5, "ci": {"topsim": [0.25, 0.75]}}
    run = with_card(modelless, structure=structure)
    terminal = " ".join(" ".join(run_lines(run)).split())
    assert "topsim 0.500 [0.250, 0.750] 36" in terminal
    assert "learn it by heart" in terminal
    document = run_pages(run, tmp_path)["report.md"]
    assert "| topsim | 0.500 | [0.250, 0.750] | 36 |" in document
    assert "Learn it by heart." in document
