import sys

import pytest
from support.folders import refused, write_folder

from pytest_glossobench.files.atomic import replace_folder, write_text


def contents(folder):
    return {str(p.relative_to(folder)): p.read_text() for p in folder.rglob("*") if p.is_file()}


def test_a_folder_is_replaced_whole_or_not_at_all(tmp_path):
    def write(then):
        with replace_folder(tmp_path / "run") as staging:
            write_text(staging / "new", "2")
            then()

    write_folder(tmp_path, {"run/old": "1"})
    with pytest.raises(ZeroDivisionError):
        write(lambda: 1 / 0)
    assert contents(tmp_path) == {"run/old": "1"}
    write(lambda: None)
    assert contents(tmp_path) == {"run/new": "2"}


def test_an_unwritable_path_is_explained(tmp_path, says):
    write_text(tmp_path / "file", "1")
    says(refused(write_text, tmp_path / "file" / "below", "2"), "below:")
    assert contents(tmp_path) == {"file": "1"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs file locks")
def test_the_next_write_clears_up_after_a_killed_one_but_not_after_a_live_one(tmp_path):
    killed = ".run.0123456789ab.new"
    left = {f"{killed}/new/half": "1", f"{killed}/old/run/whole": "2", ".mine.new/notes": "3"}
    write_folder(tmp_path, left)
    with replace_folder(tmp_path / "slow") as slow:
        write_text(slow / "a", "4")
        with replace_folder(tmp_path / "quick") as quick:
            write_text(quick / "b", "5")
    kept = {"run/whole": "2", ".mine.new/notes": "3", "slow/a": "4", "quick/b": "5"}
    assert contents(tmp_path) == kept
