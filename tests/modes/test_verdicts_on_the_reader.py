"""Warnings on a reader that cannot see, and notes on data that gives a score away."""

import json

import pytest
from support.interp import mode_of, run, table, toy
from support.runs import COUNTING, rows
from support.weighing import row

BLIND = "This reader cannot see this language"
COUNT = 24


def numbers(**config):
    def numbered(n):
        fields = {"meaning_slots": {"n": f"n{n}"}, "category": "odd" if n % 2 else "even"}
        return row(f"r{n}", f"number {n}", f"z{n}z", split="test" if n else "train", **fields)

    corpus = [numbered(n) for n in range(COUNT + 1)]
    return toy({f"z{n}z": f"n{n}" for n in range(COUNT + 1)}, rows=corpus, config=config)


def summary_of(answer, **config):
    mode = mode_of("recoverability", numbers(**config))
    return run(mode, lambda case: json.dumps({"n": f"n{answer(int(case.id[1:]))}"}))[1]


def test_a_reader_that_reads_gets_no_warning():
    assert summary_of(lambda n: n).warnings == ()
    assert summary_of(lambda n: n if n % 2 else n - 1).warnings == ()


def test_one_lucky_answer_is_not_above_chance():
    (warning,) = summary_of(lambda n: n if n == 1 else n - 1).warnings
    assert warning.startswith(f"{BLIND}: the score is not clearly above chance")
    assert "preset: local" in warning


def test_one_answer_to_most_cases_is_said_even_above_chance():
    (warning,) = summary_of(lambda n: n if n > 14 else 1).warnings
    assert warning.startswith(f"{BLIND}: it gave one answer to 14 of 24 cases")


def test_a_score_that_the_gloss_line_earns_too_is_said():
    (weak,) = summary_of(lambda n: n if n % 2 else n - 1, lookup=True).warnings
    (perfect,) = summary_of(lambda n: n, lookup=True).warnings
    assert weak.startswith(f"{BLIND} beyond its dictionary")
    assert "preset" not in weak
    assert perfect.startswith(f"{BLIND} beyond its dictionary, as far as these cases show")
    assert "stronger reader" not in perfect


@pytest.mark.parametrize(("english", "warned"), [({}, True), ({"ref_nl": "a red key"}, False)])
def test_compression_against_a_list_of_numbers_is_in_doubt(shop, english, warned):
    shop.language([{"meaning": [n, 0, 1], "ailang": [n]} | english for n in range(3)])
    warnings = shop.run().card["axes"]["compression"]["warnings"]
    assert any("no English" in it for it in warnings) is warned


def test_every_mode_is_broken_down_by_category():
    summary = summary_of(lambda n: n if n % 2 else 0)
    assert table(summary, "By category") == (("odd", 12, 0, 0, 1), ("even", 0, 12, 0, 0))


def test_the_warning_reaches_the_terminal_the_gate_and_the_report(shop):
    shop.language(rows(40), axes=["recoverability"])
    ran = shop.run(decoder=shop.model("return '{\"n\": 3}'"), min="recoverability:0")
    assert BLIND in " ".join(ran.text.split())
    assert BLIND in ran.card["gates"][0]["reason"]
    assert BLIND in (ran.folder / "report.md").read_text()


@pytest.mark.parametrize(("spelled_out", "rankable"), [(0, True), (30, False)])
def test_a_vocabulary_of_the_tested_sentences_is_not_ranked(shop, spelled_out, rankable):
    folder = shop.language(rows(30), vocabulary="words.tsv")
    glosses = (f"The thing numbered {n}." if n < spelled_out else n for n in range(30))
    lines = (f"z{n}\t{gloss}\n" for n, gloss in enumerate(glosses))
    (folder / "words.tsv").write_text("root\tmeaning\n" + "".join(lines))
    card = shop.run(decoder=shop.model(COUNTING)).card
    assert card["rankable"] == rankable
    assert any("spells out" in note for note in card["notes"]) != rankable


def test_a_padded_reference_gets_a_note(says):
    def notes(ref_nl):
        corpus = [row("a", "Lift the box.", "lev").replace(ref_nl=ref_nl)]
        return mode_of("compression", toy({}, rows=corpus)).run_notes([])

    assert notes("Please lift up the box.") == []
    says(notes("Lift the box. " + "And so on. " * 4)[0], "`ref_nl`")
