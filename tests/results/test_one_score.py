"""A score is described once, and everything else walks the one list."""

import csv
from dataclasses import replace

import pytest
from support.runs import rows

from pytest_glossobench import load_run
from pytest_glossobench.metrics.structure import MEASURES, Measure
from pytest_glossobench.results.compare.comparison import compare_runs


def vowels(messages, slots):
    return sum(symbol in "aeiou" for message in messages for symbol in message) / len(messages)


def test_a_measure_added_in_one_place_is_shown_gated_and_tested(command, shop, monkeypatch):
    added = Measure("Vowels", "the vowels in a message", (0, float("inf")), of=vowels)
    monkeypatch.setitem(MEASURES, "vowels", added)

    def corpus(word):
        return [row | {"ailang": word * (1 + n % 2) + str(n)} for n, row in enumerate(rows(60))]

    shop.language(corpus("aeio"), axes=["expressivity"], gates={"min": {"vowels": 5}})
    good = shop.run("-v")
    assert good.ret == 0
    (row,) = [it for it in load_run(good.folder).rows("scores") if it["measure"] == "vowels"]
    assert row["ci_low"] < row["score"] == 6 < row["ci_high"]
    assert any("vowels" in line and "6.000 " in line for line in good.text.splitlines())
    assert added.description in (good.folder / "report.html").read_text()
    assert command("report", good.folder, "--to", shop.path / "paper").status == 0
    with (shop.path / "paper/scores.csv").open(encoding="utf-8-sig") as file:
        assert [it["score"] for it in csv.DictReader(file) if it["mode"] == "vowels"] == ["6.0"]

    gates = {"min": {"vowels": 5}, "structure": ["vowels"]}
    shop.language(corpus("axyz"), axes=["expressivity"], gates=gates)
    bad = shop.run(baseline=good.folder)
    failed = {gate["name"] for gate in bad.card["gates"] if gate["status"] == "failed"}
    assert failed == {"min:vowels", "regression:vowels"}
    found = command("sigtest", good.folder, bad.folder, "--json").json["axes"]["vowels"]
    assert (found["diff"], found["finding"]) == (4.5, "a_better")
    assert found["ci"][0] > 1


def test_the_rows_of_scores_have_the_english_control_of_ms(shop):
    shop.language(rows(4), axes=["compression", "expressivity"], controls=["english"])
    (ms,) = [it for it in load_run(shop.run().folder).rows("scores") if it["measure"] == "ms"]
    assert ms["english"] == 0.5  # English is no shorter than itself, and tells all rows apart.


def test_a_paired_interval_has_the_range_of_its_measure(toy_run):
    summary = toy_run.scorecard.axes["compression"].replace(score_range=(0, 100))
    card = toy_run.scorecard.replace(axes={"compression": summary})

    def scoring(score):
        records = (it.replace(score=score(n)) for n, it in enumerate(toy_run.records))
        return replace(toy_run, scorecard=card, records=tuple(records))

    a, b = scoring(lambda n: 50 + n % 2), scoring(lambda n: 10)
    found = compare_runs(a, b, ["compression"]).axes["compression"]
    assert found.diff == pytest.approx(40.5)
    assert 1 < found.ci[0] < 40.5 < found.ci[1]
