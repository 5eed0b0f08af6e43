"""Files written at format version 1, from a scripted reader. They must open in every release.

Never regenerate `stored_v1`: a change that breaks these tests needs a migration.
"""

from pathlib import Path

from pytest_glossobench import load_language, load_run
from pytest_glossobench.results.gates.baseline import load_baseline
from pytest_glossobench.results.store.review import load_reviews

STORED = Path(__file__).with_name("stored_v1")


def test_a_run_opens_whole_and_can_be_drawn(command):
    run = load_run(STORED / "release")
    assert len(run.records) == 18
    assert run.scorecard.axes["strict_decode"].score == 1
    assert [grade.grade for grade in load_reviews(STORED, run).values()] == ["gist"]
    assert command("report", STORED / "release", "--to", "drawn").status == 0


def test_a_release_verifies(command):
    assert command("verify", STORED / "release").status == 0


def test_a_baseline_opens():
    assert load_baseline(STORED / "baseline.json").scores["roundtrip"] == {"r": 1}


def test_a_language_folder_opens_with_its_ids_and_pins(command):
    stored = load_run(STORED / "release").language
    assert [row.id for row in load_language(STORED / "tiny").rows] == [r.id for r in stored.rows]
    assert command("verify-freeze", STORED / "tiny").status == 0
