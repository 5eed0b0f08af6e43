"""`run`, as a script or a notebook calls it. Here it is also inside another pytest run."""

import atexit
import gc
import json
import os
import signal

import pytest
from support.runs import COUNTING, rows

from pytest_glossobench import GlossobenchError, load_run, run


@pytest.fixture(autouse=True)
def _language(shop):
    shop.language(rows(6), examples=0, axes=["compression", "recoverability"])


def read(prompt, max_new_tokens):
    return json.dumps({"n": prompt[-1]})


def test_it_returns_the_stored_run_quietly_and_leaves_the_process_as_it_was(shop, capfd):
    before = dict(os.environ), signal.getsignal(signal.SIGTERM)
    for tested in (2, 4):
        found = run("lang", decoder=shop.model(COUNTING), max_rows=tested, min={"ms": 0.5})
        assert found == load_run("reports/lang/v1/scripted-model")
        assert found.scorecard.axes["recoverability"].n == tested
        assert [gate.status for gate in found.scorecard.gates] == ["passed"]
    assert capfd.readouterr() == ("", "")
    assert (dict(os.environ), signal.getsignal(signal.SIGTERM)) == before
    assert not (shop.path / ".pytest_cache").exists()


def test_a_function_can_be_the_reader(shop):
    shop.language(rows(6), examples=0, decoder_model="nobody/absent")
    found = run(shop.path / "lang", decoder=read, modes="recoverability", k="r1 or r2")
    assert [(record.id, record.score) for record in found.records] == [("r1", 1), ("r2", 1)]


def test_several_readers_give_several_runs_with_workers_too(shop):
    readers = [shop.model(COUNTING), shop.model("return '{\"n\": 0}'", "zero")]
    scores = [
        it.scorecard.axes["recoverability"].score for it in run("lang", decoder=readers, workers=2)
    ]
    assert scores == [1, pytest.approx(1 / 6)]


def test_the_callers_pytest_settings_play_no_part(shop, monkeypatch):
    shop.pytester.makeconftest("raise SystemExit('ran')")
    shop.pytester.makeini("[pytest]\naddopts = -k nothing")
    monkeypatch.setenv("PYTEST_ADDOPTS", "--collect-only")
    assert run("lang").scorecard.extent == "whole"


def test_a_failed_gate_or_an_outage_is_a_warning(shop):
    with pytest.warns(UserWarning, match="min:compression failed"):
        run("lang", min="compression:1")
    with pytest.warns(UserWarning, match="failed back end: 6"):
        assert run("lang", decoder=shop.model("raise OSError")).scorecard.ms < 0.5


def test_ctrl_c_reaches_the_caller_once_the_run_is_saved(shop):
    with pytest.raises(KeyboardInterrupt):
        run("lang", decoder=shop.model("raise KeyboardInterrupt"), id="mine")
    assert load_run("reports/lang/v1/mine").scorecard.extent == "interrupted"


@pytest.mark.parametrize(
    ("config", "options", "said"),
    [
        ("lnag", {}, "^'lnag' is not a config file"),
        (None, {}, "not a name or a path"),
        ("lang", {"decodr": "x"}, "Perhaps you meant 'decoder'"),
        ("lang", {"max_rows": "many"}, "^argument --glossobench-max-rows: invalid int"),
        ("lang", {"preset": "locl"}, "invalid choice"),
        ("lang", {"lookup": "no"}, "True or False"),
        ("lang", {"decoder": [read]}, "cannot be of type function"),
        ("lang", {"modes": ["compresion"]}, "'compression'"),
        ("lang", {"modes": ["recoverability"]}, "no case was run"),
        ("lang", {"out": "lang/config.yaml"}, "cannot be written"),
    ],
)
def test_bad_input_raises(config, options, said):
    with pytest.raises(GlossobenchError, match=said):
        run(config, **options)


@pytest.mark.parametrize("frozen", [False, True])
def test_it_leaves_the_garbage_collector_as_it_found_it(shop, monkeypatch, frozen):
    shop.language(rows(4))
    calls = []
    monkeypatch.setattr(gc, "get_freeze_count", lambda: int(frozen))
    for module, name in ((gc, "freeze"), (gc, "unfreeze"), (atexit, "register")):
        monkeypatch.setattr(module, name, lambda *given, name=name: calls.append((name, *given)))
    before = gc.get_threshold(), gc.isenabled()
    run("lang")
    assert (gc.get_threshold(), gc.isenabled()) == before
    assert not {("freeze",), ("unfreeze",), ("register", gc.freeze)}.intersection(calls)
