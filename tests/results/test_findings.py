"""What a comparison says: who won, what changed in the vocabulary, and what was unfair."""

import re
from dataclasses import replace

import pytest
from support.runs import lines_with
from support.stats import ROOTS, SWAPPED, Reader, run_of, store, write_language

from pytest_glossobench.language.vocabulary import Entry, Vocabulary
from pytest_glossobench.report.pages import pages
from pytest_glossobench.report.sections.findings import discords
from pytest_glossobench.report.sections.subject import Subject, told_apart
from pytest_glossobench.results.compare.comparison import compare_runs
from pytest_glossobench.results.compare.parity import Conditions, parity_breaches
from pytest_glossobench.results.compare.vocabulary_changes import changed_entries


def document(*runs):
    return pages(told_apart([Subject.of(run, None) for run in runs]))["report.md"]


def with_records(run, mode, **changes):
    records = [it.replace(**changes) if it.mode == mode else it for it in run.records]
    return replace(run, records=tuple(records))


def with_reader(run, **about):
    provenance = run.scorecard.provenance
    models = {"reader": provenance.models["reader"] | about}
    return replace(
        run, scorecard=run.scorecard.replace(provenance=provenance.replace(models=models))
    )


def test_sigtest_and_report_name_the_winner_in_one_order(
    command, toy, toy_run, tmp_path, snapshot, says
):
    weak = run_of(toy, Reader(blind_to=("ka", "ke")), "weak")
    printed = command("sigtest", store(weak, tmp_path), store(toy_run, tmp_path)).out
    assert " ".join(printed.split("\n\n")[1].split()) == snapshot
    [row] = [line.split() for line in printed.splitlines() if line.startswith("strict_decode  ")]
    assert (row[7], row[1:4]) == ("-0.333", ["B", "is", "better"])
    says(
        lines_with(document(weak, toy_run), "| strict_decode |", "| 36 | 0.667 | 1.000 | -0.333 |")
    )


def test_a_mode_in_which_every_case_erred_is_neither_a_tie_nor_a_win(toy_run, says):
    mute = with_records(toy_run, "recoverability", verdict="error", error_kind="parse", score=0.0)
    for other in (mute, toy_run):
        comparison = compare_runs(mute, other)
        findings = comparison.axes["recoverability"].finding, comparison.ms.finding
        assert findings == ("no_answers", "no_answers")
        assert comparison.axes["compression"].finding == "not_significant"
    says(lines_with(document(mute, mute), "| recoverability |", "| 20 | 0.000 | 0.000 |"))


def test_an_interval_that_leaves_out_zero_beside_a_large_p_is_explained(toy, toy_run, says):
    comparison = compare_runs(toy_run, run_of(toy, Reader(blind_to=("ka",))))
    contrast = comparison.axes["strict_decode"]
    assert contrast.ci[0] > 0
    assert contrast.p == 2 / 2**6 < 0.05 < contrast.p_holm
    [said] = [it for it in discords(comparison) if it.startswith("strict_decode")]
    says(said, "p = 0.031")


def test_two_languages_on_one_harness_are_said_to_have_parity_everywhere(toy_run, tmp_path, says):
    theirs = {"language": "other", "roots": SWAPPED}
    fair = document(toy_run, run_of(write_language(tmp_path / "a", **theirs)))
    assert "| Parity | met |" in fair
    assert "no parity" not in fair.lower()
    unfair = document(toy_run, run_of(write_language(tmp_path / "b", **theirs, lookup=True)))
    assert "| Parity | not met |" in unfair
    says(lines_with(unfair, "parity", "lookup")[-1])


@pytest.mark.parametrize(
    ("a", "b", "breaches"),
    [
        ({"temperature": 0.0}, {"temperature": None}, ["temperature (0.0 vs default)"]),
        ({"dtype": "float32"}, {"dtype": "bfloat16"}, ["dtype (float32 vs bfloat16)"]),
        ({"dtype": "auto"}, {"dtype": "bfloat16"}, []),
        ({}, {"reasoning_effort": "low"}, ["reasoning_effort (default vs low)"]),
    ],
)
def test_how_the_reader_really_ran_is_part_of_parity(toy_run, a, b, breaches):
    first, second = (with_reader(toy_run, **about).scorecard for about in (a, b))
    assert parity_breaches(first, second) == breaches
    unrecorded = Conditions(**Conditions.of(first).model_dump(exclude={"decoding"}))
    assert unrecorded.changes(Conditions.of(second)) == {}


def test_each_changed_entry_is_named_with_its_effect(command, toy_run, tmp_path):
    roots = ROOTS | {"ka": "green", "zo": "spoon"}
    roots["mee"] = roots.pop("me")
    later = run_of(write_language(tmp_path / "later", roots))
    folders = store(toy_run, tmp_path / "before"), store(later, tmp_path / "after")
    found = command("sigtest", *reversed(folders), "--json").json["entries"]
    changes = {it["a"]["form"]: it for it in found}
    assert [it["a"]["form"] for it in found][-1] == "zo"
    assert (changes["ka"]["b"]["meaning"], changes["mee"]["b"]["form"]) == ("red", "me")
    assert (changes["zo"]["b"], changes["zo"]["effects"]) == (None, {})
    for form in ("ka", "mee"):
        assert changes[form]["effects"]["strict_decode"] == {"n": 6, "a": 0, "b": 1, "diff": -1}
    printed = command("compare", *folders).out
    assert re.search(r"^strict_decode +B is better", printed, re.M)
    assert re.search(r"^ka = green +ka = red ", printed, re.M)
    assert re.search(r"^zo = spoon +– ", printed, re.M)
    assert "| ka = green | ka = red | " in document(later, toy_run)


def test_reordered_entries_and_another_language_s_are_no_changes(toy_run, tmp_path):
    roots = toy_run.language.vocabulary.roots
    assert changed_entries(toy_run, Vocabulary(roots=roots[::-1]), {}) == []
    [dropped] = changed_entries(
        toy_run, Vocabulary(roots=(*roots, Entry(form="zo", meaning="spoon"))), {}
    )
    assert dropped.described("now", "before") == "zo = spoon before only"
    foreign = {f"x{root}": meaning for root, meaning in ROOTS.items()}
    other = run_of(write_language(tmp_path, foreign, language="other"), None)
    assert compare_runs(toy_run, other).entries == ()


def test_structure_is_tested_like_any_score(command, toy_run, tmp_path):
    words = iter(f"{n * 7919 % 997:x}q{n * 31 % 37}" for n in range(36))
    language = write_language(tmp_path / "x", row=lambda row: row | {"ailang": next(words)})
    jumbled = run_of(language, None, "jumbled")
    folders = store(toy_run, tmp_path), store(jumbled, tmp_path)
    axes = command("sigtest", *folders, "--axes=topsim,learning_bits", "--json").json["axes"]
    topsims = [run.scorecard.structure["topsim"] for run in (toy_run, jumbled)]
    assert axes["topsim"]["diff"] == pytest.approx(topsims[0] - topsims[1])
    assert axes["learning_bits"]["diff"] < 0
    assert [it["finding"] for it in axes.values()] == ["a_better", "a_better"]
