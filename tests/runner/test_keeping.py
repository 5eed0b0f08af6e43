"""No run, however it ends, costs a better one."""

import json
import multiprocessing
import os
import random
import signal
import sys
from itertools import count

import pytest
from support.runs import COUNTING, lines_with, rows

from pytest_glossobench import load_run
from pytest_glossobench.cli.main import main

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and signals")
linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux swaps two folders at once")
FOLDER = "out/lang/v1"


@pytest.fixture
def job(shop, monkeypatch):
    """Runs into the one folder, under the one id. The pages, which are slow, are left blank."""
    shop.language(rows(8), examples=0, axes=["compression", "recoverability"])
    monkeypatch.setattr("pytest_glossobench.runner.writing.run_pages", lambda *_: {"report.md": ""})
    models = {"up": shop.model(COUNTING), "down": shop.model("raise OSError", "down")}

    def run(*words, model="up", **options):
        decoder = models.get(model, model)
        return shop.run(*words, decoder=decoder, out="out", id="ci", cache="none", **options)

    return run


def stored(shop):
    return {it.name: load_run(it) for it in sorted((shop.path / FOLDER).glob("[!.]*"))}


def sizes(shop):
    return {name: len(run.records) for name, run in stored(shop).items()}


def is_sound(run):
    return not any(record.error_kind for record in run.records)


def in_child(work):
    child = multiprocessing.get_context("fork").Process(target=work)
    child.start()
    child.join()
    return child.exitcode


def signalled(number, events, step, work):
    """Does the work in a process that gets the signal at that step of writing the run."""
    steps = count()

    def watch(event, arguments):
        if event in events and FOLDER in str(arguments[0]) and next(steps) == step:
            os.kill(os.getpid(), number)

    def watched():
        signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
        sys.addaudithook(watch)
        sys.exit(work().ret)

    return in_child(watched)


@linux
@pytest.mark.parametrize("seed", range(4))
def test_the_fullest_sound_run_outlives_any_others(shop, job, seed):
    draw, fullest = random.Random(seed), 0
    for _ in range(12):
        kind = draw.choice(["whole", "capped", "filtered", "failing", "killed", "killed"])
        tested = 8 if kind == "whole" else draw.randint(1, 8)
        chosen = ["-k", " or ".join(f"r{n}" for n in range(tested))]
        if kind == "killed":
            work = draw.choice([lambda n=tested: job(max_rows=n), lambda k=chosen: job(*k)])
            events = draw.choice(
                [["os.rename"], ["os.rename"], ["os.mkdir", "open", "shutil.rmtree"]]
            )
            signalled(signal.SIGKILL, events, draw.randrange(2 * len(events) ** 2), work)
        elif kind == "failing":
            job(max_rows=tested, model="down")
        else:
            job(*chosen) if kind == "filtered" else job(max_rows=tested)
            fullest = max(fullest, 2 * tested)
        sound = [len(run.records) for run in stored(shop).values() if is_sound(run)]
        assert max(sound, default=0) >= fullest
        assert kind == "killed" or not list((shop.path / FOLDER).glob(".*"))


@linux
@pytest.mark.parametrize("step", range(3))
def test_a_kill_between_any_two_renames_leaves_the_full_run_in_sight(shop, job, step):
    job()
    for lesser in ({"max_rows": 2}, {}):
        signalled(signal.SIGKILL, ["os.rename"], step, lambda it=lesser: job(**it))
        assert 16 in sizes(shop).values()
    job("-k", "r1")
    assert not list((shop.path / FOLDER).glob(".*"))


def test_a_lesser_run_takes_the_usual_place_and_says_where_the_better_went(shop, job, says):
    job()
    (shop.path / FOLDER / "ci" / "notes.txt").write_text("mine")
    says(lines_with(job(max_rows=2).text, "out/lang/v1/ci.kept"))
    assert sizes(shop) == {"ci": 4, "ci.kept": 16}
    assert (shop.path / FOLDER / "ci.kept" / "notes.txt").read_text() == "mine"
    assert "kept" not in job().text
    says(lines_with(job(model="down").text, "out/lang/v1/ci.kept"))
    assert {name: is_sound(it) for name, it in stored(shop).items()} == {
        "ci": False,
        "ci.kept": True,
    }


