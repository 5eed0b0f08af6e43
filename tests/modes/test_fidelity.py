"""Fidelity and token cost, as a user runs them."""

import json
import sys

import pytest
from support.runs import lines_with, starter_rows

from pytest_glossobench import load_run
from pytest_glossobench.models import backends
from pytest_glossobench.modes.axes.cost import Cost
from pytest_glossobench.results.publish.verification import rescore

MEANING = "The pump is noisy. The valve does not leak."
SCRIPTED = {"fidelity": {"model": "words:judge"}, "axes": ["compression"]}
SMALL = "cross-encoder/nli-MiniLM2-L6-H768"


@pytest.fixture(autouse=True)
def _stand_ins(monkeypatch):
    monkeypatch.setitem(backends._BUILT_IN, "words", "support.entailment:WordJudge")
    monkeypatch.setitem(backends._BUILT_IN, "bytes", "support.entailment:ByteReader")


def pairs(**messages):
    return [{"id": id, "meaning": MEANING, "ailang": text} for id, text in messages.items()]


def test_a_run_quotes_and_marks_each_fault_and_replays_with_no_model(shop, says):
    rows = pairs(
        same=MEANING,
        true="Pump noisy. Valve not leak.",
        cut="Pump noisy.",
        padded="Pump noisy. Valve not leak. <b>Owls</b> hoot.",
        foreign="ilo li kalama mute",
    )
    shop.language(rows, **SCRIPTED)
    result = shop.run(min="fidelity:0.9")
    found = {it["id"]: it for it in result.records("fidelity")}
    assert (found["same"]["score"], found["same"]["exchanges"]) == (1, [])
    assert (found["true"]["verdict"], found["true"]["score"]) == ("pass", 1)
    assert found["cut"]["reason"] == 'lost: "The valve does not leak."'
    assert found["padded"]["reason"] == 'added: "<b>Owls</b> hoot."'
    assert (found["foreign"]["verdict"], found["foreign"]["error_kind"]) == ("error", "parse")
    assert "choice" in found["foreign"]["reason"]
    assert [gate["status"] for gate in result.card["gates"]] == ["failed"]
    assert result.card["ms"] == result.score("compression")
    assert "cannot see meaning" in result.card["ms_warnings"][0]

    document = (result.folder / "report.md").read_text()
    says(lines_with(document, "| cut | review 0.50 |"), ": The valve does not leak.")
    page = (result.folder / "report.html").read_text()
    assert "<mark" in page
    assert "<b>Owls" not in page
    run = load_run(result.folder)
    assert rescore(run).scorecard.axes == run.scorecard.axes


def test_it_judges_what_a_writer_wrote(shop):
    shop.language([{"id": "a", "meaning": MEANING}], **SCRIPTED)
    (record,) = shop.run(model=shop.model("return 'Pump noisy.'")).records("fidelity")
    assert (record["message"], record["score"]) == ("Pump noisy.", 0.5)


def test_an_invented_language_is_skipped_with_a_pointer_and_fails_its_gate(shop):
    shop.language(starter_rows(), also=["fidelity"], axes=["compression"])
    result = shop.run(min="fidelity:0.1")
    assert result.ret == 1
    assert "cannot judge" in result.card["skipped"]["fidelity"]
    assert "choice" in result.card["skipped"]["fidelity"]


def test_a_model_of_the_wrong_kind_is_named(shop):
    shop.language(pairs(cut="Pump noisy."), fidelity={"model": "words:sentiment"})
    assert "labels are positive" in shop.run().records("fidelity")[0]["reason"]
    shop.language(pairs(cut="Pump noisy."), fidelity={"model": "chat.gguf"})
    refused = shop.run()
    assert (refused.ret, "entailment model" in refused.text) == (4, True)


def test_a_study_marks_the_arms_that_another_beats_on_both(shop, says):
    styles = {
        "terse": "Pump noisy. Valve not leak.",
        "cut": "Pump noisy.",
        "wordy": "The pump is noisy. Owls hoot all night.",
        "emoji": "⛽📢 🚫💧🔧",
    }
    rows = [row | {"style": row["id"]} for row in pairs(**styles)]
    shop.language(rows, study={"by": ["style"]}, **SCRIPTED)
    page = (shop.run(decoder="bytes:reader").folder / "report.md").read_text()
    table = [[cell.strip() for cell in line.split("|")[1:-1]] for line in page.split("\n")]
    start = table.index(["arm", "reader tokens saved", "fidelity", "beaten on both by"])
    arms = {cells[0]: (cells[1], cells[3]) for cells in table[start + 2 : start + 5]}
    assert arms == {"terse": ("37.2%", ""), "cut": ("74.4%", ""), "wordy": ("9.3%", "cut, terse")}
    says(lines_with(page, "emoji", "`choice`"))


