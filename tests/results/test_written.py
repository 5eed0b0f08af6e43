"""No command replaces a file that it did not write."""

import shutil
from pathlib import Path

import pytest
from support.releases import edit
from support.stats import store

from pytest_glossobench import GlossobenchError
from pytest_glossobench.results.store.written import write_files

EARLIER_RUN = Path(__file__).with_name("stored_v2_release") / "runs/chain/v1/run"


def test_its_own_files_are_replaced_until_the_user_edits_one(tmp_path):
    write_files(tmp_path, {"a.csv": "1", "b.csv": "1"})
    write_files(tmp_path, {"a.csv": "2"})
    write_files(tmp_path, {"b.csv": b"2"})
    (tmp_path / "b.csv").write_text("mine")
    with pytest.raises(GlossobenchError, match=r"b\.csv"):
        write_files(tmp_path, {"a.csv": "3", "b.csv": "3"})
    assert [(tmp_path / it).read_text() for it in ("a.csv", "b.csv")] == ["2", "mine"]
    write_files(tmp_path, {"b.csv": "3"}, force=True)
    assert (tmp_path / "b.csv").read_text() == "3"


def test_a_report_from_before_the_hashes_is_replaced(tmp_path):
    for name in ("report.html", "groups.csv"):
        shutil.copy(EARLIER_RUN / name, tmp_path)
    write_files(tmp_path, {"report.html": "new", "groups.csv": "new"})
    assert (tmp_path / "groups.csv").read_text() == "new"


def test_a_file_of_the_users_in_a_runs_folder_is_spared(tmp_path):
    folder = shutil.copytree(EARLIER_RUN, tmp_path / "run")
    (folder / "scores.csv").write_text("mine")
    write_files(folder, {"groups.csv": "new"})
    with pytest.raises(GlossobenchError, match=r"scores\.csv"):
        write_files(folder, {"scores.csv": "new"})


def test_a_release_that_does_not_verify_replaces_none(command, toy_run, tmp_path):
    folder = store(toy_run, tmp_path)
    assert command("release", folder, "--to=made").status == 0
    edit(folder, "scorecard.json", '"ms": 0.', '"ms": 0.9')
    assert command("release", folder, "--to=made").status == 1
    assert command("verify", "made").status == 0


def test_correlate_does_not_write_over_its_input(command, tmp_path):
    (scores := tmp_path / "s.json").write_text(text := '{"a": 1, "b": 2, "c": 3}')
    words = ("correlate", "--ours", scores, "--external", scores, "--out")
    assert [command(*words, it).status for it in ("r.json", "r.json", scores)] == [0, 0, 4]
    assert scores.read_text() == text
