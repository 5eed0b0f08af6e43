import pytest
from support.interp import bundled, mode_of, outcome, run, toy

from pytest_glossobench.language.cases import GraphCase
from pytest_glossobench.metrics.smatch import Match
from pytest_glossobench.models.request import Reply

SLEEP = GraphCase(id="sleep", amr="(s / sleep-01 :ARG0 (c / cat))", expressions={"toy": "mi zu"})
RAIN = GraphCase(id="rain", amr="(r / rain-01)", expressions={"toy": "pa"})


def smatch_mode(*cases, config=None, **setup):
    return mode_of("smatch", toy({"pa": "rain"}, config=config, graph_cases=cases), **setup)


@pytest.mark.parametrize(
    ("reply", "verdict", "kind", "score"),
    [
        ("Here:\n\n```\n(x / sleep-01\n  :ARG0 (y / cat))\n```\nDone.", "pass", None, 1),
        ("(s / sleep-01 :ARG0 (d / dog))", "review", None, 0.75),
        ('{"graph": "(s / sleep-01\\n :ARG0 (c / cat))"}', "pass", None, 1),
        ("", "error", "parse", 0),
        ("()", "error", "parse", 0),
        ("(s / sleep-01 :ARG0 (c / cat)", "error", "parse", 0),
        ("(s / sleep-01) :ARG0 (c / cat)", "error", "parse", 0),
        ("(s / sleep-01 :ARG0 (s / cat))", "error", "parse", 0),
        (Reply("(s / sleep-01 :ARG0 (c", finish="length"), "error", "truncated", 0),
    ],
)
def test_verdicts(reply, verdict, kind, score):
    result = outcome(smatch_mode(SLEEP), SLEEP, reply)
    assert (result.verdict, result.error_kind, result.score) == (verdict, kind, score)


@pytest.mark.parametrize(
    ("reply", "then"),
    [
        ("For example (r / rain-01). Here it is:\n{}", 0),
        ("```\n(s / sleep-01 :ARG0 (d / dog))\n```\nNo, mi is a cat:\n```\n{}\n```", 0.75),
        ("{}\nwhere (c / cat) sleeps", 1),
        ("{}\n\nMessage: pa\nThat is (r / rain-01)", 1),
    ],
)
def test_the_final_graph_is_graded_and_before_version_3_the_first(reply, then):
    language = toy({"pa": "rain"}, graph_cases=[SLEEP])
    modes = (mode_of("smatch", language.replace(scoring_version=n)) for n in (3, 2))
    assert [outcome(mode, SLEEP, reply.format(SLEEP.amr)).score for mode in modes] == [1, then]


def test_a_set_scores_micro_f1_and_an_error_misses_every_triple():
    mode = smatch_mode(SLEEP, RAIN, config={"controls": ["no_primer"]})
    _, summary = run(mode, lambda case: SLEEP.amr if case is SLEEP else "no idea")
    # Four triples of four given, against four and two in the gold.
    assert summary.score == summary.controls["no_primer"].score == 2 * 4 / (4 + 6)
    assert (summary.details["mean_f1"], summary.errors) == (0.5, 1)


def test_the_interval_surrounds_the_micro_score():
    mode = mode_of("smatch", bundled("emoji100"))
    _, summary = run(mode, lambda case: case.amr if len(case.amr) > 60 else "(x / nothing)")
    low, high = summary.ci
    assert summary.score > summary.details["mean_f1"] + 0.1
    assert summary.score - 0.2 < low < summary.score < high < summary.score + 0.2
    assert summary.ci_method == "bootstrap"


def test_a_supplied_graph_needs_no_model_and_says_so(says):
    supplied = RAIN.replace(graphs={"toy": "(x / rain-01)"})
    records, summary = run(smatch_mode(SLEEP, supplied, has_reader=False), lambda case: None)
    assert (list(records), records["rain"].exchanges, summary.score) == (["rain"], (), 1)
    assert records["rain"].reason.startswith("supplied graph")
    says(summary.notes[0], "1 of 1")
    says(summary.notes[1], 1)


def test_an_unproven_pair_shows_its_bounds(monkeypatch, says):
    monkeypatch.setattr(
        "pytest_glossobench.modes.interpret.smatch.smatch", lambda a, b: Match(2, 4, 4, 3)
    )
    records, summary = run(smatch_mode(SLEEP), lambda case: case.amr)
    says(records["sleep"].reason, "0.5000", "0.7500")
    says(summary.notes[0], "0.5000", "0.7500")


def test_the_reader_sees_neither_the_graph_nor_the_english():
    mode = mode_of("smatch", bundled("tokipona"))
    for case in mode.cases():
        chat = "\n".join(turn.content for turn in outcome(mode, case, "").exchanges[0].messages)
        assert case.expressions["tokipona"] in chat
        assert case.amr not in chat
        assert case.english not in chat


def test_it_is_skipped_without_cases_for_the_language_or_a_model():
    assert "no graph case" in smatch_mode(RAIN.replace(expressions={"other": "pa"})).skip_reason()
    assert "needs a model" in smatch_mode(RAIN, has_reader=False).skip_reason()