def test_a_local_readers_tokens_stand_beside_the_unit_and_may_disagree(shop, says):
    rows = [{"id": f"r{n}", "meaning": "a cat" + "s" * n, "ailang": "🐈🐈🐈"} for n in (1, 3)]
    folder = shop.language(rows, axes=["compression"], spec="spec.md")
    (folder / "spec.md").write_text("Draw it.")
    result = shop.run(decoder="bytes:reader")
    axis, run = result.card["axes"]["compression"], load_run(result.folder)
    cost = axis["details"]["cost"]
    assert (cost["characters"]["english"], cost["characters"]["message"]) == (14, 6)
    assert (cost["reader_tokens"]["english"], cost["reader_tokens"]["message"]) == (14, 24)
    assert cost["reader_tokens"]["primer"] == len(run.language.primer.encode())
    assert cost["reader_tokens"]["primer_payback_messages"] is None
    says(axis["warnings"][0], "1.71")
    assert result.card["usage"]["requests"] == 0
    assert rescore(run).scorecard.axes == run.scorecard.axes

    broken = shop.run(decoder="bytes:broken")
    assert (broken.ret, broken.score("compression")) == (0, axis["score"])
    assert "no tokenizer here" in broken.card["axes"]["compression"]["warnings"][0]
    says(lines_with(shop.run("-v").text, "length_unit: tokens:NAME"))


def test_a_score_that_comes_only_from_clamping_is_called_no_saving(shop):
    shop.language(pairs(short=MEANING[:-5], long=MEANING * 2), axes=["compression"])
    axis = shop.run().card["axes"]["compression"]
    assert axis["score"] == pytest.approx(5 / 43 / 2)
    assert axis["details"]["cost"]["characters"]["ratio"] == pytest.approx((38 + 86) / 86)
    assert "nothing is saved" in axis["warnings"][0]


def test_the_ratios_interval_is_the_ratio_estimators():
    # By hand: residuals -1, 1, 2, -2 about a ratio of 0.5, and t(3) = 3.1824.
    lengths = {"a": (4, 10), "b": (11, 20), "c": (17, 30), "d": (18, 40)}
    cost = Cost.of("words", lengths, {}, primer=100)
    half = 3.1824 * (10 / 3 / 4) ** 0.5 / 25
    assert cost.ci == pytest.approx((0.5 - half, 0.5 + half), abs=1e-4)
    assert cost.primer_payback_messages == 8


@pytest.mark.real_model
def test_a_real_model_tells_a_lie_and_a_cached_run_loads_no_torch(shop):
    rows = pairs(true="Pump is noisy. Valve doesn't leak.", lie="Pump is noisy. Valve leaks.")
    rows.append({"id": "dense", "meaning": "It is " + "1+2=" * 95, "ailang": "Is " + "1+2=" * 95})
    shop.language(rows, fidelity={"model": SMALL}, axes=[])
    first = shop.run(apart=True)
    found = {it["id"]: it for it in first.records()}
    assert found["true"]["verdict"] == "pass"
    assert found["lie"]["reason"].startswith('contradicted: "The valve does not leak."')
    assert found["dense"]["error_kind"] == "context"
    assert sum(json.loads(found["lie"]["exchanges"][0]["output"]).values()) == pytest.approx(
        1, 1e-3
    )

    shop.language(rows[:2], fidelity={"model": SMALL}, axes=[])
    script = (
        "import sys, pytest; code = pytest.main(['--glossobench-config=lang']); "
        "sys.exit(code or 'torch' in sys.modules)"
    )
    assert shop.pytester.run(sys.executable, "-c", script).ret == 0


@pytest.mark.real_model
def test_the_default_model_passes_an_abridgement_and_marks_one_that_drops_a_condition(shop):
    texts = [
        (
            "Each page should ideally cover one topic and cover it well.",
            "Each page covers one topic.",
        ),
        (
            "Guessing a value is worse than measuring it in my opinion.",
            "Guessing worse than measuring.",
        ),
        ("Restart the worker if its queue has stopped moving.", "Restart worker."),
    ]
    rows = [{"id": f"r{n}", "meaning": a, "ailang": b} for n, (a, b) in enumerate(texts)]
    shop.language(rows, also=["fidelity"], axes=[])
    assert [it["verdict"] for it in shop.run(apart=True).records()] == ["pass", "pass", "review"]