def test_another_config_of_that_language_keeps_the_first_but_an_edit_does_not(shop, job):
    job()
    axes = {"examples": 0, "axes": ["compression", "recoverability"]}
    shop.language([*rows(7), rows(9)[8]], **axes)
    assert (job().ret, sizes(shop)) == (0, {"ci": 16})
    shop.language(rows(20)[12:], name="other", language="lang", **axes)
    assert "has other cases" in job(config="other").text


def test_a_run_that_cannot_be_read_is_kept_and_a_kept_baseline_stays(shop, job, says):
    job(max_rows=4)
    job(max_rows=2)
    job()
    job(max_rows=4, baseline=f"{FOLDER}/ci.kept")
    assert sizes(shop) == {"ci": 8, "ci.kept": 8, "ci.kept2": 16}
    (shop.path / FOLDER / "ci" / "scorecard.json").write_text('{"schema_version": 99}')
    says(lines_with(job().text, "out/lang/v1/ci.kept3"))


@posix
def test_sigterm_keeps_what_was_done(shop, job):
    model = shop.model("if last == 'z5': os.kill(os.getpid(), 15)\n" + COUNTING, "ended")
    assert in_child(lambda: sys.exit(job(model=model).ret)) == pytest.ExitCode.INTERRUPTED
    run = stored(shop)["ci.partial"]
    assert (run.scorecard.extent, run.scorecard.axes["recoverability"].n) == ("interrupted", 5)


@posix
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_waits_until_the_run_is_written(shop, job, number):
    assert signalled(number, ["os.mkdir"], 0, job) == pytest.ExitCode.INTERRUPTED
    assert sizes(shop) == {"ci": 16}


def test_commands_find_a_filtered_run_by_its_id(shop, job, capsys):
    job("-k", "r1 or r2")
    by_id = ["--out=out", "--model=ci"]
    assert main(["verify", *by_id]) == main(["verify", f"{FOLDER}/ci"]) == 0
    assert main(["release", *by_id, "--to=made"]) == main(["report", f"{FOLDER}/ci"]) == 0
    assert main(["sigtest", "--out=out", "--model-a=ci", "--model-b=ci"]) == 0
    assert job("-k", "r1", baseline=f"{FOLDER}/ci").ret == 0
    assert sizes(shop) == {"ci.partial": 4, "ci.partial.new": 2}
    job()
    assert len(load_run(shop.path / FOLDER / "ci").records) == 16


def test_a_study_leaves_no_table_behind_but_a_users_file_stays(shop):
    corpus = [row | {"batch": n % 2} for n, row in enumerate(rows(8))]
    shop.language(corpus, study={"by": ["batch"]})
    table = shop.run(out="out").folder / "groups.csv"
    assert len(table.read_text().splitlines()) == 3
    shop.language(corpus)
    shop.run(out="out")
    assert not table.exists()
    table.write_text("mine")
    shop.run(out="out")
    assert table.read_text() == "mine"


@pytest.mark.parametrize(
    ("key", "length", "settings"),
    [
        ("chain", "generations", {"meanings": {"a": [1, 2], "b": [1, 2]}, "seeds": [1]}),
        ("veyru", "rounds", {"budgets": 150, "seeds": 1, "baselines": "english"}),
    ],
)
def test_a_longer_chain_or_game_is_kept(shop, key, length, settings):
    for steps in (3, 1):
        config = {"language": "lang", key: settings | {length: steps}}
        shop.pytester.makefile(".yaml", config=json.dumps(config))
        shop.run(config="config.yaml", out="out", id="ci")
    lengths = {name: len(run.records[0].details[length]) for name, run in stored(shop).items()}
    assert lengths["ci.kept"] == lengths["ci"] + 2
