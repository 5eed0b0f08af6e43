"""Files that version 0.3.0 wrote at format version 3. They must open in every release.

`test_growth.py` verifies its releases and locks. Never regenerate `stored_v3`.
"""

import json
import shutil
from pathlib import Path

import pytest

from pytest_glossobench import load_language, load_run
from pytest_glossobench.results.gates.baseline import load_baseline

STORED = Path(__file__).with_name("stored_v3")


@pytest.mark.parametrize("kind", ["study", "chain", "builtin", "files", "drift"])
def test_a_run_and_its_baseline_open_whole(command, kind):
    folder = STORED / f"{kind}-release"
    run = load_run(folder)
    assert len(run.records) == json.loads((folder / "manifest.json").read_text())["records"]
    scores = load_baseline(STORED / f"{kind}-baseline.json").scores
    assert [scores[it.mode][it.id] for it in run.records] == pytest.approx(
        [it.score for it in run.records], abs=1e-6
    )
    assert command("report", folder, "--summary").status == 0


def test_a_matrix_verifies(command):
    assert command("verify", STORED / "runs/readers/v1/writers.matrix").status == 0


def test_a_deciphered_folder_opens_and_is_known_as_ours(command, tmp_path):
    assert len(load_language(STORED / "deciphered").vocabulary.roots) == 6
    shutil.copytree(STORED / "deciphered", tmp_path / "again")
    assert command("decipher", STORED / "builtin", "--to=again").status == 0
