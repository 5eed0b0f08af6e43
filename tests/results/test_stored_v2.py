"""Files that version 0.2.0 wrote at format version 2. They must open in every release.

`test_growth.py` verifies its releases and locks. Never regenerate `stored_v2_release`.
"""

import json
import shutil
from pathlib import Path

import pytest

from pytest_glossobench import load_run

STORED = Path(__file__).with_name("stored_v2_release")
KINDS = ("study", "chain", "fidelity", "likelihood")


@pytest.mark.parametrize("kind", KINDS)
def test_a_run_opens_whole_and_can_be_drawn(command, kind):
    folder = STORED / f"{kind}-release"
    run, stored = load_run(folder), json.loads((folder / "scorecard.json").read_text())
    assert len(run.records) == json.loads((folder / "manifest.json").read_text())["records"]
    assert {name: it.score for name, it in run.scorecard.axes.items()} == {
        name: it["score"] for name, it in stored["axes"].items()
    }
    assert len(run.rows("groups")) == len((stored["study"] or {}).get("groups", ()))
    assert command("report", folder, "--to", "drawn").status == 0


@pytest.mark.parametrize("folder", ["chain/v1/run", "readers/v1/writers.matrix"])
def test_runs_verify_where_they_were_written(command, folder):
    assert command("verify", STORED / "runs" / folder, "--json").json["mismatches"] == []


def test_a_run_is_redrawn_in_its_own_folder(command, tmp_path):
    folder = shutil.copytree(STORED / "runs/chain/v1/run", tmp_path / "v1/run")
    assert command("report", folder).status == 0
    assert command("verify", folder).status == 0


def test_a_baseline_still_gates_a_new_run(shop):
    shutil.copytree(STORED / "study", shop.pytester.path / "study")
    options = ("--glossobench-config=study", f"--glossobench-baseline={STORED}/study-baseline.json")
    shop.pytester.runpytest(*options)
    gates = load_run(shop.pytester.path / "reports/study/v1/no-model").scorecard.gates
    assert {gate.name: gate.status for gate in gates}["regression:expressivity"] == "passed"
