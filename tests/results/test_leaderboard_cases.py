"""Which stored runs a ranking or a comparison takes."""

import pytest
from support.stats import Reader, run_of, store, write_language

from pytest_glossobench.results.store.lookup import find_runs


def names(board, part):
    return [entry["name"] for entry in board.json[part]]


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    return write_language(tmp_path_factory.mktemp("capped"), max_rows=3)


def test_a_capped_run_is_not_ranked_beside_full_ones(command, toy, toy_run, capped, tmp_path):
    out = tmp_path / "reports"
    full = store(toy_run, out)
    full.rename(f"{full}.kept")
    short = [store(run_of(capped, name=name), out) for name in ("m", "n")]
    store(run_of(toy, Reader(["ka", "ke", "ki"]), "other"), out)
    board = command("leaderboard", "--json")
    assert (names(board, "ranked"), names(board, "unranked")) == (["m.kept", "other"], ["m", "n"])
    assert "other cases" in board.json["unranked"][0]["unrankable_because"][0]
    assert names(command("leaderboard", *short, "--json"), "ranked") == ["m", "n"]
    store(toy_run, out)
    assert names(command("leaderboard", "--json"), "ranked") == ["m", "other"]


def test_the_same_meanings_under_other_ids_are_the_same_cases(command, toy_run, tmp_path):
    renamed = write_language(tmp_path / "x", row=lambda row: row | {"id": f"x-{row['id']}"})
    folders = [store(it, tmp_path) for it in (toy_run, run_of(renamed, name="renamed"))]
    assert names(command("leaderboard", *folders, "--json"), "ranked") == ["m", "renamed"]


def test_an_id_means_its_latest_whole_run(toy, capped, tmp_path):
    for suffix in (".partial", ".kept"):
        folder = store(run_of(capped, None), tmp_path)
        folder.rename(f"{folder}{suffix}")
    store(run_of(toy, None), tmp_path)
    assert [run.folder.name for run in find_runs(tmp_path, None, None)] == ["m"]
