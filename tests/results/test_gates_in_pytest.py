"""Gates and releases as a CI job meets them."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support.runs import COUNTING, lines_with, rows
from support.stats import SWAP_VICTIMS, SWAPPED, write_language

RUN = "reports/toy/v1/ci"


@pytest.fixture
def job(pytester, monkeypatch):
    """Runs the toy language in pytest; gives the result and the JUnit report's failures."""
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]))
    write_language(pytester.path / "toy", axes=[{"axis": "compression"}])

    def run(*options):
        result = pytester.runpytest_subprocess(
            "--glossobench-config=toy",
            "--glossobench-decoder=python:support.stats:reader",
            "--glossobench-id=ci",
            "--junitxml=junit.xml",
            *options,
        )
        cases = ElementTree.parse(pytester.path / "junit.xml").iter("testcase")
        return result, {c.get("name"): f.text for c in cases for f in c.iter("failure")}

    return run


@pytest.mark.parametrize("workers", ["0", "2"])
def test_swapping_two_roots_fails_the_gate_and_a_rerun_passes(job, pytester, workers, says):
    gated = ("--glossobench-baseline=baseline.json", "-n", workers)
    job("--glossobench-save-baseline=baseline.json")
    result, failures = job(*gated)
    assert (result.ret, failures) == (0, {})

    write_language(pytester.path / "toy", SWAPPED, axes=[{"axis": "compression"}])
    result, failures = job(*gated)
    assert result.ret == 1
    assert result.parseoutcomes()["failed"] == len(failures) == 2
    [reason] = [text for name, text in failures.items() if "regression:strict_decode" in name]
    said = [*lines_with(reason, ", ".join(SWAP_VICTIMS)), *lines_with(reason, "primer")]
    says(said)
    assert all(line in result.stdout.str() for line in said)


def test_a_run_that_failed_its_floor_is_summarised_released_and_verified(command, job, pytester):
    result, failures = job("--glossobench-min=compression:0.99", "--glossobench-cache=none")
    assert result.ret == 1
    assert ["min:compression" in name for name in failures] == [True]
    assert "0.99" in command("report", pytester.path / RUN, "--summary").out

    release = pytester.path / "release"
    assert command("release", pytester.path / RUN, "--to", release).status == 0
    assert command("verify", release).status == 0
    scorecard = json.loads((release / "scorecard.json").read_text())
    scorecard["axes"]["compression"]["score"] = 0.99
    (release / "scorecard.json").write_text(json.dumps(scorecard))
    assert "axes.compression.score is 0.99" in command("verify", release).out


def test_rows_that_lost_their_slots_are_not_paired_with_what_they_were(shop):
    """Their score becomes chrF, which here is as high as their slot F1 was."""
    reader = shop.model(
        f"if 'Keys:' not in prompt: return 'the thing numbered ' + last[1:]\n{COUNTING}"
    )
    shop.language(rows(12), examples=0, axes=["recoverability"])
    assert shop.run(decoder=reader, save_baseline="b.json").score("recoverability") == 1
    bare = [row | {"meaning_slots": {}} for row in rows(4)]
    shop.language(bare + rows(12)[4:], examples=0, axes=["recoverability"])
    result = shop.run(decoder=reader, baseline="b.json")
    assert (result.score("recoverability"), result.ret) == (1, 1)
