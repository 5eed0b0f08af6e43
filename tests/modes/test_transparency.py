import pytest
from support.interp import mode_of, outcome, run, table, toy
from support.weighing import SCORES, scorer, turn, voter

from pytest_glossobench.core.plan import Trial
from pytest_glossobench.core.summary import summarize

ROOTS = {"akva": "water, liquid", "fajro": "fire", "suno": "sun", "zib": "stone"}


def settled(roots, script):
    mode = mode_of("transparency", toy(roots), **SCORES)
    trial = Trial(mode)
    records = trial.settle(list(run(mode, lambda _: script)[0].values()))
    return {record.message: record for record in records}, summarize(trial, records)


def guesser(guesses):
    """Every real root also suggests `fire`, and more strongly than anything else."""

    def logprob(turn, gloss, _):
        form = turn.split()[2]
        return -9 + 2 * (guesses.get(form) == gloss) + 5 * (gloss == "fire" and form != "?")

    return scorer(logprob)


def test_a_gloss_that_every_root_suggests_counts_for_none():
    guesses = {"akva": "water", "fajro": "fire", "suno": "sun", "zib": "sun"}
    records, summary = settled(ROOTS, guesser(guesses))
    assert [records[form].score for form in ("akva", "fajro", "suno")] == [1, 1, 1]
    assert (records["zib"].score, records["zib"].verdict) == (pytest.approx(2 / 3), "pass")
    assert records["zib"].details["mistaken_for"] == ["sun"]
    assert summary.controls["chance"].score == 0.5


def test_the_candidates_are_ranked_as_the_verdict_ranks_them():
    guesses = {"akva": "water", "fajro": "fire", "suno": "sun", "zib": "sun"}
    records, _ = settled(ROOTS, guesser(guesses))
    shares = {form: record.details["candidates"] for form, record in records.items()}
    assert {form: max(it, key=it.get) for form, it in shares.items()} == guesses
    assert sum(shares["zib"].values()) == pytest.approx(1)


@pytest.mark.parametrize("habit", [lambda _, text, __: -len(text), lambda _, __, place: -place])
def test_a_reader_that_ignores_the_form_ties_everywhere(habit, says):
    records, summary = settled(ROOTS, scorer(habit))
    assert {record.score for record in records.values()} == {0.5}
    says(summary.warnings[0])


def test_by_letter_an_opaque_root_is_named_with_what_it_is_taken_for(says):
    def reader(case):
        liked = "sun" if case.form == "zib" else case.gloss
        return voter(lambda texts: liked if liked in texts else texts[0])

    records, summary = run(mode_of("transparency", toy(ROOTS)), reader)
    assert records["stone"].score == pytest.approx((0 + 0.5 + 0.5) / 3)
    assert table(summary, "Opaque roots") == (("zib", "stone", pytest.approx(1 / 3), "sun"),)
    says(summary.notes[-1], "zib", "stone", "sun")
    assert summary.details["method"] == "lettered"


def test_a_root_is_known_by_its_meaning_and_read_with_no_primer():
    old, new = (
        mode_of("transparency", toy(roots).replace(spec="SECRET"))
        for roots in ({"a": "fire", "b": "sun", "c": "sun"}, {"x": "sun", "y": "sun", "z": "fire"})
    )
    assert (
        [it.id for it in old.cases()] == [it.id for it in new.cases()] == ["fire", "sun", "sun#2"]
    )
    found = outcome(new, new.cases()[0], lambda ask: "A" if "z" in turn(ask) else "")
    assert found.score == 0.5
    assert "SECRET" not in str(found.exchanges)


def test_it_needs_two_meanings():
    assert "vocabulary" in mode_of("transparency", toy({"a": "fire"})).skip_reason()
